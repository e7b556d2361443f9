"""Where each pixel lies beside a line, and flat marks drawn by the share of each pixel that they truly cover."""

from dataclasses import dataclass

import numpy as np

from rig.core.arrays import Array, Floats, Points
from rig.core.cores import compiled
from rig.simulator.scene import Mark, Stain, look_up, rightward
from rig.simulator.texture import Skin
from rig.simulator.view import Sight


@dataclass(frozen=True)
class Beside:
    """The pixels near a line."""

    rows: Array
    columns: Array
    index: Floats
    """Of the nearest place on the line, between two of its points."""
    along_mm: Floats
    offset_mm: Floats
    """To the right of it."""
    normals: Points
    pixel_mm: Floats
    """The pixel's own size across the line."""


def draw_mark(mark: Mark, points_px: Points, sight: Sight, skin: Skin) -> None:
    near = beside(
        mark.points_mm, mark.widths_mm.max() * (1 + mark.blotchy) / 2 + 2 * mark.softness_mm, points_px, sight
    )
    width_mm = np.interp(near.index, np.arange(len(points_px)), mark.widths_mm)
    blotches = mark.blotchy * skin.raggedness[near.rows, near.columns].clip(-2, 2) if mark.blotchy else 0
    width_mm *= 1 + blotches / 2
    edge_mm = np.maximum(near.pixel_mm, 4 * mark.softness_mm)
    covered = ((width_mm / 2 - abs(near.offset_mm)) / edge_mm + 0.5).clip(0, np.minimum(1, width_mm / near.pixel_mm))
    covered *= np.clip(1 - mark.blotchy + blotches / 2, 0, 1)
    if mark.gaps:
        covered *= (skin.grain[near.rows, near.columns] + 2.5 - 4 * mark.gaps).clip(0, 1)
    under = skin.albedo[near.rows, near.columns]
    ink = np.array(mark.tint) * (_showing(under, skin) if mark.covers else under)
    skin.albedo[near.rows, near.columns] = under + covered[:, None] * (ink - under)


def draw_stain(stain: Stain, sight: Sight, skin: Skin) -> None:
    cover = look_up(stain.cover, stain.to_raster, sight.surface_mm)
    cover += cover * (1 - cover) * skin.grain.clip(-1, 1) * 0.5
    ink = _showing(skin.albedo, skin) * np.array(stain.colour, np.float32)
    skin.albedo += cover[..., None] * (ink - skin.albedo)


def _showing(albedo: Floats, skin: Skin) -> Floats:
    """A little of the surface's pattern shows through whatever covers it."""
    return np.asarray(np.sqrt(albedo[..., 1:2] / skin.colour[1]).clip(0.75, 1.15))


def beside(points_mm: Points, reach_mm: float, points_px: Points, sight: Sight) -> Beside:
    left, top, width, height = sight.window
    nearest = np.full((height, width), -1, np.int32)
    reach_px = int(1.2 * reach_mm / sight.pixel_mm) + 3
    # One layout, so that the loop is compiled once.
    on_surface, local = (np.ascontiguousarray(each, float) for each in (points_mm, points_px - (left, top)))
    _nearest_segments(on_surface, local, reach_px, sight.surface_mm, nearest)
    rows, columns = np.divmod(np.flatnonzero(nearest >= 0), width)
    segment, steps_mm = nearest[rows, columns], np.diff(points_mm, axis=0)
    along, away = steps_mm[segment], sight.surface_mm[:, rows, columns].T - points_mm[segment]
    share = (_dot(away, along) / _dot(along, along)).clip(0, 1)
    at_points = rightward(points_mm)
    normals = at_points[segment] + share[:, None] * (at_points[segment + 1] - at_points[segment])
    normals /= np.hypot(*normals.T).clip(1e-9)[:, None]
    away -= share[:, None] * along
    offset = np.copysign(np.hypot(*away.T), _dot(away, normals))
    places, inner = sight.surface_mm.reshape(2, -1), rows.clip(1) * width + columns.clip(1)
    steps = [places.take(inner, axis=1) - places.take(inner - back, axis=1) for back in (1, width)]
    pixel_mm = np.hypot(*(_dot(step.T, normals) for step in steps)).clip(1e-4)
    along_mm = np.interp(segment + share, np.arange(len(points_mm)), np.r_[0, np.hypot(*steps_mm.T).cumsum()])
    return Beside(rows, columns, segment + share, along_mm, offset, normals, pixel_mm)


def _dot(first: Points, second: Points) -> Floats:
    return np.asarray(first[:, 0] * second[:, 0] + first[:, 1] * second[:, 1])


@compiled
def _nearest_segments(points_mm: Points, points_px: Points, reach_px: int, surface_mm: Floats, nearest: Array) -> None:
    height, width = nearest.shape
    best = np.full(nearest.shape, 1e9, np.float32)
    for segment in range(len(points_mm) - 1):
        (x0, y0), (x1, y1) = points_px[segment], points_px[segment + 1]
        u0, v0 = points_mm[segment]
        du, dv = points_mm[segment + 1, 0] - u0, points_mm[segment + 1, 1] - v0
        for y in range(max(0, int(min(y0, y1)) - reach_px), min(height, int(max(y0, y1)) + reach_px + 1)):
            for x in range(max(0, int(min(x0, x1)) - reach_px), min(width, int(max(x0, x1)) + reach_px + 1)):
                u, v = surface_mm[0, y, x] - u0, surface_mm[1, y, x] - v0
                share = min(max((u * du + v * dv) / (du * du + dv * dv), 0), 1)
                squared = (u - share * du) ** 2 + (v - share * dv) ** 2
                if squared < best[y, x]:
                    best[y, x], nearest[y, x] = squared, segment
