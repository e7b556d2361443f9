"""The rig's own raw frames, developed into a stack."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rig.analysis.quality import raw_fault, vetted
from rig.core.calibration import Calibration
from rig.core.cores import spread
from rig.core.lights import STACK_ORDER, Light
from rig.core.profile import Sensor
from rig.core.stack import Stack
from rig.imaging.raw import Darkroom, Raw
from rig.imaging.register import register
from rig.measure.footprint import with_stance


def develop(sensor: Sensor, calibration: Calibration, fetch: Callable[[Light], Raw], simulated: bool) -> Stack:
    """Frames are fetched when needed and not kept: six of them are 240 MB."""
    dark = fetch(Light.DARK)
    darkroom = Darkroom(sensor, calibration, dark)
    planes = np.empty((len(STACK_ORDER), sensor.height_px, sensor.width_px), np.uint16)

    def develop_one(index: int) -> str | None:
        raw = fetch(STACK_ORDER[index])
        darkroom.grey(raw, planes[index])
        return raw_fault(raw, dark, sensor)

    faults = spread(develop_one, range(len(planes)))
    viewpoint = calibration.viewpoint()
    stack = Stack(
        planes,
        lambda index: darkroom.colour(fetch(STACK_ORDER[index])),
        viewpoint,
        viewpoint.mm_per_px,
        calibration.scale_uncertainty,
        simulated,
        undistorted=True,
        fault=next(filter(None, faults), None),
    )
    stack = vetted(register(stack))
    if doubt := calibration.doubt():
        return replace(stack, mm_per_px=None, notes=(doubt,))
    return stack if stack.fault else with_stance(stack)
