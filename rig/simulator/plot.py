"""A raster laid over an outline, on which hollows, pebbles and stains are built."""

import cv2
import numpy as np
from numpy.random import Generator

from rig.core.arrays import Array, Floats, Points
from rig.simulator.scene import Colour, Shape, Sign, Stain

MOST_CELLS_ACROSS = 1200
SMALLEST_SIGN_MM2 = 10


class Plot:
    def __init__(self, outline_mm: Points, margin_mm: float = 0, px_per_mm: float | None = None) -> None:
        across_mm = float(np.ptp(outline_mm, axis=0).max())
        self.outline_mm = outline_mm
        self.px_per_mm = min(px_per_mm or float(np.clip(280 / across_mm, 4, 12)), MOST_CELLS_ACROSS / across_mm)
        margin = 3 + round(margin_mm * self.px_per_mm)
        self._corner_mm = outline_mm.min(axis=0) - margin / self.px_per_mm
        self.to_raster = np.c_[self.px_per_mm * np.eye(2), -self.px_per_mm * self._corner_mm]
        inside = np.zeros((np.ptp(outline_mm, axis=0)[::-1] * self.px_per_mm).astype(int) + 2 * margin + 1, np.uint8)
        fixed = np.round((outline_mm - self._corner_mm) * self.px_per_mm * 16).astype(np.int32)
        cv2.fillPoly(inside, [fixed], (1,), shift=4)
        self.inside = inside > 0
        self.inward_mm = (cv2.GaussianBlur(inward_px(self.inside), (0, 0), 0.8) - 0.8).clip(0) / self.px_per_mm

    def places_mm(self) -> Floats:
        """Rows x columns x 2."""
        return np.asarray(np.indices(self.inside.shape)[::-1].transpose(1, 2, 0) / self.px_per_mm + self._corner_mm)

    def bumps(self, random: Generator, size_mm: float) -> Floats:
        """Smooth noise of about unit spread."""
        cells = [max(3, int(side / self.px_per_mm / size_mm)) for side in self.inside.shape]
        noise = random.normal(size=cells).astype(np.float32)
        return cv2.resize(noise, self.inside.shape[::-1], interpolation=cv2.INTER_CUBIC)

    def cells(self, random: Generator, size_mm: float) -> Array:
        """The number of the stone that each place lies in, of stones that touch."""
        count = int(self.inside.size / (self.px_per_mm * size_mm) ** 2) + 2
        seeds = np.ones(self.inside.shape, np.uint8)
        seeds[tuple(random.uniform(0, self.inside.shape, (count, 2)).astype(int).T)] = 0
        return cv2.distanceTransformWithLabels(seeds, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)[1]

    def pebbles(self, random: Generator, size_mm: float, gap_mm: float) -> tuple[Array, Floats]:
        """As `cells`, and each stone's rounded rise, from 0 in the gaps between them to 1."""
        stone, kernel = self.cells(random, size_mm), np.ones((2, 2), np.uint8)
        borders = cv2.morphologyEx(stone.astype(np.float32), cv2.MORPH_GRADIENT, kernel) > 0
        # Whatever a ball can reach inside a cell is the stone, which so loses its corners.
        ball_px, gap_px = 0.22 * size_mm * self.px_per_mm, gap_mm * self.px_per_mm
        rounded = inward_px(inward_px(~borders) < ball_px + gap_px) < ball_px
        share = (cv2.GaussianBlur(inward_px(rounded), (0, 0), 0.25 * ball_px) / (1.7 * ball_px)).clip(0, 1)
        return stone, np.sqrt(1 - (1 - share) ** 2)

    def shape(self, kind: str, depth_mm: Floats, tone: Floats, roughness: float = 0) -> Shape:
        """`tone` is grey or RGB."""
        rgb = np.broadcast_to(np.atleast_3d(tone), (*depth_mm.shape, 3)).astype(np.float32, order="C")
        return Shape(kind, self.to_raster, -depth_mm.astype(np.float32), rgb, self.outline_mm, float(roughness))

    def stain(self, kind: str, colour: Colour, softness_mm: float, strength: Floats | float = 1) -> Stain:
        """It is half faded at the outline."""
        cover = cv2.GaussianBlur(self.inside.astype(np.float32), (0, 0), max(0.6, softness_mm * self.px_per_mm))
        return Stain(kind, self.to_raster, (cover * strength).clip(0, 1).astype(np.float32), colour, self.outline_mm)

    def signs(self, kind: str, where: Array) -> tuple[Sign, ...]:
        contours = cv2.findContours(where.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        large = [each for each in contours if cv2.contourArea(each) > SMALLEST_SIGN_MM2 * self.px_per_mm**2]
        return tuple(Sign(kind, each[:, 0] / self.px_per_mm + self._corner_mm) for each in large)


def inward_px(inside: Array) -> Floats:
    return cv2.distanceTransform(inside.astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
