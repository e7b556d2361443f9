"""From lines that were found in different ways to one course for each thing on the surface."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from rig.analysis.gaps import SHORT_GAP_SHARE, shortest_band_px
from rig.core import polylines
from rig.core.arrays import Floats, Points
from rig.core.cores import spread
from rig.measure.lines import Course
from rig.measure.profiles import STATION_PX
from rig.measure.scales import SHRINKS, Scales, shrunk_points, whole_points
from rig.measure.section_model import WIDEST_PX
from rig.measure.sections import Blur, centred
from rig.trace.follow import STRIDE_PX, onward
from rig.trace.stitch import stitch

SAME_PX = 2
"""A line that keeps within this of another's lips is that other."""
SHORTEST_PX = 30
"""Of a stretch that two lines share, or of what is left of one without it. Less is a crossing, or a scrap."""
LONGEST_JOIN_PX = 30
SCRAP_SHARE = 0.75
NESTED_SHARE = 0.25
"""A line that a model believes and is so much narrower than another is a crack in that one's floor or shade."""
TIP_STATIONS = 24
FEWEST_STRIDES = 3
"""Grain can look like the line for a stride or two."""


def courses_of(scales: Scales, believed: list[Points], others: list[Points], blur: Blur) -> list[Course]:
    """The `believed` lines are those that a model or the tracer vouches for."""
    lines = [(line, True) for line in believed] + [(line, False) for line in others]
    courses = spread(lambda pair: Course(*centred(scales, pair[0], blur), believed=pair[1]), lines)
    distinct = _distinct(sorted(courses, key=_standing, reverse=True))
    followed = _followed(scales, distinct, blur)
    if others or any(len(new.points) != len(old.points) for new, old in zip(followed, distinct, strict=True)):
        distinct = _joined(_distinct(followed))
    vouched = [course.points for course in courses if course.believed]
    distinct.sort(key=lambda course: -len(course.points))
    distinct = [
        course if course.believed else replace(course, believed=_shares(course, vouched)) for course in distinct
    ]
    # What is left of a band beside the lines that account for the rest of it is no long band.
    shortest_px = shortest_band_px(scales.stack) * SHORT_GAP_SHARE * SCRAP_SHARE
    return [course for course in distinct if course.believed or len(course.points) * STATION_PX >= shortest_px]


def _standing(course: Course) -> float:
    """Of two courses in one place the larger is kept, but one that is vouched for counts double."""
    return len(course.points) * float(np.median(course.widths_px)) * (2 if course.believed else 1)


def _distinct(courses: list[Course]) -> list[Course]:
    """Both walls of a wide gap may have been traced. Each course loses the stretches that an earlier one has."""
    if not courses:
        return []
    points, counts = np.concatenate([each.points for each in courses]), [len(each.points) for each in courses]
    widths_px, owner = np.concatenate([each.widths_px for each in courses]), np.repeat(range(len(courses)), counts)
    one, other = polylines.close_pairs(points, widths_px / 2 + SAME_PX)
    crossed_px = np.zeros(len(points))
    is_doubling_back = (other - one) * STATION_PX > SHORTEST_PX + 2 * widths_px[one]  # Up one wall, and down the other.
    earlier = (owner[one] < owner[other]) | ((owner[one] == owner[other]) & is_doubling_back)
    believed = np.repeat([each.believed for each in courses], counts)
    earlier &= ~believed[other] | (widths_px[other] > NESTED_SHARE * widths_px[one])
    np.maximum.at(crossed_px, other[earlier], widths_px[one[earlier]])

    kept = []
    for course, under_px in zip(courses, np.split(crossed_px, np.cumsum(counts)[:-1]), strict=True):
        own = np.ones(len(under_px), bool)
        for run in polylines.runs(under_px > 0):
            own[run] = (run.stop - run.start) * STATION_PX < min(
                SHORTEST_PX + 2 * under_px[run].max(), len(own) * STATION_PX / 2
            )
        pieces = [run for run in polylines.runs(own) if own.all() or (run.stop - run.start) * STATION_PX >= SHORTEST_PX]
        kept += [Course(course.points[run], course.widths_px[run], course.believed) for run in pieces]
    return kept


def _followed(scales: Scales, courses: list[Course], blur: Blur) -> list[Course]:
    """A model may lose a crack in a stain, where its own profile can still be followed."""
    if not courses:
        return []
    places = KDTree(np.concatenate([each.points for each in courses]))
    widths_px = np.concatenate([each.widths_px for each in courses])

    def is_taken(place_px: Floats) -> bool:
        away_px, nearest = places.query(place_px)
        return bool(away_px < min(widths_px[nearest] / 2 + SAME_PX, STRIDE_PX * 0.9))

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


def _joined(courses: list[Course]) -> list[Course]:
    """A crack that opens wide is seen by the models at its narrow ends, and by its shadow between them."""
    if len(courses) < 2:
        return courses
    places = KDTree(np.concatenate([each.points for each in courses]))
    widths_px = np.concatenate([each.widths_px for each in courses])
    believed = np.concatenate([np.full(len(each.points), each.believed) for each in courses])
    joined = []
    for line in stitch([each.points for each in courses], None, LONGEST_JOIN_PX):
        points = polylines.resample(line, STATION_PX)
        nearest = places.query(points)[1]
        joined.append(Course(points, widths_px[nearest], bool(believed[nearest].any())))
    return joined


def _shares(course: Course, lines: list[Points]) -> bool:
    """Whether a good part of it runs along these lines."""
    shared = polylines.distances_to(course.points, lines) < course.widths_px / 2 + SAME_PX
    return bool(shared.mean() > 1 / 3)
