"""The report's tables of quantities."""

from collections import defaultdict

from rig.export.documents import words
from rig.export.documents.pages import Block, Cell, Pages, heading, paragraph, table
from rig.export.units import Units, tidy
from rig.survey.views import Amount, Quantities

LEAST = 0.001


def share_inspected(of: Quantities) -> str:
    if (share := of.share_inspected) is None:
        return "Not known"
    return "under 0.1%" if 0 < share < LEAST else f"{tidy(round(100 * share, 1))}%"


def quantities(elements: tuple[Quantities, ...], units: Units, pages: Pages) -> list[Block]:
    if not elements:
        return []
    by_grades = defaultdict(list)  # Each standard has columns of its own.
    for each in elements:
        by_grades[tuple(each.by_grade)].append(each)
    by_eye = [
        f"{each.element}: {each.seen_by_eye.by} vouches for {each.seen_by_eye.share:.0%} of it, seen by eye."
        for each in elements
        if each.seen_by_eye
    ]
    explained = (
        "An element's row adds up to its total, and the rows under it give its defective part by code. Where defects"
        " overlap, the worst counts. What was not inspected is never counted as good."
    )
    return [
        heading("Quantities"),
        *(_states(own, grades, units, pages) for grades, own in by_grades.items()),
        paragraph(" ".join([explained, "CS 450 gives severity (1-5) and extent (A-E).", *by_eye]), "small"),
        heading("For a repair bill", 2),
        _bill(elements, units, pages),
        paragraph(
            "A crack's whole length is in the band of its widest place. Only what was scanned is counted.", "small"
        ),
    ]


def _states(elements: list[Quantities], grades: tuple[str, ...], units: Units, pages: Pages) -> Block:
    def amounts(amount: Amount, unit: str) -> list[str]:
        return [_figure(units.amount(each, unit)) for each in (*amount.by_grade.values(), amount.ungraded)]

    rows: list[list[Cell]] = []
    for of in elements:
        name = words.joined([of.element or words.NO_ELEMENT, of.number and f"(no. {of.number})"], " ")
        total, unseen = (_figure(units.amount(each, of.unit)) for each in (of.total, of.not_inspected))
        figures = [units.amount_unit(of.unit), total, *amounts(of, of.unit), unseen]
        rows.append([{"is": "strong", "text": name}, *figures, "", pages.cite(of.remarks)])
        for each in of.defects:
            kind = {"is": "indented", "text": words.joined([each.code, each.kind], " ")}
            rows.append([kind, "", "", *amounts(each, of.unit), "", f"{each.severity or ''}{each.extent or ''}", ""])
    figured = {"Total": 1.3, **dict.fromkeys(grades, 1.35), "Ungraded": 1.8, "Not inspected": 1.8}
    return table({"Element and defect": 4.4, "Unit": 1, **figured, "CS 450": 1.2, "Cautions": 1.65}, rows, figured)


def _bill(elements: tuple[Quantities, ...], units: Units, pages: Pages) -> Block:
    length, area = units.amount_unit("m"), units.amount_unit("m2")
    headings = [f"Cracks {words.band(band, units)} ({length})" for band in elements[0].cracks]
    headings += [f"Cracks, width not measured ({length})", f"Spalls ({area})"]
    rows = [
        [
            of.element or words.NO_ELEMENT,
            *(_figure(units.amount(band.length_m, "m")) for band in of.cracks),
            _figure(units.amount(of.unmeasured_crack_m, "m")) if of.unmeasured_crack_m else "",
            _figure(units.amount(of.spall_m2, "m2")),
            pages.cite(of.remarks),
        ]
        for of in elements
    ]
    return table({"Element": 1.5, **dict.fromkeys(headings, 1), "Cautions": 0.8}, rows, headings)


def _figure(amount: float | None) -> str:
    """However little there is, it is not printed as nothing."""
    if amount is None:
        return "Not known"
    return f"<{LEAST}" if 0 < amount < LEAST else tidy(round(amount, 3))
