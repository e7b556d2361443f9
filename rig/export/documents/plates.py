"""The illustrated parts of the report: drawings, maps, and each defect clean beside marked."""

from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from rig.core.errors import DamagedError
from rig.core.findings import Standing
from rig.core.places import Drawing
from rig.core.scan import Scan
from rig.export.documents import words
from rig.export.documents.figures import FRAME, GROWTH, UNGRADED, Figure, Lines, colour_of, crop_round
from rig.export.documents.pages import Block, Pages, chip, facts, heading, paragraph, table
from rig.export.material import Box, Material
from rig.export.units import Units
from rig.survey.views import Defect, ElementSurvey, SheetView

PHOTO_MM, DRAWING_MM, MAP_MM = (85.0, 64.0), (174.0, 150.0), (174.0, 70.0)
"""The most of the paper that each may take."""
MOST_ON_A_SMALL_MAP = 20
MOST_LETTERS_ON_A_PAGE = 1000
"""A defect with no more words than this surely fits one page, and is kept on one."""
REVIEWS = {"confirm": "Confirmed", "add": "Added"}


@dataclass(frozen=True)
class Plates:
    material: Material
    units: Units
    pages: Pages

    def attached(self, name: str, what: str) -> str | None:
        try:
            path = self.material.attachments.path(name)
        except DamagedError:
            self.pages.missing.append(f"{what} is damaged, and is not shown.")
            return None
        return self.pages.picture(path.read_bytes(), path.suffix)

    def drawings(self) -> list[Block]:
        survey, blocks, on_sheets = self.material.survey, [], defaultdict(list)
        for defect in survey.defects:
            on_sheets[defect.element_id, defect.sheet].append(defect)
        for element in survey.elements:
            for drawing in element.drawings:
                blocks += self._drawing(element, drawing)
            for number, sheet in enumerate(element.sheets):
                if len(sheet.frames) > 1 and (defects := on_sheets[element.id, number]):
                    blocks += self._map(element, number, sheet, defects)
        return [heading("Drawings and maps"), *blocks] if blocks else []

    def defects(self) -> list[Block]:
        blocks, defects = [], self.material.survey.defects
        if len(self.material.scans) == 1:
            blocks += self._whole_frame(*self.material.scans.values())
        if defects:
            blocks += [heading("The defects"), *map(self._card, defects)]
        return blocks

    def _drawing(self, element: ElementSurvey, drawing: Drawing) -> list[Block]:
        size = drawing.width_px, drawing.height_px
        blank = Figure((0, 0, *size), DRAWING_MM, self.attached(drawing.picture, f"The drawing '{drawing.title}'"))
        blank.scale(drawing.width_mm and drawing.width_mm / drawing.width_px, self.units)
        own = [each for each in self.material.survey.defects if each.element_id == element.id]
        shown = [
            (each, [np.multiply(line, size).tolist() for line in placed.lines or [(placed.at,)]])
            for each in own
            if (placed := each.on_drawing) and placed.drawing == drawing.id
        ]
        unpinned = words.joined(each.name for each in own if not each.on_drawing)
        caption = "" if drawing.width_mm else "It has no scale, so a ring marks each defect's scan. "
        caption += unpinned and f"On no drawing: {unpinned}."
        return _plates(f"{element.name}: {drawing.title}", blank, shown, caption)

    def _map(self, element: ElementSurvey, number: int, sheet: SheetView, defects: list[Defect]) -> list[Block]:
        corners = np.concatenate(list(sheet.frames.values()))
        room = np.ptp(corners, axis=0).max() / 30
        (left, top), (right, bottom) = corners.min(axis=0) - room, corners.max(axis=0) + room
        blank = Figure((left, top, right, bottom), MAP_MM if len(defects) <= MOST_ON_A_SMALL_MAP else DRAWING_MM)
        for frame in sheet.frames.values():
            blank.line(frame, FRAME, "frame", closed=True)
        blank.scale(1, self.units)
        spots = words.joined(scan.spot for scan in element.scans if scan.id in sheet.frames)
        caption = f"{len(sheet.frames)} scans, joined where they overlap." + (spots and f" Spots: {spots}.")
        title = f"{element.name or words.NO_ELEMENT}: map of sheet {number + 1}"
        return _plates(title, blank, [(each, each.lines_mm) for each in defects], caption)

    def _whole_frame(self, scan: Scan) -> list[Block]:
        if not (pair := self._pair(scan, (0, 0, scan.width_px or 1, scan.height_px or 1))):
            return []
        for defect in self.material.survey.defects:
            pair[1].defect(defect, [line for entry in self.material.entries(defect, scan.id) for line in entry.lines])
        for entry in scan.entries:
            if entry.standing is Standing.OPEN:
                pair[1].mark(f"{entry.id}?", entry.lines, UNGRADED, entry.closed)
        return [
            heading("The whole frame"),
            _side_by_side(pair, f"Scan {self.material.short[scan.id]}, as taken and as marked."),
        ]

    def _pair(self, scan: Scan, box_px: Box) -> tuple[Figure, Figure] | None:
        if not (crop := self.material.crop(scan, box_px)):
            return None
        clean, marked = (Figure(box_px, PHOTO_MM, self.pages.picture(crop)) for _ in range(2))
        clean.scale(scan.mm_per_px, self.units)
        return clean, marked

    def _photos(self, defect: Defect, scan_id: str) -> Block:
        scan = self.material.scans.get(scan_id)
        lines = [line for entry in self.material.entries(defect, scan_id) for line in entry.lines]
        if not (scan and lines and (pair := self._pair(scan, crop_round(lines, scan)))):
            return paragraph(f"There is no picture, since scan {scan_id} cannot be read.", "small")
        grown = [each for each in (defect.growth.where if defect.growth else ()) if each.scan == scan_id]
        for stretch in grown:
            pair[1].line(stretch.points, GROWTH, "growth", defect.closed)
        pair[1].defect(defect, lines)
        caption = f"Scan {self.material.short[scan_id]}, as taken and as marked."
        caption += " Yellow shows where it has grown." * bool(grown)
        return _side_by_side(pair, caption + " SIMULATED." * scan.simulated)

    def _card(self, defect: Defect) -> Block:
        units, grade = self.units, defect.grade
        pictured = [defect.shown_best.scan]
        grown_in = [stretch.scan for stretch in defect.growth.where] if defect.growth else []
        if grown_in and pictured[0] not in grown_in:
            pictured.append(grown_in[0])
        sizes = {
            "median width": words.size(units, defect.width_mm, 2) if defect.width_mm != defect.max_width_mm else "",
            "step": words.size(units, defect.step_mm or None, 1),
            "spacing": words.size(units, defect.spacing_mm),
            "across": words.size(units, defect.across_mm),
            "volume": words.size(units, defect.volume_mm3, power=3),
        }
        all_sizes = [*words.main_sizes(defect, units), *(f"{name} {size}" for name, size in sizes.items() if size)]
        entries = self.material.entries(defect)
        reviews = [words.joined([REVIEWS.get(each.review), each.by], " by ") for each in entries if each.review]
        reasons = {f"{word.why} ({word.by})" if word.by else word.why for word in defect.overrides}
        coded = [defect.code and f"Code {defect.code}", defect.severity and f"CS 450 severity {defect.severity}"]
        cautions = self.pages.cite(words.cautions(defect, units))
        told = {
            "Size": words.joined(all_sizes, "; ") or "Not measured",
            "Grade": units.sentence(grade.reason or "") if grade else "",
            "Class": words.joined(each or None for each in coded),
            "Change": self._change(defect),
            "Action": defect.action,
            "Review": words.joined([*reviews, *(note for note in defect.notes if note not in reasons)], "\n"),
            "History": "\n".join(
                f"{past.visit.date}: {words.joined([*words.main_sizes(past, units), past.grade], '; ') or 'seen'}"
                for past in defect.history
            ),
            "Formerly": words.joined(defect.formerly),
            "Scans": words.joined(f"{self.material.short[each.scan]} (as {each.entry})" for each in defect.sightings),
            "Cautions": cautions and f"See no. {cautions}",
        }
        overrides = self._overrides(defect)
        return {
            "is": "card",
            "name": defect.name,
            "title": f"{defect.kind.capitalize()}  ·  {words.place(defect)}"
            if defect.element or defect.spots
            else defect.kind.capitalize(),
            "grade": chip(grade),
            "is_long": len(str([*told.values(), overrides["rows"]])) > MOST_LETTERS_ON_A_PAGE,
            "blocks": [*(self._photos(defect, each) for each in pictured), facts(told), overrides],
        }

    def _change(self, defect: Defect) -> str:
        if not defect.since:
            return ""
        change = f"{defect.state.capitalize()} since {defect.since.label}"
        return words.joined([change, words.growth(defect, self.units)], ": ")

    def _overrides(self, defect: Defect) -> Block:
        rows = [
            [
                words.SAID[word.what],
                words.said(word.what, word.value, self.units),
                words.said(word.what, word.rigs_value, self.units),
                word.by or "",
                words.local(word.at) if word.at else "",
                "As above" if word.why and word.why == above else word.why,
            ]
            for word, above in zip(defect.overrides, ["", *(word.why for word in defect.overrides)], strict=False)
        ]
        return table({"Of": 1.2, "Engineer's word": 2, "Rig's value": 1.3, "By": 1.3, "When": 2.1, "Why": 2.6}, rows)


def _plates(title: str, blank: Figure, shown: Sequence[tuple[Defect, Lines]], caption: str) -> list[Block]:
    """More names than can be read on one are spread over several, the most urgent first."""
    starts, plates = range(0, max(1, len(shown)), blank.most_names), []
    for number, start in enumerate(starts, 1):
        figure, key = deepcopy(blank), {}
        for defect, lines in shown[start : start + blank.most_names]:
            figure.defect(defect, lines)
            key[defect.grade.name if defect.grade else words.graded(None)] = colour_of(defect.grade)
        part = f" ({number} of {len(starts)})" if len(starts) > 1 else ""
        chips = [{"text": text, "colour": colour} for text, colour in key.items()]
        plates.append({"is": "plate", "title": title + part, "figure": figure.content(), "key": chips})
    return [plate | {"caption": caption * (plate is plates[-1])} for plate in plates]


def _side_by_side(pair: tuple[Figure, Figure], caption: str) -> Block:
    return {"is": "pair", "figures": [figure.content() for figure in pair], "caption": caption}
