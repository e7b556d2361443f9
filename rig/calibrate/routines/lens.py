"""Lens: the board is held at each part of the picture, tilted each way in turn."""

import cv2
import numpy as np

from rig.calibrate.board import Board
from rig.calibrate.lens import PLACES, TILT_DEG, TILTS_DEG, LensFit, coverage, fit_lens, places_unseen
from rig.calibrate.live_rig import LiveRig
from rig.calibrate.routines.checkerboard import corners_seen, which_board
from rig.calibrate.routines.standing import with_measured, with_spoilt
from rig.calibrate.steps import Confirm, Picture, Request, Save, Step
from rig.core.arrays import Points
from rig.core.errors import InputError
from rig.core.targets import Checkerboard
from rig.imaging.files import encode_picture

VIEWS = 12
"""One for each part of the picture, and three to spare for views that the fit drops."""
BRIGHTEST_COUNT = 3
"""On the map, a place that so many views cover needs no more."""


class DescribeLensBoard(Step):
    def request(self, rig: LiveRig) -> Request:
        return which_board(rig, "Print the rig's checkerboard, and glue it to something flat.")

    def after(self, rig: LiveRig, answer: Board) -> Step:
        return HoldBoard(board=answer)


class HoldBoard(Step):
    board: Board
    views: tuple[list[tuple[float, float]], ...] = ()
    why_no_fit: str | None = None

    def request(self, rig: LiveRig) -> Request:
        corners, count = self._corners(), len(self.views)
        unseen = places_unseen(corners, *rig.size_px)
        place = unseen[0] if unseen else list(PLACES)[count % len(PLACES)]
        edge = list(TILTS_DEG)[count % len(TILTS_DEG)]
        where = "in the middle of the picture" if place == "middle" else f"at the very {place} of the picture"
        counts = coverage(corners, *rig.size_px).clip(max=BRIGHTEST_COUNT) * (255 // BRIGHTEST_COUNT)
        png = encode_picture(cv2.applyColorMap(counts, cv2.COLORMAP_VIRIDIS)[..., ::-1].copy(), ".png")
        return Request(
            f"Hold the board {where}, with its {edge} edge raised by about {TILT_DEG}°. All of it must show.",
            figures={"Views taken": str(count)},
            still_needed=self.why_no_fit or _still_needed(max(VIEWS - count, len(unseen)), unseen),
            picture=Picture(png, "Where the board has been. Brighter is more often."),
            target=Checkerboard(
                (self.board.columns, self.board.rows), self.board.square_mm, PLACES[place], TILTS_DEG[edge]
            ),
        )

    def after(self, rig: LiveRig, answer: Confirm) -> Step:
        held = HoldBoard(board=self.board, views=(*self.views, corners_seen(rig.look(), self.board).tolist()))
        if len(held.views) < VIEWS or places_unseen(held._corners(), *rig.size_px):
            return held
        try:
            return _save(rig, fit_lens(held._corners(), self.board, *rig.size_px))
        except InputError as error:
            return held.model_copy(update={"why_no_fit": f"better views. {error}"})

    def _corners(self) -> list[Points]:
        return [np.array(view, np.float32) for view in self.views]


def _still_needed(views: int, places: list[str]) -> str:
    count = "1 more view" if views == 1 else f"{views} more views"
    return f"{count}. The board has yet to reach the {', '.join(places)}." if places else f"{count}."


def _save(rig: LiveRig, fit: LensFit) -> Save:
    focal_px = float(np.mean(fit.lens.focal_px))
    return Save(
        question="Save this lens? The scale must then be measured.",
        figures={
            "Focal length": f"{focal_px * rig.profile.camera.pixel_um / 1000:.2f} mm, or {focal_px:.0f} px",
            "Known to within": f"{fit.focal_uncertainty:.2%}",
            "Error of the fit": f"{fit.rms_px:.2f} px",
            "Views used": str(len(fit.used)),
            "Share of the picture covered": f"{fit.coverage:.0%}",
        },
        calibration=with_spoilt(with_measured(rig.calibration, "lens", lens=fit.lens), "scale"),
    )
