"""Shapes, ray-traced as height fields: what the camera sees of them, their shadows and the light that they bounce."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from rig.core.arrays import Floats
from rig.core.cores import compiled
from rig.simulator.lamps import CAMERA, PLACE, SHADOW_RAYS, dither, emitter, nearness
from rig.simulator.reflect import matt
from rig.simulator.scene import Shape
from rig.simulator.texture import Skin
from rig.simulator.view import GRID_PX, Sight, View

CELL = 5
"""Bounced light is smooth, so it is worked out once for this many cells of a shape's raster, each way."""
MOST_CELLS = 200
BEARINGS = 10
BOUNCES = 3
LONGEST_STRIDE = 0.03
"""One step along a bearing may hide this much of the view, where a level facet's whole view is 0.5."""
ALONG_A_RAY = (1.0, 0.8, 0.6, 0.42, 0.27, 0.15, 0.07, 0.025)
"""Where a ray is tested on its way out of a shape. The first makes the rim's shadow exact."""

Frame = tuple[float, float, float]
"""A raster's cells to the millimetre, and the column and row of the origin."""


@dataclass(frozen=True)
class Lit:
    """A shape, and the light that fills its shadows."""

    shape: Shape
    frame: Frame
    depth_mm: float
    fill: Floats
    """Rows x columns x (each lamp's bounced light, then daylight), against the smooth surface."""
    fill_frame: Frame


