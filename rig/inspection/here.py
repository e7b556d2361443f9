"""Where the rig stands: the place of its next scan. It is the rig's, so every tablet and the button agree on it."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path

from rig.core import files
from rig.core.documents import read_stored, sealed
from rig.core.errors import DamagedError
from rig.core.patches import ScanChanges
from rig.core.places import Placed
from rig.core.scan import Scan
from rig.inspection.records import Records

log = logging.getLogger(__name__)


class Here:
    def __init__(self, path: Path, records: Records, rig: str, changed: Callable[[], object]) -> None:
        self._path, self._records, self._rig, self._changed = path, records, rig, changed
        self._lock = threading.RLock()
        try:
            self._placed = read_stored(path, Placed)
        except DamagedError:  # Or there is none yet.
            last_id = self.last_scan_id()
            self._placed = _next_to(records.get(last_id)) if last_id else Placed()

    def get(self) -> Placed:
        return self._records.places.following(self._placed)

    def last_scan_id(self) -> str | None:
        """Of the last one that this rig captured."""
        rows = self._records.scans.index.rows()
        return next((row.id for row in rows if row.rig == self._rig and not row.imported), None)

    def amend(self, changes: ScanChanges) -> Placed:
        with self._lock:
            self._set(self._records.places.amended(self._placed, changes))
        self._records.catch_up()
        return self.get()

    def move_to(self, scan: Scan) -> None:
        """The scan has been taken, or placed afterwards. Nothing of it is lost if this cannot be saved."""
        with self._lock:
            try:
                self._set(_next_to(scan))
            except OSError as error:
                log.error("The rig's place could not be saved: %s", error)

    def amend_scan(self, scan_id: str, changes: ScanChanges) -> Scan:
        """Filling in or correcting the last scan's place carries over, unless the rig has been moved on since."""
        before = self._records.get(scan_id)
        scan = self._records.amend(scan_id, changes)
        with self._lock:
            was_here = _element_of(before) in (_element_of(self.get()), (None, None))
            if was_here and scan_id == self.last_scan_id() and _next_to(scan) != _next_to(before):
                self.move_to(scan)
        return scan

    def _set(self, placed: Placed) -> None:
        if placed != self._placed:
            files.write_text(self._path, sealed(placed))
            self._placed = placed
            self._changed()


def _next_to(scan: Scan) -> Placed:
    """The same element. A spot and a reference belong to one scan."""
    same = {name: getattr(scan, name) for name in Placed.model_fields}
    return Placed(**same | {"place": scan.place.model_copy(update={"spot": None}), "reference": None})


def _element_of(placed: Placed) -> tuple[str | None, str | None]:
    return placed.place.structure, placed.place.element
