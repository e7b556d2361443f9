"""Finding one scan in another by the texture of the concrete."""

from dataclasses import dataclass

import cv2
import numpy as np

from rig.core.arrays import Array, Floats, Points
from rig.core.documents import Data
from rig.core.stack import Stack
from rig.imaging.contrast import shrink

MOST_LANDMARKS = 3000
BOLDEST = 400
"""So many of them are enough to tell which scans are worth matching in full."""
FEWEST_MATCHES = 15
MOST_WAYS = 3
"""Formwork and tiles repeat, so two scans may fit in several ways."""
CLEARLY_NEARER = 0.72
"""A landmark's twin is nearer than the other candidates, by this factor."""
LOOSE_SHARE = 0.02
"""Of the frame's width. A turn and a shift explain a tilted view to within this."""
SAME_WAY_SHARE = 0.05
SIDE_PX = 900
SCALES = 0.1, 10


@dataclass(frozen=True)
class Landmarks:
    """The boldest first."""

    points_px: Points
    descriptors: Array
    width_px: int


class Match(Data):
    """From the pixels of one scan to those of another."""

    homography: tuple[float, ...]
    """It is exact where the two overlap, and wild beyond."""
    turn: tuple[float, float]
    shift: tuple[float, float]
    """As complex numbers, these two give a rough place anywhere: `turn * point + shift`."""
    support: int

    def exactly(self, points: Points) -> Points:
        if not len(points):
            return points
        return np.asarray(cv2.perspectiveTransform(points[None].astype(float), np.reshape(self.homography, (3, 3)))[0])

    def roughly(self, points: Points) -> Points:
        return as_xy(complex(*self.turn) * as_complex(points) + complex(*self.shift))

    def inverse(self) -> "Match":
        turn = 1 / complex(*self.turn)
        back = np.linalg.inv(np.reshape(self.homography, (3, 3)))
        return Match.of(turn, -turn * complex(*self.shift), back, self.support)

    @classmethod
    def of(cls, turn: complex, shift: complex, homography: Floats | None = None, support: int = 0) -> "Match":
        if homography is None:
            homography = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]])
        flat = tuple(homography.ravel().tolist())
        return cls(homography=flat, turn=(turn.real, turn.imag), shift=(shift.real, shift.imag), support=support)


def as_complex(points: Points) -> Array:
    return np.asarray(points[..., 0] + 1j * points[..., 1])


def as_xy(points: Array) -> Points:
    return np.stack([points.real, points.imag], -1)


def landmarks(stack: Stack) -> Landmarks:
    """From the frame under all lamps, which shows colour and little of the light's direction."""
    factor = max(2, round(max(stack.planes.shape) / SIDE_PX))
    light = np.sqrt(shrink(stack.planes[-1], factor).astype(np.float32))
    contrast = light / np.maximum(cv2.GaussianBlur(light, (0, 0), 12), 1) - 1
    picture = (128 + 30 * contrast / max(float(np.median(abs(contrast))) * 1.48, 1e-4)).clip(0, 255).astype(np.uint8)
    found, descriptors = cv2.SIFT.create(MOST_LANDMARKS).detectAndCompute(picture, None)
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
        misses_px = [np.linalg.norm(move(here) - there, axis=1) for move in (match.exactly, match.roughly)]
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
    if len(here) < FEWEST_MATCHES:
        return None
    reach_px = LOOSE_SHARE * width_px
    rough, is_near = cv2.estimateAffinePartial2D(here, there, ransacReprojThreshold=reach_px, maxIters=5000)
    if rough is None or is_near.sum() < FEWEST_MATCHES:
        return None
    here, there = here[is_near.ravel() > 0], there[is_near.ravel() > 0]
    homography, fits = cv2.findHomography(here, there, cv2.USAC_MAGSAC, max(3, width_px / SIDE_PX))
    if homography is None:
        return None
    # SIFT gives some places twice, and many landmarks may take one for their twin.
    support = min(len(np.unique(points[fits.ravel() > 0].round(), axis=0)) for points in (here, there))
    turn, (least, most) = complex(*rough[:, 0]), SCALES
    if support < FEWEST_MATCHES or not least < abs(turn) < most:
        return None
    return Match.of(turn, complex(*rough[:, 2]), homography, support)
