"""Cracks and formwork marks painted over real photos of sound concrete, as daylight shows them.

The renderer's slots are clean and the rig's light is even. In a photo a crack is ragged, chipped and
half lost in the grain, so it is painted in pixels, at a strength set against that grain.
"""

import cv2
import numpy as np
from numpy.random import Generator

from rig.core.arrays import U8, Floats, Points
from rig.simulator.features import log_uniform, path, wobble

FINE = 4  # Strokes are drawn this many times larger, then shrunk.


def paint(random: Generator, photo: U8, cracks: int, formwork: bool) -> tuple[U8, list[Points]]:
    """A square sRGB photo with marks on it, and the centre lines of the cracks among them."""
    side = len(photo)
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY).astype(np.float32)
    grain = max(
        0.01, float((cv2.GaussianBlur(grey, (0, 0), 0.8) - cv2.GaussianBlur(grey, (0, 0), 4)).std() / grey.mean())
    )
    tone = np.ones((side, side), np.float32)
    if formwork:
        tone *= _formwork(random, side)
        if random.random() < 0.3:
            tone *= _tie_hole(random, side)
    if random.random() < 0.2:
        tone *= _scratch(random, side)
    if random.random() < 0.3:
        tone *= _blemishes(random, side)

    lines: list[Points] = []
    for _ in range(cracks):
        middle, length = (
            random.uniform(0.12, 0.88, 2) * side,
            side * random.choice([2.5, 2.5, random.uniform(0.4, 1.5)]),
        )
        line = path(
            random,
            (middle[0], middle[1]),
            random.uniform(0, 7),
            length,
            random.uniform(0.16, 0.55),
            random.uniform(0.6, 1.4),
        )
        if lines and random.random() < 0.6:
            line += lines[0][len(lines[0]) // 2 + random.integers(-20, 20)] - line[0]
        lines.append(line)
        tone *= _crack(random, line, side, grain)
    tint = np.array([1 + random.normal(0, 0.04), 1, 1 + random.normal(0.03, 0.07)], np.float32)
    return (photo * (1 + (tone[..., None] - 1) * tint)).clip(0, 255).round().astype(np.uint8), lines


def _stroke(line: Points, widths_px: Floats, strengths: Floats, side: int) -> Floats:
    canvas = np.zeros((FINE * side, FINE * side), np.uint8)
    points = np.round((line + 0.5) * FINE - 0.5).astype(int).tolist()
    thickness, ink = (np.round(widths_px * FINE).clip(1).astype(int).tolist(), (255 * strengths.clip(0, 1)).tolist())
    for index in np.flatnonzero((abs(line[:-1] - side / 2) < side / 2 + 16).all(axis=1)):
        cv2.line(canvas, points[index], points[index + 1], (ink[index],), thickness[index])
    return cv2.resize(canvas, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32) / 255


def _crack(random: Generator, line: Points, side: int, grain: float) -> Floats:
    count = len(line)
    width_px = log_uniform(random, 0.6, 3) if random.random() < 0.8 else log_uniform(random, 3, 14)
    swell = np.exp(random.uniform(0.1, 0.45) * (0.7 * wobble(random, count, 2) + 0.7 * wobble(random, count, 14)))
    fading = 0.7 + random.uniform(0.05, 0.3) * (0.7 * wobble(random, count, 2.5) + 0.7 * wobble(random, count, 16))
    focus_px = random.uniform(0.45, 1.25)
    sharp = _stroke(line, width_px * swell, fading, side)
    slot = cv2.GaussianBlur(sharp, (0, 0), focus_px)
    if random.random() < 0.4:  # Cameras sharpen.
        slot += random.uniform(0.2, 0.8) * (slot - cv2.GaussianBlur(slot, (0, 0), 1.8))
    faintest = max(0.035, 1.9 * grain)
    depth = min(0.9, faintest * log_uniform(random, 1, 6) * max(1, width_px / 3))
    tone = 1 - slot * min(
        1.3, depth / max(float(np.median(slot[sharp > 0.5 * sharp.max()])) if sharp.any() else 1, 0.05)
    )

    if random.random() < 0.45:  # A sunlit lip, or efflorescence.
        shift = random.normal(0, 1, 2) * (1 + width_px / 2)
        lip = _stroke(line + shift, (1 + width_px * 0.6) * swell[::-1], fading[::-1], side) * (1 - slot).clip(0)
        tone += cv2.GaussianBlur(lip, (0, 0), focus_px) * depth * random.uniform(0.1, 0.5)
    if random.random() < 0.4:  # Edges that have crumbled, or that damp has stained.
        worn = _stroke(line, (3 + width_px) * random.uniform(1, 3) * swell**2, wobble(random, count, 5) + 0.2, side)
        tone *= 1 + cv2.GaussianBlur(worn, (0, 0), random.uniform(0.7, 3)) * depth * random.uniform(-0.3, 0.2)
    return tone.clip(0.03)


def _formwork(random: Generator, side: int) -> Floats:
    """Board grain, and seams that are as dark as a crack but straight."""
    heading = random.normal(0, 0.03) + np.pi / 2 * random.integers(2) if random.random() < 0.7 else random.uniform(0, 7)
    along = np.array([np.cos(heading), np.sin(heading)])
    across, big = along[::-1] * (-1, 1), 2 * side

    streaks = np.zeros((big, big), np.float32)
    for size in (2, 6, 20):
        cells = random.normal(size=(big // size, random.integers(3, 14))).astype(np.float32)
        streaks += cv2.resize(cells, (big, big), interpolation=cv2.INTER_CUBIC) * random.uniform(0, 0.028)
    turn = np.c_[np.stack([along, across]), side - np.stack([along, across]) @ (side / 2, side / 2)]
    tone = 1 + cv2.warpAffine(streaks, turn, (side, side), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)

    steps = np.arange(-side, side, 1.5)[:, None]
    for _ in range(random.integers(0, 4)):
        count, middle = len(steps), random.uniform(0, side, 2)
        sway = random.uniform(0, 0.8) * wobble(random, count, random.uniform(1, 4)) + random.uniform(0, 0.8) * wobble(
            random, count, 60
        )
        line = middle + steps * along + sway[:, None] * across
        widths = log_uniform(random, 0.8, 12) * np.exp(random.uniform(0, 0.5) * wobble(random, count, 4))
        broken = 0.7 + random.uniform(0, 0.6) * wobble(random, count, log_uniform(random, 2, 25))
        strength = log_uniform(random, 0.08, 1)
        for shift, sign in ((0, -1 if random.random() < 0.85 else 0.3), (1 + widths.mean(), random.uniform(-0.1, 0.3))):
            mark = _stroke(line + shift * across, widths, broken, side)
            tone *= 1 + sign * strength * cv2.GaussianBlur(mark, (0, 0), random.uniform(0.5, 1.2))
        if random.random() < 0.4:  # Grit and torn paste along the seam.
            spread = (1 + widths.mean() / 2) * wobble(random, count, 1)[:, None] * across
            grit = _stroke(line + spread, widths / 2, wobble(random, count, 1.5), side)
            tone *= 1 + random.uniform(-0.6, 0.3) * strength * cv2.GaussianBlur(grit, (0, 0), 0.7)
        beyond = (np.indices((side, side)).T - middle) @ across > 0
        tone *= 1 + random.normal(0, 0.035) * cv2.GaussianBlur(beyond.astype(np.float32), (0, 0), 1)
    return tone.clip(0.03)


def _scratch(random: Generator, side: int) -> Floats:
    """Left by a trowel or a pipe: thin like a crack, but it does not wander."""
    heading, steps = random.uniform(0, 7), np.arange(-1, 1, 0.01)[:, None]
    along = np.array([np.cos(heading), np.sin(heading)]) * side * random.uniform(0.15, 1)
    line = random.uniform(0, side, 2) + steps * along + random.normal(0, 0.03) * steps**2 * along[::-1] * (-1, 1)
    mark = _stroke(line, np.full(200, random.uniform(0.8, 2.5)), 0.7 + 0.25 * wobble(random, 200, 4), side)
    return 1 - log_uniform(random, 0.08, 0.5) * cv2.GaussianBlur(mark, (0, 0), random.uniform(0.5, 1.1))


def _tie_hole(random: Generator, side: int) -> Floats:
    """Open or plugged, it leaves a ring."""
    angles, radius = np.linspace(0, 2 * np.pi, 200) + random.uniform(0, 7), log_uniform(random, 16, 90)
    radii = radius + random.uniform(0, 0.9) * wobble(random, 200, 2)
    ring = radii[:, None] * np.stack([np.cos(angles), np.sin(angles)], -1) + random.uniform(0, side, 2)
    widths = log_uniform(random, 1, 5) * np.exp(0.4 * wobble(random, 200, 10))
    tone = 1 - random.uniform(0.1, 0.8) * _stroke(ring, widths, 0.6 + 0.35 * wobble(random, 200, 15), side)
    inside = cv2.fillPoly(np.zeros((side, side), np.float32), [np.round(ring).astype(np.int32)], (1,))
    return np.asarray(
        cv2.GaussianBlur(tone * (1 + inside * random.choice([0.08, -0.08, -0.5]) * random.random()), (0, 0), 0.8)
    )


def _blemishes(random: Generator, side: int) -> Floats:
    """Pits, flecks and the edges of patches: dark and ragged, but not lines."""
    tone = np.ones((side, side), np.float32)
    for _ in range(random.integers(1, 14)):
        angles = np.linspace(0, 2 * np.pi, 40)
        radius = min(70, 1.2 + 2.5 * random.pareto(1.2))
        ring = radius * np.exp(0.25 * wobble(random, 40, 2))[:, None] * np.stack([np.cos(angles), np.sin(angles)], -1)
        outline = ring @ (np.eye(2) + random.normal(0, 0.25, (2, 2))) + random.uniform(0, side, 2)
        darkest = 0.2 if radius < 8 else 0.7
        cv2.fillPoly(tone, [np.round(outline * 16).astype(np.int32)], (random.uniform(darkest, 1.1),), shift=4)
    return cv2.GaussianBlur(tone, (0, 0), random.uniform(0.5, 1.2))
