"""Our printed cards. Markers give a photo its scale and slant, and lines of known width check the rig.

Places are in millimetres from the top left corner of the paper, with y down.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from rig.core.arrays import Mask, Points
from rig.core.observations import Point

MARKER_FAMILY = cv2.aruco.DICT_4X4_100
"""Few cells, so that a small or blurred marker is still read."""
MARKER_CELLS = 6
"""A side, with the black rim."""
SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
"""The corners of a unit square about its middle, in the order in which ArUco gives them."""


@dataclass(frozen=True)
class PrintedLine:
    """It runs down the card."""

    middle_mm: Point
    length_mm: float
    width_mm: float


@dataclass(frozen=True, eq=False)
class Card:
    name: str
    size_mm: tuple[float, float]
    marker_mm: float
    markers: dict[int, Point]
    """The middle of each, by its number. No two cards share a number, so a marker tells which card it is on."""
    lines: tuple[PrintedLine, ...]

    def marker_corners_mm(self, number: int) -> Points:
        return np.asarray(self.markers[number] + self.marker_mm * SQUARE)

    def outline_mm(self) -> Points:
        return np.asarray(self.size_mm * (SQUARE + 1 / 2))


@cache
def marker_ink(number: int) -> Mask:
    """Rows x columns of cells."""
    family = cv2.aruco.getPredefinedDictionary(MARKER_FAMILY)
    return np.asarray(family.generateImageMarker(number, MARKER_CELLS) == 0)


def _card(
    name: str,
    size_mm: tuple[float, float],
    first_number: int,
    marker_mm: float,
    ring: tuple[int, int],
    pitch_mm: tuple[float, float],
    lines: tuple[PrintedLine, ...],
) -> Card:
    """The markers stand on the rim of a centred grid, with `ring` columns and rows."""
    (columns, rows), middle = ring, np.divide(size_mm, 2)
    cells = [(x, y) for y in range(rows) for x in range(columns) if x in (0, columns - 1) or y in (0, rows - 1)]
    places = middle + (cells - np.subtract(ring, 1) / 2) * pitch_mm
    markers = {number: (x, y) for number, (x, y) in enumerate(places.tolist(), first_number)}
    return Card(name, size_mm, marker_mm, markers, lines)


def _row(middle_mm: Point, pitch_mm: float, length_mm: float, widths_mm: tuple[float, ...]) -> tuple[PrintedLine, ...]:
    x, y = middle_mm
    first_x = x - pitch_mm * (len(widths_mm) - 1) / 2
    return tuple(PrintedLine((first_x + pitch_mm * at, y), length_mm, width) for at, width in enumerate(widths_mm))


def _sheet(name: str, size_mm: tuple[float, float], first_number: int) -> Card:
    # An office printer cannot be trusted with a line under 0.3 mm.
    widths_mm = (0.3, 0.4, 0.5, 0.6, 0.8, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0)
    lines = _row((size_mm[0] / 2, size_mm[1] / 2 - 22), 18, 70, widths_mm)
    return _card(name, size_mm, first_number, marker_mm=20, ring=(7, 5), pitch_mm=(40, 41), lines=lines)


A4 = _sheet("a4", (297, 210), first_number=0)
LETTER = _sheet("letter", (279.4, 215.9), first_number=20)
POCKET = _card(
    "pocket",
    (85.6, 54),  # As a bank card.
    first_number=40,
    marker_mm=12,
    ring=(2, 3),
    pitch_mm=(67, 17.5),
    lines=_row((42.8, 16), 7, 25, (0.3, 0.4, 0.5, 0.8, 1.0, 1.5, 2.0)),
)
CARDS = A4, LETTER, POCKET
