"""Checking the files of a data folder that are no scans. Each fault says what it costs, and how to mend it."""

from functools import lru_cache
from pathlib import Path

from rig.core.calibration import Calibration
from rig.core.documents import Data, read_document
from rig.core.errors import DamagedError, InputError
from rig.core.inspections import Inspection, Names
from rig.core.places import Placed, Record, Structure
from rig.core.table import Table
from rig.judge.standards import table_files
from rig.store.attachments import Attachments, is_whole
from rig.store.count import StoredCount
from rig.store.shelf import FOLDERS, SET_ASIDE, record_files
from rig.system.hooks import BOOK, HookBook
from rig.system.identity import Identity
from rig.system.registry import Registry
from rig.system.settings import Settings
from rig.system.tokens import TokenBook

NO_CALIBRATION = "Scans give no millimetres from the next start on. Restore it from a copy, or calibrate the rig again."
FILES: dict[str, tuple[type[Data], str]] = {
    "identity.json": (Identity, "Delete it and restart the rig, which then gets a new name."),
    "tokens.json": (TokenBook, "Named tokens let nobody in. Restore it from a copy and restart, or add them again."),
    BOOK: (HookBook, "No webhook is called after a restart. Restore it from a copy, or add them again."),
    "count.json": (StoredCount, "The count goes on from the last scan that is here. The next scan mends it."),
    "here.json": (Placed, "The rig has gone back to its last scan's place. Set the place again."),
    "calibration.json": (Calibration, NO_CALIBRATION),
    "calibration.simulated.json": (Calibration, NO_CALIBRATION),
}
AFTER_LOSS: dict[type[Record], str] = {
    Structure: "Its structure was made again from the scans, without drawings or quantities: check its elements",
    Inspection: "Import the inspection's evidence",
    Names: "Defects that were never issued may have new names: check the register",
}


def faults_in(settings: Settings) -> dict[str, str]:
    """By file. They go into /health, which anyone may read, so they hold no path and no structure's name."""
    data, faults = settings.data, {}
    for name, (kind, consequence) in FILES.items():
        if _is_damaged(data / name, kind):
            faults[name] = f"The file {name} is damaged. {consequence}"
    for kind, folder in FOLDERS.items():
        for path in record_files(data, kind):
            if _is_damaged(path, kind):
                name = f"{folder}/{path.name}"
                faults[name] = f"The file {name} is damaged. Restore it from a copy, or import the evidence again."
        for path in (data / folder).glob(f"*{SET_ASIDE}"):
            name = f"{folder}/{path.name}"
            faults[name] = f"The file {name} was damaged, and set aside. {AFTER_LOSS[kind]}, and then delete it."
    for path in Attachments(data).all():
        if not _is_whole(path, path.stat().st_ctime_ns):
            faults[f"attachments/{path.name}"] = f"The attachment {path.name} is damaged. Import the evidence again."
    for path in table_files(settings.standards).values():
        if _is_damaged(path, Table):
            name = f"standards/{path.name}"
            faults[name] = f"The file {name} is no valid table, so it is not offered. Correct it, or remove it."
    if fault := Registry(settings.models).fault():
        faults["models"] = fault
    try:
        settings.known_token()
    except DamagedError as error:
        faults["token"] = str(error)
    except (InputError, OSError):
        pass  # It has none yet, or it is not for this user to read.
    return faults


def _is_damaged(path: Path, kind: type[Data]) -> bool:
    try:
        return not _parses(path, path.read_bytes(), kind)
    except (FileNotFoundError, PermissionError):  # `rig verify` may be run by someone who is not to see the tokens.
        return False
    except OSError:
        return True


@lru_cache(maxsize=256)
def _parses(path: Path, content: bytes, kind: type[Data]) -> bool:
    """The content is given so that the answer is kept only while that stays the same."""
    try:
        read_document(path, kind)
    except InputError:
        return False
    return True


@lru_cache(maxsize=4096)
def _is_whole(path: Path, changed_ns: int) -> bool:
    return is_whole(path)
