"""Drawing cracks and marks by the share of each pixel that they truly cover."""

import math

import numpy as np

from rig.core.arrays import Array, Floats, Points
from rig.core.cores import compiled
from rig.simulator.scene import Crack, Mark
from rig.simulator.view import GRID_PX, Sight

LAMP_SPREAD = 0.14
"""Half of a lamp's size, as a slope. An LED strip is no point, so its shadows are soft."""
RAYS = 6


def draw_mark(mark: Mark, points_px: Points, sight: Sight, albedo: Floats) -> None:
    widths = np.full(len(points_px), mark.width_mm + 4 * mark.softness_mm)
    rows, columns, (offset, _, _, _, pixel_mm) = _beside(mark.points_mm, widths, points_px, sight)
    edge_mm = np.maximum(pixel_mm, 4 * mark.softness_mm)
    covered = ((mark.width_mm / 2 - abs(offset)) / edge_mm + 0.5).clip(0, np.minimum(1, mark.width_mm / pixel_mm))
    albedo[rows, columns] *= 1 + covered[:, None] * (np.array(mark.tint) - 1)


def draw_crack(crack: Crack, points_px: Points, sight: Sight, shade: Floats) -> None:
    rows, columns, beside = _beside(crack.points_mm, crack.widths_mm, points_px, sight)
    _shade_slot(
        rows, columns, beside, sight.slopes, crack.depth_mm, crack.wall_tone, crack.floor_tone, crack.glow, shade
    )


def _beside(points_mm: Points, widths_mm: Floats, points_px: Points, sight: Sight) -> tuple[Array, Array, Floats]:
    """The pixels near a line, and for each its signed offset, the width there, the normal and its own size."""
    left, top, width, height = sight.window
    local = points_px - (left, top)
    px_per_mm = np.hypot(*np.diff(local, axis=0).T).sum() / np.hypot(*np.diff(points_mm, axis=0).T).sum()
    reach_px = int(0.8 * px_per_mm * widths_mm.max()) + 3
    nearest = np.full((height, width), -1, np.int32)
    _nearest_segments(points_mm, local, reach_px, sight.surface_mm, nearest)
    rows, columns = np.nonzero(nearest >= 0)
    segment = nearest[rows, columns]
    start, along = points_mm[segment], np.diff(points_mm, axis=0)[segment]
    away = sight.surface_mm[:, rows, columns].T - start
    share = ((away * along).sum(1) / (along**2).sum(1)).clip(0, 1)
    normal = along[:, ::-1] * (-1, 1) / np.hypot(*along.T)[:, None]
    offset = np.copysign(np.hypot(*(away - share[:, None] * along).T), (away * normal).sum(1))
    y, x = rows.clip(1), columns.clip(1)
    steps = [sight.surface_mm[:, y, x] - sight.surface_mm[:, y - dy, x - dx] for dy, dx in ((0, 1), (1, 0))]
    pixel_mm = np.hypot(*((step.T * normal).sum(1) for step in steps)).clip(1e-4)
    here_mm = widths_mm[segment] + share * np.diff(widths_mm)[segment]
    return rows, columns, np.stack([offset, here_mm, *normal.T, pixel_mm])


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


@compiled
def _shade_slot(
    rows: Array, columns: Array, beside: Floats, slopes: Floats,
    depth_mm: float, wall_tone: float, floor_tone: float, glow: float, shade: Floats,
) -> None:  # fmt: skip
    """Follow rays from the camera into the slot's cross-section, and from there toward each lamp."""
    for index in range(len(rows)):
        y, x = rows[index], columns[index]
        offset, width, normal_u, normal_v, pixel = beside[:, index]
        low, high = max(offset - pixel / 2, -width / 2), min(offset + pixel / 2, width / 2)
        if high <= low:
            continue
        here = slopes[:, y // GRID_PX, x // GRID_PX]
        view = here[4, 0] * normal_u + here[4, 1] * normal_v
        for light in range(5):
            lit = 0.0
            for ray in range(RAYS):
                entry = low + (high - low) * (ray + 0.5) / RAYS
                across, down = entry - depth_mm * view, depth_mm
                on_wall = abs(across) > width / 2
                if on_wall:
                    across = math.copysign(width / 2, across)
                    down = (entry - across) / view
                if light == 4:
                    lit += (wall_tone if on_wall else floor_tone) * width / (width + 2 * down)
                    continue
                for part in (-1, 0, 1):
                    slope = here[light, 0] * normal_u + here[light, 1] * normal_v + part * LAMP_SPREAD
                    # No crack runs straight enough for light to reach far down along it.
                    slope = math.copysign(max(abs(slope), LAMP_SPREAD), slope)
                    if abs(across + down * slope) < width / 2:
                        lit += (wall_tone * abs(slope) if on_wall else floor_tone) / 3
            shade[light, y, x] += (high - low) / pixel * (glow + (1 - glow) * lit / RAYS - shade[light, y, x])
