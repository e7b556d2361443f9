"""Focus: the technician turns the ring until a figure of sharpness peaks."""

from base64 import b64decode, b64encode

import numpy as np
from pydantic import Field

from rig.calibrate.live_rig import LiveRig
from rig.calibrate.routines.standing import with_doubt, with_spoilt
from rig.calibrate.sharpness import middle_of, sharpness
from rig.calibrate.steps import Confirm, End, Meanwhile, Picture, Request, Step
from rig.core.calibration import Calibration
from rig.core.documents import Data
from rig.core.errors import InputError
from rig.imaging.files import encode_picture

SAME_SHARPNESS = 0.03
"""Noise alone moves the figure by less than this share between two looks."""
BLUR_CIRCLES_PER_DIAGONAL = 1500
"""The photographers' convention for what still counts as sharp."""


class Ring(Data):
    locked: bool = Field(False, title="It is as sharp as it gets, and I have locked the ring")


class Turned(Data):
    turned: bool = Field(True, title="I turned the ring, so discard the lens and the scale")


class PrepareToFocus(Step):
    def request(self, rig: LiveRig) -> Request:
        camera, sensor = rig.profile.camera, rig.profile.sensor
        diagonal_mm = float(np.hypot(sensor.width_px, sensor.height_px)) * camera.pixel_um / 1000
        distance_mm = rig.profile.geometry.distance_mm
        depth_mm = depth_of_field_mm(distance_mm, camera.f_number, camera.focal_length_mm, diagonal_mm)
        words = f"Set the aperture to f/{camera.f_number:g}, unlock the focus ring, and stand the rig on concrete."
        if _has_lens(rig):
            words += " If you turn the ring, the lens and the scale must be measured again."
        return Request(words, figures={"Depth of field": f"{depth_mm:.0f} mm"})

    def after(self, rig: LiveRig, answer: Confirm) -> Step | Meanwhile:
        step = _look(rig, rig.calibration, best=0, before=0)
        return Meanwhile(with_doubt(rig.calibration, "focus", rig.now()), step) if _has_lens(rig) else step


class TurnRing(Step):
    middle: float
    corners: float
    best: float
    before: float
    """The middle's sharpness at the look before this one."""
    png_base64: str
    untouched: Calibration
    """As it was before the ring could be turned."""

    def request(self, rig: LiveRig) -> Request:
        rests_at_peak = min(self.middle, self.before) > (1 - SAME_SHARPNESS) * self.best
        return Request(
            "Turn the ring a little, and go on to look again. Once the figure falls, turn back to its peak.",
            Ring,
            suggested={"locked": rests_at_peak},
            figures={
                "Sharpness in the middle": f"{self.middle / self.best:.0%} of the best so far",
                "Sharpness in the corners": f"{self.corners / self.best:.0%} of that best",
            },
            picture=Picture(b64decode(self.png_base64), "The middle of the picture"),
        )

    def after(self, rig: LiveRig, answer: Ring) -> Step | End:
        if not answer.locked:
            return _look(rig, self.untouched, self.best, before=self.middle)
        return AskIfTurned(untouched=self.untouched) if _has_lens(rig) else End()


class AskIfTurned(Step):
    """Focusing moves the glass, and so changes the focal length."""

    untouched: Calibration

    def request(self, rig: LiveRig) -> Request:
        return Request(
            "Did you turn the ring? If so, scans give no millimetres until the lens and the scale are measured again. "
            "If you only looked, they can stay.",
            Turned,
        )

    def after(self, rig: LiveRig, answer: Turned) -> End:
        return End(with_spoilt(self.untouched, "lens", "scale") if answer.turned else self.untouched)


def depth_of_field_mm(focus_mm: float, f_number: float, focal_length_mm: float, diagonal_mm: float) -> float:
    """Eq. 1 of the directional-lighting paper."""
    return 2 * focus_mm**2 * f_number * (diagonal_mm / BLUR_CIRCLES_PER_DIAGONAL) / focal_length_mm**2


def _look(rig: LiveRig, untouched: Calibration, best: float, before: float) -> TurnRing:
    grey = rig.look()
    middle, corners = sharpness(grey)
    if not middle:
        raise InputError("The picture is blank. Take off the lens cap, and stand the rig on concrete.")
    png = encode_picture(middle_of(grey), ".png")
    return TurnRing(
        middle=middle,
        corners=corners,
        best=max(best, middle),
        before=before,
        png_base64=b64encode(png).decode(),
        untouched=untouched,
    )


def _has_lens(rig: LiveRig) -> bool:
    return "lens" not in rig.calibration.missing
