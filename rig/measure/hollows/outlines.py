"""The hollows in a sounded zone: where each one's rim runs, and the evidence that it is a hollow at all."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from rig.core import polylines
from rig.core.arrays import Floats, Mask, Points
from rig.core.observations import Point
from rig.measure.hollows.sounding import Sounding
from rig.measure.hollows.survey import (
    FINISH_SPREADS,
    MARGIN_MM,
    NARROWEST_MM,
    ROUGHER,
    SHALLOWEST_MM,
    WALL_SLOPE,
    WIDEST_GAP_MM,
)
from rig.measure.masks import cores, each_part, filled, grown, inward, parts_of, touching

RIM_MM = 0.1
"""A hollow begins this far below the sound surface, or below the finish's own spread if that is more."""
SMEARED_SHARE = 0.2
"""A level cell beside a wall seems lower than it is, by up to this share of its neighbour's depth."""
WALL_SPREADS = 2.5
"""A wall is also steeper than this many standard deviations of the finish's slopes."""
WALL_MM = 4.0
"""A rim's wall is looked for within this distance of it."""
SPILT_SHARE = 0.15
"""The error in a cliff's height spills onto the level ground beside it, by less than this share of the depth."""
SLOT_LENGTH = 12.0
"""A slot is at least this many times as long as it is wide."""
UNSEEN_LENGTH = 4.5
"""An open end is taken to go on for this many widths."""
DARK_SLOT = 0.3
"""The share of a dark slot that is unlit."""
ISLAND_MM = 20.0
"""Sound surface that is wider than this, such as a panel between joints, is no part of a hollow around it."""
BULGE = 1.8
"""A part that is this many times wider than the slot that runs from it is a hollow of its own."""
OUTER_WALL, INNER_WALL = (0.1, 0.35), (0.35, 0.7)
"""Two rings of a hollow, as shares of the way from its rim to its middle."""
CONE = 0.75
"""The inner ring's slope against the outer's: 1 in a cone, and about 0.4 in the bowl that a bubble leaves."""
CONE_UNLIT = 0.05
CONE_CELLS = 15
"""Shadows straighten the wall of a deep bowl, and so does a grid with fewer cells than this across it."""
FINER = 3
INSIDE = 0.39
"""A contour is traced so many times finer than the cells. It takes in its own pixels, so it is cut below a half."""


