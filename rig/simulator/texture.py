"""The colour and fine relief of sound concrete, looked up in a few seamless random rasters."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from rig.core.arrays import Floats
from rig.simulator.scene import Finish

SIDE = 1024
ALGAE_TINT = np.array([0.36, 0.62, 0.2], np.float32)


@cache
def noise(power: float, finest_px: float) -> Floats:
    """Seamless noise of unit spread, whose amplitude falls as `frequency ** -power`."""
    frequency = np.hypot(np.fft.fftfreq(SIDE)[:, None], np.fft.rfftfreq(SIDE))
    spectrum = np.fft.rfft2(np.random.default_rng(round(100 * power)).normal(size=(SIDE, SIDE)))
    spectrum *= np.maximum(frequency, 3 / SIDE) ** -power * np.exp(-((frequency * finest_px) ** 2))
    field = np.fft.irfft2(spectrum)
    return np.asarray((field - field.mean()) / field.std(), np.float32)


@cache
def _slopes() -> Floats:
    height = noise(1.1, 4)
    slopes = np.dstack([np.roll(height, -1, axis) - np.roll(height, 1, axis) for axis in (1, 0)])
    return np.asarray(slopes / slopes.std(), np.float32)


@cache
def _specks() -> Floats:
    """Sand grains, light and dark, and pores, as changes of log brightness."""
    random, canvas = np.random.default_rng(1), np.full((SIDE, SIDE), 128, np.uint8)
    for _ in range(2600):
        radii = 16 * min(7, 0.6 + random.pareto(2.6)) * np.array([1, random.uniform(0.5, 1)])
        tone = random.uniform(10, 100) if random.random() < 0.6 else random.uniform(145, 190)
        centre, axes = random.integers(0, 16 * SIDE, 2).tolist(), radii.astype(int).tolist()
        cv2.ellipse(canvas, centre, axes, random.uniform(0, 180), 0, 360, (tone,), -1, cv2.LINE_AA, 4)
    return canvas.astype(np.float32) / 128 - 1


class _Sampler:
    """Each look-up turns and shifts its raster anew, so that the sum of several never repeats."""

    def __init__(self, surface_mm: Floats, random: Generator) -> None:
        self.u, self.v = surface_mm
        self.random = random
        self.cos, self.sin = 1.0, 0.0

    def __call__(self, raster: Floats, mm_per_px: float, stretch: float = 1) -> Floats:
        angle, (x0, y0) = self.random.uniform(0, 2 * np.pi), self.random.uniform(0, SIDE, 2)
        self.cos, self.sin = float(np.cos(angle)), float(np.sin(angle))
        x = cv2.addWeighted(self.u, self.cos / mm_per_px / stretch, self.v, self.sin / mm_per_px / stretch, x0)
        y = cv2.addWeighted(self.u, -self.sin / mm_per_px, self.v, self.cos / mm_per_px, y0)
        border = cv2.BORDER_REFLECT if raster.shape[2:] == (3,) else cv2.BORDER_WRAP
        return cv2.remap(raster, x, y, cv2.INTER_LINEAR, borderMode=border)


def sound_surface(finish: Finish, surface_mm: Floats) -> tuple[Floats, Floats]:
    """Albedo (height x width x 3) and slopes (height x width x 2) of the places seen."""
    sample = _Sampler(surface_mm, np.random.default_rng(finish.seed))
    cloud, grain = sample(noise(1.25, 2), 0.61), sample(noise(0.6, 2.5), 0.093)
    if finish.photo is None:
        specks = sample(_specks(), 0.107) + 0.6 * sample(_specks(), 0.171)
        tone = cv2.exp(finish.mottle * cloud + finish.grain * grain + finish.specks * specks)
        albedo = cv2.merge([tone * part for part in finish.colour])
    else:
        albedo = sample(finish.photo, finish.photo_mm_per_px)
    if finish.printed:
        albedo *= finish.printed(*surface_mm)[..., None]
    if finish.damp:
        wet = (6 * (sample(noise(2.2, 2), 1.3) + 0.04 * grain + 2 * finish.damp - 2)).clip(0, 1)
        albedo *= (1 - 0.42 * wet)[..., None]
    if finish.algae:
        colony = sample(noise(1.7, 2), 0.37) + 0.55 * sample(noise(0.5, 5), 0.21) + 0.15 * grain
        albedo *= 1 + (5 * (colony + 2 * finish.algae - 2)).clip(0, 1)[..., None] * (ALGAE_TINT - 1)

    turned = sample(_slopes(), 0.127)
    slopes = cv2.transform(turned, finish.roughness * np.array([[sample.cos, -sample.sin], [sample.sin, sample.cos]]))
    if finish.brushing:
        across = finish.brushing * sample(_slopes(), 0.23, stretch=14)[..., 1]
        slopes = slopes + cv2.merge([-sample.sin * across, sample.cos * across])
    return albedo, slopes
