"""Laying an element's frames side by side. Each match is checked against the cracks, and against the other matches."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from rig.core.arrays import Points
from rig.core.places import name_key
from rig.survey.frames import Frame
from rig.survey.looks import LEAST_DISPUTED_PX, Link
from rig.survey.matching import Match, Pose

DRIFT_SHARE = 0.15
"""Of a frame's width. Round a loop of frames, small errors add up to no more than this."""
MUCH_OVERLAP_SHARE = 0.6
"""Frames whose middles are nearer than this share of their shorter side must show the same cracks."""
LOOSE = 4
"""Frames that are placed only by way of others may miss each other by so many times the usual reach."""


@dataclass
class Layout:
    """Frames with no scale are linked too, but lie on no sheet."""

    visit_of: dict[Frame, int]
    links: list[Link] = field(default_factory=list)
    poses: dict[Frame, Pose] = field(default_factory=dict)
    """From a frame's surface, as seen square on, to its sheet. Both are in millimetres."""
    sheet_of: dict[Frame, list[Frame]] = field(default_factory=dict)
    doubted: set[Frame] = field(default_factory=set)
    """Those whose texture also fits somewhere that they do not belong."""
    possible: dict[frozenset[Frame], list[Link]] = field(default_factory=lambda: defaultdict(list))
    """For two frames, the ways in which they fit that their cracks do not rule out."""

    def place(self, frame: Frame, points_px: Points) -> Points:
        """Where points of a frame lie on its sheet."""
        return self.poses[frame].of(frame.flat(points_px))


def lay_out(visit_of: dict[Frame, int], offers: list[Link]) -> Layout:
    """`visit_of` has the frames oldest first. `offers` are all the ways in which any two of them fit."""
    layout = Layout(visit_of)
    for frame in visit_of:
        if frame.scan.mm_per_px:
            layout.poses[frame], layout.sheet_of[frame] = Pose(1, 0), [frame]

    possible = [link for link in offers if not _is_ruled_out(layout, link)]
    for link in possible:
        layout.possible[frozenset(_ends(link))].append(link)
    linked: set[tuple[Frame, Frame]] = set()
    # Cracks that run on from one frame into the next are better proof than texture, which may repeat.
    for link in sorted(possible, key=lambda link: (link.agreed_px, link.back.match.support), reverse=True):
        ends = _ends(link)
        is_a_guess = len(layout.possible[frozenset(ends)]) > 1 and link.agreed_px < LEAST_DISPUTED_PX
        if ends not in linked and _fit(layout, link, may_join=not is_a_guess):
            layout.links.append(link)
            linked.add(ends)
    layout.doubted = {frame for link in set(offers) - set(layout.links) for frame in _ends(link)}

    order = {frame: number for number, frame in enumerate(visit_of)}
    for sheet in {id(sheet): sheet for sheet in layout.sheet_of.values()}.values():
        sheet.sort(key=order.__getitem__)
        _move(layout, sheet, layout.poses[sheet[0]].inverse())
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
    ours, theirs = layout.sheet_of[later], layout.sheet_of[earlier]
    if ours is theirs:
        return _agrees(link, layout.poses)

    # Only a turn and a shift are fitted. Each scan keeps its own scale, so errors of scale do not compound.
    move = Pose.between(*_shared_mm(link, layout.poses), may_zoom=False)
    if len(ours) > len(theirs):
        ours, theirs, move = theirs, ours, move.inverse()
    if not may_join or _clashes(layout, ours, theirs, move):
        return False
    _move(layout, ours, move)
    theirs += ours
    layout.sheet_of |= dict.fromkeys(ours, theirs)
    return True


def _shared_mm(link: Link, poses: dict[Frame, Pose]) -> tuple[Points, Points]:
    """The ground that both frames show, where the later one has it and where the earlier one has it."""
    (later, earlier), (ours_px, theirs_px) = _ends(link), link.back.match.ends
    return poses[later].of(later.flat(ours_px)), poses[earlier].of(earlier.flat(theirs_px))


def _agrees(link: Link, poses: dict[Frame, Pose]) -> bool:
    misses_mm = np.linalg.norm(np.subtract(*_shared_mm(link, poses)), axis=1)
    return bool(np.median(misses_mm) <= DRIFT_SHARE * max(max(_size_mm(frame)) for frame in _ends(link)))


def _size_mm(frame: Frame) -> tuple[float, ...]:
    return tuple(side_px * (frame.scan.mm_per_px or 0) for side_px in frame.size_px)


def _clashes(layout: Layout, moving: list[Frame], staying: list[Frame], move: Pose) -> bool:
    """Whether the move would lay a frame on another that shows other cracks."""
    middles = np.concatenate([layout.place(frame, frame.middle_px) for frame in staying])
    for frame in moving:
        away_mm = np.linalg.norm(middles - move.of(layout.place(frame, frame.middle_px)), axis=1)
        for other in (staying[index] for index in np.flatnonzero(away_mm < MUCH_OVERLAP_SHARE * min(_size_mm(frame)))):
            poses = {frame: layout.poses[frame].then(move), other: layout.poses[other]}
            # A match of their own is exact, where a place on the sheet is spoilt by any slant that is not known.
            is_matched = any(_agrees(link, poses) for link in layout.possible[frozenset(poses)])
            if not is_matched and _is_ruled_out(layout, _as_laid(frame, other, poses)):
                return True
    return False


def _as_laid(frame: Frame, other: Frame, poses: dict[Frame, Pose]) -> Link:
    ours, theirs = (poses[each].matrix() @ each.flattening for each in (frame, other))
    inner_px = (frame.corners_px + frame.middle_px) / 2
    return Link.of(frame, other, Match.of(np.linalg.inv(theirs) @ ours, inner_px), slack=LOOSE)


def _move(layout: Layout, frames: list[Frame], move: Pose) -> None:
    for frame in frames:
        layout.poses[frame] = layout.poses[frame].then(move)
