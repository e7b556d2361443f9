"""Profiles of the light across a line."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from rig.core import polylines
from rig.core.arrays import U16, Floats, Points

STATION_PX = 2.0
"""Between the points of a line at which it is measured."""
FLANK_PX = 3
FAINT_SHARE = 0.4
"""What is paler than this share of a profile's darkest point has no say in where its middle is."""
MOST_ROWS = 30_000
"""OpenCV remaps at most 32,767."""


def places_across(points: Points, normals: Points, offsets_px: Floats) -> Floats:
    """Their x and their y: 2 x points x offsets."""
    return np.stack([np.float32(points[:, [axis]]) + np.float32(normals[:, [axis]]) * offsets_px for axis in (0, 1)])


def sample(planes: U16, places: Floats) -> Floats:
    """Lights x points x offsets."""
    light = np.empty((len(planes), *places.shape[1:]), np.float32)
    for first in range(0, places.shape[1], MOST_ROWS):
        rows = slice(first, first + MOST_ROWS)
        for plane, out in zip(planes, light, strict=True):
            out[rows] = cv2.remap(plane, places[0, rows], places[1, rows], cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
    return light


def shifts_to_the_dark(planes: U16, points: Points, normals: Points, reach_px: Floats) -> Floats:
    """How far along each normal the middle of the darkness lies, of that which is within reach."""
    core_px = float(reach_px.max())
    offsets = np.arange(-int(core_px + FLANK_PX), int(core_px + FLANK_PX) + 0.1, 0.5, dtype=np.float32)
    light = sample(planes, places_across(points, normals, offsets))
    before, after = (light[..., side * offsets > core_px].mean(-1, keepdims=True) for side in (-1, 1))
    surface = before + (after - before) * np.linspace(0, 1, len(offsets), dtype=np.float32)
    dark = gaussian_filter1d((1 - light / np.maximum(surface, 1)).max(axis=0), 1 + np.median(reach_px) / 8, axis=0)
    dark *= np.exp(-np.square(np.square(offsets / reach_px[:, None])))
    weights = (dark - FAINT_SHARE * dark.max(axis=1, keepdims=True)).clip(0)
    # Where the line fades the weights vanish, and the point stays where it was traced.
    totals = weights.sum(axis=1)
    return np.asarray(weights @ offsets / (totals + np.median(totals) / 20 + 1e-6))


def normals_of(points: Points, span: float) -> Points:
    """Smoothed over `span` points."""
    tangents = np.gradient(polylines.smooth(points, span), axis=0)
    normals: Points = tangents[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*tangents.T), 1e-9)[:, None]
    return normals
