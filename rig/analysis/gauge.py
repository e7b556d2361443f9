"""The width of the crack nearest one point, as a crack card would give it."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rig.analysis.courses import courses_of
from rig.analysis.coverage import Coverage, coverage_of
from rig.analysis.explain import LIKELY_GAP
from rig.core import polylines
from rig.core.arrays import Points
from rig.core.documents import Data
from rig.core.errors import InputError
from rig.core.observations import MeasuredCrack, Point
from rig.core.stack import Stack
from rig.measure.cracks import as_crack
from rig.measure.lines import measure_lines
from rig.measure.scales import Scales
from rig.measure.section_model import Shape
from rig.trace.strokes import darkest_stroke

REACH_PX = 40
"""From the point to the crack's nearer lip."""
SHORTEST_PX = 100
"""A stroke that cannot be followed for this far is grain or a pore."""
PLAIN = 0.8
"""The least chance that what was followed is a gap or a drawn line, and no chain of grains."""
NEARER_PX = 4
"""A line that is followed from the point must be this much nearer than a known crack to be read in its place."""


class Reading(Data):
    at: Point
    found_at: Point | None = None
    """On the crack's centre line. None, like all below, if no crack is within reach."""
    width_px: float | None = None
    width_mm: float | None = None
    width_uncertainty_mm: float | None = None
    width_is_lower_bound: bool = False
    relief: bool | None = None
    caution: str | None = None
    """Why the picture, or this part of it, cannot be judged."""


class Gauge:
    def __init__(self, stack: Stack, known: Sequence[MeasuredCrack] = ()) -> None:
        """`known` are the cracks that an analysis found in it. A point near one reads that crack's own profile."""
        self._stack, self._known, self._scales = stack, known, Scales(stack)

    def read(self, at: Point) -> Reading:
        stack = self._stack
        if not polylines.within(np.array(at), stack.width_px, stack.height_px):
            raise InputError(
                f"{at[0]:g},{at[1]:g} is outside the {stack.width_px}x{stack.height_px} image. Give X,Y within it."
            )
        known = self._nearest(at, self._known)
        if known and _away_px(known) < NEARER_PX + (known.width_px or 0) / 2:
            return known
        followed = self._nearest(at, self._followed_from(at))
        if known and not (followed and _away_px(followed) + NEARER_PX < _away_px(known)):
            return known
        return followed or Reading(at=at, caution=self._caution(at))

    def along(self, drawn: Points) -> MeasuredCrack | None:
        """The crack that a finger has followed, if there is one under most of its line."""
        line = polylines.resample(drawn)
        # A finger strays further than a tracer does, so the crack is also sought from the middle of the line.
        for cracks in (self._measured(line), self._followed_from(tuple(line[len(line) // 2]))):
            for crack in cracks:
                if polylines.follows(drawn, [np.array(crack.points)], REACH_PX):
                    return crack
        return None

    @cached_property
    def _coverage(self) -> Coverage:
        return coverage_of(self._stack)

    def _followed_from(self, at: Point) -> list[MeasuredCrack]:
        """The models pass over what is dead straight, such as a card's line. Under a finger it is still measured."""
        stroke = darkest_stroke(self._scales.planes(1), np.array(at), REACH_PX)
        return [] if stroke is None else self._measured(stroke)

    def _measured(self, stroke: Points) -> list[MeasuredCrack]:
        stack, blur = self._stack, self._coverage.blur_px_at
        courses = courses_of(self._scales, [stroke], [], blur)
        long = [course for course in courses if polylines.length(course.points) >= SHORTEST_PX]
        return [
            as_crack(stack, line, None if stack.is_photo else bool(line.chances[Shape.GAP] >= LIKELY_GAP))
            for line in measure_lines(self._scales, long, blur)
            if line.chances[[Shape.GAP, Shape.FLAT]].sum() >= PLAIN
        ]

    def _nearest(self, at: Point, cracks: Sequence[MeasuredCrack]) -> Reading | None:
        offers = []
        for crack in cracks:
            corners = np.array(crack.points)
            if not crack.widths_px:
                continue
            points = polylines.resample(corners)
            station = int(np.hypot(*(points - at).T).argmin())
            along = polylines.distances_along(corners)
            width_px = float(np.interp(station / (len(points) - 1), along / along[-1], crack.widths_px))
            away_px = float(np.hypot(*(points[station] - at)))
            if away_px <= REACH_PX + width_px / 2:
                offers.append((away_px, crack, points[station], width_px))
        if not offers:
            return None
        _, crack, place, width_px = min(offers, key=lambda offer: offer[0])
        width_mm = self._stack.mm(width_px)
        return Reading(
            at=at,
            found_at=polylines.as_points(place[None])[0],
            width_px=round(width_px, 3),
            width_mm=width_mm,
            width_uncertainty_mm=_uncertainty_mm(crack, width_mm),
            width_is_lower_bound=crack.width_is_lower_bound,
            relief=crack.relief,
            caution=self._caution(at),
        )

    def _caution(self, at: Point) -> str | None:
        if self._stack.fault or self._coverage.usable_at(np.array([at]))[0]:
            return self._stack.fault
        return "This point lies in a part of the frame that cannot be judged. Capture it again."


def _away_px(reading: Reading) -> float:
    return math.dist(reading.at, reading.found_at or reading.at)


def _uncertainty_mm(crack: MeasuredCrack, width_mm: float | None) -> float | None:
    """Between those of the crack's typical and its widest stretch."""
    if width_mm is None or crack.width_mm is None or crack.width_uncertainty_mm is None:
        return None
    widths_mm = crack.width_mm, crack.max_width_mm or crack.width_mm
    uncertainties_mm = crack.width_uncertainty_mm, crack.max_width_uncertainty_mm or crack.width_uncertainty_mm
    return round(float(np.interp(width_mm, widths_mm, uncertainties_mm)), 4)
