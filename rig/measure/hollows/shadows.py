"""What a hollow does to light beyond shading: it casts shadows, and its walls light one another."""

import numpy as np

from rig.core.arrays import Floats, Mask
from rig.core.cores import compiled

DIM = 0.6
DARK = 0.3
"""A shadow is a run of cells with less than DIM of a level surface's light, of which one has less than DARK."""
DIRECTIONS = 8
STRIDE = 1.4
"""Toward the horizon, each step is this much longer than the last."""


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
                        shadows[count, :4] = row, column, y, x
                        shadows[count, 4] = fall
                        count += 1
                    break
                lacking, darkest, steps = lacking + 1 - shade[y, x], min(darkest, shade[y, x]), steps + 1
    return shadows[:count]


@compiled
def gather(places_mm: Floats, normals: Floats, radiance: Floats, wanted: Mask) -> Floats:
    """The light that reaches each wanted cell from the surface around it, for each lamp: 4 x rows x columns.

    A matte surface looks alike from all sides, so the frames already show how bright it is, further bounces and all.
    `places_mm` and `normals` are rows x columns x 3.
    """
    rows, columns = wanted.shape
    gathered = np.zeros((4, rows, columns), np.float32)
    top_mm = places_mm[..., 2].max()
    for direction in range(DIRECTIONS):
        dx, dy = np.cos(2 * np.pi * direction / DIRECTIONS), np.sin(2 * np.pi * direction / DIRECTIONS)
        for row in range(rows):
            for column in range(columns):
                if not wanted[row, column]:
                    continue
                here, normal = places_mm[row, column], normals[row, column]
                horizon, reach = 0.0, 1.0
                lean, upright = normal[0] * dx + normal[1] * dy, normal[2]
                horizon = np.arctan2(-lean, upright)
                below = _sky_below(horizon, lean, upright)
                while True:
                    y, x = round(row + reach * dy), round(column + reach * dx)
                    if not (0 <= y < rows and 0 <= x < columns):
                        break
                    there = places_mm[y, x]
                    away_mm = max((there[0] - here[0]) * dx + (there[1] - here[1]) * dy, 1e-3)
                    if (there[2] - here[2]) > np.tan(horizon) * away_mm:
                        horizon = np.arctan2(there[2] - here[2], away_mm)
                        share = _sky_below(horizon, lean, upright) - below
                        below += share
                        for lamp in range(4):
                            gathered[lamp, row, column] += share * radiance[lamp, y, x] / DIRECTIONS
                    elif top_mm - here[2] < np.tan(horizon) * away_mm:
                        break
                    reach = max(reach + 1, reach * STRIDE)
    return gathered


@compiled
def _sky_below(elevation: float, lean: float, upright: float) -> float:
    """The share of a tilted cell's view, weighted by the cosine, that lies between the level and this elevation."""
    return float(upright * np.sin(elevation) ** 2 + lean * (elevation + np.sin(2 * elevation) / 2))
