"""The single-lamp frames at several sizes, so that a gap of any width is a few pixels wide in one of them."""

from functools import cached_property

import cv2
import numpy as np

from rig.core.arrays import U16, Floats, Points
from rig.core.cores import spread
from rig.core.stack import Stack
from rig.imaging.contrast import shrink

FACTOR = 4
SHRINKS = (1, FACTOR, FACTOR**2, FACTOR**3)
SURFACE_CELL_PX = 32
SURFACE_SPAN_CELLS = 21
"""About 70 mm at the rig's scale, so that a gap of 20 mm is well under half of it."""
IN_A_GAP = 0.3
"""A median that is darker than this share of what lies on both sides of it is no surface."""
STEPS_PER_STOP = 15.9
"""Sixteen bits of light as one byte of its logarithm, since OpenCV takes wide medians only of bytes."""


class Scales:
    def __init__(self, stack: Stack) -> None:
        self.stack = stack
        self._planes: dict[int, U16] = {1: stack.planes[:4]}

    def planes(self, shrunk: int) -> U16:
        if shrunk not in self._planes:
            self._planes[shrunk] = np.stack(spread(lambda plane: shrink(plane, FACTOR), self.planes(shrunk // FACTOR)))
        return self._planes[shrunk]

    def surface_at(self, points_px: Points) -> Floats:
        """Lights x points: how bright the sound surface is hereabouts."""
        columns, rows = (points_px // SURFACE_CELL_PX).astype(int).clip(0, np.array(self.surface.shape[:0:-1]) - 1).T
        return self.surface[:, rows, columns]

    @cached_property
    def surface(self) -> Floats:
        """Lights x rows x columns of cells."""
        medians = [typical(plane) for plane in self.planes(FACTOR)]
        # In a gap so wide that the median itself is black, the surface is that on either side.
        spanned = [
            cv2.morphologyEx(each, cv2.MORPH_CLOSE, np.ones((2 * SURFACE_SPAN_CELLS + 1,) * 2, np.uint8))
            for each in medians
        ]
        return np.where(np.less(medians, np.multiply(spanned, IN_A_GAP)), spanned, medians)


def typical(image: U16) -> Floats:
    """The median hereabouts, for each of the surface's cells, of an image that has been shrunk once."""
    codes = np.round(np.log2(shrink(image, SURFACE_CELL_PX // FACTOR) + 1.0) * STEPS_PER_STOP).astype(np.uint8)
    rim = SURFACE_SPAN_CELLS // 2
    median = cv2.medianBlur(np.pad(codes, rim, "symmetric"), SURFACE_SPAN_CELLS)[rim:-rim, rim:-rim]
    return np.asarray(cv2.GaussianBlur(np.exp2(median / np.float32(STEPS_PER_STOP)), (0, 0), 2))


def between_cells(cells: Floats, shape: tuple[int, ...]) -> Floats:
    """The surface's cells, spread over an image that has been shrunk once."""
    zoom = SURFACE_CELL_PX // FACTOR
    return cv2.resize(np.pad(cells, (0, 1), "edge"), None, fx=zoom, fy=zoom)[: shape[0], : shape[1]]


def shrunk_points(points_px: Points, shrunk: int) -> Points:
    return (points_px + 0.5) / shrunk - 0.5


def whole_points(points: Points, shrunk: int) -> Points:
    """From a shrunk copy back into the whole frame."""
    return (points + 0.5) * shrunk - 0.5
