"""Where the camera and the lamps stand.

Millimetres, with the origin where the camera's axis meets the surface: x to the image's right, y down
the image, z up from the surface.
"""

import math

import numpy as np
from pydantic import Field, PositiveFloat

from rig.core.arrays import Floats, Points
from rig.core.documents import Data
from rig.core.lights import ARM_SIDES, ARMS
from rig.core.stance import Stance

Position = tuple[float, float, float]


class Geometry(Data):
    """The rig as it was designed."""

    distance_mm: PositiveFloat = 350
    """From the camera to the surface."""
    lamp_distance_mm: PositiveFloat = 330
    """In a straight line from the centre of the surface to each lamp."""
    lamp_elevation_deg: float = Field(50, gt=0, lt=90)
    """Above the surface."""

    def lamps_mm(self) -> tuple[Position, ...]:
        elevation = math.radians(self.lamp_elevation_deg)
        out_mm, up_mm = (self.lamp_distance_mm * part(elevation) for part in (math.cos, math.sin))
        return tuple((ARM_SIDES[arm][0] * out_mm, ARM_SIDES[arm][1] * out_mm, up_mm) for arm in ARMS)


class Viewpoint(Data):
    """What the shading in an undistorted image depends on."""

    centre_px: tuple[float, float]
    mm_per_px: PositiveFloat
    distance_mm: PositiveFloat
    lamps_mm: tuple[Position, ...] = Field(min_length=4, max_length=4)
    """In the order R, D, L, U."""
    stance: Stance = Stance()

    def on_surface_px(self, points_px: Points) -> Floats:
        """Where points of the image truly lie, in three dimensions, in units of `mm_per_px`."""
        return self.stance.meet(self.surface_mm(points_px) / self.distance_mm, self.distance_mm)[0] / self.mm_per_px

    def stretch(self, points_px: Points, normals: Points) -> tuple[Floats, Floats]:
        """How much larger than `mm_per_px` says things truly are: along a line with these normals, and across it."""
        here = self.on_surface_px(points_px)
        along, across = (
            self.on_surface_px(points_px + step) - here for step in (normals[..., ::-1] * (1, -1), normals)
        )
        lengths = np.linalg.norm(along, axis=-1)
        return lengths, np.linalg.norm(np.cross(along, across), axis=-1) / np.maximum(lengths, 1e-9)

    def surface_mm(self, points_px: Points) -> Points:
        return np.asarray((points_px - np.array(self.centre_px)) * self.mm_per_px)

    def lamp_slopes(self, points_px: Points) -> Floats:
        """Toward each lamp, the run in x and y for a unit of rise: 4 x ... x 2."""
        here = self.surface_mm(points_px)
        return np.stack([(np.array(lamp[:2]) - here) / lamp[2] for lamp in self.lamps_mm])

    def camera_slopes(self, points_px: Points) -> Floats:
        return -self.surface_mm(points_px) / self.distance_mm


def irradiance(lamp_mm: Position, surface_mm: Points) -> Floats:
    """A point lamp's light on the flat surface, as a share of its light at the centre."""
    squared = (surface_mm[..., 0] - lamp_mm[0]) ** 2 + (surface_mm[..., 1] - lamp_mm[1]) ** 2 + lamp_mm[2] ** 2
    nearness = sum(part**2 for part in lamp_mm) / squared
    light: Floats = nearness * np.sqrt(nearness)
    return light
