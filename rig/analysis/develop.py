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
from rig.measure.stance import with_stance

Fetch = Callable[[Light], Raw]


class Developing:
    """Takes the frames as they arrive, the lamps-off one first, and keeps none but that: six are 240 MB."""

    def __init__(self, sensor: Sensor, calibration: Calibration) -> None:
        self._sensor, self._calibration = sensor, calibration
        self._planes = np.empty((len(STACK_ORDER), sensor.height_px, sensor.width_px), np.uint16)
        self._faults: dict[Light, str | None] = {}

    def add(self, raw: Raw) -> None:
        if raw.light is Light.DARK:
            self._darkroom = Darkroom(self._sensor, self._calibration, raw)
        else:
            self._darkroom.grey(raw, self._planes[STACK_ORDER.index(raw.light)])
            self._faults[raw.light] = raw_fault(raw, self._darkroom.dark, self._sensor)

    def stack(self, fetch: Fetch, simulated: bool) -> Stack:
        """`fetch` gives a frame again, if its colour is ever wanted."""
        darkroom, calibration, viewpoint = self._darkroom, self._calibration, self._calibration.viewpoint()
        stack = Stack(
            planes=self._planes,
            colour=lambda index: darkroom.colour(fetch(STACK_ORDER[index])),
            viewpoint=viewpoint,
            scale_is_known=True,
            scale_uncertainty=calibration.scale_uncertainty,
            simulated=simulated,
            undistorted=True,
            fault=next(filter(None, [self._faults[light] for light in reversed(STACK_ORDER)]), None),
        )
        stack = vetted(register(stack))
        if why := calibration.why_no_millimetres():
            return replace(stack, scale_is_known=False, notes=(*stack.notes, why))
        return stack if stack.fault else with_stance(stack)


def develop(sensor: Sensor, calibration: Calibration, fetch: Fetch, simulated: bool) -> Stack:
    (developing := Developing(sensor, calibration)).add(fetch(Light.DARK))
    spread(lambda light: developing.add(fetch(light)), STACK_ORDER)
    return developing.stack(fetch, simulated)
