"""One visit's sightings of a defect as one thing: its sizes, its grade, and its shape on the sheet."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import shapely

from rig.core import polylines
from rig.core.arrays import Mask, Points
from rig.core.findings import Entry, Grade, Sizes
from rig.core.review import VALUES, Review
from rig.judge.entries import width_order, worst_of
from rig.judge.grades import LEAVES_FRAME, Grader
from rig.judge.words import words_on
from rig.survey.frames import DRAWN_MM, Shape, Sighting
from rig.survey.register import Register
from rig.survey.views import InScan

WIDTH = "width_mm", "width_uncertainty_mm", "max_width_mm", "max_width_uncertainty_mm", "width_is_lower_bound"
DEPTH = "depth_mm", "depth_uncertainty_mm", "depth_is_lower_bound"
SMOOTH_MM = 0.2
"""Lines on a sheet are simplified by this much."""


@dataclass(frozen=True)
class Whole:
    register: Register
    sightings: list[Sighting]

    @cached_property
    def fresh(self) -> dict[Sighting, Mask]:
        """The points of each that count, since no other has shown them. A picture with no scale measures none."""
        among = [each for each in self.sightings if each.frame.scan.mm_per_px] or self.sightings
        return {each: self.register.not_shown_before(each, among) for each in self.sightings}

    @property
    def is_partly_unscaled(self) -> bool:
        """Whether it is measured, but runs on where only a picture with no scale shows it."""
        scaled = [each for each in self.sightings if each.frame.scan.mm_per_px]
        return bool(scaled) and not all(
            self.register.is_shown_as(each, scaled) for each in self.sightings if each not in scaled
        )

    @cached_property
    def words(self) -> dict[str, tuple[Sighting, Review]]:
        """For each value that a person gave, the last word in any of the frames."""
        given = []
        for each in self.sightings:
            if each.entry.set_by:
                said = words_on(each.frame.scan.reviews, each.frame.scan.splits)
                sources = [
                    item for member in each.entry.members if member in said for item in said[member].sources.items()
                ]
                given += [(name, each, review) for name, review in sources]
        given.sort(key=lambda word: word[2].time_s)
        last = {name: (each, review) for name, each, review in given}
        return {name: last[name] for name in VALUES if name in last}

    def said(self, name: str) -> Any:
        return getattr(self.words[name][1], name) if name in self.words else None

    @cached_property
    def deciding(self) -> list[Sighting]:
        """A word on one frame says nothing of what only another shows."""
        return [each for each in self.sightings if not self.register.is_spoken_for(each, self.sightings)]

    @cached_property
    def worst(self) -> Sighting:
        """The one that sets its grade, and whose picture shows it best."""
        return max(self.deciding, key=lambda each: _urgency(each.entry))

    @property
    def shown_best(self) -> InScan:
        return InScan(scan=self.worst.frame.id, entry=self.worst.entry.id)

    @cached_property
    def sizes(self) -> Sizes:
        widest, deepest = self._with_most("max_width_mm"), self._with_most("depth_mm")
        across_mm = self._with_most("across_mm").across_mm
        if across_mm and len(self.sightings) > 1 and "across_mm" not in self.words and self.shape_mm is not None:
            corners = shapely.get_coordinates(self.shape_mm.convex_hull)
            across_mm = max(across_mm, round(float(np.linalg.norm(corners[:, None] - corners, axis=-1).max()), 1))
        spacings_mm = [each.entry.spacing_mm for each in self.sightings if each.entry.spacing_mm]
        return Sizes(
            **{name: getattr(widest, name) for name in WIDTH},
            **{name: getattr(deepest, name) for name in DEPTH},
            length_mm=self._total("length_mm"),
            area_mm2=self._total("area_mm2"),
            volume_mm3=None if "depth_mm" in self.words else self._total("volume_mm3"),
            step_mm=self._with_most("step_mm").step_mm,
            across_mm=across_mm,
            spacing_mm=min(spacings_mm, default=None),
        )

    def grade(self, grader: Grader) -> Grade | None:
        grade = self.worst.entry.grade
        if grade and self.worst.entry.kind == "spall" and len(self.sightings) > 1 and "grade" not in self.words:
            # Only as a whole may it be wide enough for a worse one.
            grade = worst_of([grade, grader.grade(self.worst.entry.model_copy(update=dict(self.sizes)), None)])
        if not grade:
            return None
        cautions = [caution for caution in grade.cautions if caution != LEAVES_FRAME]
        return grade.model_copy(update={"cautions": tuple(cautions)})

    @cached_property
    def runs_on(self) -> bool:
        """Whether it reaches an edge beyond which no frame has looked."""
        for each in self.sightings:
            if each.entry.leaves_frame:
                margin_px = polylines.EDGE_PX if each.is_line else 2 * each.reach_px
                at_edge = ~polylines.within(each.points, *each.frame.size_px, margin_px)
                if not at_edge.any() or (at_edge & ~self.register.covered_by(each, self.register.visit_of(each))).any():
                    return True
        return False

    @cached_property
    def on_sheet(self) -> list[Sighting]:
        """Those that lie on one sheet with the first that has a scale."""
        sheet_of = self.register.layout.sheet_of
        placed = [each for each in self.sightings if each.frame in sheet_of]
        return [each for each in placed if sheet_of[each.frame] is sheet_of[placed[0].frame]]

    @cached_property
    def shape_mm(self) -> Shape | None:
        place = self.register.layout.place
        if not self.on_sheet:
            return None
        if not any(each.is_line for each in self.on_sheet):
            return shapely.union_all(
                [shapely.transform(each.shape, partial(place, each.frame)) for each in self.on_sheet]
            )
        runs: list[Points] = []
        for each in (each for each in self.on_sheet if each.is_line):
            masks = np.split(self.fresh[each], np.cumsum([len(line) for line in each.lines])[:-1])
            for line, mask in zip(each.lines, masks, strict=True):
                for run in (run for run in polylines.runs(mask) if run.stop - run.start > 1):
                    _carry_on(runs, place(each.frame, line[run]))
        runs.sort(key=polylines.length, reverse=True)
        return shapely.MultiLineString(runs).simplify(SMOOTH_MM, preserve_topology=False)

    def lines_mm(self) -> list[Points]:
        parts = [] if self.shape_mm is None else shapely.get_parts(self.shape_mm)
        return [shapely.get_coordinates(getattr(part, "exterior", part)) for part in parts]

    def _with_most(self, size: str) -> Entry:
        return max((each.entry for each in self.deciding), key=lambda entry: getattr(entry, size) or 0)

    def _total(self, size: str) -> float | None:
        parts = [(getattr(each.entry, size), each.shares[fresh].sum()) for each, fresh in self.fresh.items()]
        known = [value * share for value, share in parts if value is not None]
        # No frame shows more than the whole.
        return round(float(max(sum(known), *(value or 0 for value, _ in parts))), 1) if known else None


def _urgency(entry: Entry) -> tuple[float, ...]:
    return entry.grade.rank if entry.grade else -1, *width_order(entry), entry.depth_mm or 0, entry.area_mm2 or 0


def _carry_on(runs: list[Points], new: Points) -> None:
    """A stretch that starts where another ends makes one line with it."""
    for index, old in enumerate(runs):
        for first, second in ((old, new), (old, new[::-1]), (new, old), (new[::-1], old)):
            if abs(complex(*(first[-1] - second[0]))) <= DRAWN_MM:
                del runs[index]
                _carry_on(runs, np.concatenate([first, second]))
                return
    runs.append(new)
