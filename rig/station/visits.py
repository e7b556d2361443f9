"""Scans set beside one another: the same spot over time, and the same element side by side."""

from datetime import datetime

from rig.analysis.joining import Sheet, join
from rig.analysis.revisit import Change, changes, matching_points
from rig.core.arrays import Points
from rig.core.documents import Data
from rig.core.findings import Verdict
from rig.core.scan import Scan, Selection, Status
from rig.station.cache import Cache
from rig.store.scans import Store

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
    def __init__(self, store: Store, cache: Cache) -> None:
        self._store, self._cache = store, cache

    def compare(self, scan_id: str, since: str | None = None) -> Comparison:
        """With `since`, or else the last scan of the same spot that could be judged."""
        scan = self._store.get(scan_id)
        if not _judged(scan):
            return Comparison(remark=f"This scan cannot be compared. {scan.reason or scan.error or ''}".strip())
        before = [self._store.get(since)] if since else self._earlier(scan)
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
            return Comparison(since=usable[0].id, remark="The last scan of this spot does not show the same place.")
        history = {change.crack: [_sighting(scan, change.crack)] for change in found[0]}
        for earlier, each in zip(usable, found, strict=True):
            for change in each or ():
                if change.was is not None:
                    history[change.crack].insert(0, _sighting(earlier, change.was))
        if None in (scan.mm_per_px, usable[0].mm_per_px):
            skipped = "One of the two scans has no scale, so growth cannot be measured."
        return Comparison(since=usable[0].id, comparable=True, remark=skipped, changes=found[0], history=history)

    def join(self, scans: list[Scan]) -> list[Sheet]:
        """Of a spot that was visited more than once, only the last scan."""
        usable = {scan.place.spot or scan.id: scan for scan in _in_order(scans) if _judged(scan) and scan.mm_per_px}
        return join(list(usable.values()), self._match)

    def _earlier(self, scan: Scan) -> list[Scan]:
        if not scan.place.spot:
            return []
        same = self._store.select(Selection(**dict(scan.place), status=Status.DONE))
        visits = _in_order(
            [self._store.get(each.id) for each in same if each.place == scan.place and each.id != scan.id] + [scan]
        )
        return visits[: visits.index(scan)][::-1][:MOST_VISITS]

    def _match(self, one: Scan, other: Scan) -> tuple[Points, Points] | None:
        return matching_points(self._cache.landmarks(one.id), self._cache.landmarks(other.id))


def _in_order(scans: list[Scan]) -> list[Scan]:
    """One rig's scans go by its count, since its clock may jump. Those of several can only go by the date."""
    one_rig = len({scan.rig for scan in scans}) == 1
    return sorted(scans, key=lambda scan: scan.number if one_rig else scan.started_at.timestamp())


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
