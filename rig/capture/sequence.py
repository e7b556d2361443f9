"""Metering once, then taking each shot of the plan."""

from collections.abc import Iterator

import numpy as np

from rig.capture.plan import Shot, plan_scan
from rig.core.lights import Light
from rig.core.profile import Profile
from rig.core.progress import Report
from rig.hardware.camera import Camera, grab
from rig.hardware.lights import Lights, lit
from rig.imaging.raw import Raw


def capture(camera: Camera, lights: Lights, profile: Profile, report: Report) -> Iterator[Raw]:
    """Yields each frame as it arrives. No light is on across a `yield`."""
    report("meter")
    for shot in plan_scan(profile.geometry.lamp_elevation_deg, meter(camera, lights, profile)):
        report(shot.light)
        yield take(camera, lights, shot)


def take(camera: Camera, lights: Lights, shot: Shot) -> Raw:
    with lit(lights, shot.arms, shot.drive, shot.colour):
        frame = grab(camera, shot.exposure_us)
    return Raw(shot.light, frame.mosaic, frame.exposure_us, shot.drive)


def meter(camera: Camera, lights: Lights, profile: Profile) -> float:
    """E50. The sensor is linear, so the first frame that is neither clipped nor black gives it."""
    limits, sensor = profile.metering, profile.sensor
    exposure_us = limits.first_guess_us
    for _ in range(6):
        frame = take(camera, lights, Shot(Light.A, exposure_us))
        bright = float(np.percentile(frame.mosaic[::8, 1::8], 99))  # Green pixels, which clip first.
        level = (bright - sensor.black_level) / (sensor.white_level - sensor.black_level)
        factor = 0.1 if level > 0.95 else limits.bright_level / max(level, 0.005)
        wanted_us = frame.exposure_us * factor
        exposure_us = min(max(round(wanted_us), limits.shortest_us), limits.longest_us)
        if 0.02 < level <= 0.95 or abs(exposure_us / frame.exposure_us - 1) < 0.01:
            break
    return exposure_us
