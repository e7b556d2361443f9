"""Lines and hollows are looked for apart, so one thing may be seen as both. Here each is given to one."""

import cv2
import numpy as np

from rig.core import polylines
from rig.core.arrays import Floats, Points
from rig.core.observations import LookAlike, MeasuredSpall, Unexplained
from rig.core.stack import Stack
from rig.measure.lines import Line
from rig.measure.section_model import Shape

RIM_MM = 4
"""How far from a hollow's outline its wall and that wall's shadow may lie."""
RIM_SHARE = 0.01
"""The same in a photo, as a share of its length: AreaNet draws no more closely."""
WALL_MM = 1.5
"""How much wider than its measured gap a slot may seem in the relief."""
SAMPLES = 24
MOST = 0.7
SURE_GAP = 0.8
Hollow = MeasuredSpall | LookAlike | Unexplained


def outline_of(hollow: Hollow) -> Points:
    return np.array(hollow.points if isinstance(hollow, LookAlike) else hollow.outline)


def is_part_of(line: Line, hollow: Hollow, stack: Stack) -> bool:
    """Whether it is the hollow's rim, or a shadow on its floor. Only five lights tell a crack in that floor."""
    inward_px = _inward_px(line.points[::4], outline_of(hollow))
    rim_px = RIM_SHARE * max(stack.width_px, stack.height_px) if stack.is_photo else RIM_MM / stack.viewpoint.mm_per_px
    rim_px += line.width.median.px / 2
    if not stack.is_photo and line.believed and line.chances[Shape.GAP] > SURE_GAP:
        return bool((abs(inward_px) < rim_px).mean() > MOST)
    return bool((inward_px > -rim_px).mean() > MOST)


def left_open(lines: list[Line]) -> Unexplained:
    """What is kept of the lines in a photo's spall. Were they dropped, rejecting the spall would make it sound."""
    hull = cv2.convexHull(np.concatenate([line.outline(0) for line in lines]).astype(np.float32))
    outline = polylines.as_points(cv2.approxPolyDP(hull, 2, closed=True)[:, 0])
    return Unexplained(kind="gap", outline=outline, reason="Dark lines lie in a spall. They may be shadows, or cracks.")


def lies_along(hollow: Hollow, lines: list[Line], mm_per_px: float) -> bool:
    """Whether it is no more than these lines, as the slot of a joint or of a gaping crack is."""
    outline = outline_of(hollow)
    sides = np.linspace(outline.min(axis=0), outline.max(axis=0), SAMPLES).T
    places = np.stack(np.meshgrid(*sides), -1).reshape(-1, 2)
    places = np.concatenate([places[_inward_px(places, outline) > 0], outline[:1]])
    covered = np.zeros(len(places), bool)
    for line in lines:
        covered |= _inward_px(places, line.outline(0)) > -WALL_MM / mm_per_px - line.step_px
    return bool(covered.mean() > MOST)


def _inward_px(points: Points, outline: Points) -> Floats:
    """How far inside an outline each point is."""
    contour = cv2.approxPolyDP(outline.astype(np.float32), 1, closed=True)
    return np.array([cv2.pointPolygonTest(contour, point, measureDist=True) for point in points.tolist()])
