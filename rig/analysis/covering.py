"""Covering our cards in a photo with made-up surface before the models see it: their lines and edges are no cracks."""

from dataclasses import replace

import cv2
import numpy as np
from scipy import fft

from rig.analysis.coverage import UNDER_CARD
from rig.core import polylines
from rig.core.arrays import U8, Floats, Points
from rig.core.stack import Stack
from rig.imaging import srgb
from rig.imaging.contrast import shrink
from rig.imaging.grid import Grid
from rig.judge.shapes import MOST, share_inside
from rig.measure.scales import shrunk_points

CELLS = 80
"""Along the picture's longer side, in the copy that gives the cover its tone."""
TILES = 6
"""Along the picture's shorter side. One of them gives the cover its grain."""
FEATHER_PX = 3
"""The cover fades out over this much of the surface, so that it has no edge of its own."""


def without_cards(photo: Stack) -> Stack:
    if not photo.cards:
        return photo
    colour, planes = photo.colour(0).copy(), photo.planes.copy()
    cell_px = max(1, max(colour.shape) // CELLS)
    tones, grain = _tones(colour, photo.cards, cell_px), _grain(colour, photo.cards)
    for outline in photo.cards:
        corners_px = outline.min(axis=0) - FEATHER_PX, outline.max(axis=0) + FEATHER_PX
        (left, top), (right, bottom) = np.clip(corners_px, 0, colour.shape[1::-1]).astype(int).tolist()
        part = colour[top:bottom, left:right]
        to_cells = np.c_[np.eye(2) / cell_px, shrunk_points(np.array([left, top]), cell_px)]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        tone = cv2.warpAffine(tones, to_cells, part.shape[1::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
        tiled = np.tile(grain, (len(part) // len(grain) + 1, part.shape[1] // len(grain) + 1, 1))
        cover = cv2.multiply(tone, tiled[: len(part), : part.shape[1]], dtype=cv2.CV_8U)
        away_px = cv2.distanceTransform(1 - _mask(part.shape, (outline - (left, top),), 1), cv2.DIST_L2, 3)
        shown = (away_px / FEATHER_PX).clip(max=1)
        part[...] = cv2.blendLinear(cover, part, 1 - shown, shown)
        planes[0, top:bottom, left:right] = srgb.to_linear(srgb.grey(part))

    grid = Grid(photo.height_px, photo.width_px)
    hidden = grid.blind_spots(UNDER_CARD, _mask(grid.shape, photo.cards, grid.cell_px) > 0)
    covered = replace(photo, planes=planes, colour=lambda index: colour, overview=shrink(colour, photo.overview_shrink))
    return replace(covered, blind_spots=hidden + photo.blind_spots)


def is_on_card(stack: Stack, points: Points) -> bool:
    """Whether most of them are, so that what they mark is the cover's own."""
    return any(share_inside(points, polylines.as_points(outline)) > MOST for outline in stack.cards)


def _tones(colour: U8, cards: tuple[Points, ...], cell_px: int) -> U8:
    """A small copy of the picture, in which the surface around each card runs on across it."""
    cells = shrink(colour, cell_px, max(1, cell_px // 4))
    return cv2.GaussianBlur(cv2.inpaint(cells, _touched(cells.shape, cards, cell_px), 3, cv2.INPAINT_TELEA), (0, 0), 1)


def _grain(colour: U8, cards: tuple[Points, ...]) -> Floats:
    """A seamless tile of factors about 1, as coarse as a typical part of the surface, but with no line in it.

    Beside a smooth cover, a rough wall would look broken.
    """
    side = max(2, min(colour.shape[:2]) // TILES)
    clear = np.argwhere(_touched((len(colour) // side, colour.shape[1] // side), cards, side) == 0) * side
    tiles = sorted((colour[y : y + side, x : x + side] for y, x in clear), key=lambda tile: tile[::4, ::4].std())
    if not tiles:
        return np.ones((side, side, 3), np.float32)
    tile = tiles[len(tiles) // 2].astype(np.float32).clip(1)
    window = cv2.createHanningWindow((side, side), cv2.CV_32F)[..., None]
    contrast = tile / cv2.blur(tile, (side // 4 + 1,) * 2) - 1
    spectrum = fft.rfft2(contrast * window / np.sqrt(np.mean(window**2)), axes=(0, 1))
    shuffled = spectrum * np.exp(2j * np.pi * np.random.default_rng(0).random((*spectrum.shape[:2], 1)))
    return np.asarray(1 + fft.irfft2(shuffled, (side, side), axes=(0, 1)), np.float32)


def _touched(shape: tuple[int, ...], cards: tuple[Points, ...], cell_px: int) -> U8:
    return cv2.dilate(_mask(shape, cards, cell_px), np.ones((3, 3), np.uint8))


def _mask(shape: tuple[int, ...], cards: tuple[Points, ...], cell_px: int) -> U8:
    mask = np.zeros(shape[:2], np.uint8)
    for outline in cards:
        cv2.fillConvexPoly(mask, shrunk_points(outline, cell_px).round().astype(np.int32), (1,))
    return mask
