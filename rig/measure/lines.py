"""Traced lines, each with its cross-section all along it."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from rig.core import polylines
from rig.core.arrays import Floats, Mask, Points
from rig.core.cores import spread
from rig.measure.centring import onto_middle
from rig.measure.profiles import normals_of
from rig.measure.scales import Scales
from rig.measure.sections import Blur, Sections, sections_along
from rig.measure.width import Width, width_of

MARGIN_PX = 4
"""Of plain surface that a profile needs beyond each lip."""
FEWEST_CLEAR_STATIONS = 5


@dataclass(frozen=True)
class Course:
    """Where a line runs, and about how wide it is at each of its points, which are `STATION_PX` apart."""

    points: Points
    widths_px: Floats
    believed: bool
    """Whether a model or the tracer vouches for it."""

    def reversed(self) -> "Course":
        return Course(self.points[::-1], self.widths_px[::-1], self.believed)


@dataclass(frozen=True)
class Line:
    points: Points
    believed: bool
    sections: Sections
    clear: Mask
    """Where it is measured: away from other lines, and from the frame's edge if it can be."""
    in_sight: Mask
    """Where both lips are inside the frame."""
    foreshortening: Floats
    """How much larger than the frame's scale says it truly is, across each point."""

    @cached_property
    def width(self) -> Width:
        uncertainties_px = self.sections.width_uncertainties_px * self.foreshortening
        sections = replace(self.sections, width_uncertainties_px=uncertainties_px)
        return width_of(self.sections.widths_px * self.foreshortening, sections, self.clear)

    @cached_property
    def chances(self) -> Floats:
        """Of each shape, over the whole line."""
        return np.asarray(np.exp(self.sections.log_chances[self.clear]).mean(axis=0))

    @property
    def step_px(self) -> float:
        return abs(float(np.median(self.sections.steps_px[self.clear])))

    @property
    def tone(self) -> float:
        return float(np.median(self.sections.tones[self.clear]))

    def part(self, run: slice) -> "Line":
        sections = Sections(*(getattr(self.sections, each.name)[run] for each in fields(Sections)))
        clear = self.clear[run] if self.clear[run].any() else ~self.clear[run]
        return Line(self.points[run], self.believed, sections, clear, self.in_sight[run], self.foreshortening[run])

    def measured_at(self, chosen: Mask) -> "Line":
        """With only these of its clear points left to measure by, if that leaves any."""
        return replace(self, clear=self.clear & chosen) if (self.clear & chosen).any() else self

    def outline(self, margin_px: float) -> Points:
        outward = normals_of(self.points, 4) * (self.width.along_px[:, None] / 2 + margin_px)
        return np.concatenate([self.points + outward, (self.points - outward)[::-1]])


def measure_lines(scales: Scales, courses: list[Course], blur: Blur) -> list[Line]:
    stack = scales.stack

    def measure(pair: tuple[Course, Mask]) -> Line:
        course, alone = pair
        normals = normals_of(course.points, 2)
        to_lip = normals * (course.widths_px[:, None] / 2 + MARGIN_PX)
        near, far = (
            polylines.within(course.points + side * to_lip, stack.width_px, stack.height_px) for side in (-1, 1)
        )
        in_sight = near & far
        choices = alone & in_sight, in_sight, np.ones_like(alone)
        clear = next(each for each in choices if each.sum() >= min(FEWEST_CLEAR_STATIONS, len(each)))
        sections = sections_along(scales, course.points, clear, blur)
        points = onto_middle(course.points, sections).clip(0, (stack.width_px - 1, stack.height_px - 1))
        return Line(points, course.believed, sections, clear, in_sight, stack.viewpoint.stretch(points, normals)[1])

    return spread(measure, zip(courses, _alone(courses), strict=True))


def _alone(courses: list[Course]) -> list[Mask]:
    """For each line, the points whose profiles do not run into another."""
    if not courses:
        return []
    points, counts = np.concatenate([each.points for each in courses]), [len(each.points) for each in courses]
    owner = np.repeat(np.arange(len(courses)), counts)
    one, other = polylines.close_pairs(points, np.concatenate([each.widths_px for each in courses]) / 2 + 2 * MARGIN_PX)
    alone = np.ones(len(points), bool)
    alone[other[owner[one] != owner[other]]] = False
    return np.split(alone, np.cumsum(counts)[:-1])
