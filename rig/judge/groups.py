"""Which lines are one crack: its branches, and its pieces on either side of a gap."""

import numpy as np

from rig.core.arrays import Array, Points
from rig.judge import shapes

STEP_PX = 8
"""Lines are sampled this far apart. Two that cross then have samples within this of one another."""
TOUCH_MM, TOUCH_PX = 3, 16
"""A branch is traced to within this of its trunk. Whichever is more holds, here and for the gap."""
GAP_MM, GAP_PX = 40, 120
"""A crack closes or hides for about the size of the coarsest stone, and then goes on."""
LEAST_ALIGNED = np.cos(np.radians(45))
"""Across a gap, a crack keeps its direction to within this angle. Cracks are jagged."""
GAP_STRIDE = 4
"""Gaps are long, so every so many samples are enough to find them."""


def reach_px(mm: float, least_px: float, mm_per_px: float | None) -> float:
    return max(least_px, mm / mm_per_px) if mm_per_px else least_px


def groups_of(lines: list[Points], mm_per_px: float | None) -> list[list[int]]:
    """The numbers of the lines in each group. The lines are sampled every `STEP_PX`."""
    if len(lines) < 2:
        return [[number] for number in range(len(lines))]
    tips = np.array([line[end] for line in lines for end in (0, -1)])
    touching = _touching(lines, tips, reach_px(TOUCH_MM, TOUCH_PX, mm_per_px))
    continuing = _continuing(lines, tips, reach_px(GAP_MM, GAP_PX, mm_per_px))
    return connected(len(lines), np.concatenate([touching, continuing]))


def connected(count: int, links: Array) -> list[list[int]]:
    """The numbers up to `count`, in the groups that rows of two linked numbers make."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(links), bool), tuple(links.T)), shape=(count, count))
    groups: dict[int, list[int]] = {}
    for number, group in enumerate(connected_components(graph, directed=False)[1].tolist()):
        groups.setdefault(group, []).append(number)
    return list(groups.values())


def _touching(lines: list[Points], tips: Points, touch_px: float) -> Array:
    """Pairs of lines that cross, or of which one ends on the other."""
    from scipy.spatial import KDTree

    owner, samples = shapes.owners(lines), KDTree(np.concatenate(lines), balanced_tree=False)
    near = KDTree(tips).sparse_distance_matrix(samples, touch_px, output_type="ndarray")
    crossing = owner[samples.query_pairs(STEP_PX, output_type="ndarray")]
    return np.concatenate([crossing, np.c_[near["i"] // 2, owner[near["j"]]]])


def _continuing(lines: list[Points], tips: Points, gap_px: float) -> Array:
    """Pairs of lines that run the same way, the one beginning ahead of the other's tip."""
    from scipy.spatial import KDTree

    sparse = [line[::GAP_STRIDE] for line in lines]
    samples, owner = np.concatenate([*sparse, tips]), np.r_[shapes.owners(sparse), np.arange(len(tips)) // 2]
    near = KDTree(tips).sparse_distance_matrix(KDTree(samples), gap_px, output_type="ndarray")
    # Only the nearest point of each line: that of a crack alongside lies beside the tip, not ahead of it.
    near = near[np.argsort(near["v"])]
    near = near[np.unique(near["i"] * len(lines) + owner[near["j"]], return_index=True)[1]]
    tip, one, other = near["i"], near["i"] // 2, owner[near["j"]]

    headings = _unit(tips - np.array([line[len(line) // 2] for line in lines]).repeat(2, axis=0))[tip]
    is_ahead = (headings * _unit(samples[near["j"]] - tips[tip])).sum(axis=1) > LEAST_ALIGNED
    is_parallel = abs((headings * _unit(tips[::2] - tips[1::2])[other]).sum(axis=1)) > LEAST_ALIGNED
    # Two specks are not one crack if they lie further apart than either is long.
    lengths_px = STEP_PX * np.array([len(line) for line in lines])
    is_close = near["v"] < np.maximum(lengths_px[one], lengths_px[other])
    return np.asarray(np.c_[one, other][is_ahead & is_parallel & is_close])


def _unit(vectors: Points) -> Points:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))
