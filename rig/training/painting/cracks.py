"""Cracks, at a strength that is set against the photo's own grain."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from rig.core.arrays import U8, Floats, Points
from rig.simulator.features import log_uniform, path, wobble
from rig.training.painting.brushes import mottle, soft, stroke

WIDE_PX = 8


class PaintedCrack(NamedTuple):
    points: Points
    width_px: float


def with_cracks(
    random: Generator, photo: U8, count: int, heading: float | None = None
) -> tuple[U8, list[PaintedCrack]]:
    """On a square sRGB photo. With a `heading` they keep near to it, as they do among furrows."""
    side, grey = len(photo), cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY).astype(np.float32)
    grain = max(0.01, float((soft(grey, 0.8) - soft(grey, 4)).std() / max(grey.mean(), 1)))
    tone = np.ones((side, side), np.float32)
    cracks: list[PaintedCrack] = []
    for _ in range(count):
        width_px = log_uniform(random, *[(0.6, 3), (2, 7), (7, 32)][random.choice(3, p=[0.62, 0.26, 0.12])])
        line = _course(random, side, width_px, heading)
        if cracks and random.random() < 0.6:  # A branch.
            trunk = cracks[0].points
            line += trunk[int(len(trunk) * random.uniform(0.45, 0.55))] - line[0]
        cracks.append(PaintedCrack(line, width_px))
        tone *= _crack(random, line, width_px, side, grain)
    tint = np.array([1 + random.normal(0, 0.04), 1, 1 + random.normal(0.03, 0.07)], np.float32)
    return cv2.convertScaleAbs((photo * (1 + (tone[..., None] - 1) * tint)).clip(0)), cracks


def _course(random: Generator, side: int, width_px: float, heading: float | None) -> Points:
    x, y = random.uniform(0.08, 0.92, 2) * side
    length_px = max(12 * width_px, side * random.choice([2.5, 2.5, random.uniform(0.3, 1.5)]))
    step_px = max(random.uniform(0.6, 1.6), 0.3 * width_px)
    if heading is None:
        return path(random, (x, y), random.uniform(0, 7), length_px, random.uniform(0.14, 0.55), step_px)
    return path(random, (x, y), heading, length_px, random.uniform(0.08, 0.25), step_px)


def _crack(random: Generator, line: Points, width_px: float, side: int, grain: float) -> Floats:
    count = len(line)
    swell = np.exp(random.uniform(0.1, 0.45) * (0.7 * wobble(random, count, 2) + 0.7 * wobble(random, count, 14)))
    fading = 0.7 + random.uniform(0.05, 0.3) * (0.7 * wobble(random, count, 2.5) + 0.7 * wobble(random, count, 16))
    focus_px = random.uniform(0.45, 1.4)
    sharp = stroke(line, width_px * swell, fading, side)
    slot = cv2.GaussianBlur(sharp, (0, 0), focus_px)
    if random.random() < 0.4:  # Cameras sharpen.
        slot += random.uniform(0.2, 0.8) * (slot - cv2.GaussianBlur(slot, (0, 0), 1.8))
    # A crack that is no darker than the stones or furrows about it is still plain to see by its length.
    faintest = max(0.028, min(1.6 * grain, 0.025 + 0.7 * grain))
    depth = min(0.9, faintest * (1 + 6 * random.random() ** 2.5) * max(1, width_px / 3))
    tone = 1 - slot * min(
        1.3, depth / max(float(np.median(slot[sharp > 0.5 * sharp.max()])) if sharp.any() else 1, 0.05)
    )

    if width_px > WIDE_PX and random.random() < 0.6:  # Light reaches one wall, or the rubble on its floor.
        lit = stroke(line + random.normal(0, 0.25, 2) * width_px, 0.6 * width_px * swell, fading, side) * slot
        rubble = (0.6 + 0.35 * mottle(random, side, 3, width_px / 2)).clip(0)
        tone = tone.clip(0.03) + soft(lit, width_px / 8) * rubble * depth * random.uniform(0.2, 0.9)
    if random.random() < 0.45:  # A sunlit lip, or efflorescence.
        shift = random.normal(0, 1, 2) * (1 + width_px / 2)
        lip = stroke(line + shift, (1 + width_px * 0.6) * swell[::-1], fading[::-1], side) * (1 - slot).clip(0)
        tone += cv2.GaussianBlur(lip, (0, 0), focus_px) * depth * random.uniform(0.1, 0.5)
    if random.random() < 0.4:  # Edges that have crumbled, or that damp has stained.
        worn = stroke(line, (3 + width_px) * random.uniform(1, 3) * swell**2, wobble(random, count, 5) + 0.2, side)
        tone *= 1 + cv2.GaussianBlur(worn, (0, 0), random.uniform(0.7, 3)) * depth * random.uniform(-0.3, 0.2)
    return tone.clip(0.03)
