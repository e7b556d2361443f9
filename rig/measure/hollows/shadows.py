"""What a hollow does to light beyond shading: it casts shadows, and its walls light one another."""

import numpy as np

from rig.core.arrays import Floats, Mask
from rig.core.cores import compiled

DIM = 0.6
DARK = 0.3
"""A shadow is a run of cells with less than DIM of a level surface's light, of which one has less than DARK."""
UMBRA = 0.2
"""Light that is fainter than this was bounced."""
DIRECTIONS = 8
STRIDE = 1.4
"""Toward the horizon, each step is this much longer than the last."""
UNSEEN_SLOPE = 0.5
"""Of a wall that lies beyond the frame."""


@compiled
def find_shadows(shade: Floats, aims: Floats) -> Floats:
    """Rows of a shadow's first row and column, its last row and column, and the fall between them, in cells.

    `shade` is one lamp's light on each cell against a level surface's. Light that a stretch of surface fails to
    catch has passed over it, so the sum of what is lacking gives the fall along the stretch. That holds for a
    penumbra as for a sharp shadow, and for a cliff that the camera cannot see.
    """
    rows, columns = shade.shape
    shadows, count = np.empty((rows * columns, 5)), 0
    for row in range(rows):
        for column in range(columns):
            if shade[row, column] < DIM:
                continue
            longer = max(abs(aims[row, column, 0]), abs(aims[row, column, 1]))
            if longer == 0:
                continue
            dx, dy = -aims[row, column, 0] / longer, -aims[row, column, 1] / longer
            lacking, darkest, steps = (1 - shade[row, column]) / 2, 1.0, 1
            while True:
                y, x = round(row + steps * dy), round(column + steps * dx)
                if not (0 <= y < rows and 0 <= x < columns):
                    break
                if shade[y, x] >= DIM:
                    if darkest < DARK:
                        run = (longer + max(abs(aims[y, x, 0]), abs(aims[y, x, 1]))) / 2
                        fall = (lacking + (1 - min(shade[y, x], 1.5)) / 2) / run
                        shadows[count, 0], shadows[count, 1] = row, column
                        shadows[count, 2], shadows[count, 3], shadows[count, 4] = y, x, fall
                        count += 1
                    break
                lacking += 1 if shade[y, x] < UMBRA else 1 - shade[y, x]
                darkest, steps = min(darkest, shade[y, x]), steps + 1
    return shadows[:count]


@compiled
def gather(places_mm: Floats, normals: Floats, radiance: Floats, wanted: Mask) -> Floats:
    """The light that reaches each wanted cell from the surface around it, for each lamp: 4 x rows x columns.

    A matte surface looks alike from all sides, so the frames already show how bright it is, further bounces and all.
    `places_mm` and `normals` are rows x columns x 3.
    """
    gathered = np.zeros(radiance.shape, np.float32)
    for direction in range(DIRECTIONS):
        way = np.cos(2 * np.pi * direction / DIRECTIONS), np.sin(2 * np.pi * direction / DIRECTIONS)
        for row, column in np.ndindex(*wanted.shape):
            if wanted[row, column]:
                _gather_along(places_mm, normals, radiance, row, column, way, gathered)
    return gathered


@compiled
def _gather_along(
    places_mm: Floats, normals: Floats, radiance: Floats, row: int, column: int, way: tuple[float, float], into: Floats
) -> None:
    """Walk outward. Whatever raises the horizon fills that much of the cell's view."""
    (dx, dy), (rows, columns) = way, radiance.shape[1:]
    lean, upright = normals[row, column, 0] * dx + normals[row, column, 1] * dy, normals[row, column, 2]
    horizon, depth_mm = -lean / upright, -places_mm[row, column, 2]
    filled = _view_below(horizon, lean, upright)
    y, x, reach, away_mm, inside = row, column, 1.0, 0.0, True
    while inside and horizon * away_mm < depth_mm:
        next_y, next_x = round(row + reach * dy), round(column + reach * dx)
        inside = 0 <= next_y < rows and 0 <= next_x < columns
        if inside:
            y, x, reach = next_y, next_x, max(reach + 1, reach * STRIDE)
            away_mm = (places_mm[y, x, 0] - places_mm[row, column, 0]) * dx
            away_mm += (places_mm[y, x, 1] - places_mm[row, column, 1]) * dy
            rise = (places_mm[y, x, 2] + depth_mm) / max(away_mm, 1e-3)
        else:  # Beyond the frame the hollow is taken to climb back to the surface, and to look as it last did.
            rise = depth_mm / max(away_mm - places_mm[y, x, 2] / UNSEEN_SLOPE, 1e-3)
        if rise > horizon:
            horizon, before, filled = rise, filled, _view_below(rise, lean, upright)
            for lamp in range(4):
                into[lamp, row, column] += (filled - before) * radiance[lamp, y, x] / DIRECTIONS


@compiled
def _view_below(rise: float, lean: float, upright: float) -> float:
    """The share of a tilted cell's view, weighted by the cosine, that lies between the level and this slope."""
    return float((upright * rise + lean) * rise / (1 + rise * rise) + lean * np.arctan(rise))
