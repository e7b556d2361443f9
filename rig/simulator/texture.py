"""The colour and fine relief of sound concrete, looked up in a few seamless random rasters."""

import math
from collections.abc import Callable
from functools import cache, cached_property

import cv2
import numpy as np
from numpy.random import Generator

from rig.core.arrays import Floats
from rig.simulator.reflect import backscatter
from rig.simulator.scene import Finish
from rig.simulator.view import Sight

SIDE = 1024
CLOSE_UP_MM = 0.07
"""A smaller pixel shows detail that the rig's own would average away."""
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
def grit() -> Floats:
    """Slopes of unit spread, as a broken or sandy face has them."""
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


def _grain() -> Floats:
    return noise(0.6, 2.5)


@cache
def _swirls() -> Floats:
    """Slopes of overlapping arcs. Each pass of the trowel wipes out what was there."""
    random, slopes = np.random.default_rng(2), np.zeros((SIDE, SIDE, 2), np.float32)
    y, x = np.mgrid[-255.5:256, -255.5:256].astype(np.float32)
    radius = np.hypot(x, y)
    outward = np.dstack([x, y]) / radius[..., None]
    for _ in range(30):
        furrows = np.interp(radius, np.arange(0, 400, 1.5), random.laplace(0, 0.8, 267)).astype(np.float32)
        swept = radius < random.uniform(150, 255)
        slopes = np.roll(slopes, random.integers(0, SIDE, 2).tolist(), (0, 1))
        np.copyto(slopes[:512, :512], outward * furrows[..., None], where=swept[..., None])
    return slopes


@cache
def _flakes() -> Floats:
    """Of each flake that might be mica: its two slopes, and a lot from 0 to 1."""
    random = np.random.default_rng(3)
    return np.dstack([random.normal(0, 0.3, (SIDE, SIDE, 2)), random.random((SIDE, SIDE))]).astype(np.float32)


@cache
def _shrunk(raster: Callable[[], Floats], times: int) -> Floats:
    return cv2.resize(raster(), None, fx=1 / times, fy=1 / times, interpolation=cv2.INTER_AREA)


class _Sampler:
    """Each look-up turns and shifts its raster anew, so that the sum of several never repeats."""

    def __init__(self, sight: Sight, random: Generator) -> None:
        (self.u, self.v), self.pixel_mm = sight.surface_mm, sight.pixel_mm
        self.random = random
        self.cos, self.sin = 1.0, 0.0

    def __call__(
        self, raster: Floats, mm_per_px: float, stretch: float = 1, times: int = 1, smooth: bool = True
    ) -> Floats:
        """`times` is how much the raster has been shrunk."""
        angle, (x0, y0) = self.random.uniform(0, 2 * np.pi), (self.random.uniform(0, SIDE, 2) + 0.5) / times - 0.5
        self.cos, self.sin, cell_mm = float(np.cos(angle)), float(np.sin(angle)), mm_per_px * times
        x = cv2.addWeighted(self.u, self.cos / cell_mm / stretch, self.v, self.sin / cell_mm / stretch, x0)
        y = cv2.addWeighted(self.u, -self.sin / cell_mm, self.v, self.cos / cell_mm, y0)
        border = cv2.BORDER_REFLECT if raster.shape[2:] == (3,) else cv2.BORDER_WRAP
        return cv2.remap(raster, x, y, cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST, borderMode=border)

    def fine(self, raster: Callable[[], Floats], mm_per_px: float, stretch: float = 1) -> Floats:
        """Detail that is finer than a pixel is averaged over it."""
        times = 2 ** min(6, max(0, math.floor(math.log2(self.pixel_mm / mm_per_px))))
        return self(_shrunk(raster, times), mm_per_px, stretch, times)

    def slopes(self, raster: Callable[[], Floats], mm_per_px: float, spread: float) -> Floats:
        turned = self.fine(raster, mm_per_px)
        return cv2.transform(turned, spread * np.array([[self.cos, -self.sin], [self.sin, self.cos]]))


