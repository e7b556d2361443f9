"""The pictures of a scan that a viewer can lay over one another, and the tiles that it zooms through."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from rig.analysis.sighting import line_maps
from rig.core.arrays import U8, Floats
from rig.core.errors import NotFoundError
from rig.core.findings import Findings
from rig.core.lights import STACK_ORDER
from rig.core.stack import Stack
from rig.detect.models import Models
from rig.export.units import MILLIMETRES, Units
from rig.imaging import fusion
from rig.imaging.contrast import shrink
from rig.measure.relief import Relief, relief

TILE_PX = 512
HIGHEST_MM, DEEPEST_MM = 2, 10
"""Where the colours of the depth layer end."""
LIGHT_COLOURS = np.array([(213, 94, 0), (240, 228, 66), (0, 114, 178), (0, 158, 115), (200, 200, 200)], np.uint8)


@dataclass
class Subject:
    stack: Stack
    findings: Findings
    models: Models = field(default_factory=Models)
    units: Units = MILLIMETRES

    @cached_property
    def fused(self) -> U8:
        return fusion.fused(self.stack)

    @cached_property
    def relief(self) -> Relief:
        return relief(self.stack, max(1, round(max(self.stack.planes.shape) / 1100)))

    def glance(self, longest_px: int) -> U8:
        """Small, and far quicker than developing five frames in colour."""
        return shrink(self.stack.overview, max(1, max(self.stack.overview.shape) // longest_px))


def depth_colours(height_mm: Floats) -> U8:
    """Rows x columns of heights above the sound surface, as RGB. Half of the colours go to the 2 mm nearest it."""
    shades = np.interp(height_mm, [-DEEPEST_MM, -HIGHEST_MM, HIGHEST_MM], [0, 120, 255]).astype(np.uint8)
    return cv2.cvtColor(cv2.applyColorMap(shades, cv2.COLORMAP_VIRIDIS), cv2.COLOR_BGR2RGB)


def _heat(subject: Subject) -> U8:
    """Where the models see lines, pixel by pixel, over the tiles that the classifier flagged."""
    heat = line_maps(subject.stack, subject.models).max(axis=0)
    for flag in subject.findings.flags:
        left, top, width, height = (side // 2 for side in flag.box)
        np.maximum(tile := heat[top : top + height, left : left + width], round(90 * flag.probability), out=tile)
    return np.asarray(cv2.cvtColor(cv2.applyColorMap(heat, cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB))


def torch(subject: Subject) -> U8:
    """For relighting on the page: albedo in red, and the slopes along x and y in green and blue."""
    surface = subject.relief
    albedo = 150 * np.sqrt(surface.albedo / surface.albedo.mean())
    return np.dstack([albedo, 128 + 80 * surface.slopes]).clip(0, 255).astype(np.uint8)


def _light(index: int) -> Callable[[Subject], U8]:
    return lambda subject: subject.stack.colour(index)


OF_ANY: dict[str, Callable[[Subject], U8]] = {"fused": lambda subject: subject.fused, "heat": _heat}
LAYERS = OF_ANY | {
    "contribution": lambda subject: LIGHT_COLOURS[fusion.contribution(subject.stack)],
    "depth": lambda subject: depth_colours(subject.relief.height_mm),
    **{f"light-{light}": _light(index) for index, light in enumerate(STACK_ORDER)},
}


class Pyramid:
    """A layer at every halving. A layer may be coarser than the frame; its tiles still match the frame's."""

    def __init__(self, picture: U8, width_px: int, height_px: int) -> None:
        self._size, self._levels = (width_px, height_px), [picture]
        while max(self._levels[-1].shape) > TILE_PX / 2 and min(self._levels[-1].shape[:2]) > 1:
            self._levels.append(cv2.resize(self._levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))

    def tile(self, halvings: int, column: int, row: int) -> U8:
        width, height = (-(-side // 2**halvings) for side in self._size)
        size = min(TILE_PX, width - column * TILE_PX), min(TILE_PX, height - row * TILE_PX)
        if min(size) <= 0:
            raise NotFoundError("That tile lies outside the picture.")
        source = next((level for level in reversed(self._levels) if level.shape[1] >= width - 1), self._levels[0])
        zoom = np.array(source.shape[1::-1]) / (width, height)
        into_source = np.c_[np.diag(zoom), (np.array([column, row]) * TILE_PX + 0.5) * zoom - 0.5]
        return cv2.warpAffine(
            source, into_source, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE
        )
