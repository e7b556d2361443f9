"""Which lines are one crack: its branches, and its pieces on either side of a gap."""

import numpy as np

from rig.core.arrays import Array, Points
from rig.judge import shapes

STEP_PX = 8
"""Lines are sampled this far apart. Two that cross then have samples within this of one another."""
TOUCH_MM, TOUCH_PX = 3, 16
"""A branch is traced to within this of its trunk. Whichever is more holds, here and for the gap."""
GAP_MM, GAP_PX = 30, 120
"""A crack closes or hides for about the size of a coarse stone, and then goes on."""
LEAST_FACING = np.cos(np.radians(50))
"""Across a gap, each piece points at the other to within this angle. Cracks are jagged."""
TIP_SAMPLES = 8
"""The way that a tip points is taken over so many samples."""


def reach_px(mm: float, least_px: float, mm_per_px: float | None) -> float:
    return max(least_px, mm / mm_per_px) if mm_per_px else least_px


def groups_of(lines: list[Points], mm_per_px: float | None) -> list[list[int]]:
    """The numbers of the lines in each group. The lines are sampled every `STEP_PX`."""
    from scipy.spatial import KDTree

    if len(lines) < 2:
        return [[number] for number in range(len(lines))]
    owner, samples = shapes.owners(lines), KDTree(np.concatenate(lines), balanced_tree=False)
    tips = np.array([line[end] for line in lines for end in (0, -1)])
    tip_tree = KDTree(tips)

    crossing = owner[samples.query_pairs(STEP_PX, output_type="ndarray")]
    near = tip_tree.sparse_distance_matrix(samples, reach_px(TOUCH_MM, TOUCH_PX, mm_per_px), output_type="ndarray")
    touching = np.c_[near["i"] // 2, owner[near["j"]]]

    inner = np.array([each for line in lines for each in (line[:TIP_SAMPLES][-1], line[-TIP_SAMPLES:][0])])
    headings = _unit(tips - inner)
    one, other = tip_tree.query_pairs(reach_px(GAP_MM, GAP_PX, mm_per_px), output_type="ndarray").T
    across = _unit(tips[other] - tips[one])
    facing = np.minimum((headings[one] * across).sum(axis=1), -(headings[other] * across).sum(axis=1)) > LEAST_FACING
    return connected(len(lines), np.concatenate([crossing, touching, np.c_[one, other][facing] // 2]))


def connected(count: int, links: Array) -> list[list[int]]:
    """The numbers up to `count`, in the groups that rows of two linked numbers make."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(links), bool), tuple(links.T)), shape=(count, count))
    groups: dict[int, list[int]] = {}
    for number, group in enumerate(connected_components(graph, directed=False)[1].tolist()):
        groups.setdefault(group, []).append(number)
    return list(groups.values())


def _unit(vectors: Points) -> Points:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))
