"""Which rig a data folder belongs to. A card cloned into another Pi must not pass for the first."""

import errno
import logging
import secrets
import shutil
from pathlib import Path

from filelock import FileLock, Timeout

from rig.core import files
from rig.core.documents import Data, read_stored, sealed
from rig.core.errors import BusyError, DamagedError
from rig.system.hooks import BOOK, OUTBOXES

log = logging.getLogger(__name__)


class Identity(Data):
    rig: str
    board: str | None
    """The serial number of the Pi that it was made on."""


def own(data: Path) -> FileLock:
    files.make_folder(data)
    lock = FileLock(data / "lock", thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout as error:
        raise BusyError(f"Another rig is serving {data}. Stop it, or give another --data.") from error
    except OSError as error:
        if error.errno != errno.EROFS:  # On a card that has turned read-only, two rigs can do no harm.
            raise
    return lock


def known_rig(data: Path) -> str:
    """For commands that only read the folder."""
    try:
        return read_stored(data / "identity.json", Identity).rig
    except DamagedError:
        return "unknown"


def identify(data: Path, root: Path, renew: bool = False) -> Identity:
    """While its file is damaged, the rig goes by a passing name."""
    path, serial = data / "identity.json", root / "proc/device-tree/serial-number"
    board = serial.read_text().strip("\0\n") if serial.exists() else None
    identity = Identity(rig=secrets.token_hex(4), board=board)
    try:
        known = read_stored(path, Identity) if path.exists() else None
    except DamagedError:
        if not renew:
            return identity
        known = Identity(rig="unknown", board=None)
    if known and not renew and (known.board == board or None in (known.board, board)):
        return known
    if known:
        log.warning("This is a new rig: it gets a new token, has no webhooks, and must be calibrated.")
        for name in ("token", "tokens.json", BOOK):
            (data / name).unlink(missing_ok=True)
        shutil.rmtree(data / OUTBOXES, ignore_errors=True)
        if (calibration := data / "calibration.json").exists():  # Another lens's millimetres would be wrong.
            calibration.replace(data / f"calibration.{known.rig}.json")
    files.write_text(path, sealed(identity))
    return identity
