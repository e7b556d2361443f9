"""The rig before a flat or round surface: which place each pixel sees, and how the lamps reach it."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from rig.core.arrays import Floats, Points
from rig.core.calibration import Lens
from rig.core.geometry import Geometry, Position
from rig.simulator.lamps import AIM, CAMERA, HALF_LENGTH, PLACE, SEEMS_AT, Lamps

GRID_PX = 16
Window = tuple[int, int, int, int]
"""Left, top, width, height."""


@dataclass(frozen=True)
class Sight:
    """One window of the frame."""

    window: Window
    surface_mm: Floats
    """2 x height x width."""
    sources: Floats
    """The lamps and the camera as each cell of the grid has them: rows x columns x 5 x 5 vectors x 3.

    They are placed over the unrolled surface, so a column is traced just as a wall is.
    """
    irradiance: Floats
    """On the smooth surface, from each lamp and then daylight, less vignetting: 5 x height x width."""
    pixel_mm: float
    beams: Floats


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
    lamps: Lamps = field(default_factory=Lamps)
    matt_deg: float = 0
    """Of any finish that does not state its own."""

    @property
    def pixel_mm(self) -> float:
        return (self.distance_mm or self.geometry.distance_mm) / self.lens.focal_px[0]

    def project(self, surface_mm: Points, distort: bool = False) -> Points:
        """Where places on the surface are seen: in the undistorted image, or else on the sensor."""
        u, v = (surface_mm - self.shift_mm).T
        radius = self._radius_mm
        angle = np.clip(u / radius, -1.5, 1.5)
        world = np.stack([radius * np.sin(angle), v, radius * (np.cos(angle) - 1)], -1)
        local = (world - self.camera_mm) @ self._rotation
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

        surface = np.stack([angle * self._radius_mm + self.shift_mm[0], hit[..., 1] + self.shift_mm[1]])
        sources, lamplight = self._sources(hit, angle)
        light = np.concatenate([np.moveaxis(lamplight, -1, 0), np.ones((1, *angle.shape))])
        light *= seen * np.linalg.norm(local, axis=-1) ** -self.vignetting

        def full(grids: Floats) -> Floats:
            wide = [cv2.resize(grid.astype(np.float32), None, fx=GRID_PX, fy=GRID_PX) for grid in grids]
            return np.stack([each[GRID_PX : GRID_PX + height, GRID_PX : GRID_PX + width] for each in wide])

        cells = np.ascontiguousarray(sources[1:, 1:])
        return Sight(window, full(surface), cells, full(light), self.pixel_mm, self.lamps.beams)

    def sources_at(self, place_mm: Floats) -> Floats:
        """As one cell of `Sight.sources`."""
        (u, v), radius = place_mm - self.shift_mm, self._radius_mm
        angle = np.array(u / radius).clip(-1.5, 1.5)
        return self._sources(np.array([radius * np.sin(angle), v, radius * (np.cos(angle) - 1)]), angle)[0]

    def _sources(self, hit: Floats, angle: Floats) -> tuple[Floats, Floats]:
        """The sources from these points, and each lamp's light there against its designed light at the centre."""
        designed = np.array(self.geometry.lamps_mm())
        axes, placed = self.lamps.axes(designed), designed + self.lamp_offsets_mm - (0, 0, self.geometry.distance_mm)
        world = np.zeros((*angle.shape, 5, 5, 3))
        world[..., PLACE, :] = self.camera_mm + np.r_[placed, [(0, 0, 0)]] @ self._rotation.T - hit[..., None, :]
        world[..., :CAMERA, HALF_LENGTH : AIM + 1, :] = axes @ self._rotation.T
        (x, y, z), cos, sin = np.moveaxis(world, -1, 0), np.cos(angle)[..., None, None], np.sin(angle)[..., None, None]
        sources = np.stack([x * cos - z * sin, y, x * sin + z * cos], -1)

        lamps = sources[..., :CAMERA, :, :]
        flow = self.lamps.flow(lamps[..., PLACE, :], lamps[..., HALF_LENGTH, :], lamps[..., AIM, :])
        light = flow[..., 2].clip(0) / self.lamps.flow(designed, axes[:, 0], axes[:, 2])[:, 2]
        lamps[..., SEEMS_AT, :] = (
            flow
            * (np.linalg.norm(lamps[..., PLACE, :], axis=-1) / np.linalg.norm(flow, axis=-1).clip(1e-30))[..., None]
        )
        here = np.stack([angle * self._radius_mm + self.shift_mm[0], hit[..., 1] + self.shift_mm[1]], -1)
        for vector in (PLACE, SEEMS_AT):
            sources[..., vector, :2] += here[..., None, :]
            sources[..., vector, 2] = sources[..., vector, 2].clip(20)  # Round a column, a lamp sets.
        return sources, light

    def _intersect(self, rays: Floats) -> tuple[Floats, Floats, Floats]:
        """Where each ray meets the surface, how far round the column that is, and whether it does."""
        radius = self._radius_mm
        x, z = self.camera_mm[0], self.camera_mm[2] + radius
        a, b = rays[..., 0] ** 2 + rays[..., 2] ** 2, x * rays[..., 0] + z * rays[..., 2]
        discriminant = b**2 - a * (x**2 + z**2 - radius**2)
        hit = self.camera_mm + rays * ((-b - np.sqrt(discriminant.clip(0))) / a)[..., None]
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
    def camera_mm(self) -> Floats:
        return self._rotation[:, 2] * (self.distance_mm or self.geometry.distance_mm)
