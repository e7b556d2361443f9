"""Scale: the distance from the lens to the plane of the feet."""

import numpy as np

from rig.calibrate.board import Board
from rig.calibrate.live_rig import LiveRig
from rig.calibrate.routines.checkerboard import distance_to_mm, lay_flat, which_board
from rig.calibrate.routines.standing import with_measured
from rig.calibrate.steps import Confirm, Request, Save, Step
from rig.core.calibration import Calibration
from rig.core.errors import InputError

FEET_REPEAT_TO = 0.007
"""As a share of the distance: feet stand on grains and hollows, and a print is measured with a rule."""
MOST_DISAGREEMENT = 0.02
"""Between two places. It is three times what the feet explain, so the board or the lens is at fault."""


class DescribeScaleBoard(Step):
    def request(self, rig: LiveRig) -> Request:
        return which_board(rig)

    def after(self, rig: LiveRig, answer: Board) -> Step:
        return MeasureDistance(board=answer)


class MeasureDistance(Step):
    board: Board

    def request(self, rig: LiveRig) -> Request:
        return lay_flat(self.board, "middle")

    def after(self, rig: LiveRig, answer: Confirm) -> Step:
        return CheckDistance(board=self.board, distance_mm=distance_to_mm(rig, self.board))


class CheckDistance(Step):
    """A fit flatters its own frame, so its error is measured on a fresh one."""

    board: Board
    distance_mm: float

    def request(self, rig: LiveRig) -> Request:
        return lay_flat(self.board, "top left")

    def after(self, rig: LiveRig, answer: Confirm) -> Step:
        error = abs(distance_to_mm(rig, self.board) / self.distance_mm - 1)
        if error > MOST_DISAGREEMENT:
            raise InputError(
                f"The two places differ by {error:.1%}. Level the feet and flatten the board. "
                "If that does not help, cancel, and measure the lens again."
            )
        calibration = _at_distance(rig.calibration, self.distance_mm, error)
        return Save(
            question="Save this scale?",
            figures={
                "Distance": f"{self.distance_mm:.1f} mm",
                "Size of a pixel": f"{calibration.viewpoint().mm_per_px:.4f} mm",
                "The two places differ by": f"{error:.2%}",
            },
            calibration=calibration,
        )


def _at_distance(calibration: Calibration, distance_mm: float, error: float) -> Calibration:
    rise_mm, check = distance_mm - calibration.distance_mm, calibration.daily_check
    return with_measured(
        calibration,
        "scale",
        distance_mm=distance_mm,
        scale_uncertainty=float(np.hypot(FEET_REPEAT_TO, 2 * error)),
        lamps=tuple(
            lamp.model_copy(update={"position_mm": (*lamp.position_mm[:2], lamp.position_mm[2] + rise_mm)})
            for lamp in calibration.lamps
        ),
        # A pass spoke for the old scale only. A failure stands until a check passes.
        daily_check=None if check and check.passed else check,
    )
