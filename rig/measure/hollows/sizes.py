"""A spall's area, depth and volume, and how far the depth can be trusted."""

import cv2
import numpy as np

from rig.core.observations import MeasuredSpall
from rig.core.stack import Stack
from rig.measure.hollows.outlines import Outline
from rig.measure.hollows.survey import NARROWEST_MM
from rig.measure.lighting import rays_at
from rig.measure.masks import cores, grown, inward
from rig.measure.patches import across_mm

FLOOR = 0.8
"""The floor is what lies deeper than this share of the greatest depth."""
HIDDEN_WIDTH = 0.15
"""Seen aslant, a cliff hides the floor at its foot. That matters from this share of the spall's width."""
MOST_CLIPPED = 0.05
"""The share of a spall that may be clipped to white before its walls read too gentle."""

# The parts of a depth's 95% half-interval, set on the simulator so that it holds the truth as often as it says.
LEAST_ERROR_MM = 0.15
SHADING_ERROR = 0.07
"""Of the depth, for all that the model of the light leaves out."""
BOUNCE_ERROR = 0.6
"""Of the depth, for each share of the light that was bounced: the albedo is assumed."""
HIDDEN_ERROR = 0.2
"""Of the depth, if the whole rim is a cliff and the camera looks in at 45 degrees."""
CUT_OFF_ERROR = 0.15
"""Of the depth, for each share of the outline that is the frame's edge and so anchors nothing."""
CREVICE_ERROR = 4.0
"""Of `_rounding_mm`: the sharper the deepest place, the more of it may lie between cells or out of sight."""
MOST_CREVICE_ERROR = 0.2
"""Of the depth."""


def measure_spall(stack: Stack, outline: Outline) -> MeasuredSpall:
    view, sounding, mask = stack.viewpoint, outline.sounding, outline.mask
    places_px = sounding.cells.points_px[mask]
    rays = rays_at(view, places_px)
    areas_px = outline.cell_px**2 * rays.nearness**2 / rays.depth_per_height
    # Lines of sight spread, so each cell covers more the deeper it looks.
    farther = 1 - sounding.height_mm[mask] / view.distance_mm / rays.nearness
    volume = (areas_px * outline.depths_mm * (1 + farther + farther**2) / 3).sum()
    return MeasuredSpall(
        outline=outline.simplified_px(),
        area_px=round(float(areas_px.sum())),
        area_mm2=stack.mm(areas_px.sum(), 2),
        across_mm=across_mm(stack, outline.points_px),
        depth_mm=stack.mm((outline.depth_mm + _rounding_mm(outline)) / view.mm_per_px),
        depth_uncertainty_mm=stack.mm(_uncertainty_mm(stack, outline) / view.mm_per_px),
        depth_is_lower_bound=_may_be_deeper(stack, outline),
        volume_mm3=stack.mm(volume / view.mm_per_px, 3),
        leaves_frame=outline.leaves_frame,
    )


def _may_be_deeper(stack: Stack, outline: Outline) -> bool:
    """Whether the floor runs out of the frame, into the dark, or behind a wall or a bar; or clipping flattens it."""
    sounding = outline.sounding
    floor = outline.mask & (sounding.depth_mm > FLOOR * outline.depth_mm)
    dark = cores(sounding.unlit, NARROWEST_MM / outline.cell_mm)
    hidden_mm = _aslant(stack, outline) * outline.depth_mm
    hidden = hidden_mm > HIDDEN_WIDTH * outline.width_mm and grown(sounding.cliffs, 2)[floor].any()
    flattened = sounding.clipped[outline.mask].mean() > MOST_CLIPPED
    return bool((floor & (sounding.edge | dark)).any() or hidden or flattened)


def _aslant(stack: Stack, outline: Outline) -> float:
    """The tangent of the angle at which the camera looks in."""
    return float(np.hypot(*stack.viewpoint.camera_slopes(outline.points_px.mean(axis=0))))


def _rounding_mm(outline: Outline) -> float:
    """What the cells have rounded off the deepest place: about as much as blurring them again takes off."""
    return outline.depth_mm - float(cv2.blur(outline.sounding.depth_mm, (3, 3))[outline.mask].max())


def _uncertainty_mm(stack: Stack, outline: Outline) -> float:
    sounding, mask = outline.sounding, outline.mask
    shares = [
        SHADING_ERROR,
        stack.scale_uncertainty,
        sounding.backscatter_spread,  # Depth changes by about half as much as backscatter, and 95% is two spreads.
        BOUNCE_ERROR * sounding.bounced[mask].mean(),
        HIDDEN_ERROR * outline.hidden * _aslant(stack, outline),
        CUT_OFF_ERROR * outline.on_edge.mean(),
    ]
    lengths_mm = [
        LEAST_ERROR_MM,
        2 * sounding.finish_mm,
        min(CREVICE_ERROR * _rounding_mm(outline), MOST_CREVICE_ERROR * outline.depth_mm),
        # Badly levelled lamps tilt the floor, all the way in from the rim.
        sounding.lighting_misfit * inward(mask).max() * outline.cell_mm,
    ]
    return float(np.linalg.norm([*lengths_mm, *(outline.depth_mm * share for share in shares)]))
