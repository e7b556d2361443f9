"""Every hollow of any consequence: a measured spall, a look-alike with its reason, or unexplained with its reason.

No model has a say. docs/spalls.md gives the method and its limits.
"""

import cv2
import numpy as np

from rig.core import polylines
from rig.core.observations import LookAlike, MeasuredSpall, Point, Unexplained
from rig.core.stack import Stack
from rig.measure.hollows.moulds import Mould, mould_of
from rig.measure.hollows.outlines import Outline, is_slot, outlines_in
from rig.measure.hollows.sizes import measure_spall
from rig.measure.hollows.sounding import sound
from rig.measure.hollows.survey import ROUGHER, SMALLEST_MM, WIDEST_GAP_MM, survey

Hollow = MeasuredSpall | LookAlike | Unexplained

WALLED = 0.7
"""The share of a hollow's rim that has a wall. A broken floor needs half as much: spalls often feather out."""
NOTABLE_MM = 3.0
"""The marks that formwork leaves, and its unevenness, are shallower than this."""
LEVEL_FLOOR = 0.7
"""Most of a level floor lies deeper than this share of its greatest depth."""


def find_hollows(stack: Stack) -> list[Hollow]:
    """Spalls come first, and the largest of them first. A photo shows no depth, and so no hollows."""
    if stack.is_photo or not (seen := survey(stack)):
        return []
    outlines = [outline for zone in seen.zones for outline in outlines_in(sound(stack, seen, zone))]
    hollows = [hollow for outline in outlines if (hollow := _explain(stack, outline))]
    return sorted(hollows, key=lambda hollow: -hollow.area_px if isinstance(hollow, MeasuredSpall) else 0)


def _explain(stack: Stack, outline: Outline) -> Hollow | None:
    points, notable = outline.simplified_px(), outline.depth_mm > NOTABLE_MM
    broken = outline.roughness > ROUGHER
    if outline.diameter_mm < SMALLEST_MM or not (broken or notable or outline.is_dark):
        return None
    if outline.walled < (WALLED / 2 if broken else WALLED):
        reason = "The surface is rough and seems sunken here, but no rim bounds it."
        return Unexplained(kind="hollow", outline=points, reason=reason) if broken and notable else None
    if mould := mould_of(stack.viewpoint, outline):
        return _formed(outline, mould) if notable or outline.is_dark else None
    if is_slot(outline.mask) and outline.width_mm < WIDEST_GAP_MM:
        reason = f"A slot about {outline.width_mm:.0f} mm wide runs here, and is not straight as a joint is."
        return Unexplained(kind="gap", outline=points, reason=reason)
    if outline.leaves_frame and not broken and np.median(outline.depths_mm) > LEVEL_FLOOR * outline.depth_mm:
        reason = "The surface is unbroken here, but lies lower than beside it."
        return Unexplained(kind="step", outline=points, reason=reason) if notable else None
    if outline.is_dark:
        reason = "No lamp reaches into this hole, so it cannot be measured."
        return Unexplained(kind="hollow", outline=points, reason=reason)
    return measure_spall(stack, outline)


def _formed(outline: Outline, mould: Mould) -> LookAlike:
    if mould is Mould.STRAIGHT and (centre := _centre_line(outline)):
        return LookAlike(kind="joint", points=centre, reason="Its sides are straight and parallel, as formed or sawn.")
    return LookAlike(kind="hole", points=outline.simplified_px(), reason=mould.value)


def _centre_line(outline: Outline) -> tuple[Point, ...] | None:
    """From end to end, if the hollow is one strip."""
    corners = cv2.boxPoints(cv2.minAreaRect(outline.points_px.astype(np.float32)))
    sides = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1)
    if not is_slot(outline.mask) or sides.min() > 2 * outline.width_mm / outline.cell_mm * outline.cell_px:
        return None
    middles = (corners + np.roll(corners, 1, axis=0)) / 2
    return polylines.as_points(middles[int(sides.argmin()) % 2 :: 2])
