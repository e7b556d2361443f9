"""Polylines: rows of (x, y)."""

import numpy as np

from rig.core.arrays import Floats, Mask, Points


def distances_along(points: Points) -> Floats:
    return np.concatenate([[0], np.hypot(*np.diff(points, axis=0).T).cumsum()])


def length(points: Points) -> float:
    return float(distances_along(points)[-1])


def resample(points: Points, step: float = 1.0) -> Points:
    """Evenly spaced points from end to end, about `step` apart."""
    along = distances_along(points)
    stations = np.linspace(0, along[-1], max(2, round(along[-1] / step) + 1))
    return np.stack([np.interp(stations, along, axis) for axis in points.T], -1)


def within(points: Points, width: int, height: int, margin: float = 0) -> Mask:
    """Which points lie in an image, at least `margin` from its edge."""
    inside: Mask = (abs(points - ((width - 1) / 2, (height - 1) / 2)) <= (width / 2 - margin, height / 2 - margin)).all(
        -1
    )
    return inside
