"""Where the light was more than the sensor or the file could hold."""

import numpy as np

from rig.core.arrays import Floats, Mask
from rig.core.calibration import Lens
from rig.core.profile import Sensor
from rig.imaging.grid import Grid
from rig.imaging.lens import sensor_places_px
from rig.imaging.raw import Raw
from rig.imaging.srgb import WHITE

CLIPPED = "The picture is clipped to white. Shade the surface or lower the exposure, and capture again."
FULL = 0.98
"""Of the range. A codec or the sensor's own knee keeps a clipped value a little under it."""


def clipped_in(light: Floats) -> Mask:
    """Of a grid's means: lamps x rows x columns. A photo has one lamp."""
    return np.asarray(light[:4] > FULL * WHITE)


def clipped_on_sensor(raw: Raw, sensor: Sensor, lens: Lens, grid: Grid) -> Mask:
    """In cells of the undistorted frame. The flat field hides this, by dimming what was brightest."""
    x, y = (grid.samples(each).astype(int) for each in sensor_places_px(lens))
    greens = raw.mosaic[y.clip(0, sensor.height_px - 1) & ~1, x.clip(0, sensor.width_px - 1) | 1]
    return grid.mostly(greens > FULL * sensor.white_level)


def clipped_cells(under_lamps: Mask) -> Mask:
    """Three lamps are enough, so the glare of one on a glossy surface hides nothing."""
    return np.asarray(under_lamps.sum(axis=0) >= min(2, len(under_lamps)))
