"""Writing the journal. Each scan and inspection is held against its last entry, so no way of changing it is missed."""

import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rig.core.inspections import Inspection
from rig.core.scan import Status
from rig.inspection.records import Records
from rig.store.index import Row
from rig.store.journal import Entry, Journal, News
from rig.system.clock import Clock

log = logging.getLogger(__name__)
FINISHED = "scan.finished"
GONE = "scan.deleted", "scan.purged"


class Chronicle:
    def __init__(self, journal: Journal, records: Records, clock: Clock, has_job: Callable[[str], bool]) -> None:
        """It begins with all that changed while the rig was off, or just before its power was cut."""
        self.journal, self._records, self._clock, self._has_job = journal, records, clock, has_job
        known = [subject for subject, entry in journal.latest.items() if entry.name.startswith("scan.")]
        scan_ids = dict.fromkeys([*known, *(row.id for row in reversed(records.scans.index.rows()))])
        missed = [news for scan_id in scan_ids if (news := self._of_scan(scan_id, is_at_start=True))]
        first = [] if journal.latest else [self._news("journal.started", "", None, {})]
        journal.add([*first, *missed, *self._of_inspections()])

    def note_scan(self, scan_id: str) -> None:
        with self._noting():
            news = self._of_scan(scan_id)
            # A scan is finished only once the scanner has let go of it, and the scanner then tells of it again.
            if news and not (news.name == FINISHED and self._has_job(scan_id)):
                self.journal.add([news])

    def note_inspections(self) -> None:
        with self._noting():
            self.journal.add(self._of_inspections())

    @contextmanager
    def _noting(self) -> Iterator[None]:
        """The change has been made, so whoever made it must not fail. If it is not told now, the next start does."""
        with self.journal.lock:
            try:
                yield
            except Exception:
                log.exception("A change could not be put in the journal")

    def _of_scan(self, scan_id: str, is_at_start: bool = False) -> News | None:
        scans, last = self._records.scans, self.journal.latest.get(scan_id)
        if row := scans.index.find(scan_id):
            if last and last.revision == row.revision:
                return None
            data = facts_of(row)
            name = "scan.changed" if is_at_start and not last else _what_befell_scan(last, data)
            return self._news(name, scan_id, row.revision, data)
        if scan_id in scans.damaged:
            return None
        is_in_trash = scan_id in scans.trash_index or scan_id in scans.deleted()
        name, revision = ("scan.deleted", "deleted") if is_in_trash else ("scan.purged", None)
        if last and last.name == name:
            return None
        return self._news(name, scan_id, revision, last.data if last else {"scan": scan_id})

    def _of_inspections(self) -> list[News]:
        shelf, latest, news = self._records.inspections.shelf, self.journal.latest, []
        for inspection in shelf.all():
            last, revision = latest.get(inspection.id), _digest(inspection.model_dump_json())
            if not last or last.revision != revision:
                structure = self._records.places.structures.find(inspection.structure_id)
                data = {
                    "inspection": inspection.id,
                    "structure": structure.name if structure else inspection.structure,
                    "date": inspection.date.isoformat(),
                    "revision": len(inspection.issues) + (not inspection.is_frozen),
                    "issued": inspection.is_frozen,
                }
                news.append(self._news(_what_befell_inspection(last, inspection), inspection.id, revision, data))
        for subject, last in latest.items():
            is_listed = last.revision and last.name.startswith("inspection.")
            if is_listed and not shelf.find(subject) and subject not in shelf.damaged:
                news.append(self._news("inspection.deleted", subject, None, last.data))
        return news

    def _news(self, name: str, subject: str, revision: str | None, data: dict[str, Any]) -> News:
        now, is_trusted = self._clock.now(), self._clock.trusted
        return News(name=name, subject=subject, revision=revision, at=now, clock_trusted=is_trusted, data=data)


def facts_of(row: Row) -> dict[str, Any]:
    """What events and webhooks say of a scan. It has no `id`, which clients take for the mark of a step."""
    told = {"status", "simulated", "verdict", "standing_verdict", "place", "inspection", "reference", "grading"}
    grade = row.summary.grade
    return {
        "scan": row.id,
        **row.summary.model_dump(mode="json", include=told),
        "grade": grade.model_dump(include={"standard", "name", "rank", "is_lower_bound"}) if grade else None,
        "reviews": row.review_count,
    }


def _what_befell_scan(last: Entry | None, now: dict[str, Any]) -> str:
    was = last.data if last and last.revision else None
    if last and last.name == "scan.deleted":
        return "scan.restored"
    if now["status"] == Status.RUNNING:
        return "scan.changed" if was and was["status"] == Status.RUNNING else "scan.started"
    if not was:
        return "scan.imported"
    if was["status"] == Status.RUNNING:
        return FINISHED
    if now["reviews"] > was["reviews"]:
        return "scan.reviewed"
    return "scan.changed" if now["grading"] == was["grading"] else "scan.regraded"


def _what_befell_inspection(last: Entry | None, inspection: Inspection) -> str:
    if not last or not last.revision:
        return "inspection.started" if inspection.opened_at else "inspection.imported"
    issued_before = last.data["revision"] - (not last.data["issued"])
    if len(inspection.issues) > issued_before:
        return "inspection.issued"
    return "inspection.revising" if last.data["issued"] and inspection.revising else "inspection.changed"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
