"""Whether a defect is new, grown, unchanged, not found or not looked at."""

import cv2
import numpy as np

from rig.core import polylines
from rig.core.arrays import Mask
from rig.survey.frames import Sighting
from rig.survey.growth import Growth, goes_by_widest, growth_of, widest_gain_mm
from rig.survey.sizes import Whole
from rig.survey.views import Grew, State, Stretch

SEEN_SHARE = 0.5
"""A visit has looked at a defect's place if it covered this share of it."""
MUCH_SHARE = 0.25
SIZES = "widened_mm", "lengthened_mm", "enlarged_mm2", "deepened_mm"
ADD_UP = "lengthened_mm", "enlarged_mm2"


def has_looked_at(whole: Whole, visit: int) -> bool:
    covered = [whole.register.looked_for(each, visit)[fresh] for each, fresh in whole.fresh.items()]
    return bool(np.concatenate(covered).mean() >= SEEN_SHARE)


def change_of(now: Whole, before: list[Whole]) -> tuple[State, Grew | None]:
    """`before` is how earlier visits saw it, in the order in which they count."""
    found = [(sighting, growth) for sighting in now.sightings for growth in _growths(now, sighting, before)]
    grown = {sighting: growth for sighting, growth in reversed(found) if growth.is_growth}
    sizes = {}
    if goes_by_widest(now.sightings, before[0].sightings):
        sizes["widened_mm"] = widest_gain_mm(now.sizes, before[0].sizes)
    lost, lost_before = now.said("section_loss_percent"), before[0].said("section_loss_percent")
    if None not in (lost, lost_before) and lost > lost_before:
        sizes["corroded_percent"] = round(lost - lost_before, 1)
    if not grown and not any(sizes.values()):
        return State.UNCHANGED if found else State.SEEN_AGAIN, None

    for name in SIZES:
        values = {each: value for each, growth in grown.items() if (value := getattr(growth, name))}
        if values and name in ADD_UP:
            once = sum(value * now.fresh[each][grown[each].where].mean() for each, value in values.items())
            sizes[name] = round(float(max(once, *values.values())), 1)
        elif values:
            sizes[name] = max(values.values())
    where = [stretch for sighting, growth in grown.items() for stretch in stretches(sighting, growth.where)]
    return State.GROWN, Grew(**sizes, where=tuple(where))


def _growths(now: Whole, sighting: Sighting, before: list[Whole]) -> list[Growth]:
    """Each stretch is compared with the first of the visits that covered it."""
    register, growths = now.register, []
    left = np.ones(len(sighting.points), bool)
    for whole in before:
        visit = register.visit_of(whole.sightings[0])
        # Of several earlier frames, the one that covers most of it knows best.
        for look in sorted(register.looks(sighting, visit), key=lambda look: -look.found[sighting].covered.sum()):
            # Where a crack has run on into ground that was sound, that earlier frame has no sighting of it.
            was = tuple([each for each in whole.sightings if each.frame is look.other] or whole.sightings)
            if (left & look.found[sighting].covered).any() and (growth := growth_of(look, sighting, was, left)):
                growths.append(growth)
        left &= ~register.covered_by(sighting, visit)
    return growths


def not_revisited(whole: Whole, until_visit: int) -> list[tuple[Sighting, bool]]:
    """Its sightings of which later visits have left out a part, and whether that part is the worst."""
    register, parts = whole.register, []
    for sighting in whole.sightings:
        later = range(register.visit_of(sighting) + 1, until_visit + 1)
        left_out = ~np.any([register.covered_by(sighting, visit) for visit in later], axis=0)
        if left_out.mean() > MUCH_SHARE:
            widths_mm = np.nan_to_num(sighting.widths_mm) if sighting.is_line else np.zeros(len(left_out))
            parts.append((sighting, bool(left_out[widths_mm >= widths_mm.max()].mean() > MUCH_SHARE)))
    return parts


def stretches(sighting: Sighting, marked: Mask) -> list[Stretch]:
    if not marked.any():
        return []
    if sighting.is_line:
        masks = np.split(marked, np.cumsum([len(line) for line in sighting.lines])[:-1])
        parts = [line[run] for line, mask in zip(sighting.lines, masks, strict=True) for run in polylines.runs(mask)]
    else:
        parts = [cv2.convexHull(sighting.points[marked].astype(np.float32))[:, 0]]
    return [Stretch(scan=sighting.frame.id, points=polylines.as_points(part)) for part in parts if len(part) > 1]
