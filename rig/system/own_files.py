"""Checking the files of a data folder that are no scans. Each fault says what it costs, and how to mend it."""

from functools import lru_cache
from pathlib import Path

from rig.core.calibration import Calibration
from rig.core.documents import Data, read_document
from rig.core.errors import DamagedError, InputError
from rig.core.places import Structure
from rig.core.table import Table
from rig.judge.standards import table_files
from rig.store.structures import FOLDER, SET_ASIDE, structure_files
from rig.system.identity import Identity
from rig.system.registry import Registry
from rig.system.settings import Settings
from rig.system.tokens import TokenBook

NO_CALIBRATION = "Scans give no millimetres from the next start on. Restore it from a copy, or calibrate the rig again."
FILES: dict[str, tuple[type[Data], str]] = {
    "identity.json": (Identity, "Delete it and restart the rig, which then gets a new name."),
    "tokens.json": (TokenBook, "Named tokens let nobody in. Restore it from a copy and restart, or add them again."),
    "calibration.json": (Calibration, NO_CALIBRATION),
    "calibration.simulated.json": (Calibration, NO_CALIBRATION),
}


def faults_in(settings: Settings) -> dict[str, str]:
    """By file. They go into /health, which anyone may read, so they hold no path and no structure's name."""
    data, faults = settings.data, {}
    for name, (kind, consequence) in FILES.items():
        if _is_damaged(data / name, kind):
            faults[name] = f"The file {name} is damaged. {consequence}"
    for path in structure_files(data):
        if _is_damaged(path, Structure):
            name = f"{FOLDER}/{path.name}"
            faults[name] = f"The file {name} is damaged. Restart the rig, which makes it again from the scans."
    for path in (data / FOLDER).glob(f"*{SET_ASIDE}"):
        name = f"{FOLDER}/{path.name}"
        faults[name] = f"A structure was damaged, and made again from its scans. Check its elements, and delete {name}."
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
