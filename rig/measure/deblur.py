"""Reading cross-sections with the calibrated lens's halo, and part of its blur, taken out of their profiles."""

from dataclasses import replace

import numpy as np
from scipy import fft

from rig.core.acuity import HALO_PX
from rig.core.arrays import Floats
from rig.measure import section_model
from rig.measure.section_model import OFFSETS_PX, Output, Stretches

BLUR_LEFT = 0.7
"""Of the lens's. Taking out more makes the lips ring, and leaves no room for an error in the calibration."""
SHARP_PX = 0.9
"""A developed frame holds nothing that is much finer."""
LIPS_APART = 1.1, 1.8
"""Widths, in blurs, between which sharpening begins to part a gap's lips. A finer gap it only makes read wide."""
SAMPLING_PX = 0.41
"""Interpolating a profile between pixels blurs it by this much."""
WAVENUMBERS = np.pi * np.arange(len(OFFSETS_PX)) / len(OFFSETS_PX) / (OFFSETS_PX[1] - OFFSETS_PX[0])
LEAST_NOISE = 0.003
"""Of a profile. Pixels differ in sensitivity, however much light there is."""


def read_deblurred(stretches: Stretches, lens_px: Floats, halo: float, noise: Floats) -> Floats:
    """As `section_model.read`. `lens_px` is the lens's blur at each stretch, and `noise` that of its profile."""
    clear = _filtered(stretches, 1 / (1 - halo + halo * _transfer(np.array([HALO_PX**2]))))
    outputs = section_model.read(clear)
    shares = np.interp(np.exp(outputs[:, Output.LOG_WIDTH]) / lens_px, LIPS_APART, (0, 1)) * (lens_px > SHARP_PX)
    if shares.any():
        outputs += shares[:, None] * (section_model.read(_sharpened(clear, lens_px, noise)) - outputs)
    return outputs


def _sharpened(stretches: Stretches, lens_px: Floats, noise: Floats) -> Stretches:
    """By Wiener's filter, which gives up on the detail that is lost in the noise."""
    removed_px2 = (lens_px**2 - np.maximum(BLUR_LEFT * lens_px, SHARP_PX) ** 2).clip(0)
    passed, wanted = (_transfer(lens_px**2 + SAMPLING_PX**2 - less_px2) for less_px2 in (0, removed_px2))
    drowned = noise.clip(LEAST_NOISE)[:, None] ** 2
    sharper = _filtered(stretches, wanted * passed * (1 + drowned) / (passed**2 + drowned))
    return replace(sharper, blur_px=np.sqrt(stretches.blur_px**2 - removed_px2))


def _filtered(stretches: Stretches, gains: Floats) -> Stretches:
    return replace(stretches, light=fft.idct(fft.dct(stretches.light) * gains[:, None].astype(np.float32)))


def _transfer(variances_px2: Floats) -> Floats:
    """Stretches x wavenumbers: how much of each a Gaussian blur lets through."""
    return np.asarray(np.exp(-variances_px2[:, None] * WAVENUMBERS**2 / 2))
