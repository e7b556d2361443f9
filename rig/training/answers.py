"""The answer key of a reviewed scan: what people's reviews make known of it, and where nothing is known."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from rig.analysis.belief import NEAR_TILE_PX
from rig.core import polylines
from rig.core.arrays import U8, Floats, Points
from rig.core.findings import Crack, Entry, Findings, LookAlike, Sign, Standing, Thing, Unexplained, Verdict
from rig.core.observations import REBAR, SIGNS, BlindSpot, SignKind
from rig.core.scan import Scan
from rig.judge import shapes
from rig.judge.pieces import pieces_of
from rig.training.labelling import THICK_FROM_MM

MARGIN_PX = 2 * shapes.SAME_PLACE_PX
"""How far a thing may reach beyond its tracing."""
UNMEASURED_HALF_WIDTH_PX = 48
"""Allowed to a line of unknown width. At the rig's scale it covers a gap of 10 mm."""
MARK_PX = 2
"""The radius that is drawn of a sign whose outline is unknown."""
WIDEST_OPENING = 0.5
"""Points go round something if their ends are no further apart than this share of their length."""


@dataclass(frozen=True)
class Area:
    """All that lies within `reach_px` of a point, a line or a filled outline."""

    points: Points
    closed: bool = False
    reach_px: float = MARGIN_PX

    def paint(self, mask: U8, origin: tuple[int, int] = (0, 0)) -> None:
        points = np.round(self.points - origin).astype(np.int32)
        if self.closed:
            cv2.fillPoly(mask, [points], (255,))
        if self.reach_px > np.hypot(*mask.shape) + np.abs(points).max():
            mask[:] = 255
        else:  # The last point is doubled, so that a lone one is drawn.
            cv2.polylines(mask, [np.vstack([points, points[-1]])], self.closed, (255,), 2 * round(self.reach_px) + 1)

    def touches(self, left: int, top: int, width: int, height: int) -> bool:
        low, high = self.points.min(axis=0) - self.reach_px, self.points.max(axis=0) + self.reach_px
        if (high < (left, top)).any() or (low > (left + width, top + height)).any():
            return False
        self.paint(box := np.zeros((height, width), np.uint8), (left, top))
        return bool(box.any())


EVERYWHERE = Area(np.zeros((1, 2)), reach_px=np.inf)


@dataclass(frozen=True)
class Known:
    """Something on which a person has had the last word."""

    kind: str
    area: Area
    entry: Entry
    widths_px: Floats | None = None
    """At each point of a crack, if the rig measured them and nobody said otherwise."""

    @property
    def class_width_mm(self) -> float | None:
        """A crack's width, if it is sure enough to tell thin from thick."""
        width_mm = self.entry.width_mm
        if width_mm is None or (self.entry.width_is_lower_bound and width_mm < THICK_FROM_MM):
            return None
        return width_mm if abs(width_mm - THICK_FROM_MM) >= (self.entry.width_uncertainty_mm or 0) else None


@dataclass
class AnswerKey:
    """Whatever lies in none of these is sound."""

    verdict: Verdict | None
    cracks: list[Known] = field(default_factory=list)
    spalls: list[Known] = field(default_factory=list)
    signs: list[Known] = field(default_factory=list)
    look_alikes: list[Known] = field(default_factory=list)
    """What the rig saw, and a person said is no defect."""
    blind: list[Area] = field(default_factory=list)
    maybe_broken: list[Area] = field(default_factory=list)
    """Where there may be a crack, a spall or a sign beyond those listed."""
    maybe_signs: list[Area] = field(default_factory=list)
    """Where the cracks and spalls are known, but not the signs."""
    unsought: tuple[SignKind, ...] = ()
    """The signs that the rig did not look for, so that nobody was shown them."""
    has_defects: bool = False
    """Whether a person vouched for any, even one whose shape is unknown."""

    def errors(self, findings: Findings) -> int:
        """Defects missed, defects invented, `sound` of a defect, and `review` of a sound surface."""
        lines = [np.array(crack.points) for crack in findings.real_cracks]
        outlines = [np.array(spall.outline) for spall in findings.real_spalls]
        missed = sum(not polylines.follows(crack.area.points, lines) for crack in self.cracks)
        missed += sum(not any(_overlap(spall.area.points, each) for each in outlines) for spall in self.spalls)
        missed += len({sign.kind for sign in self.signs} - {sign.kind for sign in findings.signs})
        if self.has_defects and findings.verdict is Verdict.SOUND and not findings.signs:
            missed = max(missed, 1)

        allowed = np.zeros((findings.height_px or 1, findings.width_px or 1), np.uint8)
        for area in (*self.blind, *self.maybe_broken, *(each.area for each in self.cracks + self.spalls)):
            area.paint(allowed)
        rejected = [each.area.points for each in self.look_alikes]
        outlines = [each for each in outlines if not any(_overlap(spall.area.points, each) for spall in self.spalls)]
        invented = sum(
            _share_on(allowed, points) <= shapes.MOST or polylines.follows(points, rejected)
            for points in lines + outlines
        )
        invented += self._invented_signs(findings)
        return missed + invented + (self.verdict is Verdict.SOUND and findings.verdict is Verdict.REVIEW)

    def _invented_signs(self, findings: Findings) -> int:
        allowed = np.zeros((findings.height_px or 1, findings.width_px or 1), np.uint8)
        for area in (*self.blind, *self.maybe_broken, *self.maybe_signs, *(each.area for each in self.signs)):
            Area(area.points, area.closed, max(area.reach_px, MARGIN_PX)).paint(allowed)
        signs = [sign for sign in findings.signs if sign.kind not in self.unsought]
        return sum(not _share_on(allowed, np.array(sign.outline)) for sign in signs)


