"""The slope of each cell of a hollow, from its direct light, allowing for how matte the concrete proves to be.

Rough concrete throws light back toward its lamp, which makes a wall look flatter than it is: by a sixth, at 20
degrees of roughness. Three lamps fix a slope, so the fourth can tell how much.
"""

from dataclasses import dataclass

import numpy as np

from rig.core.arrays import Floats
from rig.measure.lighting import Rays
from rig.measure.relief import solve_slopes

USUAL_BACKSCATTER = 0.12
BACKSCATTER_SPREAD = 0.1
MOST_BACKSCATTER = 0.5
"""Oren and Nayar's B over their A. It is 0.14 at 12 degrees of roughness, and 0.3 at 20."""
WELL_LIT = 0.4
"""A cell that has this share of a level one's light from every lamp is in no shadow."""
MISFIT_SPREAD = 0.003
"""Of the four lamps' disagreement over a whole hollow, from causes other than backscatter."""
OPPOSED = np.array([1, -1, 1, -1])


@dataclass(frozen=True)
class Facets:
    """Of n cells."""

    slopes: Floats
    albedo: Floats
    shades: Floats
    """4 x n: each lamp's light against that on a level facet of the same brightness."""
    misfits: Floats
    backscatter_spread: float


def solve_facets(even: Floats, rays: Rays) -> Facets:
    """`even` is 4 x n, levelled on the sound surface."""
    aims, on_sound = rays.aims.astype(np.float32), rays.backscatter(rays.normals)

    def lambertian(backscatter: float, slopes: Floats) -> Floats:
        thrown = rays.backscatter(rays.normals_of(slopes))
        return np.asarray(even * (1 + backscatter * on_sound) / (1 + backscatter * thrown), np.float32)

    def disagreement(light: Floats) -> Floats:
        brightness, slopes, _ = solve_slopes(light, aims, False)
        return np.asarray(OPPOSED @ (light / brightness + np.einsum("lni,ni->ln", aims, slopes)))

    brightness, slopes, _ = solve_slopes(even, aims, True)
    lit = (even > WELL_LIT * brightness).all(axis=0)
    before = disagreement(lambertian(USUAL_BACKSCATTER, slopes))[lit]
    change = disagreement(lambertian(USUAL_BACKSCATTER + BACKSCATTER_SPREAD, slopes))[lit] - before
    spreads, doubt = _fit_spreads(before, change)
    backscatter = float(np.clip(USUAL_BACKSCATTER + spreads * BACKSCATTER_SPREAD, 0, MOST_BACKSCATTER))
    for _ in range(2):
        light = lambertian(backscatter, slopes)
        brightness, slopes, misfits = solve_slopes(light, aims, True)
    foreshortening = (rays.normals_of(slopes) * rays.sight).sum(-1) / rays.depth_per_height
    albedo = brightness / foreshortening
    return Facets(slopes, albedo, light / brightness, misfits, doubt * BACKSCATTER_SPREAD)


def _fit_spreads(before: Floats, change: Floats) -> tuple[float, float]:
    """How many `change`s best undo the disagreement, and the spread of that. Without evidence: 0 and 1."""
    spreads, precision = 0.0, 1.0
    for _ in range(4 if len(before) else 0):
        left = before + spreads * change
        weights = 1 / (1 + (left / (2 * np.quantile(abs(left), 0.8) + 1e-6)) ** 2) ** 2
        precision = 1 + float(np.mean(weights * change**2)) / MISFIT_SPREAD**2
        spreads = -float(np.mean(weights * change * before)) / MISFIT_SPREAD**2 / precision
    return spreads, precision**-0.5
