"""Finding our printed cards in a picture, by their markers."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from rig.core.arrays import U8, Floats, Points
from rig.core.card import CARDS, MARKER_CELLS, MARKER_FAMILY, Card
from rig.core.slant import mapped
from rig.imaging.contrast import shrink
from rig.measure.scales import whole_points

SEARCHED_SIDE_PX = 2100
"""A larger picture is searched in a smaller copy, where a marker needs some 15 px."""
FEWEST_MARKERS = 3
"""Fewer may be someone else's, and would fix no slant."""
INK_CONTRAST = 18
"""Steps of grey under the mean hereabouts. Ink is far darker, and most of concrete's grain is not."""
BLANK_RIM_MM = 2
"""Nothing is printed so near to a card's edge."""
STRAY_MM = 5
"""A printer shifts its print on the paper, a card is cut by hand, and paper curls."""
EDGE_SAMPLES, EDGE_STEP_MM = 40, 0.2
PAPER_SHARE = 0.88
"""Of the paper's grey. What is darker lies beyond its edge."""
UNSEEN_EDGE_MM = 1
"""Where the wall is as pale as the paper, its edge is taken to lie so far out."""
EDGE_SHADOW_MM = 0.8


@dataclass(frozen=True)
class SeenCard:
    card: Card
    corners_mm: Points
    corners_px: Points
    """Four for each marker that was seen."""

    @cached_property
    def homography(self) -> Floats:
        """From the card's millimetres to the picture's pixels."""
        return np.asarray(cv2.findHomography(self.corners_mm, self.corners_px)[0])

    def to_px(self, points_mm: Points) -> Points:
        return mapped(points_mm, self.homography)

    def to_mm(self, points_px: Points) -> Points:
        return mapped(points_px, np.linalg.inv(self.homography))

    @property
    def area_px(self) -> float:
        """Between its markers. The more there is, the better it fixes the surface."""
        return cv2.contourArea(cv2.convexHull(self.corners_px.astype(np.float32)))


def find_cards(grey: U8, fewest_markers: int = FEWEST_MARKERS) -> list[SeenCard]:
    """In a picture that is encoded as sRGB, the largest first. A part of a card is enough."""
    markers = list(_markers(grey))
    seen = [each for card in CARDS for each in _copies(card, [pair for pair in markers if pair[0] in card.markers])]
    return sorted((each for each in seen if len(each.corners_px) >= 4 * fewest_markers), key=lambda each: -each.area_px)


def paper_outline_px(seen: SeenCard, grey: U8) -> Points:
    """Just outside the paper's own edges, so that a crack beside it stays in view."""
    corners_mm, sides_mm = seen.card.outline_mm(), []
    offsets_mm = np.arange(-BLANK_RIM_MM, STRAY_MM, EDGE_STEP_MM)
    for start, end in zip(corners_mm, np.roll(corners_mm, -1, axis=0), strict=True):
        outward = (end - start)[::-1] * (1, -1) / np.linalg.norm(end - start)
        places_px = seen.to_px(np.linspace(start, end, EDGE_SAMPLES)[:, None] + offsets_mm[:, None] * outward)
        profiles = cv2.remap(grey, places_px.astype(np.float32), None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        # For each sample, the first place that is darker than the paper. Nine in ten must be covered.
        is_off = profiles < PAPER_SHARE * np.median(profiles[:, 0])
        edges_mm = np.where(is_off.any(axis=1), offsets_mm[is_off.argmax(axis=1)], UNSEEN_EDGE_MM)
        sides_mm.append((np.percentile(edges_mm, 90) + EDGE_SHADOW_MM) * outward)
    return seen.to_px(corners_mm + sides_mm + np.roll(sides_mm, 1, axis=0))


def _markers(grey: U8) -> Iterator[tuple[int, Points]]:
    """Each one's number and its four corners."""
    shrunk = -(-max(grey.shape) // SEARCHED_SIDE_PX)
    settings = cv2.aruco.DetectorParameters()
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = 23
    settings.adaptiveThreshConstant, settings.minMarkerPerimeterRate = INK_CONTRAST, 0.02
    detector = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(MARKER_FAMILY), settings)
    quads, numbers, _ = detector.detectMarkers(shrink(grey, shrunk))
    for quad, number in zip(quads, np.ravel(numbers).tolist(), strict=False):
        yield int(number), _sharpened(grey, whole_points(quad[0], shrunk))


def _sharpened(grey: U8, corners_px: Points) -> Points:
    """To a fraction of a pixel, from a window that stays within the marker's rim."""
    cell_px = np.linalg.norm(corners_px - np.roll(corners_px, 1, axis=0), axis=1).min() / MARKER_CELLS
    reach_px = max(2, round(0.7 * cell_px))
    enough = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 0.01
    return cv2.cornerSubPix(grey, corners_px.astype(np.float32), (reach_px, reach_px), (-1, -1), enough).astype(float)


def _copies(card: Card, markers: list[tuple[int, Points]]) -> Iterator[SeenCard]:
    """Two prints of one card bear the same numbers, so each is gathered outward from one of its markers."""
    left = [SeenCard(card, card.marker_corners_mm(number), corners_px) for number, corners_px in markers]
    while left:
        seen = left.pop()
        while left:
            misses_mm = [abs(seen.to_mm(each.corners_px) - each.corners_mm).max() for each in left]
            if min(misses_mm) > card.marker_mm:
                break
            marker = left.pop(int(np.argmin(misses_mm)))
            corners = np.r_[seen.corners_mm, marker.corners_mm], np.r_[seen.corners_px, marker.corners_px]
            seen = SeenCard(card, *corners)
        yield seen
