"""From a raw mosaic to even, linear light: dark frame, white balance, flat field, demosaic, lens."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from rig.core.acuity import FrameNoise, node_places_px
from rig.core.arrays import U8, U16, Floats
from rig.core.calibration import Calibration, Lamp, Lens, Noise
from rig.core.cores import bands, compiled, spread
from rig.core.lights import ARMS, Light
from rig.core.profile import Sensor
from rig.core.stack import overview_shrink
from rig.imaging import srgb
from rig.imaging.contrast import shrink
from rig.imaging.lens import sensor_places_px, undistort, undistort_shrunk

CELL_PX = 32
NOISE_NODES = 13, 9
GREY_NOISE = np.array([0.299, 0.587, 0.114]) ** 2 * (4, 2, 4)
"""What red, green and blue add to the variance of grey: each one's weight squared, over its share of the pixels."""


@dataclass(frozen=True)
class Raw:
    light: Light
    mosaic: U16
    exposure_us: float
    drive: float

    @property
    def dose(self) -> float:
        """Lamp light gathered, in microseconds of one arm at full drive."""
        return self.exposure_us * self.drive * (len(ARMS) if self.light is Light.A else 1)


@dataclass(frozen=True)
class Darkroom:
    sensor: Sensor
    calibration: Calibration
    dark: Raw
    """It has a single arm's exposure, and every frame is brought to the dose that such an arm gives."""

    def grey(self, raw: Raw, out: U16) -> None:
        undistort(self.grey_on_sensor(raw), self.calibration.lens, out)

    def grey_on_sensor(self, raw: Raw) -> U16:
        """With the lens's distortion left in."""
        return cv2.cvtColor(self._level(raw), cv2.COLOR_BayerRGGB2GRAY)

    def colour(self, raw: Raw) -> U8:
        return undistort(srgb.to_srgb(self._colour_on_sensor(raw)), self.calibration.lens)

    def overview(self, raw: Raw) -> U8:
        shrunk = overview_shrink(*raw.mosaic.shape)
        small = srgb.to_srgb(shrink(self._colour_on_sensor(raw), shrunk))
        return undistort_shrunk(small, self.calibration.lens, shrunk)

    def noise(self, raw: Raw, noise: Noise) -> FrameNoise:
        """Of the grey frame, on a grey surface. Red and blue have fewer electrons than green, and so add more."""
        lens, (red, blue) = self.calibration.lens, self.calibration.white_balance
        shot, read = (GREY_NOISE @ np.array([red, 1, blue]) ** power for power in (1, 2))
        x, y = np.moveaxis(node_places_px((lens.width_px, lens.height_px), NOISE_NODES).astype(int), -1, 0)
        sensor_px = np.stack([places[y, x] for places in sensor_places_px(lens)], -1).astype(float)
        levels_per_count = self._levels_per_count(raw) / flat_field(self.calibration, raw.light, sensor_px)
        ambient = raw.exposure_us / self.dark.exposure_us
        daylight_e = max(0, self.dark.mosaic[::32, 1::32].mean() - self.sensor.black_level) * noise.electrons_per_count
        floor_e2 = read * noise.floor_e2 * (1 + ambient**2) + shot * daylight_e * ambient * (1 + ambient)
        return FrameNoise(
            levels_per_electron=(shot * levels_per_count / noise.electrons_per_count).round(3).tolist(),
            floor_e2=round(floor_e2 / shot**2, 1),
        )

    def _levels_per_count(self, raw: Raw) -> float:
        """Before the flat field."""
        return self.dark.exposure_us / raw.dose * srgb.WHITE / (self.sensor.white_level - self.sensor.black_level)

    def _colour_on_sensor(self, raw: Raw) -> U16:
        return cv2.cvtColor(self._level(raw), cv2.COLOR_BayerRGGB2RGB)  # Not BayerRG2RGB, which swaps red and blue.

    def _level(self, raw: Raw) -> U16:
        gains = _flattening(self.calibration, raw.light) * np.float32(self._levels_per_count(raw))
        ambient = raw.exposure_us / self.dark.exposure_us
        black = self.sensor.black_level * (1 - ambient)
        level = np.empty_like(raw.mosaic)
        spread(
            lambda rows: _level(raw.mosaic, self.dark.mosaic, ambient, black, gains, rows.start, rows.stop, level),
            bands(len(level)),
        )
        return level


def flat_field(calibration: Calibration, light: Light, sensor_px: Floats) -> Floats:
    """How bright a plain surface is at places on the sensor, against a standard arm at the centre."""
    lens = calibration.lens
    rays = cv2.undistortPoints(sensor_px.reshape(-1, 1, 2), lens.matrix(), lens.coefficients()).reshape(sensor_px.shape)
    places = rays * calibration.distance_mm
    each = [
        lamp.strength * lamp.beam.irradiance(arm, lamp.position_mm, places) * _uneven(lamp, lens, sensor_px)
        for arm, lamp in zip(ARMS, calibration.lamps, strict=True)
        if light in (arm, Light.A)
    ]
    field: Floats = np.mean(each, axis=0) * (1 + (rays**2).sum(-1)) ** (-calibration.vignetting / 2)
    return field


def _uneven(lamp: Lamp, lens: Lens, sensor_px: Floats) -> Floats:
    cells = np.array(lamp.unevenness, np.float32)
    x, y = np.moveaxis((sensor_px + 0.5) / (lens.width_px, lens.height_px) * cells.shape[::-1] - 0.5, -1, 0).astype(
        np.float32
    )
    return cv2.remap(cells, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


@lru_cache(maxsize=5)
def _flattening(calibration: Calibration, light: Light) -> Floats:
    """Gains for even and for odd rows, white balance included: 2 x a row for each cell x width."""
    width, height = calibration.lens.width_px, calibration.lens.height_px
    xs, ys = (CELL_PX * np.arange(side // CELL_PX + 2.0) for side in (width, height))
    coarse = 1 / flat_field(calibration, light, np.stack(np.meshgrid(xs, ys), -1))
    gains = np.stack([np.interp(np.arange(width), xs, row) for row in coarse])
    red, blue = calibration.white_balance
    return np.stack([gains * np.tile(pair, width // 2) for pair in ((red, 1), (1, blue))]).astype(np.float32)


@compiled
def _level(
    mosaic: U16, dark: U16, ambient: float, black: float, gains: Floats, top: int, bottom: int, out: U16
) -> None:
    for y in range(top, bottom):
        upper, lower = gains[y % 2, y // CELL_PX], gains[y % 2, y // CELL_PX + 1]
        share = np.float32(y % CELL_PX / CELL_PX)
        for x in range(mosaic.shape[1]):
            lamps = np.float32(mosaic[y, x]) - np.float32(ambient) * np.float32(dark[y, x]) - np.float32(black)
            value = lamps * (upper[x] + share * (lower[x] - upper[x])) + np.float32(0.5)
            out[y, x] = min(max(value, np.float32(0)), np.float32(65535))
