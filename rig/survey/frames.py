"""A scan made ready to be laid on others: the ground that it saw, and each thing on it as a cloud of points."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree

from rig.core import polylines
from rig.core.arrays import Array, Floats, Mask, Points
from rig.core.findings import Entry, Standing, Verdict
from rig.core.scan import Scan
from rig.judge.entries import SPECK
from rig.judge.groups import reach_px
from rig.judge.pieces import FLAT_LINE

Shape = Any
"""Of shapely's."""
STEP_PX = 4
SAME_MM, SAME_PX = 1.5, 8
"""Two tracings of one crack lie within this of each other. Whichever is more holds."""
DRAWN_MM, DRAWN_PX = 5, 24
"""The same for what a finger has drawn, and for outlines, whose rims fade out."""
FARTHEST = 4
"""In distances to the middle of a photo. One that is steeply slanted may show the horizon, which lies on no sheet."""
AREA_SAMPLES = 20
"""Along each side of an outline's box."""


@dataclass(frozen=True, eq=False)
class Sighting:
    """One entry of one scan."""

    frame: "Frame"
    entry: Entry

    @property
    def family(self) -> str:
        """Sightings of one thing have one family, though the rig may take it for a flat line in one of them."""
        return "crack" if self.entry.kind in (SPECK, FLAT_LINE) else self.entry.kind

    @property
    def is_line(self) -> bool:
        return not self.entry.closed and len(set(self.entry.lines[0])) > 1

    @cached_property
    def lines(self) -> list[Points]:
        return [polylines.resample(np.array(line), STEP_PX) for line in self.entry.lines] if self.is_line else []

    @cached_property
    def shape(self) -> Shape:
        """An outline with nothing inside it is taken for a point."""
        if self.is_line:
            return shapely.MultiLineString(self.entry.lines)
        inside = shapely.union_all([polygon(np.array(line)) for line in self.entry.lines])
        return inside if self.entry.closed and inside.area else shapely.Point(self.entry.lines[0][0])

    @cached_property
    def points(self) -> Points:
        """Evenly spread over its length or its area in the picture."""
        if self.is_line:
            return np.concatenate(self.lines)
        corners = np.concatenate(self.entry.lines)
        middles = np.linspace(corners.min(axis=0), corners.max(axis=0), 2 * AREA_SAMPLES + 1)[1::2]
        grid = np.stack(np.meshgrid(*middles.T), -1)
        inside = grid[shapely.contains_xy(self.shape, grid[..., 0], grid[..., 1])]
        return np.asarray(inside if len(inside) else corners)

    @cached_property
    def shares(self) -> Floats:
        """Of its length or its area, what each point stands for. In a slanted photo, the far ones stand for more."""
        flat = self.frame.flat
        if self.is_line:
            sizes = np.concatenate([np.linalg.norm(np.gradient(flat(line), axis=0), axis=1) for line in self.lines])
        else:
            sizes = abs(
                np.linalg.det(np.stack([flat(self.points + step) - flat(self.points) for step in np.eye(2)], 1))
            )
        return np.asarray(sizes / sizes.sum())

    @cached_property
    def widths_mm(self) -> Floats:
        """At each point. NaN where the rig has not measured along it."""
        cracks, widths = {crack.id: crack for crack in self.frame.scan.cracks}, []
        for member, line in zip(self.entry.members, self.lines, strict=True):
            if (crack := cracks.get(member)) and crack.widths_px:
                along = polylines.distances_along(np.array(crack.points))
                widths.append(np.interp(np.linspace(0, along[-1], len(line)), along, crack.widths_px))
            else:
                widths.append(np.full(len(line), np.nan))
        return np.asarray(np.concatenate(widths) * (self.frame.scan.mm_per_px or np.nan))

    @property
    def reach_px(self) -> float:
        scale = self.frame.scan.mm_per_px
        if self.entry.review == "add" or not self.is_line:
            return reach_px(DRAWN_MM, DRAWN_PX, scale)
        return reach_px(SAME_MM, SAME_PX, scale) + (self.entry.width_px or 0) / 2

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points)

    def nearest(self, points: Points, reach_px: float) -> tuple[Mask, Array]:
        """Which of some points in its frame lie on it, and for a line, the index of its own nearest point."""
        low, high = self._tree.mins - 2 * reach_px, self._tree.maxes + 2 * reach_px
        on, index = np.zeros(len(points), bool), np.zeros(len(points), int)
        if self.is_line:
            if (close := ((points >= low) & (points <= high)).all(axis=1)).any():
                away_px, index[close] = self._tree.query(points[close])
                on[close] = away_px <= reach_px
        elif len(points):
            on = shapely.dwithin(self.shape, shapely.points(points), reach_px)
        return on, index


@dataclass(frozen=True, eq=False)
class Frame:
    scan: Scan

    @property
    def id(self) -> str:
        return self.scan.id

    @property
    def size_px(self) -> tuple[int, int]:
        return self.scan.width_px or 0, self.scan.height_px or 0

    @property
    def corners_px(self) -> Points:
        return np.asarray(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * self.size_px - 0.5)

    @property
    def middle_px(self) -> Points:
        return np.asarray(self.corners_px.mean(axis=0, keepdims=True))

    @cached_property
    def flattening(self) -> Floats:
        """The homography from its pixels to its surface as seen square on: in millimetres, if it has a scale."""
        scale, mm_per_px = self.scan.scale, self.scan.mm_per_px or 1
        if not (scale and scale.to_surface_mm):
            return np.diag([mm_per_px, mm_per_px, 1])
        homography = np.array(scale.to_surface_mm)
        return np.asarray(homography / (homography[2] @ [*self.middle_px[0], 1]))  # So its last row gives nearness.

    def flat(self, points_px: Points) -> Points:
        lifted = np.c_[points_px, np.ones(len(points_px))] @ self.flattening.T
        return np.asarray(lifted[:, :2] / lifted[:, 2:].clip(1 / FARTHEST))

    @property
    def is_usable(self) -> bool:
        return self.scan.standing_verdict not in (None, Verdict.UNUSABLE)

    @cached_property
    def sightings(self) -> list[Sighting]:
        return [Sighting(self, entry) for entry in self.scan.entries]

    def standing(self, standing: Standing) -> list[Sighting]:
        return [each for each in self.sightings if each.entry.standing is standing]

    @cached_property
    def defects(self) -> list[Sighting]:
        return self.standing(Standing.DEFECT)

    @cached_property
    def seen(self) -> Shape:
        """The part that could be judged."""
        seen = shapely.Polygon(self.corners_px if self.is_usable else None)
        for spot in self.scan.blind_spots:
            blind = shapely.Polygon()
            for outline in spot.outlines:  # One within another is a hole in it.
                blind = blind.symmetric_difference(polygon(np.array(outline)))
            seen = seen.difference(blind)
        shapely.prepare(seen)
        return seen

    def sees(self, points: Points, margin_px: float = 0) -> Mask:
        inside = polylines.within(points, *self.size_px, margin_px)
        return np.asarray(inside & shapely.contains_xy(self.seen, points[:, 0], points[:, 1]))


def polygon(outline: Points) -> Shape:
    """An outline that a finger drew may cross itself."""
    if len(outline) < 3:
        return shapely.Polygon()
    return shapely.make_valid(shapely.Polygon(outline), method="structure", keep_collapsed=False)
