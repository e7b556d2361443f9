"""Near-field photometric stereo at a glance: albedo, slopes and height of a whole frame from the four lamps."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from rig.core.arrays import Floats, Mask
from rig.core.cores import compiled
from rig.core.geometry import Viewpoint
from rig.core.stack import Stack
from rig.measure.cells import Cells, block_means, fit_robustly, fit_smooth
from rig.measure.lighting import GRAZING, Lighting, level, rays_at

SHADOW_MISFIT = 0.16
"""A lamp that lacks this share of the light that the others foretell is half believed to be in shadow."""
UNLIT = 0.08
"""No paint or stain is darker than this share of the concrete's light."""
TURNED_AWAY = 0.5
"""Where an unknown curve leaves a lamp less than this share of its light, slopes cannot be trusted."""
STEEPEST = 6.0
"""A wall that falls faster across the image is a cliff, whose height only its shadow tells."""


@dataclass(frozen=True)
class Relief:
    """Against the sound surface, flat or curved, at the viewpoint's scale."""

    cells: Cells
    lighting: Lighting
    albedo: Floats
    typical: float
    """Of the sound surface's albedo, which is in no unit."""
    slopes: Floats
    """Rows x columns x 2, as `Rays` has them."""
    height_mm: Floats
    """Good to some tens of percent: enough to find a hollow or to draw it, but not to measure it."""
    lit: Mask
    """Where all four lamps would reach a sound surface."""
    turned_away: Mask
    """Where the viewpoint says that they would, but the levelled surface turns from one. No shape is read there."""
    unlit: Mask
    """Where too few do reach to give a slope."""


def relief(stack: Stack, cell_px: int) -> Relief:
    """Of a frame that is mostly sound."""
    cells = Cells.over(stack, cell_px)
    return relief_of(stack.viewpoint, cells, cells.light(stack), np.ones((cells.rows, cells.columns), bool))


def relief_of(view: Viewpoint, cells: Cells, light: Floats, sound: Mask) -> Relief:
    """`sound` marks the cells that are taken for sound. Most of them must be."""
    lighting = level(view, cells, light, sound)
    lattice = lighting.lattice
    rays = rays_at(view, lattice.points_px)
    aims = np.moveaxis(lattice.spread_over(cells, np.moveaxis(rays.aims, -1, 1)), 1, -1)
    facing = lattice.spread_over(cells, rays.facing.min(axis=0)) > GRAZING
    turned_away = facing & (lattice.spread_over(cells, lighting.turned) < TURNED_AWAY)
    lit = facing & ~turned_away
    # Taken at face value, a shadow is a wall that the light just grazes: it falls as far as the true wall does.
    even, aims = lighting.even(cells, light).reshape(4, -1), np.ascontiguousarray(aims).reshape(4, -1, 2)
    brightness, slopes, _ = solve_slopes(even, aims, False)
    typical = float(np.median(brightness[sound.ravel()]))
    unlit = is_unlit(even, typical).reshape(lit.shape)
    slopes = slopes.reshape(*lit.shape, 2) * (lit & (brightness > UNLIT * typical).reshape(lit.shape))[..., None]
    albedo = brightness.reshape(lit.shape) * np.sqrt(1 + slopes[..., 0] ** 2 + slopes[..., 1] ** 2)
    height_mm = _integrate(slopes) * np.float32(cells.side_px * view.mm_per_px)

    points_px, heights_mm, weights = block_means(cells, height_mm[None], sound)
    places_mm, nodes_mm = view.surface_mm(points_px), view.surface_mm(lattice.points_px).reshape(-1, 2)
    factors, weights = fit_robustly(_plane(places_mm)[None], heights_mm, weights)
    bends_mm = fit_smooth(places_mm, heights_mm - _plane(places_mm) @ factors, weights, nodes_mm)
    ground_mm = (_plane(nodes_mm) @ factors + bends_mm).reshape(lattice.points_px.shape[:2])
    height_mm = height_mm - lattice.spread_over(cells, ground_mm)
    return Relief(cells, lighting, albedo, typical, slopes, height_mm, lit, turned_away, unlit)


def is_unlit(even: Floats, typical: float) -> Mask:
    """Of 4 x ... levelled cells, those that fewer than three lamps reach."""
    return np.asarray((even < UNLIT * typical).sum(axis=0) > 1)


def _plane(places_mm: Floats) -> Floats:
    return np.asarray(np.c_[np.full(len(places_mm), abs(places_mm).max() + 1), places_mm])


@compiled
def solve_slopes(even: Floats, aims: Floats, doubt_shadows: bool) -> tuple[Floats, Floats, Floats]:
    """Four equations `even = b * (1 - slope . aim)` give b, the slope, and the share of b that the darkest lacks.

    `even` is 4 x cells, and `aims` is 4 x cells x 2.
    A cast shadow breaks its equation. With `doubt_shadows`, a darkest lamp that lacks light loses its say.
    """
    count = even.shape[1]
    brightness, misfits = np.empty(count, np.float32), np.empty(count, np.float32)
    slopes = np.empty((count, 2), np.float32)
    for cell in range(count):
        seen, toward = even[:, cell], aims[:, cell]
        darkest = int(np.argmin(seen))
        b, p, q = _fit(seen, toward, darkest, 1.0)
        lacking = 4 * (b - p * toward[darkest, 0] - q * toward[darkest, 1] - seen[darkest]) / max(b, 1e-9)
        if doubt_shadows and lacking > 0:
            b, p, q = _fit(seen, toward, darkest, 1 / (1 + (lacking / SHADOW_MISFIT) ** 4))
        b = max(b, np.sqrt(p * p + q * q) / STEEPEST, 1e-9)
        brightness[cell], slopes[cell, 0], slopes[cell, 1], misfits[cell] = b, p / b, q / b, lacking
    return brightness, slopes, misfits


@compiled
def _fit(seen: Floats, toward: Floats, doubted: int, trust: float) -> tuple[float, float, float]:
    total = mean = u = v = uu = uv = vv = us = vs = 0.0
    for lamp in range(4):
        weight = trust if lamp == doubted else 1.0
        x, y, value = toward[lamp, 0], toward[lamp, 1], seen[lamp]
        total, mean, u, v = total + weight, mean + weight * value, u + weight * x, v + weight * y
        uu, uv, vv = uu + weight * x * x, uv + weight * x * y, vv + weight * y * y
        us, vs = us + weight * x * value, vs + weight * y * value
    uu, uv, vv = uu - u * u / total, uv - u * v / total, vv - v * v / total
    us, vs = us - u * mean / total, vs - v * mean / total
    determinant = max(uu * vv - uv * uv, 1e-9)
    p, q = (vs * uv - us * vv) / determinant, (us * uv - vs * uu) / determinant
    return (mean + p * u + q * v) / total, p, q


def _integrate(slopes: Floats) -> Floats:
    """The heights, in cells, whose differences best match the slopes: Poisson's equation by cosines."""
    rows, columns = slopes.shape[:2]
    across = np.pad((slopes[:, 1:, 0] + slopes[:, :-1, 0]) / 2, [(0, 0), (1, 1)])
    down = np.pad((slopes[1:, :, 1] + slopes[:-1, :, 1]) / 2, [(1, 1), (0, 0)])
    divergence = np.diff(across, axis=1) + np.diff(down, axis=0)
    y, x = ((2 * np.cos(np.pi * np.arange(size) / size) - 2).astype(np.float32) for size in (rows, columns))
    eigenvalues = y[:, None] + x
    eigenvalues[0, 0] = np.inf
    height: Floats = fft.idctn(fft.dctn(divergence) / eigenvalues)
    return height
