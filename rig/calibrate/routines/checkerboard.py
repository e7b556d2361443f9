"""What the routines that use the checkerboard share."""

import cv2
import numpy as np

from rig.calibrate.board import Board, find_corners
from rig.calibrate.lens import PLACES
from rig.calibrate.live_rig import LiveRig
from rig.calibrate.steps import Request
from rig.core.arrays import U8, Points
from rig.core.errors import InputError
from rig.core.targets import Checkerboard

SQUARES_ACROSS_FIELD = 22
"""A board of ten squares then fills under half of the picture's width, and has room to move about in it."""
MOST_TILT_DEG = 2.5
"""Beyond it, the scale at the picture's edge is several percent from that in its middle."""


def which_board(rig: LiveRig, instruction: str) -> Request:
    return Request(instruction, Board, suggested={"square_mm": square_that_fits_mm(rig)})


def square_that_fits_mm(rig: LiveRig) -> float:
    return min(Board().square_mm, max(1, round(rig.field_mm[0] / SQUARES_ACROSS_FIELD)))


def corners_seen(grey: U8, board: Board) -> Points:
    if (corners := find_corners(grey, board)) is None:
        raise InputError("No board was seen. Keep all of it in the picture.")
    return corners


def lay_flat(board: Board, place: str) -> Request:
    return Request(
        f"Lay the board in the {place} of the picture, and stand the feet on the board's own face.",
        target=Checkerboard((board.columns, board.rows), board.square_mm, PLACES[place]),
    )


def distance_to_mm(rig: LiveRig, board: Board, corners: Points) -> float:
    """Along the camera's axis, to the plane of a board that lies under the feet."""
    lens = rig.calibration.lens
    _, turn, shift = cv2.solvePnP(board.corners_mm(), corners, lens.matrix(), lens.coefficients())
    normal = cv2.Rodrigues(turn)[0][:, 2]
    tilt_deg = np.degrees(np.arccos(min(1, abs(normal[2]))))
    if tilt_deg > MOST_TILT_DEG:
        raise InputError(f"The camera looks at the board {tilt_deg:.0f}° off square. Level the feet.")
    return float(normal @ shift.ravel() / normal[2])
