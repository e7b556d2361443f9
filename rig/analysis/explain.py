"""What a measured line is: a crack, a look-alike, or something that nothing explains."""

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d

from rig.analysis.coverage import WIDEST_SHADOW_MM
from rig.analysis.gaps import shortest_band_px
from rig.analysis.joints import LEAST_STEP_MM, in_joints, is_joint, is_tine
from rig.core import polylines
from rig.core.observations import LookAlike, LookAlikeKind, MeasuredCrack, Unexplained, UnexplainedKind
from rig.core.stack import Stack
from rig.measure.cracks import as_crack, is_lower_bound, uncertainty_mm
from rig.measure.lines import Line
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
RULED_IN_PHOTO_PX = 1.2
FAINTEST_PX = 0.12
"""Half of the lines in real photos that read narrower are no cracks."""
RAGGED_PX = 0.45
"""How far a fracture typically strays from its own smoothed course. A tool or a wire strays less."""
BLACK, DARK, PALE, GLARE = 0.2, 0.45, 1.2, 4
"""Tones against the surface. Few stains are black, lime is pale, and only a reflection glares."""
SHARP_SHARE = 0.3
"""A band whose width is known to this share has sharp edges, which a stain or a shadow seldom has."""
SLENDERNESS = 6
"""A black band that is fewer times as long as it is wide may as well be oil or a shadow."""
GAPING_MM = 5
"""So grave a width is given only when the sections leave no doubt of it."""
OUTLINE_MARGIN_PX = 6

Explanation = MeasuredCrack | LookAlike | Unexplained


def explain(scales: Scales, line: Line) -> list[Explanation]:
    """Nothing if it is the grain of the finish: no model believed it, and its sections show no one thing."""
    if scales.stack.is_photo:
        return _in_photo(scales, line)
    gap_chances = np.exp(line.sections.log_chances[:, Shape.GAP])
    is_partly_gap = uniform_filter1d(gap_chances * line.clear, SURE_STATIONS, mode="constant").max() > SURE
    if not (line.believed or is_partly_gap or _stands_out(scales.stack, line)) or line.tone > GLARE:
        return []
    if line.chances[Shape.GAP] >= LIKELY_GAP or is_partly_gap:
        return _gap(scales, line.measured_at(gap_chances >= min(LIKELY_GAP, line.chances[Shape.GAP]) / 2))
    return _without_gap(scales, line)


def among_its_neighbours(scales: Scales, line: Line, found: Explanation, look_alikes: list[LookAlike]) -> Explanation:
    if isinstance(found, MeasuredCrack) and is_tine(found, look_alikes):
        reason = "It is one of a row of straight furrows, as tines leave them."
        return _with_width(scales.stack, line, _look_alike(line, "groove", reason))
    return found


def unexplained(line: Line, kind: UnexplainedKind, reason: str) -> Unexplained:
    outline = cv2.approxPolyDP(line.outline(OUTLINE_MARGIN_PX).astype(np.float32), 2, closed=True)[:, 0]
    return Unexplained(kind=kind, outline=polylines.as_points(outline), reason=reason)


def _in_photo(scales: Scales, line: Line) -> list[Explanation]:
    """One light shows no relief, so all that speaks against a model is a band that is dark and not straight."""
    if line.believed and line.width.median.px < FAINTEST_PX:
        return [unexplained(line, "suspect", "The model sees a line that is too faint to measure.")]
    if line.believed:
        return _gap(scales, line)
    is_sharp = line.width.median.uncertainty_px < SHARP_SHARE * line.width.median.px
    if line.tone >= (DARK if is_sharp else BLACK):
        return []
    shortness = min(1, polylines.length(line.points) / shortest_band_px(scales.stack))
    if off_straight_px(scales, line) <= RULED_IN_PHOTO_PX * shortness**2:
        return [_joint(scales.stack, line)]
    is_slender = polylines.length(line.points) >= SLENDERNESS * line.width.widest.px
    if line.tone >= BLACK or is_lower_bound(line) or not is_slender:
        return [unexplained(line, "gap", "A dark band may be a crack, or a stain or a shadow.")]
    return _gap(scales, line)


