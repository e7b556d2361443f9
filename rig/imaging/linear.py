"""Frames as industrial cameras save them: in linear light, often in the low bits of 16, with no word of either."""

import cv2
import numpy as np

from rig.core.arrays import U16, Array, Floats
from rig.imaging import srgb

DEPTHS = 10, 12, 14, 16
CELLS = 48
"""Along each side."""
ADDS_UP = 0.01
"""The typical share by which frame A differs from the sum of the other four, where their light is linear."""
CLEARLY_BETTER = 3
NOISE = 0.002
"""Even in a cell's mean. Two readings that both fit to within this tell nothing."""


def filled(frames: list[Array]) -> list[U16]:
    """White becomes the top of the least depth that holds all of them, so that they compare, and clipping shows."""
    brightest = max(int(frame.max()) for frame in frames)
    # Under 256, 16-bit frames are simply black.
    bits = next(bits for bits in DEPTHS if brightest < 2**bits) if brightest > 255 else 16
    return [frame * np.uint16(257) if frame.dtype == np.uint8 else frame << (16 - bits) for frame in frames]


def use_low_bits(frames: list[Array]) -> bool:
    """As sRGB, 12 bits of 16 would be all but black."""
    return all(frame.dtype == np.uint16 for frame in frames) and 255 < max(frame.max() for frame in frames) < 2**12


def add_up_as_stored(frames: list[Array]) -> bool:
    """Of R, D, L, U and A. Light adds up, and sRGB's numbers do not, wherever the lamps' shares vary."""
    stored = np.stack([_cells(frame) for frame in frames], axis=-1)
    stored = stored[((stored > 0.01) & (stored < 0.95)).all(axis=-1)]  # Neither black nor clipped.
    if len(stored) < CELLS:
        return False
    as_stored, as_srgb = _misfit(stored), _misfit(srgb.decode(stored))
    return as_stored < ADDS_UP and as_srgb > CLEARLY_BETTER * max(as_stored, NOISE)


def _cells(frame: Array) -> Floats:
    step = max(1, min(frame.shape[:2]) // (8 * CELLS))
    grey = srgb.grey(np.ascontiguousarray(frame[::step, ::step])) / np.iinfo(frame.dtype).max
    return np.asarray(cv2.resize(grey, (CELLS, CELLS), interpolation=cv2.INTER_AREA))


def _misfit(light: Floats) -> float:
    """Each frame may have a gain of its own."""
    shares = light[:, :4] / light[:, 4:]
    gains = np.linalg.lstsq(shares, np.ones(len(shares)))[0]
    return float(np.median(abs(shares @ gains - 1)))
