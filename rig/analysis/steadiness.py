"""Whether the light held steady. Light adds up, so whatever the surface, frame A is the sum of the other four."""

from dataclasses import replace

import cv2
import numpy as np

from rig.analysis.clipping import clipped_in
from rig.core.arrays import Floats, Mask
from rig.core.stack import Stack
from rig.imaging.grid import Grid

STEADY = 0.05
"""Of A. Stray light in a single lamp's frame is four times this, and passes for a slope of about 7 degrees."""
BROAD_CELLS = 7
"""Stray light covers at least a square of this side. Glints, and the edges of deep shadows, do not."""
DIM = 0.5
"""Where A is darker than this share of its median, as in a wide crack, a difference is set against that."""
HOLD = 0.01
"""How firmly the frames are held to count alike, which decides on a surface with no relief."""
LAMPS_AGREE = 1.5
"""Stray light in the lamps' frames sets them apart by two to four times what it adds to their sum."""
FITTED_CELLS = 1500

CHANGED = "The light changed there between the frames. Close the shroud against the surface, and capture again."
REBUILT = "Frame A held other light than the four lamps', so it was rebuilt from their frames."


def steadied(stack: Stack, grid: Grid, light: Floats) -> Stack:
    """With A rebuilt in place if it alone is spoilt, or with a blind spot where the lamps' frames are."""
    fall_off = grid.fall_off(stack.viewpoint)
    whole = np.asarray(~clipped_in(light).any(axis=0))
    for spot in stack.blind_spots:
        whole &= ~grid.cells_in(spot)
    if not whole.any():
        return stack
    # If the frames were flat-fielded, each counts by its lamp's share of the light. If not, they hold the fall-off.
    readings = [(np.ones_like(fall_off), fall_off), (4 * fall_off / fall_off.sum(axis=0), np.ones_like(fall_off))]
    fits = [(_weights(light, shares, whole), held) for shares, held in readings]
    weights, held = min(fits, key=lambda fit: float(abs(_excess(light, fit[0]))[whole].mean()))
    excess = cv2.blur(_excess(light, weights), (3, 3))
    square = np.ones((BROAD_CELLS, BROAD_CELLS), np.uint8)
    changed = cv2.morphologyEx(((abs(excess) > STEADY) & whole).astype(np.uint8), cv2.MORPH_OPEN, square) > 0
    if not changed.any():
        return stack
    logs = np.log(light[:4] / held)
    logs -= logs.mean(axis=0)
    apart = np.ptp([cv2.blur(each - np.median(each), square.shape) for each in logs], axis=0)
    if np.median(apart[changed] / abs(excess[changed])) > LAMPS_AGREE:
        return replace(stack, blind_spots=(*stack.blind_spots, *grid.blind_spots(CHANGED, changed)))
    stack.planes[4] = 0
    for plane, weight in zip(stack.planes[:4], weights.astype(np.float32), strict=True):
        part = cv2.multiply(plane, cv2.resize(weight, plane.shape[::-1]), dtype=cv2.CV_16U)
        cv2.add(stack.planes[4], part, stack.planes[4])
    return replace(stack, notes=(*stack.notes, REBUILT))


def _excess(light: Floats, weights: Floats) -> Floats:
    return np.asarray((light[4] - (weights * light[:4]).sum(axis=0)) / np.maximum(light[4], DIM * np.median(light[4])))


def _weights(light: Floats, shares: Floats, whole: Mask) -> Floats:
    """What each frame counts for in each cell, since frames may differ in gain.

    Gains are fitted to the detail alone. Fitted to the broad light too, they would explain stray light away.
    """
    parts = shares * light[:4] / light[4]
    fitted = np.s_[:: 1 + int(whole.sum()) // FITTED_CELLS]
    detail = np.stack([part - cv2.blur(part, (3, 3)) for part in parts])[:, whole].T[fitted]
    parts = parts[:, whole].T[fitted]
    same_levels = 1 / np.median(parts, axis=0)
    scatter = (detail * same_levels).T @ (detail * same_levels)
    by_detail = np.linalg.solve(scatter + (HOLD * np.trace(scatter) + 1e-12) * np.eye(4), np.ones(4)) * same_levels
    tried = [gains / np.median(parts @ gains) for gains in (np.ones(4), same_levels, by_detail) if gains.min() > 0]
    gains = min(tried, key=lambda gains: float(np.median(abs(parts @ gains - 1))))
    return np.asarray(gains[:, None, None] * shares)
