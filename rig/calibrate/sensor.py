"""The sensor's black level and noise, by photon transfer: a count of electrons has its mean for its variance."""

from collections.abc import Callable

import numpy as np

from rig.capture.plan import Shot
from rig.core.arrays import U16, Floats
from rig.core.calibration import ROUNDING_VARIANCE, Noise
from rig.core.errors import InputError
from rig.core.lights import Light
from rig.core.profile import Profile
from rig.imaging.raw import Raw

SHARES_OF_E50 = 1 / 32, 1
"""The dim pair shows the read noise, even of a camera that cuts off what is below black."""
CELLS = 8
"""Along each side. One arm's light falls off across the frame, so its cells give a whole range of levels."""
MOST_CLIPPED = 0.01
"""Of a cell's pixels. More would hide some of its noise."""
MOST_SAMPLES = 500
"""Along each side of the frame."""
NOT_NOISE = (
    "The frames do not differ as a sensor's noise does. Keep the rig still and its shroud closed, and try again."
)


def measure_black_level(profile: Profile, take: Callable[[Shot], Raw]) -> int:
    """The shortest exposure gathers next to no daylight."""
    return round(float(np.median(_greens(take(Shot(Light.DARK, profile.metering.shortest_us)).mosaic))))


def measure_sensor(profile: Profile, e50_us: float, take: Callable[[Shot], Raw]) -> tuple[int, Noise]:
    """The black level and the noise. Each shot is taken twice, since only noise differs between the two."""
    shortest_us = profile.metering.shortest_us
    shots = [Shot(Light.DARK, shortest_us), *(Shot(Light.R, max(shortest_us, e50_us * x)) for x in SHARES_OF_E50)]
    pairs = [np.stack([_greens(take(shot).mosaic) for _ in range(2)]) for shot in shots]
    black_level = measure_black_level(profile, take)
    means, variances = np.concatenate([_cells(pair, profile.sensor.white_level) for pair in pairs], axis=1)
    if len(means) < CELLS**2:
        raise InputError(NOT_NOISE)
    # A variance is known to a share of itself.
    counts_per_e, floor = np.polyfit(means - black_level, variances, 1, w=1 / variances).tolist()
    if counts_per_e <= 0:
        raise InputError(NOT_NOISE)
    noise = Noise(
        gain_db=profile.camera.gain_db,
        electrons_per_count=round(1 / counts_per_e, 4),
        read_noise_e=round(max(floor - ROUNDING_VARIANCE, 0) ** 0.5 / counts_per_e, 2),
    )
    return black_level, noise


def _greens(mosaic: U16) -> Floats:
    down, across = (2 * -(-side // (2 * MOST_SAMPLES)) for side in mosaic.shape)
    return mosaic[::down, 1::across].astype(np.float32)


def _cells(pair: Floats, white_level: int) -> Floats:
    """The mean and the variance of each cell that shows its noise: 2 x cells."""
    found = []
    for band in np.array_split(pair, CELLS, axis=1):
        for cell in np.array_split(band, CELLS, axis=2):
            # Pulsed lamps change whole rows, so each pixel is set against its neighbour. That is four noises in all.
            variance = np.mean(np.diff(cell[0] - cell[1], axis=1) ** 2) / 4
            if variance > 0 and np.mean((cell == 0) | (cell >= white_level)) < MOST_CLIPPED:
                found.append((cell.mean(), variance))
    return np.reshape(found, (-1, 2)).T
