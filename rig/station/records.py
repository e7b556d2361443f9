"""What people add to a scan afterwards, and the grades that follow from it."""

from pathlib import Path

import numpy as np

from rig.core import polylines
from rig.core.errors import InputError
from rig.core.findings import Grading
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
        if "grading" in given:
            self.share_grading(scan)
        return scan

    def share_grading(self, scan: Scan) -> None:
        for other in self._of_element(scan, -1):
            if other.grading != scan.grading:
                self._store.change(
                    other.id, lambda each: self.judged(each.model_copy(update={"grading": scan.grading}))
                )

    def review(self, scan_id: str, review: Review) -> Scan:
        dated, points = review.model_copy(update={"at": self._clock.now()}), np.array(review.points)

        def add(scan: Scan) -> Scan:
            if not (scan.width_px and scan.height_px):
                raise InputError(f"Scan {scan_id} has not been analysed, so it cannot be reviewed.")
            inside = polylines.within(points, scan.width_px, scan.height_px, margin=-2).all()
            if not inside or polylines.length(points) > 20 * (scan.width_px + scan.height_px):
                raise InputError(f"The points must trace one defect within the {scan.width_px}x{scan.height_px} image.")
            return self.judged(scan.model_copy(update={"reviews": (*scan.reviews, dated)}))

        return self._store.change(scan_id, add)

    def judged(self, scan: Scan) -> Scan:
        scan = graded(reviewed(scan), self._table(scan.grading), scan.grading)
        if not (scan.grade and scan.added):
            return scan
        partial = scan.grade.model_copy(
            update={"cautions": (*scan.grade.cautions, "It leaves out what was added by hand.")}
        )
        return scan.model_copy(update={"grade": partial if scan.real_cracks or scan.real_spalls else None})

    def _of_element(self, request: ScanRequest, limit: int) -> list[Summary]:
        place = request.place
        named = place.structure and place.element
        return self._store.select(Selection(structure=place.structure, element=place.element), limit) if named else []

    def _table(self, grading: Grading) -> Table:
        table = load_table(grading.standard, self._standards)
        table.limits_for(grading)  # Refuses an element or exposure that the table does not know.
        return table
