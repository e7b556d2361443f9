"""How a camera stood before the surface on which it saw our card, and how well the card tells that."""

from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np
from scipy.optimize import OptimizeResult, least_squares

from rig.analysis.card import SeenCard
from rig.core.arrays import Floats, Points
from rig.core.geometry import Viewpoint
from rig.core.stack import Stack
from rig.core.stance import Stance

CORNER_PX = 0.2
"""A marker's corner is found to this on a flat card. Where the fit is worse, its own scatter holds."""
USUAL_FOCAL = 0.8
"""Of the picture's longer side, as in a phone's main camera."""
LOG_FOCAL_SPREAD, CENTRE_SPREAD = 0.7, 0.15
"""For an unknown camera, whose picture may also have been cropped. The second is of the longer side."""
KNOWN_LOG_FOCAL_SPREAD, KNOWN_CENTRE_SPREAD = 0.05, 0.01
"""A stated focal length is rounded, and is that of a lens that is focused far away."""
INK_SPREAD_PX = 1.0
"""Blur, exposure and the printer make every marker look a little larger or smaller."""
LIFT_DEG = 0.4
"""How far a card that looks flat typically lies off the plane of the surface."""
BOWING = 0.01
"""The radial distortion that a phone typically leaves after its own correction, as OpenCV's k1."""
PRINT_SPREAD = 0.002
"""Of an office printer's scale at 100%."""
TRIALS = 48
HOLDS_FOR = 80
"""The percentage of the frame for which the uncertainty holds. The rest is its corners, farthest from the card."""


class Unknown(IntEnum):
    """They follow the card's turn and its shift, three numbers each."""

    LOG_FOCAL = 6
    CENTRE_X = 7
    CENTRE_Y = 8
    INK = 9
    BOWING = 10


@dataclass(frozen=True)
class Pose:
    viewpoint: Viewpoint
    uncertainty: float
    """A 95% half-interval, as a share of a length."""


def pose_by(seen: SeenCard, stack: Stack) -> Pose:
    """A small card says little of the perspective, so what is known or usual of cameras says the rest."""
    size_px, focal_px = np.array([stack.width_px, stack.height_px]), stack.exif.focal_px
    expected = np.array([np.log(focal_px or USUAL_FOCAL * size_px.max()), *(size_px - 1) / 2, 0, 0])
    focal, centre = (KNOWN_LOG_FOCAL_SPREAD, KNOWN_CENTRE_SPREAD) if focal_px else (LOG_FOCAL_SPREAD, CENTRE_SPREAD)
    spreads = np.array([focal, centre * size_px.max(), centre * size_px.max(), INK_SPREAD_PX, BOWING])

    def misfit(unknowns: Floats) -> Floats:
        misses = (_projected(seen, unknowns) - seen.corners_px).ravel() / CORNER_PX
        return np.concatenate([misses, (unknowns[Unknown.LOG_FOCAL :] - expected) / spreads])

    # Seen from afar, a card that leans toward the camera looks much like one that leans away.
    _, turns, shifts, _ = cv2.solvePnPGeneric(
        _in_space(seen.corners_mm), seen.corners_px, _camera(np.r_[[0] * 6, expected]), None, flags=cv2.SOLVEPNP_IPPE
    )
    starts = [np.r_[turn.ravel(), shift.ravel(), expected] for turn, shift in zip(turns, shifts, strict=True)]
    fit = min((least_squares(misfit, start, method="lm", x_scale="jac") for start in starts), key=lambda fit: fit.cost)
    return Pose(_viewpoint(fit.x, stack.viewpoint), _uncertainty(fit, seen, stack))


def _uncertainty(fit: OptimizeResult, seen: SeenCard, stack: Stack) -> float:
    """By trial: how lengths all over the frame change when the corners, the lens and the card are a little off."""
    random, size_px = np.random.default_rng(0), np.array([stack.width_px, stack.height_px])
    places_px = np.stack(np.meshgrid(*np.outer(size_px, np.linspace(0.05, 0.95, 7))), -1).reshape(-1, 2)
    corner_count, response = seen.corners_px.size, np.linalg.pinv(fit.jac)
    scatter = max(1, float(np.sqrt(np.mean(fit.fun[:corner_count] ** 2))))

    def log_lengths(unknowns: Floats) -> Floats:
        view = _viewpoint(unknowns, stack.viewpoint)
        here, *ahead = view.on_surface_px(places_px + np.array([(0, 0), (1, 0), (0, 1)])[:, None]) * view.mm_per_px
        return np.asarray(np.log(np.linalg.norm(ahead - here, axis=-1)))

    errors, as_fitted = [], log_lengths(fit.x)
    for _ in range(TRIALS):
        nudges = random.normal(size=len(fit.fun))
        nudges[:corner_count] *= scatter
        lifted = _lifted(fit.x + response @ nudges, seen, random.normal(0, np.radians(LIFT_DEG), 2))
        errors.append(log_lengths(lifted) - as_fitted)
    spreads = np.sqrt(np.mean(np.square(errors), axis=(0, 1)) + PRINT_SPREAD**2)
    return round(2 * float(np.percentile(spreads, HOLDS_FOR)), 4)


def _lifted(unknowns: Floats, seen: SeenCard, tilt: Floats) -> Floats:
    """With the card tilted about its middle."""
    middle_mm, turn = _in_space(seen.corners_mm).mean(axis=0), np.r_[tilt, 0]
    shift_mm = middle_mm - cv2.Rodrigues(turn)[0] @ middle_mm
    turn, shift_mm = cv2.composeRT(turn, shift_mm, unknowns[:3], unknowns[3:6])[:2]
    return np.concatenate([turn.ravel(), shift_mm.ravel(), unknowns[Unknown.LOG_FOCAL :]])


def _projected(seen: SeenCard, unknowns: Floats) -> Points:
    lens = _camera(unknowns), np.array([unknowns[Unknown.BOWING], 0, 0, 0])
    markers_px = cv2.projectPoints(_in_space(seen.corners_mm), unknowns[:3], unknowns[3:6], *lens)[0].reshape(-1, 4, 2)
    outward = markers_px - markers_px.mean(axis=1, keepdims=True)
    spread_px = unknowns[Unknown.INK] * outward / np.linalg.norm(outward, axis=-1, keepdims=True)
    return np.asarray((markers_px + spread_px).reshape(-1, 2))


def _viewpoint(unknowns: Floats, like: Viewpoint) -> Viewpoint:
    normal = cv2.Rodrigues(unknowns[:3])[0][:, 2]
    distance_mm, slope = abs(float(normal @ unknowns[3:6] / normal[2])), normal[:2] / normal[2]
    changes = {
        "centre_px": (float(unknowns[Unknown.CENTRE_X]), float(unknowns[Unknown.CENTRE_Y])),
        "mm_per_px": distance_mm / float(np.exp(unknowns[Unknown.LOG_FOCAL])),
        "distance_mm": distance_mm,
        "stance": Stance(slope=tuple(slope.tolist())),
        "bowing": float(unknowns[Unknown.BOWING]),
    }
    return like.model_copy(update=changes)


def _camera(unknowns: Floats) -> Floats:
    focal_px = np.exp(unknowns[Unknown.LOG_FOCAL])
    return np.array([[focal_px, 0, unknowns[Unknown.CENTRE_X]], [0, focal_px, unknowns[Unknown.CENTRE_Y]], [0, 0, 1]])


def _in_space(card_mm: Points) -> Floats:
    return np.pad(card_mm, [(0, 0), (0, 1)])
