"""A coarse look at the whole frame, for the zones in which the surface may be hollow."""

from dataclasses import dataclass

import cv2
import numpy as np

from rig.core.arrays import Floats, Mask
from rig.core.stack import Stack
from rig.measure.cells import Cells, border_of, cores, each_part, filled, grown, parts_of, touching
from rig.measure.relief import UNLIT, Relief, relief_of

CELL_MM = 1.6
MOST_CELLS = 120_000
FEWEST_CELLS = 8
"""Along a side of the frame. Fewer cannot show a hollow and its rim."""
NARROWEST_MM = 5.0
"""Anything narrower is a crack, a tine's furrow or a pore."""
SMALLEST_MM = 9.0
"""Across. A smaller hollow is a bughole, and of no consequence."""
WIDEST_GAP_MM = 22.0
"""No crack or sawn joint is wider."""
SHALLOWEST_MM = 1.0
FINISH_SPREADS = 4.0
"""A hollow is deeper than this many standard deviations of the finish around it."""
WALL_SLOPE = 0.12
"""Ground that falls more gently than this is uneven, not hollow."""
SUNKEN_SHARE = 0.8
"""At least this share of a hollow's width looks sunken at a glance."""
GRAIN_MM = 3.0
"""Roughness is the spread of the slopes within about this distance."""
CALM_SHARE = 0.15
"""At least this share of a frame is taken to be sound, so the calmest such share shows its finish."""
ROUGHER = 2.0
"""Broken concrete is this many times rougher than the finish."""
SMOOTH_FINISH = 0.02
"""A finish counts as at least this rough."""
MARGIN_MM = 6.0
"""Of sound surface around each zone, on which its rim can be found."""
LOOKS = 3
SETTLED_SHARE = 0.03
"""Another look is worth taking if more than this share of the frame has changed sides."""


@dataclass(frozen=True)
class Survey:
    relief: Relief
    seen: Mask
    """On the element, and facing the lamps."""
    roughness: Floats
    """Against the finish."""
    finish_mm: float
    """The spread of the sound surface's height."""
    zones: list[Mask]


def survey(stack: Stack) -> Survey | None:
    """Each look levels the lamps on what the last one left as sound. None for a frame too small to hold a hollow."""
    view = stack.viewpoint
    side_px = max(2, round(CELL_MM / view.mm_per_px), int(np.sqrt(stack.width_px * stack.height_px / MOST_CELLS)))
    cells = Cells.over(stack, side_px if side_px < 8 else 4 * round(side_px / 4))
    if min(cells.rows, cells.columns) < FEWEST_CELLS:
        return None
    cell_mm, light = cells.side_px * view.mm_per_px, cells.light(stack)
    black = light.max(axis=0) < UNLIT * np.median(light.max(axis=0)[::2, ::2])
    off_the_element = grown(touching(cores(black, WIDEST_GAP_MM / cell_mm), border_of(black)), MARGIN_MM / cell_mm)
    roughness = _roughness(light, cell_mm)
    finish = np.quantile(roughness[~off_the_element], CALM_SHARE) if not off_the_element.all() else 0
    roughness /= max(finish, SMOOTH_FINISH)
    rough = roughness > ROUGHER

    sound = _or_all(~filled(rough) & ~black)
    for _ in range(LOOKS):
        relief = relief_of(view, cells, light, sound)
        seen = relief.lit & ~off_the_element
        unlit = relief.unlit
        spread_mm = 1.48 * float(np.median(abs(relief.height_mm[sound])))
        least_mm = max(SHALLOWEST_MM, FINISH_SPREADS * spread_mm)
        seeds = cores(((relief.height_mm < -0.7 * least_mm) | unlit) & seen, NARROWEST_MM / cell_mm)
        sunken = ((relief.height_mm < -0.4 * least_mm) | unlit) & seen & ~_plateaus(relief, rough, cell_mm)
        seeds &= _large_parts(sunken, np.pi * (SUNKEN_SHARE * SMALLEST_MM / 2 / cell_mm) ** 2)
        suspect = filled(grown(touching(sunken | (rough & seen), seeds), MARGIN_MM / cell_mm))
        before, sound = sound, _or_all(~suspect & ~rough & seen)
        if (before != sound).mean() < SETTLED_SHARE:
            break
    roughness /= max(1, np.median(roughness[_or_all(~suspect & seen)]))
    return Survey(relief, seen, roughness, spread_mm, each_part(suspect & seen))


def _plateaus(relief: Relief, rough: Mask, cell_mm: float) -> Mask:
    """Calm ground that a hollow cuts off from the rest, and that falls into it: it is sound, however low it seems."""
    steep = np.linalg.norm(cv2.blur(relief.slopes, (3, 3)), axis=-1) > WALL_SLOPE
    calm = cores(~(rough | steep | relief.unlit), NARROWEST_MM / cell_mm)
    parts = sorted(each_part(touching(calm, border_of(calm))), key=np.sum)
    plateaus = np.zeros_like(calm)
    for part in parts[:-1]:
        shore, beyond = part & grown(~part, 1), grown(part, MARGIN_MM / cell_mm) & ~part
        if relief.height_mm[beyond].mean() < relief.height_mm[shore].mean():
            plateaus |= part
    return plateaus


def _large_parts(mask: Mask, least_cells: float) -> Mask:
    _, labels = parts_of(mask)
    return np.asarray(mask & (np.bincount(labels.ravel()) > least_cells)[labels])


def _or_all(sound: Mask) -> Mask:
    return sound if sound.mean() > CALM_SHARE / 10 else np.ones_like(sound)


def _roughness(light: Floats, cell_mm: float) -> Floats:
    """From the contrast between opposite lamps, which needs no levelling and is blind to colour."""
    right, down, left, up = light
    sigma, energy = max(1.0, GRAIN_MM / cell_mm), np.zeros_like(right)
    for one, other in ((right, left), (down, up)):
        contrast = np.log(one / other) / 2
        energy += (contrast - cv2.GaussianBlur(contrast, (0, 0), sigma)) ** 2
    return np.sqrt(cv2.GaussianBlur(energy, (0, 0), sigma / 2))
