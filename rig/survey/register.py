"""Which sightings are one physical defect, within a visit and from one visit to the next."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rig.core.arrays import Mask
from rig.core.findings import Standing
from rig.judge.entries import SPECK
from rig.judge.groups import connected
from rig.survey.frames import Frame, Sighting
from rig.survey.layout import Layout
from rig.survey.looks import Look

NEARLY_ALL, ALL = 0.8, 0.95


@dataclass(frozen=True)
class Register:
    layout: Layout

    @cached_property
    def _looks(self) -> dict[Frame, list[Look]]:
        looks = defaultdict(list)
        for link in self.layout.links:
            looks[link.back.frame].append(link.back)
            looks[link.forward.frame].append(link.forward)
        return looks

    @cached_property
    def _order(self) -> dict[Frame, int]:
        return {frame: number for number, frame in enumerate(self.layout.visit_of)}

    def visit_of(self, sighting: Sighting) -> int:
        return self.layout.visit_of[sighting.frame]

    def looks(self, sighting: Sighting, into_visit: int) -> list[Look]:
        return [look for look in self._looks[sighting.frame] if self.layout.visit_of[look.other] == into_visit]

    @cached_property
    def groups(self) -> list[list[Sighting]]:
        """Each defect's sightings, oldest first. Specks are too small to follow."""
        every = [each for frame in self.layout.visit_of for each in frame.defects if each.entry.kind != SPECK]
        number = {each: index for index, each in enumerate(each for each in every if not self._is_overruled(each))}
        pairs = [pair for link in self.layout.links for pair in link.same if pair[0] in number and pair[1] in number]
        links = np.array([(number[one], number[other]) for one, other in pairs], int).reshape(-1, 2)
        sightings = list(number)
        return [[sightings[index] for index in group] for group in connected(len(number), links)] if number else []

    def not_shown_before(self, sighting: Sighting, among: list[Sighting]) -> Mask:
        """Its points that no earlier frame of the same visit has shown as one of these."""
        fresh = np.ones(len(sighting.points), bool)
        for look in self.looks(sighting, self.visit_of(sighting)):
            if self._order[look.other] < self._order[sighting.frame]:
                fresh &= ~look.found[sighting].on_any(among)
        return fresh

    def covered_by(self, sighting: Sighting, visit: int) -> Mask:
        """Its points that other frames of that visit could have shown."""
        covered = np.zeros(len(sighting.points), bool)
        for look in self.looks(sighting, visit):
            covered |= look.found[sighting].covered
        return covered

    def looked_for(self, sighting: Sighting, visit: int) -> Mask:
        """Of those, the ones at which that visit would have found it. Only a person finds what a person added."""
        looked = np.zeros(len(sighting.points), bool)
        is_later = visit > self.visit_of(sighting)
        if is_later and sighting.entry.review == "add":
            return looked
        for look in self.looks(sighting, visit):
            if look.could_show(sighting):
                found = look.found[sighting]
                still_open = look.other.standing(Standing.OPEN) if is_later else []
                looked |= found.covered & ~found.on_any(still_open)
        return looked

    def is_spoken_for(self, sighting: Sighting, among: list[Sighting]) -> bool:
        """Whether a person has given their own values for all that it shows, in other frames."""
        spoken = [each for each in among if each.entry.set_by]
        return bool(spoken) and not sighting.entry.set_by and self.is_shown_as(sighting, spoken)

    def is_shown_as(self, sighting: Sighting, others: list[Sighting]) -> bool:
        """Whether those, in other frames of its visit, show all of it."""
        shown = [look.found[sighting].on_any(others) for look in self.looks(sighting, self.visit_of(sighting))]
        return bool(shown) and bool(np.any(shown, axis=0).mean() >= ALL)

    def rejected_as(self, sighting: Sighting) -> list[tuple[Look, Sighting]]:
        """What people rejected in other frames of the visit, and is the same thing."""
        return [
            (look, other)
            for look in self.looks(sighting, self.visit_of(sighting))
            if look.other.scan.reviews
            for other in look.same_as(sighting)
            if other.entry.standing is Standing.REJECTED
        ]

    def _is_overruled(self, sighting: Sighting) -> bool:
        """A rejection in one frame holds for another that shows no more of the thing, unless it was confirmed there."""
        if sighting.entry.review:
            return False
        rejected = [look.found[sighting].on_any([other]) for look, other in self.rejected_as(sighting)]
        return bool(rejected) and bool(np.any(rejected, axis=0).mean() >= NEARLY_ALL)
