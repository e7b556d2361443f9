"""Cracks and strips, ray-traced in their cross-section, so that one far finer than a pixel is still exact."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rig.core.arrays import Array, Floats, Points
from rig.core.cores import compiled
from rig.simulator.lamps import CAMERA, PLACE, SEEMS_AT, SHADOW_RAYS, dither, emitter
from rig.simulator.lines import beside
from rig.simulator.reflect import matt
from rig.simulator.scene import Colour, Crack, Strip
from rig.simulator.texture import SIDE, Skin, grit
from rig.simulator.view import GRID_PX, Sight

FAR_MM = 1000.0
"""Where the surface on either side of a section ends."""
LONGEST_SHADOW = 2.6
"""Against the height that casts it, in the far corner of the frame."""
WANDER = 0.14
"""No crack runs straight enough for light to reach far down along it: a ray crosses it at this slope at least."""
WORN_SLOPE = 0.7
GATHER_RAYS = 4


@dataclass(frozen=True)
class Section:
    points_mm: Points
    faces_mm: Floats
    """Points x faces x 2 ends x (across, height)."""
    tones: Floats
    colour: Colour | None
    roughness: float
    ragged_mm: float
    glow: float = 0.0
    wander: float = 0.0

    @cached_property
    def reach_mm(self) -> float:
        """How far from the line it shows, shadows included."""
        corners = self.faces_mm[:, 1:-1].reshape(len(self.faces_mm), -1, 2)
        ground_mm = np.minimum(self.faces_mm[:, 0, 0, 1], self.faces_mm[:, -1, 0, 1])
        proud_mm = (self.faces_mm[..., 1].max(axis=(1, 2)) - ground_mm).max()
        above = corners[..., 1] >= ground_mm[:, None] - 1e-6
        return float(abs(corners[..., 0][above]).max() + LONGEST_SHADOW * proud_mm + 3 * self.ragged_mm)


def joined(corners_mm: Floats) -> Floats:
    """The faces between corners (... x corners x 2), with the level surface on either side."""
    left, right = corners_mm[..., :1, :] - (FAR_MM, 0), corners_mm[..., -1:, :] + (FAR_MM, 0)
    line = np.concatenate([left, corners_mm, right], axis=-2)
    return np.stack([line[..., :-1, :], line[..., 1:, :]], axis=-2)


def of_strip(strip: Strip) -> Section:
    faces = np.broadcast_to(strip.faces_mm, (len(strip.points_mm), *strip.faces_mm.shape[-3:])).astype(float, order="C")
    return Section(strip.points_mm, faces, strip.tones.astype(float), strip.colour, strip.roughness, strip.ragged_mm)


def of_crack(crack: Crack) -> Section:
    half, count = crack.widths_mm / 2, len(crack.points_mm)
    from_tip = np.minimum(np.arange(count), np.arange(count)[::-1]) / count
    right = crack.step_mm / 2 * (from_tip / 0.05).clip(max=1)
    worn_left, worn_right = np.zeros((2, count)) if crack.worn_mm is None else crack.worn_mm.T
    lips = -right - WORN_SLOPE * worn_left, right - WORN_SLOPE * worn_right
    floor, run = np.minimum(*lips) - crack.depth_mm, crack.lean * crack.depth_mm
    narrowed = half * (1 - crack.narrowing)
    across = [-half - worn_left, -half, run - narrowed, run + narrowed, half, half + worn_right]
    corners = np.stack([np.stack(across, -1), np.stack([-right, lips[0], floor, floor, lips[1], right], -1)], -1)
    tones = np.array([1, 1, crack.wall_tone, crack.floor_tone, crack.wall_tone, 1, 1], float)
    return Section(crack.points_mm, joined(corners), tones, None, 0.3, crack.ragged_mm, crack.glow, WANDER)


def draw_section(section: Section, points_px: Points, sight: Sight, skin: Skin, shade: Floats) -> None:
    near = beside(section.points_mm, section.reach_mm, points_px, sight)
    offset_mm = near.offset_mm
    if section.ragged_mm:
        offset_mm = offset_mm + section.ragged_mm * skin.raggedness[near.rows, near.columns]
    places = np.stack([near.index, near.along_mm, offset_mm, *near.normals.T, near.pixel_mm], axis=-1)
    optics = float(section.glow), float(section.wander), float(section.roughness), skin.back
    own = np.zeros(len(places), np.float32)
    _trace(
        near.rows, near.columns, places, section.faces_mm, section.tones, optics, grit(),
        sight.window[:2], sight.surface_mm, sight.sources, skin.albedo, own, shade,
    )  # fmt: skip
    skin.intact[near.rows, near.columns] *= 1 - own
    if section.colour:
        skin.albedo[near.rows, near.columns] += own[:, None] * (section.colour - skin.albedo[near.rows, near.columns])


@compiled
def _hit(faces: Floats, x: float, z: float, dx: float, dz: float) -> tuple[int, float]:
    """The first face that a ray meets from the air, or -1, and how far along the ray that is."""
    first, nearest = -1, 1e9
    for face in range(len(faces)):
        ex, ez = faces[face, 1, 0] - faces[face, 0, 0], faces[face, 1, 1] - faces[face, 0, 1]
        against = dx * ez - dz * ex
        if against > 1e-12:
            fx, fz = faces[face, 0, 0] - x, faces[face, 0, 1] - z
            far, share = fx * ez - fz * ex, fx * dz - fz * dx
            if -1e-9 <= share <= against + 1e-9 and 0 < far < nearest * against:
                first, nearest = face, far / against
    return first, nearest


@compiled
def _normal(faces: Floats, face: int) -> tuple[float, float]:
    ex, ez = faces[face, 1, 0] - faces[face, 0, 0], faces[face, 1, 1] - faces[face, 0, 1]
    length = math.hypot(ex, ez)
    return -ez / length, ex / length


@compiled
def _is_clear(faces: Floats, x: float, z: float, slope: float, wander: float) -> bool:
    return _hit(faces, x, z, math.copysign(max(abs(slope), wander), slope), 1.0)[0] < 0


@compiled
def _gather(
    faces: Floats, tones: Floats, face: int, x: float, z: float, slopes: Floats,
    albedo: float, wander: float, chance: float, light: Floats,
) -> None:  # fmt: skip
    """Add the sky and the other faces' light, as a point of one face sees them."""
    nx, nz = _normal(faces, face)
    for ray in range(GATHER_RAYS):
        sine = 2 * (ray + chance) / GATHER_RAYS - 1
        cosine = math.sqrt(1 - sine * sine)
        dx, dz = cosine * nx + sine * nz, cosine * nz - sine * nx
        other, far = _hit(faces, x, z, dx, dz)
        if other < 0:
            light[4] += 1 / GATHER_RAYS
            continue
        mx, mz = _normal(faces, other)
        there = x + far * dx + 1e-5 * mx, z + far * dz + 1e-5 * mz
        kept = min(albedo * tones[other], 0.9)
        passed = kept / (1 - kept / 2) / GATHER_RAYS  # About half of each later bounce stays inside.
        for lamp in range(4):
            facing = mx * slopes[lamp] + mz
            if facing > 0 and _is_clear(faces, there[0], there[1], slopes[lamp], wander):
                light[lamp] += passed * facing
                light[4] += passed * facing / 4


