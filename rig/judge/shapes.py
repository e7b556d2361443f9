"""Where things lie, and how much of one lies on another."""

from collections.abc import Sequence

import numpy as np

from rig.core import polylines
from rig.core.arrays import Floats, Points
from rig.core.findings import Crack, LookAlike, Sign, Spall, Thing
from rig.core.observations import Point

SAME_PLACE_PX = 8
"""Two tracings of one line, or a line and a finger's copy of it, differ by less than this."""
SAMPLE_PX = SAME_PLACE_PX / 2
MOST = 0.5
"""The share of a line beyond which most of it is somewhere."""


def points_of(thing: Thing) -> tuple[Point, ...]:
    return thing.points if isinstance(thing, Crack | LookAlike) else thing.outline


def is_outline(thing: Thing) -> bool:
    return thing.kind == "hole" if isinstance(thing, LookAlike) else not isinstance(thing, Crack)


def family_of(thing: Thing) -> str:
    """A new analysis may take a crack for a joint, or a hole for a spall, and it is still the same thing."""
    if isinstance(thing, Crack | Spall | LookAlike):
        return "hollow" if is_outline(thing) else "line"
    return thing.kind if isinstance(thing, Sign) or thing.kind == "hollow" else "unexplained"


def sampled(points: Sequence[Point], closed: bool = False, step_px: float = SAMPLE_PX) -> Points:
    return polylines.resample(np.array([*points, points[0]] if closed else points, float), step_px)


def shares_along(lines: list[Points], others: list[Points]) -> Floats:
    """For each sampled line, in rows, the share of it that runs along each of the others."""
    from scipy.spatial import KDTree

    shares = np.zeros((len(lines), len(others)))
    if not lines or not others:
        return shares
    counts = np.array([len(line) for line in lines])
    owner, other_owner = owners(lines), owners(others)
    near = KDTree(np.concatenate(lines)).sparse_distance_matrix(
        KDTree(np.concatenate(others)), SAME_PLACE_PX, output_type="ndarray"
    )
    # A point counts once for each line that it is near.
    point, other = np.divmod(np.unique(near["i"] * len(others) + other_owner[near["j"]]), len(others))
    np.add.at(shares, (owner[point], other), 1 / counts[owner[point]])
    return shares


def share_inside(line: Points, outline: Sequence[Point]) -> float:
    """A point just outside the outline counts as in it."""
    import cv2

    contour = np.array(outline, np.float32)
    if (line.min(axis=0) > contour.max(axis=0) + SAMPLE_PX).any():
        return 0
    if (line.max(axis=0) < contour.min(axis=0) - SAMPLE_PX).any():
        return 0
    depths_px = [cv2.pointPolygonTest(contour, point, measureDist=True) for point in line.tolist()]
    return float(np.mean(np.array(depths_px) >= -SAMPLE_PX))


def owners(lines: list[Points]) -> np.typing.NDArray[np.intp]:
    """For each point of the lines laid end to end, the number of its line."""
    return np.repeat(np.arange(len(lines)), [len(line) for line in lines])
