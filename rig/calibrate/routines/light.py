"""Light: the lamps, as a plain sheet shows them."""

import numpy as np

from rig.calibrate.light import fit_light
from rig.calibrate.live_rig import LiveRig
from rig.calibrate.routines.standing import with_measured
from rig.calibrate.steps import Confirm, Request, Save, Step
from rig.core.lights import ARMS, Light
from rig.core.targets import PlainSheet


class LaySheet(Step):
    def request(self, rig: LiveRig) -> Request:
        return Request(
            "Stand the rig on a matt white or grey sheet that fills the whole picture, and close the shroud.",
            target=PlainSheet(),
        )

    def after(self, rig: LiveRig, answer: Confirm) -> Step:
        dark = rig.rgb(Light.DARK)
        sheets = np.stack([rig.rgb(arm) - dark for arm in ARMS])
        calibration = fit_light(rig.calibration, rig.profile.geometry, sheets)
        figures = {
            "Exposure under all lamps": f"{rig.e50_us / 1000:.0f} ms",
            "White balance": "red {:.2f}, blue {:.2f}".format(*calibration.white_balance),
        }
        for arm, lamp in zip(ARMS, calibration.lamps, strict=True):
            place = "{:z.0f}, {:z.0f}, {:z.0f} mm".format(*lamp.position_mm)
            figures[f"Arm {arm}"] = f"{lamp.strength:.0%} of the mean light, at {place}"
        return Save(question="Save these lamps?", figures=figures, calibration=with_measured(calibration, "light"))
