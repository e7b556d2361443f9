"""The plane that our card lies on, all across a photo, and how well the card tells it.

It is a homography, and no camera is fitted, so a photo may have been cropped, resized or straightened.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from rig.analysis.card import SeenCard
from rig.core.arrays import Floats, Points
from rig.core.slant import Slant, mapped, unbowed

CORNER_PX = 0.2
"""A marker's corner is found to this on a flat card. Where the fit is worse, its own scatter holds."""
MARKER_NOISE = 0.5
"""Of a corner's, for the mean of four."""
INK_SPREAD_PX = 1.0
"""Blur, exposure and the printer make every marker look a little larger or smaller."""
BOWING_SPREAD = 0.006
"""What a phone typically leaves of its lens's distortion. A small card cannot tell it, so this is assumed."""
LIFT_DEG = 0.4
"""How far a card that looks flat typically lies off the plane of the surface."""
PRINT_SPREAD = 0.002
"""Of an office printer's scale at 100%."""
USUAL_FOCAL = 0.8
"""Of the picture's longer side, as in a phone's main camera."""
HOLDS_FOR = 80
"""The percentage of the frame for which the uncertainty holds. The rest is its corners, farthest from the card."""


@dataclass(frozen=True)
class Plane:
    slant: Slant
    mm_per_px: float
    """In the middle of the picture, along the way that is not foreshortened."""
    uncertainty: float
    """A 95% half-interval, as a share of a length."""


def plane_of(seen: SeenCard, size_px: tuple[int, int], focal_px: float | None) -> Plane:
    """`focal_px` only serves the angle that is reported, and the uncertainty."""
    middle_px, corners_px = (np.array(size_px) - 1) / 2, seen.corners_px
    outward = corners_px - corners_px.reshape(-1, 4, 2).mean(axis=1).repeat(4, axis=0)
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    roughly, to_unit = seen.homography, _to_unit(corners_px)

    def to_px(unknowns: Floats) -> Floats:
        """The first eight amend the rough homography. The other two are the ink's spread and the bowing."""
        amendment = np.eye(3) + np.append(unknowns[:8], 0).reshape(3, 3)
        return np.asarray(np.linalg.inv(to_unit) @ amendment @ to_unit @ roughly)

    def misfit(unknowns: Floats) -> Floats:
        ink_px, bowing = unknowns[8:]
        misses_px = mapped(seen.corners_mm, to_px(unknowns)) + ink_px * outward - unbowed(corners_px, middle_px, bowing)
        return np.append(misses_px / CORNER_PX, [ink_px / INK_SPREAD_PX, bowing / BOWING_SPREAD])

    places_px = np.stack(np.meshgrid(*np.outer(size_px, np.linspace(0.05, 0.95, 7))), -1).reshape(-1, 2)

    def log_lengths(unknowns: Floats) -> Floats:
        """Of a pixel's width and its height, at each of the places."""
        ends_px = unbowed(places_px + np.array([(0, 0), (1, 0), (0, 1)])[:, None], middle_px, unknowns[9])
        here_mm, *ahead_mm = mapped(ends_px, np.linalg.inv(to_px(unknowns)))
        return np.asarray(np.log(np.linalg.norm(ahead_mm - here_mm, axis=-1)))

    fit = least_squares(misfit, np.zeros(10), method="lm", x_scale="jac")
    slant, mm_per_px = _slant(np.linalg.inv(to_px(fit.x)), middle_px, float(fit.x[9]), focal_px)
    # Each is one standard error of the unknowns, and they are independent.
    errors = np.linalg.cholesky(np.linalg.inv(fit.jac.T @ fit.jac)).T * _bend(fit.fun[: corners_px.size])
    by_fit = np.mean(sum((log_lengths(fit.x + error) - log_lengths(fit.x)) ** 2 for error in errors), axis=0)
    # A lifted card foreshortens differently, and its plane strays from the surface the more, the farther from it.
    away = np.linalg.norm(places_px - corners_px.mean(axis=0), axis=1) / (focal_px or USUAL_FOCAL * max(size_px))
    by_lift = np.radians(LIFT_DEG) * np.hypot(2 * away, np.tan(np.radians(slant.angle_deg)))
    spreads = np.sqrt(by_fit + by_lift**2 + PRINT_SPREAD**2)
    return Plane(slant, mm_per_px, round(2 * float(np.percentile(spreads, HOLDS_FOR)), 4))


def _bend(misses: Floats) -> float:
    """By how much the fit's errors grow. What a marker's corners miss together is a bend, which never averages out."""
    together = misses.reshape(-1, 4, 2).mean(axis=1)
    beyond_noise = max(0, np.sum(together**2) - together.size * MARKER_NOISE**2)
    return float(np.sqrt(max(1, np.mean(misses**2)) + beyond_noise))


def _to_unit(points_px: Points) -> Floats:
    """Centred on the points, and of about their size, so that each of a homography's numbers counts alike."""
    (x, y), size_px = points_px.mean(axis=0), points_px.std(axis=0).mean()
    return np.asarray(np.array([[1, 0, -x], [0, 1, -y], [0, 0, size_px]]) / size_px)


def _slant(to_mm: Floats, middle_px: Points, bowing: float, focal_px: float | None) -> tuple[Slant, float]:
    """Turned as the picture is, with its origin in the middle; and the scale there."""
    to_mm = to_mm / (to_mm[2] @ np.append(middle_px, 1))
    to_mm[:2] -= np.outer(mapped(middle_px, to_mm), to_mm[2])
    left, (coarsest_mm, finest_mm), right = np.linalg.svd(to_mm[:2, :2])
    to_mm[:2] = (left @ right).T @ to_mm[:2] / finest_mm
    # Foreshortening hardly changes near square on, but perspective does.
    angle = np.arctan(focal_px * np.hypot(*to_mm[2, :2])) if focal_px else np.arccos(finest_mm / coarsest_mm)
    angle_deg = round(float(np.degrees(angle)), 1)
    slant = Slant(homography=to_mm.tolist(), angle_deg=angle_deg, bowing=bowing, middle_px=middle_px.tolist())
    return slant, float(finest_mm)
