"""How each lamp lights the sound surface, so that whatever differs from that can be read as relief.

Frames may differ in gain, may or may not be flat-fielded, and may come from other lamps than ours. So the lamps
are levelled against one another on the sound cells: first by the few ways in which a real rig can differ from its
viewpoint, which hold across a spall however wide, and then by a smooth remainder that fades away from the evidence.
"""

from dataclasses import dataclass

import numpy as np

from rig.core.arrays import Floats, Mask, Points
from rig.core.geometry import Beam, Viewpoint
from rig.measure.cells import Cells, Lattice, block_means, fit_robustly, fit_smooth

GAIN_SPREAD = 3.0
"""Of a frame's gain, as a logarithm: in effect it is free."""
LAMP_SPREAD_MM = 15.0
SLOPE_SPREAD = 0.1
CURVATURE_SPREAD_PER_MM = 1 / 600
"""How far the lamps and the surface are expected to be from where the viewpoint has them."""
MATTE_SPREAD = 0.15
"""Of the share of light that a rough surface throws back toward its lamp."""
OF_SURFACE = slice(-6, None)
"""Which of the model's changes are the surface's, and not the lamps'."""
GRAZING = 0.1
"""A lamp that meets the sound surface at a smaller cosine, as on a column's flank, shows no relief there."""


@dataclass(frozen=True)
class Rays:
    """Light at some points, in the terms in which shading is linear: a cell shows `b * light * (1 - slope . aim)`.

    A slope here is the rise along the line of sight, in millimetres, for a millimetre across the image. Unlike the
    true slope it can be summed straight into heights, and it allows for the camera's looking in aslant.
    """

    light: Floats
    """4 x ...: on a surface that lies as the sound one does."""
    aims: Floats
    """4 x ... x 2: toward each lamp, the run across the image for a unit of rise."""
    facing: Floats
    """4 x ...: the cosine between each lamp and the sound surface's normal."""
    depth_per_height: Floats
    """Depth square to the sound surface, for a unit of height along the line of sight."""
    nearness: Floats
    """How much larger than `mm_per_px` says things are here."""
    to_lamps: Floats
    """4 x ... x 3, of unit length."""
    sight: Floats
    """... x 3: toward the camera, for a unit of rise."""
    normals: Floats
    """... x 3, of the sound surface."""

    def normals_of(self, slopes: Floats) -> Floats:
        """The unit normals of facets with these slopes."""
        lean = np.concatenate([-slopes, _dot(slopes, self.sight[..., :2])[..., None]], -1)
        return _unit(self.normals + lean * (self.depth_per_height / self.nearness)[..., None])

    def backscatter(self, normals: Floats) -> Floats:
        """4 x ...: Oren and Nayar's term for the light that a rough facet throws back toward its lamp."""
        to_camera = _unit(self.sight)
        lit, seen = _dot(self.to_lamps, normals), _dot(to_camera, normals)
        return np.asarray((_dot(self.to_lamps, to_camera) - lit * seen).clip(0) / np.maximum(lit, seen).clip(GRAZING))


