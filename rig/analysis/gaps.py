"""The net under the models: long bands of shadow, of black or of white, found from the light alone."""

import cv2
import numpy as np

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
SHADOW_RANGE = 0.25, 0.65
"""The share of the best lamp's light that another lacks in a shadow. Colour cannot do this; only relief can."""
SHADOW_OVER_FINISH = 2.5
"""Within that range, a shadow lacks this many times what the finish around it does."""
DARK = 0.45
"""Against the surface, under the lamps."""
DARK_IN_CRUST, CRUST_CELLS = 0.65, 5
WHITE_RANGE, WHITE_OVER_FINISH = (0.25, 0.6), 4
"""The same for how much paler than the surface the lime in a filled crack is."""
WIDEST_WHITE_MM = 4
"""A white band that is wider is a crust or paint, and no one crack."""
KNOWN_REACH_CELLS = 3


def find_gaps(scales: Scales, known: list[Points]) -> list[Points]:
    """Centre lines, less those that the `known` lines account for."""
    stack = scales.stack
    shortest_px = shortest_band_px(stack)
    darkest, brightest = _extremes(scales)
    near_known = _near(known, darkest.shape)
    if stack.is_photo:  # Out of doors, white bands are sky, paint and sunlight.
        bands = [(brightest < DARK, np.inf)]
    else:
        widest_white_px = WIDEST_WHITE_MM / stack.viewpoint.mm_per_px
        bands = [
            (_dark(brightest) | _shadows(darkest, brightest), np.inf),
            (_white(darkest, brightest), widest_white_px),
        ]
    return [
        whole_points(line, FACTOR)
        for mask, widest_px in bands
        for line in long_bands(mask, shortest_px / FACTOR, widest_px / FACTOR, near_known)
    ]


def shortest_band_px(stack: Stack) -> float:
    shortest_px = max(SHORTEST_IN_PHOTO_PX if stack.is_photo else SHORTEST_PX, SHORTEST_MM / stack.viewpoint.mm_per_px)
    return min(shortest_px, SHARE_OF_A_SMALL_FRAME * max(stack.width_px, stack.height_px))


def _dark(brightest: Floats) -> Mask:
    """A crack in a white crust is dark against that crust, though it may be as light as the concrete."""
    beside = cv2.morphologyEx(brightest, cv2.MORPH_CLOSE, np.ones((CRUST_CELLS, CRUST_CELLS), np.uint8))
    return np.asarray(brightest < np.where(beside > 1 + WHITE_RANGE[1], DARK_IN_CRUST * beside, DARK))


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