def answer_key(scan: Scan, more_blind_spots: Sequence[BlindSpot] = ()) -> AnswerKey:
    """The rig's word alone makes nothing known: a model must not learn its own mistakes."""
    key, pieces = AnswerKey(scan.standing_verdict), pieces_of(scan, scan.reviews)
    things = {thing.id: thing for thing in (*scan.things(), *scan.not_found_again.things())}
    spots = (*scan.blind_spots, *more_blind_spots)
    key.blind = [Area(np.array(outline), True, 0) for spot in spots for outline in spot.outlines]
    key.unsought = tuple(kind for kind in SIGNS if kind not in scan.signs_sought)
    key.has_defects = any(piece.review and piece.counts for piece in pieces)
    hollows = [np.array(piece.lines[0]) for piece in pieces if piece.counts and _is_spall(piece, things.get(piece.id))]

    # Suspects go last, since what was traced may account for them.
    for piece in sorted(pieces, key=lambda piece: _is_suspect(things.get(piece.id))):
        thing = things.get(piece.id)
        area = _area_of(piece, thing, scan.mm_per_px)
        if piece.standing is Standing.REJECTED:
            if thing:  # An addition that was taken back tells nothing.
                key.look_alikes.append(Known(thing.kind if isinstance(thing, LookAlike) else "unknown", area, piece))
        elif _is_suspect(thing) and _is_accounted_for(piece, key):
            key.maybe_signs.append(area)
        elif not piece.review:
            key.maybe_broken.append(area)
        elif piece.kind in ("crack", "spall"):
            _add_damage(key, piece, thing, area, scan.mm_per_px)
        else:
            _add_sign(key, piece, thing, area, hollows, scan.mm_per_px)

    # People reject a poor tracing of a true crack too, and add a better one.
    true_lines = [each.area.points for each in key.cracks + key.spalls]
    key.look_alikes = [each for each in key.look_alikes if not polylines.follows(each.area.points, true_lines)]
    for flag in scan.flags:
        left, top, width, height = flag.box
        box = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (width - 1, height - 1) + (left, top)
        if flag.confirmed and not _any_in(key.cracks + key.spalls + key.look_alikes, box, NEAR_TILE_PX):
            key.maybe_broken.append(Area(box, True, 0))
    return key


def _add_damage(key: AnswerKey, piece: Entry, thing: Thing | None, area: Area, mm_per_px: float | None) -> None:
    if piece.kind == "crack" and not piece.closed and len(area.points) > 1:
        is_as_measured = isinstance(thing, Crack) and piece.width_mm == thing.width_mm
        widths_px = np.array(thing.widths_px) if isinstance(thing, Crack) and thing.widths_px else None
        is_sure = is_as_measured and not piece.width_is_lower_bound
        key.cracks.append(Known("crack", area, piece, widths_px if is_sure else None))
    elif _is_spall(piece, thing):
        key.spalls.append(Known("spall", area, piece))
    elif piece.kind == "crack" and piece.closed and not _is_suspect(thing):
        key.maybe_broken.append(area)  # It runs somewhere in the outline.
    else:
        key.maybe_broken.append(_utmost(piece, thing, area, mm_per_px))


