"""An element's survey in the plain shape that `/map` gives."""

from rig.core.documents import Data
from rig.survey.views import Defect, Line, Survey


class Mapped(Data):
    name: str
    kind: str
    scans: tuple[str, ...]


class MappedCrack(Mapped):
    points_mm: Line
    """Its longest line."""
    lines_mm: tuple[Line, ...]
    length_mm: float | None
    """With its branches."""
    max_width_mm: float | None
    max_width_uncertainty_mm: float | None
    width_uncertainty_mm: float | None
    width_is_lower_bound: bool


class MappedArea(Mapped):
    outline_mm: Line
    area_mm2: float | None
    depth_mm: float | None
    depth_is_lower_bound: bool


class Sheet(Data):
    """Scans that overlap one another, in millimetres from the top left of the first."""

    frames: dict[str, Line]
    cracks: tuple[MappedCrack, ...]
    spalls: tuple[MappedArea, ...]
    signs: tuple[MappedArea, ...]
    gaps: tuple[str, ...]
    """Why the map may lack scans, or be wrong."""


def sheets_of(survey: Survey) -> list[Sheet]:
    sheets = []
    for element in survey.elements:
        for number, sheet in enumerate(element.sheets):
            own = [each for each in survey.defects if (each.element_id, each.sheet) == (element.id, number)]
            cracks = sorted((each for each in own if each.kind == "crack"), key=lambda each: -(each.length_mm or 0))
            sheets.append(
                Sheet(
                    frames=sheet.frames,
                    cracks=tuple(map(_crack, cracks)),
                    spalls=tuple(_area(each) for each in own if each.kind == "spall"),
                    signs=tuple(_area(each) for each in own if each.kind not in ("crack", "spall")),
                    gaps=(*survey.gaps.values(), *element.cautions),
                )
            )
    return sheets


def _crack(defect: Defect) -> MappedCrack:
    shared = {name: value for name, value in defect if name in MappedCrack.model_fields}
    return MappedCrack(**shared, scans=_scans(defect), points_mm=defect.lines_mm[0] if defect.lines_mm else ())


def _area(defect: Defect) -> MappedArea:
    shared = {name: value for name, value in defect if name in MappedArea.model_fields}
    return MappedArea(**shared, scans=_scans(defect), outline_mm=defect.lines_mm[0] if defect.lines_mm else ())


def _scans(defect: Defect) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.scan for each in defect.sightings))
