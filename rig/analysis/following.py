"""Carrying courses on past their tips."""

import numpy as np
from scipy.spatial import KDTree

from rig.core.arrays import Floats
from rig.measure.centring import centred
from rig.measure.lines import Course
from rig.measure.scales import SHRINKS, Scales, shrunk_points, whole_points
from rig.measure.section_model import WIDEST_PX
from rig.measure.sections import Blur
from rig.trace.follow import STRIDE_PX, onward

TIP_STATIONS = 24
FEWEST_STRIDES = 3
"""Grain can look like the line for a stride or two."""
TAKEN_PX = 2
"""Following stops this near to the lips of a known line."""


def followed(scales: Scales, courses: list[Course], blur: Blur) -> list[Course]:
    """A model may lose a crack in a stain, where its own profile can still be followed."""
    if not courses:
        return []
    places = KDTree(np.concatenate([each.points for each in courses]))
    widths_px = np.concatenate([each.widths_px for each in courses])

    def is_taken(place_px: Floats) -> bool:
        away_px, nearest = places.query(place_px)
        return bool(away_px < min(widths_px[nearest] / 2 + TAKEN_PX, STRIDE_PX - 1))  # Its own tip is a stride back.

    def extended(course: Course) -> Course:
        """At its last point."""
        tip = course.points[-TIP_STATIONS:]
        width_px = float(np.median(course.widths_px[-TIP_STATIONS:]))
        shrunk = next((each for each in SHRINKS if width_px < WIDEST_PX * each), SHRINKS[-1])
        line, planes = shrunk_points(course.points[-TIP_STATIONS * shrunk :], shrunk), scales.planes(shrunk)
        ahead = onward(planes, line, width_px / shrunk, lambda place: is_taken(whole_points(place, shrunk)))
        if len(ahead) < FEWEST_STRIDES:
            return course
        points, widths_px = centred(scales, np.concatenate([tip, whole_points(ahead, shrunk)]), blur)
        return Course(
            np.concatenate([course.points[:-TIP_STATIONS], points]),
            np.concatenate([course.widths_px[:-TIP_STATIONS], widths_px]),
            course.believed,
        )

    return [extended(extended(course.reversed()).reversed()) for course in courses]
