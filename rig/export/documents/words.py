"""How every document words a defect, so that no two of them differ."""

from collections.abc import Iterable
from datetime import datetime

from rig.core.findings import Grade, Sizes, Verdict
from rig.core.scan import Scan
from rig.export.material import Material
from rig.export.units import Units, tidy
from rig.survey.views import Band, Defect, Override

VERDICTS = {
    Verdict.SOUND: "No crack or spall seen",
    Verdict.DEFECTS: "Defects found",
    Verdict.REVIEW: "Needs a person's review",
    Verdict.UNUSABLE: "Could not be judged",
    None: "Not analysed",
}
SAID = {
    "width_mm": "Width",
    "length_mm": "Length",
    "step_mm": "Step",
    "depth_mm": "Depth",
    "across_mm": "Across",
    "area_mm2": "Area",
    "section_loss_percent": "Section loss",
    "grade": "Grade",
    "severity": "Severity",
    "action": "Action",
}
PLACES = {"width_mm": 2, "step_mm": 1, "depth_mm": 1}
NO_ELEMENT = "Unnamed element"
SIMULATED = "SIMULATED: this is not a real structure"
RUNS_ON = "It runs on beyond the scans, and may be worse there."


def joined(parts: Iterable[str | None], between: str = ", ") -> str:
    """Each once, without the empty ones."""
    return between.join(dict.fromkeys(filter(None, parts)))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def local(at: datetime) -> str:
    """A camera's time that has no zone is given none."""
    return f"{at.astimezone():%Y-%m-%d %H:%M %Z}" if at.tzinfo else f"{at:%Y-%m-%d %H:%M}"


def position(scan: Scan) -> str | None:
    """To about a metre, in the form that any map takes."""
    return None if scan.latitude_deg is None else f"GPS {scan.latitude_deg:.5f}, {scan.longitude_deg:.5f}"


def title(material: Material) -> str:
    if not material.survey.structure and len(material.lines) == 1:
        return f"Scan {next(iter(material.short.values()))}"
    return material.survey.structure or "Unnamed structure"


def status(material: Material) -> str:
    if not (view := material.inspection):
        return f"Made on {local(material.made_at)}. It is not signed: only an inspection is issued."
    if not view.issued:
        return f"DRAFT of revision {view.revision}, made on {local(material.made_at)}. It has not been signed."
    return f"Revision {view.revision}, signed and issued by {view.issued.by} on {local(view.issued.at)}."


def particulars(material: Material) -> dict[str, str]:
    if not (view := material.inspection):
        return {}
    given = {
        "Date": str(view.date),
        "Inspector": view.inspector,
        "Client": view.client,
        "Job number": view.job_number,
        "Weather": view.weather,
    }
    return {name: value for name, value in given.items() if value}


def place(defect: Defect) -> str:
    return joined([defect.element, *defect.spots]) or "Not given"


def graded(grade: Grade | None) -> str:
    return grade.label if grade else "Not graded"


def size(units: Units, value_mm: float | None, places: int = 0, power: int = 1) -> str:
    return (
        "" if value_mm is None else f"{units.figure(value_mm, places, power)} {units.name}{['', '²', '³'][power - 1]}"
    )


def width(sizes: Sizes, units: Units) -> str:
    """At the widest place, which is what a grade goes by."""
    figure = units.within(sizes.max_width_mm, sizes.max_width_uncertainty_mm, 2, sizes.width_is_lower_bound)
    return figure and f"{figure} {units.name}"


def depth(sizes: Sizes, units: Units) -> str:
    figure = units.within(sizes.depth_mm, sizes.depth_uncertainty_mm, 1, sizes.depth_is_lower_bound)
    return figure and f"{figure} {units.name}"


def main_sizes(sizes: Sizes, units: Units) -> list[str]:
    parts = {
        "wide": width(sizes, units),
        "long": size(units, sizes.length_mm),
        "deep": depth(sizes, units),
        "in area": size(units, sizes.area_mm2, power=2),
    }
    return [f"{figure} {word}" for word, figure in parts.items() if figure]


def growth(defect: Defect, units: Units) -> str:
    if not (grew := defect.growth):
        return ""
    parts = {
        "wider": size(units, grew.widened_mm, 2),
        "longer": size(units, grew.lengthened_mm),
        "larger": size(units, grew.enlarged_mm2, power=2),
        "deeper": size(units, grew.deepened_mm, 1),
        "more of its section lost": f"{grew.corroded_percent:g}%" if grew.corroded_percent else "",
    }
    return joined(f"{figure} {word}" for word, figure in parts.items() if figure)


def said(what: str, value: float | str | None, units: Units) -> str:
    """A value that a person can give."""
    if value is None or isinstance(value, str):
        return value or ""
    if what.endswith(("_mm", "_mm2")):
        return size(units, value, PLACES.get(what, 0), 2 if what == "area_mm2" else 1)
    return tidy(value, 3) + ("%" if what.endswith("_percent") else "")


def override(word: Override, units: Units) -> str:
    rigs = said(word.what, word.rigs_value, units)
    origin = joined([word.by, local(word.at) if word.at else None, word.why, rigs and f"the rig had {rigs}"], "; ")
    return f"{SAID[word.what]}: {said(word.what, word.value, units)} ({origin})"


def cautions(defect: Defect, units: Units) -> list[str]:
    every = [*defect.remarks, *(defect.grade.cautions if defect.grade else ()), *[RUNS_ON] * defect.runs_on]
    return list(dict.fromkeys(map(units.sentence, every)))


def band(of: Band, units: Units) -> str:
    low, high = (units.figure(limit_mm, 2 if units.name == "in" else 1) for limit_mm in (of.from_mm, of.to_mm))
    if not high:
        return f"{low} {units.name} and over"
    return f"{low} to {high} {units.name}" if of.from_mm else f"under {high} {units.name}"


def unverified(material: Material) -> str:
    tables = joined(scan.table.name for scan in material.scans.values() if scan.table and not scan.table.verified)
    things = "The defect codes and the CS 450 severities and extents"
    things += f", and our table of {tables}," if tables else ""
    return (
        "The rig has not been tried on real hardware: its accuracy was measured on simulated scenes and public"
        f" photographs. {things} are unverified against the standards' own texts."
    )
