"""How a defect has changed since an earlier frame showed its place. Only what exceeds the uncertainty counts."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
import shapely
from scipy.ndimage import median_filter

from rig.core import polylines
from rig.core.arrays import Floats, Mask
from rig.core.findings import Sizes
from rig.survey.frames import STEP_PX, Sighting
from rig.survey.looks import PLAIN_WIDTHS, Look

STRETCH_PX = 120
"""A stretch must be so long to count as wider. A chip is shorter."""
ALIKE_PX = 80
"""The errors of a width are much the same along this length."""
LEAST_LONGER_PX = 60
"""A fine tip is traced this much further on one day than on another."""
LEAST_LONGER_SHARE = 0.05
LEAST_LARGER_SHARE = 0.1
COARSER = 1.25
"""Of two detection limits. Those of two scans by one rig differ by less."""
CARD_STEP_MM = 0.1
"""People repeat a width to about one step of a crack card."""


@dataclass(frozen=True)
class Growth:
    """Each size is None unless it is surely more than before."""

    where: Mask = field(repr=False)
    """Which of the sighting's points are new or wider."""
    widened_mm: float | None = None
    lengthened_mm: float | None = None
    enlarged_mm2: float | None = None
    deepened_mm: float | None = None
    width_uncertainty_mm: float | None = None

    @property
    def is_growth(self) -> bool:
        return any((self.widened_mm, self.lengthened_mm, self.enlarged_mm2, self.deepened_mm))


def growth_of(look: Look, sighting: Sighting, before: tuple[Sighting, ...], among: Mask | None = None) -> Growth | None:
    """`look` is from its frame to an earlier one, in which it was `before`. None if either has no scale.

    `among` are the points to compare, if not all.
    """
    new, old = look.frame.scan, look.other.scan
    if not (new.mm_per_px and old.mm_per_px):
        return None
    found = look.found[sighting]
    if among is not None:
        found = replace(found, covered=found.covered & among)
    beyond = found.covered & ~found.on_any([each for each in look.other.defects if each.family == sighting.family])
    if not sighting.is_line:
        return _of_area(look, sighting, before, beyond)

    if (old.detection_limit_mm or 0) > COARSER * (new.detection_limit_mm or math.inf):
        beyond &= ~(sighting.widths_mm < PLAIN_WIDTHS * (old.detection_limit_mm or 0))  # It may have been there.
    coarsest_mm = max(new.mm_per_px, old.mm_per_px)
    least_px = max(LEAST_LONGER_PX * coarsest_mm / new.mm_per_px, LEAST_LONGER_SHARE * found.covered.sum() * STEP_PX)
    is_longer = bool(beyond.sum() * STEP_PX > least_px)
    whole_mm = sum(polylines.length(look.frame.flat(line)) for line in sighting.lines)
    longer_mm = float(sighting.shares[beyond].sum() * whole_mm) + before[0].reach_px * old.mm_per_px
    old_mm = np.full(len(sighting.points), np.nan)
    for each in before:
        if each in found.on and each.is_line:
            on, nearest = found.on[each]
            old_mm[on & found.covered] = each.widths_mm[nearest[on & found.covered]]
    wider, widened_mm, uncertainty_mm = _widening(
        sighting.widths_mm, old_mm, coarsest_mm, _unshared_mm(sighting, before)
    )
    return Growth(
        where=wider | (beyond & is_longer),
        widened_mm=widened_mm,
        lengthened_mm=round(longer_mm, 1) if is_longer else None,
        width_uncertainty_mm=uncertainty_mm,
    )


def _unshared_mm(sighting: Sighting, before: tuple[Sighting, ...]) -> float:
    """The rig errs alike at each visit. Photos differ in camera, daylight and scale, so both errors count in full."""
    both = sighting, before[0]
    if not any(each.frame.scan.is_photo for each in both):
        return 0
    return math.hypot(*(each.entry.width_uncertainty_mm or 0 for each in both))


