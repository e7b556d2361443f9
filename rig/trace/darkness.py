"""Darkness maps for path voting. The unit is the grain of the surface: 0 is plain, 3 is clearly a line."""

from functools import cache

import cv2
import numpy as np

from rig.core.arrays import Floats

CREST = 4.0


def darkness_of(image: Floats) -> Floats:
    """Of a grey photo, or of a range image in which cracks are low."""
    # The floor keeps a flat image from turning its rounding errors into cracks.
    contrast = _in_grains(cv2.blur(image, (25, 25)) - image, floor=0.5)
    contrast /= _roughness(contrast)
    # Bright stones say little of whether a crack runs between them, and one black pit must not make a line.
    contrast = contrast.clip(-0.8, 4)
    spots = _in_grains(cv2.GaussianBlur(contrast, (0, 0), 1), floor=0.2)
    strokes = _in_grains(np.maximum.reduce([cv2.filter2D(contrast, -1, stroke) for stroke in _strokes()]), floor=0.05)
    return crests(0.66 * spots + 0.54 * strokes)


def crests(darkness: Floats) -> Floats:
    """Scale each strong line down until only its middle is a barrier, so a wide crack gets one cut."""
    highest = cv2.dilate(darkness, np.ones((9, 9), np.uint8))
    scaled = cv2.divide(darkness, np.maximum(highest, CREST, out=highest), highest, CREST)
    return np.asarray(np.maximum(scaled, 0, out=scaled))


def _roughness(contrast: Floats) -> Floats:
    """The grain hereabouts, against the whole picture's. Paint and patches have grain of their own."""
    small = cv2.resize(np.minimum(abs(contrast), 2), None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(np.maximum(cv2.GaussianBlur(small, (0, 0), 8) / 0.78, 0.6), contrast.shape[::-1]))


def _in_grains(values: Floats, floor: float) -> Floats:
    sample = values[::3, ::3]
    middle = np.median(sample)
    scaled: Floats = (values - middle) / max(1.48 * float(np.median(abs(sample - middle))), floor)
    return scaled


@cache
def _strokes() -> list[Floats]:
    """Short lines in eight directions, each against the surface beside it."""
    y, x = np.mgrid[-15:16, -15:16]
    kernels = []
    for angle in np.arange(8) * np.pi / 8:
        along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        line, beside = (np.exp(-((along / 7) ** 2 + (across / sigma) ** 2) / 2) for sigma in (1.4, 4.9))
        kernels.append((line / line.sum() - beside / beside.sum()).astype(np.float32))
    return kernels
