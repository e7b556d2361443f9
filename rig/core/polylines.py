"""Polylines: rows of (x, y)."""

import numpy as np

from rig.core.arrays import Array, Floats, Mask, Points
from rig.core.observations import Point

EDGE_PX = 12
"""A defect that comes this near the frame's edge is taken to go on beyond it."""


def as_points(points: Points) -> tuple[Point, ...]:
    """As a record holds them."""
    return tuple(map(tuple, points.astype(float).round(2).tolist()))


def distances_along(points: Points) -> Floats:
    return np.concatenate([[0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])


def length(points: Points) -> float:
    return float(distances_along(points)[-1])


def sway_px(points: Points) -> float:
    """How far its points typically lie from the straight line that fits them best."""
    return float(np.linalg.svd(points - points.mean(axis=0), compute_uv=False)[1] / np.sqrt(len(points)))


def resample(points: Points, step: float = 1.0) -> Points:
    """Evenly spaced points from end to end, about `step` apart."""
    along = distances_along(points)
    stations = np.linspace(0, along[-1], max(2, round(along[-1] / step) + 1))
    return np.stack([np.interp(stations, along, axis) for axis in points.T], -1)


def within(points: Points, width: int, height: int, margin: float = 0) -> Mask:
    """Which points lie in an image, at least `margin` from its edge."""
    away = abs(points - ((width - 1) / 2, (height - 1) / 2))
    return np.asarray((away <= (width / 2 - margin, height / 2 - margin)).all(-1))


def distances_to(points: Points, lines: list[Points]) -> Floats:
    """From each point to the nearest of some lines."""
    from scipy.spatial import KDTree

    if not lines:
        return np.full(len(points), np.inf)
    away: Floats = KDTree(np.concatenate([resample(line) for line in lines])).query(points)[0]
    return away


def follows(line: Points, others: list[Points], reach: float = 8) -> bool:
    """Whether most of a line runs along the others."""
    return bool((distances_to(resample(line), others) <= reach).mean() > 0.5)


def smooth(points: Points, span: float) -> Points:
    """By a Gaussian of `span` points. The line is mirrored through its ends, so that it gets no shorter."""
    from scipy.ndimage import gaussian_filter1d

    reach = int(4 * span) + 1
    padded = np.pad(points, [(reach, reach), (0, 0)], "reflect", reflect_type="odd")
    smoothed: Points = gaussian_filter1d(padded, span, axis=0)[reach:-reach]
    return smoothed


def close_pairs(points: Points, reach: Floats) -> tuple[Array, Array]:
    """The indices of each point, and of every other that lies within its own reach."""
    from scipy.spatial import KDTree

    # By doublings of the reach, so that one gaping crack does not widen the search round every hairline.
    everywhere, doublings, pairs = KDTree(points), np.ceil(np.log2(reach)), []
    for doubling in np.unique(doublings):
        some = np.flatnonzero(doublings == doubling)
        near = KDTree(points[some]).sparse_distance_matrix(everywhere, reach[some].max(), output_type="ndarray")
        near = near[near["v"] <= reach[some][near["i"]]]
        pairs.append([some[near["i"]], near["j"]])
    one, other = np.concatenate(pairs, axis=1)
    return one, other


def runs(mask: Mask) -> list[slice]:
    """The unbroken stretches of a line's points that a mask marks."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]
