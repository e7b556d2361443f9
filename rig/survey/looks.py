"""What one frame shows of another's things, under one match."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rig.core import polylines
from rig.core.arrays import Array, Mask, Points
from rig.core.findings import Entry, Standing
from rig.survey.frames import STEP_PX, Frame, Sighting
from rig.survey.matching import Match

EDGE_PX = 16
"""So near its edge, a frame may not have traced what is there."""
SHARED_REACHES = 5
"""Lines that cross stay within reach of each other for a few reaches at most. Further than that, they are one."""
MOST_OF_SHORTER = 0.6
SHARED_AREA = 0.3
PLAIN_WIDTHS = 1.5
"""A crack that is so many times wider than a frame's detection limit is never missed in it."""
LEAST_DISPUTED_PX = 150
NEAR_SHARE = 0.05
"""Of a frame's width. What roughly falls so near to it may truly fall inside."""


@dataclass(frozen=True)
class Found:
    """One sighting's points, in the other frame."""

    in_view: Mask
    covered: Mask
    """Well inside the part that it judged."""
    on: dict[Sighting, tuple[Mask, Array]]
    """For each of its sightings that they touch: which points do, and the nearest point of that one."""

    def on_any(self, sightings: list[Sighting]) -> Mask:
        masks = [self.on[each][0] for each in sightings if each in self.on]
        return np.asarray(np.any(masks, axis=0)) if masks else np.zeros_like(self.covered)


@dataclass(frozen=True, eq=False)
class Look:
    frame: Frame
    other: Frame
    match: Match
    slack: float = 1

    @cached_property
    def found(self) -> dict[Sighting, Found]:
        things = [each for each in self.frame.sightings if each.entry.standing is not Standing.LOOK_ALIKE]
        return {sighting: self._find(sighting) for sighting in things}

    def moved(self, points: Points) -> Points:
        moved, margin_px = self.match.rough.of(points), NEAR_SHARE * self.other.size_px[0] + 2 * self.match.bend_px
        is_near = polylines.within(moved, *self.other.size_px, -margin_px)
        moved[is_near] = self.match.exactly(points[is_near])
        return moved

    def same_as(self, sighting: Sighting) -> list[Sighting]:
        """The other frame's sightings of the same thing."""
        found, same = self.found[sighting], []
        zoom = self.match.zoom
        for other, (on, _) in found.on.items():
            if other.family != sighting.family:
                continue
            if sighting.is_line and other.is_line:
                shorter = min(len(sighting.points), len(other.points) / zoom)
                reach_px = max(sighting.reach_px, other.reach_px / zoom)
                is_same = on.sum() >= min(SHARED_REACHES * reach_px / STEP_PX, MOST_OF_SHORTER * shorter)
            else:
                is_same = on.sum() >= SHARED_AREA * found.in_view.sum()
            if is_same:
                same.append(other)
        return same

    @cached_property
    def cracks_px(self) -> tuple[float, float]:
        """The length of the frame's plain cracks that the other shows too, and that it should show and does not."""
        agreed = disputed = 0
        for sighting in self.frame.defects:
            entry, found = sighting.entry, self.found[sighting]
            if sighting.is_line and entry.review != "add":
                on = found.on_any(self.other.sightings)
                agreed += (on & found.covered).sum()
                if self._is_plain(entry):
                    disputed += (~on & found.covered).sum()
        return agreed * STEP_PX, disputed * STEP_PX

    def could_show(self, sighting: Sighting) -> bool:
        """Whether the other frame is fine enough for it."""
        finest_mm = self.other.scan.detection_limit_mm or 0
        return sighting.family != "crack" or finest_mm <= (sighting.entry.max_width_mm or np.inf)

    def _is_plain(self, crack: Entry) -> bool:
        other = self.other.scan
        if crack.width_mm and other.detection_limit_mm:
            return crack.width_mm >= PLAIN_WIDTHS * other.detection_limit_mm
        return (crack.width_px or 0) * self.match.zoom >= PLAIN_WIDTHS * (other.detection_limit_px or 0)

    def _find(self, sighting: Sighting) -> Found:
        moved, zoom = self.moved(sighting.points), self.match.zoom
        in_view, on = polylines.within(moved, *self.other.size_px), {}
        for other in self.other.sightings if in_view.any() else []:
            touches, nearest = other.nearest(moved, self.slack * max(other.reach_px, sighting.reach_px * zoom))
            if (touches := touches & in_view).any():
                on[other] = touches, nearest
        return Found(in_view, self.other.sees(moved, EDGE_PX), on)


@dataclass(frozen=True, eq=False)
class Link:
    """Two frames that show the same place."""

    back: Look
    """From the later to the earlier."""
    forward: Look

    @classmethod
    def of(cls, later: Frame, earlier: Frame, match: Match, slack: float = 1) -> "Link":
        return cls(Look(later, earlier, match, slack), Look(earlier, later, match.inverse(), slack))

    @property
    def agreed_px(self) -> float:
        return self.back.cracks_px[0] + self.forward.cracks_px[0]

    @property
    def is_disputed(self) -> bool:
        """Whether their cracks say that they are not the same place at the same time."""
        disputed_px = self.back.cracks_px[1] + self.forward.cracks_px[1]
        return disputed_px > max(LEAST_DISPUTED_PX, 2 * self.agreed_px)

    @cached_property
    def same(self) -> list[tuple[Sighting, Sighting]]:
        """Pairs of sightings of one thing, the later frame's first."""
        pairs = [(ours, theirs) for ours in self.back.found for theirs in self.back.same_as(ours)]
        pairs += [(ours, theirs) for theirs in self.forward.found for ours in self.forward.same_as(theirs)]
        return list(dict.fromkeys(pairs))
