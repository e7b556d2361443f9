"""The schedule, the quantities and the repair bill as an XLSX. No sheet holds a total beside its own parts."""

import io

import xlsxwriter

from rig.export.documents import words
from rig.export.documents.table import Row, of_defect, of_scan
from rig.export.material import Material
from rig.export.units import Units
from rig.survey.views import Amount, Quantities

SCHEDULE = {
    "defect": "Defect",
    "element": "Element",
    "spot": "Spot",
    "kind": "Kind",
    "code": "Code",
    "grade": "Grade",
    "is_lower_bound": "May be worse",
    "severity": "Severity",
    "max_width": "Widest ({})",
    "max_width_uncertainty": "Widest ± ({})",
    "length": "Length ({})",
    "depth": "Depth ({})",
    "across": "Across ({})",
    "area": "Area ({}²)",
    "volume": "Volume ({}³)",
    "section_loss_percent": "Section loss (%)",
    "state": "Change",
    "since": "Since",
    "widened": "Wider by ({})",
    "lengthened": "Longer by ({})",
    "enlarged": "Larger by ({}²)",
    "deepened": "Deeper by ({})",
    "corroded_percent": "More section lost (%)",
    "action": "Action",
    "overrides": "Engineer's word",
    "by": "Reviewed by",
    "remarks": "Remarks",
    "scans": "Scans",
    "time": "Taken",
    "file": "File",
    "latitude_deg": "Latitude (°)",
    "longitude_deg": "Longitude (°)",
}
"""The heading of each of the CSV's columns that it shows."""
WIDEST_COLUMN_PX = 420
SHARE = "Share inspected"


def as_xlsx(material: Material, units: Units) -> bytes:
    quantities = material.survey.quantities
    defects = material.survey.defects
    rows = [of_scan(material, each.shown_best.scan, units) | of_defect(material, each, units) for each in defects]
    headings = {name: heading.format(units.name) for name, heading in SCHEDULE.items()}
    sheets = {"Schedule": [{heading: row.get(name) for name, heading in headings.items()} for row in rows]}
    if quantities:
        grades = list(dict.fromkeys(grade for each in quantities for grade in each.by_grade))
        sheets["Quantities"] = [_of_element(each, grades, units) for each in quantities]
        sheets["By defect code"] = [row for each in quantities for row in _by_code(each, grades, units)]
        sheets["Repair bill"] = [row for each in quantities for row in _bill(each, units)]
    sheets["About"] = _about(material)

    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(file := io.BytesIO(), options) as book:
        bold = book.add_format({"bold": True, "font_color": "white", "bg_color": "#123a5c"})
        percent = book.add_format({"num_format": "0.0%"})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for column, heading in enumerate(rows[0] if rows else ["Nothing to list."]):
                sheet.write_string(0, column, heading, bold)
                for number, value in enumerate((row[heading] for row in rows), 1):
                    if value and isinstance(value, str):  # Left to itself, it would take {=...} for a formula.
                        sheet.write_string(number, column, value)
                    else:
                        sheet.write(number, column, value, percent if heading == SHARE else None)
            sheet.freeze_panes(1, 1)
            sheet.autofit(WIDEST_COLUMN_PX)
    return file.getvalue()


def _of_element(of: Quantities, grades: list[str], units: Units) -> Row:
    return {
        "Element": of.element,
        "Number": of.number,
        "Unit": units.amount_unit(of.unit),
        "Total": units.amount(of.total, of.unit),
        **_by_grade(of, of.unit, grades, units),
        "Not inspected": units.amount(of.not_inspected, of.unit),
        SHARE: of.share_inspected,
        f"Scanned ({units.amount_unit('m2')})": units.amount(of.scanned_m2, "m2"),
        "Seen by eye by": of.seen_by_eye.by if of.seen_by_eye else None,
        "Remarks": " ".join(of.remarks),
    }


def _by_code(of: Quantities, grades: list[str], units: Units) -> list[Row]:
    return [
        {
            "Element": of.element,
            "Number": of.number,
            "Code": each.code,
            "Defect": each.kind,
            "Unit": units.amount_unit(of.unit),
            **_by_grade(each, of.unit, grades, units),
            "CS 450 severity": each.severity,
            "CS 450 extent": each.extent,
        }
        for each in of.defects
    ]


def _by_grade(amount: Amount, unit: str, grades: list[str], units: Units) -> Row:
    by_grade = {grade: units.amount(amount.by_grade.get(grade), unit) for grade in grades}
    return {**by_grade, "Ungraded": units.amount(amount.ungraded, unit)}


def _bill(of: Quantities, units: Units) -> list[Row]:
    items = [(f"Cracks, {words.band(band, units)}", band.length_m, "m") for band in of.cracks]
    items += [("Cracks, width not measured", of.unmeasured_crack_m, "m"), ("Spalls", of.spall_m2, "m2")]
    return [
        {"Element": of.element, "Item": item, "Quantity": units.amount(amount, unit), "Unit": units.amount_unit(unit)}
        for item, amount, unit in items
        if amount
    ]


def _about(material: Material) -> list[Row]:
    facts = [("Structure", words.title(material)), *words.particulars(material).items()]
    facts += [("Status", words.status(material)), *[("Source", words.SIMULATED)] * material.is_simulated]
    facts += [*(("Incomplete", gap) for gap in material.gaps().values()), ("Limits", words.unverified(material))]
    return [{"About": name, "This workbook": value} for name, value in facts]
