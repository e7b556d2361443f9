"""What the calibrated lens and sensor leave of the finest detail, in one scan's frames."""

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from rig.core.arrays import Floats, Points
from rig.core.documents import Data

Nodes = tuple[tuple[PositiveFloat, ...], ...]
"""Rows of values at even steps, from edge to edge of the undistorted frame."""
HALO_PX = 6.0


def node_places_px(size_px: tuple[int, int], counts: tuple[int, int]) -> Points:
    """Rows x columns x 2, for so many across and down."""
    return np.stack(np.meshgrid(*(np.linspace(0, size - 1, n) for size, n in zip(size_px, counts, strict=True))), -1)


class LensBlur(Data):
    """In a developed frame, at the working distance."""

    core_px: Nodes
    """A standard deviation."""
    halo: float = Field(0, ge=0, lt=1)
    """The share of the light that is scattered more widely, by about `HALO_PX`."""


class FrameNoise(Data):
    """Of one lamp's plane. The flat field evens out the light, and so raises the noise where the light was faint."""

    levels_per_electron: Nodes
    floor_e2: NonNegativeFloat
    """The variance that is there with no lamp: from reading the sensor, from daylight and from the lamps-off frame."""


class Acuity(Data):
    size_px: tuple[PositiveInt, PositiveInt]
    blur: LensBlur | None = None
    noise: tuple[FrameNoise, FrameNoise, FrameNoise, FrameNoise] | None = None
    """In the order R, D, L, U."""

    def blur_px_at(self, points_px: Points) -> Floats:
        """A standard deviation, or NaN if it was not measured."""
        return self._between(self.blur.core_px, points_px) if self.blur else np.full(points_px.shape[:-1], np.nan)

    def noise_at(self, points_px: Points, levels: Floats) -> Floats:
        """Where the four planes have these levels, the variance of a pixel in the typical one, against its level.

        It is that of white noise which would do the same to an average of many pixels; 0 if it was not measured.
        """
        if not self.noise:
            return np.zeros(points_px.shape[:-1])
        electrons = levels / np.stack([self._between(frame.levels_per_electron, points_px) for frame in self.noise])
        variances = [(count + frame.floor_e2) / count**2 for count, frame in zip(electrons, self.noise, strict=True)]
        return np.asarray(np.mean(variances, axis=0))

    def _between(self, nodes: Nodes, points_px: Points) -> Floats:
        from scipy.ndimage import map_coordinates

        values = np.array(nodes)
        steps = points_px[..., ::-1] / np.subtract(self.size_px[::-1], 1) * np.subtract(values.shape, 1)
        return np.asarray(map_coordinates(values, np.moveaxis(steps, -1, 0), order=1, mode="nearest"))
