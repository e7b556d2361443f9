"""The markers and lines of our printed cards, for the simulator to lay on concrete."""

import numpy as np

from rig.core.arrays import Floats
from rig.core.card import MARKER_CELLS, Card, marker_ink


def ink_of(card: Card, x_mm: Floats, y_mm: Floats, pixel_mm: float) -> Floats:
    """The share that is inked of a pixel at each of these places on the card. Its words and its rule are left out."""
    x_mm, y_mm = np.broadcast_arrays(x_mm, y_mm)
    ink = np.zeros(x_mm.shape, np.float32)
    for line in card.lines:
        x, y = line.middle_mm
        ink += _covered(x_mm - x, line.width_mm, pixel_mm) * _covered(y_mm - y, line.length_mm, pixel_mm)
    cell_mm = card.marker_mm / MARKER_CELLS
    middles_mm = (np.arange(MARKER_CELLS) - (MARKER_CELLS - 1) / 2) * cell_mm
    for number, (x, y) in card.markers.items():
        near = np.maximum(abs(x_mm - x), abs(y_mm - y)) < card.marker_mm / 2 + pixel_mm
        across = _covered(x_mm[near, None] - x - middles_mm, cell_mm, pixel_mm)
        down = _covered(y_mm[near, None] - y - middles_mm, cell_mm, pixel_mm)
        ink[near] += ((down @ marker_ink(number)) * across).sum(axis=1)
    return ink


def _covered(off_mm: Floats, width_mm: float, pixel_mm: float) -> Floats:
    """The share of a pixel that a stripe covers, when their middles are so far apart."""
    overlap_mm = (width_mm + pixel_mm) / 2 - abs(off_mm)
    return np.asarray(overlap_mm.clip(0, min(width_mm, pixel_mm)) / pixel_mm)
