"""The width of the crack nearest one point, as a crack card would give it."""

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d

from rig.core import polylines
from rig.core.arrays import Points
from rig.core.documents import Data
from rig.core.errors import InputError
from rig.core.observations import Point
from rig.core.stack import Stack
from rig.measure.cracks import RELIEF, uncertainty_mm
from rig.measure.profiles import across
from rig.measure.width import width_of

REACH_PX = 40
HALF_LENGTH_PX = 14


class Reading(Data):
    at: Point
    found_at: Point | None = None
    """On the crack's centre line. None, like all below, if no crack is within reach."""
    width_px: float | None = None
    width_mm: float | None = None
    width_uncertainty_mm: float | None = None
    relief: bool | None = None
    caution: str | None = None
    """Why the picture as a whole would be `unusable`."""


def gauge(stack: Stack, at: Point) -> Reading:
    if not polylines.within(np.array(at), stack.width_px, stack.height_px):
        raise InputError(
            f"{at[0]:g},{at[1]:g} is outside the {stack.width_px}x{stack.height_px} image. Give X,Y within it."
        )
    line = _nearest_line(stack, at)
    if line is None:
        return Reading(at=at)
    profiles = across(stack.planes[:4], line)
    width = width_of(profiles, polylines.within(profiles.points, stack.width_px, stack.height_px, 1), stack.viewpoint)
    if width.section not in RELIEF:
        return Reading(at=at)
    return Reading(
        at=at,
        found_at=polylines.as_points(profiles.points)[len(profiles.points) // 2],
        width_px=round(width.median_px, 3),
        width_mm=stack.mm(width.median_px),
        width_uncertainty_mm=uncertainty_mm(stack, width),
        relief=RELIEF[width.section],
        caution=stack.fault,
    )


def _nearest_line(stack: Stack, at: Point) -> Points | None:
    """Try short strokes in every direction, and take the nearest that is about as dark as the darkest."""
    from scipy.signal import find_peaks  # It takes half a second to import.

    side = 4 * REACH_PX + 1
    corner = np.round(at).astype(int) - side // 2
    rows, columns = (
        np.arange(start, start + side).clip(0, size - 1)
        for start, size in zip(corner[::-1], stack.planes.shape[1:], strict=True)
    )
    crop = stack.planes[:4, rows[:, None], columns].astype(np.float32)
    contrast = np.sqrt(crop / np.maximum(np.median(crop, axis=(1, 2), keepdims=True), 1)).mean(axis=0)
    smooth = cv2.GaussianBlur(contrast, (0, 0), 0.8)

    offsets, stations = (
        np.arange(-REACH_PX - 12.0, REACH_PX + 13),
        np.arange(-HALF_LENGTH_PX, HALF_LENGTH_PX + 1.0, 2),
    )
    candidates = []
    for angle in np.radians(np.arange(0, 180, 5)):
        along, normal = np.array([np.cos(angle), np.sin(angle)]), np.array([-np.sin(angle), np.cos(angle)])
        grid = (at + offsets[:, None, None] * normal + stations[:, None] * along - corner).astype(np.float32)
        strokes = cv2.remap(smooth, grid[..., 0], grid[..., 1], cv2.INTER_LINEAR)
        # A line is dark along all of the stroke, where a pore is dark along a part.
        darkness = 1 - np.percentile(strokes, 65, axis=1)
        grain = np.median(abs(darkness - uniform_filter1d(darkness, 15)))
        places, found = find_peaks(darkness, prominence=max(0.03, 5 * grain), width=0)
        for place, first, last in zip(places, found["left_ips"], found["right_ips"], strict=True):
            middle, depth = offsets[0] + (first + last) / 2, darkness[place] - np.median(darkness)
            if depth > min(0.2, 0.015 * (last - first)):  # A stain is broad and faint.
                candidates.append((depth, abs(middle), at + middle * normal + stations[[0, -1], None] * along))
    if not candidates:
        return None
    line: Points = max(candidates, key=lambda each: each[0] / (1 + (each[1] / 16) ** 2))[2]
    return line
