"""Finding one scan in another by the texture of the concrete."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from rig.core import polylines
from rig.core.arrays import Array, Floats, Points
from rig.core.documents import Data
from rig.core.observations import Point
from rig.core.slant import mapped
from rig.core.stack import Stack
from rig.imaging.contrast import shrink

MOST_LANDMARKS = 3000
BOLDEST = 400
"""So many of them are enough to tell which scans are worth matching in full."""
FEWEST_MATCHES = 15
FEWEST_IN_PATCH = 8
MOST_WAYS = 3
"""Formwork and tiles repeat, so two scans may fit in several ways."""
CLEARLY_NEARER = 0.72
"""A landmark's twin is nearer than the other candidates, by this factor."""
LOOSE_SHARE = 0.02
"""Of the frame's width. A turn and a shift explain a rig's tilted view to within this."""
SAME_WAY_SHARE = 0.05
SIDE_PX = 900
BLUR_PX = 12
SCALES = 0.1, 10


@dataclass(frozen=True)
class Landmarks:
    """The boldest first."""

    points_px: Points
    descriptors: Array
    width_px: int


@dataclass(frozen=True)
class Pose:
    """A turn, a zoom and a shift, as `turn * point + shift` in complex numbers."""

    turn: complex
    shift: complex

    @classmethod
    def between(cls, here: Points, there: Points, may_zoom: bool = True) -> "Pose":
        """The one that takes the first points nearest to the second."""
        ours, theirs = as_complex(here), as_complex(there)
        spread = ours - ours.mean()
        turn = complex(np.vdot(spread, theirs) / np.vdot(spread, spread))
        turn = turn if may_zoom else turn / abs(turn)
        return cls(turn, complex(theirs.mean() - turn * ours.mean()))

    def of(self, points: Points) -> Points:
        return as_xy(self.turn * as_complex(points) + self.shift)

    def then(self, other: "Pose") -> "Pose":
        return Pose(other.turn * self.turn, other.turn * self.shift + other.shift)

    def inverse(self) -> "Pose":
        return Pose(1 / self.turn, -self.shift / self.turn)

    def matrix(self) -> Floats:
        turn, shift = self.turn, self.shift
        return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]])


class Match(Data):
    """From the pixels of one scan to those of another."""

    homography: tuple[float, ...]
    """It is exact where the two overlap, and wild beyond."""
    shared_px: tuple[Point, ...]
    """In the first, the outline of the landmarks that both show."""
    support: int

    @classmethod
    def of(cls, homography: Floats, shared_px: Points, support: int = 0) -> "Match":
        flat = tuple(homography.ravel().tolist())
        return cls(homography=flat, shared_px=polylines.as_points(shared_px), support=support)

    @cached_property
    def ends(self) -> tuple[Points, Points]:
        """That outline, in the first and in the second."""
        return np.array(self.shared_px), self.exactly(np.array(self.shared_px))

    @cached_property
    def rough(self) -> Pose:
        """It gives a rough place anywhere."""
        return Pose.between(*self.ends)

    @property
    def zoom(self) -> float:
        return abs(self.rough.turn)

    @cached_property
    def bend_px(self) -> float:
        """How far the rough place is off within the overlap. It is large if the two differ in slant."""
        return float(np.linalg.norm(self.rough.of(self.ends[0]) - self.ends[1], axis=1).max())

    def exactly(self, points: Points) -> Points:
        return mapped(points, np.reshape(self.homography, (3, 3)))

    def inverse(self) -> "Match":
        return Match.of(np.linalg.inv(np.reshape(self.homography, (3, 3))), self.ends[1], self.support)


def as_complex(points: Points) -> Array:
    return np.asarray(points[..., 0] + 1j * points[..., 1])


def as_xy(points: Array) -> Points:
    return np.stack([points.real, points.imag], -1)