@compiled
def _trace(
    rows: Array, columns: Array, places: Floats, sections: Floats, tones: Floats,
    optics: tuple[float, float, float, float], bumps: Floats, corner: tuple[int, int],
    surface_mm: Floats, grid: Floats, albedo: Floats, own: Floats, shade: Floats,
) -> None:  # fmt: skip
    """Cut each pixel at the corners that it sees, and follow rays into each piece and on to the lamps."""
    glow, wander, roughness, back = optics
    faces, slopes, light, total = np.empty(sections.shape[1:]), np.empty(4), np.empty(5), np.empty(5)
    for pixel in range(len(rows)):
        y, x = rows[pixel], columns[pixel]
        index, along, offset = places[pixel, 0], places[pixel, 1], places[pixel, 2]
        right_u, right_v, size = places[pixel, 3], places[pixel, 4], places[pixel, 5]
        before, top = min(int(index), len(sections) - 2), -1e9
        for face in range(len(faces)):
            for end in range(2):
                for axis in range(2):
                    first, second = sections[before, face, end, axis], sections[before + 1, face, end, axis]
                    faces[face, end, axis] = first + (index - before) * (second - first)
                top = max(top, faces[face, end, 1])
        sources, chance = grid[y // GRID_PX, x // GRID_PX], dither(x + corner[0], y + corner[1])
        u, v = np.float64(surface_mm[0, y, x]), np.float64(surface_mm[1, y, x])
        view = (sources[CAMERA, PLACE, 0] - u) * right_u + (sources[CAMERA, PLACE, 1] - v) * right_v
        view /= sources[CAMERA, PLACE, 2]
        for lamp in range(4):
            slopes[lamp] = (sources[lamp, SEEMS_AT, 0] - u) * right_u + (sources[lamp, SEEMS_AT, 1] - v) * right_v
            slopes[lamp] /= sources[lamp, SEEMS_AT, 2]

        total[:] = 0
        low = offset - size / 2
        while low < offset + size / 2 - 1e-9:
            high = offset + size / 2
            for face in range(1, len(faces)):
                seen = faces[face, 0, 0] - view * faces[face, 0, 1]
                if low + 1e-9 < seen < high:
                    high = seen
            rays = 2 if high - low > 0.99 * size else 5
            for ray in range(rays):
                entry, share = low + (high - low) * (ray + 0.5) / rays, (high - low) / size / rays
                face, far = _hit(faces, entry + (top + 1) * view, top + 1, -view, -1.0)
                nx, nz = _normal(faces, max(face, 0))
                across, z = entry + (top + 1 - far) * view + 1e-5 * nx, top + 1 - far + 1e-5 * nz
                on_surface = face <= 0 or face == len(faces) - 1
                if on_surface and (z >= top or face < 0):
                    for source in range(5):
                        total[source] += share * shade[source, y, x]
                    continue
                luck = (chance + ray / rays) % 1
                light[:] = 0
                _gather(faces, tones, face, across, z, slopes, np.float64(albedo[y, x, 1]), wander, luck, light)

                # The face's own grain, at two sizes, tilts its normal.
                column, row = int(10 * along), int(10 * (across - z) + 20 * SIDE)
                fine, coarse = (row % SIDE, column % SIDE), (row // 4 % SIDE, column // 4 % SIDE)
                rough = 0.0 if on_surface else 0.7 * roughness
                p = rough * (bumps[fine[0], fine[1], 0] + bumps[coarse[0], coarse[1], 0])
                q = rough * (bumps[fine[0], fine[1], 1] + bumps[coarse[0], coarse[1], 1])
                unit, side = 1 / math.sqrt(1 + p * p + q * q), nx + q * nz
                normal = (
                    (side * right_u + p * right_v) * unit,
                    (side * right_v - p * right_u) * unit,
                    (nz - q * nx) * unit,
                )
                for lamp in range(4):
                    lit = level = 0.0
                    for part in range(SHADOW_RAYS):
                        east, south, up, weight = emitter(sources, lamp, part, luck, u, v, z)
                        level += weight * up
                        if _is_clear(faces, across, z, east * right_u + south * right_v, 0.0 if on_surface else wander):
                            lit += weight * up * max(0, east * normal[0] + south * normal[1] + normal[2])
                    facet = shade[lamp, y, x] if on_surface else matt(sources, lamp, back, u, v, normal)
                    light[lamp] += facet * lit / level
                seeps = 0.0 if on_surface else glow
                for source in range(5):
                    total[source] += share * (seeps + (1 - seeps) * tones[face] * light[source])
                own[pixel] += 0 if on_surface else share
            low = high
        for source in range(5):
            shade[source, y, x] = total[source]
