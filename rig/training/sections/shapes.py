"""Random cross-sections of cracks and of what looks like them. x is across the line, z is up, and a width is 1."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from rig.measure.section_model import Shape

Corner = tuple[float, float]
Segment = tuple[float, float, float, float, float]
"""From (x, z) to (x, z), and its tone against the surface."""
FAR = 1e4


@dataclass(frozen=True)
class Section:
    shape: Shape
    segments: list[Segment]
    lips: tuple[Corner, Corner] = ((-0.5, 0), (0.5, 0))
    """Between which the width is taken."""
    step: float = 0
    height: float = 0
    """Of whatever casts a shadow on the surface."""
    half_extent: float = 0.5


def any_section(random: Generator) -> Section:
    makers: dict[Callable[[Generator], Section], float] = {
        _gap: 0.56, _mark: 0.13, _groove: 0.1, _step: 0.05, _ridge: 0.05, _wire: 0.06, _nothing: 0.05,
    }  # fmt: skip
    return list(makers)[random.choice(len(makers), p=list(makers.values()))](random)


def _spread(random: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** random.random())


def _chain(corners: list[Corner], tones: list[float] | float) -> list[Segment]:
    each = tones if isinstance(tones, list) else [tones] * (len(corners) - 1)
    return [(*start, *end, tone) for start, end, tone in zip(corners, corners[1:], each, strict=False)]


def _in_surface(corners: list[Corner], tones: list[float] | float) -> list[Segment]:
    """With level ground out to either side."""
    left, right = [(-FAR, corners[0][1]), corners[0]], [corners[-1], (FAR, corners[-1][1])]
    return _chain(left, 1) + _chain(corners, tones) + _chain(right, 1)


def _gap(random: Generator) -> Section:
    silted, stepped, leaning, worn = random.random(4) < (0.38, 0.22, 0.2, 0.17)
    depth = _spread(random, 0.2, 4) if silted else _spread(random, 3, 200)
    step = random.choice([-1, 1]) * _spread(random, 0.15, 14) if stepped else 0
    lean = random.uniform(-1.2, 1.2) if leaning else random.normal(0, 0.06)
    narrowing = random.uniform(0, 0.8) if random.random() < 0.4 else 0
    ragged = _spread(random, 0.005, 0.15)
    wall_tone = random.uniform(0.7, 1.1) if random.random() < 0.45 else random.uniform(0.12, 0.7)
    floor_tone = random.uniform(0.5, 1.2) if random.random() < 0.85 else _spread(random, 0.1, 2.2)

    downs = [down for down in (0.7, 2, 5) if down < 0.8 * depth] + [depth]
    sways = random.normal(0, ragged, len(downs)) * np.sqrt(np.minimum(downs, 5))
    sides: list[list[Corner]] = []
    for side in (-1, 1):
        top = side * step / 2
        chip = _spread(random, 0.1, 2.5) if worn and random.random() < 0.85 else 0
        chip_depth = min(chip * random.uniform(0.25, 1.2), 0.6 * depth)
        wall = [(side * (0.5 + chip), top), (side * 0.5, top - chip_depth)]
        for down, sway in zip(downs, sways, strict=True):
            if down > chip_depth:
                wall.append((side * 0.5 * (1 - narrowing * down / depth) + lean * down + sway, -abs(step) / 2 - down))
        if stepped:  # The higher wall comes straight down to the level of the lower.
            wall.insert(2, (side * 0.5, min(wall[1][1], -abs(step) / 2)))
        sides.append(wall)
    chip_tone = random.uniform(0.6, 1.2)
    left, right = ([chip_tone] + [wall_tone] * (len(wall) - 2) for wall in sides)
    segments = _in_surface(sides[0] + sides[1][::-1], [*left, floor_tone, *right[::-1]])
    return Section(
        Shape.GAP, segments, (sides[0][1], sides[1][1]), step, abs(step), max(-sides[0][0][0], sides[1][0][0])
    )


def _mark(random: Generator) -> Section:
    """Pencil, paint, chalk or a stain, whose edges may fade."""
    tone = random.uniform(0.12, 0.85) if random.random() < 0.88 else random.uniform(1.15, 2.2)
    fade = random.uniform(0.1, 0.9) if random.random() < 0.4 else 0.0
    edges = [-0.5 - fade / 2, -0.5 - fade / 6, -0.5 + fade / 6, -0.5 + fade / 2]
    shares = [1 / 6, 1 / 2, 5 / 6, 1, 5 / 6, 1 / 2, 1 / 6]
    corners = [(x, 0.0) for x in edges + [-x for x in edges[::-1]]]
    return Section(Shape.FLAT, _in_surface(corners, [1 + share * (tone - 1) for share in shares]), half_extent=1)


def _swell(random: Generator, height: float, steepest: float) -> list[Corner]:
    """A smooth bump or dip, or one with straight sides and a level middle."""
    if random.random() < 0.5:
        inner = max(0, 0.5 - abs(height) / random.uniform(0.5, steepest))
        return [(-0.5, 0), (-inner, height), (inner, height), (0.5, 0)]
    xs, power = np.linspace(-1, 1, 9), random.uniform(0.8, 2)
    zs = height * np.cos(np.pi / 2 * xs).clip(0) ** power
    return list(zip((xs / 2 + random.normal(0, 0.06) * (1 - xs**2)).tolist(), zs.tolist(), strict=True))


def _groove(random: Generator) -> Section:
    tone = random.uniform(0.85, 1.1) if random.random() < 0.7 else random.uniform(0.6, 1.3)
    return Section(Shape.GROOVE, _in_surface(_swell(random, -_spread(random, 0.04, 0.55), 2), tone))


def _ridge(random: Generator) -> Section:
    height = _spread(random, 0.06, 1.2)
    return Section(Shape.RIDGE, _in_surface(_swell(random, height, 8), random.uniform(0.75, 1.3)), height=height)


def _step(random: Generator) -> Section:
    """Its height is 1."""
    step, half = random.choice([-1, 1]), _spread(random, 0.02, 1.5)
    lips = (-half, -step / 2), (half, step / 2)
    return Section(Shape.STEP, _in_surface(list(lips), random.uniform(0.6, 1.1)), lips, step, 1, half)


def _wire(random: Generator) -> Section:
    middle = 0.5 + (_spread(random, 0.1, 8) if random.random() < 0.7 else 0)
    angles = np.linspace(0, 2 * np.pi, 11) + random.random()
    ring = list(zip((np.cos(angles) / 2).tolist(), (middle + np.sin(angles) / 2).tolist(), strict=True))
    segments = _in_surface([(0, 0)], 1) + _chain(ring, _spread(random, 0.05, 2))
    return Section(Shape.WIRE, segments, ((-0.5, middle), (0.5, middle)), height=middle + 0.5)


def _nothing(random: Generator) -> Section:
    return replace(_mark(random), shape=Shape.NOTHING, segments=_in_surface([(0, 0)], 1))