def _widening(
    new_mm: Floats, old_mm: Floats, mm_per_px: float, unshared_mm: float
) -> tuple[Mask, float | None, float | None]:
    """Where it is wider, by how much, and the least that would have shown."""
    known = np.flatnonzero(np.isfinite(new_mm - old_mm))
    wider = np.zeros(len(new_mm), bool)
    if len(known) * STEP_PX < ALIKE_PX / 2:
        return wider, None, None
    gains_mm, old_mm = (new_mm - old_mm)[known], old_mm[known]
    # Most of a width's error, such as how dark its floor is, is the same at both visits and cancels.
    # What is left is the light's direction, the scale, and the grain of the surface.
    local_mm = median_filter(gains_mm, STRETCH_PX // STEP_PX, mode="reflect")
    chance_mm = 2.5 * gains_mm.std() / math.sqrt(max(1, len(gains_mm) * STEP_PX / ALIKE_PX))
    uncertainty_mm = round(max(math.hypot(0.2 * mm_per_px, 0.05 * np.median(old_mm), chance_mm), unshared_mm), 3)

    # One stretch has had many chances to differ by accident, so it must differ by more than the whole.
    is_wider = local_mm > np.hypot(math.hypot(0.5 * mm_per_px, unshared_mm), 0.2 * old_mm)
    for run in polylines.runs(is_wider):
        wider[known[run]] = (run.stop - run.start) * STEP_PX >= STRETCH_PX
    if wider.any():
        return wider, round(float(np.median(gains_mm[wider[known]])), 3), uncertainty_mm
    if (typical_mm := float(np.median(gains_mm))) > uncertainty_mm:
        wider[known] = True
        return wider, round(typical_mm, 3), uncertainty_mm
    return wider, None, uncertainty_mm


def goes_by_widest(new: list[Sighting], old: list[Sighting]) -> bool:
    """Like is compared with like: a card with a card, and else the rig's profiles, if both visits have them."""
    visits = new, old
    both_by_card = all(any("width_mm" in each.entry.set_by for each in sightings) for sightings in visits)
    return both_by_card or any(all(each.entry.length_px is None for each in sightings) for sightings in visits)


def widest_gain_mm(new: Sizes, old: Sizes) -> float | None:
    if not (new.max_width_mm and old.max_width_mm):
        return None
    gain_mm = new.max_width_mm - old.max_width_mm
    uncertainty_mm = math.hypot(*(entry.max_width_uncertainty_mm or CARD_STEP_MM / 2 for entry in (new, old)))
    return round(gain_mm, 3) if gain_mm > uncertainty_mm else None


def _of_area(look: Look, sighting: Sighting, before: tuple[Sighting, ...], beyond: Mask) -> Growth:
    entry, enlarged_mm2 = sighting.entry, None
    if entry.area_mm2 and beyond.mean() > LEAST_LARGER_SHARE:
        # It has surely grown, so the ground next to its old rim counts too.
        was = shapely.union_all([each.shape for each in look.other.defects if each.family == sighting.family])
        outside = look.found[sighting].covered & ~shapely.contains_xy(was, *look.moved(sighting.points).T)
        enlarged_mm2 = round(sighting.shares[outside].sum() * entry.area_mm2)
    old, deepened_mm = max((each.entry for each in before), key=lambda entry: entry.depth_mm or 0), None
    # What lay partly outside the earlier frame may always have been deeper there.
    if entry.depth_mm and old.depth_mm and not old.depth_is_lower_bound and not old.leaves_frame:
        gain_mm = entry.depth_mm - old.depth_mm
        if gain_mm > math.hypot(entry.depth_uncertainty_mm or 1, old.depth_uncertainty_mm or 1):
            deepened_mm = round(gain_mm, 1)
    return Growth(where=beyond & bool(enlarged_mm2), enlarged_mm2=enlarged_mm2, deepened_mm=deepened_mm)
