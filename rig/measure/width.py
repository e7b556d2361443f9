"""From a noisy width at every point of a line to its typical width and its widest stretch."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

from rig.core.arrays import Floats, Mask
from rig.measure.profiles import STATION_PX
from rig.measure.sections import Sections

CHIP_STATIONS = 61
"""About 13 mm at the rig's scale. A bughole or a chip spoils less than half of this."""
END_STATIONS = 15
LOCAL_SHARE = 0.35
"""Of a width's uncertainty, as a standard error that changes when the crack turns or its lips do."""
MAD_TO_SIGMA = 1.48


@dataclass(frozen=True)
class Estimate:
    px: float
    uncertainty_px: float
    """A 95% half-interval."""


@dataclass(frozen=True)
class Width:
    along_px: Floats
    """At each point, leaving out bugholes and chips."""
    median: Estimate
    widest: Estimate
    widest_at: int


def width_of(widths_px: Floats, sections: Sections, clear: Mask) -> Width:
    """`clear` marks the points at which both lips are in sight, and no other line is near."""
    stations = np.arange(len(clear))
    bridged = np.interp(stations, stations[clear], widths_px[clear])
    ends = np.median(widths_px[clear][:END_STATIONS]), np.median(widths_px[clear][-END_STATIONS:])
    padded = np.pad(bridged, CHIP_STATIONS, constant_values=ends)
    steady = median_filter(padded, CHIP_STATIONS)[CHIP_STATIONS:-CHIP_STATIONS]
    uncertainties_px = np.interp(stations, stations[clear], sections.width_uncertainties_px[clear])

    median = Estimate(float(np.median(widths_px[clear])), float(np.median(uncertainties_px[clear])))
    stretch = _widest_stretch(bridged, steady, uncertainties_px, round(np.median(sections.stretches_px) / STATION_PX))
    widest = Estimate(float(np.median(bridged[stretch])), float(np.median(uncertainties_px[stretch])))
    widest_at = stretch.start + int(steady[stretch].argmax())
    if widest.px < median.px:
        widest = median
    # A place that reads wider still was too doubtful to count, and must not come back in a plot or under a finger.
    return Width(np.minimum(steady, widest.px + widest.uncertainty_px / 2), median, widest, widest_at)


def _widest_stretch(widths_px: Floats, steady_px: Floats, uncertainties_px: Floats, apart: int) -> slice:
    """The stretch, of any length, that is widest once luck is allowed for. Points `apart` have their own noise.

    The plain maximum would grow with the length of an even crack. Here its longest stretches win, and their noise
    is small, while a real swelling wins by more than luck.
    """
    count = len(widths_px)
    if count <= 2 * apart:
        return slice(0, count)
    # Second differences, so that a taper does not count as noise.
    bends = widths_px[apart:-apart] - (widths_px[: -2 * apart] + widths_px[2 * apart :]) / 2
    noise_px = MAD_TO_SIGMA * np.median(abs(bends)) / np.sqrt(1.5)
    offers = []
    for length in np.unique(np.geomspace(apart, count, 8).round().astype(int)).tolist():
        means_px, doubts_px = (
            uniform_filter1d(each, length, origin=-(length // 2))[: count - length + 1]
            for each in (steady_px, uncertainties_px)
        )
        errors_px = np.hypot(noise_px, LOCAL_SHARE * doubts_px) * np.sqrt(apart / length)
        worths_px = means_px - errors_px * (1 + np.sqrt(np.log(count / length)))
        offers.append((worths_px.max(), int(worths_px.argmax()), length))
    _, first, length = max(offers)
    return slice(first, first + length)
