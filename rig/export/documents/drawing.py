"""The defects as a DXF in millimetres: each element's drawings, then its sheets, one below another."""

import io
import re
from collections import defaultdict

import numpy as np

from rig.core.arrays import Points
from rig.core.errors import NoScaleError
from rig.core.places import Drawing
from rig.export.documents import words
from rig.export.material import Material
from rig.export.units import Units
from rig.survey.views import Defect, ElementSurvey, SheetView

RANK_COLOURS = 3, 30, 1, 6
UNGRADED_COLOUR, FRAME_COLOUR, TEXT_COLOUR = 5, 8, 7
"""All are CAD's own colour numbers."""
LAYERS = {"crack": "CRACKS", "spall": "SPALLS"}
SHEET_TEXT_MM = 4
DRAWING_IN_LETTERS = 200
"""A drawing's lettering is its width over this."""
UNSCALED_WIDTH_MM = 1000
MOST_IN_A_TITLE = 8
"""Spots or scans. Each frame bears its own as well."""


def as_dxf(material: Material, units: Units) -> bytes:
    survey = material.survey
    on_sheets, on_drawings = defaultdict(list), defaultdict(list)
    for defect in survey.defects:
        on_sheets[defect.element_id, defect.sheet].append(defect)
        if defect.on_drawing:
            on_drawings[defect.on_drawing.drawing].append(defect)
    if not on_drawings and not any(element.sheets for element in survey.elements):
        raise NoScaleError("A drawing needs a scale, and no scan here has one. Export the CSV or the PDF.")

    notes = [words.title(material), words.status(material), *[words.SIMULATED] * material.is_simulated]
    notes += [f"INCOMPLETE: {gap}" for gap in material.gaps().values()]
    if unplaced := [each.name for each in survey.defects if each.sheet is None]:
        notes.append(f"For want of a scale, no sheet shows {words.joined(unplaced)}.")
    board = _Board(units)
    board.write(notes, 2 * SHEET_TEXT_MM)
    for element in survey.elements:
        board.write(list(element.cautions), SHEET_TEXT_MM)
        for drawing in element.drawings:
            _drawing(board, element, drawing, on_drawings[drawing.id])
        for number, sheet in enumerate(element.sheets):
            _sheet(board, element, number, sheet, on_sheets[element.id, number])
    return board.content()


def _drawing(board: "_Board", element: ElementSurvey, drawing: Drawing, defects: list[Defect]) -> None:
    size_mm = (drawing.width_mm or UNSCALED_WIDTH_MM) * np.array([1, drawing.height_px / drawing.width_px])
    text_mm = size_mm[0] / DRAWING_IN_LETTERS
    title = f"{element.name or words.NO_ELEMENT}: {drawing.title}{'' if drawing.width_mm else ' (not to scale)'}"
    board.write([title], 2 * text_mm)
    board.line(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * size_mm, "DRAWINGS", closed=True)
    for defect in defects:
        if placed := defect.on_drawing:
            board.defect(defect, [np.array(line) * size_mm for line in placed.lines or [(placed.at,)]], text_mm)
    board.finish(size_mm, text_mm, has_scale=bool(drawing.width_mm))


def _sheet(board: "_Board", element: ElementSurvey, number: int, sheet: SheetView, defects: list[Defect]) -> None:
    corners = np.concatenate(list(sheet.frames.values()))
    origin, spots = corners.min(axis=0), {scan.id: scan.spot for scan in element.scans}
    title = f"{element.name or words.NO_ELEMENT}, sheet {number + 1} of {len(element.sheets)}"
    board.write([title], 2 * SHEET_TEXT_MM)
    board.write([_listed("Spots", [spots[each] for each in sheet.frames]), _listed("Scans", [*sheet.frames])])
    for scan_id, frame in sheet.frames.items():
        board.line(frame - origin, "FRAMES", closed=True)
        inside = frame[0] - origin + (SHEET_TEXT_MM, 2 * SHEET_TEXT_MM)
        board.text(words.joined([scan_id, spots[scan_id]]), inside, SHEET_TEXT_MM, "FRAMES")
    for defect in defects:
        board.defect(defect, [line - origin for line in defect.lines_mm], SHEET_TEXT_MM)
    board.finish(np.ptp(corners, axis=0), SHEET_TEXT_MM, has_scale=True)


