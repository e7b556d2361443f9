"""The depth of every cell in one zone, against the sound surface around it.

Light and its direction change with depth, and walls light one another, so each pass corrects the frames by the
heights of the last. Slopes are then summed into heights by least squares, each with the weight that it deserves.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rig.core.arrays import Floats, Mask
from rig.core.geometry import Viewpoint
from rig.core.stack import Stack
from rig.imaging.srgb import WHITE
from rig.measure.cells import Cells
from rig.measure.hollows.facets import solve_facets
from rig.measure.hollows.shadows import find_shadows, gather
from rig.measure.hollows.survey import ONE_SPREAD, Survey
from rig.measure.lighting import rays_at
from rig.measure.masks import border_of, grown
from rig.measure.relief import is_unlit

ROUGH_CELLS = 2_000
FINE_CELLS = 14_000
"""How many cells a zone is given. The first passes only settle the light, which needs few."""
ROUGH_PASSES = 4
SETTLED_MM = 4.0
"""A floor that moves by less than this hardly changes the light that falls on it."""
FINEST_MM = 0.4
CONCRETE_ALBEDO = 0.35
"""Grey concrete's is 0.2 to 0.5. The frames cannot tell it from the exposure."""
WHITEST = 0.8
"""Of any albedo."""
NEARLY_WHITE = 0.95 * WHITE
"""A cell whose mean is this bright has clipped pixels."""
LEVEL_ERROR = 0.03
WALL_ERROR = 0.15
"""The error of a slope on level ground, and what is added to it for each unit of the slope's square."""
CLIFF_ERROR = 4.0
"""Of the slope where a shadow begins: any fall may hide there."""
SHADOW_ERROR_CELLS = 0.4
SHADOW_ERROR_SHARE = 0.05
"""Of the fall that a shadow gives."""
ANCHOR = 1e-6
"""The pull of every cell toward the sound surface, which settles a zone that has no sound cell beside it."""


@dataclass(frozen=True)
class Sounding:
    cells: Cells
    cell_mm: float
    zone: Mask
    edge: Mask
    """The last cells before the frame's edge, or before a part that cannot be seen."""
    height_mm: Floats
    """Along the line of sight."""
    depth_mm: Floats
    """Square to the sound surface."""
    slopes: Floats
    albedo: Floats
    unlit: Mask
    clipped: Mask
    cliffs: Mask
    """Where a shadow begins."""
    bounced: Floats
    """The share of each cell's light that came from other walls."""
    roughness: Floats
    """Against the finish."""
    lighting_misfit: float
    backscatter_spread: float

    @cached_property
    def finish_mm(self) -> float:
        """The spread of the sound surface's height. Damage only takes concrete away, so what stands up shows it."""
        raised_mm = -self.depth_mm[self.zone & (self.depth_mm < 0)]
        return float(np.quantile(raised_mm, ONE_SPREAD)) if len(raised_mm) else 0.0


def sound(stack: Stack, survey: Survey, zone: Mask) -> Sounding:
    def sound_again(count: int, last: Sounding | None) -> Sounding:
        cells = _cells_over(stack, survey.relief.cells, zone, count)
        return _pass(stack, survey, cells, survey.relief.cells.resampled(zone, cells) > 0.5, last)

    last, before_mm = None, np.zeros(1)
    for _ in range(ROUGH_PASSES):
        last = sound_again(ROUGH_CELLS, last)
        if abs(last.height_mm - before_mm).max() < SETTLED_MM:
            break
        before_mm = last.height_mm
    return sound_again(FINE_CELLS, last)


