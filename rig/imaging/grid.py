"""A frame in square cells: the one coarse view of it that the gate, the coverage and the stance share."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rig.core.arrays import U16, Array, Floats, Mask, Points
from rig.core.geometry import Viewpoint
from rig.core.observations import BlindSpot, Point
from rig.imaging.contrast import shrink

MOST_CELLS = 20_000
SAMPLES = 4
"""Along each side of a cell. The work is then the same at any frame size."""
SMALLEST_STEP_PX = 2
SPARSE = 4
FAINTEST = 1e-6


@dataclass(frozen=True)
class Grid:
    """The last row and column of cells also stand for the pixels that fill no cell."""

    height_px: int
    width_px: int

    @property
    def step_px(self) -> int:
        return max(SMALLEST_STEP_PX, round((self.height_px * self.width_px / MOST_CELLS) ** 0.5 / SAMPLES))

    @property
    def cell_px(self) -> int:
        return SAMPLES * self.step_px

    @property
    def shape(self) -> tuple[int, int]:
        return max(1, self.height_px // self.cell_px), max(1, self.width_px // self.cell_px)

    def centres_px(self) -> Points:
        """Rows x columns x 2."""
        return np.asarray((np.indices(self.shape)[::-1].transpose(1, 2, 0) + 0.5) * self.cell_px - 0.5)

    def means(self, planes: U16) -> Floats:
        """Lights x rows x columns. None is below 1, so each has a logarithm."""
        return np.stack([shrink(plane, self.cell_px, self.step_px) for plane in planes]).clip(1).astype(np.float32)

    def fall_off(self, viewpoint: Viewpoint) -> Floats:
        """Each lamp's light on each cell of a flat surface. It is smooth, so it is worked out for few of them."""
        rows, columns = self.shape
        ys, xs = ((np.arange(-1, count // SPARSE + 2) + 0.5) * SPARSE * self.cell_px - 0.5 for count in self.shape)
        logs = np.log(viewpoint.irradiance(np.stack(np.meshgrid(xs, ys), -1)).clip(FAINTEST), dtype=np.float32)
        whole = np.stack([cv2.resize(each, None, fx=SPARSE, fy=SPARSE) for each in logs])
        return np.asarray(np.exp(whole[:, SPARSE : SPARSE + rows, SPARSE : SPARSE + columns]))

    def samples(self, image: Array) -> Array:
        (rows, columns), step = self.shape, self.step_px
        return image[step // 2 :: step, step // 2 :: step][: rows * SAMPLES, : columns * SAMPLES]

    def mostly(self, samples: Mask) -> Mask:
        """The cells in which most of the samples are true."""
        return np.asarray(cv2.resize(samples * np.uint8(255), self.shape[::-1], interpolation=cv2.INTER_AREA) > 127)

    def at(self, cells: Array, points_px: Points) -> Array:
        column, row = np.moveaxis((np.asarray(points_px) + 0.5) // self.cell_px, -1, 0).astype(int)
        return np.asarray(cells[row.clip(0, cells.shape[0] - 1), column.clip(0, cells.shape[1] - 1)])

    def blind_spots(self, reason: str, cells: Mask) -> tuple[BlindSpot, ...]:
        """One for these cells, or none if there are none."""
        if not cells.any():
            return ()
        return (BlindSpot(reason=reason, share=round(float(cells.mean()), 4), outlines=self._outlines(cells)),)

    def cells_in(self, spot: BlindSpot) -> Mask:
        corners = np.zeros(np.add(self.shape, 1), np.uint8)
        for outline in spot.outlines:
            lattice = np.minimum(np.round((np.array(outline) + 0.5) / self.cell_px), self.shape[::-1])
            cv2.fillPoly(corners, [lattice.astype(np.int32)], (1,))
        return np.asarray(corners[1:, 1:] & corners[1:, :-1] & corners[:-1, 1:] & corners[:-1, :-1], bool)

    def _outlines(self, cells: Mask) -> tuple[tuple[Point, ...], ...]:
        """Through the cells' corners. A hole is joined to its outline by a slit, so that each can be filled alone."""
        padded = np.pad(cells, 1).astype(np.uint8)
        corners = padded[1:, 1:] | padded[1:, :-1] | padded[:-1, 1:] | padded[:-1, :-1]
        contours, (links,) = cv2.findContours(corners, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        parents = links[:, 3]
        outlines = []
        for outer in np.flatnonzero(parents < 0).tolist():
            ring = contours[outer][:, 0]
            for hole in np.flatnonzero(parents == outer).tolist():
                ring = _joined(ring, contours[hole][:, 0])
            points = np.where(ring == self.shape[::-1], (self.width_px, self.height_px), ring * self.cell_px) - 0.5
            outlines.append(tuple((x, y) for x, y in points.tolist()))
        return tuple(outlines)


def pooled(light: Floats, size: Sequence[int]) -> Floats:
    """Each frame's cells, averaged into so many columns and rows."""
    return np.stack([cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in light])


def _joined(ring: Array, hole: Array) -> Array:
    nearest = int(np.linalg.norm(ring - hole[0], axis=1).argmin())
    return np.concatenate([ring[: nearest + 1], hole, hole[:1], ring[nearest:]])
