"""Spalls: hollows too wide to be bugholes or joints, and too ragged to be tie holes."""

import cv2
import numpy as np
from scipy import ndimage

from rig.core import polylines
from rig.core.arrays import Floats, Mask
from rig.core.observations import LookAlike, MeasuredSpall, Unexplained
from rig.core.stack import Stack
from rig.measure.relief import Box, Relief, relief

Hollow = MeasuredSpall | LookAlike | Unexplained

NARROWEST_MM = 18.0
"""Bugholes are seldom over 16 mm across."""
SHALLOWEST_MM = 1.2
RIM_MM = 0.25
"""How far below the sound surface a spall begins."""
CONCRETE_ALBEDO = 0.5


def find_hollows(stack: Stack) -> list[Hollow]:
    """A coarse look at the whole frame, then a close one wherever it is broken."""
    mm_per_px = stack.viewpoint.mm_per_px
    cell_px = max(2, round(np.clip(stack.width_px / 342 * mm_per_px, 1.6, 3.2) / mm_per_px))
    if stack.is_photo or min(stack.width_px, stack.height_px) < 8 * cell_px:
        return []
    coarse = relief(stack, cell_px)
    steep = _steepness(coarse) > 0.12
    broken = ndimage.binary_fill_holes(_grow(steep, 1)) | (coarse.height_mm < -SHALLOWEST_MM)
    regions, _ = ndimage.label(_cores(broken, 0.85 * NARROWEST_MM / (cell_px * mm_per_px)))
    spalls: list[MeasuredSpall] = []
    for number, (rows, columns) in enumerate(ndimage.find_objects(regions), 1):
        if steep[rows, columns][regions[rows, columns] == number].mean() < 0.2:
            continue
        margin = 8 + max(rows.stop - rows.start, columns.stop - columns.start) // 6
        top, left = max(0, rows.start - margin), max(0, columns.start - margin)
        around = regions[top : rows.stop + margin, left : columns.stop + margin]
        box = left * cell_px, top * cell_px, (columns.stop + margin) * cell_px, (rows.stop + margin) * cell_px
        spalls += _look_closely(stack, box, cell_px, around == number, ~_grow(around > 0, 3))
    return [*sorted(spalls, key=lambda spall: -spall.area_px)]


def _look_closely(stack: Stack, box: Box, coarse_px: int, region: Mask, sound: Mask) -> list[MeasuredSpall]:
    cell_px = max(2, round(coarse_px * np.sqrt(region.size) / 260))
    left, top, right, bottom = box[0], box[1], min(box[2], stack.width_px), min(box[3], stack.height_px)
    rows = (np.arange((bottom - top) // cell_px) * cell_px // coarse_px).clip(max=region.shape[0] - 1)
    columns = (np.arange((right - left) // cell_px) * cell_px // coarse_px).clip(max=region.shape[1] - 1)
    region, sound = region[np.ix_(rows, columns)], sound[np.ix_(rows, columns)]
    fine = relief(stack, cell_px, (left, top, right, bottom), sound if sound.mean() > 0.05 else None)
    cell_mm = cell_px * stack.viewpoint.mm_per_px

    # Errors in a steep wall's height spread onto the level ground beside it, so a spall must also be rough.
    rough = ndimage.binary_fill_holes(_grow(_steepness(fine, 0.25 / cell_mm) > 0.16, 1))
    deep = fine.height_mm < min(-SHALLOWEST_MM, 0.45 * fine.height_mm.min())
    hollow = ndimage.binary_fill_holes((fine.height_mm < -RIM_MM) & (rough | deep))
    parts, count = ndimage.label(
        _cores(hollow & _grow(_cores(hollow, NARROWEST_MM / cell_mm), 5 / cell_mm), 1.5 / cell_mm)
    )
    masks = [parts == number for number in range(1, count + 1)]
    masks = [mask for mask in masks if region[mask].mean() > 0.5 and not _is_joint(mask, hollow, cell_mm)]
    return [spall for mask in masks if (spall := _measure(stack, fine, mask, cell_px))]


def _is_joint(mask: Mask, hollow: Mask, cell_mm: float) -> bool:
    """A bughole on its edge makes a joint wide enough for a spall, but it runs on at nearly the same width."""
    inward_mm = cv2.distanceTransform(hollow.view(np.uint8), cv2.DIST_L2, 5) * cell_mm
    beside = _grow(mask, 8 / cell_mm) & ~_grow(mask, 2 / cell_mm)
    return bool(inward_mm[mask].max() < 1.5 * inward_mm[beside].max(initial=0))


def _measure(stack: Stack, fine: Relief, mask: Mask, cell_px: int) -> MeasuredSpall | None:
    mm_per_px = stack.viewpoint.mm_per_px
    contour = max(cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)
    outline = cv2.approxPolyDP(contour, 0.8, closed=True)[:, 0] * cell_px + fine.points_px[0, 0]
    along, across = stack.viewpoint.stretch(outline, np.array([1, 0]))
    growth = float(np.mean(along * across))
    area_px, across_px = (
        round(mask.sum() * cell_px**2 * growth),
        2 * cv2.minEnclosingCircle(contour)[1] * cell_px * growth**0.5,
    )

    # Light that bounces between a hollow's walls flattens its shading, by the share that stays inside.
    enclosed = 1 - 1 / np.sqrt(1 + (fine.slopes[mask] ** 2).sum(-1)).mean()
    depths_mm = -fine.height_mm[mask] * (1 + CONCRETE_ALBEDO * enclosed) * growth**0.5
    # Each cell looks a little farther, and so covers a little more, the deeper it is.
    depths_mm *= 1 + depths_mm / stack.viewpoint.distance_mm / 2
    # Off the axis the near wall is partly out of sight. The share that this loses was measured on the simulator.
    depths_mm *= 1 + 0.045 * np.hypot(*stack.viewpoint.camera_slopes(outline.mean(axis=0)))
    depth_mm = float(depths_mm.max())
    is_tie_hole = across_px * mm_per_px < 36 and area_px > 0.86 * np.pi * across_px**2 / 4
    short, long = sorted(cv2.minAreaRect(contour)[1])
    is_straight = long > 4 * short and mask.sum() > 0.75 * long * short
    if depth_mm < SHALLOWEST_MM or is_tie_hole or is_straight or area_px * mm_per_px**2 < np.pi * NARROWEST_MM**2 / 4:
        return None
    return MeasuredSpall(
        outline=polylines.as_points(outline),
        area_px=area_px,
        area_mm2=stack.mm(area_px, 2),
        across_mm=stack.mm(across_px),
        depth_mm=stack.mm(depth_mm / mm_per_px),
        depth_uncertainty_mm=stack.mm(
            np.linalg.norm([0.4, 0.12 * depth_mm, (growth - 1) * depth_mm, stack.scale_uncertainty * depth_mm])
            / mm_per_px
        ),
        volume_mm3=stack.mm(depths_mm.sum() / mm_per_px * cell_px**2 * growth, 3),
        leaves_frame=not polylines.within(outline, stack.width_px, stack.height_px, polylines.EDGE_PX + cell_px).all(),
    )


def _steepness(surface: Relief, blur_cells: float = 0.1) -> Floats:
    slopes = cv2.GaussianBlur(surface.slopes, (0, 0), blur_cells)
    return cv2.magnitude(slopes[..., 0], slopes[..., 1])


def _grow(mask: Mask, radius: float) -> Mask:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 5) <= radius


def _cores(mask: Mask, diameter: float) -> Mask:
    """The parts of a mask in which a disc of this diameter fits."""
    return _grow(~_grow(~mask, diameter / 2), diameter / 2) & mask
