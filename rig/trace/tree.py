"""From a vote map to paths: seed points, their spanning tree, and pruning."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from scipy.sparse import coo_array, csgraph
from scipy.spatial import KDTree

from rig.core.arrays import Array, Floats, Points
from rig.core.cores import compiled

SPACING_PX = 3


@dataclass(frozen=True)
class Pruning:
    least_votes: float = 0.03
    longest_link_px: float = 10
    shortest_path_px: float = 40
    shortest_branch_px: float = 20


def paths_in(votes: Floats, pruning: Pruning) -> list[Points]:
    """Polylines that end at tips and at forks."""
    return paths_through(*seed_points(votes, pruning.least_votes), pruning)


def paths_through(points: Points, strengths: Floats, pruning: Pruning) -> list[Points]:
    if len(points) < 2:
        return []
    one, other = KDTree(points).query_pairs(pruning.longest_link_px, output_type="ndarray").T
    # The reciprocal of the attraction, so that the minimum tree keeps the best links.
    cost = (((points[one] - points[other]) ** 2).sum(axis=1) + 1e-6) / np.sqrt(strengths[one] * strengths[other])
    tree = csgraph.minimum_spanning_tree(coo_array((cost, (one, other)), shape=(len(points),) * 2)).tocoo()
    tree.data = np.hypot(*(points[tree.row] - points[tree.col]).T) + 1e-6
    paths = _longest_paths(tree.tocsr(), pruning)
    forks = {path[0] for path in paths}
    pieces = []
    for path in paths:
        cuts = [0, *(place for place in range(1, len(path) - 1) if path[place] in forks), len(path) - 1]
        pieces += [points[path[start : end + 1]] for start, end in pairwise(cuts)]
    return pieces


def seed_points(votes: Floats, least: float) -> tuple[Points, Floats]:
    """Evenly spaced points on the crests of the vote map, and the votes at each."""
    smooth = cv2.GaussianBlur(votes, (5, 5), 0.8)
    rows, columns = np.divmod(np.flatnonzero(smooth >= least), smooth.shape[1])
    order = np.argsort(-smooth[rows, columns], kind="stable")
    seeds = _thin(smooth, rows[order], columns[order])
    return seeds[:, :2], seeds[:, 2]


@compiled
def _thin(votes: Floats, rows: Array, columns: Array) -> Floats:
    taken, seeds, count = np.zeros(votes.shape, np.bool_), np.empty((len(rows), 3)), 0
    for y, x in zip(rows, columns):  # noqa: B905 (numba's zip has no `strict`)
        if taken[y, x]:
            continue
        ys, xs = range(max(y - 1, 0), min(y + 2, votes.shape[0])), range(max(x - 1, 0), min(x + 2, votes.shape[1]))
        higher, lowest = 0, votes[y, x]
        for row in ys:
            for column in xs:
                higher, lowest = higher + (votes[row, column] > votes[y, x]), min(lowest, votes[row, column])
        if higher > 3:
            continue
        total = along_x = along_y = 0.0
        for row in ys:
            for column in xs:
                weight = votes[row, column] - lowest + 1e-9
                total, along_x, along_y = total + weight, along_x + weight * column, along_y + weight * row
        seeds[count, 0], seeds[count, 1], seeds[count, 2] = along_x / total, along_y / total, votes[y, x]
        count += 1
        taken[max(y - SPACING_PX + 1, 0) : y + SPACING_PX, max(x - SPACING_PX + 1, 0) : x + SPACING_PX] = True
    return seeds[:count]


def _longest_paths(tree: Array, pruning: Pruning) -> list[list[int]]:
    """Each tree's longest path, then the longest of each limb that is left, and so on, in linear time."""
    _, owner = csgraph.connected_components(tree, directed=False)
    roots = np.unique(owner, return_index=True)[1]
    # The node farthest from any other is an end of the longest path.
    far = csgraph.dijkstra(tree, directed=False, indices=roots, min_only=True)
    by_tree = np.lexsort((-far, owner))
    roots = by_tree[np.unique(owner[by_tree], return_index=True)[1]]
    depth, parents, _ = csgraph.dijkstra(tree, directed=False, indices=roots, min_only=True, return_predecessors=True)

    parent_of, paths = parents.tolist(), []
    claimed: dict[int, bool] = {}  # Whether the path that took each node was kept.
    for tip in np.argsort(-depth).tolist():
        path = [tip]
        while path[-1] not in claimed and parent_of[path[-1]] >= 0:
            path.append(parent_of[path[-1]])
        length, on_kept = depth[tip] - depth[path[-1]], claimed.get(path[-1])
        keep = (
            length >= pruning.shortest_path_px if on_kept is None else on_kept and length >= pruning.shortest_branch_px
        )
        for node in path:
            claimed.setdefault(node, bool(keep))
        if keep:
            paths.append(path[::-1])
    return paths
