"""Path tracing through a cross-section that runs on unchanged along its line.

It shares no code with the simulator, which can therefore be used to check what it taught.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from rig.core.arrays import Array, Floats
from rig.core.cores import compiled
from rig.core.geometry import Geometry
from rig.training.sections.shapes import any_section

PATHS = 8
BOUNCES = 4
HALF_FIELD_MM = 290, 190
NUDGE = 1e-4


@dataclass(frozen=True)
class Lit:
    """Sections as the camera sees them, in widths, with 0 midway between the lips. Each array has a row for each."""

    shapes: Array
    edges: Floats
    """Of the cells in which `light` is given."""
    light: Floats
    """Sections x 5 x cells, against the level surface: under the four lamps, then under an overcast sky."""
    steps: Floats
    heights: Floats
    reaches: Floats
    """How far from the middle its shadows fall."""
    lamp_slopes: Floats
    camera_slopes: Floats


def lit_sections(random: Generator, count: int) -> Lit:
    return Lit(*(np.array(column) for column in zip(*(_one(random) for _ in range(count)), strict=True)))


def _one(random: Generator) -> tuple[object, ...]:
    section, (lamps, strips, camera) = any_section(random), _place(random)
    near, far = (x - z * camera for x, z in section.lips)
    middle, half = (near + far) / 2, abs(far - near) / 2 + section.half_extent
    reach = section.half_extent + section.height * (abs(lamps[:, 0]).max() + abs(camera))
    edges = np.sort(np.r_[np.linspace(-1, 1, 52) * (1.5 * reach + 1), np.linspace(-1, 1, 44) * min(half, 1.2)])
    # No crack runs straight enough for light to follow it far. This is how far it can, in widths.
    clear_run = 3 * 300 ** random.random()
    surface = random.uniform(0.15, 0.65), random.uniform(0, 0.3), clear_run
    light = _trace(
        np.array(section.segments), edges + middle, lamps, strips, camera, surface, int(random.integers(2**31))
    )
    return section.shape, edges.astype(np.float32), light, section.step, section.height, reach, lamps, camera


def _place(random: Generator) -> tuple[Floats, Floats, float]:
    """A line anywhere under a rig of about the usual build: slopes to the lamps, their half-lengths, the camera's."""
    rig = Geometry(lamp_distance_mm=random.uniform(300, 360), lamp_elevation_deg=random.uniform(42, 58))
    here_mm = random.uniform(-1, 1, 2) * HALF_FIELD_MM * random.choice([0.15, 0.6, 1, 1])
    heading = random.uniform(0, 2 * np.pi)
    turn = np.array([[np.cos(heading), np.sin(heading)], [-np.sin(heading), np.cos(heading)]])
    lamps_mm = np.array(rig.lamps_mm())
    outward = lamps_mm[:, :2] / np.hypot(*lamps_mm[0, :2])
    sideways = outward[:, ::-1] * (-1, 1)
    lengthwise, crosswise = (sideways, outward) if random.random() < 0.8 else (outward, sideways)
    halves_mm = np.stack([lengthwise * random.uniform(0, 120), crosswise * 3 * 12 ** random.random()], axis=1)
    up_mm = lamps_mm[0, 2]
    return (lamps_mm[:, :2] - here_mm) @ turn / up_mm, halves_mm @ turn / up_mm, -(here_mm @ turn)[0] / rig.distance_mm


@compiled
def _trace(
    segments: Floats, edges: Floats, lamps: Floats, strips: Floats, camera: float,
    surface: tuple[float, float, float], seed: int,
) -> Floats:  # fmt: skip
    np.random.seed(seed)  # noqa: NPY002 (numba's own generator)
    albedo, roughness, clear_run = surface
    light = np.zeros((5, len(edges) - 1), np.float32)
    for cell in range(len(edges) - 1):
        for path in range(PATHS):
            x = edges[cell] + (edges[cell + 1] - edges[cell]) * (path * 3 % PATHS + 0.5) / PATHS + 50 * camera
            z, dx, dz, weight = 50.0, -camera, -1.0, 1 / PATHS
            for bounce in range(BOUNCES + 1):
                hit, run = _first_hit(segments, x, z, dx, dz)
                if hit < 0:
                    light[4, cell] += weight * (dz > 0)
                    break
                if bounce == BOUNCES:
                    break
                x0, z0, x1, z1, tone = segments[hit]
                size = math.copysign(math.hypot(x1 - x0, z1 - z0), -((z0 - z1) * dx + (x1 - x0) * dz))
                nx, nz = (z0 - z1) / size, (x1 - x0) / size
                x, z = x + run * dx + NUDGE * nx, z + run * dz + NUDGE * nz
                weight *= min(0.9, tone * albedo) if bounce else tone
                lengthwise, crosswise = (
                    2 * (path + _chance()) / PATHS - 1,
                    2 * (path * 5 % PATHS + _chance()) / PATHS - 1,
                )
                for lamp in range(4):
                    across = lamps[lamp, 0] + lengthwise * strips[lamp, 0, 0] + crosswise * strips[lamp, 1, 0]
                    along = abs(lamps[lamp, 1])
                    facing = nx * across + nz + roughness * abs(nx) * along * (path % 2 * 2 - 1)
                    if facing > 0 and _first_hit(segments, x, z, across, 1.0)[0] < 0:
                        below = 0.0 if abs(x1 - x0) > 1e3 else max(0.0, -z - abs(segments[0, 1]))
                        light[lamp, cell] += weight * facing * math.exp(-below * along / clear_run)
                # Lambert's law for a direction in space, of which only the part in this plane matters.
                sine = 2 * ((path * 7 % PATHS + _chance()) / PATHS if bounce == 0 else _chance()) - 1
                cosine = math.sqrt(1 - sine * sine)
                dx, dz = cosine * nx + sine * nz, cosine * nz - sine * nx
    return light


@compiled
def _chance() -> float:
    return np.random.random()  # noqa: NPY002


@compiled
def _first_hit(segments: Floats, x: float, z: float, dx: float, dz: float) -> tuple[int, float]:
    first, nearest = -1, 1e9
    for index in range(len(segments)):
        u, v = segments[index, 0] - x, segments[index, 1] - z
        du, dv = segments[index, 2] - segments[index, 0], segments[index, 3] - segments[index, 1]
        start, cross = u * dz - v * dx, dx * dv - dz * du
        if start * (start - cross) <= 0 and cross != 0:
            run = (u * dv - v * du) / cross
            if 0 < run < nearest:
                first, nearest = index, run
    return first, nearest
