"""Scale: the distance from the lens to the plane of the feet, and the blur in that plane."""

from dataclasses import replace

import numpy as np

from rig.calibrate.blur import Edge, blur_map, edge_blurs
from rig.calibrate.board import Board
from rig.calibrate.lens import MIDDLE_AND_CORNERS, places_unseen
from rig.calibrate.live_rig import LiveRig
from rig.calibrate.routines.checkerboard import corners_seen, distance_to_mm, lay_flat, which_board
from rig.calibrate.routines.standing import with_measured
from rig.calibrate.steps import Confirm, Request, Save, Step
from rig.core.calibration import Calibration
from rig.core.errors import InputError

FEET_REPEAT_TO = 0.007
"""As a share of the distance: feet stand on grains and hollows, and a print is measured with a rule."""
MOST_DISAGREEMENT = 0.02
"""Between two places. It is three times what the feet explain, so the board or the lens is at fault."""
MOST_OFF_DESIGN = 0.15
"""As a share of the distance. A build comes within a few percent of its design, and 20 mm typed for 25 is beyond it."""


class DescribeScaleBoard(Step):
    def request(self, rig: LiveRig) -> Request:
        return which_board(
            rig, "Every millimetre rests on the checkerboard. Measure eight squares with a rule, and divide by eight."
        )

    def after(self, rig: LiveRig, answer: Board) -> Step:
        return MeasureDistance(board=answer)


class MeasureDistance(Step):
    """In the middle. A fit flatters its own frame, so its error is measured in the corners, as is their blur."""

    board: Board
    distances_mm: tuple[float, ...] = ()
    edges: tuple[Edge, ...] = ()

    def request(self, rig: LiveRig) -> Request:
        places = MIDDLE_AND_CORNERS[len(self.distances_mm) :]
        return replace(lay_flat(self.board, places[0]), still_needed=f"the board at the {', '.join(places)}.")

    def after(self, rig: LiveRig, answer: Confirm) -> Step:
        corners = corners_seen(grey := rig.look(), self.board)
        if (place := MIDDLE_AND_CORNERS[len(self.distances_mm)]) in places_unseen([corners], *rig.size_px):
            raise InputError(f"The board does not reach the {place} of the picture. Move it there, as far as it shows.")
        distances_mm = (*self.distances_mm, distance_to_mm(rig, self.board, corners))
        _refuse_if_far_from_design(rig, self.board, distances_mm[0])
        error = max(abs(each / distances_mm[0] - 1) for each in distances_mm)
        if error > MOST_DISAGREEMENT:
            raise InputError(
                f"This place and the middle differ by {error:.1%}. Level the feet and flatten the board. "
                "If that does not help, cancel, and measure the lens again."
            )
        edges = (*self.edges, *edge_blurs(grey, corners, self.board, rig.calibration.lens))
        if len(distances_mm) < len(MIDDLE_AND_CORNERS):
            return MeasureDistance(board=self.board, distances_mm=distances_mm, edges=edges)
        blur = blur_map(edges, rig.calibration.lens)
        calibration = _at_distance(rig.calibration, distances_mm[0], error).model_copy(update={"blur": blur})
        return Save(
            question="Save this scale?",
            figures={
                "Distance": f"{distances_mm[0]:.1f} mm",
                "Distance until now": f"{rig.calibration.distance_mm:.1f} mm",
                "Size of a pixel": f"{calibration.viewpoint().mm_per_px:.4f} mm",
                "The places differ by": f"{error:.2%}",
                "Blur across the picture": f"{np.min(blur.core_px):.1f} to {np.max(blur.core_px):.1f} px",
            },
            calibration=calibration,
        )


def _refuse_if_far_from_design(rig: LiveRig, board: Board, distance_mm: float) -> None:
    designed_mm = rig.profile.geometry.distance_mm
    if abs(distance_mm / designed_mm - 1) > MOST_OFF_DESIGN:
        raise InputError(
            f"This puts the camera {distance_mm:.0f} mm away. The rig is designed for {designed_mm:.0f} mm, and has "
            f"used {rig.calibration.distance_mm:.0f} mm until now. The squares were given as {board.square_mm:g} mm, "
            f"but look like {board.square_mm * designed_mm / distance_mm:.1f} mm. Cancel, and start again with the "
            "side of one square in millimetres. If the rig is truly built so, set geometry.distance_mm in its profile."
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
        # A pass spoke for the old scale only. A failure stands until a check clears it.
        daily_check=None if check and check.passed else check,
    )
