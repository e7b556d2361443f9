"""One rule tells formed from broken: a mould, a saw or a bubble leaves a rim that is round or straight."""

from enum import Enum

import cv2
import numpy as np

from rig.core.arrays import Mask, Points
from rig.core.geometry import Viewpoint
from rig.measure.hollows.outlines import Outline
from rig.measure.hollows.survey import ONE_SPREAD

TOLERANCE_MM = 0.12
TOLERANCE_CELLS = 0.35
"""A formed rim keeps this close to its mould, and is traced this well."""
GRAIN_MM = 0.12
"""A sandy finish frays a round rim by its own spread, up to this."""
CORNER_MM = 2.5
"""A rim that strays this far from a line has turned a corner."""
SHORTEST_SIDE_MM = 15.0
SHORTEST_SIDE_SHARE = 0.2
"""Of the hollow's reach. Short enough sides would fit any rim."""
FEWEST_POINTS = 12
LARGEST_BUBBLE_MM = 14.0
BOWL = 0.52
"""A hollow's mean depth against its greatest: a third for the cone of a pop-out, two thirds for half a bubble."""
SHEER = 0.75
"""The share of a sheer rim that casts a shadow."""


class Mould(Enum):
    ROUND = "Its rim is round and clean, as a formwork tie or a drill leaves it."
    BUBBLE = "It is a small, full bowl, as an air bubble leaves it: a bughole."
    STRAIGHT = "Its sides are straight and clean, as formed or sawn."


def mould_of(view: Viewpoint, outline: Outline) -> Mould | None:
    """None for a rim that wanders as a fracture does."""
    outline_mm = view.on_surface_px(outline.points_px)[:, :2] * view.mm_per_px
    rim_mm, tolerance_mm = outline_mm[~outline.on_edge], np.hypot(TOLERANCE_MM, TOLERANCE_CELLS * outline.cell_mm)
    if len(rim_mm) < FEWEST_POINTS:
        return None
    shortest_mm = max(SHORTEST_SIDE_MM, outline.width_mm, SHORTEST_SIDE_SHARE * np.hypot(*np.ptp(outline_mm, axis=0)))
    if _straight_misfit_mm(outline_mm, outline.on_edge, shortest_mm) < tolerance_mm:
        return Mould.STRAIGHT
    if outline.is_cone or (outline.depths_mm.mean() < BOWL * outline.depth_mm and outline.hidden < SHEER):
        return None  # A pop-out may well be round, but it is a cone.
    if outline.diameter_mm < LARGEST_BUBBLE_MM:
        return Mould.BUBBLE
    grain_mm = min(outline.sounding.finish_mm, GRAIN_MM)
    return Mould.ROUND if _round_misfit_mm(rim_mm) < np.hypot(tolerance_mm, grain_mm) else None


def _round_misfit_mm(rim_mm: Points) -> float:
    """How far a rim strays from the best ellipse, as a root mean square."""
    centre, axes, angle_deg = cv2.fitEllipse(rim_mm.astype(np.float32))
    cos, sin = np.cos(np.radians(angle_deg)), np.sin(np.radians(angle_deg))
    offsets_mm = (rim_mm - centre) @ np.array([[cos, -sin], [sin, cos]])
    radii = np.hypot(*(offsets_mm / (np.array(axes) / 2 + 1e-9)).T)
    return float(np.sqrt(np.mean((np.hypot(*offsets_mm.T) * (1 - 1 / radii)) ** 2)))


def _straight_misfit_mm(outline_mm: Points, on_edge: Mask, shortest_mm: float) -> float:
    """How far two thirds of a rim stray from long straight sides, at the most."""
    from scipy.spatial import KDTree

    corners = cv2.approxPolyDP(outline_mm.astype(np.float32), CORNER_MM, closed=True)[:, 0]
    stops = np.sort(KDTree(outline_mm).query(corners)[1])
    misfits = np.full(len(outline_mm), np.inf)
    for first, last in zip(stops, np.r_[stops[1:], stops[0] + len(outline_mm)], strict=True):
        side = np.arange(first, last) % len(outline_mm)
        if len(side) > 2 and np.linalg.norm(outline_mm[side[-1]] - outline_mm[side[0]]) > shortest_mm:
            centred = outline_mm[side] - outline_mm[side].mean(axis=0)
            across = centred @ np.linalg.eigh(centred.T @ centred)[1][:, 0]
            misfits[side] = abs(across - np.median(across))
    return float(np.quantile(misfits[~on_edge], ONE_SPREAD, method="lower"))
