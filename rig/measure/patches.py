"""The outline and size of a patch that is marked on a stack's overview."""

import cv2
import numpy as np

from rig.core import polylines
from rig.core.arrays import Mask, Points
from rig.core.observations import MeasuredSign, MeasuredSpall, SignKind
from rig.core.stack import Stack, overview_shrink
from rig.measure.scales import whole_points


def outline_px(stack: Stack, patch: Mask) -> Points:
    """In the whole frame. The patch is in one piece."""
    contour = max(cv2.findContours(patch.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=len)
    return whole_points(cv2.approxPolyDP(contour, 1, closed=True)[:, 0], _shrunk(stack))


def as_sign(stack: Stack, patch: Mask, kind: SignKind) -> MeasuredSign:
    outline = outline_px(stack, patch)
    area_px = _area_px(stack, patch, outline)
    return MeasuredSign(
        kind=kind,
        outline=polylines.as_points(outline),
        area_px=area_px,
        area_mm2=stack.mm(area_px, 2),
        leaves_frame=_leaves_frame(stack, outline),
    )


def as_spall(stack: Stack, patch: Mask) -> MeasuredSpall:
    """Of a photo, which shows no depth."""
    outline = outline_px(stack, patch)
    area_px = _area_px(stack, patch, outline)
    return MeasuredSpall(
        outline=polylines.as_points(outline),
        area_px=area_px,
        area_mm2=stack.mm(area_px, 2),
        across_mm=across_mm(stack, outline),
        depth_mm=None,
        depth_uncertainty_mm=None,
        volume_mm3=None,
        leaves_frame=_leaves_frame(stack, outline),
    )


def across_mm(stack: Stack, outline: Points) -> float | None:
    """Between the two points of an outline that are farthest apart."""
    hull_px = stack.viewpoint.on_surface_px(cv2.convexHull(outline.astype(np.float32))[:, 0])
    return stack.mm(np.linalg.norm(hull_px[:, None] - hull_px, axis=-1).max())


def _area_px(stack: Stack, patch: Mask, outline: Points) -> int:
    along, across = stack.viewpoint.stretch(outline, np.array([0.0, 1.0]))
    return round(float(patch.sum() * _shrunk(stack) ** 2 * np.mean(along * across)))


def _leaves_frame(stack: Stack, outline: Points) -> bool:
    return not polylines.within(outline, stack.width_px, stack.height_px, polylines.EDGE_PX).all()


def _shrunk(stack: Stack) -> int:
    return overview_shrink(stack.height_px, stack.width_px)
