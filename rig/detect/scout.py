"""Running the scout over a whole frame, block by block."""

from itertools import pairwise, product

import cv2
import numpy as np

from rig.core.arrays import U8
from rig.core.cores import spread
from rig.core.kinds import Kind
from rig.detect.encoding import INPUT_PX, SCOUT_STRIDE_PX
from rig.detect.model import Model
from rig.detect.tiling import starts
from rig.imaging.contrast import NEUTRAL

BLOCK = INPUT_PX[Kind.SCOUT] // SCOUT_STRIDE_PX
OVERLAP = 24
"""In cells. Each block's rim, which sees too little, is left to its neighbour."""


def scout(model: Model, extremes: U8) -> U8:
    """2 x height/2 x width/2: how likely, out of 255, a line's centre and a spall are in each cell."""
    rows, columns = (-(-side // SCOUT_STRIDE_PX) for side in extremes.shape[:2])
    maps = np.empty((2, rows, columns), np.uint8)
    logits = model.manifest.output.from_tensor(np.arange(256, dtype=np.uint8).view(np.int8))
    chances = np.round(255 / (1 + np.exp(-logits))).astype(np.uint8)

    def run(block: tuple[tuple[int, slice], ...]) -> None:
        (top, down), (left, across) = block
        side = INPUT_PX[Kind.SCOUT]
        codes = extremes[top * SCOUT_STRIDE_PX :, left * SCOUT_STRIDE_PX :][:side, :side]
        padding = 0, side - len(codes), 0, side - codes.shape[1]
        codes = cv2.copyMakeBorder(codes, *padding, cv2.BORDER_CONSTANT, value=(NEUTRAL, NEUTRAL))
        folded = cv2.LUT(model.raw(codes).view(np.uint8).reshape(BLOCK // 2, -1), chances)
        # Side-by-side cells move as one 16-bit pair, which is several times quicker than byte by byte.
        pairs = folded.view(np.uint16).reshape(BLOCK // 2, BLOCK // 2, 2, 2).transpose(2, 0, 3, 1)
        cells = np.ascontiguousarray(pairs).view(np.uint8).reshape(2, BLOCK, BLOCK)
        maps[:, down, across] = cells[:, down.start - top : down.stop - top, across.start - left : across.stop - left]

    spread(run, product(_shares(rows), _shares(columns)))
    return maps


def _shares(cells: int) -> list[tuple[int, slice]]:
    """Along one axis: where each block starts, and the cells that it answers for."""
    firsts = starts(cells, BLOCK, OVERLAP)
    borders = [0, *((one + BLOCK + following) // 2 for one, following in pairwise(firsts)), cells]
    return [(first, slice(*span)) for first, span in zip(firsts, pairwise(borders), strict=True)]
