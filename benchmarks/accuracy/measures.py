"""How lines and outlines are compared. It shares no geometry with the code that it scores."""

from collections.abc import Iterable, Sequence
from math import nan

import cv2
import numpy as np
from scipy.spatial import KDTree

from rig.core.arrays import Floats, Mask, Points
from rig.core.findings import Crack, Findings, Spall
from rig.core.observations import Point

Figures = dict[str, float]
"""By name. A count is an `int`, and a mean of nothing is NaN."""


def mean(values: Iterable[float]) -> float:
    every = list(values)
    return ratio(float(sum(every)), len(every))


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else nan


def f_score(precision: float, recall: float) -> float:
    """It is 0 where nothing was found, and precision is therefore NaN."""
    return 2 / (1 / precision + 1 / recall) if precision > 0 and recall > 0 else 0.0


def steps_along(lines: Iterable[Sequence[Point]]) -> Points:
    """A point at each pixel of their length, so that counting points measures length."""
    steps = [np.zeros((0, 2))]
    for line in lines:
        x, y = np.transpose(line)
        reached_px = np.cumsum(np.hypot(np.diff(x, prepend=x[0]), np.diff(y, prepend=y[0])))
        stops_px = np.arange(np.ceil(reached_px[-1] + 0.5))
        steps.append(np.column_stack([np.interp(stops_px, reached_px, x), np.interp(stops_px, reached_px, y)]))
    return np.concatenate(steps)


def steps_of(cracks: Iterable[Crack]) -> Points:
    return steps_along(crack.points for crack in cracks)


def not_flat(findings: Findings) -> list[Crack]:
    """The lines that the rig calls cracks. It leaves a flat one to a person."""
    return [crack for crack in findings.cracks if crack.relief is not False]


def within_reach(points: Points, targets: Points, reach_px: float | Floats) -> Mask:
    """For each point, whether some target is that near."""
    distances_px, _ = KDTree(targets).query(points)
    return np.asarray(distances_px <= reach_px)


def pieces_along(cracks: Iterable[Crack], line: Points, reach_px: float) -> list[Crack]:
    """Those of which more than half follows the line."""
    return [crack for crack in cracks if within_reach(steps_of([crack]), line, reach_px).mean() > 1 / 2]


def overlap(one: Sequence[Point], other: Sequence[Point], frame: Findings) -> float:
    """Intersection over union of two outlines, within the frame."""
    masks = np.zeros((2, frame.height_px or 0, frame.width_px or 0), np.uint8)
    for mask, outline in zip(masks, (one, other), strict=True):
        cv2.fillPoly(mask, [np.rint(outline).astype(np.int32)], (1,))
    return float(masks.all(axis=0).sum() / max(masks.any(axis=0).sum(), 1))


def best_spall(outline: Sequence[Point], findings: Findings) -> tuple[Spall | None, float]:
    """The one that overlaps a true outline most, and by how much."""
    best = max(findings.spalls, key=lambda spall: overlap(outline, spall.outline, findings), default=None)
    share = overlap(outline, best.outline, findings) if best else 0.0
    return best if share else None, share
