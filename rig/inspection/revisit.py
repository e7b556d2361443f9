"""Finding one scan in another by the texture of the concrete, and what has changed between them."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from scipy.spatial import KDTree

from rig.core import polylines
from rig.core.arrays import Array, Floats, Points
from rig.core.documents import Data
from rig.core.findings import Crack, Findings
from rig.core.stack import Stack
from rig.imaging.contrast import shrink

FEWEST_MATCHES = 15
REACH_PX = 8


@dataclass(frozen=True)
class Landmarks:
    points_px: Points
    descriptors: Array


class Change(Data):
    crack: int
    """Its place in the later scan's `cracks`."""
    state: Literal["new", "grown", "unchanged", "unseen"]
    """`unseen` if the earlier scan did not cover it."""
    was: int | None = None
    """Its place in the earlier scan's `cracks`."""
    widened_mm: float | None = None
    """Given only if it exceeds `width_uncertainty_mm`; so too the length."""
    lengthened_mm: float | None = None
    width_uncertainty_mm: float | None = None


def landmarks(stack: Stack) -> Landmarks:
    """From the frame under all lamps, which shows colour and little of the light's direction."""
    factor = max(2, round(max(stack.planes.shape) / 900))
    light = np.sqrt(shrink(stack.planes[-1], factor).astype(np.float32))
    contrast = light / np.maximum(cv2.GaussianBlur(light, (0, 0), 12), 1) - 1
    picture = (128 + 30 * contrast / max(float(np.median(abs(contrast))) * 1.48, 1e-4)).clip(0, 255).astype(np.uint8)
    found, descriptors = cv2.SIFT.create(5000).detectAndCompute(picture, None)
    points = (np.array([each.pt for each in found]).reshape(-1, 2) + 0.5) * factor - 0.5
    return Landmarks(points, np.zeros((0, 128), np.uint8) if descriptors is None else descriptors.astype(np.uint8))


def matching_points(one: Landmarks, other: Landmarks) -> tuple[Points, Points] | None:
    """The same places in both, or None if the two do not overlap."""
    if min(len(one.points_px), len(other.points_px)) < FEWEST_MATCHES:
        return None
    pairs = cv2.BFMatcher().knnMatch(one.descriptors.astype(np.float32), other.descriptors.astype(np.float32), k=2)
    clear = {best.trainIdx: best.queryIdx for best, second in pairs if best.distance < 0.75 * second.distance}
    if len(clear) < FEWEST_MATCHES:
        return None
    here, there = one.points_px[list(clear.values())], other.points_px[list(clear)]
    agreed = cv2.findHomography(here, there, cv2.USAC_MAGSAC, 3)[1]
    if agreed is None or agreed.sum() < max(FEWEST_MATCHES, 0.4 * len(here)):
        return None
    return here[agreed.ravel() > 0], there[agreed.ravel() > 0]


def changes(earlier: Findings, later: Findings, matches: tuple[Points, Points]) -> list[Change]:
    """`matches` are points in the earlier scan and in the later."""
    forward = cv2.findHomography(*matches)[0]
    old = [_Walk.of(crack, earlier.mm_per_px, forward) for crack in earlier.cracks]
    found = []
    for number, crack in enumerate(later.cracks):
        if not crack.counts:
            continue
        walk = _Walk.of(crack, later.mm_per_px, np.eye(3))
        back = cv2.perspectiveTransform(walk.points[None], np.linalg.inv(forward))[0]
        shared = polylines.within(back, earlier.width_px or 0, earlier.height_px or 0, 2 * REACH_PX)
        found.append(_change(number, walk, shared, old, later.mm_per_px))
    return found


@dataclass(frozen=True)
class _Walk:
    """A crack at every pixel of its length."""

    points: Points
    widths_mm: Floats

    @classmethod
    def of(cls, crack: Crack, mm_per_px: float | None, into: Floats) -> "_Walk":
        corners = cv2.perspectiveTransform(np.array([crack.points]), into)[0]
        points = polylines.resample(corners)
        widths_px = np.interp(polylines.distances_along(points), polylines.distances_along(corners), crack.widths_px)
        return cls(points, widths_px * (mm_per_px or np.nan))


def _change(number: int, walk: _Walk, shared: Array, old: list[_Walk], mm_per_px: float | None) -> Change:
    if shared.sum() < 5 * REACH_PX:
        return Change(crack=number, state="unseen")
    points, widths_mm = walk.points[shared], walk.widths_mm[shared]
    known = polylines.distances_to(points, [each.points for each in old]) <= REACH_PX
    if known.sum() < max(5 * REACH_PX, 0.15 * len(points)):
        return Change(crack=number, state="new")
    nearest = KDTree(np.concatenate([each.points for each in old])).query(points[known])[1]
    was = int(np.bincount(np.repeat(range(len(old)), [len(each.points) for each in old])[nearest]).argmax())
    gains_mm = widths_mm[known] - np.concatenate([each.widths_mm for each in old])[nearest]
    if mm_per_px is None or np.isnan(gains_mm).any():
        return Change(crack=number, state="unchanged", was=was)

    # Most of a width's error, such as how dark its floor is, is the same at both visits and cancels.
    # What is left is the light's direction, the scale, and the grain of the surface.
    chance_mm = 2.5 * gains_mm.std() / np.sqrt(max(1, len(gains_mm) / 80))
    uncertainty_mm = float(np.linalg.norm([0.2 * mm_per_px, 0.05 * np.median(widths_mm), chance_mm]))
    widened_mm, lengthened_mm = float(np.median(gains_mm)), float((~known).sum() * mm_per_px)
    wider, longer = widened_mm > uncertainty_mm, lengthened_mm > max(60, 0.05 * len(points)) * mm_per_px
    return Change(
        crack=number,
        state="grown" if wider or longer else "unchanged",
        was=was,
        widened_mm=round(widened_mm, 3) if wider else None,
        lengthened_mm=round(lengthened_mm + REACH_PX * mm_per_px, 1) if longer else None,
        width_uncertainty_mm=round(uncertainty_mm, 3),
    )