def _stands_out(stack: Stack, line: Line) -> bool:
    """Whether a band is one thing, and more than the grain of the finish."""
    size_mm = (line.width.median.px + line.step_px) * stack.viewpoint.mm_per_px
    is_sunken = line.chances[SUNKEN].sum() >= np.interp(size_mm, GRAIN_MM, SUNKEN_CHANCE, left=np.inf)
    # Under a soft lens a hairline is as like a flat mark as a gap.
    is_plain = max(line.chances.max(), line.chances[[Shape.GAP, Shape.FLAT]].sum()) >= SURE
    return bool(is_sunken or is_plain or line.tone > PALE)


def _gap(scales: Scales, line: Line) -> list[Explanation]:
    stack, in_joint = scales.stack, in_joints(scales, line)
    own = line.measured_at(~in_joint)
    if is_joint(scales, own):
        return [_joint(stack, own)]
    width = own.width.median
    is_unsure = width.uncertainty_px > width.px or own.chances[SUNKEN].sum() < SURE
    is_unsure |= stack.is_photo and width.px * stack.viewpoint.mm_per_px > WIDEST_SHADOW_MM
    if is_unsure and width.px * stack.viewpoint.mm_per_px > GAPING_MM:
        return [unexplained(line, "gap", "A wide band could not be measured.")]
    reason = "A crack runs into a straight slot, such as a joint, where its width cannot be measured."
    hidden = [unexplained(line.part(run), "gap", reason) for run in polylines.runs(in_joint)]
    crack = as_crack(stack, own, relief=None if stack.is_photo else True)
    return [crack.model_copy(update={"width_is_lower_bound": True}), *hidden] if hidden else [crack]


def _without_gap(scales: Scales, line: Line) -> list[Explanation]:
    stack, shape = scales.stack, Shape(int(line.chances.argmax()))
    is_ragged = off_smooth_px(scales, line) > RAGGED_PX and not is_arc(line)
    is_deep = line.believed or line.chances[[Shape.GAP, Shape.GROOVE]].sum() >= SURE
    if shape is Shape.WIRE:
        return [_look_alike(line, "wire", "It stands above the surface: its shadow leaves it.")]
    if line.tone > PALE and is_ragged and (shape is Shape.RIDGE or not line.believed):
        return [unexplained(line, "gap", "A pale line runs as a crack does. It may be one that lime has filled.")]
    if shape is Shape.RIDGE:
        return [_look_alike(line, "ridge", "It is raised, and shaded on the side away from each lamp.")]
    if shape in SUNKEN and is_joint(scales, line):
        return [_joint(stack, line)]
    if shape is Shape.STEP and is_ragged and line.step_px * stack.viewpoint.mm_per_px >= LEAST_STEP_MM:
        return [unexplained(line, "step", "One side of a ragged line stands higher, and no gap could be measured.")]
    if shape is Shape.STEP:
        return [_look_alike(line, "edge", "It is a low or a smooth step with no gap, as of a form, a patch or paint.")]
    if shape is Shape.GROOVE and not (is_ragged and is_deep):
        reason = "It has sloping sides and no gap, and is smooth or shallow, as a tool or a broom leaves it."
        return [_with_width(stack, line, _look_alike(line, "groove", reason))]
    if shape in SUNKEN:
        return _gap(scales, line)
    if line.believed:
        return [as_crack(stack, line, relief=False)]
    return [_look_alike(line, "stain", "It is the same under every lamp.")] if shape is Shape.FLAT else []


def _joint(stack: Stack, line: Line) -> LookAlike:
    return _with_width(stack, line, _look_alike(line, "joint", "It is as straight as a saw or a form leaves a line."))


def _look_alike(line: Line, kind: LookAlikeKind, reason: str) -> LookAlike:
    points = cv2.approxPolyDP(line.points.astype(np.float32), 1, closed=False)[:, 0]
    return LookAlike(kind=kind, points=polylines.as_points(points), reason=reason)


def _with_width(stack: Stack, line: Line, look_alike: LookAlike) -> LookAlike:
    width = line.width.median
    return look_alike.model_copy(
        update={"width_mm": stack.mm(width.px), "width_uncertainty_mm": uncertainty_mm(stack, width)}
    )
