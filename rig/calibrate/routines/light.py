"""Light: the lamps and the sensor, as a plain sheet shows them."""

from dataclasses import replace
from functools import partial

import numpy as np

from rig.calibrate.light import fit_light
from rig.calibrate.live_rig import LiveRig
from rig.calibrate.routines.standing import with_measured
from rig.calibrate.sensor import measure_black_level, measure_sensor
from rig.calibrate.steps import Confirm, Request, Save, Step
from rig.capture.sequence import take
from rig.core.lights import ARMS, Light
from rig.core.targets import PlainSheet


class LaySheet(Step):
    def request(self, rig: LiveRig) -> Request:
        return Request(
            "Stand the rig on a matt white or grey sheet that fills the whole picture, and close the shroud.",
            target=PlainSheet(),
        )

    def after(self, rig: LiveRig, answer: Confirm) -> Step:
        shoot = partial(take, rig.camera, rig.lights)
        # Metering rests on the black level, and the stored one may be what is wrong.
        sensor = rig.profile.sensor.model_copy(update={"black_level": measure_black_level(rig.profile, shoot)})
        rig = replace(rig, profile=rig.profile.model_copy(update={"sensor": sensor}))
        dark = rig.rgb(Light.DARK)
        sheets = np.stack([rig.rgb(arm) - dark for arm in ARMS])
        calibration = fit_light(rig.calibration, rig.profile.geometry, sheets)
        black_level, noise = measure_sensor(rig.profile, rig.e50_us, shoot)
        calibration = calibration.model_copy(update={"black_level": black_level, "noise": noise})
        figures = {
            "Exposure under all lamps": f"{rig.e50_us / 1000:.0f} ms",
            "White balance": "red {:.2f}, blue {:.2f}".format(*calibration.white_balance),
            "Black level": f"{black_level} counts",
            "Sensor": f"{noise.electrons_per_count:.2f} electrons a count, read to {noise.read_noise_e:.1f} electrons",
        }
        for arm, lamp in zip(ARMS, calibration.lamps, strict=True):
            place = "{:z.0f}, {:z.0f}, {:z.0f} mm".format(*lamp.position_mm)
            figures[f"Arm {arm}"] = f"{lamp.strength:.0%} of the mean light, at {place}"
        return Save(question="Save these lamps?", figures=figures, calibration=with_measured(calibration, "light"))
