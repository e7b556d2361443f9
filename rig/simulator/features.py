"""Random cracks, spalls and look-alikes, each of a given place and size."""

import cv2
import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from rig.core.arrays import Floats, Points
from rig.simulator.plot import Plot
from rig.simulator.scene import Crack, Mark, Shape, Strip
from rig.simulator.sections import joined

Place = tuple[float, float]
STEP_MM = 0.2
COARSE_STONES_FROM_MM = 10
"""A spall this deep has broken through the coarse aggregate, and is lumpier."""


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def wobble(random: Generator, count: int, span: float) -> Floats:
    """Smooth noise of about unit spread that forgets itself over `span` samples."""
    smooth: Floats = (
        gaussian_filter1d(random.normal(size=count), span, mode="wrap") * (3.5 * min(span, count / 3)) ** 0.5
    )
    return smooth


def path(random: Generator, middle: Place, heading: float, length: float, jag: float, step: float = STEP_MM) -> Points:
    """A line that wanders at every scale, as a crack does round sand, stones and stress."""
    count = max(4, int(length / step))
    turns = sum(
        size * wobble(random, count, span)
        for span, size in ((1.2, jag), (6, 0.7 * jag), (30, 0.5 * jag + 0.04), (150, 0.12))
    )
    points = np.cumsum(step * np.stack([np.cos(heading + turns), np.sin(heading + turns)], -1), axis=0)
    centred: Points = points - points[count // 2] + middle
    return centred


def crack(
    random: Generator, middle: Place, heading: float, length_mm: float, width_mm: float, dusty: bool = False
) -> Crack:
    # A wide crack cannot turn within its own width.
    points = path(random, middle, heading, length_mm, random.uniform(0.08, 0.4), max(STEP_MM, 0.6 * width_mm))
    swell = np.exp(random.uniform(0.02, 0.15) * wobble(random, len(points), 20))
    from_tip = np.minimum(np.arange(len(points)), np.arange(len(points))[::-1]) / len(points)
    widths = swell * (0.35 + from_tip / 0.06).clip(max=1)
    return Crack(
        points,
        widths * width_mm / np.median(widths),
        depth_mm=width_mm * random.uniform(1, 3) if dusty else 30.0,
        wall_tone=random.uniform(0.15, 0.45),
        floor_tone=random.uniform(0.6, 1),
        glow=random.uniform(0.06, 0.16) if dusty else random.uniform(0.02, 0.12),
    )


def branch(random: Generator, trunk: Crack, length_mm: float) -> Crack:
    fork = int(random.uniform(0.25, 0.75) * len(trunk.points_mm))
    dx, dy = trunk.points_mm[-1] - trunk.points_mm[0]
    heading = np.arctan2(dy, dx) + random.choice([-1, 1]) * random.uniform(0.6, 1.3)
    limb = crack(random, (0, 0), heading, length_mm, max(0.05, trunk.widths_mm[fork] * random.uniform(0.5, 0.9)))
    widths = limb.widths_mm.copy()
    widths[: len(widths) // 8] = widths[len(widths) // 8]
    return Crack(
        limb.points_mm - limb.points_mm[0] + trunk.points_mm[fork], widths, wall_tone=trunk.wall_tone, glow=trunk.glow
    )


def pencil(random: Generator, middle: Place, heading: float, length_mm: float) -> Mark:
    tone = random.uniform(0.18, 0.55)
    points = path(random, middle, heading, length_mm, random.uniform(0, 0.15), 0.4)
    return Mark("pencil", points, random.uniform(0.3, 0.8), (tone, tone, 1.05 * tone))


def streak(random: Generator, middle: Place, heading: float, length_mm: float) -> Mark:
    width_mm, tone = random.uniform(1.5, 7), random.uniform(0.55, 0.95)
    tint = (tone, 0.6 * tone, 0.33 * tone) if random.random() < 0.7 else (0.8 * tone,) * 3
    points = path(random, middle, heading, length_mm, random.uniform(0.02, 0.2), 0.8)
    return Mark("streak", points, width_mm, tint, width_mm * random.uniform(0.15, 0.35))


def seam(random: Generator, middle: Place, heading: float, length_mm: float) -> Mark:
    """The faint, dead-straight print of two formwork boards."""
    width_mm, tone = random.uniform(0.8, 3), random.uniform(0.7, 1.2)
    return Mark(
        "seam", straight(middle, heading, length_mm), width_mm, (tone,) * 3, width_mm * random.uniform(0.1, 0.3)
    )


def fin(random: Generator, middle: Place, heading: float, length_mm: float) -> Strip:
    """Paste that ran between two boards. Often one board stood a little proud of the other."""
    half_mm, across = random.uniform(0.5, 2.2), np.linspace(-1.6, 1.6, 9)
    ridge = np.exp(-(abs(across) ** random.uniform(2, 4))) * half_mm * random.uniform(0.3, 1.1)
    ridge[[0, -1]] = 0
    step, points = random.choice([0, 0.3]) * np.tanh(3 * across), straight(middle, heading, length_mm)
    heights = ridge * np.exp(0.15 * wobble(random, len(points), 2.5))[:, None] + step
    corners = np.stack([np.broadcast_to(across * half_mm, heights.shape), heights], -1)
    return Strip("fin", points, joined(corners), np.ones(10), ragged_mm=0.04)


def joint(random: Generator, middle: Place, heading: float, length_mm: float) -> Strip:
    """Formed by a strip of wood, with sloping sides."""
    half_mm, slope = random.uniform(3, 9), random.uniform(0.7, 2)
    depth_mm = min(random.uniform(2, 6), half_mm * slope)
    floor_mm = half_mm - depth_mm / slope
    corners = np.array([(-half_mm, 0), (-floor_mm, -depth_mm), (floor_mm, -depth_mm), (half_mm, 0)])
    return Strip("joint", straight(middle, heading, length_mm), joined(corners), np.ones(5), roughness=0.06)


def straight(middle: Place, heading: float, length_mm: float, step_mm: float = 2) -> Points:
    along = np.linspace(-0.5, 0.5, int(length_mm / step_mm) + 2)[:, None] * length_mm
    points: Points = along * (np.cos(heading), np.sin(heading)) + middle
    return points


def hole(random: Generator, middle: Place, radius_mm: float, kind: str = "bughole") -> Shape:
    """An air void, or the round socket that a formwork tie left."""
    tie = kind == "tie hole"
    plot = Plot(blob(random, middle, radius_mm, 0 if tie else random.uniform(0, 0.15)))
    share = plot.inward_mm / plot.inward_mm.max()
    depth = (
        (4 * share).clip(max=1) * 10 if tie else np.sqrt(1 - (1 - share) ** 2) * radius_mm * random.uniform(0.3, 1.2)
    )
    return plot.shape(kind, depth, 1 - (4 * share).clip(max=1) * random.uniform(0, 0.5))


def spall(random: Generator, middle: Place, radius_mm: float, depth_mm: float) -> Shape:
    return broken_out(random, Plot(blob(random, middle, radius_mm, random.uniform(0.08, 0.2))), depth_mm)


def broken_out(
    random: Generator, plot: Plot, depth_mm: float, edge_mm: float | None = None, ledge: float | None = None
) -> Shape:
    """A broken edge about `edge_mm` wide, which drops by the share `ledge` of the depth, then a bowl of bare stones."""
    broken = 1 - np.exp(-plot.inward_mm / (edge_mm or random.uniform(0.4, 2.5)))
    bowl = cv2.GaussianBlur(plot.inward_mm, (0, 0), 1.5 * plot.px_per_mm)
    bowl = 1 - (1 - bowl / bowl.max()) ** random.uniform(1.3, 3)
    ledge, rough_mm = ledge or random.uniform(0.1, 0.5), random.uniform(0.04, 0.16)
    bumps = 3 * plot.bumps(random, 6) + 1.5 * plot.bumps(random, 2) + 0.4 * plot.bumps(random, 0.7)
    depth = depth_mm * (ledge + (1 - ledge) * bowl) + rough_mm * bumps
    stone = plot.cells(random, random.uniform(3, 7))
    tones = np.exp(random.normal(random.uniform(-0.15, 0.2), random.uniform(0.05, 0.2), stone.max() + 1))
    if depth_mm > COARSE_STONES_FROM_MM:
        depth += 0.04 * depth_mm * plot.bumps(random, 16).clip(-2, 2)
    depth = broken * depth.clip(0.02 * depth_mm)
    return plot.shape("spall", depth * depth_mm / depth.max(), tones[stone], roughness=random.uniform(0.07, 0.2))


def blob(random: Generator, middle: Place, radius_mm: float, raggedness: float) -> Points:
    """A closed outline."""
    angles = np.linspace(0, 2 * np.pi, 240, endpoint=False)
    radii = radius_mm * np.exp(raggedness * (wobble(random, 240, 18) + 0.35 * wobble(random, 240, 3)))
    outline: Points = radii[:, None] * np.stack([np.cos(angles), np.sin(angles)], -1) + middle
    return outline
