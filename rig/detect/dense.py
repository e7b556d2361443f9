"""Running a dense network over a whole picture, block by block."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise, product

import cv2
import numpy as np

from rig.core.arrays import U8
from rig.core.cores import spread
from rig.detect.encoding import CELL_PX, INPUT_PX, encode_colour
from rig.detect.model import Model
from rig.detect.tiling import starts

OVERLAP_CELLS = 24
"""Each block's rim, which sees too little, is left to its neighbour."""


def scout(model: Model, extremes: U8) -> U8:
    """2 x height/2 x width/2: how likely, out of 255, a line's centre and a spall are in each cell."""
    return _maps(model, extremes, lambda block: block)


def map_colour(model: Model, picture: U8) -> U8:
    """The same for each of the outputs of LineNet or AreaNet, from an sRGB picture."""
    return _maps(model, picture, partial(encode_colour, model.manifest.kind))


def _maps(model: Model, picture: U8, encode: Callable[[U8], U8]) -> U8:
    side_px, count = INPUT_PX[model.manifest.kind], len(model.manifest.outputs)
    side, (rows, columns) = side_px // CELL_PX, (-(-length // CELL_PX) for length in picture.shape[:2])
    maps = np.empty((count, rows, columns), np.uint8)
    logits = model.manifest.output.from_tensor(np.arange(256, dtype=np.uint8).view(np.int8))
    chances = np.round(255 / (1 + np.exp(-logits))).astype(np.uint8)

    def run(block: tuple[tuple[int, slice], ...]) -> None:
        (top, down), (left, across) = block
        part = picture[top * CELL_PX :, left * CELL_PX :][:side_px, :side_px]
        part = cv2.copyMakeBorder(part, 0, side_px - len(part), 0, side_px - part.shape[1], cv2.BORDER_REFLECT)
        folded = cv2.LUT(model.raw(encode(part)).view(np.uint8).reshape(side // 2, -1), chances)
        # Side-by-side cells move as one 16-bit pair, which is several times quicker than byte by byte.
        pairs = folded.view(np.uint16).reshape(side // 2, side // 2, count, 2).transpose(2, 0, 3, 1)
        cells = np.ascontiguousarray(pairs).view(np.uint8).reshape(count, side, side)
        maps[:, down, across] = cells[:, down.start - top : down.stop - top, across.start - left : across.stop - left]

    spread(run, product(_shares(rows, side), _shares(columns, side)))
    return maps


def _shares(cells: int, side: int) -> list[tuple[int, slice]]:
    """Along one axis: where each block starts, and the cells that it answers for."""
    firsts = starts(cells, side, OVERLAP_CELLS)
    borders = [0, *((one + side + following) // 2 for one, following in pairwise(firsts)), cells]
    return [(first, slice(*span)) for first, span in zip(firsts, pairwise(borders), strict=True)]
