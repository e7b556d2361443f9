"""Regions of a grid, as boolean masks. Lengths are in cells."""

import cv2
import numpy as np

from rig.core.arrays import Floats, Mask


def grown(mask: Mask, radius: float) -> Mask:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 5) <= radius


def inward(mask: Mask) -> Floats:
    """How far each cell of a mask lies from the nearest one outside it. The grid's edge bounds nothing."""
    return np.asarray(cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5).clip(max=sum(mask.shape)))


def cores(mask: Mask, diameter: float) -> Mask:
    """The parts of a mask in which a disc of this diameter fits."""
    return grown(inward(mask) > diameter / 2, diameter / 2 + 0.5) & mask


def parts_of(mask: Mask) -> tuple[int, Floats]:
    """How many connected parts a mask has, and each cell's part, counted from 1."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
    return count - 1, labels


def each_part(mask: Mask) -> list[Mask]:
    count, labels = parts_of(mask)
    return [labels == number for number in range(1, count + 1)]


def large_parts(mask: Mask, least_cells: float) -> Mask:
    _, labels = parts_of(mask)
    return np.asarray(mask & (np.bincount(labels.ravel()) > least_cells)[labels])


def touching(mask: Mask, seeds: Mask) -> Mask:
    """The connected parts of a mask that hold a seed."""
    count, labels = parts_of(mask)
    chosen = np.zeros(count + 1, bool)
    chosen[labels[seeds & mask]] = True
    return np.asarray(chosen[labels])


def border_of(mask: Mask) -> Mask:
    """The outermost cells of a mask's grid."""
    border = np.ones(mask.shape, bool)
    border[1:-1, 1:-1] = False
    return border


def filled(mask: Mask) -> Mask:
    return ~touching(~mask, border_of(mask))