def light_up(shape: Shape, view: View, albedo: float) -> Lit:
    scale, (x0, y0) = float(shape.to_raster[0, 0]), shape.to_raster[:, 2].tolist()
    cell = max(CELL, max(shape.height_mm.shape) // MOST_CELLS)
    heights, tones = (np.ascontiguousarray(each[::cell, ::cell]) for each in (shape.height_mm, shape.tone[..., 1]))
    frame = scale / cell, x0 / cell, y0 / cell
    sources = view.sources_at(shape.outline_mm.mean(axis=0))
    direct, level = _direct(heights, frame, sources, view.lamps.beams)
    fill = np.zeros_like(direct)
    for _ in range(BOUNCES):
        fill = _gather(heights, frame, (direct + fill) * (albedo * tones[..., None]).clip(max=0.9))
    return Lit(shape, (scale, x0, y0), shape.depth_mm, cv2.GaussianBlur(fill / level, (0, 0), 0.7), frame)


def draw_shape(lit: Lit, box: tuple[int, int, int, int], sight: Sight, skin: Skin, shade: Floats) -> None:
    """`box` is left, top, right and bottom in the window."""
    optics = sight.beams, skin.back, lit.shape.roughness
    under = skin.bare if lit.shape.kind == "spall" else skin.albedo  # Only a break takes paint and stains with it.
    rasters = lit.shape.height_mm, lit.shape.tone, lit.fill
    _trace(
        rasters, lit.frame, lit.fill_frame, -lit.depth_mm, box, sight.window[:2], sight.surface_mm, sight.sources,
        optics, under, skin.grit, skin.albedo, skin.intact, shade,
    )  # fmt: skip


@compiled
def _height(heights: Floats, frame: Frame, u: float, v: float) -> float:
    x = min(max(frame[0] * u + frame[1], 0), heights.shape[1] - 1.001)
    y = min(max(frame[0] * v + frame[2], 0), heights.shape[0] - 1.001)
    column, row = np.uint32(x), np.uint32(y)
    right, below = np.uint32(column + 1), np.uint32(row + 1)
    upper = heights[row, column] + (x - column) * (heights[row, right] - heights[row, column])
    lower = heights[below, column] + (x - column) * (heights[below, right] - heights[below, column])
    return float(upper + (y - row) * (lower - upper))


@compiled
def _blend(layers: Floats, layer: int, frame: Frame, u: float, v: float) -> float:
    x = min(max(frame[0] * u + frame[1], 0), layers.shape[1] - 1.001)
    y = min(max(frame[0] * v + frame[2], 0), layers.shape[0] - 1.001)
    column, row = int(x), int(y)
    upper = (column + 1 - x) * layers[row, column, layer] + (x - column) * layers[row, column + 1, layer]
    lower = (column + 1 - x) * layers[row + 1, column, layer] + (x - column) * layers[row + 1, column + 1, layer]
    return float(upper + (y - row) * (lower - upper))


@compiled
def _slopes(heights: Floats, frame: Frame, u: float, v: float) -> tuple[float, float]:
    half = 0.6 / frame[0]
    p = _height(heights, frame, u + half, v) - _height(heights, frame, u - half, v)
    q = _height(heights, frame, u, v + half) - _height(heights, frame, u, v - half)
    return p / (2 * half), q / (2 * half)


@compiled
def _lamp_light(
    heights: Floats, frame: Frame, sources: Floats, lamp: int, chance: float,
    u: float, v: float, z: float, p: float, q: float,
) -> float:  # fmt: skip
    """On a facet of slopes p and q, against a level one in the open."""
    light = level = 0.0
    for ray in range(SHADOW_RAYS):
        east, south, up, weight = emitter(sources, lamp, ray, chance, u, v, z)
        level += weight * up
        facing = 1 - p * east - q * south
        if facing <= 0:
            continue
        for share in ALONG_A_RAY:
            rise = -z * share
            if share < 1 and rise * frame[0] < 1:  # So near, the facet's own slope has decided.
                break
            if _height(heights, frame, u + rise * east, v + rise * south) >= z + rise - 1e-6:
                facing = 0.0
                break
        light += weight * up * facing
    return light / level / math.sqrt(1 + p * p + q * q)


@compiled
def _direct(heights: Floats, frame: Frame, sources: Floats, beams: Floats) -> tuple[Floats, Floats]:
    """Each lamp's light on each cell, and on the smooth surface that was there."""
    direct, level = np.zeros((*heights.shape, 5), np.float32), np.ones((*heights.shape, 5), np.float32)
    for row in range(heights.shape[0]):
        for column in range(heights.shape[1]):
            u, v, z = (column - frame[1]) / frame[0], (row - frame[2]) / frame[0], np.float64(heights[row, column])
            p, q = _slopes(heights, frame, u, v)
            for lamp in range(4):
                level[row, column, lamp] = nearness(sources, lamp, beams, u, v, 0.0)
                light = _lamp_light(heights, frame, sources, lamp, dither(column, row), u, v, z, p, q)
                direct[row, column, lamp] = nearness(sources, lamp, beams, u, v, z) * light
    return direct, level


@compiled
def _gather(heights: Floats, frame: Frame, leaving: Floats) -> Floats:
    """Walk outward on each bearing. Whatever raises the horizon sends its light, and hides that much sky."""
    rows, columns = heights.shape
    arriving = np.zeros_like(leaving)
    for row in range(rows):
        for column in range(columns):
            u, v, z = (column - frame[1]) / frame[0], (row - frame[2]) / frame[0], np.float64(heights[row, column])
            p, q = _slopes(heights, frame, u, v)
            upright = 1 / math.sqrt(1 + p * p + q * q)
            arriving[row, column, 4] = 1
            for bearing in range(BEARINGS if z < 0 else 0):
                angle = 2 * math.pi * (bearing + dither(column, row)) / BEARINGS
                east, south = math.cos(angle), math.sin(angle)
                horizon = own = p * east + q * south
                hidden, cells, stride = _view_below(own, own), 0.0, 1.0
                while horizon * cells / frame[0] < -z:
                    x, y = column + (cells + stride) * east, row + (cells + stride) * south
                    rise = (_height(heights, (1.0, 0.0, 0.0), x, y) - z) * frame[0] / (cells + stride)
                    now_hidden = _view_below(rise, own) if rise > horizon else hidden
                    if now_hidden - hidden > LONGEST_STRIDE and stride > 0.5:
                        stride /= 2
                        continue
                    if now_hidden > hidden:
                        share = (now_hidden - hidden) * upright * 2 / BEARINGS
                        seen_x = min(max(round(x - stride / 2 * east), 0), columns - 1)
                        seen_y = min(max(round(y - stride / 2 * south), 0), rows - 1)
                        for source in range(5):
                            arriving[row, column, source] += share * leaving[seen_y, seen_x, source]
                        arriving[row, column, 4] -= share
                        horizon, hidden = rise, now_hidden
                    cells += stride
                    stride = max(1.0, min(2 * stride, 0.15 * cells))
                    if not (0 <= x < columns and 0 <= y < rows):
                        break
    return np.maximum(arriving, np.float32(0))


@compiled
def _view_below(rise: float, own: float) -> float:
    """The integral, up to the slope `rise`, of the cosine-weighted view from a facet whose slope is `own`."""
    return (rise * rise - own * rise) / (2 + 2 * rise * rise) - own * math.atan(rise) / 2


@compiled
def _trace(
    rasters: tuple[Floats, Floats, Floats], frame: Frame, fill_frame: Frame, lowest: float,
    box: tuple[int, int, int, int], corner: tuple[int, int], surface_mm: Floats, grid: Floats,
    optics: tuple[Floats, float, float], bare: Floats, grit: Floats, albedo: Floats, intact: Floats, shade: Floats,
) -> None:  # fmt: skip
    heights, tone, fill = rasters
    beams, back, roughness = optics
    for y in range(box[1], box[3]):
        for x in range(box[0], box[2]):
            u0, v0 = np.float64(surface_mm[0, y, x]), np.float64(surface_mm[1, y, x])
            if _height(heights, frame, u0, v0) > -1e-4:
                continue
            sources, chance = grid[y // GRID_PX, x // GRID_PX], dither(x + corner[0], y + corner[1])

            # Off the axis the camera looks in aslant, so walk down its ray to the surface.
            east = (sources[CAMERA, PLACE, 0] - u0) / sources[CAMERA, PLACE, 2]
            south = (sources[CAMERA, PLACE, 1] - v0) / sources[CAMERA, PLACE, 2]
            z, step = 0.0, -lowest / 10
            for _ in range(5):
                while z - step > _height(heights, frame, u0 + (z - step) * east, v0 + (z - step) * south):
                    z -= step
                step /= 4
            u, v = u0 + z * east, v0 + z * south
            z = _height(heights, frame, u, v)
            p, q = _slopes(heights, frame, u, v)
            p, q = p + roughness * grit[y, x, 0], q + roughness * grit[y, x, 1]
            upright = 1 / math.sqrt(1 + p * p + q * q)

            for lamp in range(4):
                light = _lamp_light(heights, frame, sources, lamp, chance, u, v, z, p, q)
                light *= nearness(sources, lamp, beams, u, v, z) / nearness(sources, lamp, beams, u0, v0, 0.0)
                light *= matt(sources, lamp, back, u, v, (-p * upright, -q * upright, upright))
                shade[lamp, y, x] = light + _blend(fill, lamp, fill_frame, u, v)
            shade[4, y, x], intact[y, x] = _blend(fill, 4, fill_frame, u, v), 0
            for colour in range(3):
                albedo[y, x, colour] = min(bare[y, x, colour] * _blend(tone, colour, frame, u, v), 0.9)
