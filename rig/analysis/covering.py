"""Taking our cards out of a photo before the models see it, since their lines and edges are no cracks."""

from dataclasses import replace

import cv2
import numpy as np

from rig.analysis.coverage import UNDER_CARD
from rig.core.arrays import Array, Floats, Points
from rig.core.stack import Stack
from rig.imaging.contrast import shrink
from rig.imaging.grid import Grid
from rig.measure.scales import shrunk_points

CELLS = 80
"""Along the picture's longer side. The fill needs no detail, only the tone of the surface around it."""
FEATHER_PX = 12
"""The fill fades out over this much of the surface, so that it has no edge of its own."""


def without_cards(stack: Stack) -> Stack:
    if not stack.cards:
        return stack
    colour, outlines = _filled(stack.colour(0), stack.cards), stack.cards
    small = tuple(shrunk_points(outline, stack.overview_shrink) for outline in outlines)
    planes = _filled(stack.planes[0], outlines)[None]
    grid = Grid(stack.height_px, stack.width_px)
    hidden = grid.blind_spots(
        UNDER_CARD, _mask(grid.shape, [shrunk_points(each, grid.cell_px) for each in outlines]) > 0
    )
    filled = replace(stack, planes=planes, colour=lambda index: colour, overview=_filled(stack.overview, small))
    return replace(filled, blind_spots=hidden + stack.blind_spots)


def _filled(image: Array, outlines: tuple[Points, ...]) -> Array:
    cell_px = max(1, max(image.shape) // CELLS)
    cells = shrink(image, cell_px, max(1, cell_px // 4))
    touched = cv2.dilate(_mask(cells.shape, [shrunk_points(each, cell_px) for each in outlines]), np.ones((3, 3)))
    tones = cv2.GaussianBlur(cv2.inpaint(cells, touched, 3, cv2.INPAINT_TELEA), (0, 0), 1)

    filled = image.copy()
    for outline in outlines:
        corners_px = outline.min(axis=0) - 2 * FEATHER_PX, outline.max(axis=0) + 2 * FEATHER_PX
        (left, top), (right, bottom) = np.clip(corners_px, 0, image.shape[1::-1]).astype(int).tolist()
        part = filled[top:bottom, left:right]
        to_cells = np.c_[np.eye(2) / cell_px, shrunk_points(np.array([left, top]), cell_px)]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        fill = cv2.warpAffine(tones, to_cells, part.shape[1::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
        cover = _feathered(_mask(part.shape, [outline - (left, top)]))
        part[...] = cv2.blendLinear(fill.astype(np.float32), part.astype(np.float32), cover, 1 - cover).round()
    return filled


def _mask(shape: tuple[int, ...], outlines: list[Points]) -> Array:
    mask = np.zeros(shape[:2], np.uint8)
    for outline in outlines:
        cv2.fillConvexPoly(mask, outline.round().astype(np.int32), (1,))
    return mask


def _feathered(mask: Array) -> Floats:
    return np.asarray((1 - cv2.distanceTransform(1 - mask, cv2.DIST_L2, 3) / FEATHER_PX).clip(0))
