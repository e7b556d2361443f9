"""Whether a line was ruled, drawn or broken: how far its picture strays from a straight or a smooth guide."""

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d

from rig.core import polylines
from rig.core.arrays import Floats, Points
from rig.measure.lines import Line
from rig.measure.profiles import STATION_PX, normals_of, places_across, sample
from rig.measure.scales import FACTOR, Scales, shrunk_points

MOST_BOW_PER_PX = 2e-5
"""Half of a curvature. A lens or a column bows a straight line of 2,000 px by up to 20."""
SMOOTH_STATIONS = 20
MOST_STATIONS = 300
SEARCH_PX, STEP_PX = 6, 0.5
MARGIN_PX = 5
TWO_LIPS_PX = 14
"""From this width on each lip is judged by itself, or a gap that swells evenly to both sides would seem straight."""
LEAST_TURN, ROUND_PX = 1.2, 1.2
"""An arc turns through so many radians, and typically keeps this near to its circle."""
LIP_LEEWAY = 2
"""A tine tears each of its lips more than it moves the line between them."""
KEPT_SHARE = 0.75
"""The rest may be chips, pores and crossings."""


def off_straight_px(scales: Scales, line: Line) -> float:
    *heading, x, y = cv2.fitLine(line.points.astype(np.float32), cv2.DIST_L1, 0, 0.01, 0.01).ravel()
    axes = np.array([heading, (-heading[1], heading[0])])
    along, across = axes @ (line.points - (x, y)).T
    near = abs(across) <= np.quantile(abs(across), KEPT_SHARE)
    bow = np.polyfit(along[near], across[near], 2)[0].clip(-MOST_BOW_PER_PX, MOST_BOW_PER_PX)
    tilt, offset = np.polyfit(along[near], across[near] - bow * along[near] ** 2, 1)
    along = np.arange(along.min(), along.max() + STATION_PX, STATION_PX)
    guides = [np.column_stack([along, np.polyval([bow, tilt, offset], along)]) @ axes + (x, y)]
    if line.width.median.px >= TWO_LIPS_PX:  # Its course may wander about inside it, where its edges do not.
        guides.append((x, y) + along[:, None] * _heading_of_edges(scales, guides[0], line.width.median.px))
    return min(_strays_px(scales, line, guide) for guide in guides)


def off_smooth_px(scales: Scales, line: Line) -> float:
    span = max(SMOOTH_STATIONS, line.width.median.px / STATION_PX)
    guide = polylines.smooth(line.points, span)
    # Smoothing cuts the corner of any curve. Giving back the smooth part of what it took leaves out only the jags.
    return _strays_px(scales, line, guide + polylines.smooth(line.points - guide, span))


def is_arc(line: Line) -> bool:
    """Whether it goes well round a circle, as the rim of a plug or the sweep of a trowel does."""
    points = line.points - line.points.mean(axis=0)
    *middle, _ = np.linalg.lstsq(np.column_stack([2 * points, np.ones(len(points))]), (points**2).sum(axis=1))[0]
    radii_px = np.hypot(*(points - middle).T)
    turn = polylines.length(points) / np.median(radii_px)
    return bool(turn > LEAST_TURN and np.median(abs(radii_px - np.median(radii_px))) < ROUND_PX)


def _heading_of_edges(scales: Scales, guide: Points, width_px: float) -> Floats:
    """The direction in which the light about a line changes least."""
    points = shrunk_points(guide[:: -(-len(guide) // MOST_STATIONS)], FACTOR)
    offsets = np.linspace(-1, 1, 64, dtype=np.float32) * np.float32(width_px / FACTOR)
    places = places_across(points, normals_of(points, 2), offsets)
    steps = np.eye(2, dtype=np.float32)[..., None, None]
    roots = [[np.sqrt(sample(scales.planes(FACTOR), places + side * step)) for side in (-1, 1)] for step in steps]
    slopes = np.stack([(after - before).ravel() for before, after in roots])
    return np.asarray(np.linalg.eigh(slopes @ slopes.T)[1][:, 0])


def _strays_px(scales: Scales, line: Line, guide: Points) -> float:
    """How far each profile must typically be slid to match the usual one."""
    every = -(-len(guide) // MOST_STATIONS)
    points, normals = guide[::every], normals_of(guide, 2)[::every]
    reach_px = 0.6 * line.width.median.px + line.step_px + MARGIN_PX + SEARCH_PX
    offsets_px = np.arange(-reach_px, reach_px, STEP_PX, dtype=np.float32)
    light = sample(scales.planes(1), places_across(points, normals, offsets_px)) / scales.surface_at(points)[..., None]
    roots = uniform_filter1d(np.sqrt(light), 3 if every == 1 else 1, axis=1)
    roots -= roots.mean(axis=2, keepdims=True)
    slides = round(SEARCH_PX / STEP_PX)
    usual = np.median(roots, axis=1)[:, slides:-slides]
    windows = np.lib.stride_tricks.sliding_window_view(roots, usual.shape[1], axis=2)

    def typical_px(part: slice) -> float:
        theirs, ours = windows[..., part], usual[:, part]
        misfits = np.einsum("lpso,lpso->ps", theirs, theirs) - 2 * np.einsum("lpso,lo->ps", theirs, ours)
        strays_px = np.sort(abs(misfits.argmin(axis=1) - slides)) * STEP_PX
        return float(strays_px[: max(1, round(KEPT_SHARE * len(strays_px)))].mean())

    if line.width.median.px < TWO_LIPS_PX:
        return typical_px(slice(None))
    half = usual.shape[1] // 2
    lips_px = typical_px(slice(half)), typical_px(slice(half, None))
    return max(typical_px(slice(None)), max(lips_px) / LIP_LEEWAY)
