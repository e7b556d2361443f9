"""From traced lines to measured cracks."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from rig.core import polylines
from rig.core.arrays import Mask, Points
from rig.core.cores import spread
from rig.core.findings import Crack, Point
from rig.core.stack import Stack
from rig.measure.profiles import Profiles, across
from rig.measure.width import Section, Width, width_of

EDGE_PX = 12
"""A defect that comes this near the frame's edge is taken to go on beyond it."""
RELIEF = {Section.GROOVE: True, Section.FLAT: False, Section.UNKNOWN: None}


def measure_cracks(stack: Stack, lines: list[Points]) -> list[Crack]:
    """Ridges and steps are left out: they are no defects."""
    profiles = spread(lambda line: across(stack.planes[:4], line), lines)
    widths = spread(lambda pair: width_of(*pair, stack.viewpoint), zip(profiles, _clear(stack, profiles), strict=True))
    cracks = [_crack(stack, *pair) for pair in zip(profiles, widths, strict=True) if pair[1].section in RELIEF]
    return _with_spacing(stack, cracks)


def uncertainty_mm(stack: Stack, width: Width) -> float | None:
    return stack.mm(np.hypot(width.uncertainty_px, stack.scale_uncertainty * width.median_px))


def as_points(points: Points) -> tuple[Point, ...]:
    return tuple(map(tuple, points.astype(float).round(2).tolist()))


def _clear(stack: Stack, profiles: list[Profiles]) -> list[Mask]:
    if not profiles:
        return []
    points = np.concatenate([each.points for each in profiles])
    counts = [len(each.points) for each in profiles]
    owner = np.repeat(np.arange(len(profiles)), counts)
    reach = np.repeat([each.offsets_px[-1] for each in profiles], counts)
    clear = polylines.within(points, stack.width_px, stack.height_px, 4)
    one, other = KDTree(points).query_pairs(1.5 * reach.max(), output_type="ndarray").T
    meet = (owner[one] != owner[other]) & (
        np.hypot(*(points[one] - points[other]).T) < 0.75 * (reach[one] + reach[other])
    )
    clear[one[meet]] = clear[other[meet]] = False
    return np.split(clear, np.cumsum(counts)[:-1])


def _crack(stack: Stack, profiles: Profiles, width: Width) -> Crack:
    points, steady = profiles.points, width.along_px
    # Keep a point for each bend, and one now and then between so that the widths can be followed.
    bends = cv2.approxPolyDP(points.astype(np.float32), 0.25, closed=False)[:, 0]
    kept = np.union1d(KDTree(points).query(bends)[1], [*range(0, len(points), 10), len(points) - 1])
    length_px, (dx, dy) = polylines.length(stack.viewpoint.on_surface_px(points)), points[-1] - points[0]
    return Crack(
        points=as_points(points[kept]),
        length_px=round(length_px, 1),
        length_mm=stack.mm(length_px),
        width_px=round(width.median_px, 3),
        width_mm=stack.mm(width.median_px),
        max_width_mm=stack.mm(max(steady.max(), width.median_px)),
        max_width_at=as_points(points[[steady.argmax()]])[0],
        width_uncertainty_mm=uncertainty_mm(stack, width),
        widths_px=tuple(steady[kept].round(2).tolist()),
        direction_deg=round(float(np.degrees(np.arctan2(-dy, dx))), 1) % 180,
        relief=RELIEF[width.section],
        leaves_frame=not polylines.within(points, stack.width_px, stack.height_px, EDGE_PX).all(),
    )


def _with_spacing(stack: Stack, cracks: list[Crack]) -> list[Crack]:
    """Spacing is the median distance, along a crack's normal, to the next crack within 30 degrees of it."""
    real = [index for index, crack in enumerate(cracks) if crack.relief is not False]
    if len(real) < 2:
        return cracks
    runs = [polylines.resample(np.array(cracks[index].points), 8) for index in real]
    points, owner = np.concatenate(runs), np.repeat(real, [len(run) for run in runs])
    directions = np.array([crack.direction_deg for crack in cracks])
    for index, run in zip(real, runs, strict=True):
        turn = abs((directions[owner] - directions[index] + 90) % 180 - 90)
        others, angle = points[(owner != index) & (turn < 30)], np.radians(directions[index])
        away = others - run[:: max(1, len(run) // 8), None]
        along, beside = (abs(away @ (np.cos(angle), -np.sin(angle))), abs(away @ (np.sin(angle), np.cos(angle))))
        spacing_px = np.median(np.where(along < 6, beside, np.inf).min(axis=1, initial=np.inf))
        if np.isfinite(spacing_px):
            cracks[index] = cracks[index].model_copy(update={"spacing_mm": stack.mm(spacing_px)})
    return cracks
