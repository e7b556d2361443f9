"""The tracers that the path-voting paper compares itself with, on the same darkness map, tree and pruning."""

import cv2
import numpy as np
from skimage.graph import MCP_Geometric

from rig.core.arrays import Array, Floats, Points
from rig.trace.tree import Pruning, paths_in
from rig.trace.voting import patch_centres


def minimal_path_voting(darkness: Floats, radius_px: int = 11, step_px: int = 5) -> list[Points]:
    votes = np.zeros_like(darkness)
    for centre in patch_centres(darkness, radius_px, step_px, least=3):
        path = _through(darkness, centre, radius_px)
        votes[*path.T] += (step_px / (2 * radius_px + 1)) ** 2
    return paths_in(votes, Pruning(least_votes=0.22))


def crack_tree(darkness: Floats, sigma_px: float = 11) -> list[Points]:
    """Dark pixels vote as balls to learn their direction, then as sticks along it."""
    dark = (darkness > 2.5).astype(np.float32)
    y, x = np.mgrid[-2 * sigma_px : 2 * sigma_px + 1, -2 * sigma_px : 2 * sigma_px + 1]
    fading, bearing = np.exp(-(x**2 + y**2) / sigma_px**2), np.arctan2(y, x)
    tensor: Array = cv2.filter2D(dark, -1, fading * np.cos(2 * bearing))
    tensor = tensor + 1j * cv2.filter2D(dark, -1, fading * np.sin(2 * bearing))
    sticks = np.zeros(dark.shape, complex)
    for angle in np.arange(12) * np.pi / 12:
        voters = dark * abs(tensor) * (np.cos(np.angle(tensor) - 2 * angle) > np.cos(np.pi / 12))
        field = fading * np.cos(bearing - angle) ** 16
        sticks += np.exp(2j * angle) * cv2.filter2D(voters, -1, field / field.sum())
    return paths_in((abs(sticks) * darkness / 4).astype(np.float32), Pruning(least_votes=2))


def fosa(darkness: Floats, radius_px: int = 28) -> list[Points]:
    """From the darkest points, grow minimal paths for as long as they stay dark."""
    found = np.zeros_like(darkness)
    peaks = np.argwhere((darkness >= 3.9) & (darkness == cv2.dilate(darkness, np.ones((15, 15), np.uint8))))
    seeds, tried = list(peaks), np.zeros(darkness.shape, np.uint8)
    while seeds:
        if not tried[*(seed := seeds.pop())]:
            cv2.circle(tried, seed[::-1].tolist(), radius_px // 3, (1,), -1)
            path = _through(darkness, seed, radius_px)
            if len(path) > radius_px and darkness[*path.T].mean() > 2.9:
                found[*path.T] = 1
                seeds += [path[0], path[-1]]
    return paths_in(found, Pruning(least_votes=0.2))


def _through(darkness: Floats, centre: Array, radius_px: int) -> Array:
    """Rows of (y, x): from the centre to the two cheapest, roughly opposite points of its patch's border."""
    corner = (centre - radius_px).clip(0)
    patch = darkness[corner[0] : centre[0] + radius_px + 1, corner[1] : centre[1] + radius_px + 1]
    search = MCP_Geometric(np.exp(-patch / 1.5))
    costs, _ = search.find_costs([centre - corner])
    cells = np.indices(patch.shape).reshape(2, -1).T
    rays = cells - (centre - corner)
    border = abs(rays).max(axis=1) == radius_px
    cells, rays = cells[border], rays[border] / np.hypot(*rays[border].T)[:, None]
    by_length = costs[*cells.T] * abs(rays).max(axis=1)
    first = by_length.argmin()
    second = np.where(rays @ rays[first] < -0.3, by_length, np.inf).argmin()
    path: Array = np.array(search.traceback(cells[first])[::-1] + search.traceback(cells[second])[1:]) + corner
    return path
