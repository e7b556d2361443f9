"""Moving a traced line to the middle of what it follows."""

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

from rig.core import polylines
from rig.core.arrays import Floats, Points
from rig.measure.profiles import STATION_PX, normals_of, shifts_to_the_dark
from rig.measure.scales import Scales
from rig.measure.section_model import WIDEST_PX, Shape
from rig.measure.sections import Blur, Sections, sections_along

STEADY_SHIFT_STATIONS = 17
"""One stretch. The sections know nothing finer."""
REACH_SHARE, REACH_PX = 0.7, 4.5
"""How far from a line its own darkness may lie: a share of its width, and the blur."""
SMOOTH_STATIONS, SMOOTH_STATIONS_PER_PX = 0.8, 0.1
"""A wide crack cannot turn within its own width, so its course is smoothed more."""


def centred(scales: Scales, line: Points, blur: Blur) -> tuple[Points, Floats]:
    """Its new points, `STATION_PX` apart, and about how wide it is at each."""
    points = polylines.resample(line, STATION_PX)
    rough = sections_along(scales, points, np.ones(len(points), bool), blur)
    widths_px = median_filter(rough.widths_px, STEADY_SHIFT_STATIONS, mode="nearest")
    moved = onto_middle(points, rough)
    # The fine bends of a narrow line would smear its profiles. Its own darkness shows them.
    normals = normals_of(moved, 2)
    reach_px = (REACH_SHARE * widths_px + abs(rough.steps_px) + REACH_PX).clip(max=WIDEST_PX)
    shifts_px = shifts_to_the_dark(scales.planes(1), moved, normals, reach_px)
    is_dark = np.median(rough.tones) < 1 or np.exp(rough.log_chances[:, Shape.GAP]).mean() > 1 / 2
    shifts_px *= is_dark & (widths_px < WIDEST_PX)
    moved = polylines.smooth(
        moved + shifts_px[:, None] * normals, SMOOTH_STATIONS + SMOOTH_STATIONS_PER_PX * np.median(widths_px)
    )
    moved = moved.clip(0, (scales.stack.width_px - 1, scales.stack.height_px - 1))
    even, along = polylines.resample(moved, STATION_PX), polylines.distances_along(moved)
    return even, np.interp(np.linspace(0, along[-1], len(even)), along, widths_px)


def onto_middle(points: Points, sections: Sections) -> Points:
    span = max(2, float(np.median(sections.widths_px)) / STATION_PX / 2)
    shifts_px = median_filter(sections.offsets_px, STEADY_SHIFT_STATIONS, mode="nearest")
    return np.asarray(points + uniform_filter1d(shifts_px, STEADY_SHIFT_STATIONS)[:, None] * normals_of(points, span))
