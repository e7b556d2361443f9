"""The width of a fine crack in a photo, which cannot tell the gap from the shade of its worn lips."""

import numpy as np

from rig.core.arrays import Floats
from rig.measure.section_model import OFFSETS_PX

LIP_SHADE = 0.32
"""Of a dip's depth. What is paler is taken for the lips, which an inspector's card leaves out too."""
BLUR_REACH_PX, FLANK_PX = 1.5, 4
RESOLVED_PX = 1.8, 2.7
"""Between these widths a dip begins to show its own edges, and the section model reads it better."""
CRUSHED_FLOOR = 0.025, 0.05
"""A fine crack's floor gives back more light than this, unless the camera's contrast has deepened and widened it."""
CRUSH_MATTERS_PX = 8, 14


def wear_px(profiles: Floats, centres_px: Floats, widths_px: Floats) -> Floats:
    """How much of each width that the section model read is no gap. `profiles` is stretches x offsets."""
    away_px = OFFSETS_PX - centres_px[:, None]
    core_px = (0.6 * widths_px + BLUR_REACH_PX)[:, None]
    flanks = [(side * away_px > core_px) & (side * away_px <= core_px + FLANK_PX) for side in (-1, 1)]
    before, after = ((profiles * flank).sum(1, keepdims=True) / flank.sum(1, keepdims=True).clip(1) for flank in flanks)
    surface = before + (after - before) * (0.5 + away_px / (2 * core_px + FLANK_PX))
    dip = (1 - profiles / np.maximum(surface, 1e-3)) * (abs(away_px) <= core_px)

    # The rectangle transform of Benz and Rodehorst, in linear light: the black rectangle with the dip's area.
    depth = dip.max(axis=1).clip(0, 1)
    area_px = (dip - LIP_SHADE * depth[:, None]).clip(0).sum(axis=1) * (OFFSETS_PX[1] - OFFSETS_PX[0])
    gap_px = area_px / (1 - LIP_SHADE * depth)
    unresolved = np.interp(gap_px, RESOLVED_PX, (1, 0))
    crushed = np.interp(1 - depth, CRUSHED_FLOOR, (1, 0))
    share = np.maximum(unresolved, crushed) * np.interp(widths_px, CRUSH_MATTERS_PX, (1, 0))
    return np.asarray(share * (widths_px - gap_px))
