"""How sharp a picture is, to focus by."""

import cv2
import numpy as np

from rig.core.arrays import U8

MIDDLE_PX = 320, 480
"""Rows and columns that a tablet can show pixel for pixel."""
CORNER_PX = 256
"""Enough concrete for a steady figure, and little enough to lie wholly in the corner."""


def sharpness(grey: U8) -> tuple[float, float]:
    """The strength of the finest detail in the middle, and in the worst corner."""
    corners = [grey[::down, ::across][:CORNER_PX, :CORNER_PX] for down in (1, -1) for across in (1, -1)]
    return _finest_detail(middle_of(grey)), min(map(_finest_detail, corners))


def middle_of(grey: U8) -> U8:
    top, left = (max(0, (size - wanted) // 2) for size, wanted in zip(grey.shape, MIDDLE_PX, strict=True))
    return grey[top : top + MIDDLE_PX[0], left : left + MIDDLE_PX[1]]


def _finest_detail(patch: U8) -> float:
    without_noise = cv2.GaussianBlur(patch.astype(np.float32), (0, 0), 1)
    return float(cv2.Laplacian(without_noise, -1).std() / max(patch.mean(), 1))
