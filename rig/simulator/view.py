"""The rig before a flat or round surface: which place each pixel sees, and how the lamps reach it."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from rig.core.arrays import Floats, Points
from rig.core.calibration import Lens
from rig.core.geometry import Geometry, Position

GRID_PX = 16
Window = tuple[int, int, int, int]
"""Left, top, width, height."""


@dataclass(frozen=True)
class Sight:
    """One window of the frame."""

    window: Window
    surface_mm: Floats
    """2 x height x width."""
    slopes: Floats
    """Toward each lamp and then the camera, run over rise: 5 x rows x columns x 2, a cell of the grid each."""
    irradiance: Floats
    """On the smooth surface, from each lamp and then daylight, less vignetting: 5 x height x width."""


@dataclass(frozen=True)
class View:
    lens: Lens
    geometry: Geometry = field(default_factory=Geometry)
    distance_mm: float | None = None
    tilt_deg: tuple[float, float] = (0, 0)
    column_radius_mm: float | None = None
    """The column's axis runs along y."""
    shift_mm: tuple[float, float] = (0, 0)
    turn_deg: float = 0
    vignetting: float = 0
    lamp_offsets_mm: tuple[Position, ...] = ((0, 0, 0),) * 4

    def project(self, surface_mm: Points, distort: bool = False) -> Points:
        """Where places on the surface are seen: in the undistorted image, or else on the sensor."""
        u, v = (surface_mm - self.shift_mm).T
        radius = self._radius_mm
        angle = np.clip(u / radius, -1.5, 1.5)
        world = np.stack([radius * np.sin(angle), v, radius * (np.cos(angle) - 1)], -1)
        local = (world - self._camera_mm) @ self._rotation
        rays = local[:, :2] / np.maximum(-local[:, 2:], 1)
        if not distort:
            undistorted: Points = rays * self.lens.focal_px + self.lens.centre_px
            return undistorted
        ahead = np.c_[rays.clip(-1.2, 1.2), np.ones(len(rays))]
        return cv2.projectPoints(ahead, np.zeros(3), np.zeros(3), self.lens.matrix(), self.lens.coefficients())[0][:, 0]

    def sight(self, window: Window) -> Sight:
        """All of this is smooth, so it is worked out on a grid and interpolated."""
        left, top, width, height = window
        xs, ys = (
            start - 0.5 + GRID_PX * (np.arange(size // GRID_PX + 3) - 0.5)
            for start, size in ((left, width), (top, height))
        )
        pixels = np.stack(np.meshgrid(xs, ys), -1)
        flat = cv2.undistortPoints(pixels.reshape(-1, 1, 2), self.lens.matrix(), self.lens.coefficients())
        local = np.dstack([flat.reshape(pixels.shape), -np.ones(pixels.shape[:2])])
        hit, angle, seen = self._intersect(local @ self._rotation.T)

        lamps = np.add(self.geometry.lamps_mm(), self.lamp_offsets_mm) - (0, 0, self.geometry.distance_mm)
        sources = self._camera_mm + np.r_[lamps, [(0, 0, 0)]] @ self._rotation.T
        x, y, z = np.moveaxis(sources[:, None, None] - hit, -1, 0)
        along, up = x * np.cos(angle) - z * np.sin(angle), x * np.sin(angle) + z * np.cos(angle)
        slopes = np.stack([along, y], -1) / np.maximum(up, 20)[..., None]
        at_centre = self.geometry.lamps_mm()[0][2] / self.geometry.lamp_distance_mm**3
        light = up.clip(0) / (x**2 + y**2 + z**2) ** 1.5 / at_centre
        light[4] = 1
        light *= seen * np.linalg.norm(local, axis=-1) ** -self.vignetting

        def full(grids: Floats) -> Floats:
            wide = [cv2.resize(grid.astype(np.float32), None, fx=GRID_PX, fy=GRID_PX) for grid in grids]
            return np.stack([each[GRID_PX : GRID_PX + height, GRID_PX : GRID_PX + width] for each in wide])

        surface = np.stack([angle * self._radius_mm + self.shift_mm[0], hit[..., 1] + self.shift_mm[1]])
        return Sight(window, full(surface), np.ascontiguousarray(slopes[:, 1:, 1:], np.float32), full(light))

    def _intersect(self, rays: Floats) -> tuple[Floats, Floats, Floats]:
        """Where each ray meets the surface, how far round the column that is, and whether it does."""
        radius = self._radius_mm
        x, z = self._camera_mm[0], self._camera_mm[2] + radius
        a, b = rays[..., 0] ** 2 + rays[..., 2] ** 2, x * rays[..., 0] + z * rays[..., 2]
        discriminant = b**2 - a * (x**2 + z**2 - radius**2)
        hit = self._camera_mm + rays * ((-b - np.sqrt(discriminant.clip(0))) / a)[..., None]
        return hit, np.arctan2(hit[..., 0], hit[..., 2] + radius), discriminant > 0

    @property
    def _radius_mm(self) -> float:
        return self.column_radius_mm or 1e8  # Flat, to a micrometre across the frame.

    @property
    def _rotation(self) -> Floats:
        turn = cv2.Rodrigues(np.array([0, 0, math.radians(self.turn_deg)]))[0]
        rotation: Floats = turn @ cv2.Rodrigues(np.radians([*self.tilt_deg, 0.0]))[0]
        return rotation

    @property
    def _camera_mm(self) -> Floats:
        return self._rotation[:, 2] * (self.distance_mm or self.geometry.distance_mm)
