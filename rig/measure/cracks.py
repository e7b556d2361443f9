"""From traced lines to measured cracks."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from rig.core import polylines
from rig.core.arrays import Mask, Points
from rig.core.cores import spread
from rig.core.observations import MeasuredCrack
from rig.core.stack import Stack
from rig.measure.profiles import Profiles, across
from rig.measure.width import Section, Width, width_of

RELIEF = {Section.GROOVE: True, Section.FLAT: False, Section.UNKNOWN: None}


def measure_cracks(stack: Stack, lines: list[Points]) -> list[MeasuredCrack]:
    """Ridges and steps are left out: they are no defects."""
    profiles = spread(lambda line: across(stack.planes[:4], line), lines)
    widths = spread(lambda pair: width_of(*pair, stack.viewpoint), zip(profiles, _clear(stack, profiles), strict=True))
    return [_crack(stack, *pair) for pair in zip(profiles, widths, strict=True) if pair[1].section in RELIEF]


def uncertainty_mm(stack: Stack, width: Width) -> float | None:
    return stack.mm(np.hypot(width.uncertainty_px, stack.scale_uncertainty * width.median_px))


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


def _crack(stack: Stack, profiles: Profiles, width: Width) -> MeasuredCrack:
    points, steady = profiles.points, width.along_px
    # Keep a point for each bend, and one now and then between so that the widths can be followed.
    bends = cv2.approxPolyDP(points.astype(np.float32), 0.25, closed=False)[:, 0]
    kept = np.union1d(KDTree(points).query(bends)[1], [*range(0, len(points), 10), len(points) - 1])
    length_px, (dx, dy) = polylines.length(stack.viewpoint.on_surface_px(points)), points[-1] - points[0]
    return MeasuredCrack(
        points=polylines.as_points(points[kept]),
        length_px=round(length_px, 1),
        length_mm=stack.mm(length_px),
        width_px=round(width.median_px, 3),
        width_mm=stack.mm(width.median_px),
        max_width_mm=stack.mm(max(steady.max(), width.median_px)),
        max_width_at=polylines.as_points(points[[steady.argmax()]])[0],
        width_uncertainty_mm=uncertainty_mm(stack, width),
        widths_px=tuple(steady[kept].round(2).tolist()),
        direction_deg=round(float(np.degrees(np.arctan2(-dy, dx))), 1) % 180,
        relief=RELIEF[width.section],
        leaves_frame=not polylines.within(points, stack.width_px, stack.height_px, polylines.EDGE_PX).all(),
    )