def landmarks(stack: Stack) -> Landmarks:
    """From the frame under all lamps, which shows colour and little of the light's direction."""
    factor = max(2, round(max(stack.planes.shape) / SIDE_PX))
    light = np.sqrt(shrink(stack.planes[-1], factor).astype(np.float32))
    contrast = light / np.maximum(cv2.GaussianBlur(light, (0, 0), BLUR_PX), 1) - 1
    is_surface = np.ones(light.shape, np.uint8)
    for outline in stack.cards:  # One card lies in all of a day's photos, and would match them all.
        corners = [(outline / factor).round().astype(np.int32)]
        cv2.polylines(cv2.fillPoly(is_surface, corners, (0,)), corners, True, (0,), 2 * BLUR_PX)
    typical = max(float(np.median(abs(contrast))) * 1.48, 1e-4)
    picture = (128 + 30 * contrast * is_surface / typical).clip(0, 255).astype(np.uint8)
    found, descriptors = cv2.SIFT.create(MOST_LANDMARKS).detectAndCompute(picture, is_surface)
    if descriptors is None:
        return Landmarks(np.zeros((0, 2)), np.zeros((0, 128), np.uint8), stack.width_px)
    order = np.argsort([-each.response for each in found])
    points = (np.array([each.pt for each in found])[order] + 0.5) * factor - 0.5
    return Landmarks(points, descriptors[order].astype(np.uint8), stack.width_px)


def likeness(one: Array, other: Array) -> int:
    """How many of one scan's boldest descriptors have a clear twin among the other's."""
    return len(np.unique(_twins(one, other, 1)[1]))


def matches_of(one: Landmarks, other: Landmarks) -> list[Match]:
    """Each way in which they fit, the best first. None if they do not overlap."""
    ours, theirs = _twins(one.descriptors, other.descriptors, MOST_WAYS)
    here, there = one.points_px[ours], other.points_px[theirs]
    found: list[Match] = []
    while len(found) < MOST_WAYS and (match := _best_match(here, there, other.width_px)):
        found.append(match)
        misses_px = [np.linalg.norm(move(here) - there, axis=1) for move in (match.exactly, match.rough.of)]
        rest = np.minimum(*misses_px) > SAME_WAY_SHARE * other.width_px
        here, there = here[rest], there[rest]
    return found


def _twins(one: Array, other: Array, most: int) -> tuple[Array, Array]:
    """The indices of pairs: for each landmark, up to `most` that are clearly nearer than the next."""
    if min(len(one), len(other)) < FEWEST_MATCHES:
        return np.zeros(0, int), np.zeros(0, int)
    # SIFT's descriptors are all of one length, so a product of matrices gives every distance.
    alike, rows = _unit(one) @ _unit(other).T, np.arange(len(one))
    nearest, distances = [], []
    for _ in range(most + 1):
        nearest.append(best := alike.argmax(axis=1))
        distances.append(np.sqrt((1 - alike[rows, best]).clip(0)))
        alike[rows, best] = -1
    rank, ours = np.nonzero(np.array(distances[:-1]) < CLEARLY_NEARER * distances[-1])
    return ours, np.array(nearest)[rank, ours]


def _unit(descriptors: Array) -> Floats:
    floats = descriptors.astype(np.float32)
    return np.asarray(floats / np.linalg.norm(floats, axis=1, keepdims=True).clip(1))


def _best_match(here: Points, there: Points, width_px: int) -> Match | None:
    """Between views of different slant, a turn and a shift fit only a patch. The homography grows out from that."""
    if len(here) < FEWEST_MATCHES:
        return None
    reach_px = LOOSE_SHARE * width_px
    rough, inliers = cv2.estimateAffinePartial2D(here, there, ransacReprojThreshold=reach_px, maxIters=5000)
    least, most = SCALES
    if rough is None or not least < abs(complex(*rough[:, 0])) < most:
        return None
    is_near, fitting = inliers.ravel() > 0, np.zeros(0, int)
    while is_near.sum() >= FEWEST_IN_PATCH:
        tried, fits = cv2.findHomography(here[is_near], there[is_near], cv2.USAC_MAGSAC, max(3, width_px / SIDE_PX))
        if tried is None or fits.sum() <= len(fitting):
            break
        homography, fitting = tried, np.flatnonzero(is_near)[fits.ravel() > 0]
        is_near = np.linalg.norm(mapped(here, homography) - there, axis=1) < reach_px
    # SIFT gives some places twice, and many landmarks may take one for their twin.
    support = min(len(np.unique(points[fitting].round(), axis=0)) for points in (here, there))
    if support < FEWEST_MATCHES:
        return None
    return Match.of(homography, cv2.convexHull(here[fitting].astype(np.float32))[:, 0], support)
