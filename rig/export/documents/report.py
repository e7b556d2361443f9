"""The PDF report: its parts in order, and those that open it."""

from collections import Counter

from rig.export.documents import words
from rig.export.documents.appendix import Appendix
from rig.export.documents.pages import Block, Cell, Pages, chip, facts, heading, paragraph, table
from rig.export.documents.plates import Plates
from rig.export.documents.quantities import quantities, share_inspected
from rig.export.material import Material
from rig.export.units import Units
from rig.survey.views import Defect, State, Survey

CHANGES = State.GROWN, State.NEW, State.NOT_FOUND, State.NOT_LOOKED_AT
MOST_IN_A_FOOTER = 60


def as_pdf(material: Material, units: Units) -> bytes:
    survey, view, pages = material.survey, material.inspection, Pages(units)
    plates, appendix = Plates(material, units, pages), Appendix(material, units, pages)
    logo = plates.attached(view.logo, "The logo") if view and view.logo else None
    body = [
        *_summary(material, pages),
        *_schedule(survey, units),
        *quantities(survey.quantities, units, pages),
        *plates.drawings(),
        *_changes(material, units),
        *plates.defects(),
        *appendix.blocks(),
    ]
    opening = [facts(words.particulars(material)), *_signature(material)]
    if gaps := [*material.gaps().values(), *pages.missing]:
        opening += [heading("This report is incomplete"), *map(paragraph, gaps)]
    issue = [view.job_number or "", str(view.date), f"revision {view.revision}"] if view else []
    is_draft = view is not None and not view.issued
    return pages.pdf(
        {
            "title": words.title(material),
            "footer": [_cut(words.title(material)), words.joined(map(_cut, issue))],
            "paper": "us-letter" if units.name == "in" else "a4",
            "logo": logo,
            "warning": words.joined(["DRAFT" * is_draft, words.SIMULATED * material.is_simulated], "  ·  "),
            "blocks": [*opening, *body],
        }
    )


def _cut(text: str) -> str:
    return text if len(text) <= MOST_IN_A_FOOTER else f"{text[:MOST_IN_A_FOOTER]}…"


def _signature(material: Material) -> list[Block]:
    view, status = material.inspection, words.status(material)
    if not view:
        return [paragraph(status, "small")]
    if (why := view.issued or view.revising) and why.reason:
        status += f"\nReason for this revision: {why.reason}"
    earlier = [
        [str(each.revision), each.by, words.local(each.at), each.reason or "First issue"]
        for each in view.issues
        if each.revision < view.revision
    ]
    columns = {"Earlier revision": 1.0, "Signed by": 1.5, "Issued": 1.5, "Reason": 3}
    return [paragraph(status, "signed" if view.issued else "draft"), table(columns, earlier)]


def _summary(material: Material, pages: Pages) -> list[Block]:
    survey, view = material.survey, material.inspection
    shares = {each.element_id: share_inspected(each) for each in survey.quantities}
    counts = Counter(defect.element_id for defect in survey.defects)
    rows: list[list[Cell]] = [
        [
            element.name or words.NO_ELEMENT,
            words.joined([element.grading.element, element.grading.exposure]),
            chip(element.grade) if element.scans else "Not scanned",
            shares.get(element.id, ""),
            str(len(element.scans)),
            str(counts[element.id]),
            " ".join(element.actions),
            pages.cite([*(element.grade.cautions if element.grade else ()), *element.cautions]),
        ]
        for element in survey.elements
    ]
    columns = {"Element": 3, "Concrete": 2, "Grade": 2.7, "Inspected": 1.7, "Scans": 1.1, "Defects": 1.4}
    standards = words.joined(element.standard for element in survey.elements if element.grade)
    by = standards and f"Grades follow {standards}. An element takes that of its worst defect."
    return [
        heading("Summary"),
        *([paragraph(view.summary, "engineer")] if view and view.summary else []),
        paragraph(_in_short(material)),
        table(columns | {"Action": 3.6, "Cautions": 1.7}, rows, ["Inspected", "Scans", "Defects"]),
        paragraph(
            words.joined([by, "Cautions are listed by number near the end." * bool(pages.cautions)], " "), "small"
        ),
    ]


