"""A spall's area, depth and volume, and how far the depth can be trusted."""

import cv2
import numpy as np

from rig.core.observations import MeasuredSpall
from rig.core.stack import Stack
from rig.measure.cells import border_of, cores, inward
from rig.measure.hollows.outlines import Outline
from rig.measure.hollows.survey import NARROWEST_MM
from rig.measure.lighting import rays_at

FLOOR_SHARE = 0.8
"""The floor is what lies deeper than this share of the greatest depth."""

# The parts of a depth's 95% half-interval.
GRAIN_ERROR_MM = 0.3
"""The deepest point lies in a crevice that is finer than a cell."""
SHADING_ERROR = 0.08
"""Of the depth: concrete is not quite as matte as Lambert's law has it."""
BOUNCE_ERROR = 1.0
"""Of the depth, for each share of the light that was bounced: the albedo is assumed."""
CLIFF_ERROR = 0.15
"""Of the depth, if shadows alone gave the height of the whole rim."""


def measure_spall(stack: Stack, outline: Outline) -> MeasuredSpall:
    view, sounding, mask = stack.viewpoint, outline.sounding, outline.mask
    places_px = sounding.cells.points_px[mask]
    rays = rays_at(view, places_px)
    areas_px = outline.cell_px**2 * rays.nearness**2 / rays.depth_per_height
    # Lines of sight spread, so each cell covers more the deeper it looks.
    farther = 1 - sounding.height_mm[mask] / view.distance_mm / rays.nearness
    volume = (areas_px * outline.depths_mm * (1 + farther + farther**2) / 3).sum()
    hull_px = view.on_surface_px(cv2.convexHull(outline.points_px.astype(np.float32))[:, 0])
    floor = mask & (sounding.depth_mm > FLOOR_SHARE * outline.depth_mm)
    unseen = (floor & border_of(floor)).any() or (floor & cores(sounding.unlit, NARROWEST_MM / outline.cell_mm)).any()
    return MeasuredSpall(
        outline=outline.simplified_px(),
        area_px=round(float(areas_px.sum())),
        area_mm2=stack.mm(areas_px.sum(), 2),
        across_mm=stack.mm(np.linalg.norm(hull_px[:, None] - hull_px, axis=-1).max()),
        depth_mm=stack.mm(outline.depth_mm / view.mm_per_px),
        depth_uncertainty_mm=stack.mm(_uncertainty_mm(stack, outline) / view.mm_per_px),
        depth_is_lower_bound=bool(unseen),
        volume_mm3=stack.mm(volume / view.mm_per_px, 3),
        leaves_frame=outline.leaves_frame,
    )


def _uncertainty_mm(stack: Stack, outline: Outline) -> float:
    sounding, mask = outline.sounding, outline.mask
    shares = [
        SHADING_ERROR,
        stack.scale_uncertainty,
        BOUNCE_ERROR * sounding.bounced[mask].mean(),
        CLIFF_ERROR * outline.hidden,
    ]
    lever_mm = inward(mask).max() * outline.cell_mm
    lengths_mm = [GRAIN_ERROR_MM, outline.finish_mm, sounding.lighting_misfit * lever_mm]
    return float(np.linalg.norm([*lengths_mm, *(outline.depth_mm * share for share in shares)]))
