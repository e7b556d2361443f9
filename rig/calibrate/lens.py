"""Fitting a lens to views of a checkerboard, and knowing when the views are too poor to trust."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from rig.calibrate.board import Board, WrongBoardError, find_corners
from rig.core.arrays import U8, Points
from rig.core.calibration import Lens
from rig.core.cores import spread
from rig.core.errors import InputError
from rig.imaging import srgb
from rig.imaging.files import read_picture

FEWEST_VIEWS = 6
"""Nine numbers are fitted, and each view's six of its own. Fewer views leave no way to spot a bad one."""
LEAST_TILT_DEG = 15
"""Without tilt, a long lens far away and a short one close by give the same pictures and the same low RMS."""
MOST_FOCAL_UNCERTAINTY = 0.02
"""The distance is found through the focal length, and the lamps' heights through the distance."""
GOOD_VIEW_PX, WORSE_THAN_USUAL = 0.4, 3
"""A view is dropped if its error is over the first, and the second times the median."""
MOST_RMS_PX, MOST_RMS_OF_WIDTH = 1, 1 / 3000
"""A flat board that is held still fits to well within the greater of these."""
RIM = 0.6
"""How far from the middle towards an edge the board's inner corners must reach. Distortion shows only out there."""
MAP_WIDTH_PX = 480
PLACES = {
    "middle": (0, 0), "top left": (-1, -1), "top right": (1, -1), "bottom right": (1, 1), "bottom left": (-1, 1),
    "top": (0, -1), "right": (1, 0), "bottom": (0, 1), "left": (-1, 0),
}  # fmt: skip
MIDDLE_AND_CORNERS = "middle", "top left", "top right", "bottom right", "bottom left"
TILT_DEG = 25
"""Enough to fix the focal length, while the whole board stays in focus."""
TILTS_DEG = {"left": (0, TILT_DEG), "top": (-TILT_DEG, 0), "right": (0, -TILT_DEG), "bottom": (TILT_DEG, 0)}


@dataclass(frozen=True)
class LensFit:
    lens: Lens
    rms_px: float
    used: list[int]
    focal_uncertainty: float
    """A 95% half-interval, as a share of the focal length."""
    coverage: float

    def figures(self) -> dict[str, float]:
        (fx, fy), (cx, cy) = self.lens.focal_px, self.lens.centre_px
        figures = {"fx": fx, "fy": fy, "cx": cx, "cy": cy, "rms_px": self.rms_px, "views_used": len(self.used)}
        figures |= {"fx_uncertainty_px": fx * self.focal_uncertainty, "coverage": self.coverage}
        return {name: round(value, 3) for name, value in figures.items()}


def fit_files(paths: list[Path], board: Board) -> tuple[LensFit, dict[str, str]]:
    """Also gives the files that were left out, and why."""

    def look(path: Path) -> tuple[tuple[int, ...], Points | str]:
        grey = srgb.grey(read_picture(path).srgb())
        try:
            corners = find_corners(grey, board)
        except WrongBoardError as error:
            return grey.shape[::-1], str(error)
        return grey.shape[::-1], "No board was seen." if corners is None else corners

    sizes, found = zip(*spread(look, paths), strict=True)
    for path, size in zip(paths, sizes, strict=True):
        if size != sizes[0]:
            raise InputError(
                "{} is {}x{}, but {} is {}x{}. Give views of one size.".format(
                    path.name, *size, paths[0].name, *sizes[0]
                )
            )
    left_out = {path.name: each for path, each in zip(paths, found, strict=True) if isinstance(each, str)}
    if len(left_out) > len(paths) / 2:
        raise InputError(
            Counter(left_out.values()).most_common(1)[0][0] + f" That is so in {len(left_out)} of {len(paths)} views."
        )
    names, views = zip(
        *((path.name, each) for path, each in zip(paths, found, strict=True) if not isinstance(each, str)), strict=True
    )
    fit = fit_lens(list(views), board, *sizes[0])
    return fit, left_out | {
        name: "It fits far worse than the others." for index, name in enumerate(names) if index not in fit.used
    }


def fit_lens(views: list[Points], board: Board, width_px: int, height_px: int) -> LensFit:
    if len(views) < FEWEST_VIEWS:
        raise InputError(f"The board was found in only {len(views)} views. Give {FEWEST_VIEWS} or more; 12 is better.")
    used = list(range(len(views)))
    while True:
        rms_px, matrix, distortion, turns, _, spreads, _, errors = cv2.calibrateCameraExtended(
            [board.corners_mm()] * len(used),
            [views[index] for index in used],
            (width_px, height_px),
            np.eye(3),
            np.zeros(5),
        )
        if errors.max() < max(GOOD_VIEW_PX, WORSE_THAN_USUAL * np.median(errors)) or len(used) == FEWEST_VIEWS:
            break
        del used[int(errors.argmax())]  # It moved, or bent, as it was taken.

    normals = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in turns])
    spread_deg = np.degrees(np.arccos(abs(normals @ normals.T).clip(0, 1).min()))
    uncertainty = float(2 * spreads.ravel()[0] / matrix[0, 0])
    if spread_deg < LEAST_TILT_DEG or not uncertainty < MOST_FOCAL_UNCERTAINTY:
        raise InputError(
            "These views are too alike to fix the focal length. Add views with the board tilted by about 25°, each way."
        )
    if rms_px > max(MOST_RMS_PX, MOST_RMS_OF_WIDTH * width_px):
        raise InputError(
            f"The corners are off by {rms_px:.1f} px. Glue the board to something flat, and hold it still."
        )
    (fx, _, cx), (_, fy, cy), _ = matrix.tolist()
    lens = Lens(
        width_px=width_px,
        height_px=height_px,
        focal_px=(fx, fy),
        centre_px=(cx, cy),
        distortion=distortion.ravel().tolist(),
    )
    seen = coverage([views[index] for index in used], width_px, height_px)
    return LensFit(lens, rms_px, used, uncertainty, float((seen > 0).mean()))


def coverage(views: list[Points], width_px: int, height_px: int) -> U8:
    """A small map of how many views cover each place in the frame."""
    zoom = MAP_WIDTH_PX / width_px
    counts = np.zeros((round(height_px * zoom), MAP_WIDTH_PX), np.uint8)
    for corners in views:
        hull = cv2.convexHull((corners * zoom).astype(np.int32))
        counts[cv2.fillConvexPoly(np.zeros_like(counts), hull, (1,)) > 0] += 1
    return counts


def places_unseen(views: list[Points], width_px: int, height_px: int) -> list[str]:
    """The parts of the picture that no corner of the board has reached."""
    offsets = [2 * corners / (width_px, height_px) - 1 for corners in views]
    reached = {(across, down) for each in offsets for across, down in (np.sign(each) * (abs(each) > RIM)).tolist()}
    return [name for name, place in PLACES.items() if place not in reached]
