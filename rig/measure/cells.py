"""Grids of square cells over a frame, and smooth surfaces fitted to some of their cells."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from rig.core.arrays import Floats, Mask, Points
from rig.core.stack import Stack
from rig.imaging.contrast import shrink

BLOCKS = 24
"""Smooth things are fitted to, and kept at, about this many places along the frame's longer side."""
SMOOTH_MM = 50.0
"""Lamps and formwork change little within this distance."""
MOST_BUMPS = 12
"""Along the longer side of a smooth surface, however wide the frame is said to be."""
ROWS_READ = 4
"""So many rows of a cell's pixels give its mean well enough."""
REFITS = 5


@dataclass(frozen=True)
class Cells:
    left_px: int
    top_px: int
    side_px: int
    rows: int
    columns: int

    @classmethod
    def over(cls, stack: Stack, side_px: int) -> "Cells":
        return cls(0, 0, side_px, max(1, stack.height_px // side_px), max(1, stack.width_px // side_px))

    @property
    def xs_px(self) -> Floats:
        return np.asarray(self.left_px + (np.arange(self.columns) + 0.5) * self.side_px - 0.5)

    @property
    def ys_px(self) -> Floats:
        return np.asarray(self.top_px + (np.arange(self.rows) + 0.5) * self.side_px - 0.5)

    @cached_property
    def points_px(self) -> Points:
        """Rows x columns x 2: the centre of each cell."""
        return np.stack(np.meshgrid(self.xs_px, self.ys_px), -1)

    def light(self, stack: Stack) -> Floats:
        """4 x rows x columns: the mean of each single-lamp frame, and never quite nothing."""
        window = stack.planes[:4, self.top_px :, self.left_px :]
        window = window[:, : self.rows * self.side_px, : self.columns * self.side_px]
        every = self.side_px // ROWS_READ if self.side_px % ROWS_READ == 0 else 1
        return np.stack([shrink(plane, self.side_px, every) for plane in window]).astype(np.float32) + 1

    def resampled(self, values: Floats, other: "Cells") -> Floats:
        """Values on these cells, read at the centres of the others."""
        zoom = other.side_px / self.side_px
        x, y = (other.xs_px[0] - self.xs_px[0]) / self.side_px, (other.ys_px[0] - self.ys_px[0]) / self.side_px
        into_these, size = np.array([[zoom, 0, x], [0, zoom, y]]), (other.columns, other.rows)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(values.astype(np.float32), into_these, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


@dataclass(frozen=True)
class Lattice:
    """A few nodes from edge to edge of a frame, which are enough to hold anything smooth."""

    xs_px: Floats
    ys_px: Floats

    @classmethod
    def over(cls, cells: Cells) -> "Lattice":
        xs, ys = (
            np.linspace(0, count * cells.side_px, 2 + BLOCKS * count // max(cells.rows, cells.columns))
            for count in (cells.columns, cells.rows)
        )
        return cls(cells.left_px + xs, cells.top_px + ys)

    @property
    def points_px(self) -> Points:
        return np.stack(np.meshgrid(self.xs_px, self.ys_px), -1)

    def spread_over(self, cells: Cells, values: Floats) -> Floats:
        """From ... x the nodes to ... x the cells, by cubic splines."""
        from scipy.interpolate import CubicSpline

        down, across = (
            CubicSpline(nodes, np.eye(len(nodes)))(wanted).astype(np.float32)
            for nodes, wanted in ((self.ys_px, cells.ys_px), (self.xs_px, cells.xs_px))
        )
        return np.asarray(down @ values.astype(np.float32) @ across.T)


def block_means(cells: Cells, values: Floats, used: Mask) -> tuple[Points, Floats, Floats]:
    """Of k x rows x columns values, in each block with used cells: their centre, their k means and their share."""
    size = [max(1, BLOCKS * count // max(used.shape)) for count in (cells.columns, cells.rows)]
    weights = used.astype(np.float32)
    layers: list[Floats] = [
        np.ones(1, np.float32),
        cells.xs_px.astype(np.float32),
        cells.ys_px.astype(np.float32)[:, None],
        *values,
    ]
    sums = np.stack([cv2.resize(weights * layer, size, interpolation=cv2.INTER_AREA).ravel() for layer in layers])
    sums = sums[:, sums[0] > 0].astype(float)
    return (sums[1:3] / sums[0]).T, sums[3:] / sums[0], sums[0]


def fit_robustly(terms: Floats, wanted: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Factors, expected to be about 1 or less, of k x n x many terms; and the n weights, less those of outliers."""
    trusted, spread = weights, float(wanted.std()) / 10 + 1e-4
    for _ in range(REFITS):
        weighted = (terms * trusted[:, None]).reshape(-1, terms.shape[-1]).T
        normal = weighted @ terms.reshape(-1, terms.shape[-1]) + spread**2 * np.eye(len(weighted))
        factors = np.linalg.solve(normal, weighted @ wanted.ravel())
        misfit = np.sqrt(((wanted - terms @ factors) ** 2).mean(axis=0))
        spread = float(np.median(misfit)) + 1e-4
        trusted = weights / (1 + (misfit / (3 * spread)) ** 2) ** 2
    return factors, trusted


def fit_smooth(points_mm: Points, wanted: Floats, weights: Floats, at_mm: Points) -> Floats:
    """Smooth surfaces through k x n values, read at other places. Far from any value they sink to nothing."""
    low_mm, span_mm = at_mm.min(axis=0), np.ptp(at_mm, axis=0)
    step_mm = max(SMOOTH_MM, span_mm.max() / MOST_BUMPS)
    counts = (span_mm // step_mm).astype(int) + 2
    middle_mm = low_mm + span_mm / 2
    knots = [middle_mm[axis] + step_mm * (np.arange(count) - (count - 1) / 2) for axis, count in enumerate(counts)]

    def bumps(places_mm: Points) -> Floats:
        x, y = (np.exp(-(((places_mm[:, [axis]] - knots[axis]) / step_mm) ** 2) / 2) for axis in (0, 1))
        return np.asarray((x[:, :, None] * y[:, None]).reshape(len(places_mm), -1))

    terms = bumps(points_mm)
    weighted = terms.T * weights
    factors = np.linalg.solve(weighted @ terms + np.eye(len(weighted)), weighted @ wanted.T)
    return np.asarray((bumps(at_mm) @ factors).T)
