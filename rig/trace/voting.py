"""Path voting (Yu, Chen and Xiong, 2022): each patch votes for the line along its normalised cut.

On a 4-connected grid a patch's Laplacian is banded, so one factorisation and a few inverse iterations
give its Fiedler vector. Patches are solved side by side, in the lanes of the processor's vector unit.
"""

import cv2
import numpy as np

from rig.core.arrays import Array, Floats
from rig.core.cores import CORES, compiled, spread

LANES = 64
ITERATIONS = 3
SHIFT = 2e-5
"""Added to the Laplacian's diagonal, in units of degree, since it is singular."""


def patch_centres(darkness: Floats, radius_px: int, step_px: int, least: float) -> Array:
    """Rows of (y, x). A patch with nothing dark near its middle has no good cut, so it is skipped."""
    rows, columns = (np.arange((side - 1) % step_px // 2, side, step_px) for side in darkness.shape)
    side = 2 * (radius_px // 2) + 1
    near = cv2.dilate((darkness >= least).view(np.uint8), np.ones((side, side), np.uint8))
    row, column = np.nonzero(near[np.ix_(rows, columns)])
    return np.stack([rows[row], columns[column]], -1)


def vote(darkness: Floats, radius_px: int, step_px: int, least: float = 2.0) -> Floats:
    """The share of the possible votes that each pixel gets. It is absolute: sound concrete gets none."""
    centres = patch_centres(darkness, radius_px, step_px, least)
    side = 2 * radius_px + 1
    votes = np.zeros(darkness.shape, np.float32)
    # In rounds, so that the cuts that wait to be counted take little memory.
    for first in range(0, len(centres), 4096):
        parts = np.array_split(centres[first : first + 4096], CORES if len(centres) - first > 4 * LANES else 1)
        for part, cuts in zip(parts, spread(lambda part: _cuts(darkness, part, side), parts), strict=True):
            _count(cuts, part, (step_px / side) ** 2, votes)
    return votes


@compiled
def _count(cuts: Floats, centres: Array, worth: float, votes: Floats) -> None:
    side = cuts.shape[1]
    for patch in range(len(centres)):
        top, left = centres[patch, 0] - side // 2, centres[patch, 1] - side // 2
        for y in range(max(0, -top), min(side, votes.shape[0] - top)):
            for x in range(max(0, -left), min(side, votes.shape[1] - left)):
                votes[top + y, left + x] += worth * cuts[patch, y, x]


@compiled
def _cuts(darkness: Floats, centres: Array, side: int) -> Floats:
    """Patches x side x side: each patch's weight on the pixels at its cut edges, and 0 elsewhere."""
    nodes = side * side
    cuts = np.zeros((len(centres), side, side), np.float32)
    band = np.empty((nodes + side, side + 1, LANES), np.float32)
    degree = np.empty((nodes + side, LANES), np.float32)
    blank = (np.pi / side) ** 2 / 4  # The second eigenvalue of a patch with nothing in it.
    for first in range(0, len(centres), LANES):
        batch = centres[first : first + LANES]
        _weigh(darkness, batch, side, band, degree)
        _factorise(band, side)
        fiedler, eigenvalues = _fiedler(band, degree, side)
        for lane in range(len(batch)):
            weight, cut = np.exp(-3 * eigenvalues[lane] / blank), cuts[first + lane]
            for y in range(side):
                for x in range(side):
                    here = fiedler[y * side + x, lane] > 0
                    if x + 1 < side and here != (fiedler[y * side + x + 1, lane] > 0):
                        cut[y, x] = cut[y, x + 1] = weight
                    if y + 1 < side and here != (fiedler[(y + 1) * side + x, lane] > 0):
                        cut[y, x] = cut[y + 1, x] = weight
    return cuts


@compiled
def _weigh(darkness: Floats, centres: Array, side: int, band: Floats, degree: Floats) -> None:
    """`band[i, k]` becomes the weight between nodes i and i + k, and `band[i, 0]` the diagonal."""
    ease = np.ones((side * side, LANES), np.float32)
    for lane in range(len(centres)):
        for y in range(side):
            row = darkness[min(max(centres[lane, 0] + y - side // 2, 0), darkness.shape[0] - 1)]
            for x in range(side):
                dark = row[min(max(centres[lane, 1] + x - side // 2, 0), len(row) - 1)]
                if dark > 0.1:
                    ease[y * side + x, lane] = np.exp(-dark * dark / np.float32(2.25)) + np.float32(1e-3)
    band[:], degree[:] = 0, 0
    for node in range(side * side):
        for reach in (1, side):
            if node + reach < side * side and (reach == side or (node + 1) % side):
                for lane in range(LANES):
                    # An edge is weak only if both of its ends are dark.
                    weight = max(ease[node, lane], ease[node + reach, lane])
                    band[node, reach, lane] = weight
                    degree[node, lane] += weight
                    degree[node + reach, lane] += weight
        for lane in range(LANES):
            band[node, 0, lane] = degree[node, lane] * np.float32(1 + SHIFT)


@compiled
def _factorise(band: Floats, side: int) -> None:
    """Banded L·D·Lᵀ in place: `band[i, 0]` becomes 1/D, and `band[i, k]` the negated entries of L."""
    lanes = band.shape[2]  # Not the constant: a loop of known length is unrolled, and so not vectorised.
    column, factor = np.empty((side + 1, lanes), np.float32), np.empty(lanes, np.float32)
    for node in range(side * side):
        for lane in range(lanes):
            band[node, 0, lane] = 1 / band[node, 0, lane]
        for near in range(1, side + 1):
            for lane in range(lanes):
                column[near, lane] = band[node, near, lane]
        for near in range(1, side + 1):
            for lane in range(lanes):
                factor[lane] = column[near, lane] * band[node, 0, lane]
            for lane in range(lanes):
                band[node, near, lane] = factor[lane]
                band[node + near, 0, lane] -= factor[lane] * column[near, lane]
            for far in range(1, side + 1 - near):
                for lane in range(lanes):
                    band[node + near, far, lane] += factor[lane] * column[near + far, lane]


@compiled
def _fiedler(band: Floats, degree: Floats, side: int) -> tuple[Floats, Floats]:
    """The second eigenvector of (D - W) y = λ D y for each lane, and λ."""
    nodes, lanes = side * side, band.shape[2]
    vector = np.zeros((nodes + side, lanes), np.float32)
    for node in range(nodes):
        vector[node] = node % side + 0.618 * (node // side)
    value = np.empty(lanes, np.float32)
    _normalise(vector, degree)
    for _ in range(ITERATIONS):
        vector *= degree
        for node in range(nodes):
            for lane in range(lanes):
                value[lane] = vector[node, lane]
            for near in range(1, side + 1):
                for lane in range(lanes):
                    vector[node + near, lane] += band[node, near, lane] * value[lane]
        for node in range(nodes - 1, -1, -1):
            for lane in range(lanes):
                value[lane] = vector[node, lane] * band[node, 0, lane]
            for near in range(1, side + 1):
                for lane in range(lanes):
                    value[lane] += band[node, near, lane] * vector[node + near, lane]
            for lane in range(lanes):
                vector[node, lane] = value[lane]
        growth = _normalise(vector, degree)
    return vector, 1 / growth - SHIFT


@compiled
def _normalise(vector: Floats, degree: Floats) -> Floats:
    """Take out the constant first eigenvector and scale to unit length. Returns the lengths before."""
    lanes = vector.shape[1]
    volume, mean, size = np.zeros(lanes, np.float32), np.zeros(lanes, np.float32), np.zeros(lanes, np.float32)
    for node in range(len(vector)):
        for lane in range(lanes):
            volume[lane] += degree[node, lane]
            mean[lane] += degree[node, lane] * vector[node, lane]
    mean /= volume
    for node in range(len(vector)):
        for lane in range(lanes):
            vector[node, lane] -= mean[lane]
            size[lane] += degree[node, lane] * vector[node, lane] ** 2
    size = np.sqrt(size)
    for node in range(len(vector)):
        for lane in range(lanes):
            vector[node, lane] /= size[lane]
    return size
