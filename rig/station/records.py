"""What people add to a scan afterwards, and the grades that follow from it."""

from pathlib import Path

from rig.core.findings import Grading, Verdict
from rig.core.scan import Review, Scan, ScanRequest, Selection, Summary
from rig.grade.grading import graded
from rig.grade.reviews import reviewed
from rig.grade.table import Table, load_table
from rig.station.clock import Clock
from rig.store.scans import Store


class Records:
    def __init__(self, store: Store, standards: Path, clock: Clock) -> None:
        self._store, self._standards, self._clock = store, standards, clock

    def completed(self, request: ScanRequest) -> ScanRequest:
        """Type and exposure belong to the element, so a request that gives none takes its last scan's."""
        if "grading" not in request.model_fields_set and (scans := self._of_element(request, 1)):
            request = request.model_copy(update={"grading": scans[0].grading})
        self._table(request.grading)
        return request

    def amend(self, scan_id: str, changes: ScanRequest) -> Scan:
        """Only what was given changes. A new grading holds for every scan of the element."""
        changes = self.completed(changes)
        given = {name: getattr(changes, name) for name in changes.model_fields_set}
        scan = self._store.change(scan_id, lambda scan: self.judged(scan.model_copy(update=given)))
        for other in self._of_element(scan, -1) if "grading" in given else ():
            if other.grading != scan.grading:
                self._store.change(
                    other.id, lambda each: self.judged(each.model_copy(update={"grading": scan.grading}))
                )
        return scan

    def review(self, scan_id: str, review: Review) -> Scan:
        dated = review.model_copy(update={"at": self._clock.now()})
        return self._store.change(
            scan_id, lambda scan: self.judged(scan.model_copy(update={"reviews": (*scan.reviews, dated)}))
        )

    def judged(self, scan: Scan) -> Scan:
        scan = graded(reviewed(scan), self._table(scan.grading), scan.grading)
        # Something was added by hand to a scan in which the rig measured nothing to grade.
        ungraded = scan.reviewed_verdict is Verdict.DEFECTS and not (scan.real_cracks or scan.real_spalls)
        return scan.model_copy(update={"grade": None}) if ungraded else scan

    def _of_element(self, request: ScanRequest, limit: int) -> list[Summary]:
        place = request.place
        named = place.structure and place.element
        return self._store.select(Selection(structure=place.structure, element=place.element), limit) if named else []

    def _table(self, grading: Grading) -> Table:
        table = load_table(grading.standard, self._standards)
        table.limits_for(grading)  # Refuses an element or exposure that the table does not know.
        return table
