"""Where the camera and the lamps stand.

Millimetres, with the origin where the camera's axis meets the surface: x to the image's right, y down
the image, z up from the surface.
"""

import math

import numpy as np
from pydantic import Field, PositiveFloat

from rig.core.arrays import Floats, Points
from rig.core.documents import Data
from rig.core.lights import ARM_SIDES, ARMS, Light
from rig.core.stance import Stance

Position = tuple[float, float, float]

ALONG_STRIP, AT_POINT = np.polynomial.legendre.leggauss(5), np.polynomial.legendre.leggauss(1)
"""Gauss's nodes and weights. Five give a strip's light to better than a thousandth."""


class Beam(Data):
    """How each lamp sends out its light: as a level strip that lies across its arm.

    With the defaults it is a bare point, which shines alike in all directions.
    """

    length_mm: float = Field(0, ge=0)
    directivity: float = Field(0, ge=0)
    """An emitter's light falls as this power of the cosine of the angle off its aim. A flat LED's is 1."""
    dip_deg: float = Field(50, gt=0, lt=90)
    """It is aimed toward the camera's axis, and this far below the level."""

    def emitters_mm(self, arm: Light, lamp_mm: Position) -> tuple[Floats, Floats]:
        """Points that stand for the strip, n x 3, and each one's share of its light."""
        nodes, weights = ALONG_STRIP if self.length_mm else AT_POINT
        x, y = ARM_SIDES[arm]
        return lamp_mm + np.outer(nodes * self.length_mm / 2, (-y, x, 0)), weights / 2

    def light_vectors(self, arm: Light, lamp_mm: Position, points_mm: Floats) -> Floats:
        """At ... x 3 points, the vector whose dot product with a unit normal is the light that falls there."""
        (x, y), dip = ARM_SIDES[arm], math.radians(self.dip_deg)
        backward = np.array([x * math.cos(dip), y * math.cos(dip), math.sin(dip)])
        vectors = np.zeros(points_mm.shape)
        for emitter_mm, share in zip(*self.emitters_mm(arm, lamp_mm), strict=True):
            toward = emitter_mm - points_mm
            away_mm = np.sqrt(np.einsum("...i,...i", toward, toward))
            sent = (toward @ backward / away_mm).clip(0) ** self.directivity
            vectors += toward * (share * sent / away_mm**3)[..., None]
        return vectors

    def irradiance(self, arm: Light, lamp_mm: Position, surface_mm: Points) -> Floats:
        """The lamp's light on the flat surface, as a share of its light at the centre."""
        points_mm = np.concatenate([surface_mm, np.zeros_like(surface_mm[..., :1])], -1)
        return self.light_vectors(arm, lamp_mm, points_mm)[..., 2] / self.at_centre(arm, lamp_mm)

    def at_centre(self, arm: Light, lamp_mm: Position) -> float:
        return float(self.light_vectors(arm, lamp_mm, np.zeros((1, 3)))[0, 2])


class Geometry(Data):
    """The rig as it was designed."""

    distance_mm: PositiveFloat = 350
    """From the camera to the surface."""
    lamp_distance_mm: PositiveFloat = 330
    """In a straight line from the centre of the surface to each lamp."""
    lamp_elevation_deg: float = Field(50, gt=0, lt=90)
    """Above the surface."""
    lamp_length_mm: float = Field(180, ge=0)
    """Each lamp is a strip of LEDs that lies across its arm and faces the centre of the surface."""

    def beam(self) -> Beam:
        return Beam(length_mm=self.lamp_length_mm, directivity=1, dip_deg=self.lamp_elevation_deg)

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
    """The middle of each, in the order R, D, L, U."""
    beam: Beam = Beam()
    stance: Stance = Stance()
    bowing: float = 0
    """Radial distortion that is left in a photo, as OpenCV's k1."""

    def light_vectors(self, points_mm: Floats) -> Floats:
        """For each lamp at ... x 3 points, the vector whose dot product with a unit normal is the light there.

        4 x ... x 3, with nothing in the way, and scaled so that the flat surface gets 1 at its centre.
        """
        beam, lamps = self.beam, zip(ARMS, self.lamps_mm, strict=True)
        return np.stack([beam.light_vectors(arm, lamp, points_mm) / beam.at_centre(arm, lamp) for arm, lamp in lamps])

    def irradiance(self, points_px: Points) -> Floats:
        """Each lamp's light on the flat surface, as a share of its light at the centre: 4 x ..."""
        here, lamps = self.surface_mm(points_px), zip(ARMS, self.lamps_mm, strict=True)
        return np.stack([self.beam.irradiance(arm, lamp, here) for arm, lamp in lamps])

    def on_surface_px(self, points_px: Points) -> Floats:
        """Where points of the image truly lie, in three dimensions, in units of `mm_per_px`."""
        rays = self.surface_mm(points_px) / self.distance_mm
        straight = rays * (1 - self.bowing * (rays**2).sum(axis=-1, keepdims=True))
        return self.stance.meet(straight, self.distance_mm)[0] / self.mm_per_px

    def to_plane_mm(self) -> tuple[tuple[float, ...], ...]:
        """If the surface is a plane, the homography from pixels to millimetres on it, turned as the picture is."""
        (x, y), slope, unit = self.centre_px, np.array(self.stance.slope), self.mm_per_px
        about_centre = np.array([[unit, 0, -unit * x], [0, unit, -unit * y], [0, 0, 1]])
        # What is nearer looks larger, and what runs up the slope is foreshortened.
        unslant = np.eye(3)
        unslant[:2, :2] += np.outer(slope, slope) / (1 + math.hypot(1, *slope))
        unslant[2, :2] = slope / self.distance_mm
        return tuple(map(tuple, (unslant @ about_centre).tolist()))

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
