"""How concrete sends light on: more of it back toward the lamp than Lambert says, and a little as a mirror."""

import math

import numpy as np

from rig.core.arrays import Floats
from rig.core.cores import compiled
from rig.simulator.lamps import CAMERA, PLACE, SEEMS_AT, SHADOW_RAYS, dither, emitter
from rig.simulator.view import GRID_PX

DARKEST = 0.05
"""A facet of the finish that faces away from a lamp is still lit this much by its neighbours."""
BROAD_LOBE = 0.1
"""Gloss of this spread blurs a strip so much that two fixed emitters stand for it."""


def backscatter(matt_deg: float) -> float:
    """Oren and Nayar's B over their A. The albedo stands for A."""
    variance = math.radians(matt_deg) ** 2
    return 0.45 * variance / (variance + 0.09) / (1 - 0.5 * variance / (variance + 0.33))


@compiled
def matt(sources: Floats, lamp: int, back: float, u: float, v: float, normal: tuple[float, float, float]) -> float:
    """How much brighter a rough facet looks than a Lambertian one."""
    if back == 0:
        return 1.0
    lx, ly, lz = sources[lamp, SEEMS_AT, 0] - u, sources[lamp, SEEMS_AT, 1] - v, sources[lamp, SEEMS_AT, 2]
    cx, cy, cz = sources[CAMERA, PLACE, 0] - u, sources[CAMERA, PLACE, 1] - v, sources[CAMERA, PLACE, 2]
    to_lamp, to_camera = 1 / math.sqrt(lx * lx + ly * ly + lz * lz), 1 / math.sqrt(cx * cx + cy * cy + cz * cz)
    lit = (lx * normal[0] + ly * normal[1] + lz * normal[2]) * to_lamp
    seen = (cx * normal[0] + cy * normal[1] + cz * normal[2]) * to_camera
    same_side = (lx * cx + ly * cy + lz * cz) * to_lamp * to_camera - lit * seen
    return float(1 + back * max(same_side, 0) / max(lit, seen, 0.2))


@compiled
def shade_finish(slopes: Floats, surface_mm: Floats, grid: Floats, back: float) -> Floats:
    """Against a smooth Lambertian surface: 5 x height x width, daylight last."""
    height, width, _ = slopes.shape
    shade = np.empty((5, height, width), np.float32)
    for y in range(height):
        for left in range(0, width, GRID_PX):
            sources = grid[y // GRID_PX, left // GRID_PX]
            for x in range(left, min(left + GRID_PX, width)):
                p, q, u, v = (
                    slopes[y, x, 0],
                    slopes[y, x, 1],
                    np.float64(surface_mm[0, y, x]),
                    np.float64(surface_mm[1, y, x]),
                )
                shade[4, y, x] = upright = 1 / math.sqrt(1 + p * p + q * q)
                for lamp in range(4):
                    away = p * (sources[lamp, SEEMS_AT, 0] - u) + q * (sources[lamp, SEEMS_AT, 1] - v)
                    rough = matt(sources, lamp, back, u, v, (-p * upright, -q * upright, upright))
                    shade[lamp, y, x] = max(DARKEST, 1 - away / sources[lamp, SEEMS_AT, 2]) * upright * rough
    return shade


@compiled
def shine(mirrors: Floats, surface_mm: Floats, grid: Floats, corner: tuple[int, int]) -> Floats:
    """Mirrored light, against white paper: 4 x height x width.

    `mirrors` holds each pixel's two slopes, the share that it mirrors, and the spread of its facets' slopes.
    A facet glints when it faces halfway between an emitter and the camera.
    """
    height, width, _ = mirrors.shape
    glints = np.zeros((4, height, width), np.float32)
    for y in range(height):
        for x in range(width):
            if mirrors[y, x, 2] == 0:
                continue
            sources, chance = grid[y // GRID_PX, x // GRID_PX], dither(x + corner[0], y + corner[1])
            u, v, variance = np.float64(surface_mm[0, y, x]), np.float64(surface_mm[1, y, x]), 2 * mirrors[y, x, 3] ** 2
            cx, cy, cz = sources[CAMERA, PLACE, 0] - u, sources[CAMERA, PLACE, 1] - v, sources[CAMERA, PLACE, 2]
            far = math.sqrt(cx * cx + cy * cy + cz * cz)
            cx, cy, cz = cx / far, cy / far, cz / far
            stride = 1
            if mirrors[y, x, 3] > BROAD_LOBE:
                stride, chance = 2, 1.0
            for lamp in range(4):
                for ray in range(0, SHADOW_RAYS, stride):
                    lx, ly, _, _ = emitter(sources, lamp, ray, chance, u, v, 0.0)
                    lz = 1 / math.sqrt(1 + lx * lx + ly * ly)
                    p, q = -(lx * lz + cx) / (lz + cz), -(ly * lz + cy) / (lz + cz)
                    miss = ((p - mirrors[y, x, 0]) ** 2 + (q - mirrors[y, x, 1]) ** 2) / variance
                    if miss < 10:  # Beckmann's lobe.
                        lobe = math.exp(-miss) * (1 + p * p + q * q) ** 2 / (4 * variance * lz * cz)
                        glints[lamp, y, x] += mirrors[y, x, 2] * lobe * stride / SHADOW_RAYS
    return glints
