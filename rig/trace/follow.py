"""Following a line on from its tip, for as long as what lies ahead looks as the line did."""

from collections.abc import Callable
from itertools import pairwise

import cv2
import numpy as np

from rig.core import polylines
from rig.core.arrays import U16, Floats, Points

STRIDE_PX = 6
MEMORY_STRIDES = 4
"""The line's look is taken from so many strides before its tip."""
HEADING_STRIDES = 3
FLANK_PX = 7
SWERVE_PX = 3
"""How far to either side the next stride may land."""
LEAST_LIKENESS = 0.8
"""The correlation between the line's profile and the one ahead."""
STRENGTH_RANGE = 0.45, 2.5
"""Of the profile ahead, against the line's. A crack's tip is where it has faded to less than half."""
MOST_MISSES = 2
"""Strides in a row that may be unlike the line, as at a pore or a crossing."""
MOST_STRIDES = 400


def onward(planes: U16, line: Points, width_px: float, is_taken: Callable[[Floats], bool]) -> Points:
    """The points beyond a line's last one, up to where it fades, leaves the frame, or meets a place that is taken."""
    behind = polylines.resample(line, STRIDE_PX)[-MEMORY_STRIDES - 1 :]
    if len(behind) <= HEADING_STRIDES:
        return line[:0]
    reach_px = round(0.6 * width_px) + FLANK_PX
    strides = [_profile(planes, *pair, reach_px) for pair in pairwise(behind)]
    look = _centred(np.median(strides, axis=0))
    size, here, heading = float((look**2).sum()), behind[-1], _unit(behind[-1] - behind[-1 - HEADING_STRIDES])
    path: list[Floats] = []
    found = 0
    while len(path) - found <= MOST_MISSES and len(path) < MOST_STRIDES and size > 0:
        ahead = here + STRIDE_PX * heading
        if not polylines.within(ahead, planes.shape[2], planes.shape[1], -STRIDE_PX / 2) or is_taken(ahead):
            break
        wide = _profile(planes, here + STRIDE_PX / 2 * heading, ahead + STRIDE_PX / 2 * heading, reach_px + SWERVE_PX)
        choices = _centred(np.lib.stride_tricks.sliding_window_view(wide, look.shape[1], axis=1).swapaxes(0, 1))
        strengths = (choices * look).sum(axis=(1, 2)) / size
        best = int(strengths.argmax())
        likeness = strengths[best] * np.sqrt(size / max(float((choices[best] ** 2).sum()), 1e-9))
        if likeness >= LEAST_LIKENESS and STRENGTH_RANGE[0] <= strengths[best] <= STRENGTH_RANGE[1]:
            ahead = ahead + (best - SWERVE_PX) * heading[::-1] * (-1, 1)
            heading, found = _unit(heading + _unit(ahead - here)), len(path) + 1
        path.append(here := ahead)
    return np.array(path[:found]).reshape(-1, 2)


def _profile(planes: U16, start: Floats, end: Floats, reach_px: int) -> Floats:
    """Lights x offsets across one stride, as roots of the light against its flanks."""
    along = (end - start) / STRIDE_PX
    across = _unit(along)[::-1] * (-1, 1)
    into_frame = np.column_stack([across, along, start - reach_px * across])
    size, flags = (2 * reach_px + 1, STRIDE_PX), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patches = [
        cv2.warpAffine(plane, into_frame, size, flags=flags, borderMode=cv2.BORDER_REPLICATE) for plane in planes
    ]
    light = np.mean(patches, axis=1) + 1
    flanks = (light[:, :3].sum(axis=1) + light[:, -3:].sum(axis=1)) / 6
    return np.asarray(np.sqrt(light / flanks[:, None]))


def _centred(profiles: Floats) -> Floats:
    return np.asarray(profiles - profiles.mean(axis=-1, keepdims=True))


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / max(float(np.hypot(*vector)), 1e-9))
