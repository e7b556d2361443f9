"""One scan against the last visit to its place: what Capture's result says at once."""

from dataclasses import replace
from datetime import datetime
from itertools import takewhile
from typing import Literal

from rig.core.documents import Data
from rig.judge.entries import width_order
from rig.survey.frames import Frame, Sighting
from rig.survey.growth import goes_by_widest, growth_of, widest_gain_mm
from rig.survey.looks import Link, Look
from rig.survey.states import SEEN_SHARE, stretches
from rig.survey.surveyor import Surveyor
from rig.survey.views import Defect, Line, Visit
from rig.survey.visits import to_compare_with

MOST_VISITS = 8
NO_EARLIER = "No earlier visit shows this place."


class Change(Data):
    entry: str
    kind: str
    crack: int | None
    """Its place in the later scan's `cracks`."""
    state: Literal["new", "grown", "unchanged", "unseen"]
    """`unseen` if the earlier scan did not cover it, or is too coarse for it."""
    was: int | None = None
    """Its place in the earlier scan's `cracks`."""
    widened_mm: float | None = None
    """Given only if it exceeds `width_uncertainty_mm`; so too the other sizes."""
    lengthened_mm: float | None = None
    enlarged_mm2: float | None = None
    deepened_mm: float | None = None
    width_uncertainty_mm: float | None = None
    where: tuple[Line, ...] = ()


class Measured(Data):
    scan: str
    at: datetime
    width_mm: float | None
    width_uncertainty_mm: float | None
    length_mm: float | None


class Comparison(Data):
    since: str | None = None
    """The earlier scan."""
    visit: Visit | None = None
    """That scan's."""
    comparable: bool = False
    remark: str | None = None
    changes: tuple[Change, ...] = ()
    """Of each of `cracks` that stands. A branch or a piece shares its crack's."""
    other_changes: tuple[Change, ...] = ()
    """Of spalls, signs, and what people added."""
    not_found: tuple[str, ...] = ()
    """The ids of the earlier scan's defects that this one should show, and does not."""
    history: dict[int, tuple[Measured, ...]] = {}
    """For each crack, its sightings from first to last."""
    defects: tuple[Defect, ...] = ()
    """The rows of the register that this scan shows, each against all the frames of the last visit."""


def compare(surveyor: Surveyor, scan_id: str, since: str | None = None) -> Comparison:
    """With `since`, or else with the last visit. If there has been none, with the first scan of its spot."""
    records = surveyor.records
    scan, row = records.get(scan_id), records.scans.index.row(scan_id)
    if not (frame := surveyor.frame(row)).is_usable:
        return Comparison(remark=f"This scan cannot be compared. {scan.reason or scan.error or ''}".strip())
    surveyed = surveyor.around(scan_id)
    shown = [each for each in surveyed.defects if scan_id in (one.scan for one in each.sightings)] if surveyed else []
    links, remark = _given(surveyor, frame, since) if since else _earlier(surveyor, frame)
    if not links:
        return Comparison(since=since, remark=remark or NO_EARLIER, defects=tuple(shown))

    visit, last = links[0]
    numbers = {crack.id: number for number, crack in enumerate(scan.cracks)}
    changes, others = [], []
    history: dict[int, tuple[Measured, ...]] = {}
    for sighting in frame.defects:
        change = _change(last, sighting)
        traced = [numbers[member] for member in sighting.entry.members if member in numbers]
        changes += [change.model_copy(update={"crack": number}) for number in traced]
        if not traced:
            others.append(change)
        earlier = [_measured(was) for _, link in links for was in _was_in(link, sighting)[:1]]
        earlier.sort(key=lambda each: each.at.timestamp())
        history |= dict.fromkeys(traced, (*earlier, _measured(sighting)))
    if None in (scan.mm_per_px, last.back.other.scan.mm_per_px):
        remark = "One of the two scans has no scale, so growth cannot be measured."
    return Comparison(
        since=last.back.other.id,
        visit=visit,
        comparable=True,
        remark=remark,
        changes=tuple(sorted(changes, key=lambda change: change.crack or 0)),
        other_changes=tuple(others),
        not_found=tuple(each.entry.id for each in last.back.other.defects if _is_gone(last, each)),
        history=history,
        defects=tuple(shown),
    )


