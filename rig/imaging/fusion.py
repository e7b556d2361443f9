"""The fused image of the directional-lighting paper (its Eq. 3), and which light gave each pixel."""

from functools import reduce

import cv2
import numpy as np

from rig.core.arrays import U8
from rig.core.stack import Stack


def fused(stack: Stack) -> U8:
    """The brightest of the frames, for each pixel and colour. A photo is its own fused image."""
    return reduce(cv2.max, map(stack.colour, range(len(stack.planes))))


def contribution(stack: Stack) -> U8:
    """The index of the brightest light at each pixel."""
    winner, brightest = np.zeros(stack.planes.shape[1:], np.uint8), stack.planes[0]
    for index, plane in enumerate(stack.planes[1:], 1):
        winner[plane > brightest] = index
        brightest = cv2.max(brightest, plane)
    return winner
