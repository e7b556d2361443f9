"""The report's photographs, drawings and maps. Marks are vectors, so that they stay sharp over any picture."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from rig.core.arrays import Points
from rig.core.findings import Grade
from rig.core.observations import Point
from rig.core.scan import Scan
from rig.export.material import Box
from rig.export.units import Units
from rig.survey.views import Defect

Lines = Sequence[Sequence[Point]]
RANK_COLOURS = "#00795a", "#b86a00", "#c8200c", "#6a1b7a"
UNGRADED, GROWTH, FRAME = "#1f62b0", "#ffe600", "#8a8f94"
FINEST_MM = 0.08
"""On paper. Lines are simplified by this much."""
LABEL_MM = np.array([9.5, 4.2])
"""Names take cells of this size, so that none covers another."""
CELLS_A_NAME = 6
"""Closer names would hide the drawing."""
BAR_NAME_MM = 20
SHAPE = 4 / 3
MARGIN = 1.25
LEAST_CROP_SHARE = 0.25
"""Of the frame's longer side. Less would show its pixels, and not where the defect is."""


def colour_of(grade: Grade | None) -> str:
    return RANK_COLOURS[min(grade.rank, len(RANK_COLOURS) - 1)] if grade else UNGRADED


def crop_round(lines: Lines, scan: Scan) -> Box:
    """With some sound concrete on each side."""
    points, frame = np.concatenate(lines), np.array([scan.width_px or 1, scan.height_px or 1])
    low, high = points.min(axis=0), points.max(axis=0)
    width = max(*(high - low) * (1, SHAPE) * MARGIN, LEAST_CROP_SHARE * frame.max())
    size = np.minimum((width, width / SHAPE), frame)
    corner = np.clip((low + high - size) / 2, 0, frame - size)
    left, top, right, bottom = np.concatenate([corner, corner + size]).round().tolist()
    return left, top, right, bottom


class Figure:
    """Takes points in the units of its box, and lays them out in millimetres of paper."""

    def __init__(self, box: Box, most_mm: tuple[float, float], picture: str | None = None) -> None:
        self._corner, size = np.array(box[:2]), np.subtract(box[2:], box[:2])
        self._zoom = float(min(most_mm / size))
        self._size_mm = size * self._zoom
        self._drawn: dict[str, Any] = {"size": self._size_mm.tolist(), "picture": picture, "bar": None}
        self._lines: list[dict[str, Any]] = []
        self._names: list[tuple[str, str, Points]] = []

    @property
    def most_names(self) -> int:
        return max(1, round(np.prod(self._size_mm / LABEL_MM) / CELLS_A_NAME))

    def line(self, points: Sequence[Point], colour: str, style: str = "mark", closed: bool = False) -> None:
        """A lone point is drawn as a ring. The styles are in report.typ."""
        on_paper = self._on_paper(points)
        if len(on_paper) > 2:
            on_paper = shapely.get_coordinates(shapely.simplify(shapely.LineString(on_paper), FINEST_MM))
        self._lines.append({"points": on_paper.round(2).tolist(), "colour": colour, "style": style, "closed": closed})

    def mark(self, name: str, lines: Lines, colour: str, closed: bool) -> None:
        for line in lines:
            self.line(line, colour, closed=closed)
        if lines:
            first = self._on_paper(lines[0])
            self._names.append((name, colour, first[(len(first) - 1) // 2 : len(first) // 2 + 1].mean(axis=0)))

    def defect(self, defect: Defect, lines: Lines) -> None:
        self.mark(defect.name, lines, colour_of(defect.grade), defect.closed)

    def scale(self, mm_per_unit: float | None, units: Units) -> None:
        if mm_per_unit:
            length_mm, name = units.bar(self._size_mm[0] / self._zoom * mm_per_unit / 3)
            self._drawn["bar"] = {"length": length_mm / mm_per_unit * self._zoom, "name": name}

    def content(self) -> dict[str, Any]:
        counts = np.maximum(1, self._size_mm // LABEL_MM).astype(int)
        cells = (np.indices(counts).reshape(2, -1).T + 0.5) * self._size_mm / counts
        cost, names = np.zeros(len(cells)), []
        marks = [np.array(line["points"]) for line in self._lines if line["style"] == "mark"]
        if marks:  # A name goes beside the marks if it can.
            shapes = shapely.STRtree([shapely.LineString([*each, each[-1]]) for each in marks])
            cost[shapes.query(shapely.box(*(cells - LABEL_MM / 2).T, *(cells + LABEL_MM / 2).T), "intersects")[0]] = 15
        if bar := self._drawn["bar"]:  # It is at the bottom left.
            is_hidden = (cells[:, 0] < bar["length"] + BAR_NAME_MM) & (cells[:, 1] > self._size_mm[1] - 2 * LABEL_MM[1])
            cost[is_hidden] = self._size_mm.sum()
        for name, colour, at in self._names:
            cell = np.argmin(np.linalg.norm(cells - at, axis=1) + cost)
            cost[cell] += self._size_mm.sum()
            names.append({"name": name, "colour": colour, "at": at.tolist(), "middle": cells[cell].tolist()})
        return self._drawn | {"lines": self._lines, "names": names}

    def _on_paper(self, points: Sequence[Point]) -> Points:
        return np.asarray((np.array(points) - self._corner) * self._zoom)
