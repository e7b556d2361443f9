"""The rig's own raw frames, developed into a stack."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rig.analysis.clipping import CLIPPED, clipped_cells, clipped_on_sensor
from rig.analysis.lamp_order import AS_NAMED, in_words, order_by_fall_off
from rig.analysis.quality import MOST_CLIPPED, vetted
from rig.core.acuity import Acuity
from rig.core.arrays import Mask
from rig.core.calibration import Calibration
from rig.core.cores import spread
from rig.core.lights import ARMS, STACK_ORDER, Light
from rig.core.profile import Sensor
from rig.core.stack import Stack
from rig.imaging.grid import Grid
from rig.imaging.lens import sensor_places_px
from rig.imaging.raw import Darkroom, Raw
from rig.measure.stance import with_stance

Fetch = Callable[[Light], Raw]

MOST_DAYLIGHT = 0.5
"""Of all the light in frame A. More leaves the lamps too little of the sensor's range."""
READ_NOISE_COUNTS = 4
BLACK_TOLERANCE = 0.01
"""Of the sensor's range."""
DROWNED = "Daylight drowns the lamps. Close the shroud against the surface, and capture again."


class Developing:
    """Takes the frames as they arrive, the lamps-off one first, and keeps none but that: six are 240 MB."""

    def __init__(self, sensor: Sensor, calibration: Calibration) -> None:
        self._sensor, self._calibration = sensor.as_measured(calibration), calibration
        self._grid = Grid(sensor.height_px, sensor.width_px)
        self._planes = np.empty((len(STACK_ORDER), sensor.height_px, sensor.width_px), np.uint16)
        self._sparse: dict[Light, Raw] = {}
        self._clipped: dict[Light, Mask] = {}

    def add(self, raw: Raw) -> None:
        step = 2 * self._grid.step_px
        self._sparse[raw.light] = replace(raw, mosaic=raw.mosaic[::step, 1::step].astype(np.float32))  # Greens.
        if raw.light is Light.DARK:
            self._darkroom = Darkroom(self._sensor, self._calibration, raw)
        else:
            self._darkroom.grey(raw, self._planes[STACK_ORDER.index(raw.light)])
            self._clipped[raw.light] = clipped_on_sensor(raw, self._sensor, self._calibration.lens, self._grid)
        if raw.light is Light.A:
            self._overview = self._darkroom.overview(raw)

    def stack(self, fetch: Fetch, simulated: bool) -> Stack:
        """`fetch` gives a frame again, if it must be developed anew or its colour is ever wanted."""
        stack = self.on_feet(fetch, simulated)
        if why := self._calibration.why_no_millimetres():
            return replace(stack, scale_source=None, notes=(why, *stack.notes))
        return stack if stack.fault else with_stance(stack)

    def on_feet(self, fetch: Fetch, simulated: bool) -> Stack:
        """With the calibration's own scale, neither withheld nor corrected."""
        calibration, notes = self._calibration, []
        if (black_level := self._other_black_level()) is not None:
            notes.append(f"The camera's black level is about {black_level}. This is allowed for. Run the doctor.")
            self._sensor = self._sensor.model_copy(update={"black_level": black_level})
            self._darkroom = replace(self._darkroom, sensor=self._sensor)
        if (order := self._lamp_order()) != AS_NAMED:
            notes.append(f"The arms are swapped: {in_words(order)}. This is allowed for. Run the doctor.")
            fetch = _renamed(fetch, {arm: ARMS[frame] for arm, frame in zip(ARMS, order, strict=True)})
        if notes:
            spread(lambda light: self.add(fetch(light)), STACK_ORDER)
        darkroom, clipped = self._darkroom, np.stack([self._clipped[arm] for arm in ARMS])
        stack = Stack(
            planes=self._planes,
            colour=lambda index: darkroom.colour(fetch(STACK_ORDER[index])),
            overview=self._overview,
            viewpoint=calibration.viewpoint(),
            scale_source="rig",
            scale_uncertainty=calibration.scale_uncertainty,
            simulated=simulated,
            undistorted=True,
            acuity=self._acuity(),
            fault=self._fault(clipped),
            blind_spots=self._grid.blind_spots(CLIPPED, clipped_cells(clipped)),
            notes=tuple(notes),
        )
        return vetted(stack, sensor_rows=sensor_places_px(calibration.lens)[1])

    def _acuity(self) -> Acuity:
        calibration, noise = self._calibration, self._calibration.noise
        return Acuity(
            size_px=(self._sensor.width_px, self._sensor.height_px),
            blur=None if "scale" in calibration.missing else calibration.blur,  # The focus may have moved.
            noise=noise and [self._darkroom.noise(self._sparse[arm], noise) for arm in ARMS],
        )

    def _fault(self, clipped: Mask) -> str | None:
        """What developing would hide."""
        lit, dark = self._sparse[Light.A], self._sparse[Light.DARK]
        daylight = (dark.mosaic.mean() - self._sensor.black_level) * lit.exposure_us / dark.exposure_us
        if daylight > max(MOST_DAYLIGHT * (lit.mosaic.mean() - self._sensor.black_level), READ_NOISE_COUNTS):
            return DROWNED
        return CLIPPED if clipped.mean(axis=(1, 2)).max() > MOST_CLIPPED else None

    def _other_black_level(self) -> int | None:
        """If the known one is wrong. It is what remains of A, when the lamps and the daylight are taken from it."""
        lit, dark, *arms = (self._sparse[light] for light in (Light.A, Light.DARK, *ARMS))
        shorter = lit.exposure_us / dark.exposure_us
        if shorter >= 1:
            return None
        lamps = sum((arm.mosaic - dark.mosaic) * lit.dose / (len(ARMS) * arm.dose) for arm in arms)
        black_level = float(np.median(lit.mosaic - shorter * dark.mosaic - lamps)) / (1 - shorter)
        tolerance = BLACK_TOLERANCE * self._sensor.white_level
        possible = -tolerance < black_level < np.percentile(dark.mosaic, 1) + tolerance / 2
        differs = abs(black_level - self._sensor.black_level) > tolerance
        return round(max(black_level, 0)) if possible and differs else None

    def _lamp_order(self) -> tuple[int, ...]:
        view, grid = self._calibration.viewpoint(), self._grid
        before_flat_field = grid.means(self._planes[:4]) * grid.fall_off(view)
        return order_by_fall_off(before_flat_field, grid, view) or AS_NAMED


def _renamed(fetch: Fetch, names: dict[Light, Light]) -> Fetch:
    return lambda light: replace(fetch(names.get(light, light)), light=light)


def develop(sensor: Sensor, calibration: Calibration, fetch: Fetch, simulated: bool) -> Stack:
    return with_all_frames(sensor, calibration, fetch).stack(fetch, simulated)


def with_all_frames(sensor: Sensor, calibration: Calibration, fetch: Fetch) -> Developing:
    (developing := Developing(sensor, calibration)).add(fetch(Light.DARK))
    spread(lambda light: developing.add(fetch(light)), STACK_ORDER)
    return developing
