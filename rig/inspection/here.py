"""Where the rig stands: the place of its next scan. It is the rig's, so every tablet and the button agree on it."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path

from rig.core import files
from rig.core.documents import read_stored, sealed
from rig.core.errors import DamagedError
from rig.core.findings import Grading
from rig.core.patches import ScanChanges
from rig.core.places import Placed, name_key
from rig.core.scan import Scan, Selection
from rig.inspection.inspections import InspectionChanges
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
            self._placed = _same_element(records.get(last_id)) if last_id else Placed()

    def get(self) -> Placed:
        """With the inspection that a scan here would join."""
        return self._records.inspections.in_the_open_one(self._records.places.as_recorded(self._placed))

    def last_scan_id(self) -> str | None:
        """Of the last one that this rig captured."""
        rows = self._records.scans.index.rows()
        return next((row.id for row in rows if row.rig == self._rig and not row.imported), None)

    def amend(self, changes: ScanChanges) -> Placed:
        with self._lock:
            if changes.inspection:
                self._records.inspections.amend(changes.inspection, InspectionChanges(open=True))
            placed = self._records.places.save_changes(self._left_for(changes), changes)
            self._set(placed.model_copy(update={"inspection": None}))
        self._records.catch_up()
        return self.get()

    def move_to(self, scan: Scan) -> None:
        """The scan has been taken, or placed afterwards. Nothing of it is lost if this cannot be saved."""
        with self._lock:
            try:
                self._set(_same_element(scan))
            except OSError as error:
                log.error("The rig's place could not be saved: %s", error)

    def amend_scan(self, scan_id: str, changes: ScanChanges) -> Scan:
        """Filling in or correcting the last scan's place carries over, unless the rig has been moved on since."""
        before = self._records.get(scan_id)
        scan = self._records.amend(scan_id, changes)
        with self._lock:
            is_filled_in = _element_of(before) == (None, None) != _element_of(scan)
            was_here = _element_of(before) == _element_of(self.get())
            if (
                (was_here or is_filled_in)
                and scan_id == self.last_scan_id()
                and _same_element(scan) != _same_element(before)
            ):
                self.move_to(scan)
        return scan

    def _left_for(self, changes: ScanChanges) -> Placed:
        """A new element starts from the last one's grading, which the form shows; but not on another structure."""
        old, name = self._placed, changes.place.structure if changes.place else None
        if not (name and old.place.structure) or name_key(name) == name_key(old.place.structure):
            return old
        was_scanned = self._records.scans.index.select(Selection(structure=old.place.structure), limit=1)
        if not was_scanned:
            return old  # Its name was only mistyped.
        return old.model_copy(update={"grading": Grading(standard=old.grading.standard)})

    def _set(self, placed: Placed) -> None:
        if placed != self._placed:
            files.write_text(self._path, sealed(placed))
            self._placed = placed
            self._changed()


def _same_element(scan: Scan) -> Placed:
    """The same element. A spot, a pin and a reference belong to one scan."""
    same = {name: getattr(scan, name) for name in Placed.model_fields}
    return Placed(
        **same
        | {"place": scan.place.model_copy(update={"spot": None}), "reference": None, "pin": None, "inspection": None}
    )


def _element_of(placed: Placed) -> tuple[str | None, str | None]:
    return placed.place.structure, placed.place.element
