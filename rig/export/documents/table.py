"""The defects as rows, and those as a CSV that is safe to sum."""

import csv
import io

from rig.core.findings import Verdict
from rig.export.documents import words
from rig.export.material import Material
from rig.export.units import Units, tidy
from rig.survey.views import Defect, Grew

Row = dict[str, str | float | None]
COLUMNS = (
    *("scan", "time", "structure", "element", "spot", "reference", "simulated", "verdict", "standard", "unit"),
    *("defect", "kind", "length", "width", "max_width", "uncertainty", "direction_deg", "spacing"),
    *("area", "depth", "volume", "grade", "review", "remarks"),
    *("max_width_uncertainty", "step", "across", "is_lower_bound", "grade_reason", "by", "overrides", "action"),
    *("code", "severity", "section_loss_percent", "state", "since", "widened", "lengthened", "enlarged", "deepened"),
    *("formerly", "entry", "scans", "scan_reason", "corroded_percent"),
    *("file", "latitude_deg", "longitude_deg"),
)
"""New columns go last, since people's spreadsheets count them."""


def as_csv(material: Material, units: Units) -> bytes:
    """Only defects' rows hold figures. Its first bytes tell Excel that it is UTF-8."""
    defects = material.survey.defects
    rows = [of_scan(material, each.shown_best.scan, units) | of_defect(material, each, units) for each in defects]
    listed = {sighting.scan for defect in defects for sighting in defect.sightings}
    for _, line in material.lines.values():
        if line.id not in listed and (line.verdict is not Verdict.DEFECTS or line.specks):
            row = of_scan(material, line.id, units)
            rows.append(row | {"remarks": row.get("scan_reason")})
    rows += [{"scan": scan_id, "verdict": "damaged", "remarks": gap} for scan_id, gap in material.gaps().items()]

    writer = csv.DictWriter(text := io.StringIO(), COLUMNS)
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)
    return text.getvalue().encode("utf-8-sig")


def of_defect(material: Material, defect: Defect, units: Units) -> Row:
    grade, grew, entries = defect.grade, defect.growth or Grew(), material.entries(defect)
    longest = max(entries, key=lambda entry: entry.length_px or 0, default=None)
    is_bound = defect.width_is_lower_bound or defect.depth_is_lower_bound or bool(grade and grade.is_lower_bound)
    return {
        "element": defect.element,
        "spot": words.joined(defect.spots),
        "defect": defect.name,
        "kind": defect.kind,
        "length": units(defect.length_mm),
        "width": units(defect.width_mm),
        "max_width": units(defect.max_width_mm),
        "uncertainty": units(defect.width_uncertainty_mm if defect.kind == "crack" else defect.depth_uncertainty_mm),
        "direction_deg": longest.direction_deg if longest else None,
        "spacing": units(defect.spacing_mm),
        "area": units(defect.area_mm2, 2),
        "depth": units(defect.depth_mm),
        "volume": units(defect.volume_mm3, 3),
        "grade": grade.name if grade else None,
        "review": "add" if defect.added else "confirm" if any(entry.review for entry in entries) else None,
        "remarks": " ".join([*(f"{note.rstrip('.')}." for note in defect.notes), *words.cautions(defect, units)]),
        "max_width_uncertainty": units(defect.max_width_uncertainty_mm),
        "step": units(defect.step_mm),
        "across": units(defect.across_mm),
        "is_lower_bound": is_bound,
        "grade_reason": units.sentence(grade.reason or "") if grade else None,
        "by": words.joined(entry.by for entry in entries),
        "overrides": ". ".join(words.override(each, units) for each in defect.overrides),
        "action": defect.action,
        "code": defect.code,
        "severity": defect.severity,
        "section_loss_percent": defect.section_loss_percent,
        "state": defect.state.value,
        "since": str(defect.since.date) if defect.since else None,
        "widened": units(grew.widened_mm),
        "lengthened": units(grew.lengthened_mm),
        "enlarged": units(grew.enlarged_mm2, 2),
        "deepened": units(grew.deepened_mm),
        "corroded_percent": grew.corroded_percent,
        "formerly": " ".join(defect.formerly),
        "entry": defect.shown_best.entry,
        "scans": words.joined((each.scan for each in defect.sightings), " "),
    }


def of_scan(material: Material, scan_id: str, units: Units) -> Row:
    if not (scan := material.scans.get(scan_id)):
        return {"scan": scan_id, "structure": material.survey.structure, "unit": units.name}
    element, line = material.lines[scan_id]
    retaken = line.retaken_as and f"Retaken as scan {line.retaken_as}."
    return {
        "scan": scan_id,
        "time": line.taken_at.isoformat(timespec="seconds"),
        "structure": material.survey.structure,
        "element": element.name,
        "spot": line.spot,
        "reference": scan.reference,
        "file": scan.original_name,
        "latitude_deg": scan.latitude_deg,
        "longitude_deg": scan.longitude_deg,
        "simulated": line.simulated,
        "verdict": line.verdict,
        "standard": element.grading.standard,
        "unit": units.name,
        "scan_reason": retaken or units.sentence(scan.standing_reason or ""),
    }


def _cell(value: str | float | None) -> str | float | None:
    if isinstance(value, float):
        return tidy(round(value, 5))
    # A spreadsheet would run text that starts like a formula.
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
