"""The lamps as they truly are: strips of LEDs that lie across their arms and about face the centre."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from rig.core.arrays import Floats
from rig.core.cores import compiled

# What is known of a source from one place on the surface: a vector each, in the surface's own axes.
PLACE, HALF_LENGTH, HALF_WIDTH, AIM, SEEMS_AT = range(5)
CAMERA = 4
"""It comes after the four lamps."""
SHADOW_RAYS = 4
"""Along a strip, for the shadows. Each pixel picks its own, so they blend."""
RIM_SOFTNESS = 0.08
"""The span of cosines over which the wall of a strip's channel hides an LED."""


@dataclass(frozen=True)
class Lamps:
    """As `Simulation` describes them."""

    length_mm: float = 0.0
    width_mm: float = 12.0
    beam: float = 0.0
    arm_beams: tuple[float, ...] = (1, 1, 1, 1)
    rim_deg: float = 180
    turns_deg: tuple[tuple[float, float, float], ...] = ((0, 0, 0),) * 4
    leds: int = 9
    led_scatter: float = 0.0

    @cached_property
    def beams(self) -> Floats:
        """For each lamp, the power of the cosine and the cosine of the rim: 4 x 2."""
        return np.array([(self.beam * factor, math.cos(math.radians(self.rim_deg))) for factor in self.arm_beams])

    @cached_property
    def led_strengths(self) -> Floats:
        """LEDs x 4."""
        return np.exp(np.random.default_rng(self.leds).normal(0, self.led_scatter, (self.leds, 4)))

    def axes(self, places_mm: Floats) -> Floats:
        """Half the length, half the width and the aim of lamps at these places over the centre: 4 x 3 x 3."""
        aim = -places_mm / np.linalg.norm(places_mm, axis=1, keepdims=True)
        along = np.cross(aim, (0, 0, 1))
        along /= np.linalg.norm(along, axis=1, keepdims=True)
        turns = np.stack([cv2.Rodrigues(turn)[0].T for turn in np.radians(self.turns_deg)])
        along, across, aim = np.moveaxis(turns @ np.stack([along, np.cross(aim, along), aim], axis=1), 1, 0)
        return np.stack([along * self.length_mm / 2, across * self.width_mm / 2, aim], axis=1)

    def flow(self, toward_mm: Floats, half_length_mm: Floats, aim: Floats) -> Floats:
        """For ... x 4 lamps, a vector whose product with a surface's normal is the lamp's light on it."""
        total = np.zeros_like(toward_mm)
        for led, strengths in enumerate(self.led_strengths):
            ray = toward_mm + ((2 * led + 1) / self.leds - 1) * half_length_mm
            far = np.sqrt(np.einsum("...i,...i", ray, ray))
            facing = (-np.einsum("...i,...i", ray, aim) / far).clip(0)
            total += ray * (strengths * sent(facing, *self.beams.T) / far**3)[..., None]
        return total


def sent(facing: Any, power: Any, rim: Any) -> Any:
    """An LED's light, at this cosine off its aim. It takes arrays, and single numbers in compiled loops."""
    return facing**power / (1 + np.exp((rim - facing) / RIM_SOFTNESS))


_sent = compiled(sent)


@compiled
def dither(x: int, y: int) -> float:
    """From 0 to 1, and unlike its neighbours, so that the lens's blur averages it away."""
    return (0.7548776662 * (x + 4096) + 0.5698402910 * (y + 4096)) % 1


@compiled
def emitter(
    sources: Floats, lamp: int, ray: int, chance: float, u: float, v: float, z: float
) -> tuple[float, float, float, float]:
    """The way from a point to one emitter of a lamp, and that emitter's weight among the others."""
    along, across = 2 * (ray + chance) / SHADOW_RAYS - 1, 2 * ((7 * chance + 0.618 * ray) % 1) - 1
    x = sources[lamp, PLACE, 0] + along * sources[lamp, HALF_LENGTH, 0] + across * sources[lamp, HALF_WIDTH, 0] - u
    y = sources[lamp, PLACE, 1] + along * sources[lamp, HALF_LENGTH, 1] + across * sources[lamp, HALF_WIDTH, 1] - v
    up = sources[lamp, PLACE, 2] + along * sources[lamp, HALF_LENGTH, 2] + across * sources[lamp, HALF_WIDTH, 2] - z
    up = max(up, 1.0)
    return x / up, y / up, up, 1 / (x * x + y * y + up * up) ** 2


@compiled
def nearness(sources: Floats, lamp: int, beams: Floats, u: float, v: float, z: float) -> float:
    """In proportion to a lamp's light on a level facet at a point, which may lie below the surface."""
    x, y, up = sources[lamp, PLACE, 0] - u, sources[lamp, PLACE, 1] - v, sources[lamp, PLACE, 2] - z
    far = math.sqrt(
        x * x + y * y + up * up + sources[lamp, HALF_LENGTH, 0] ** 2 / 3 + sources[lamp, HALF_LENGTH, 1] ** 2 / 3
    )
    facing = -(x * sources[lamp, AIM, 0] + y * sources[lamp, AIM, 1] + up * sources[lamp, AIM, 2]) / far
    return float(up * _sent(max(facing, 0.01), beams[lamp, 0], beams[lamp, 1]) / far**3)
