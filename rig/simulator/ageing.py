"""Concrete that changes from year to year: a wall with a long crack, and any scene grown older."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from rig.simulator import features
from rig.simulator.features import Place
from rig.simulator.invent import invent
from rig.simulator.scene import Crack, Scene

WALL_STEPS = 12
STRIDE = 2 / 3
"""Of the frame's width, so that frames overlap by a third."""
WIDER_MM_A_YEAR = 0.2
"""Well above what two visits can tell apart, so that it always shows."""


def wall(random: Generator, size_mm: tuple[float, float], years: int) -> Scene:
    """One crack runs through all of its frames, and widens in some.

    Below it the frames show in turn a crack that stays as it is, a new one, one that lengthens, and a new spall.
    """
    (width_mm, height_mm), stride_mm = size_mm, STRIDE * size_mm[0]
    scene = invent(random, size_mm)
    long = features.crack(random, ((WALL_STEPS - 1) * stride_mm / 2, 0), 0, (WALL_STEPS + 0.4) * stride_mm, 0.35)
    x, y = long.points_mm.T
    drift_mm = gaussian_filter1d(y, len(y) / WALL_STEPS / 4, mode="nearest")  # It must not wander out of the frames.
    long = replace(long, points_mm=np.c_[x, y - drift_mm - 0.22 * height_mm])
    for step in range(WALL_STEPS):
        below = step * stride_mm, 0.22 * height_mm
        short = features.crack(random, below, random.uniform(-0.3, 0.3), 0.4 * width_mm, random.uniform(0.2, 0.3))
        if step % 4 == 0:
            long = _widened(long, (step * stride_mm, -0.22 * height_mm), 0.2 * width_mm, years)
        if step % 4 == 0 or (step % 4 == 1 and years):
            scene = scene.plus(short)
        if step % 4 == 2:
            kept = slice(round(len(short.points_mm) * (1 - 0.5 / 4**years)))
            scene = scene.plus(replace(short, points_mm=short.points_mm[kept], widths_mm=short.widths_mm[kept]))
        if step % 4 == 3:
            spall = features.spall(random, below, 15, 5)  # Drawn in every year, so that what follows stays the same.
            scene = scene.plus(spall) if years else scene
    return scene.plus(long)


def aged(scene: Scene, random: Generator, size_mm: tuple[float, float], years: int) -> Scene:
    """Its first crack widens over a stretch, and the others stay. Half of the places that had none get one."""
    if not years:
        return scene
    if scene.cracks:
        first, *others = scene.cracks
        return replace(scene, cracks=(_widened(first, (0, 0), 0.2 * size_mm[0], years), *others))
    if random.random() < 0.5:
        return scene.plus(features.crack(random, (0, 0), random.uniform(0, np.pi), 0.6 * size_mm[1], 0.25))
    return scene


def _widened(crack: Crack, near_mm: Place, reach_mm: float, years: int) -> Crack:
    middle_mm = crack.points_mm[np.linalg.norm(crack.points_mm - near_mm, axis=1).argmin()]
    away = np.linalg.norm(crack.points_mm - middle_mm, axis=1) / reach_mm
    return replace(crack, widths_mm=crack.widths_mm + years * WIDER_MM_A_YEAR * (4 * (1 - away)).clip(0, 1))
