"""A measured line as the record gives a crack."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from rig.core import polylines
from rig.core.observations import MeasuredCrack
from rig.core.stack import Stack
from rig.measure.lines import Line
from rig.measure.width import Estimate

BEND_PX = 0.25
"""The record keeps a point for each bend of more than this."""
EVERY_STATIONS = 10
"""And one in so many between, so that the widths can be followed."""


def as_crack(stack: Stack, line: Line, relief: bool | None) -> MeasuredCrack:
    points, width, sections = line.points, line.width, line.sections
    bends = cv2.approxPolyDP(points.astype(np.float32), BEND_PX, closed=False)[:, 0]
    kept = np.union1d(KDTree(points).query(bends)[1], [*range(0, len(points), EVERY_STATIONS), len(points) - 1])
    length_px, (dx, dy) = polylines.length(stack.viewpoint.on_surface_px(points)), points[-1] - points[0]
    step = Estimate(line.step_px, float(np.median(sections.step_uncertainties_px[line.clear])))
    return MeasuredCrack(
        points=polylines.as_points(points[kept]),
        length_px=round(length_px, 1),
        length_mm=stack.mm(length_px),
        width_px=round(width.median.px, 3),
        width_mm=stack.mm(width.median.px),
        width_uncertainty_mm=uncertainty_mm(stack, width.median),
        max_width_mm=stack.mm(width.widest.px),
        max_width_uncertainty_mm=uncertainty_mm(stack, width.widest),
        max_width_at=polylines.as_points(points[[width.widest_at]])[0],
        width_is_lower_bound=is_lower_bound(line),
        widths_px=tuple(width.along_px[kept].round(2).tolist()),
        step_mm=stack.mm(step.px) if relief else None,
        step_uncertainty_mm=uncertainty_mm(stack, step) if relief else None,
        direction_deg=round(round(float(np.degrees(np.arctan2(-dy, dx))), 1) % 180, 1),
        relief=relief,
        leaves_frame=not polylines.within(points, stack.width_px, stack.height_px, polylines.EDGE_PX).all(),
    )


def is_lower_bound(line: Line) -> bool:
    """A lip is mostly outside the frame, or the widest stretch fits in no profile."""
    return bool(line.in_sight.mean() < 1 / 2 or line.sections.too_wide[line.width.widest_at] > 3 / 4)


def uncertainty_mm(stack: Stack, estimate: Estimate) -> float | None:
    return stack.mm(np.hypot(estimate.uncertainty_px, stack.scale_uncertainty * estimate.px))
