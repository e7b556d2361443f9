"""Where the camera and the lamps stand.

Millimetres, with the origin where the camera's axis meets the surface: x to the image's right, y down
the image, z up from the surface.
"""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import Field, PositiveFloat

from rig.core.arrays import Floats, Points
from rig.core.documents import Data
from rig.core.lights import ARM_SIDES, ARMS, Light
from rig.core.slant import Slant
from rig.core.stance import Stance

Position = tuple[float, float, float]

ALONG_STRIP, AT_POINT = np.polynomial.legendre.leggauss(5), np.polynomial.legendre.leggauss(1)
"""Gauss's nodes and weights. Five give a strip's light to better than a thousandth."""
WIDEST_SEEN = math.cos(math.radians(73))
"""The frame shows no more of a beam than this, so its taper is not carried on beyond."""


class Beam(Data):
    """How a lamp sends out its light: as a strip that lies across its arm.

    With the defaults it is a bare point, which shines alike in all directions.
    """

    length_mm: float = Field(0, ge=0)
    directivity: float = Field(0, ge=0)
    """An emitter's light falls as this power of the cosine of the angle off its aim. A flat LED's is 1."""
    taper: tuple[float, ...] = ()
    """What it loses beside that, as a logarithm: factors of even powers of 2 - 2 cos, from the square up."""
    dip_deg: float = 50
    """It is aimed toward the camera's axis, and this far below the level."""
    swing_deg: float = 0
    """How far it is turned from that, about the upright."""
    roll_deg: float = 0
    """How far the strip is out of level, about its aim."""

    def light_vectors(self, arm: Light, lamp_mm: Sequence[float], points_mm: Floats) -> Floats:
        """At ... x 3 points, the vector whose dot product with a unit normal is the light that falls there."""
        backward, along = self._axes(arm)
        vectors = np.zeros(points_mm.shape)
        for node, weight in zip(*(ALONG_STRIP if self.length_mm else AT_POINT), strict=True):
            toward = lamp_mm + node * self.length_mm / 2 * along - points_mm
            away_mm = np.sqrt(np.einsum("...i,...i", toward, toward))
            vectors += toward * (weight / 2 * self._sent((toward @ backward / away_mm).clip(0)) / away_mm**3)[..., None]
        return vectors

    def irradiance(self, arm: Light, lamp_mm: Position, surface_mm: Points) -> Floats:
        """The lamp's light on the flat surface, as a share of its light at the centre."""
        points_mm = np.concatenate([surface_mm, np.zeros_like(surface_mm[..., :1])], -1)
        return self.light_vectors(arm, lamp_mm, points_mm)[..., 2] / self.at_centre(arm, lamp_mm)

    def at_centre(self, arm: Light, lamp_mm: Sequence[float]) -> float:
        return float(self.light_vectors(arm, lamp_mm, np.zeros((1, 3)))[0, 2])

    def _axes(self, arm: Light) -> tuple[Floats, Floats]:
        """Unit vectors against its aim, and along the strip."""
        dip, roll = math.radians(self.dip_deg), math.radians(self.roll_deg)
        bearing = math.atan2(*ARM_SIDES[arm][::-1]) + math.radians(self.swing_deg)
        x, y, flat, steep = math.cos(bearing), math.sin(bearing), math.cos(dip), math.sin(dip)
        level, upward = np.array([-y, x, 0]), np.array([-x * steep, -y * steep, flat])
        return np.array([x * flat, y * flat, steep]), level * math.cos(roll) + upward * math.sin(roll)

    def _sent(self, cosines: Floats) -> Floats:
        sent: Floats = cosines**self.directivity
        if self.taper:
            off_aim = (2 - 2 * np.maximum(cosines, WIDEST_SEEN)) ** 2
            sent *= np.exp(-sum(factor * off_aim**power for power, factor in enumerate(self.taper, 1)))
        return sent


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
    beams: tuple[Beam, ...] = Field((Beam(),) * 4, min_length=4, max_length=4)
    stance: Stance = Stance()
    slant: Slant | None = None
    """In a photo with our card, this takes the place of the distance and the stance."""

    @property
    def is_square_on(self) -> bool:
        return self.stance.is_square_on and self.slant is None

    def light_vectors(self, points_mm: Floats) -> Floats:
        """For each lamp at ... x 3 points, the vector whose dot product with a unit normal is the light there.

        4 x ... x 3, with nothing in the way, and scaled so that the flat surface gets 1 at its centre.
        """
        lamps = zip(ARMS, self.lamps_mm, self.beams, strict=True)
        return np.stack([beam.light_vectors(arm, at, points_mm) / beam.at_centre(arm, at) for arm, at, beam in lamps])

    def irradiance(self, points_px: Points) -> Floats:
        """Each lamp's light on the flat surface, as a share of its light at the centre: 4 x ..."""
        here, lamps = self.surface_mm(points_px), zip(ARMS, self.lamps_mm, self.beams, strict=True)
        return np.stack([beam.irradiance(arm, at, here) for arm, at, beam in lamps])

    def on_surface_px(self, points_px: Points) -> Floats:
        """Where points of the image truly lie, in three dimensions, in units of `mm_per_px`."""
        if self.slant:
            return np.insert(self.slant.flat_px(points_px), 2, 0, axis=-1)
        return self.stance.meet(self.surface_mm(points_px) / self.distance_mm, self.distance_mm)[0] / self.mm_per_px

    def to_plane_mm(self) -> tuple[tuple[float, ...], ...]:
        """If the surface is a plane, the homography from pixels to millimetres on it, turned as the picture is."""
        (x, y), slope, unit = self.centre_px, np.array(self.stance.slope), self.mm_per_px
        if self.slant:
            return tuple(map(tuple, (np.diag([unit, unit, 1]) @ self.slant.homography).tolist()))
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