def _in_short(material: Material) -> str:
    defects, lines = material.survey.defects, [line for _, line in material.lines.values()]
    scans = words.counted(len(lines), "scan")
    if defects:
        grades = Counter(defect.grade.name if defect.grade else "not graded" for defect in defects)
        found = f"{words.counted(len(defects), 'defect')} in {scans}: "
        found += f"{words.joined(f'{count} {grade}' for grade, count in grades.items())}."
    else:
        verdicts = Counter(words.VERDICTS[line.verdict] for line in lines)
        found = " ".join(f"{verdict}: {words.counted(count, 'scan')}." for verdict, count in verdicts.items())
    states = Counter(defect.state for defect in (*defects, *material.survey.absent))
    if changes := words.joined(f"{states[state]} {state}" for state in CHANGES if states[state]):
        found += f" Since {_last_visit(material.survey)}: {changes}."
    if still_open := sum(len(line.open) for line in lines if not line.retaken_as):
        found += f" Still open to review: {words.counted(still_open, 'finding')}."
    return found


def _schedule(survey: Survey, units: Units) -> list[Block]:
    rows: list[list[Cell]] = [
        [
            {"is": "strong", "text": defect.name},
            words.place(defect),
            words.joined([defect.kind.capitalize(), defect.code and f"({defect.code})"], " "),
            "\n".join(words.main_sizes(defect, units)) or "Not measured",
            chip(defect.grade),
            defect.state.capitalize() if defect.since else "",
            defect.action,
        ]
        for defect in survey.defects
    ]
    columns = {"Name": 1.1, "Place": 2.7, "Kind": 2.4, "Size": 3.6, "Grade": 2.4, "Change": 1.9, "Action": 3.2}
    return [heading("Schedule of defects, most urgent first"), table(columns, rows)] if rows else []


def _last_visit(survey: Survey) -> str:
    labels = {defect.since.label for defect in (*survey.defects, *survey.absent) if defect.since}
    return labels.pop() if len(labels) == 1 else "earlier visits"


def _changes(material: Material, units: Units) -> list[Block]:
    survey = material.survey
    compared = [defect for defect in (*survey.defects, *survey.absent) if defect.since]
    if not compared:
        return []
    changed = sorted((each for each in compared if each.state in CHANGES), key=lambda each: CHANGES.index(each.state))
    visit = _last_visit(survey)
    rows = [
        [
            each.state.capitalize(),
            each.name,
            words.place(each),
            _change(material, each, units),
            each.since.label if each.since and each.since.label != visit else "",
        ]
        for each in changed
    ]
    rest = {
        "Unchanged": State.UNCHANGED,
        "Seen again, but not compared for want of a scale": State.SEEN_AGAIN,
        "In places that no earlier visit looked at": State.FIRST_SEEN,
    }
    names = {what: words.joined(each.name for each in survey.defects if each.state is rest[what]) for what in rest}
    return [
        heading(f"Changes since {visit}"),
        table({"Change": 1.5, "Name": 0.8, "Place": 2, "Detail": 5.5, "Since": 1.8}, rows),
        paragraph(" ".join(f"{what}: {listed}." for what, listed in names.items() if listed)),
    ]


def _change(material: Material, defect: Defect, units: Units) -> str:
    kind, sizes = defect.kind.capitalize(), words.main_sizes(defect, units)
    if defect.growth:
        where = words.joined(material.short[stretch.scan] for stretch in defect.growth.where)
        return f"{kind}, {words.growth(defect, units)}." + (
            where and f" The place is in scan {where}, and yellow in its picture."
        )
    if defect.state is State.NEW:
        return f"{words.joined([kind, *sizes])}."
    return f"{kind}. When last seen: {words.joined([*sizes, words.graded(defect.grade)])}."