class Skin:
    """The finish as one window sees it. Marks and relief are then drawn into `albedo` and `intact`."""

    def __init__(self, finish: Finish, sight: Sight, matt_deg: float) -> None:
        self._finish, self._sight = finish, sight
        self.back = backscatter(matt_deg if finish.matt_deg is None else finish.matt_deg)
        self.colour = np.array(finish.paint or finish.colour, np.float32)
        sample = _Sampler(sight, np.random.default_rng(finish.seed))
        cloud, self.grain = sample(noise(1.25, 2), 0.61), sample.fine(_grain, 0.093)
        self.bare = self._concrete(sample, cloud)
        """The concrete under any paint, which a spall lays open."""
        self.albedo = self._weathered(sample, self.bare.copy())
        self.slopes = self._relief(sample)
        if sight.pixel_mm < CLOSE_UP_MM:
            self._add_powder()
        self.intact = np.ones_like(cloud)
        """The share of each pixel that still has the finish's gloss."""
        if finish.paint:
            self._paint(sample, cloud)

    @cached_property
    def grit(self) -> Floats:
        return self._sampler(1).slopes(grit, 0.16, 1)

    @cached_property
    def raggedness(self) -> Floats:
        """Noise of unit spread, at the sizes of sand and stones."""
        return self._sampler(2)(noise(1.45, 6), 0.045)

    def mirrors(self) -> Floats | None:
        """As `reflect.shine` takes them."""
        finish = self._finish
        if not (finish.gloss or finish.mica or finish.wet):
            return None
        # Water beads on the grain, and so is steeper than it.
        steeper, gloss, spread = (3, 0.16, 0.055) if finish.wet else (1, finish.gloss, finish.gloss_spread)
        mirrors = np.dstack([steeper * self.slopes, gloss * self.intact, np.full_like(self.intact, spread)])
        if finish.mica:
            flake_mm = max(0.3, self._sight.pixel_mm)
            flakes = self._sampler(3)(_flakes(), flake_mm, smooth=False)
            mica = flakes[..., 2] < finish.mica
            mirrors[mica, :2], mirrors[mica, 2:] = flakes[mica, :2], (0.1 * (0.3 / flake_mm) ** 2, 0.06)
        return mirrors

    def _sampler(self, layer: int) -> _Sampler:
        return _Sampler(self._sight, np.random.default_rng([self._finish.seed, layer]))

    def _concrete(self, sample: _Sampler, cloud: Floats) -> Floats:
        finish = self._finish
        if finish.photo is not None:
            return sample(finish.photo, finish.photo_mm_per_px)
        specks = sample.fine(_specks, 0.107) + 0.6 * sample.fine(_specks, 0.171)
        tone = cv2.exp(finish.mottle * cloud + finish.grain * self.grain + finish.specks * specks)
        return cv2.merge([tone * float(part) for part in finish.colour])

    def _weathered(self, sample: _Sampler, albedo: Floats) -> Floats:
        finish = self._finish
        if finish.printed:
            albedo *= finish.printed(*self._sight.surface_mm)[..., None]
        if finish.damp:
            wet = (6 * (sample(noise(2.2, 2), 1.3) + 0.04 * self.grain + 2 * finish.damp - 2)).clip(0, 1)
            albedo *= (1 - 0.42 * wet)[..., None]
        if finish.algae:
            colony = sample(noise(1.7, 2), 0.37) + 0.55 * sample(noise(0.5, 5), 0.21) + 0.15 * self.grain
            albedo *= 1 + (5 * (colony + 2 * finish.algae - 2)).clip(0, 1)[..., None] * (ALGAE_TINT - 1)
        if finish.wet:
            albedo *= 0.55
        return albedo

    def _relief(self, sample: _Sampler) -> Floats:
        finish = self._finish
        slopes = sample.slopes(grit, 0.127, finish.roughness)
        if finish.brushing:
            across = finish.brushing * sample.fine(grit, finish.brushing_mm, stretch=14 + 60 * finish.brushing)[..., 1]
            slopes += cv2.merge([-sample.sin * across, sample.cos * across])
        if finish.swirls:
            slopes += sample.slopes(_swirls, 0.45, finish.swirls)
        if finish.waviness:
            slopes += sample.slopes(grit, 7, finish.waviness)
        return slopes

    def _add_powder(self) -> None:
        """The grain of the paste itself."""
        sample = self._sampler(4)
        tone = cv2.exp(self._finish.grain * sample.fine(_grain, 0.021))[..., None]
        self.bare, self.albedo = self.bare * tone, self.albedo * tone
        self.slopes += sample.slopes(grit, 0.027, self._finish.roughness)

    def _paint(self, sample: _Sampler, cloud: Floats) -> None:
        """It hides the grain and fills some of it. Where it peels, the film's edge is a low cliff."""
        if self._finish.peeling:
            hold = sample(noise(1.9, 3), 0.3) + 2 - 2 * self._finish.peeling
            self.intact = (hold * 6 / self._sight.pixel_mm).clip(0, 1)
            rise_mm = 0.25 * self.intact * (1 + np.exp(-8 * hold.clip(0)))
            self.slopes += np.dstack(np.gradient(rise_mm, self._sight.pixel_mm)[::-1]).clip(-1.5, 1.5)
        coat = (1 + 0.008 * cloud + 0.003 * self.grain)[..., None] * self.colour
        self.albedo += self.intact[..., None] * (coat - self.albedo)
        self.slopes *= 1 - 0.5 * self.intact[..., None]
