"""Whether a defect is new, grown, unchanged, not found or not looked at."""

import cv2
import numpy as np

from rig.core import polylines
from rig.core.arrays import Mask
from rig.survey.frames import Sighting
from rig.survey.growth import Growth, growth_of
from rig.survey.sizes import Whole
from rig.survey.views import Grew, State, Stretch

SEEN_SHARE = 0.5
"""A visit has looked at a defect's place if it covered this share of it."""
SIZES = "widened_mm", "lengthened_mm", "enlarged_mm2", "deepened_mm"
ADD_UP = "lengthened_mm", "enlarged_mm2"


def has_looked_at(whole: Whole, visit: int) -> bool:
    covered = [whole.register.covered_by(each, visit)[fresh] for each, fresh in whole.fresh.items()]
    return bool(np.concatenate(covered).mean() >= SEEN_SHARE)


def change_of(now: Whole, before: Whole) -> tuple[State, Grew | None]:
    register, visit = now.register, now.register.visit_of(before.sightings[0])
    growths: dict[Sighting, Growth] = {}
    for sighting in now.sightings:
        # Of several earlier frames, the one that covers most of it knows best.
        looks = sorted(register.looks(sighting, visit), key=lambda look: -look.found[sighting].covered.sum())
        for look in (look for look in looks if look.found[sighting].covered.any()):
            # Where a crack has run on into ground that was sound, that earlier frame has no sighting of it.
            was = [each for each in before.sightings if each.frame is look.other] or before.sightings
            if ((growth := growth_of(look, sighting, tuple(was))) and sighting not in growths) or (
                growth and growth.is_growth and not growths[sighting].is_growth
            ):
                growths[sighting] = growth
    grown = {sighting: growth for sighting, growth in growths.items() if growth.is_growth}
    if not grown:
        return State.UNCHANGED if growths else State.SEEN_AGAIN, None

    sizes = {}
    for name in SIZES:
        values = {each: value for each, growth in grown.items() if (value := getattr(growth, name))}
        if values and name in ADD_UP:
            once = sum(value * now.fresh[each][grown[each].where].mean() for each, value in values.items())
            sizes[name] = round(float(max(once, *values.values())), 1)
        elif values:
            sizes[name] = max(values.values())
    where = [stretch for sighting, growth in grown.items() for stretch in stretches(sighting, growth.where)]
    return State.GROWN, Grew(**sizes, where=tuple(where))


def stretches(sighting: Sighting, marked: Mask) -> list[Stretch]:
    if not marked.any():
        return []
    if sighting.is_line:
        masks = np.split(marked, np.cumsum([len(line) for line in sighting.lines])[:-1])
        parts = [line[run] for line, mask in zip(sighting.lines, masks, strict=True) for run in polylines.runs(mask)]
    else:
        parts = [cv2.convexHull(sighting.points[marked].astype(np.float32))[:, 0]]
    return [Stretch(scan=sighting.frame.id, points=polylines.as_points(part)) for part in parts if len(part) > 1]
