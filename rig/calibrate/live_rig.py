"""The rig as a routine uses it: single shots on demand, with the lights off between them."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import cv2
import numpy as np

from rig.analysis.develop import with_all_frames
from rig.capture.plan import Shot, one_arm_exposure_us
from rig.capture.sequence import capture, meter, take
from rig.core.arrays import U8, Floats
from rig.core.calibration import Calibration
from rig.core.errors import InputError
from rig.core.lights import Light
from rig.core.profile import Profile
from rig.core.progress import ignore
from rig.core.stack import Stack
from rig.hardware.camera import Camera
from rig.hardware.lights import WHITE, Colour, Lights
from rig.imaging import srgb
from rig.imaging.raw import Darkroom, Raw


@dataclass
class LiveRig:
    camera: Camera
    lights: Lights
    profile: Profile
    calibration: Calibration
    now: Callable[[], datetime]
    e50_us: float = 0
    """Metered at the first shot. Each step gets a new LiveRig, since something else then lies under it."""

    @property
    def size_px(self) -> tuple[int, int]:
        return self.profile.sensor.width_px, self.profile.sensor.height_px

    @property
    def field_mm(self) -> tuple[float, float]:
        mm_per_px = self.calibration.viewpoint().mm_per_px
        return self.size_px[0] * mm_per_px, self.size_px[1] * mm_per_px

    def meter(self) -> float:
        self.e50_us = meter(self.camera, self.lights, self.profile)
        return self.e50_us

    def shoot(self, light: Light, colour: Colour = WHITE) -> Raw:
        e50_us = self.e50_us or self.meter()
        one_arm_us = one_arm_exposure_us(self.profile.geometry.lamp_elevation_deg, e50_us)
        return take(self.camera, self.lights, Shot(light, e50_us if light is Light.A else one_arm_us, colour))

    def raws(self) -> dict[Light, Raw]:
        """The frames of one scan, as Capture takes them."""
        raws = {raw.light: raw for raw in capture(self.camera, self.lights, self.profile, ignore)}
        self.e50_us = raws[Light.A].exposure_us
        return raws

    def scan(self) -> Stack:
        """To check the millimetres by, so it has the stored scale. A fitted stance would hide a wrong one."""
        fetch = self.raws().__getitem__
        stack = with_all_frames(self.profile.sensor, self.calibration, fetch).on_feet(fetch, self.profile.simulated)
        if stack.fault:
            raise InputError(stack.fault)
        return stack

    def look(self) -> U8:
        """Grey sRGB under all lamps, evenly lit, with the lens's distortion left in."""
        raw, sensor = self.shoot(Light.A), self.profile.sensor
        black = Raw(Light.DARK, np.full_like(raw.mosaic, sensor.black_level), raw.dose, 0)
        return srgb.to_srgb(Darkroom(sensor, self.calibration, black).grey_on_sensor(raw))

    def rgb(self, light: Light, colour: Colour = WHITE) -> Floats:
        """A small picture in shares of the sensor's range, with nothing corrected."""
        mosaic, sensor = self.shoot(light, colour).mosaic, self.profile.sensor
        channels = [
            cv2.resize(mosaic[y::2, x::2].astype(np.float32), (96, 64), interpolation=cv2.INTER_AREA)
            for y, x in ((0, 0), (0, 1), (1, 1))
        ]
        return (np.dstack(channels) - sensor.black_level) / (sensor.white_level - sensor.black_level)
