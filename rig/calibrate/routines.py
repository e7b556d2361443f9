"""The routines, in the order in which a new rig needs them."""

from collections.abc import Callable, Generator
from datetime import UTC, datetime
from typing import Any, Literal

import cv2
import numpy as np
from pydantic import Field

from rig.analysis.develop import develop
from rig.analysis.gauge import Gauge
from rig.calibrate.board import Board, find_corners
from rig.calibrate.lens import PLACES, TILTS_DEG, coverage, fit_lens, next_pose
from rig.calibrate.light import fit_light
from rig.calibrate.steps import Routine, Step
from rig.calibrate.studio import Studio
from rig.capture.sequence import capture
from rig.core.arrays import U8, Points
from rig.core.calibration import Calibration, DailyCheck
from rig.core.documents import Data
from rig.core.errors import InputError
from rig.core.lights import ARMS, Light
from rig.core.progress import ignore
from rig.core.targets import CardLine, Checkerboard, PlainSheet

VIEWS = 12
FEET_REPEAT_TO = 0.007
"""As a share of the distance: feet stand on grains and hollows, and a print is measured with a rule."""


class Ring(Data):
    locked: bool = Field(False, title="It is as sharp as it gets, and I have locked the ring")


class Standard(Data):
    against: Literal["card", "board"] = Field("card", title="A line on a crack card, or the checkerboard")
    stated_mm: float = Field(1.0, ge=0.3, title="The line's width, or the side of a square, in mm")


def depth_of_field_mm(focus_mm: float, f_number: float, focal_length_mm: float, diagonal_mm: float) -> float:
    """Eq. 1 of the directional-lighting paper."""
    return 2 * focus_mm**2 * f_number * (diagonal_mm / 1500) / focal_length_mm**2


def focus(studio: Studio) -> Routine:
    profile, camera = studio.profile, studio.profile.camera
    diagonal_mm = float(np.hypot(profile.sensor.width_px, profile.sensor.height_px)) * camera.pixel_um / 1000
    depth_mm = depth_of_field_mm(profile.geometry.distance_mm, camera.f_number, camera.focal_length_mm, diagonal_mm)
    yield Step(
        f"Set the aperture to f/{camera.f_number:g}, unlock the focus ring, and stand the rig on concrete.",
        figures={"depth_of_field_mm": round(depth_mm)},
    )
    best = 1e-9
    while True:
        grey = studio.look()
        middle, corners = sharpness(grey)
        best = max(best, middle)
        figures: dict[str, float | str] = {
            "middle_percent_of_best": round(100 * middle / best),
            "corners_percent_of_best": round(100 * corners / best),
        }
        ring = yield Step(
            "Turn the ring a little and look again, until the figure is at its peak.",
            Ring,
            figures=figures,
            picture=_middle(grey),
        )
        if ring.locked:
            # Focusing moves the glass, and so changes the focal length.
            return _with(
                studio.calibration, missing=tuple(dict.fromkeys(("lens", "scale", *studio.calibration.missing)))
            )


def sharpness(grey: U8) -> tuple[float, float]:
    """The strength of the finest detail in the middle, and in the worst corner."""
    side = min(256, *grey.shape)
    corners = [grey[::down, ::across][:side, :side] for down in (1, -1) for across in (1, -1)]
    middle, *others = (
        float(cv2.Laplacian(cv2.GaussianBlur(patch.astype(np.float32), (0, 0), 1), -1).std() / max(patch.mean(), 1))
        for patch in (_middle(grey), *corners)
    )
    return middle, min(others)


def lens(studio: Studio) -> Routine:
    board = yield _which_board(studio)
    size = studio.profile.sensor.width_px, studio.profile.sensor.height_px
    views: list[Points] = []
    remark = ""
    while True:
        place, edge = next_pose(views, *size)
        yield Step(
            f"{remark}Hold the board at the {place} of the picture, with its {edge} edge raised by about 25°.",
            figures={"views": f"{len(views)} of at least {VIEWS}"},
            picture=cv2.applyColorMap(coverage(views, *size).clip(max=3) * 85, cv2.COLORMAP_VIRIDIS)[..., ::-1],
            target=Checkerboard((board.columns, board.rows), board.square_mm, PLACES[place], TILTS_DEG[edge]),
        )
        try:
            views.append(_corners(studio, board))
            remark = ""
            if len(views) >= VIEWS and (fit := fit_lens(views, board, *size)).coverage > 0.55:
                break
        except InputError as error:
            remark = f"{error} "
    yield Step("Save this lens? The scale must then be measured again.", figures={**fit.figures()})
    return _with(studio.calibration, lens=fit.lens, missing=tuple(dict.fromkeys(("scale", *_without(studio, "lens")))))


def scale(studio: Studio) -> Routine:
    _need(studio, "lens")
    board = yield _which_board(studio)
    distance_mm = yield from _distance(studio, board, "middle")
    # A fit flatters its own frame, so its error is measured on a fresh one.
    error = abs((yield from _distance(studio, board, "top left")) / distance_mm - 1)
    if error > 0.02:
        raise InputError(
            f"The two places differ by {error:.1%}. Level the feet, flatten the board, or calibrate the lens again."
        )
    rise_mm = distance_mm - studio.calibration.distance_mm
    calibration = _with(
        studio.calibration,
        distance_mm=distance_mm,
        scale_uncertainty=float(np.hypot(FEET_REPEAT_TO, 2 * error)),
        lamps=tuple(
            lamp.model_copy(update={"position_mm": (*lamp.position_mm[:2], lamp.position_mm[2] + rise_mm)})
            for lamp in studio.calibration.lamps
        ),
        missing=_without(studio, "scale"),
        daily_check=None,
    )
    figures = {
        "distance_mm": round(distance_mm, 1),
        "mm_per_px": round(calibration.viewpoint().mm_per_px, 5),
        "check_off_by_percent": round(100 * error, 2),
    }
    yield Step("Save this scale?", figures={**figures})
    return calibration


