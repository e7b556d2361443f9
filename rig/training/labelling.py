"""From known cracks and spalls to a tile's label and the scout's mask."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from rig.core import polylines
from rig.core.arrays import U8, Points
from rig.detect.encoding import TILE_PX

THICK_FROM_MM = 0.3
SHORTEST_RUN_MM = 5
SPALL_SHARE = 0.1


@dataclass(frozen=True)
class Truth:
    """In pixels of one image."""

    mm_per_px: float
    cracks: list[tuple[Points, float | None]]
    """Each centre line, with its width in millimetres if that is known."""
    spalls: list[Points]

    def label(self, left: int, top: int) -> str | None:
        """None for a tile that holds only a scrap of a defect, which is neither one class nor another."""
        spalled = draw_mask([], self.spalls, left, top)[1].mean() / 255
        if spalled >= SPALL_SHARE:
            return "spalling"
        runs = [(self._run_mm(line - (left, top), width_mm or 0), width_mm) for line, width_mm in self.cracks]
        widths = [width_mm for run_mm, width_mm in runs if run_mm >= SHORTEST_RUN_MM]
        if spalled or any(0 < run_mm < SHORTEST_RUN_MM for run_mm, _ in runs):
            return None
        if None in widths:
            return "crack"
        return "none" if not widths else "thick" if max(filter(None, widths)) >= THICK_FROM_MM else "thin"

    def _run_mm(self, line: Points, width_mm: float) -> float:
        points = polylines.resample(line)
        inside = polylines.within(points, TILE_PX, TILE_PX).sum()
        grazes = polylines.within(points, TILE_PX, TILE_PX, -1 - width_mm / self.mm_per_px / 2).any()
        return float(max(inside, grazes) * self.mm_per_px)


def draw_mask(
    lines: Iterable[Points], spalls: Iterable[Points], left: int = 0, top: int = 0, side: int = TILE_PX
) -> U8:
    """2 x side x side: centre lines, then spalls."""
    mask = np.zeros((2, side, side), np.uint8)

    def fixed(points: Points) -> list[Points]:
        return [np.round((points - (left, top)) * 16).astype(np.int32)]

    for line in lines:
        cv2.polylines(mask[0], fixed(line), False, (255,), shift=4)
    for outline in spalls:
        cv2.fillPoly(mask[1], fixed(outline), (255,), shift=4)
    return mask
