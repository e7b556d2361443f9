"""Small squares from all over a frame, as spectra: enough to tell focus and movement by, at any frame size."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from rig.core.arrays import U16, Array, Floats


@dataclass(frozen=True)
class Patches:
    centres_px: Floats
    """Rows x columns x 2. Each stands in the middle of its cell, in a grid that divides the frame evenly."""
    spectra: Array
    """Lights x rows x columns x frequencies, of contrast. The powers of a patch sum to its variance."""
    waves: Floats
    """Frequencies x 2, in radians a pixel along x and y."""
    side_px: int

    @property
    def wavenumbers(self) -> Floats:
        return np.asarray(np.hypot(*self.waves.T))

    def band(self, scale_px: float) -> Floats:
        """Weights that turn powers into the variance of detail of this size: a Laplacian of a Gaussian."""
        squared = (self.wavenumbers * scale_px) ** 2
        return np.asarray(squared**2 * np.exp(-squared), np.float32)

    def between(self, lowest: float, highest: float) -> "Patches":
        """Only these wavenumbers, each weighted by its own, so that coarse detail does not drown the fine."""
        kept = (self.wavenumbers > lowest) & (self.wavenumbers < highest)
        return replace(self, spectra=self.spectra[..., kept] * self.wavenumbers[kept], waves=self.waves[kept])

    def shifted(self, shifts_px: Floats) -> "Patches":
        """Each patch moved by its own x and y."""
        phases = shifts_px.astype(np.float32) @ self.waves.T
        return replace(self, spectra=self.spectra * (np.cos(phases) - 1j * np.sin(phases)))

    def likeness(self, one: int, other: int) -> float:
        """The correlation of two lights' frames, in the typical patch."""
        pairs = (one, other), (one, one), (other, other)
        shared, first, second = (self.shared_power(*pair).sum(-1) for pair in pairs)
        return float(np.median(shared / np.sqrt(first * second).clip(1e-12)))

    def shared_power(self, one: int, other: int) -> Floats:
        """What two lights' frames have in common. The noise of each is its own, and so averages away."""
        first, second = self.spectra[one], self.spectra[other]
        return np.asarray(first.real * second.real + first.imag * second.imag)


def sample_patches(planes: U16, side_px: int, most_cells: int) -> Patches:
    height, width = planes.shape[1:]
    side = min(side_px, height, width) // 2 * 2
    pitch = max(side, np.sqrt(height * width / most_cells))
    ys, xs = ((np.arange(count := max(1, round(size / pitch))) + 0.5) * size / count for size in (height, width))
    tops, lefts = ((at - side / 2).astype(int).clip(0, size - side) for at, size in ((ys, height), (xs, width)))
    window, ramps = _taper(side)
    waves, kept = _frequencies(side)
    spectra = np.empty((len(planes), len(tops), len(lefts), len(waves)), np.complex64)
    for plane, out in zip(planes, spectra, strict=True):
        light = np.array([plane[y : y + side, x : x + side] for y in tops for x in lefts], np.float32)
        light = light.reshape(len(light), -1)
        trend = light @ ramps.T
        contrast = (light - trend @ ramps) * window / np.maximum(trend[:, :1] / side, 1)
        for patch, spectrum in zip(contrast, out.reshape(-1, len(waves)), strict=True):
            whole = cv2.dft(patch.reshape(side, side), flags=cv2.DFT_COMPLEX_OUTPUT)
            whole.view(np.complex64).take(kept, out=spectrum, mode="clip")
    return Patches(np.stack(np.meshgrid(xs, ys), -1) - 0.5, spectra, waves, side)


@cache
def _taper(side: int) -> tuple[Floats, Floats]:
    """A window that hides a patch's edges, and unit vectors for its level and its two gradients."""
    hann = np.hanning(side + 2)[1:-1]
    window = np.outer(hann, hann).ravel()
    ramps = np.r_[np.ones((1, side**2)), np.indices((side, side)).reshape(2, -1) - (side - 1) / 2]
    ramps /= np.linalg.norm(ramps, axis=1, keepdims=True)
    return (window * np.sqrt(2) / np.linalg.norm(window) / side).astype(np.float32), ramps.astype(np.float32)


@cache
def _frequencies(side: int) -> tuple[Floats, Array]:
    """Half of the plane, which holds all of a real picture, and where those lie in the whole."""
    x, y = (each.ravel() for each in np.meshgrid(*[2 * np.pi * np.fft.fftfreq(side)] * 2))
    kept = np.flatnonzero(((x > 0) | ((x == 0) & (y > 0))) & (np.hypot(x, y) < np.pi))
    return np.c_[x, y][kept].astype(np.float32), kept