def light(studio: Studio) -> Routine:
    _need(studio, "lens", "scale")
    yield Step(
        "Stand the rig on a matt white or grey sheet that fills the whole picture, and close the shroud.",
        target=PlainSheet(),
    )
    e50_us, dark = studio.meter(), studio.rgb(Light.DARK)
    calibration = fit_light(
        studio.calibration, studio.profile.geometry, np.stack([studio.rgb(arm) - dark for arm in ARMS])
    )
    figures: dict[str, float | str] = {
        "e50_us": round(e50_us),
        "white_balance": "red {:.2f}, blue {:.2f}".format(*calibration.white_balance),
    }
    for arm, lamp in zip(ARMS, calibration.lamps, strict=True):
        figures[f"arm_{arm}"] = "at {:.0f}, {:.0f}, {:.0f} mm; needs {:.2f} x E50".format(
            *lamp.position_mm, 2 / lamp.strength
        )
    yield Step("Save these lamps? Each is still given Eq. 2's exposure, and evened out afterwards.", figures=figures)
    return _with(calibration, missing=_without(studio, "light"))


def daily(studio: Studio) -> Routine:
    _need(studio, "lens", "scale", "light")
    standard = yield Step("Check the rig against something of known size.", Standard)
    if standard.against == "board":
        distance_mm = yield from _distance(studio, Board(square_mm=standard.stated_mm), "middle")
        read_mm = standard.stated_mm * studio.calibration.distance_mm / distance_mm
        allowed_mm = standard.stated_mm * max(0.01, studio.calibration.scale_uncertainty)
    else:
        yield Step(
            "Lay the card flat, with that line through the middle of the picture, and stand the rig over it.",
            target=CardLine(standard.stated_mm),
        )
        raws = {raw.light: raw for raw in capture(studio.camera, studio.lights, studio.profile, ignore)}
        stack = develop(studio.profile.sensor, _with(studio.calibration, daily_check=None), raws.__getitem__, False)
        reading = Gauge(stack).read(stack.viewpoint.centre_px)
        if reading.width_mm is None:
            raise InputError("No line could be measured in the middle of the picture. Move the card, and start again.")
        read_mm, allowed_mm = reading.width_mm, max(0.03, 0.05 * standard.stated_mm)
    passed = abs(read_mm - standard.stated_mm) <= allowed_mm
    yield Step(
        "The rig reads true. Record it?"
        if passed
        else "The rig reads wrong. Record it? Scans then give no millimetres.",
        figures={
            "stated_mm": standard.stated_mm,
            "read_mm": round(read_mm, 3),
            "allowed_error_mm": round(allowed_mm, 3),
        },
    )
    return _with(
        studio.calibration,
        daily_check=DailyCheck(at=datetime.now(UTC), **dict(standard), read_mm=read_mm, passed=passed),
    )


ROUTINES: dict[str, Callable[[Studio], Routine]] = {
    routine.__name__: routine for routine in (focus, lens, scale, light, daily)
}


def _which_board(studio: Studio) -> Step:
    field_mm = studio.profile.sensor.width_px * studio.calibration.viewpoint().mm_per_px
    words = "Print the rig's checkerboard, glue it to something flat, and measure a square."
    return Step(words, Board, suggested={"square_mm": min(25, round(field_mm / 22))})


def _corners(studio: Studio, board: Board) -> Points:
    studio.meter()
    if (corners := find_corners(studio.look(), board)) is None:
        raise InputError("No board was seen. Keep all of it in the picture.")
    return corners


def _distance(studio: Studio, board: Board, place: str) -> Generator[Step, Any, float]:
    """Along the camera's axis, to the plane of a board that lies under the feet."""
    remark = ""
    while True:
        yield Step(
            f"{remark}Lay the board in the {place} of the picture, and stand the feet on the board's own face.",
            target=Checkerboard((board.columns, board.rows), board.square_mm, PLACES[place]),
        )
        try:
            corners, optics = _corners(studio, board), studio.calibration.lens
        except InputError as error:
            remark = f"{error} "
            continue
        _, turn, shift = cv2.solvePnP(board.corners_mm(), corners, optics.matrix(), optics.coefficients())
        normal = cv2.Rodrigues(turn)[0][:, 2]
        if (tilt_deg := np.degrees(np.arccos(min(1, abs(normal[2]))))) < 2.5:
            return float(normal @ shift.ravel() / normal[2])
        remark = f"The camera looks at the board {tilt_deg:.0f}° off square. Level the feet. "


def _middle(grey: U8) -> U8:
    top, left = (max(0, size // 2 - half) for size, half in zip(grey.shape, (160, 240), strict=True))
    return grey[top : top + 320, left : left + 480]


def _need(studio: Studio, *routines: str) -> None:
    if missing := [name for name in routines if name in studio.calibration.missing]:
        raise InputError(f"This rests on the {missing[0]}, which is not calibrated. Calibrate that first.")


def _without(studio: Studio, routine: str) -> tuple[str, ...]:
    return tuple(name for name in studio.calibration.missing if name != routine)


def _with(calibration: Calibration, **changes: object) -> Calibration:
    return calibration.model_copy(update=changes)
