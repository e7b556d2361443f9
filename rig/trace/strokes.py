"""The darkest short stroke near one point."""

import cv2
import numpy as np
from scipy.ndimage import uniform_filter1d

from rig.core.arrays import U16, Points

HALF_LENGTH_PX = 14
MARGIN_PX = 12
DARK_SHARE_PERCENT = 65
"""A line is dark along most of a stroke, where a pore is dark along a part."""
FAINTEST, OVER_GRAIN = 0.03, 5
"""A stroke must be this dark, in the root of the light, and so many times darker than the grain."""
DEPTH_PER_PX, PLAINLY_DARK = 0.015, 0.2
"""A stain is broad and faint. A line is deep for its breadth, or else plainly dark."""
FINGER_PX = 16
"""A stroke this far from the point must be twice as dark as one right under it."""


def darkest_stroke(planes: U16, at: Points, reach_px: int) -> Points | None:
    """Its two ends. Strokes are tried in every direction, in the mean of the lights."""
    from scipy.signal import find_peaks  # It takes half a second to import.

    side = 4 * reach_px + 1
    corner = np.round(at).astype(int) - side // 2
    rows, columns = (
        np.arange(start, start + side).clip(0, size - 1)
        for start, size in zip(corner[::-1], planes.shape[1:], strict=True)
    )
    crop = planes[:, rows[:, None], columns].astype(np.float32)
    contrast = np.sqrt(crop / np.maximum(np.median(crop, axis=(1, 2), keepdims=True), 1)).mean(axis=0)
    smooth = cv2.GaussianBlur(contrast, (0, 0), 0.8)

    offsets = np.arange(-reach_px - MARGIN_PX, reach_px + MARGIN_PX + 1.0)
    stations = np.arange(-HALF_LENGTH_PX, HALF_LENGTH_PX + 1.0, 2)
    offers = []
    for angle in np.radians(np.arange(0, 180, 5)):
        along, normal = np.array([np.cos(angle), np.sin(angle)]), np.array([-np.sin(angle), np.cos(angle)])
        grid = (at + offsets[:, None, None] * normal + stations[:, None] * along - corner).astype(np.float32)
        strokes = cv2.remap(smooth, grid[..., 0], grid[..., 1], cv2.INTER_LINEAR)
        darkness = 1 - np.percentile(strokes, DARK_SHARE_PERCENT, axis=1)
        grain = np.median(abs(darkness - uniform_filter1d(darkness, 15)))
        places, found = find_peaks(darkness, prominence=max(FAINTEST, OVER_GRAIN * grain), width=0)
        for place, first, last in zip(places, found["left_ips"], found["right_ips"], strict=True):
            middle, depth = offsets[0] + (first + last) / 2, darkness[place] - np.median(darkness)
            if depth > min(PLAINLY_DARK, DEPTH_PER_PX * (last - first)):
                ends = at + middle * normal + stations[[0, -1], None] * along
                offers.append((depth / (1 + (middle / FINGER_PX) ** 2), ends))
    return max(offers, key=lambda offer: offer[0])[1] if offers else None
