"""The net under the models: long bands of shadow, of black or of white, found from the light alone."""

import cv2
import numpy as np

from rig.core import polylines
from rig.core.arrays import Floats, Mask, Points
from rig.core.stack import Stack
from rig.imaging import srgb
from rig.measure.scales import FACTOR, Scales, between_cells, shrunk_points, typical, whole_points
from rig.trace.bands import long_bands

SHORTEST_MM = 25
"""Longer than any bughole, and than the shadow of one pebble."""
SHORTEST_PX, SHORTEST_IN_PHOTO_PX = 100, 240
"""Where a pixel is coarse, specks line up by chance over less than this. A photo has more of them."""
SHARE_OF_A_SMALL_FRAME = 0.7
"""A band that crosses this much of the frame is long, whatever its length."""
SHADOW_RANGE = 0.25, 0.65
"""The share of the best lamp's light that another lacks in a shadow. Colour cannot do this; only relief can."""
SHADOW_OVER_FINISH = 2.5
"""Within that range, a shadow lacks this many times what the finish around it does."""
DARK = 0.45
"""Against the surface, under the lamps."""
NARROW_CELLS, NARROW_OVER_FINISH = 5, 4
"""The same as for a shadow, for a line that is narrower than so many cells, against what lies beside it."""
BLACK, SHORT_GAP_SHARE, SHORT_GAP_PX = 0.2, 0.55, 12
"""A band that is this black, and at least this wide, need be only so much of the usual length."""
WHITE_RANGE, WHITE_OVER_FINISH = (0.25, 0.6), 4
"""The same as for a shadow, for how much paler than the surface the lime in a filled crack is."""
WIDEST_WHITE_MM = 4
"""A white band that is wider is a crust or paint, and no one crack."""
KNOWN_REACH_CELLS = 3
"""How far from a known line its own shadow lies."""


def find_gaps(scales: Scales, known: list[Points]) -> list[Points]:
    """Centre lines, less those that the `known` lines account for."""
    stack, (darkest, brightest) = scales.stack, _extremes(scales)
    shortest_px, near_known = shortest_band_px(stack), _near(known, darkest.shape)

    def bands(mask: Mask, length_px: float, narrowest_px: float = 0, widest_px: float = np.inf) -> list[Points]:
        lines = long_bands(mask, length_px / FACTOR, (narrowest_px / FACTOR, widest_px / FACTOR), near_known)
        return [whole_points(line, FACTOR) for line in lines]

    if stack.is_photo:  # Out of doors, white is sky, paint or sunlight.
        gaps = bands(brightest < DARK, shortest_px)
    else:
        gaps = bands(_dark(brightest) | _shadows(darkest, brightest), shortest_px)
        gaps += bands(_white(darkest, brightest), shortest_px, widest_px=WIDEST_WHITE_MM / stack.viewpoint.mm_per_px)
    short = bands(brightest < BLACK, SHORT_GAP_SHARE * shortest_px, narrowest_px=SHORT_GAP_PX)
    return gaps + [line for line in short if not polylines.follows(line, gaps)]


def shortest_band_px(stack: Stack) -> float:
    shortest_px = max(SHORTEST_IN_PHOTO_PX if stack.is_photo else SHORTEST_PX, SHORTEST_MM / stack.viewpoint.mm_per_px)
    return min(shortest_px, SHARE_OF_A_SMALL_FRAME * max(stack.width_px, stack.height_px))


def _dark(brightest: Floats) -> Mask:
    """Against the surface, or if it is narrow against what lies right beside it, which may be a white crust."""
    beside = cv2.morphologyEx(brightest, cv2.MORPH_CLOSE, np.ones((NARROW_CELLS, NARROW_CELLS), np.uint8))
    lacking = 1 - brightest / np.maximum(beside, 1e-3)
    return np.asarray((brightest < DARK) | (lacking > _threshold(lacking, NARROW_OVER_FINISH, SHADOW_RANGE)))


def _shadows(darkest: Floats, brightest: Floats) -> Mask:
    lacking = 1 - darkest / np.maximum(brightest, 1e-3)
    return np.asarray(lacking > _threshold(lacking, SHADOW_OVER_FINISH, SHADOW_RANGE))


def _white(darkest: Floats, brightest: Floats) -> Mask:
    excess = (darkest + brightest) / 2 - 1
    return np.asarray(excess > _threshold(abs(excess), WHITE_OVER_FINISH, WHITE_RANGE))


def _threshold(shares: Floats, over_finish: float, bounds: tuple[float, float]) -> Floats:
    """So many times what is usual hereabouts, within bounds."""
    usual = typical((shares.clip(max=1) * srgb.WHITE).astype(np.uint16)) / srgb.WHITE
    return between_cells((over_finish * usual).clip(*bounds), shares.shape)


def _extremes(scales: Scales) -> tuple[Floats, Floats]:
    """Each cell's light against the surface: the lowest of the lamps, and the second highest, as one may glint."""
    pairs = zip(scales.planes(FACTOR), scales.surface, strict=True)
    contrasts = [plane * between_cells(1 / surface, plane.shape) for plane, surface in pairs]
    if len(contrasts) == 1:
        return contrasts[0], contrasts[0]
    right, down, left, up = contrasts
    lows, highs = ((pick(right, left), pick(down, up)) for pick in (np.minimum, np.maximum))
    return np.minimum(*lows), np.maximum(np.minimum(*highs), np.maximum(*lows))


def _near(lines: list[Points], shape: tuple[int, ...]) -> Mask:
    cells = [np.round(shrunk_points(line[::FACTOR], FACTOR)).astype(np.int32) for line in lines]
    return cv2.polylines(np.zeros(shape, np.uint8), cells, False, (1,), 2 * KNOWN_REACH_CELLS) > 0
