"""Finding a checkerboard: quickly in a small copy of the frame, then exactly in the frame itself."""

import cv2
import numpy as np
from pydantic import Field

from rig.core.arrays import U8, Floats, Points
from rig.core.documents import Data
from rig.core.errors import InputError

SEARCH_PX = 960


class Board(Data):
    columns: int = Field(9, ge=3, le=40, title="Inner corners across")
    rows: int = Field(6, ge=3, le=40, title="Inner corners down")
    square_mm: float = Field(25, gt=0, title="Side of a square, as measured on the print, in mm")

    def corners_mm(self) -> Floats:
        y, x = np.indices((self.rows, self.columns)).reshape(2, -1) * self.square_mm
        return np.stack([x, y, 0 * x], -1).astype(np.float32)


class WrongBoardError(InputError):
    """A board was seen, but of another size. Part of a grid is never accepted."""


def find_corners(grey: U8, board: Board) -> Points | None:
    zoom = min(1, SEARCH_PX / max(grey.shape))
    small = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    # Allowed a larger grid than it is asked for, the finder gives the whole board, and so its true size.
    size, levelled = (board.columns, board.rows), cv2.CALIB_CB_NORMALIZE_IMAGE
    for least, flag in ((size, levelled), (size, 0), ((3, 3), levelled)):
        found, corners, meta = cv2.findChessboardCornersSBWithMeta(small, least, cv2.CALIB_CB_LARGER | flag)
        if found:
            break
    if not found or meta.size < 0.4 * board.rows * board.columns:
        return None
    grid = corners.reshape(*meta.shape, 2)
    if sorted(meta.shape) != sorted((board.rows, board.columns)):
        raise WrongBoardError(
            f"The board shows {max(meta.shape)}x{min(meta.shape)} inner corners, not {board.columns}x{board.rows}. "
            "Count corners where four squares meet, and keep the whole board in view."
        )
    grid = (grid if meta.shape[0] == board.rows else grid.swapaxes(0, 1)[:, ::-1]) / zoom + (0.5 / zoom - 0.5)
    spacing_px = min(np.linalg.norm(np.diff(grid, axis=axis), axis=-1).min() for axis in (0, 1))
    reach = int(np.clip(0.3 * spacing_px, 2, 30))
    until = cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 40, 0.005
    return cv2.cornerSubPix(grey, grid.reshape(-1, 2).astype(np.float32), (reach, reach), (-1, -1), until).reshape(
        -1, 2
    )
