"""Profiles across a line, as the share of light that is missing against the surface on either side."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from rig.core import polylines
from rig.core.arrays import U16, Floats, Points

STATION_PX = 2.0
WIDEST_PX = 64


@dataclass(frozen=True)
class Profiles:
    points: Points
    normals: Points
    offsets_px: Floats
    """Along the normals. The outermost third or so lies on sound surface."""
    deficits: Floats
    """Lights x points x offsets: 0 is as bright as the surface, 1 is black."""
    core_px: float
    """All of the line's darkness lies within this of its centre."""

    @property
    def step_px(self) -> float:
        return float(self.offsets_px[1] - self.offsets_px[0])


def across(planes: U16, line: Points) -> Profiles:
    """Profiles along a rough centre line, which is first moved onto the middle of the dark."""
    points = polylines.resample(line, STATION_PX)
    breadth_px = _breadth_px(planes, points)
    core_px = 0.6 * breadth_px + 2
    rough = _profiles(planes, points, core_px + 1 + 0.2 * breadth_px)
    dark = gaussian_filter1d(rough.deficits.max(axis=0), 1 + breadth_px / 8, axis=0)
    dark *= np.exp(-((rough.offsets_px / rough.core_px) ** 4))
    weights = (dark - 0.4 * dark.max(axis=1, keepdims=True)).clip(0)
    # Where the line fades the weights vanish, and the point stays where it was traced.
    shifts = weights @ rough.offsets_px / (weights.sum(axis=1) + 0.05 * np.median(weights.sum(axis=1)) + 1e-6)
    centred = _smooth(points + shifts[:, None] * rough.normals, 0.6 + breadth_px / 10)
    centred = centred.clip(0, np.array(planes.shape[:0:-1]) - 1)
    return _profiles(planes, polylines.resample(centred, STATION_PX), core_px)


def half_depth_width_px(profile: Floats, offsets_px: Floats) -> float:
    """Of the dip nearest the middle of a profile."""
    peak = int(np.argmax(profile * np.exp(-((offsets_px / (0.25 * offsets_px[-1] + 1)) ** 2))))
    half = profile[peak] / 2
    edges = []
    for side in (slice(peak, None), slice(peak, None, -1)):
        values, places = profile[side], offsets_px[side]
        past = int(np.argmax(values <= half)) or len(values) - 1
        edges.append(np.interp(half, values[[past, max(0, past - 1)]], places[[past, max(0, past - 1)]]))
    return float(abs(edges[0] - edges[1]))


def _breadth_px(planes: U16, points: Points) -> float:
    every = max(1, len(points) // 32)
    offsets = np.arange(-WIDEST_PX, WIDEST_PX + 1.0)
    light = np.median(_sample(planes, points[::every], _normals(points, 4)[::every], offsets), axis=1)
    deficit = 1 - light / np.maximum(np.median(light, axis=1, keepdims=True), 1)
    return float(np.clip(half_depth_width_px(deficit.max(axis=0), offsets), 2, WIDEST_PX))


def _profiles(planes: U16, points: Points, core_px: float) -> Profiles:
    step_px = 0.5 if core_px < 12 else 1.0
    steps = int((1.3 * core_px + 3) / step_px)
    offsets = step_px * np.arange(-steps, steps + 1)
    normals = _normals(points, 1 + core_px / 5)
    light = _sample(planes, points, normals, offsets)
    before, after = (light[..., side * offsets > core_px].mean(-1, keepdims=True) for side in (-1, 1))
    share = (0.5 + offsets / (core_px + offsets[-1])).clip(0, 1).astype(np.float32)
    return Profiles(points, normals, offsets, 1 - light / np.maximum(before + share * (after - before), 1), core_px)


def _sample(planes: U16, points: Points, normals: Points, offsets_px: Floats) -> Floats:
    where = (points[:, None] + offsets_px[:, None] * normals[:, None]).astype(np.float32)
    parts = np.array_split(where, len(where) // 30_000 + 1)  # OpenCV remaps at most 32,767 rows.
    return np.stack(
        [
            np.concatenate(
                [
                    cv2.remap(plane, part[..., 0], part[..., 1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
                    for part in parts
                ]
            )
            for plane in planes
        ]
    ).astype(np.float32)


def _normals(points: Points, span: float) -> Points:
    tangents = gaussian_filter1d(np.gradient(points, axis=0), span, axis=0)
    normals: Points = tangents[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*tangents.T), 1e-9)[:, None]
    return normals


def _smooth(points: Points, span: float) -> Points:
    """Mirrored through its ends, so that smoothing does not shorten the line."""
    reach = int(4 * span) + 1
    padded = np.pad(points, [(reach, reach), (0, 0)], "reflect", reflect_type="odd")
    smooth: Points = gaussian_filter1d(padded, span, axis=0)[reach:-reach]
    return smooth
