"""The inspections of a rig: which one new scans join, and which are frozen."""

import datetime as dt
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rig.core.errors import BusyError
from rig.core.inspections import Inspection, Particulars, SeenByEye
from rig.core.places import Name, Placed, RecordId, ScanRequest, Structure, new_id
from rig.core.scan import Scan
from rig.store.shelf import Shelf

P = TypeVar("P", bound=Placed)
LONGEST_OPEN = dt.timedelta(days=30)
"""So that next year's scans do not join an inspection that nobody closed."""


class NewInspection(Particulars):
    structure: Name
    date: dt.date | None = None
    """Today, unless it is given."""


class InspectionChanges(Particulars):
    date: dt.date | None = None
    open: bool | None = None
    """Whether the structure's scans join it by themselves."""
    seen_by_eye: dict[RecordId, SeenByEye | None] | None = None


class Inspections:
    def __init__(self, shelf: Shelf[Inspection], now: Callable[[], dt.datetime]) -> None:
        self.shelf, self._now = shelf, now
        self._being_issued: set[str] = set()

    def start(self, structure: Structure, new: NewInspection) -> Inspection:
        now = self._now()
        facts = {"structure": structure.name, "date": new.date or now.astimezone().date()}
        times = {"started_at": now, "opened_at": now}
        return self.shelf.save(Inspection(id=new_id(), structure_id=structure.id, **dict(new) | facts | times))

    def amend(self, inspection_id: str, changes: InspectionChanges) -> Inspection:
        given = {name: getattr(changes, name) for name in changes.model_fields_set & Particulars.model_fields.keys()}
        if changes.date:
            given["date"] = changes.date
        if changes.open is not None:
            given |= {"closed": False, "opened_at": self._now()} if changes.open else {"closed": True}
        with self.shelf.lock:
            old = self.that_takes_scans(inspection_id)
            if "seen_by_eye" in changes.model_fields_set:
                words = {} if changes.seen_by_eye is None else old.seen_by_eye | changes.seen_by_eye
                given["seen_by_eye"] = {element_id: word for element_id, word in words.items() if word}
            return self.shelf.save(old.model_copy(update=given))

    def update(self, inspection_id: str, **facts: object) -> Inspection:
        with self.shelf.lock:
            return self.shelf.save(self.that_takes_scans(inspection_id).model_copy(update=facts))

    def open_one(self, structure_id: str | None) -> Inspection | None:
        """Of the structure's inspections, the one that was opened last."""
        opened = {
            each.opened_at: each for each in self.shelf.all() if each.structure_id == structure_id and each.opened_at
        }
        if not opened or self._now() - max(opened) > LONGEST_OPEN:
            return None
        last = opened[max(opened)]
        return None if last.closed or last.issues or last.id in self._being_issued else last

    def in_the_open_one(self, placed: P) -> P:
        """A scan from before the inspection began stays out of it."""
        inspection = self.open_one(placed.structure_id)
        if not inspection or placed.inspection:
            return placed
        if isinstance(placed, Scan) and placed.started_at.timestamp() < inspection.started_at.timestamp():
            return placed
        joined = placed.model_copy(update={"inspection": inspection.id})
        return self.if_of_its_time(joined, placed.taken_at) if isinstance(placed, Scan) and placed.imported else joined

    def if_of_its_time(self, placed: P, taken_at: dt.datetime | None) -> P:
        """An old photo leaves an inspection that it joined by itself, and so takes its own place in the history."""
        inspection = self.shelf.find(placed.inspection)
        if not (inspection and taken_at):
            return placed
        days = inspection.date, inspection.started_at.astimezone().date()
        if any(-dt.timedelta(days=1) <= taken_at.date() - day <= LONGEST_OPEN for day in days):  # Zones differ.
            return placed
        return placed.model_copy(update={"inspection": None})

    def freezes(self, placed: ScanRequest) -> bool:
        """One that is damaged may have been issued."""
        if placed.inspection in self._being_issued or placed.inspection in self.shelf.damaged:
            return True
        inspection = self.shelf.find(placed.inspection)
        return inspection is not None and inspection.is_frozen

    def check_free(self, placed: Placed) -> None:
        if placed.inspection and self.freezes(placed):
            self.that_takes_scans(placed.inspection)

    def that_takes_scans(self, inspection_id: str) -> Inspection:
        inspection = self.shelf.get(inspection_id)
        if inspection.is_frozen or inspection_id in self._being_issued:
            raise BusyError(f"The inspection of {inspection.date} has been issued. To correct it, start a revision.")
        return inspection

    @contextmanager
    def being_issued(self, inspection_id: str) -> Iterator[Inspection]:
        """It is frozen from now, so that what is issued is what was read. If the issue fails, it thaws."""
        with self.shelf.lock:
            inspection = self.that_takes_scans(inspection_id)
            self._being_issued.add(inspection_id)
        try:
            yield inspection
        finally:
            self._being_issued.discard(inspection_id)
