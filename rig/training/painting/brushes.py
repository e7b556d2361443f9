"""Strokes, blots and mottling on a square, each as the share of every pixel that it covers."""

import cv2
import numpy as np
from numpy.random import Generator

from rig.core.arrays import Floats, Points
from rig.simulator.features import wobble

FINE = 4
"""Strokes are drawn this many times larger, then shrunk."""


def stroke(line: Points, widths_px: Floats, strengths: Floats, side: int) -> Floats:
    canvas = np.zeros((FINE * side, FINE * side), np.uint8)
    points = np.round((line + 0.5) * FINE - 0.5).astype(int).tolist()
    thickness, ink = (np.round(widths_px * FINE).clip(1).astype(int).tolist(), (255 * strengths.clip(0, 1)).tolist())
    for index in np.flatnonzero((abs(line[:-1] - side / 2) < side / 2 + 16 + widths_px.max()).all(axis=1)):
        cv2.line(canvas, points[index], points[index + 1], (ink[index],), thickness[index])
    return cv2.resize(canvas, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32) / 255


def soft(layer: Floats, blur_px: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(layer, (0, 0), blur_px))


def mottle(random: Generator, side: int, *sizes_px: float, tall: float = 1) -> Floats:
    """Noise of about unit spread, with lumps of these sizes. `tall` draws them out down the picture."""
    noise = np.zeros((side, side), np.float32)
    for size_px in sizes_px:
        cells = random.standard_normal((2 + int(side / size_px / tall), 2 + int(side / size_px)), np.float32)
        noise += cv2.resize(cells, (side, side), interpolation=cv2.INTER_CUBIC)
    return np.asarray(noise / np.float32(0.85 * len(sizes_px) ** 0.5))


def blot(random: Generator, side: int, radius_px: float, raggedness: float) -> Floats:
    """Anywhere on the square, and drawn out in any direction."""
    angles = np.linspace(0, 2 * np.pi, 160)
    radii = radius_px * np.exp(raggedness * (wobble(random, 160, 9) + 0.4 * wobble(random, 160, 1.5)))
    ring = radii[:, None] * np.stack([np.cos(angles), np.sin(angles)], -1)
    outline = ring @ (np.eye(2) + random.normal(0, 0.3, (2, 2))) + random.uniform(0.05, 0.95, 2) * side
    canvas = np.zeros((side, side), np.float32)
    return np.asarray(cv2.fillPoly(canvas, [np.round(outline * 16).astype(np.int32)], (1,), shift=4))


def across(side: int, heading: float) -> Floats:
    """How far each pixel lies to one side of a line through the square's middle."""
    places = np.arange(side, dtype=np.float32) - side / 2
    return np.asarray(places[:, None] * np.float32(np.cos(heading)) - places * np.float32(np.sin(heading)))


def built_heading(random: Generator) -> float:
    """What people build runs mostly across a picture, or up it."""
    if random.random() < 0.7:
        return random.normal(0, 0.03) + np.pi / 2 * int(random.integers(2))
    return random.uniform(0, np.pi)
