"""The lens's blur across the frame, from the edges of a checkerboard that lies at the working distance."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.special import ndtr

from rig.calibrate.board import Board
from rig.core.acuity import HALO_PX, LensBlur, node_places_px
from rig.core.arrays import U8, U16, Floats, Points
from rig.core.calibration import Lens
from rig.imaging import srgb
from rig.imaging.lens import undistort
from rig.measure.cells import fit_robustly

Edge = tuple[float, float, float, float]
"""Its x and y in the undistorted frame, its blur and its halo."""

NODES = 7, 5
EVERY = 4
"""So few of a board's edges are plenty for a smooth map."""
REACH_PX, ALONG_PX = 24, 6
"""To either side of an edge's middle: across it, and along it."""
MOST_REACH = 0.35
"""Of a square, which keeps clear of the next edge."""
FINEST_PX = 0.3
"""A pixel's own width blurs by this much."""
MOST_HALO = 0.3
"""More is no halo, but a lens that is far out of focus."""


def edge_blurs(grey: U8, corners: Points, board: Board, lens: Lens) -> list[Edge]:
    """Of edges between two squares. `grey` is sRGB, with the distortion left in.

    They are read in a developed frame, so the blur holds what demosaicing and undistortion add to a scan's.
    """
    light = undistort(srgb.to_linear(grey), lens)
    corners = cv2.undistortPoints(corners[:, None], lens.matrix(), lens.coefficients(), None, None, lens.matrix())
    to_frame = cv2.findHomography(board.corners_mm()[:, :2] / board.square_mm, corners)[0]
    across = [((x - 1, y), (x, y)) for x in range(board.columns + 1) for y in range(board.rows)]
    down = [((x, y - 1), (x, y)) for x in range(board.columns) for y in range(board.rows + 1)]
    edges = cv2.perspectiveTransform(np.array(across + down, float), to_frame)
    in_frame = ((edges >= 0) & (edges < (lens.width_px, lens.height_px))).all(axis=(1, 2))
    return [_edge(light, start, end) for start, end in edges[in_frame][::EVERY]]


def blur_map(seen: Sequence[Edge], lens: Lens) -> LensBlur:
    """A smooth surface through the edges of several views. It carries on into the corners beyond them."""
    edges, size_px = np.array(seen), (lens.width_px, lens.height_px)

    def terms(points_px: Points) -> Floats:
        x, y = np.moveaxis(2 * points_px / size_px - 1, -1, 0)
        return np.stack([np.ones_like(x), x, y, x * x, y * y, x * y], -1)

    factors, _ = fit_robustly(terms(edges[None, :, :2]), edges[None, :, 2], np.ones(len(edges)))
    blurs_px = terms(node_places_px(size_px, NODES)) @ factors
    halo = float(np.median(edges[:, 3]).clip(0, MOST_HALO))
    return LensBlur(core_px=blurs_px.clip(FINEST_PX).round(2).tolist(), halo=round(halo, 3))


def _edge(light: U16, start: Points, end: Points) -> Edge:
    """By the blurred step that best fits the pixels themselves: interpolating between them would blur it more."""
    from scipy.optimize import least_squares

    length_px, middle = np.hypot(*(end - start)), (start + end) / 2
    along, reach_px = (end - start) / length_px, int(min(REACH_PX, MOST_REACH * length_px))
    offsets = np.indices((2 * reach_px + 1,) * 2).reshape(2, -1).T - reach_px
    pixels = middle.round().astype(int) + offsets[abs(offsets @ along) < ALONG_PX]
    pixels = pixels.clip(0, np.subtract(light.shape[::-1], 1))
    away_px, seen = (pixels - middle) @ (along[::-1] * (1, -1)), light[pixels[:, 1], pixels[:, 0]]

    def misfit(fit: Floats) -> Floats:
        before, after, shift_px, blur_px, halo = fit
        core, skirt = (ndtr((away_px - shift_px) / width_px) for width_px in (blur_px, np.hypot(blur_px, HALO_PX)))
        return np.asarray(before + (after - before) * (core + halo * (skirt - core)) - seen)

    guess = seen[away_px < 0].mean(), seen[away_px > 0].mean(), 0, 1, 0
    *_, blur_px, halo = least_squares(misfit, guess, method="lm", x_scale="jac", ftol=1e-4).x.tolist()
    return float(middle[0]), float(middle[1]), abs(blur_px), halo
