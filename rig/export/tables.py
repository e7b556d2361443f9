"""The entries of scans as a spreadsheet, in either unit."""

import csv
import io

from rig.core.findings import Entry
from rig.export.material import Material
from rig.export.units import Units

Row = dict[str, str | float | None]
COLUMNS = (
    *("scan", "time", "structure", "element", "spot", "reference", "simulated", "verdict", "standard", "unit"),
    *("defect", "kind", "length", "width", "max_width", "uncertainty", "direction_deg", "spacing"),
    *("area", "depth", "volume", "grade", "review", "remarks"),
    *("standing", "members", "max_width_uncertainty", "step", "is_lower_bound", "grade_reason", "by"),
    *("scan_grade", "scan_reason", "coverage", "detection_limit"),
)
"""New columns go last, since people's spreadsheets count them."""


def row_of(entry: Entry, units: Units) -> Row:
    grade, is_spall = entry.grade, entry.kind == "spall"
    cautions = grade.cautions if grade else ["It leaves the frame."] if entry.leaves_frame else []
    return {
        "defect": entry.id,
        "kind": entry.kind,
        "length": units(entry.across_mm if is_spall else entry.length_mm),
        "width": units(entry.width_mm),
        "max_width": units(entry.max_width_mm),
        "uncertainty": units(entry.depth_uncertainty_mm if is_spall else entry.width_uncertainty_mm),
        "direction_deg": entry.direction_deg,
        "spacing": units(entry.spacing_mm),
        "area": units(entry.area_mm2, 2),
        "depth": units(entry.depth_mm),
        "volume": units(entry.volume_mm3, 3),
        "grade": grade.name if grade else None,
        "review": entry.review,
        "remarks": " ".join(filter(None, [entry.note, *entry.remarks, *cautions])),
        "standing": entry.standing,
        "members": " ".join(entry.members),
        "max_width_uncertainty": units(entry.max_width_uncertainty_mm),
        "step": units(entry.step_mm),
        "is_lower_bound": entry.width_is_lower_bound
        or entry.depth_is_lower_bound
        or bool(grade and grade.is_lower_bound),
        "grade_reason": grade.reason if grade else None,
        "by": entry.by,
    }


def as_csv(material: Material, units: Units) -> bytes:
    """A row for each entry, for each scan that has none, and for each gap.

    Its first bytes tell Excel that it is UTF-8.
    """
    writer = csv.DictWriter(text := io.StringIO(), COLUMNS)
    writer.writeheader()
    for scan in material.scans():
        shared = {
            "scan": scan.id,
            "time": scan.started_at.isoformat(timespec="seconds"),
            **dict(scan.place),
            "reference": scan.reference,
            "simulated": scan.simulated,
            "verdict": scan.standing_verdict,
            "standard": scan.grading.standard,
            "unit": units.name,
            "scan_grade": scan.grade.label if scan.grade else None,
            "scan_reason": scan.standing_reason,
            "coverage": scan.coverage,
            "detection_limit": units(scan.detection_limit_mm),
        }
        for row in [row_of(entry, units) for entry in scan.entries] or [{"remarks": scan.standing_reason}]:
            writer.writerow({name: _inert(value) for name, value in (shared | row).items()})
    writer.writerows(
        {"scan": scan_id, "verdict": "damaged", "remarks": gap} for scan_id, gap in material.gaps().items()
    )
    return text.getvalue().encode("utf-8-sig")


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
