"""Each change to what a scan is judged on: a new analysis, a review, or its grading."""

from pathlib import Path

from rig.core.errors import InputError
from rig.core.findings import Grading
from rig.core.observations import Observations
from rig.core.review import Review
from rig.core.scan import Scan, ScanRequest, Selection, Status, Summary
from rig.judge.ids import identify
from rig.judge.outcome import judged
from rig.judge.reviews import admitted
from rig.judge.table import Table, load_table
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
        scan = self._store.change(scan_id, lambda scan: self._amended(scan, given))
        if "grading" in given:
            self.share_grading(scan)
        return scan

    def share_grading(self, scan: Scan) -> None:
        for other in self._of_element(scan, -1):
            if other.grading != scan.grading:
                self._store.change(other.id, lambda each: self._amended(each, {"grading": scan.grading}))

    def review(self, scan_id: str, review: Review) -> Scan:
        def add(scan: Scan) -> Scan:
            if not scan.verdict:
                raise InputError(f"Scan {scan_id} has not been analysed, so it cannot be reviewed.")
            stored = admitted(review, scan, scan.reviews, self._table(scan.grading))
            reviews = (*scan.reviews, stored.model_copy(update={"at": self._clock.now()}))
            return self._judged(scan.model_copy(update={"reviews": reviews}))

        return self._store.change(scan_id, add)

    def conclude(self, scan_id: str, observations: Observations) -> Scan:
        """The last analysis, if there was one, moves to `earlier`."""

        def replace(scan: Scan) -> Scan:
            earlier = (*scan.earlier, scan.findings()) if scan.verdict else scan.earlier
            seen = identify(observations, earlier, scan.reviews)
            scan = scan.model_copy(update={**dict(seen), "earlier": earlier, "status": Status.DONE})
            return self._judged(scan)

        return self._store.change(scan_id, replace)

    def _amended(self, scan: Scan, changes: dict[str, object]) -> Scan:
        amended = scan.model_copy(update=changes)
        return self._judged(amended) if scan.verdict and amended.grading != scan.grading else amended

    def _judged(self, scan: Scan) -> Scan:
        return judged(scan, scan.reviews, scan.grading, self._table(scan.grading))

    def _of_element(self, request: ScanRequest, limit: int) -> list[Summary]:
        place = request.place
        named = place.structure and place.element
        return self._store.select(Selection(structure=place.structure, element=place.element), limit) if named else []

    def _table(self, grading: Grading) -> Table:
        table = load_table(grading.standard, self._standards)
        table.limits_for(grading)  # Refuses an element or exposure that the table does not know.
        return table
