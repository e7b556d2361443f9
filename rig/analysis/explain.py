"""What a measured line is: a crack, a look-alike, or something that nothing explains."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d

from rig.core import polylines
from rig.core.observations import LookAlike, LookAlikeKind, MeasuredCrack, Unexplained, UnexplainedKind
from rig.measure.cracks import as_crack
from rig.measure.lines import Line
from rig.measure.profiles import STATION_PX
from rig.measure.scales import Scales
from rig.measure.section_model import Shape
from rig.measure.straightness import is_arc, off_smooth_px, off_straight_px

LIKELY_GAP = 0.3
"""A missed crack is worse than a false one, so less than an even chance is enough."""
SURE = 0.85
SURE_STATIONS = 75
"""A line that is surely a gap for 15 mm or so is a crack, even if it runs on into a groove or a pencil mark."""
SUNKEN = [Shape.GAP, Shape.GROOVE, Shape.STEP]
"""Shapes that a fracture can take, and that shade into one another."""
GRAIN_MM, SUNKEN_CHANCE = (0.5, 1.5), (0.97, 0.7)
"""The nearer a band is in size to a broom's furrows or the rims of pebbles, the surer its sections must be."""
NARROWEST_JOINT_MM = 1.5
"""No saw blade is thinner."""
SHORTEST_JOINT_MM = 40
"""A shorter piece of a crack may be straight by chance."""
RULED_MM, RULED_PX = 0.12, 0.5
"""How far a sawn or formed line typically strays from its rule; and how far it seems to where pixels are coarse."""
RULED_IN_PHOTO_PX = 1.2
RAGGED_PX = 0.45
"""How far a fracture typically strays from its own smoothed course. A tool or a wire strays less."""
LEAST_STEP_MM = 0.5
"""A lower step with no gap is the edge of paint or of a patch, or the grain of a rough finish."""
BLACK, PALE, GLARE = 0.2, 1.2, 4
"""Tones against the surface. Few stains are as black, lime is paler, and only a reflection is so bright."""
OUTLINE_MARGIN_PX = 6
STRAIGHT = "It is as straight as a saw or a form leaves a line."

Explanation = MeasuredCrack | LookAlike | Unexplained


def explain(scales: Scales, line: Line) -> Explanation | None:
    """None if no model believed it, and its sections show no one thing."""
    stack, chances = scales.stack, line.chances
    if stack.is_photo:
        return _in_photo(scales, line)

    gap_chances = np.exp(line.sections.log_chances[:, Shape.GAP])
    is_partly_gap = uniform_filter1d(gap_chances * line.clear, SURE_STATIONS, mode="constant").max() > SURE
    if not (line.believed or _stands_out(line, stack.viewpoint.mm_per_px) or is_partly_gap) or line.tone > GLARE:
        return None
    if chances[Shape.GAP] >= LIKELY_GAP or is_partly_gap:
        in_gap = line.clear & (gap_chances >= min(LIKELY_GAP, chances[Shape.GAP]) / 2)
        return _joint(scales, line) or as_crack(stack, replace(line, clear=in_gap), relief=True)
    return _without_gap(scales, line)


def unexplained(line: Line, kind: UnexplainedKind, reason: str) -> Unexplained:
    outline = cv2.approxPolyDP(line.outline(OUTLINE_MARGIN_PX).astype(np.float32), 2, closed=True)[:, 0]
    return Unexplained(kind=kind, outline=polylines.as_points(outline), reason=reason)


def _in_photo(scales: Scales, line: Line) -> Explanation | None:
    """One light shows no relief, so all that speaks against a model is a band that is black and not straight."""
    if line.believed:
        return _joint(scales, line) or as_crack(scales.stack, line, relief=None)
    if line.tone >= BLACK:
        return None
    if off_straight_px(scales, line) <= RULED_IN_PHOTO_PX:
        return _look_alike(line, "joint", STRAIGHT)
    return as_crack(scales.stack, line, relief=None)


def _stands_out(line: Line, mm_per_px: float) -> bool:
    """Whether a band is one thing, and more than the grain of the finish."""
    size_mm = (line.width.median.px + line.step_px) * mm_per_px
    is_sunken = line.chances[SUNKEN].sum() >= np.interp(size_mm, GRAIN_MM, SUNKEN_CHANCE, left=np.inf)
    return bool(is_sunken or line.chances.max() >= SURE or line.tone > PALE)


def _without_gap(scales: Scales, line: Line) -> Explanation | None:
    stack, shape = scales.stack, Shape(int(line.chances.argmax()))
    is_ragged = off_smooth_px(scales, line) > RAGGED_PX and not is_arc(line)
    if shape is Shape.WIRE:
        return _look_alike(line, "wire", "It stands above the surface: its shadow leaves it.")
    if line.tone > PALE and is_ragged and not line.believed:
        return unexplained(line, "gap", "A pale line runs as a crack does. It may be one that lime has filled.")
    if shape is Shape.RIDGE:
        return _look_alike(line, "ridge", "It is raised, and shaded on the side away from each lamp.")
    if shape is Shape.STEP and is_ragged and line.step_px * stack.viewpoint.mm_per_px >= LEAST_STEP_MM:
        reason = "One side of a ragged line stands above the other, and no gap could be measured."
        return _joint(scales, line) or unexplained(line, "step", reason)
    if shape is Shape.STEP:
        return _look_alike(line, "edge", "It is a low or a smooth step with no gap, as of a form, a patch or paint.")
    is_deep = line.believed or line.chances[[Shape.GAP, Shape.GROOVE]].sum() >= SURE
    if shape is Shape.GROOVE and not (is_ragged and is_deep):
        return _look_alike(
            line, "groove", "It has sloping sides, no gap, and is smooth or shallow, as a tool or a broom leaves it."
        )
    if shape in (Shape.GROOVE, Shape.GAP):
        return _joint(scales, line) or as_crack(stack, line, relief=True)
    if line.believed:
        return as_crack(stack, line, relief=False)
    return _look_alike(line, "stain", "It is the same under every lamp.") if shape is Shape.FLAT else None


def _joint(scales: Scales, line: Line) -> LookAlike | None:
    """A fine crack may run dead straight. A wide or a stepped one does not."""
    mm_per_px = scales.stack.viewpoint.mm_per_px
    is_wide = line.width.median.px * mm_per_px >= NARROWEST_JOINT_MM
    is_offset = line.step_px * mm_per_px >= LEAST_STEP_MM and line.chances[Shape.GAP] < SURE
    is_long = len(line.points) * STATION_PX * mm_per_px >= SHORTEST_JOINT_MM
    if is_long and (is_wide or is_offset) and off_straight_px(scales, line) <= max(RULED_PX, RULED_MM / mm_per_px):
        return _look_alike(line, "joint", STRAIGHT)
    return None


def _look_alike(line: Line, kind: LookAlikeKind, reason: str) -> LookAlike:
    points = cv2.approxPolyDP(line.points.astype(np.float32), 1, closed=False)[:, 0]
    return LookAlike(kind=kind, points=polylines.as_points(points), reason=reason)
