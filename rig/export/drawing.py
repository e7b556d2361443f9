"""Defect maps as DXF, in millimetres."""

import io

import numpy as np

from rig.core.errors import NoScaleError
from rig.core.observations import Point
from rig.export.material import Material
from rig.export.units import Units
from rig.survey.maps import MappedArea, MappedCrack, sheets_of

COLOURS = {"FRAMES": 8, "CRACKS": 1, "SPALLS": 6, "LABELS": 7}
GAP_MM = 100


def as_dxf(material: Material, units: Units) -> bytes:
    """Each titled sheet below the last. A drawing's y runs up, where an image's runs down."""
    import ezdxf

    survey, gaps = material.survey, material.gaps().values()
    sheets = [
        (each.name or "", sheet) for each in survey.elements for sheet in sheets_of(survey.of_element(each.name or ""))
    ]
    if not sheets:
        raise NoScaleError("A drawing needs millimetres, and no scan here has a scale. Export the CSV or the PDF.")
    drawing = ezdxf.filemanagement.new(units=ezdxf.units.MM)
    for name, colour in COLOURS.items():
        drawing.layers.add(name, color=colour)
    space, top_mm = drawing.modelspace(), 0.0

    def line(points: tuple[Point, ...], origin: Point, layer: str, label: str = "") -> None:
        placed = (np.array(points) - origin) * (1, -1)
        space.add_lwpolyline(placed.tolist(), close=layer != "CRACKS", dxfattribs={"layer": layer})
        text(label, placed[len(placed) // 2].tolist(), 3)

    def text(words: str, at: list[float], height_mm: float) -> None:
        if words:  # CAD reads %% and ^ as codes.
            plain = " ".join(words.replace("%", "%%%").replace("^", "^ ").replace("\\", "/").split())
            space.add_text(plain, height=height_mm, dxfattribs={"layer": "LABELS", "insert": at})

    for number, gap in enumerate(gaps):
        text(f"INCOMPLETE: {gap}", [0, 25 + 10 * number], 6)
    for title, sheet in sheets:
        corners = np.concatenate(list(sheet.frames.values()))
        origin = corners[:, 0].min(), corners[:, 1].min() - top_mm
        text(title, [0, 5 - top_mm], 8)
        for frame in sheet.frames.values():
            line(frame, origin, "FRAMES")
        for crack in sheet.cracks:
            line(crack.points_mm, origin, "CRACKS", _width(crack))
        for spall in sheet.spalls:
            line(spall.outline_mm, origin, "SPALLS", _depth(spall))
        top_mm += np.ptp(corners[:, 1]) + GAP_MM
    drawing.write(stream := io.StringIO())
    return drawing.encode(stream.getvalue())


def _width(crack: MappedCrack) -> str:
    if crack.max_width_mm is None:
        return ""
    return f"{'at least ' if crack.width_is_lower_bound else ''}{crack.max_width_mm:.2f} mm"


def _depth(spall: MappedArea) -> str:
    if spall.depth_mm is None:
        return ""
    return f"{'at least ' if spall.depth_is_lower_bound else ''}{spall.depth_mm:.1f} mm deep"
