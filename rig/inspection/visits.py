"""Scans set beside one another: the same spot over time, and the same element side by side."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from rig.core.arrays import Points
from rig.core.documents import Data
from rig.core.errors import DamagedError
from rig.core.findings import Verdict
from rig.core.places import name_key
from rig.core.scan import Scan, Selection, Status
from rig.inspection.joining import Sheet, join
from rig.inspection.records import Records
from rig.inspection.revisit import Change, Landmarks, changes, matching_points

MOST_VISITS = 8


class Sighting(Data):
    scan: str
    at: datetime
    width_mm: float | None
    width_uncertainty_mm: float | None
    length_mm: float | None


class Comparison(Data):
    since: str | None = None
    """The earlier scan."""
    comparable: bool = False
    remark: str | None = None
    changes: tuple[Change, ...] = ()
    history: dict[int, tuple[Sighting, ...]] = {}
    """For each crack, its sightings from first to last."""


class Visits:
    def __init__(self, records: Records, landmarks: Callable[[str], Landmarks]) -> None:
        self._records, self._landmarks = records, landmarks

    def compare(self, scan_id: str, since: str | None = None) -> Comparison:
        """With `since`, or else the last scan of the same spot that could be judged."""
        scan = self._records.get(scan_id)
        if not _judged(scan):
            return Comparison(remark=f"This scan cannot be compared. {scan.reason or scan.error or ''}".strip())
        before = [self._records.get(since)] if since else self._earlier(scan)
        usable = list(filter(_judged, before))
        skipped = (
            f"Scan {before[0].id} could not be used. {before[0].reason or ''}"
            if before and not _judged(before[0])
            else None
        )
        if not usable:
            return Comparison(
                remark=skipped or "There is no earlier scan of this spot. Name the spot, and scan it again later."
            )

        found = [
            changes(earlier, scan, matches) if (matches := self._match(earlier, scan)) else None for earlier in usable
        ]
        if found[0] is None:
            damage = self._records.scans.damaged.get(usable[0].id) or self._records.scans.damaged.get(scan.id)
            remark = damage or "The last scan of this spot does not show the same place."
            return Comparison(since=usable[0].id, remark=remark)
        history = {change.crack: [_sighting(scan, change.crack)] for change in found[0]}
        for earlier, each in zip(usable, found, strict=True):
            for change in each or ():
                if change.was is not None:
                    history[change.crack].insert(0, _sighting(earlier, change.was))
        if None in (scan.mm_per_px, usable[0].mm_per_px):
            skipped = "One of the two scans has no scale, so growth cannot be measured."
        return Comparison(since=usable[0].id, comparable=True, remark=skipped, changes=found[0], history=history)

    def join(self, scans: list[Scan]) -> list[Sheet]:
        """They come oldest first. Of a spot that was visited more than once, only the last scan is used."""
        usable = {name_key(scan.place.spot) or scan.id: scan for scan in scans if _judged(scan) and scan.mm_per_px}
        return join(list(usable.values()), self._match)

    def _earlier(self, scan: Scan) -> list[Scan]:
        if not scan.place.spot:
            return []
        index = self._records.scans.index
        same = index.select(Selection(**dict(scan.place), status=Status.DONE), before=scan.id)
        earlier: list[Scan] = []
        for each in same:
            # A part of the place that is not named matches anything in a list, but not here.
            if (each.place.structure, each.place.element) == (scan.place.structure, scan.place.element):
                with suppress(DamagedError):
                    earlier.append(self._records.get(each.id))
            if len(earlier) == MOST_VISITS:
                break
        return earlier

    def _match(self, one: Scan, other: Scan) -> tuple[Points, Points] | None:
        with suppress(DamagedError):
            return matching_points(self._landmarks(one.id), self._landmarks(other.id))
        return None


def _judged(scan: Scan) -> bool:
    return scan.verdict not in (None, Verdict.UNUSABLE)


def _sighting(scan: Scan, number: int) -> Sighting:
    crack = scan.cracks[number]
    return Sighting(
        scan=scan.id,
        at=scan.started_at,
        width_mm=crack.width_mm,
        width_uncertainty_mm=crack.width_uncertainty_mm,
        length_mm=crack.length_mm,
    )