def _add_sign(
    key: AnswerKey, piece: Entry, thing: Thing | None, area: Area, hollows: list[Points], mm_per_px: float | None
) -> None:
    """Or a hollow sound, which no picture shows. What the rig drew round anything else is not the sign's outline."""
    is_outlined = isinstance(thing, Sign) or (thing is None and _goes_round(area.points))
    if piece.kind in SIGNS and is_outlined:
        key.signs.append(Known(piece.kind, Area(area.points, True, 0), piece))
    elif piece.kind in SIGNS and not area.closed:
        # A traced line is the sign from end to end. Of a person's taps, only each tap is sure.
        marks = [area.points] if thing else list(area.points[:, None])
        key.signs += [Known(piece.kind, Area(points, reach_px=MARK_PX), piece) for points in marks]
    extent = Area(area.points, True) if is_outlined else _utmost(piece, thing, area, mm_per_px)
    within = [each for each in hollows if shapes.share_inside(area.points, polylines.as_points(each)) > shapes.MOST]
    if piece.kind == REBAR and within:
        key.maybe_signs += [] if is_outlined else [Area(outline, True) for outline in within]
    elif piece.kind == REBAR:
        key.maybe_broken.append(EVERYWHERE)  # A bar shows only in a spall, and nobody outlined this one.
    else:
        if not (is_outlined and piece.kind in SIGNS):
            key.maybe_signs.append(extent)
        if not within:  # Rust and lime come out of cracks, and hide them.
            key.maybe_broken.append(extent if is_outlined else area)


def _area_of(piece: Entry, thing: Thing | None, mm_per_px: float | None) -> Area:
    points = np.array(piece.lines[0])
    if piece.closed:
        return Area(points, closed=True)
    widths_px = [*thing.widths_px] if isinstance(thing, Crack) else []
    if (width_mm := piece.max_width_mm or piece.width_mm) and mm_per_px:
        widths_px.append(width_mm / mm_per_px)
    if not widths_px or piece.width_is_lower_bound:
        widths_px.append(2 * UNMEASURED_HALF_WIDTH_PX)
    return Area(points, reach_px=max(widths_px) / 2 + MARGIN_PX)


def _utmost(piece: Entry, thing: Thing | None, area: Area, mm_per_px: float | None) -> Area:
    """As far as something may reach that was only pointed at."""
    size_mm = max(piece.across_mm or 0, piece.length_mm or 0)
    if thing is None and size_mm and mm_per_px:
        return Area(area.points, area.closed, size_mm / mm_per_px + MARGIN_PX)
    return EVERYWHERE


def _is_spall(piece: Entry, thing: Thing | None) -> bool:
    """With its own outline. What the rig draws round a line, a stain or a model's tile is no spall's."""
    return piece.kind == "spall" and piece.closed and not _outlines_something_else(thing)


def _outlines_something_else(thing: Thing | None) -> bool:
    return isinstance(thing, Sign) or (isinstance(thing, Unexplained) and thing.kind != "hollow")


def _is_suspect(thing: Thing | None) -> bool:
    return isinstance(thing, Unexplained) and thing.kind == "suspect"


def _is_accounted_for(suspect: Entry, key: AnswerKey) -> bool:
    """By a known shape in its box, of the kind that it was confirmed as if it was."""
    fitting = [each for each in key.cracks + key.spalls if not suspect.review or each.kind == suspect.kind]
    return _any_in(fitting, np.array(suspect.lines[0]))


def _goes_round(points: Points) -> bool:
    return len(points) > 2 and bool(np.linalg.norm(points[0] - points[-1]) <= WIDEST_OPENING * polylines.length(points))


def _any_in(known: list[Known], outline: Points, margin_px: int = 0) -> bool:
    left, top, width, height = cv2.boundingRect(outline.astype(np.float32))
    bare = (Area(each.area.points, each.area.closed, margin_px) for each in known)
    return any(area.touches(left, top, width, height) for area in bare)


def _overlap(outline: Points, other: Points) -> bool:
    """Whether the middle of either lies in the other."""
    return any(
        cv2.pointPolygonTest(one.astype(np.float32), two.mean(axis=0).tolist(), measureDist=False) >= 0
        for one, two in ((outline, other), (other, outline))
    )


def _share_on(mask: U8, points: Points) -> float:
    x, y = np.round(polylines.resample(points)).astype(int).clip(0, np.array(mask.shape[::-1]) - 1).T
    return float((mask[y, x] > 0).mean())
