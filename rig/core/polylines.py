"""Polylines: rows of (x, y)."""

import numpy as np

from rig.core.arrays import Floats, Mask, Points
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
