"""Laying an element's frames side by side. Each match is checked against the cracks, and against the other matches."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from rig.core.arrays import Points
from rig.core.places import name_key
from rig.survey.frames import Frame
from rig.survey.looks import LEAST_DISPUTED_PX, Link
from rig.survey.matching import Match, as_complex, as_xy

DRIFT_SHARE = 0.15
"""Of a frame's width. Round a loop of frames, small errors add up to no more than this."""
MUCH_OVERLAP_SHARE = 0.6
"""Frames whose middles are nearer than this share of their shorter side must show the same cracks."""
LOOSE = 4
"""Frames that are placed only by way of others may miss each other by so many times the usual reach."""


@dataclass(frozen=True)
class Pose:
    """From a frame's pixels to its sheet's millimetres, as `turn * point + shift` in complex numbers."""

    turn: complex
    shift: complex

    def of(self, points_px: Points) -> Points:
        return as_xy(self.turn * as_complex(points_px) + self.shift)

    def then(self, other: "Pose") -> "Pose":
        return Pose(other.turn * self.turn, other.turn * self.shift + other.shift)

    def inverse(self) -> "Pose":
        return Pose(1 / self.turn, -self.shift / self.turn)


@dataclass
class Layout:
    """Frames with no scale are linked too, but lie on no sheet."""

    visit_of: dict[Frame, int]
    links: list[Link] = field(default_factory=list)
    poses: dict[Frame, Pose] = field(default_factory=dict)
    sheet_of: dict[Frame, list[Frame]] = field(default_factory=dict)
    doubted: set[Frame] = field(default_factory=set)
    """Those whose texture also fits somewhere that they do not belong."""


def lay_out(visit_of: dict[Frame, int], offers: list[Link]) -> Layout:
    """`visit_of` has the frames oldest first. `offers` are all the ways in which any two of them fit."""
    layout = Layout(visit_of)
    for frame in visit_of:
        if frame.scan.mm_per_px:
            layout.poses[frame], layout.sheet_of[frame] = Pose(frame.scan.mm_per_px, 0), [frame]

    possible = [link for link in offers if not _is_ruled_out(layout, link)]
    ways = Counter(map(_ends, possible))
    linked: set[tuple[Frame, Frame]] = set()
    # Cracks that run on from one frame into the next are better proof than texture, which may repeat.
    for link in sorted(possible, key=lambda link: (link.agreed_px, link.back.match.support), reverse=True):
        ends = _ends(link)
        is_a_guess = ways[ends] > 1 and link.agreed_px < LEAST_DISPUTED_PX
        if ends not in linked and _fit(layout, link, may_join=not is_a_guess):
            layout.links.append(link)
            linked.add(ends)
    layout.doubted = {frame for link in set(offers) - set(layout.links) for frame in _ends(link)}

    order = {frame: number for number, frame in enumerate(visit_of)}
    for sheet in {id(sheet): sheet for sheet in layout.sheet_of.values()}.values():
        sheet.sort(key=order.__getitem__)
        first = layout.poses[sheet[0]]
        _move(layout, sheet, first.inverse().then(Pose(abs(first.turn), 0)))
    return layout


def _ends(link: Link) -> tuple[Frame, Frame]:
    return link.back.frame, link.back.other


def _is_ruled_out(layout: Layout, link: Link) -> bool:
    """Between visits cracks may change, and a person who names a spot again says that it is the same."""
    later, earlier = _ends(link)
    spot = name_key(later.scan.place.spot)
    is_same_spot = bool(spot) and spot == name_key(earlier.scan.place.spot)
    return layout.visit_of[later] == layout.visit_of[earlier] and not is_same_spot and link.is_disputed


def _fit(layout: Layout, link: Link, may_join: bool) -> bool:
    """Whether the link agrees with all that is laid out. If so, and it joins two sheets, they become one."""
    later, earlier = _ends(link)
    if later not in layout.poses or earlier not in layout.poses:
        return may_join
    wanted = _pose_by(link, layout.poses[earlier])
    ours, theirs = layout.sheet_of[later], layout.sheet_of[earlier]
    if ours is theirs:
        misses_mm = np.linalg.norm(wanted.of(later.corners_px) - layout.poses[later].of(later.corners_px), axis=1)
        return bool(misses_mm.max() <= DRIFT_SHARE * later.size_px[0] * abs(wanted.turn))

    move = layout.poses[later].inverse().then(wanted)
    if len(ours) > len(theirs):
        ours, theirs, move = theirs, ours, move.inverse()
    if not may_join or _clashes(layout, ours, theirs, move, link):
        return False
    _move(layout, ours, move)
    theirs += ours
    layout.sheet_of |= dict.fromkeys(ours, theirs)
    return True


def _pose_by(link: Link, earlier: Pose) -> Pose:
    """Only the turn and the shift are taken. Each scan keeps its own scale, so errors of scale do not compound."""
    later, match = link.back.frame, link.back.match
    fitted = Pose(complex(*match.turn), complex(*match.shift)).then(earlier)
    middle_of_other = link.forward.match.roughly(link.back.other.corners_px.mean(axis=0))
    shared = complex(*(later.corners_px.mean(axis=0) + middle_of_other) / 2)
    turn = fitted.turn / abs(fitted.turn) * (later.scan.mm_per_px or 1)
    return Pose(turn, fitted.turn * shared + fitted.shift - turn * shared)


def _clashes(layout: Layout, moving: list[Frame], staying: list[Frame], move: Pose, by: Link) -> bool:
    """Whether the move would lay a frame on another that shows other cracks."""

    def middle(frame: Frame, pose: Pose) -> complex:
        return pose.turn * complex(*frame.size_px) / 2 + pose.shift

    middles = np.array([middle(frame, layout.poses[frame]) for frame in staying])
    for frame in moving:
        pose = layout.poses[frame].then(move)
        reach_mm = MUCH_OVERLAP_SHARE * min(frame.size_px) * abs(pose.turn)
        for index in np.flatnonzero(abs(middles - middle(frame, pose)) < reach_mm):
            other = staying[index]
            if layout.visit_of[frame] == layout.visit_of[other] and {frame, other} != set(_ends(by)):
                into = pose.then(layout.poses[other].inverse())
                if _is_ruled_out(layout, Link.of(frame, other, Match.of(into.turn, into.shift), slack=LOOSE)):
                    return True
    return False


def _move(layout: Layout, frames: list[Frame], move: Pose) -> None:
    for frame in frames:
        layout.poses[frame] = layout.poses[frame].then(move)