def _cells_over(stack: Stack, coarse: Cells, zone: Mask, count: int) -> Cells:
    """About so many cells in the zone, and a border of sound ones wherever the frame has room."""
    side_px = round(max(coarse.side_px * np.sqrt(zone.sum() / count), FINEST_MM / stack.viewpoint.mm_per_px, 1))
    places_px, border_px = coarse.points_px[zone], coarse.side_px + 2 * side_px
    left, top = (places_px.min(axis=0) - border_px).clip(0).astype(int).tolist()
    right, bottom = (
        np.minimum(places_px.max(axis=0) + border_px, (stack.width_px, stack.height_px)).astype(int).tolist()
    )
    return Cells(left, top, side_px, (bottom - top) // side_px, (right - left) // side_px)


def _pass(stack: Stack, survey: Survey, cells: Cells, zone: Mask, last: Sounding | None) -> Sounding:
    view, lighting, cell_mm = stack.viewpoint, survey.relief.lighting, cells.side_px * stack.viewpoint.mm_per_px
    used, seen = grown(zone, 1.5), zone | (survey.relief.cells.resampled(survey.seen, cells) > 0.5)

    def on_grid(values: Floats, elsewhere: float = 0) -> Floats:
        grid = np.full((*zone.shape, *values.shape[1:]), elsewhere, np.float32)
        grid[used] = values
        return grid

    light = cells.light(stack)
    radiance = lighting.radiance(cells, light)
    height_mm: Floats = np.zeros(zone.shape, np.float32)
    bounced = np.zeros_like(radiance)
    if last:
        height_mm, albedo = (last.cells.resampled(each, cells) for each in (last.height_mm, last.albedo))
        bounced = albedo * _gathered(view, cells, height_mm, radiance, zone)
    rays = rays_at(view, cells.points_px[used], height_mm[used])
    even = ((radiance - bounced)[:, used].clip(1e-6) / rays.light).astype(np.float32)
    facets = solve_facets(even, rays)

    unlit = on_grid(is_unlit(even, survey.relief.typical)) > 0
    lamps = zip(facets.shades, rays.aims, strict=True)
    shadows = np.concatenate([find_shadows(on_grid(shade, 1), on_grid(aims)) for shade, aims in lamps])
    cliffs = _cliffs(shadows, zone.shape)
    errors = LEVEL_ERROR + WALL_ERROR * on_grid((facets.slopes**2).sum(-1) + abs(facets.misfits))
    errors[cliffs | unlit] += CLIFF_ERROR
    height_mm = _integrate(on_grid(facets.slopes), errors, shadows, zone, seen) * cell_mm
    tones = np.where(unlit, 1, on_grid(facets.albedo / np.median(facets.albedo), 1))
    return Sounding(
        cells=cells,
        cell_mm=cell_mm,
        zone=zone,
        edge=border_of(zone) | grown(~seen, 2),
        height_mm=height_mm,
        depth_mm=-height_mm * on_grid(rays.depth_per_height),
        slopes=on_grid(facets.slopes),
        albedo=(CONCRETE_ALBEDO * tones).clip(max=WHITEST),
        unlit=unlit,
        clipped=light.max(axis=0) > NEARLY_WHITE,
        cliffs=cliffs,
        bounced=bounced.sum(axis=0) / radiance.sum(axis=0),
        roughness=survey.relief.cells.resampled(survey.roughness, cells),
        lighting_misfit=lighting.misfit,
        backscatter_spread=facets.backscatter_spread,
    )


def _gathered(view: Viewpoint, cells: Cells, height_mm: Floats, radiance: Floats, zone: Mask) -> Floats:
    """The light that each cell has from the walls around it. A column is taken as unrolled."""
    across_mm = view.surface_mm(cells.points_px) * (1 - height_mm / view.distance_mm)[..., None]
    places_mm = np.dstack([across_mm, height_mm])
    normals = np.cross(np.gradient(places_mm, axis=1), np.gradient(places_mm, axis=0))
    normals[..., 2] = normals[..., 2].clip(1e-3)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    return gather(places_mm, normals, radiance, zone)


def _cliffs(shadows: Floats, shape: tuple[int, ...]) -> Mask:
    """The first cell of each shadow."""
    starts, way = shadows[:, :2], shadows[:, 2:4] - shadows[:, :2]
    rows, columns = (starts + way / abs(way).max(axis=1, keepdims=True)).round().astype(int).T
    cliffs = np.zeros(shape, bool)
    cliffs[rows, columns] = True
    return cliffs


def _integrate(slopes: Floats, errors: Floats, shadows: Floats, zone: Mask, seen: Mask) -> Floats:
    """The heights, in cells, that best match the slopes and the shadows. Outside the zone they are 0."""
    from scipy import sparse
    from scipy.sparse.linalg import splu

    count = int(zone.sum())
    numbers = np.full(zone.shape, count)  # All sound cells share the last number, which is left out of the solution.
    numbers[zone] = np.arange(count)
    first_y, first_x, last_y, last_x = shadows[:, :4].astype(int).T
    falls = shadows[:, 4]
    # Each row: from one cell, to another, the rise, and its error.
    links = [
        (numbers[first_y, first_x], numbers[last_y, last_x], -falls, SHADOW_ERROR_CELLS + SHADOW_ERROR_SHARE * falls)
    ]
    neighbours = [(np.s_[:, :-1], np.s_[:, 1:]), (np.s_[:-1, :], np.s_[1:, :])]
    for axis, (one, other) in enumerate(neighbours):
        inside = (zone[one] | zone[other]) & seen[one] & seen[other]
        rises, error = (slopes[one][..., axis] + slopes[other][..., axis]) / 2, (errors[one] + errors[other]) / 2
        links.append((numbers[one][inside], numbers[other][inside], rises[inside], error[inside]))
    starts, ends, rises, error = (np.concatenate(part) for part in zip(*links, strict=True))
    weights, rows = 1 / error.astype(float), np.arange(len(rises))
    equations = sparse.csc_array(
        (np.r_[-weights, weights], (np.r_[rows, rows], np.r_[starts, ends])), (len(rows), count + 1)
    )[:, :count]
    normal = (equations.T @ equations + ANCHOR * sparse.eye_array(count)).tocsc()
    solver = splu(normal, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    heights = np.zeros(zone.shape, np.float32)
    heights[zone] = solver.solve(equations.T @ (weights * rises))
    return heights
