"""The finest crack that a frame would have shown."""

import numpy as np

from rig.core.arrays import Floats, Mask, Points
from rig.core.stack import Stack
from rig.imaging.blur import SCALES_PX, Focus
from rig.imaging.grid import Grid

UNKNOWN_BLUR_PX = 2.0
"""Assumed for the detection limit where the surface is too plain to tell."""
CRACK_DEPTH = 0.7
"""The share of the light that a crack swallows."""
STANDS_OUT = 1.7
"""A line is found when its contrast is this many times the clutter's. Set on simulated hairlines."""
FINEST = 0.5
"""Of the blur. A narrower line is too faint on any surface."""
LIMIT_HOLDS_FOR = 90
"""The percentage of the usable frame."""


def detection_limit(
    stack: Stack, grid: Grid, light: Floats, focus: Focus, usable: Mask
) -> tuple[float | None, float | None]:
    """In px and mm, the width at which a blurred line stands out of the clutter, at the scale that suits it best.

    `light` is each lamp's mean in each cell of the grid.
    """
    if not usable.any():
        return None, None

    def noise_at(points_px: Points) -> Floats:
        if stack.acuity is None:
            return np.zeros(points_px.shape[:-1])
        return stack.acuity.noise_at(points_px, np.stack([grid.at(cells, points_px) for cells in light]))

    places_px = grid.centres_px()[usable]
    blur_px = np.nan_to_num(focus.blur_px_at(places_px, stack.acuity), nan=UNKNOWN_BLUR_PX)[..., None]
    contrast_per_px = CRACK_DEPTH * SCALES_PX**2 / np.sqrt(2 * np.pi * (SCALES_PX**2 + blur_px**2) ** 3)
    widths_px = np.hypot(FINEST * blur_px, STANDS_OUT * focus.clutter_at(places_px, noise_at) / contrast_per_px)
    limit_px = float(np.percentile(widths_px.min(axis=-1), LIMIT_HOLDS_FOR))
    if stack.viewpoint.is_square_on:
        return round(limit_px, 2), stack.mm(limit_px)
    # At a slant, pixels are coarsest on the far side, and across a crack that runs level with the camera.
    coarseness = stack.viewpoint.stretch(places_px, np.array([0.0, 1.0]))
    return round(limit_px, 2), stack.mm(limit_px * np.percentile(np.maximum(*coarseness), LIMIT_HOLDS_FOR))
