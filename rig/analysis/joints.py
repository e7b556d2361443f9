"""Telling what a saw or a form made from what broke."""

import numpy as np
from scipy.ndimage import binary_dilation

from rig.core import polylines
from rig.core.arrays import Floats, Mask, Points
from rig.core.observations import LookAlike, MeasuredCrack
from rig.measure.lines import Line
from rig.measure.profiles import STATION_PX
from rig.measure.scales import Scales
from rig.measure.section_model import Shape
from rig.measure.straightness import off_straight_px

NARROWEST_JOINT_MM = 1.5
"""No saw blade is thinner."""
LEAST_STEP_MM = 0.5
"""A lower step with no gap is the edge of paint or of a patch, or the grain of a rough finish."""
PLAINLY_LONG_MM = 40
"""A shorter piece of a crack may be straight by chance, so a shorter line must be straighter in proportion."""
RULED_MM, RULED_PX = 0.12, 0.5
"""How far a sawn or formed line typically strays from its rule; and how far it seems to where pixels are coarse."""
KINK_PX, KINK_SHARE = 1.5, 0.004
"""To overrule LineNet, which knows joints, a line must be straight all along: to this, and this share of its length."""
SURE_GAP = 0.85
EVEN_SHARE = 0.06
"""How much the width of a joint typically differs from its median."""
WIDER, NARROW_SHARE = 1.5, 0.1
"""A joint is so many times wider than the narrowest tenth of the crack that runs into it."""
SHORTEST_RUN_STATIONS = 20
NARROWEST_FURROW_MM, PARALLEL_DEG, FEWEST_SIBLINGS = 0.6, 4, 2
"""Tines and a stiff broom leave a row of furrows that are alike."""


def is_joint(scales: Scales, line: Line) -> bool:
    """A fine, plain crack may run dead straight. A line that is wide, or hardly shows a gap, was made so."""
    mm_per_px = scales.stack.viewpoint.mm_per_px
    is_wide = line.width.median.px * mm_per_px >= NARROWEST_JOINT_MM
    is_offset = line.step_px * mm_per_px >= LEAST_STEP_MM
    is_doubtful = (is_offset or not line.believed) and line.chances[Shape.GAP] < SURE_GAP
    if (
        scales.stack.is_photo
        and line.believed
        and polylines.sway_px(line.points) > KINK_PX + KINK_SHARE * polylines.length(line.points)
    ):
        return False
    return (is_wide or is_doubtful) and _is_ruled(scales, line)


def in_joints(scales: Scales, line: Line) -> Mask:
    """The points at which a narrower crack runs in a joint or a tine's furrow, and what is read is that."""
    widths_px = line.sections.widths_px
    narrowest_px = max(
        NARROWEST_JOINT_MM / scales.stack.viewpoint.mm_per_px, WIDER * np.quantile(widths_px, NARROW_SHARE)
    )
    inside = np.zeros(len(widths_px), bool)
    for run in polylines.runs((widths_px >= narrowest_px) & line.in_sight):
        # A short slot that closes at both of its ends is the crack itself, swollen.
        runs_on = run.start < SHORTEST_RUN_STATIONS or run.stop > len(widths_px) - SHORTEST_RUN_STATIONS
        is_long = (run.stop - run.start) * STATION_PX * scales.stack.viewpoint.mm_per_px >= PLAINLY_LONG_MM
        if run.stop - run.start < SHORTEST_RUN_STATIONS or not (runs_on or is_long):
            continue
        is_even = np.median(abs(widths_px[run] / np.median(widths_px[run]) - 1)) < EVEN_SHARE
        inside[run] = is_even and _is_ruled(scales, line.part(run))
    return np.asarray(binary_dilation(inside, iterations=SHORTEST_RUN_STATIONS))


def is_tine(crack: MeasuredCrack, look_alikes: list[LookAlike]) -> bool:
    """Whether it is one more furrow in a row of them, though more torn than the rest."""
    points, width_mm = np.array(crack.points), crack.width_mm or 0
    heading = _heading(points)
    if width_mm < NARROWEST_FURROW_MM:
        return False
    siblings = [
        each
        for each in look_alikes
        if each.width_mm
        and abs(np.log(each.width_mm / width_mm)) < np.log(WIDER)
        and abs(_heading(np.array(each.points)) @ heading) > np.cos(np.radians(PARALLEL_DEG))
    ]
    sway_px = np.std(points @ (-heading[1], heading[0]))
    return len(siblings) >= FEWEST_SIBLINGS and bool(sway_px < (crack.width_px or 0) / 4)


def _heading(points: Points) -> Floats:
    return np.asarray(np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2][0])


def _is_ruled(scales: Scales, line: Line) -> bool:
    mm_per_px = scales.stack.viewpoint.mm_per_px
    shortness = min(1, len(line.points) * STATION_PX * mm_per_px / PLAINLY_LONG_MM)
    return off_straight_px(scales, line) <= shortness * max(RULED_PX, RULED_MM / mm_per_px)
