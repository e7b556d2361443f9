"""From lines that were found in different ways to one course for each thing on the surface."""

from dataclasses import replace
from itertools import compress

import numpy as np
from scipy.spatial import KDTree

from rig.analysis.following import followed
from rig.analysis.gaps import shortest_band_px
from rig.core import polylines
from rig.core.arrays import Points
from rig.core.cores import spread
from rig.measure.centring import centred
from rig.measure.lines import Course
from rig.measure.profiles import STATION_PX
from rig.measure.scales import Scales
from rig.measure.section_model import WIDEST_PX
from rig.measure.sections import Blur
from rig.trace.stitch import stitch

SAME_PX = 2
"""A line that keeps within this of another's lips is that other."""
SHORTEST_PX = 30
"""Of a stretch that two lines share, or of what is left of one without it. Less is a crossing, or a scrap."""
LONGEST_JOIN_PX = 30
SCRAP_SHARE = 0.4
"""Of the length of a band. What is left of one beside the lines that account for the rest is no band."""
NESTED_SHARE = 0.25
"""A line that a model believes and is so much narrower than another is a crack in that one's floor or shade."""


def courses_of(
    scales: Scales, believed: list[Points], others: list[Points], blur: Blur, follow: bool = True
) -> list[Course]:
    """Longest first. The `believed` lines are those that a model or the tracer vouches for."""
    lines = [(line, True) for line in believed] + [(line, False) for line in others]
    courses = spread(lambda pair: Course(*centred(scales, pair[0], blur), believed=pair[1]), lines)
    distinct = _distinct(sorted(courses, key=_standing, reverse=True))
    longer = followed(scales, distinct, blur) if follow else distinct
    if others or any(len(new.points) != len(old.points) for new, old in zip(longer, distinct, strict=True)):
        distinct = _joined(_distinct(longer))
    vouched = KDTree(np.concatenate([np.empty((0, 2)), *(course.points for course in courses if course.believed)]))
    kept = []
    for course in sorted(distinct, key=lambda course: -len(course.points)):
        if course.believed or _shares(course, vouched):
            kept.append(replace(course, believed=True))
        elif len(course.points) * STATION_PX >= SCRAP_SHARE * shortest_band_px(scales.stack):
            kept.append(course)
    return kept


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
            crossing_px = min(SHORTEST_PX + 2 * under_px[run].max(), len(own) * STATION_PX / 2)
            own[run] = (run.stop - run.start) * STATION_PX < crossing_px
        pieces = [run for run in polylines.runs(own) if own.all() or (run.stop - run.start) * STATION_PX >= SHORTEST_PX]
        kept += [Course(course.points[run], course.widths_px[run], course.believed) for run in pieces]
    return kept


def _joined(courses: list[Course]) -> list[Course]:
    """A crack that opens wide is seen by the models at its narrow ends, and by its shadow between them."""
    # A narrow band is left alone, or a believed line would lend its credit to any chain of stains that it touches.
    joinable = [course.believed or np.median(course.widths_px) >= WIDEST_PX for course in courses]
    if sum(joinable) < 2:
        return courses
    joined = [course for course, is_joinable in zip(courses, joinable, strict=True) if not is_joinable]
    courses = list(compress(courses, joinable))
    places = KDTree(np.concatenate([each.points for each in courses]))
    widths_px = np.concatenate([each.widths_px for each in courses])
    believed = np.concatenate([np.full(len(each.points), each.believed) for each in courses])
    for line in stitch([each.points for each in courses], None, LONGEST_JOIN_PX):
        points = polylines.resample(line, STATION_PX)
        nearest = places.query(points)[1]
        joined.append(Course(points, widths_px[nearest], bool(believed[nearest].any())))
    return joined


def _shares(course: Course, places: KDTree) -> bool:
    """Whether a good part of it runs along these places."""
    shared = places.query(course.points)[0] < course.widths_px / 2 + SAME_PX
    return bool(shared.mean() > 1 / 3)