def _dot(one: Floats, other: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i", one, other))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.sqrt(_dot(vectors, vectors))[..., None])


def rays_at(view: Viewpoint, points_px: Points, height_mm: Floats | float = 0.0) -> Rays:
    """At this height above the sound surface, along the line of sight."""
    to_camera = view.camera_slopes(points_px)
    sight = np.concatenate([to_camera, np.ones_like(to_camera[..., :1])], -1)
    sound_mm, normals = view.stance.meet(-to_camera, view.distance_mm)
    points_mm = sound_mm + sight * np.asarray(height_mm)[..., None]
    vectors = view.light_vectors(points_mm)
    strength = np.sqrt(_dot(vectors, vectors)).clip(1e-6)
    facing = _dot(vectors, normals) / strength
    light = strength * facing.clip(GRAZING)
    depth_per_height = _dot(sight, normals).clip(GRAZING)
    nearness = 1 - points_mm[..., 2] / view.distance_mm
    aims = (vectors[..., :2] - to_camera * vectors[..., 2:]) * (depth_per_height / nearness / light)[..., None]
    return Rays(light, aims, facing, depth_per_height, nearness, vectors / strength[..., None], sight, normals)


@dataclass(frozen=True)
class Lighting:
    lattice: Lattice
    log_light: Floats
    """4 x the lattice's nodes: what a sound surface of one colour would show in each frame."""
    on_sound: Floats
    """4 x the nodes: the light that the viewpoint's lamps put there."""
    turned: Floats
    """At the nodes: the share of its light that the worst lamp keeps on a curve that the viewpoint does not know."""
    misfit: float
    """How far the sound cells stray from the physical model, as a share of their light."""

    def even(self, cells: Cells, light: Floats) -> Floats:
        """The four frames, made alike wherever the surface is sound."""
        return np.asarray(light * np.exp(-self.lattice.spread_over(cells, self.log_light)))

    def radiance(self, cells: Cells, light: Floats) -> Floats:
        """The four frames as the viewpoint's lamps would give them, with nothing flattened."""
        return np.asarray(light * np.exp(self.lattice.spread_over(cells, np.log(self.on_sound) - self.log_light)))


def level(view: Viewpoint, cells: Cells, light: Floats, sound: Mask) -> Lighting:
    """Only the ratios between the frames are fitted, so the concrete's colour drops out."""
    lattice = Lattice.over(cells)
    points_px, shares, weights = block_means(cells, light / light.mean(axis=0), sound)
    count = len(points_px)
    everywhere_px = np.concatenate([points_px, lattice.points_px.reshape(-1, 2)])
    expected, changes = _model(view, everywhere_px)

    wanted = _between_lamps(np.log(shares) - expected[:, :count])
    factors, weights = fit_robustly(_between_lamps(changes[:, :count]), wanted, weights)
    left = wanted - _between_lamps(changes[:, :count] @ factors)
    remainder = fit_smooth(points_px * view.mm_per_px, left, weights, everywhere_px[count:] * view.mm_per_px)
    log_light = expected[:, count:] + changes[:, count:] @ factors + remainder
    misfit = float(np.sqrt(np.average((left**2).mean(axis=0), weights=weights)))
    shape = 4, *lattice.points_px.shape[:2]
    turned = np.exp(_between_lamps(changes[:, count:, OF_SURFACE] @ factors[OF_SURFACE] + remainder).min(axis=0))
    on_sound = np.exp(expected[:, count:])
    return Lighting(lattice, log_light.reshape(shape), on_sound.reshape(shape), turned.reshape(shape[1:]), misfit)


def _between_lamps(values: Floats) -> Floats:
    return np.asarray(values - values.mean(axis=0))


def _model(view: Viewpoint, points_px: Points) -> tuple[Floats, Floats]:
    """The logarithm of each lamp's light, 4 x n, and the likely changes to it, each by its spread: 4 x n x many."""
    rays, flat = rays_at(view, points_px), np.log(view.irradiance(points_px).clip(1e-3))

    def with_other(**parts: object) -> Floats:
        return np.asarray(np.log(view.model_copy(update=parts).irradiance(points_px).clip(1e-3)) - flat)

    lamps_mm = np.array(view.lamps_mm)
    outward = lamps_mm * (1, 1, 0) / np.hypot(*lamps_mm.T[:2])[:, None]
    x, y = view.surface_mm(points_px).T * CURVATURE_SPREAD_PER_MM
    along_x, along_y = np.moveaxis(rays.aims, -1, 0)
    changes = [
        *(GAIN_SPREAD * np.eye(4)[:, :, None] * np.ones_like(x)),
        flat,  # A flat-fielded frame has had all of this taken out.
        with_other(beams=(Beam(),) * 4),
        with_other(lamps_mm=lamps_mm + LAMP_SPREAD_MM * outward),
        with_other(lamps_mm=lamps_mm + np.array([0, 0, LAMP_SPREAD_MM])),
        SLOPE_SPREAD * along_x,
        SLOPE_SPREAD * along_y,
        x * along_x,
        y * along_y,
        x * along_y + y * along_x,
        MATTE_SPREAD * rays.backscatter(rays.normals),
    ]
    return np.log(rays.light), np.stack(changes, -1)
