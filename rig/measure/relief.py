"""Near-field photometric stereo: albedo, slopes and height from the four single-arm frames."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from rig.core.arrays import Floats, Mask, Points
from rig.core.cores import compiled
from rig.core.stack import Stack
from rig.imaging.contrast import shrink

Box = tuple[int, int, int, int]
"""Left, top, right, bottom."""


@dataclass(frozen=True)
class Relief:
    """On a grid of square cells. Heights are against the sound surface, flat or curved, at the viewpoint's scale."""

    points_px: Points
    """Rows x columns x 2: the centre of each cell."""
    albedo: Floats
    slopes: Floats
    """Rows x columns x 2."""
    height_mm: Floats


def relief(stack: Stack, cell_px: int, box: Box | None = None, sound: Mask | None = None) -> Relief:
    """`sound` marks the cells that are known to be sound. Without it, most cells must be."""
    left, top, right, bottom = box or (0, 0, stack.width_px, stack.height_px)
    light = (
        np.stack(
            [
                shrink(plane[top:bottom, left:right], cell_px, 2 if cell_px % 16 == 0 else 1)
                for plane in stack.planes[:4]
            ]
        ).astype(np.float32)
        + 1
    )
    rows, columns = light.shape[1:]
    grid = np.meshgrid(
        left + cell_px * np.arange(columns, dtype=np.float32), top + cell_px * np.arange(rows, dtype=np.float32)
    )
    points = np.stack(grid, -1) + (cell_px - 1) / 2
    view, trend = stack.viewpoint, _Trend(rows, columns, sound)

    # Frames may differ in gain and may or may not be flat-fielded, so each is levelled against the
    # others on the sound surface. That also takes out the surface's own tilt and curve.
    logs = np.log(light)
    falloff = np.log(view.irradiance(points)).astype(np.float32)
    for each, ratio, lamp in zip(light, logs - logs.mean(axis=0), falloff - falloff.mean(axis=0), strict=True):
        each *= np.exp(-trend.fit(ratio, lamp))

    albedo, slopes = _solve(light, view.lamp_slopes(points).astype(np.float32))
    slopes -= np.stack([trend.fit(slopes[..., axis]) for axis in (0, 1)], -1)
    # Off the axis the camera looks in aslant, so a step in the image is not the same step on the slope.
    stretch = (1 - (slopes * view.camera_slopes(points)).sum(-1)).clip(0.4)
    height = _integrate(slopes / stretch[..., None]) * cell_px * view.mm_per_px
    return Relief(points, albedo, slopes, height - trend.fit(height))


class _Trend:
    """Smooth surfaces fitted to the sound cells, and robust to the defects that are not yet known."""

    def __init__(self, rows: int, columns: int, sound: Mask | None) -> None:
        size = 3 if sound is not None or max(rows, columns) < 120 else 5
        self._down, self._across = (
            np.vander(np.linspace(-1, 1, each), size, increasing=True) for each in (rows, columns)
        )
        self._used = np.add.outer(range(size), range(size)) < size
        cells = np.arange(rows * columns) if sound is None else np.flatnonzero(sound)
        self._cells = np.unravel_index(
            np.random.default_rng(0).choice(cells, min(len(cells), 3000), replace=False), (rows, columns)
        )
        self._terms = (self._down[self._cells[0], :, None] * self._across[self._cells[1], None])[:, self._used].T

    def fit(self, values: Floats, extra_term: Floats | None = None) -> Floats:
        design = self._terms if extra_term is None else np.vstack([self._terms, extra_term[self._cells]])
        wanted = values[self._cells]
        weights = np.ones(len(wanted))
        for _ in range(6):
            weighted = design * weights
            factors = np.linalg.solve(weighted @ design.T + 1e-3 * np.eye(len(design)), weighted @ wanted)
            misfit = abs(wanted - factors @ design)
            weights = 1 / (1 + (misfit / (2 * np.median(misfit) + 1e-9)) ** 2) ** 2
        powers = np.zeros(self._used.shape)
        powers[self._used] = factors[: len(self._terms)]
        surface = self._down @ powers @ self._across.T
        return np.asarray(surface if extra_term is None else surface + factors[-1] * extra_term, np.float32)


@compiled
def _solve(light: Floats, lamps: Floats) -> tuple[Floats, Floats]:
    """Levelled light is `b * (1 - slope . lamp)`: four equations for b and two slopes.

    A cast shadow breaks them, so where they disagree the darkest lamp loses its say.
    """
    _, rows, columns = light.shape
    albedo, slopes = np.empty((rows, columns), np.float32), np.empty((rows, columns, 2), np.float32)
    for y in range(rows):
        for x in range(columns):
            seen, toward = light[:, y, x], lamps[:, y, x]
            darkest = int(np.argmin(seen))
            b, p, q = _fit(seen, toward, darkest, 1.0)
            lacking = (b - p * toward[darkest, 0] - q * toward[darkest, 1] - seen[darkest]) / max(b, 1.0)
            if lacking > 0:
                b, p, q = _fit(seen, toward, darkest, 1 / (1 + (lacking / 0.02) ** 4))
            b = max(b, 0.1 * seen.max())
            slopes[y, x, 0], slopes[y, x, 1] = p / b, q / b
            albedo[y, x] = np.sqrt(b * b + p * p + q * q)
    return albedo, slopes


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
    p, q = (vs * uv - us * vv) / (uu * vv - uv * uv), (us * uv - vs * uu) / (uu * vv - uv * uv)
    return (mean + p * u + q * v) / total, p, q


def _integrate(slopes: Floats) -> Floats:
    """The heights, in cells, whose differences best match the slopes: Poisson's equation by cosines."""
    rows, columns = slopes.shape[:2]
    across = np.pad((slopes[:, 1:, 0] + slopes[:, :-1, 0]) / 2, [(0, 0), (1, 1)])
    down = np.pad((slopes[1:, :, 1] + slopes[:-1, :, 1]) / 2, [(1, 1), (0, 0)])
    divergence = np.diff(across, axis=1) + np.diff(down, axis=0)
    y, x = (2 * np.cos(np.pi * np.arange(size) / size) - 2 for size in (rows, columns))
    eigenvalues = y[:, None] + x
    eigenvalues[0, 0] = np.inf
    height: Floats = fft.idctn(fft.dctn(divergence) / eigenvalues).astype(np.float32)
    return height
