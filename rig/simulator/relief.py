"""Shading: the fine slopes of the finish, and shapes that cast shadows."""

import math

import numpy as np

from rig.core.arrays import Floats, Points
from rig.core.cores import compiled
from rig.simulator.lines import LAMP_SPREAD
from rig.simulator.scene import Shape
from rig.simulator.view import GRID_PX, Sight

BOUNCE = 0.3
"""The share of light that a hollow's walls pass on to each other."""


def draw_shape(shape: Shape, outline_px: Points, sight: Sight, slopes: Floats, albedo: Floats, shade: Floats) -> None:
    left, top, width, height = sight.window
    margin = 16 + 30 * max(0, shape.height_mm.max())  # What stands proud shades the ground beside it.
    x0, y0 = (outline_px.min(axis=0) - (left, top) - margin).clip(0).astype(int)
    x1, y1 = (outline_px.max(axis=0) - (left, top) + margin).clip(0, (width, height)).astype(int)
    if x1 > x0 and y1 > y0:
        span = float(shape.height_mm.min()), float(shape.height_mm.max())
        box = x0, y0, x1, y1
        _shade_shape(
            shape.to_raster,
            shape.height_mm,
            shape.tone,
            span,
            box,
            sight.surface_mm,
            sight.slopes,
            slopes,
            albedo,
            shade,
        )


@compiled
def shade_finish(slopes: Floats, toward: Floats) -> Floats:
    """Lambert's law, against the smooth surface: 5 x height x width, daylight last."""
    height, width, _ = slopes.shape
    shade = np.empty((5, height, width), np.float32)
    for y in range(height):
        for x in range(width):
            p, q = slopes[y, x, 0], slopes[y, x, 1]
            shade[4, y, x] = upright = 1 / math.sqrt(1 + p * p + q * q)
            for light in range(4):
                lamp = toward[light, y // GRID_PX, x // GRID_PX]
                shade[light, y, x] = max(0.05, 1 - p * lamp[0] - q * lamp[1]) * upright
    return shade


@compiled
def wet(slopes: Floats, toward: Floats, shade: Floats) -> None:
    """Water beads on the grain, so a facet glints where it faces halfway between lamp and camera."""
    for y in range(shade.shape[1]):
        for x in range(shade.shape[2]):
            here = toward[:, y // GRID_PX, x // GRID_PX]
            shade[:, y, x] *= 0.55
            for light in range(4):
                p = 3 * slopes[y, x, 0] + (here[light, 0] + here[4, 0]) / 2
                q = 3 * slopes[y, x, 1] + (here[light, 1] + here[4, 1]) / 2
                shade[light, y, x] += 8 * math.exp(-(p * p + q * q) / 0.008)


@compiled
def _at(raster: Floats, to_raster: Floats, u: float, v: float) -> float:
    x = min(max(to_raster[0, 0] * u + to_raster[0, 1] * v + to_raster[0, 2], 0), raster.shape[1] - 1.001)
    y = min(max(to_raster[1, 0] * u + to_raster[1, 1] * v + to_raster[1, 2], 0), raster.shape[0] - 1.001)
    column, row = int(x), int(y)
    upper = raster[row, column] + (x - column) * (raster[row, column + 1] - raster[row, column])
    lower = raster[row + 1, column] + (x - column) * (raster[row + 1, column + 1] - raster[row + 1, column])
    return float(upper + (y - row) * (lower - upper))


@compiled
def _shade_shape(
    to_raster: Floats, heights: Floats, tone: Floats, span: tuple[float, float], box: tuple[int, int, int, int],
    surface_mm: Floats, toward: Floats, slopes: Floats, albedo: Floats, shade: Floats,
) -> None:  # fmt: skip
    lowest, highest = span
    for y in range(box[1], box[3]):
        for x in range(box[0], box[2]):
            u, v = float(surface_mm[0, y, x]), float(surface_mm[1, y, x])
            if not 0 < to_raster[1, 0] * u + to_raster[1, 1] * v + to_raster[1, 2] < len(heights) - 1:
                continue
            if highest <= 0 and _at(heights, to_raster, u, v) == 0:
                continue
            here = toward[:, y // GRID_PX, x // GRID_PX]

            # Off the axis the camera looks in aslant, so walk down its ray to the surface.
            z, step = highest, (highest - lowest) / 12
            for _ in range(4):
                while z - step > _at(heights, to_raster, u + (z - step) * here[4, 0], v + (z - step) * here[4, 1]):
                    z -= step
                step /= 4
            u, v = u + z * here[4, 0], v + z * here[4, 1]
            z = _at(heights, to_raster, u, v)
            p = (_at(heights, to_raster, u + 0.06, v) - _at(heights, to_raster, u - 0.06, v)) / 0.12 + slopes[y, x, 0]
            q = (_at(heights, to_raster, u, v + 0.06) - _at(heights, to_raster, u, v - 0.06)) / 0.12 + slopes[y, x, 1]
            upright = 1 / math.sqrt(1 + p * p + q * q)

            enclosed = 0.0
            for light in range(4):
                run = max(math.hypot(here[light, 0], here[light, 1]), 1e-3)
                east, south = here[light, 0] / run, here[light, 1] / run
                horizon, reach = 0.0, 0.15
                while highest - z > horizon * reach and reach < 40:
                    rise = _at(heights, to_raster, u + reach * east, v + reach * south) - z
                    horizon, reach = max(horizon, rise / reach), reach * 1.35
                visible = min(max(0.5 + (1 / max(horizon, 1e-3) - run) / (2.5 * LAMP_SPREAD), 0), 1)
                shade[light, y, x] = visible * max(0, 1 - p * here[light, 0] - q * here[light, 1]) * upright
                enclosed += horizon * horizon / (1 + horizon * horizon) / 4
            shade[4, y, x] = 1 - enclosed
            for light in range(5):
                shade[light, y, x] += BOUNCE * enclosed
            for colour in range(3):
                albedo[y, x, colour] *= _at(tone, to_raster, u, v)