def _listed(what: str, names: list[str | None]) -> str:
    known = list(dict.fromkeys(filter(None, names)))
    more = f" and {len(known) - MOST_IN_A_TITLE} more" if len(known) > MOST_IN_A_TITLE else ""
    return f"{what}: {', '.join(known[:MOST_IN_A_TITLE])}{more}" if known else ""


class _Board:
    """Takes millimetres from the top left of the part that is being drawn, with y running down as in a picture."""

    def __init__(self, units: Units) -> None:
        import ezdxf

        self._units, self._top_mm = units, 0.0
        self._file = ezdxf.filemanagement.new(units=ezdxf.units.MM)
        self._space = self._file.modelspace()
        for layer in ("FRAMES", "DRAWINGS", "LABELS", "NAMES"):
            self._file.layers.add(layer, color=FRAME_COLOUR if layer == "FRAMES" else TEXT_COLOUR)

    def content(self) -> bytes:
        self._file.write(stream := io.StringIO())
        return self._file.encode(stream.getvalue())

    def write(self, lines: list[str], height_mm: float = SHEET_TEXT_MM) -> None:
        """Above what comes next."""
        for line in filter(None, lines):
            self.text(line, np.array([0, 1.3 * height_mm]), height_mm)
            self._top_mm += 2 * height_mm

    def text(self, text: str, at_mm: Points, height_mm: float, layer: str = "LABELS") -> None:
        # CAD reads %%, ^ and \ as codes.
        plain = " ".join(text.replace("%", "%%%").replace("^", "^ ").replace("\\", "/").split())
        attributes = {"layer": layer, "insert": self._placed(at_mm).tolist()}
        self._space.add_text(plain, height=height_mm, dxfattribs=attributes)

    def line(self, points_mm: Points, layer: str, closed: bool = False) -> None:
        self._space.add_lwpolyline(self._placed(points_mm).tolist(), close=closed, dxfattribs={"layer": layer})

    def defect(self, defect: Defect, lines_mm: list[Points], text_mm: float) -> None:
        layer = self._layer(defect)
        for line in lines_mm:
            if len(line) > 1:
                self.line(line, layer, defect.closed)
            else:
                self._space.add_circle(self._placed(line[0]).tolist(), text_mm, {"layer": layer})
        if lines_mm:
            size = words.width(defect, self._units) or words.depth(defect, self._units)
            label = words.joined(
                [defect.name, defect.kind, size, size and ("wide" if defect.max_width_mm else "deep")], " "
            )
            # A straight line is two points, and its name belongs between them.
            middle = lines_mm[0][(len(lines_mm[0]) - 1) // 2 : len(lines_mm[0]) // 2 + 1].mean(axis=0)
            self.text(label, middle + np.array([text_mm, -text_mm / 2]), text_mm, "NAMES")

    def finish(self, size_mm: Points, text_mm: float, has_scale: bool) -> None:
        """Puts a scale bar under the part, and leaves room for the next."""
        self._top_mm += size_mm[1] + 2 * text_mm
        if has_scale:
            length_mm, name = self._units.bar(size_mm[0] / 3)
            self.line(np.array([(0, 0), (0, text_mm), (length_mm, text_mm), (length_mm, 0)]), "LABELS")
            self.text(name, np.array([length_mm + text_mm, text_mm]), text_mm)
        self._top_mm += 12 * text_mm

    def _layer(self, defect: Defect) -> str:
        grade = defect.grade
        name = re.sub(r"\W+", "_", f"{LAYERS.get(defect.kind, defect.kind)} {grade.name if grade else 'ungraded'}")
        if name not in self._file.layers:
            colour = RANK_COLOURS[min(grade.rank, len(RANK_COLOURS) - 1)] if grade else UNGRADED_COLOUR
            self._file.layers.add(name.upper(), color=colour)
        return name.upper()

    def _placed(self, points_mm: Points) -> Points:
        return np.asarray(((points_mm + np.array([0, self._top_mm])) * (1, -1)).round(4))
