"""Where the frame was sharp, lit and facing the rig, and the finest crack that it would have shown there."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from rig.analysis.clipping import CLIPPED, clipped_cells, clipped_in
from rig.analysis.detection_limit import detection_limit
from rig.core.acuity import Acuity
from rig.core.arrays import U8, Floats, Mask, Points
from rig.core.observations import BlindSpot
from rig.core.stack import Stack
from rig.imaging.blur import Focus, focus_of
from rig.imaging.grid import Grid
from rig.imaging.srgb import WHITE

MOST_BLUR_PX = 2.9
"""Beyond it a hairline is lost in the grain, and a width is mostly guesswork."""
STEEPEST_VIEW_DEG = 60
"""Off the surface's normal. A crack is foreshortened by half there, and the far lamp has set."""
DARK = 0.002 * WHITE
DARK_SHARE = 0.02
"""Of the frame's bright parts."""
DEAD_BLACK = 0.0002 * WHITE
"""Under the first step of an 8-bit file. Even the depths of a crack give back more."""
WIDEST_SHADOW_MM = 30
"""A darkness that is narrower, or than a third of the frame, may be a crack or the shadow in a spall."""
LARGEST_HOLE = 0.25
"""Of the frame. A smaller darkness with lit surface all round it is damage."""
ROOM_PX = 48
"""A line is told from the grain only with this much surface about it."""

ASKEW = "The surface turns away from the camera there. Move round, and capture that part from the front."
UNLIT = "Too little light comes back from there. Aim at the concrete alone, with nothing in the way of the light."
BORDER = "The picture has a black border there, which shows no surface. Crop it off."
UNDER_CARD = "The card hides the surface there."
NOISY = "The picture holds only noise there. Check the camera and the light, and capture again."
BLURRED = "The picture is blurred there. Check the focus and the distance, hold still, and capture again."
CRAMPED = f"Too little surface is seen there to tell a crack by. Give a picture at least {ROOM_PX} px a side."


@dataclass(frozen=True)
class Coverage:
    grid: Grid
    usable: Mask
    """For each cell of the grid."""
    focus: Focus | None = None
    detection_limit_px: float | None = None
    detection_limit_mm: float | None = None
    blind_spots: tuple[BlindSpot, ...] = ()
    acuity: Acuity | None = None

    @property
    def share(self) -> float:
        return round(float(self.usable.mean()), 4)

    @property
    def under_card(self) -> float:
        return sum(spot.share for spot in self.blind_spots if spot.reason == UNDER_CARD)

    def usable_at(self, points_px: Points) -> Mask:
        return self.grid.at(self.usable, points_px)

    def blur_px_at(self, points_px: Points) -> Floats:
        """The standard deviation of the optical blur. NaN where it is not known."""
        if self.focus is None:
            return np.full(len(points_px), np.nan)
        return self.focus.blur_px_at(points_px, self.acuity)


def coverage_of(stack: Stack) -> Coverage:
    grid = Grid(stack.height_px, stack.width_px)
    if stack.fault:
        return Coverage(grid, np.zeros(grid.shape, bool))
    focus, light = focus_of(stack.planes, stack.viewpoint), grid.means(stack.planes[:4])
    usable = np.ones(grid.shape, bool)
    blind: dict[str, Mask] = {}
    for reason, cells in _spoilt(stack, grid, light, focus):
        blind[reason] = blind.get(reason, False) | (cells & usable)
        usable &= ~cells
    # A sliver that is left beside a blind spot is lost for the same cause, and the largest is the likeliest.
    cramped = usable & ~_roomy(usable, ROOM_PX // grid.cell_px, beyond=False)
    cause = max(blind, key=lambda reason: blind[reason].sum()) if (usable & ~cramped).any() else CRAMPED
    blind[cause] = blind.get(cause, False) | cramped
    usable &= ~cramped
    spots = [spot for reason, cells in blind.items() for spot in grid.blind_spots(reason, cells)]
    spots.sort(key=lambda spot: -spot.share)
    return Coverage(
        grid, usable, focus, *detection_limit(stack, grid, light, focus, usable), tuple(spots), stack.acuity
    )


def _spoilt(stack: Stack, grid: Grid, light: Floats, focus: Focus) -> Iterator[tuple[str, Mask]]:
    """Causes come before what they mimic: a dark or clipped part has no grain either."""
    for spot in stack.blind_spots:
        yield spot.reason, grid.cells_in(spot)
    yield ASKEW, _askew(stack, grid)
    yield CLIPPED, clipped_cells(clipped_in(light))
    yield UNLIT, _unlit(stack, grid, light)
    yield BORDER, _border(light)
    yield NOISY, focus.drowned[focus.cells_at(grid.centres_px())]
    yield BLURRED, focus.blur_px_at(grid.centres_px(), stack.acuity) > MOST_BLUR_PX


def _askew(stack: Stack, grid: Grid) -> Mask:
    view = stack.viewpoint
    if view.slant:
        return np.asarray(view.slant.foreshortening(grid.centres_px()) < np.cos(np.radians(STEEPEST_VIEW_DEG)))
    if view.stance.is_square_on:  # A photo's wide field says nothing of its slant.
        return np.zeros(grid.shape, bool)
    points, normals = view.stance.meet(view.surface_mm(grid.centres_px()) / view.distance_mm, view.distance_mm)
    back = (0, 0, view.distance_mm) - points
    facing = (back * normals).sum(-1) / np.linalg.norm(back, axis=-1)
    return np.asarray(facing < np.cos(np.radians(STEEPEST_VIEW_DEG)))


def _unlit(stack: Stack, grid: Grid, light: Floats) -> Mask:
    """Broad parts that two of the lamps do not reach."""
    bright = np.percentile(light[:, ::2, ::2], 90, axis=(1, 2), keepdims=True)
    dark = (light < np.maximum(DARK, DARK_SHARE * bright)).sum(axis=0) >= min(2, len(light))
    side_px = min(WIDEST_SHADOW_MM / stack.viewpoint.mm_per_px, stack.width_px / 3, stack.height_px / 3)
    if not dark.any():
        return np.asarray(dark)
    _, regions, stats, _ = cv2.connectedComponentsWithStats(dark.astype(np.uint8))
    broad = np.isin(np.arange(len(stats)), regions[_roomy(dark, round(side_px / grid.cell_px), beyond=True)])
    open_ended = np.isin(np.arange(len(stats)), np.r_[regions[0], regions[-1], regions[:, 0], regions[:, -1]])
    vast = stats[:, cv2.CC_STAT_AREA] > LARGEST_HOLE * dark.size
    return np.asarray((broad & (open_ended | vast))[regions])


def _border(light: Floats) -> Mask:
    """Whole rows and columns of dead black, from the frame's edge inward, however few."""

    def from_either_end(black: Mask) -> Mask:
        return np.asarray(np.minimum.accumulate(black) | np.minimum.accumulate(black[::-1])[::-1])

    black = light.max(axis=0) < DEAD_BLACK
    return np.asarray(from_either_end(black.min(axis=1))[:, None] | from_either_end(black.min(axis=0)))


def _roomy(cells: Mask, side: int, beyond: bool) -> Mask:
    """The cells that lie in some square of such cells. `beyond` is what is taken to lie outside the frame."""
    square: U8 = np.ones((side // 2 * 2 + 1,) * 2, np.uint8)
    middles = cv2.erode(cells.astype(np.uint8), square, borderType=cv2.BORDER_CONSTANT, borderValue=(int(beyond),))
    return np.asarray(cv2.dilate(middles, square), bool)
