"""Every hollow of any consequence: a measured spall, a look-alike with its reason, or unexplained with its reason.

No model has a say. docs/spalls.md gives the method and its limits.
"""

from functools import partial

import cv2
import numpy as np

from rig.core import polylines
from rig.core.arrays import Mask
from rig.core.cores import spread
from rig.core.observations import LookAlike, MeasuredSpall, Point, Unexplained
from rig.core.stack import Stack
from rig.measure.hollows.doubts import ROUGHEST_FINISH_MM, bumps, unread_parts
from rig.measure.hollows.moulds import LARGEST_BUBBLE_MM, Mould, mould_of
from rig.measure.hollows.outlines import Outline, outlines_in
from rig.measure.hollows.sizes import measure_spall
from rig.measure.hollows.sounding import sound
from rig.measure.hollows.survey import SMALLEST_MM, WIDEST_GAP_MM, Survey, survey

Hollow = MeasuredSpall | LookAlike | Unexplained

WALLED = 0.8
PARTLY_WALLED = 0.6
"""Shares of a rim from which a wall falls. The ground below a step has a wall along half of it."""
NOTABLE_MM = 3.0
"""The marks that formwork leaves, and its unevenness, are shallower than this."""
ADRIFT = 0.25
DRIFT_MM = 6.0
"""With more of its outline than ADRIFT on the frame's edge, a coarse finish may seem to sink this far."""
SHADOWED = 0.1
"""But then less of its rim than this casts a shadow."""
LEVEL_FLOOR = 0.7
"""Most of a level floor lies deeper than this share of its greatest depth."""
SMOOTHER = 0.7
"""A floor that is less rough than this, against the finish, has lost that finish."""
DARK = 0.6
"""With more of it unlit than this, a hollow cannot be measured."""
BULK_SPREADS = 2.0
"""Most of a hollow lies this many standard deviations of the finish below the surface."""


def find_hollows(stack: Stack) -> list[Hollow]:
    """Spalls come first, and the largest of them first. A photo shows no depth, and so no hollows."""
    if stack.is_photo or not (seen := survey(stack)):
        return []
    hollows = [hollow for found in spread(partial(_hollows_in, stack, seen), seen.zones) for hollow in found]
    hollows += unread_parts(seen, stack.viewpoint.mm_per_px)
    if all(isinstance(hollow, LookAlike) for hollow in hollows):  # The bank of a deep hollow may seem raised too.
        hollows += bumps(seen, stack.viewpoint.mm_per_px)
    return sorted(hollows, key=lambda hollow: -hollow.area_px if isinstance(hollow, MeasuredSpall) else 0)


def _hollows_in(stack: Stack, seen: Survey, zone: Mask) -> list[Hollow]:
    sounding = sound(stack, seen, zone)
    if sounding.finish_mm > ROUGHEST_FINISH_MM:
        reason = "Glare, or something that stands proud, hides the surface's shape here. If it is wet, let it dry."
        return [Unexplained(kind="hollow", outline=Outline(sounding, sounding.zone).simplified_px(), reason=reason)]
    outlines = filter(_is_of_consequence, outlines_in(sounding))
    return [hollow for outline in outlines if (hollow := _explain(stack, outline))]


def _is_of_consequence(outline: Outline) -> bool:
    """False for what is small, and for what a sound finish could give."""
    if outline.diameter_mm < (SMALLEST_MM if _is_notable(outline) or outline.is_cone else LARGEST_BUBBLE_MM):
        return False
    if outline.unlit > DARK or (outline.is_broken and outline.walled > WALLED):
        return True
    least_mm = DRIFT_MM if outline.hidden < SHADOWED else NOTABLE_MM
    if outline.on_edge.mean() > ADRIFT and not outline.is_broken and outline.depth_mm < least_mm:
        return False
    return outline.bulk_mm > BULK_SPREADS * outline.sounding.finish_mm


def _is_notable(outline: Outline) -> bool:
    return outline.depth_mm > NOTABLE_MM or outline.unlit > DARK


def _explain(stack: Stack, outline: Outline) -> Hollow | None:
    """None for the shallow marks of formwork."""
    points, notable = outline.simplified_px(), _is_notable(outline)
    if outline.walled < WALLED:
        signs = [notable, outline.is_broken, outline.walled > PARTLY_WALLED]
        reason = "The surface seems sunken here, but no clear rim bounds it."
        return Unexplained(kind="hollow", outline=points, reason=reason) if sum(signs) > 1 else None
    if mould := mould_of(stack.viewpoint, outline):
        return _formed(outline, mould) if notable else None
    if outline.is_slot and outline.width_mm < WIDEST_GAP_MM:
        reason = f"A slot about {outline.width_mm:.0f} mm wide runs here, and is not straight as a joint is."
        return Unexplained(kind="gap", outline=points, reason=reason)
    if outline.unlit > DARK:
        reason = "The lamps do not reach into this hole, so it cannot be measured."
        return Unexplained(kind="hollow", outline=points, reason=reason)
    keeps_finish = outline.roughness > SMOOTHER and not outline.is_broken
    if outline.leaves_frame and keeps_finish and outline.bulk_mm > LEVEL_FLOOR * outline.depth_mm:
        reason = "The surface is unbroken here, but lies lower than beside it."
        return Unexplained(kind="step", outline=points, reason=reason) if notable else None
    return measure_spall(stack, outline)


def _formed(outline: Outline, mould: Mould) -> LookAlike:
    if mould is Mould.STRAIGHT and (centre := _centre_line(outline)):
        return LookAlike(kind="joint", points=centre, reason="Its sides are straight and parallel, as formed or sawn.")
    return LookAlike(kind="hole", points=outline.simplified_px(), reason=mould.value)


def _centre_line(outline: Outline) -> tuple[Point, ...] | None:
    """From end to end, if the hollow is one strip."""
    corners = cv2.boxPoints(cv2.minAreaRect(outline.points_px.astype(np.float32)))
    sides = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1)
    width_px = outline.width_mm / outline.cell_mm * outline.cell_px
    if not sides.min() < 2 * width_px < sides.max():
        return None
    middles = (corners + np.roll(corners, 1, axis=0)) / 2
    return polylines.as_points(middles[int(sides.argmin()) % 2 :: 2])
