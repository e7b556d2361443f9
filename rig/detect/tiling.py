"""Covering a frame with overlapping squares."""

import math
from itertools import product

import numpy as np


def starts(size_px: int, side_px: int, overlap_px: int) -> list[int]:
    """Evenly spaced, from edge to edge, overlapping by at least `overlap_px`."""
    spare = max(0, size_px - side_px)
    return [round(start) for start in np.linspace(0, spare, math.ceil(spare / (side_px - overlap_px)) + 1)]


def corners(width_px: int, height_px: int, side_px: int, overlap_px: int) -> list[tuple[int, int]]:
    """The left and top of each square."""
    return [
        (left, top) for top, left in product(*(starts(size, side_px, overlap_px) for size in (height_px, width_px)))
    ]