Links = list[tuple[Visit | None, Link]]


def _given(surveyor: Surveyor, frame: Frame, since: str) -> tuple[Links, str | None]:
    surveyor.records.get(since)
    earlier = surveyor.frame(surveyor.records.scans.index.row(since))
    if not earlier.is_usable:
        return [], f"Scan {since} could not be used. {earlier.scan.reason or ''}".strip()
    if not (ways := surveyor.overlaps.between(frame.id, since)):
        return [], f"Scan {since} does not show the same place."
    return [(None, _best([surveyor.link(frame, earlier, match) for match in ways]))], None


def _earlier(surveyor: Surveyor, frame: Frame) -> tuple[Links, str | None]:
    """For each visit that shows the place, the last first, the frame that shows most of it."""
    visits = surveyor.visits_until(surveyor.records.scans.index.row(frame.id))
    frames = [list(map(surveyor.frame, surveyor.readable(visit.rows))) for visit in visits]
    usable = {each.id: each for some in frames for each in some if each.is_usable}
    found = surveyor.overlaps.among(list(usable))

    def links_with(others: list[Frame]) -> list[Link]:
        return [surveyor.link(frame, each, way) for each in others for way in found.get((frame.id, each.id), ())]

    links: Links = [
        (visits[number].visit, _best(offers))
        for number in to_compare_with([each.visit for each in visits])
        if (offers := links_with(frames[number]))
    ]
    spot = frame.scan.place.spot
    before = takewhile(lambda each: each.id != frame.id, (each for some in frames for each in some))
    same_spot = [each for each in before if spot and each.scan.place.spot == spot]
    if not links:
        # The first comes first, so that a second shot does not hide what has changed since.
        links = [(None, _best(offers)) for each in same_spot if (offers := links_with([each]))]
    if same_spot and not same_spot[-1].is_usable:
        return links[:MOST_VISITS], f"Scan {same_spot[-1].id} could not be used. {same_spot[-1].scan.reason or ''}"
    if same_spot and not links:
        return [], "The last scan of this spot does not show the same place."
    return links[:MOST_VISITS], None


def _best(links: list[Link]) -> Link:
    return max(links, key=lambda link: (link.agreed_px, link.back.match.support))


def _was_in(link: Link, sighting: Sighting) -> list[Sighting]:
    """A pencil line, or what was rejected, was no crack."""
    return [theirs for ours, theirs in link.same if ours is sighting and theirs.entry.counts]


def _change(link: Link, sighting: Sighting) -> Change:
    look, entry = link.back, sighting.entry
    named = {"entry": entry.id, "kind": entry.kind, "crack": None}
    if not (before := _was_in(link, sighting)):
        return Change(**named, state="new" if _has_looked_for(look, sighting) else "unseen")
    numbers = {crack.id: number for number, crack in enumerate(look.other.scan.cracks)}
    was = numbers.get(before[0].entry.id)
    if not (growth := growth_of(look, sighting, tuple(before))):
        return Change(**named, state="unchanged", was=was)
    if not growth.widened_mm and goes_by_widest([sighting], before):
        growth = replace(
            growth, widened_mm=widest_gain_mm(entry, max((each.entry for each in before), key=width_order))
        )
    sizes = {name: value for name, value in vars(growth).items() if name != "where"}
    where = tuple(stretch.points for stretch in stretches(sighting, growth.where))
    return Change(**named, **sizes, state="grown" if growth.is_growth else "unchanged", was=was, where=where)


def _is_gone(link: Link, earlier: Sighting) -> bool:
    is_found = any(theirs is earlier and ours.entry.counts for ours, theirs in link.same)
    return not is_found and _has_looked_for(link.forward, earlier)


def _has_looked_for(look: Look, sighting: Sighting) -> bool:
    return look.could_show(sighting) and bool(look.found[sighting].covered.mean() >= SEEN_SHARE)


def _measured(sighting: Sighting) -> Measured:
    scan, entry = sighting.frame.scan, sighting.entry
    sizes = {name: getattr(entry, name) for name in ("width_mm", "width_uncertainty_mm", "length_mm")}
    return Measured(scan=scan.id, at=scan.taken_at or scan.started_at, **sizes)
