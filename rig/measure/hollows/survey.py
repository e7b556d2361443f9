"""A coarse look at the whole frame, for the zones in which the surface may be hollow."""

from dataclasses import dataclass

import cv2
import numpy as np

from rig.core.arrays import Floats, Mask
from rig.core.stack import Stack
from rig.measure.cells import ROWS_READ, Cells
from rig.measure.masks import border_of, cores, each_part, filled, grown, large_parts, touching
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
ONE_SPREAD = 0.68
"""The share of normal values that lie within one standard deviation."""
SEED_DEPTH = 0.7
RIM_DEPTH = 0.4
"""Shares of that least depth: a glance reads a hollow's middle too shallow, and its rim is shallower still."""
WALL_SLOPE = 0.12
"""Ground that falls more gently than this is uneven, not hollow."""
SUNKEN_SHARE = 0.8
"""At least this share of a hollow's width looks sunken at a glance."""
GRAIN_MM = 3.0
"""Roughness is the spread of the slopes within about this distance."""
CALM_SHARE = 0.15
"""At least this share of a frame is taken to be sound, so the calmest such share shows its finish."""
FEWEST_SOUND = 0.015
ROUGHER = 2.0
"""Broken concrete is this many times rougher than the finish."""
SMOOTH_FINISH = 0.02
"""Any surface counts as at least this rough."""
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
    rough: Mask
    """On the element, and rough against its calmest part. This needs no levelling, so it holds under glare."""


def survey(stack: Stack) -> Survey | None:
    """Each look levels the lamps on what the last one left as sound. None for a frame too small to hold a hollow."""
    view, cells = stack.viewpoint, _cells_over(stack)
    if min(cells.rows, cells.columns) < FEWEST_CELLS:
        return None
    cell_mm, light = cells.side_px * view.mm_per_px, cells.light(stack)
    brightest = light.max(axis=0)
    black = brightest < UNLIT * np.median(brightest)
    void = touching(cores(black, WIDEST_GAP_MM / cell_mm), border_of(black))
    on_element = ~grown(void, MARGIN_MM / cell_mm)
    roughness = _roughness(light, cell_mm).clip(SMOOTH_FINISH)
    roughness /= np.quantile(roughness[_or_all(on_element)], CALM_SHARE)
    rough = roughness > ROUGHER

    sound = _or_all(~filled(rough) & ~black)
    for _ in range(LOOKS):
        relief = relief_of(view, cells, light, sound)
        seen = relief.lit & on_element
        finish_mm = float(np.quantile(abs(relief.height_mm[sound]), ONE_SPREAD))
        suspect = _suspects(relief, seen, rough, max(SHALLOWEST_MM, FINISH_SPREADS * finish_mm), cell_mm)
        before, sound = sound, _or_all(~suspect & ~rough & seen)
        if (before != sound).mean() < SETTLED_SHARE:
            break
    roughness /= max(1, np.median(roughness[_or_all(~suspect & seen)]))
    return Survey(relief, seen, roughness, finish_mm, each_part(suspect & seen), rough & on_element)


def _cells_over(stack: Stack) -> Cells:
    fewest_px = np.sqrt(stack.width_px * stack.height_px / MOST_CELLS)
    side_px = round(max(2, CELL_MM / stack.viewpoint.mm_per_px, fewest_px))
    return Cells.over(stack, side_px if side_px < 2 * ROWS_READ else ROWS_READ * round(side_px / ROWS_READ))


def _suspects(relief: Relief, seen: Mask, rough: Mask, least_mm: float, cell_mm: float) -> Mask:
    """Whatever is sunken or rough around a place that is deep enough and wide enough, with a margin."""
    deep, sunken = (((relief.height_mm < -share * least_mm) | relief.unlit) & seen for share in (SEED_DEPTH, RIM_DEPTH))
    seeds = cores(deep, NARROWEST_MM / cell_mm)
    if not seeds.any():
        return seeds
    sunken &= ~_plateaus(relief, rough, cell_mm)
    seeds &= large_parts(sunken, np.pi * (SUNKEN_SHARE * SMALLEST_MM / 2 / cell_mm) ** 2)
    return filled(grown(touching(sunken | (rough & seen), seeds), MARGIN_MM / cell_mm))


def _plateaus(relief: Relief, rough: Mask, cell_mm: float) -> Mask:
    """Calm ground that a hollow cuts off from the rest, and that falls into it: it is sound, however low it seems."""
    steep = np.linalg.norm(cv2.blur(relief.slopes, (3, 3)), axis=-1) > WALL_SLOPE
    calm = cores(~(rough | steep | relief.unlit), NARROWEST_MM / cell_mm)
    parts = sorted(each_part(touching(calm, border_of(calm))), key=np.sum)
    plateaus = np.zeros_like(calm)
    for part in parts[:-1]:
        shore, beyond = part & grown(~part, 1), grown(part, max(1, MARGIN_MM / cell_mm)) & ~part
        if relief.height_mm[beyond].mean() < relief.height_mm[shore].mean():
            plateaus |= part
    return plateaus


def _or_all(cells: Mask) -> Mask:
    """If too few are left to go by, the whole frame must serve."""
    return cells if cells.mean() > FEWEST_SOUND else np.ones_like(cells)


def _roughness(light: Floats, cell_mm: float) -> Floats:
    """From the contrast between opposite lamps, which needs no levelling and is blind to colour."""
    right, down, left, up = light
    sigma, energy = max(1.0, GRAIN_MM / cell_mm), np.zeros_like(right)
    for one, other in ((right, left), (down, up)):
        contrast = np.log(one / other) / 2
        energy += (contrast - cv2.GaussianBlur(contrast, (0, 0), sigma)) ** 2
    return np.asarray(np.sqrt(cv2.GaussianBlur(energy, (0, 0), sigma / 2)))
