"""MCNet or FusedNet on every tile that the map of lines does not clear."""

from dataclasses import dataclass

import cv2
import numpy as np

from rig.core.arrays import U8, Array, Floats
from rig.core.cores import spread
from rig.core.kinds import Kind
from rig.core.stack import Stack
from rig.detect.encoding import CELL_PX, CLASSES, TILE_PX, encode, fit_to
from rig.detect.model import Model
from rig.detect.tiling import corners
from rig.imaging import srgb
from rig.imaging.fusion import fused

OVERLAP_PX = 32
"""So that a crack on one tile's border lies well inside its neighbour."""
SPALL_CLEAR_BELOW = 0.6
LINE_CLEAR_BELOW = 0.2, 0.4
"""For a small photo and for a whole frame. A tile is cleared if the map stays below these in every 8 px cell."""


@dataclass(frozen=True)
class Tiles:
    corners: Array
    """Rows of (left, top), covering the frame."""
    chances: Floats
    """Tiles x classes. A cleared tile is certainly `none`."""
    crowd: float
    """How much room there is for false alarms: 1 for a small photo, and more the more tiles there are."""

    @property
    def defect(self) -> Floats:
        return 1 - self.chances[:, CLASSES.index("none")]

    @property
    def crack(self) -> Floats:
        return self.chances[:, CLASSES.index("thin")] + self.chances[:, CLASSES.index("thick")]


def classify(model: Model, stack: Stack, maps: U8 | None = None) -> Tiles:
    """Without the `maps` of the scout or LineNet, no tile is cleared."""
    kind, places = (model.manifest.kind, np.array(corners(stack.width_px, stack.height_px, TILE_PX, OVERLAP_PX)))
    doubtful = np.ones(len(places), bool) if maps is None else _doubtful(maps, places)
    chances = np.zeros((len(places), len(CLASSES)), np.float32)
    chances[:, CLASSES.index("none")] = 1
    # Five lights mislead far less often than one, and a missed crack is worse than a false one.
    crowd = max(1, len(places) / 4) ** (1 if stack.is_photo else 0.4)
    if not doubtful.any():
        return Tiles(places, chances, crowd)
    source = np.moveaxis(fused(stack), -1, 0) if kind is Kind.FUSEDNET else stack.planes

    def judge(corner: Array) -> Floats:
        tile = fit_to(source[:, corner[1] :, corner[0] :][:, :TILE_PX, :TILE_PX], TILE_PX)
        if kind is Kind.FUSEDNET:
            tile = srgb.to_linear(tile)
        odds = np.exp(model.logits(encode(kind, tile)))
        return np.asarray(odds / odds.sum())

    chances[doubtful] = spread(judge, places[doubtful])
    return Tiles(places, chances, crowd)


def _doubtful(maps: U8, places: Array) -> Array:
    patch_px = 4 * CELL_PX
    size = max(1, maps.shape[2] // 4), max(1, maps.shape[1] // 4)
    line, *spalls = (cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in maps)
    seen = line > 255 * np.interp(np.log(len(places)), np.log([4, 500]), LINE_CLEAR_BELOW)
    for spall in spalls:
        seen |= spall > 255 * SPALL_CLEAR_BELOW
    side = TILE_PX // patch_px
    return np.array([seen[top : top + side, left : left + side].any() for left, top in places // patch_px])