@dataclass(frozen=True)
class Outline:
    """One hollow of a sounding."""

    sounding: Sounding
    mask: Mask

    @property
    def cell_mm(self) -> float:
        return self.sounding.cell_mm

    @property
    def cell_px(self) -> int:
        return self.sounding.cells.side_px

    @cached_property
    def depths_mm(self) -> Floats:
        return np.asarray(self.sounding.depth_mm[self.mask])

    @property
    def depth_mm(self) -> float:
        return float(self.depths_mm.max())

    @property
    def bulk_mm(self) -> float:
        """Half of it is deeper."""
        return float(np.median(self.depths_mm))

    @property
    def is_broken(self) -> bool:
        return self.roughness > ROUGHER

    @cached_property
    def is_cone(self) -> bool:
        """Whether a broken wall falls as steeply halfway in as at the rim, as a pop-out's does."""
        if not self.is_broken or self.unlit > CONE_UNLIT or self.diameter_mm < CONE_CELLS * self.cell_mm:
            return False
        away, slopes = inward(self.mask), np.linalg.norm(self.sounding.slopes, axis=-1)
        outer, inner = (
            slopes[(away > first * away.max()) & (away <= last * away.max())]
            for first, last in (OUTER_WALL, INNER_WALL)
        )
        return bool(len(outer) and len(inner) and np.median(inner) > max(WALL_SLOPE, CONE * np.median(outer)))

    @property
    def diameter_mm(self) -> float:
        """Of a disc of its area."""
        return float(2 * np.sqrt(self.mask.sum() / np.pi) * self.cell_mm)

    @cached_property
    def width_mm(self) -> float:
        return _mean_width(self.mask) * self.cell_mm

    @property
    def leaves_frame(self) -> bool:
        return bool(self.on_edge.any())

    @property
    def unlit(self) -> float:
        """The share of it that too few lamps reach."""
        return float(self.sounding.unlit[self.mask].mean())

    @property
    def is_slot(self) -> bool:
        """A dark one may be only the stretch of a crack that shows as hollow, so it counts as open-ended."""
        return _is_slot(self.mask, self.sounding.edge, int(self.unlit > DARK_SLOT))

    @cached_property
    def roughness(self) -> float:
        """Of its middle, against the finish."""
        away = inward(self.mask)
        return float(np.median(self.sounding.roughness[away >= min(2 * WALL_MM / self.cell_mm, away.max() / 2)]))

    @cached_property
    def _contour(self) -> Points:
        """In cells. Traced on a finer grid, it runs along the cells' edges and not through their centres."""
        mask = self.mask.astype(np.float32)
        smooth = cv2.resize((mask + 2 * cv2.blur(mask, (3, 3))) / 3, None, fx=FINER, fy=FINER)
        contours, _ = cv2.findContours((smooth > INSIDE).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        return np.asarray((max(contours, key=len)[:, 0] + 0.5) / FINER - 0.5)

    @property
    def points_px(self) -> Points:
        return np.asarray(self._contour * self.cell_px + self.sounding.cells.points_px[0, 0])

    @property
    def on_edge(self) -> Mask:
        """Which of the points lie on the frame's edge, and so are no part of the rim."""
        columns, rows = self._contour.round().astype(int).clip(0, np.array(self.mask.shape[::-1]) - 1).T
        return np.asarray(self.sounding.edge[rows, columns])

    def simplified_px(self) -> tuple[Point, ...]:
        corners = cv2.approxPolyDP(self.points_px.astype(np.float32), self.cell_px / 2, closed=True)
        return polylines.as_points(corners[:, 0])

    @cached_property
    def walled(self) -> float:
        """The share of the rim from which a wall falls inward.

        It is told from the slopes as they were seen: the heights show a wall wherever the zone was pinned.
        """
        sounding = self.sounding
        down, across = np.gradient(cv2.blur(inward(self.mask) - inward(~self.mask), (5, 5)))
        falls = cv2.blur(-(sounding.slopes[..., 0] * across + sounding.slopes[..., 1] * down), (3, 3))
        around = np.linalg.norm(
            cv2.blur(sounding.slopes, (3, 3))[grown(self.mask, MARGIN_MM / self.cell_mm) & ~self.mask], axis=-1
        )
        least = max(WALL_SLOPE, WALL_SPREADS * np.median(around)) if len(around) else np.inf
        return self._share_of_rim((falls > least) | sounding.cliffs | sounding.unlit)

    @property
    def hidden(self) -> float:
        """The share of the rim whose height was told from its shadow."""
        return self._share_of_rim(self.sounding.cliffs)

    def _share_of_rim(self, cells: Mask) -> float:
        rim, reach = self.mask & grown(~self.mask, 1) & ~self.sounding.edge, max(2.0, WALL_MM / self.cell_mm)
        return float(grown(cells & self.mask, reach)[rim].mean()) if rim.any() else 0.0


def outlines_in(sounding: Sounding) -> list[Outline]:
    cell_mm, depth_mm, spread_mm = sounding.cell_mm, sounding.depth_mm, sounding.finish_mm
    least_mm, narrowest = max(SHALLOWEST_MM, FINISH_SPREADS * spread_mm), NARROWEST_MM / cell_mm

    steep = _steeper_than_finish(sounding) | sounding.cliffs
    deep = depth_mm > SPILT_SHARE * depth_mm.max()
    rim_mm = (SMEARED_SHARE * cv2.dilate(depth_mm, np.ones((3, 3), np.uint8))).clip(max(RIM_MM, spread_mm))
    below = ((depth_mm > rim_mm) & (steep | deep)) | sounding.unlit
    islands = touching(~below, cores(~below, ISLAND_MM / cell_mm))
    below = filled(below) & ~islands
    bodies = touching(cores(below, narrowest), cores((depth_mm > least_mm) | sounding.unlit, narrowest / 2))
    hollows = [below & grown(body, narrowest / 4) for body in each_part(bodies)]
    return [Outline(sounding, part) for hollow in hollows for part in _split(hollow, sounding.edge, cell_mm)]


def _steeper_than_finish(sounding: Sounding) -> Mask:
    """The grains of a sandy finish are steep too, and would join the low ground beside a rim to the hollow."""
    slopes = np.linalg.norm(sounding.slopes, axis=-1)
    finish = slopes[sounding.zone & (sounding.depth_mm < sounding.finish_mm)]
    return np.asarray(slopes > max(WALL_SLOPE, WALL_SPREADS * np.median(finish) if len(finish) else 0))


def _is_slot(mask: Mask, edge: Mask, open_ends: int) -> bool:
    """Whether a mask is far longer than it is wide. Each end that reaches the edge is open too."""
    width = _mean_width(mask)
    open_ends += min(2, parts_of(grown(mask & edge, width / 2))[0])
    return bool(mask.sum() / width**2 + UNSEEN_LENGTH * open_ends > SLOT_LENGTH)


def _mean_width(mask: Mask) -> float:
    """In cells. On average, a strip's cells lie a quarter of its width from its sides."""
    return 4 * float(inward(mask)[mask].mean() - 0.5)


def _split(hollow: Mask, edge: Mask, cell_mm: float) -> list[Mask]:
    """Concrete often spalls beside a joint or a crack. The spall and the slot are then told apart."""
    body = cores(hollow, min(2 * float(inward(hollow).max()) / BULGE, BULGE * WIDEST_GAP_MM / cell_mm))
    tails = each_part(cores(hollow & ~body, NARROWEST_MM / cell_mm))
    narrow = [tail for tail in tails if _mean_width(tail) * cell_mm < WIDEST_GAP_MM]
    slots = [tail for tail in narrow if _is_slot(tail, edge, open_ends=1)]
    rest = hollow & ~grown(np.any([np.zeros_like(hollow), *slots], axis=0), 1)
    return [part for part in each_part(rest) if body[part].any()] + slots
