"""Lit sections as stretches of a traced line: at some scale, off centre, on grainy concrete, through a lens."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import fft
from scipy.special import expit

from rig.core.arrays import Array, Floats
from rig.core.cores import compiled
from rig.measure.section_model import OFFSETS_PX, WIDEST_PX, Shape, Stretches
from rig.training.sections.rays import Lit

PLACES_PX = (np.arange(256, dtype=np.float32) - 128) / 3
"""Twice as fine as a profile and somewhat longer, so that blur does not wrap into it."""
FREQUENCIES = fft.rfftfreq(len(PLACES_PX), 1 / 3).astype(np.float32)
NARROWEST_PX = {Shape.GAP: 0.3, Shape.FLAT: 2.0, Shape.GROOVE: 2.5, Shape.STEP: 1.0, Shape.RIDGE: 2.0, Shape.WIRE: 1.0}
"""Anything finer is to be taken for a crack, which is the safe mistake."""
PHOTO_SHARE = 0.25
PALE_FLOOR = 0.25


@dataclass(frozen=True)
class Truth:
    shapes: Array
    widths_px: Floats
    steps_px: Floats
    centres_px: Floats
    overreach: Floats
    """Above 1, it does not fit in the profile."""


class _Dice:
    """A draw for each stretch, shaped to go with stretches x lamps x places."""

    def __init__(self, random: Generator, count: int) -> None:
        self.random, self.count = random, count

    def even(self, low: float, high: float) -> Floats:
        return low + (high - low) * self.random.random((self.count, 1, 1), np.float32)

    def spread(self, low: float, high: float) -> Floats:
        return np.asarray(low * (high / low) ** self.even(0, 1))

    def normal(self, lamps: int = 1) -> Floats:
        return self.random.standard_normal((self.count, lamps, 1), np.float32)

    def sometimes(self, chance: float) -> Array:
        return self.even(0, 1) < chance

    def noise(self, lamps: int = 1) -> Floats:
        """Of unit spread, and as coarse or as fine as sand, stones or a broom make it."""
        gains = (FREQUENCIES + self.spread(0.01, 0.15)) ** -self.even(0, 1.3) * _gaussian(self.spread(0.2, 2.5))
        white = self.random.standard_normal((self.count, lamps, 2 * len(FREQUENCIES)), np.float32).view(np.complex64)
        field = fft.irfft(white * gains)
        return np.asarray(field / field.std(axis=-1, keepdims=True))


def photograph(random: Generator, lit: Lit, count: int) -> tuple[Stretches, Truth]:
    dice, chosen = _Dice(random, count), random.integers(len(lit.shapes), size=count)
    # In a photo, a gap with a pale floor is seldom found, and two dark grains side by side often are.
    is_pale = lit.light[chosen, 4].min(axis=-1)[:, None, None] > PALE_FLOOR
    is_photo = (dice.even(0, 1) < np.where(is_pale, PHOTO_SHARE / 5, PHOTO_SHARE)) & np.isin(
        lit.shapes[chosen], (Shape.GAP, Shape.NOTHING)
    )[:, None, None]
    narrowest = np.array([NARROWEST_PX.get(shape, 1) for shape in Shape])[lit.shapes[chosen], None, None]
    widest = np.where(dice.sometimes(0.2), 6, 1.3) * WIDEST_PX
    widths_px = narrowest * (widest / narrowest) ** dice.even(0, 1)
    # A tracer may follow one wall of a wide gap. Once it has been moved, it is near the middle.
    astray = np.where(dice.sometimes(0.35), dice.even(-0.6, 0.6), 0.06 * dice.normal())
    shadow_px = lit.steps[chosen, None, None] * widths_px * dice.even(0, 0.45) * dice.sometimes(0.6)
    centres_px = astray * widths_px + shadow_px + dice.normal() * dice.spread(0.1, 1)

    # Or it may follow the shadow that a wire casts under one lamp.
    run = lit.lamp_slopes[chosen, random.integers(4, size=count), 0] - lit.camera_slopes[chosen]
    wire_px = ((lit.shapes[chosen] == Shape.WIRE) * (lit.heights[chosen] - 0.5) * run)[:, None, None] * widths_px
    centres_px += wire_px * dice.sometimes(0.45)

    # Within a stretch the width and the centre vary a little.
    swell, sway_px = dice.spread(0.01, 0.3)[:, 0] * (-1, 0, 1), dice.spread(0.03, 0.5)[:, 0] * dice.normal(3)[..., 0]
    light = _laid_out(lit.edges, lit.light, chosen, widths_px[:, 0] * (1 + swell), centres_px[:, 0] + sway_px)
    lamps = lit.lamp_slopes[chosen].astype(np.float32)
    light = _on_concrete(dice, light, lamps, widths_px.astype(np.float32), centres_px.astype(np.float32))
    light, blur_px = _through_lens(dice, _under_lights(dice, light, is_photo), is_photo)

    told_lamps = lamps + dice.spread(0.01, 0.15) * random.normal(size=lamps.shape)
    told_blur_px = blur_px * np.exp(dice.normal() * np.where(dice.sometimes(0.1), 0.8, 0.25))
    stretches = Stretches(
        light[..., np.searchsorted(PLACES_PX, OFFSETS_PX - 0.01)] * np.exp(0.2 * dice.normal()),
        told_lamps * ~is_photo,
        (lit.camera_slopes[chosen] + random.normal(0, 0.03, count)) * ~is_photo.ravel(),
        np.where(dice.sometimes(0.35), np.nan, told_blur_px).ravel(),
    )
    widths_px, centres_px = widths_px.ravel(), centres_px.ravel()
    shadows_px = np.where(lit.shapes[chosen] == Shape.WIRE, 0, lit.reaches[chosen] * widths_px)
    overreach = np.maximum(widths_px / WIDEST_PX, shadows_px / OFFSETS_PX[-1]) * (lit.shapes[chosen] != Shape.NOTHING)
    return stretches, Truth(lit.shapes[chosen], widths_px, lit.steps[chosen] * widths_px, centres_px, overreach)


def _on_concrete(dice: _Dice, light: Floats, lamps: Floats, widths_px: Floats, centres_px: Floats) -> Floats:
    away_px = PLACES_PX - centres_px
    log_tone = dice.spread(0.004, 0.1) * dice.noise()
    # Rust, damp or a white crust along the line; a patch that ends at it; another line near it.
    halo_px, halo_off_px = (widths_px + 2) * dice.spread(1.2, 20), dice.normal() * (widths_px + 2)
    halo = expit((halo_px - abs(away_px - halo_off_px)) / (halo_px * dice.even(0.05, 0.5)))
    log_tone += dice.sometimes(0.22) * dice.even(-0.8, 0.8) * halo
    log_tone += dice.sometimes(0.25) * 0.15 * dice.normal() * np.tanh(away_px / dice.spread(0.5, 40))
    breadth_px = dice.spread(0.5, 12)
    neighbour_px = np.sign(dice.normal()) * (widths_px / 2 + breadth_px + dice.spread(1.5, 30))
    neighbour = expit((breadth_px - abs(away_px - neighbour_px)) / dice.spread(0.15, 1.5))
    log_tone -= dice.sometimes(0.22) * dice.spread(0.15, 3) * neighbour

    across, along = np.where(dice.sometimes(0.15), dice.spread(0.04, 0.3), dice.spread(0.003, 0.05)), dice.noise(2)
    shading = 1 - across * along[:, :1] * lamps[..., :1] - dice.spread(0.003, 0.05) * along[:, 1:] * lamps[..., 1:]
    light[:, :4] *= shading.clip(0.1)
    return np.asarray(light * np.exp(log_tone))


def _under_lights(dice: _Dice, light: Floats, is_photo: Array) -> Floats:
    """Four lamps with a little stray light, or for a photo some mixture of sun, sky and lamps."""
    lamps, sky = light[:, :4], light[:, 4:]
    stray = dice.spread(0.003, 0.15) * dice.sometimes(0.5)
    lamps = 1 + (lamps + stray * (sky - lamps) - 1) * (1 + dice.spread(0.002, 0.025) * dice.normal(4))
    sun = np.where(dice.sometimes(0.6), lamps.mean(axis=1, keepdims=True), lamps[:, :1])
    return np.asarray(np.where(is_photo, sun + dice.even(-0.6, 1.3).clip(0, 1) * (sky - sun), lamps))


def _through_lens(dice: _Dice, light: Floats, is_photo: Array) -> tuple[Floats, Floats]:
    blur_px = np.where(dice.sometimes(0.22), dice.spread(1, 3.6), dice.spread(0.3, 1.1))
    smear_px = dice.sometimes(0.15) * ~is_photo * 0.6 * dice.normal(4)
    shift_px = np.where(dice.sometimes(0.25), dice.even(0.1, 0.8), 0.05) * ~is_photo * dice.normal(4)
    sampling_px = 0.41  # Interpolating between pixels blurs by this much.
    transfer = _gaussian(np.sqrt(blur_px**2 + smear_px**2 + sampling_px**2))
    flare = dice.spread(0.005, 0.15) * dice.sometimes(0.6)
    sharpening = dice.even(0, 0.8) * (is_photo & dice.sometimes(0.5))
    transfer *= 1 + (sharpening * (1 - _gaussian(dice.even(0.8, 2))) - flare * (1 - _gaussian(dice.spread(2, 20))))
    turns = 2 * np.pi * FREQUENCIES * shift_px
    light = fft.irfft(fft.rfft(light.astype(np.float32)) * (transfer * (np.cos(turns) + 1j * np.sin(turns))))
    light += dice.spread(0.001, 0.02) * np.sqrt(light.clip(0.05)) * dice.noise(4)
    return np.where(is_photo, light[:, :1], light), blur_px


def _gaussian(sigma_px: Floats) -> Floats:
    return np.asarray(np.exp(np.maximum(-2 * (np.pi * sigma_px * FREQUENCIES) ** 2, -30)), np.float32)


@compiled
def _laid_out(edges: Floats, light: Floats, chosen: Array, widths_px: Floats, centres_px: Floats) -> Floats:
    """The mean of several copies of each section, each cell shared among the places that it covers."""
    laid = np.ones((len(chosen), 5, len(PLACES_PX)), np.float32)
    copies = widths_px.shape[1]
    for row in range(len(chosen)):
        for copy in range(copies):
            bounds = (edges[chosen[row]] * widths_px[row, copy] + centres_px[row, copy] - PLACES_PX[0]) * 3 + 0.5
            for cell in range(len(bounds) - 1):
                for place in range(max(0, int(bounds[cell])), min(len(PLACES_PX), int(bounds[cell + 1]) + 1)):
                    share = max(0, min(bounds[cell + 1], place + 1) - max(bounds[cell], place)) / copies
                    for lamp in range(5):
                        laid[row, lamp, place] += share * (light[chosen[row], lamp, cell] - 1)
    return laid
