"""Applying a table to findings, with every reason to be careful of the result."""

from typing import TypeVar

from rig.core.findings import Crack, Findings, Grade, Grading, Spall, Verdict
from rig.grade.table import Limit, Measure, Table

F = TypeVar("F", bound=Findings)
Readings = dict[Measure, tuple[float | None, float | None]]
"""Each measure's value and uncertainty, in millimetres."""


def graded(findings: F, table: Table, grading: Grading) -> F:
    limits = table.limits_for(grading)

    def grade(defect: Crack | Spall) -> Grade | None:
        return _grade(table, limits, _readings(defect), defect.leaves_frame)

    cracks = tuple(crack.model_copy(update={"grade": grade(crack)}) for crack in findings.cracks)
    spalls = tuple(spall.model_copy(update={"grade": grade(spall)}) for spall in findings.spalls)
    grades = [each for each in [crack.grade for crack in cracks] + [spall.grade for spall in spalls] if each]
    worst = max(grades, key=lambda grade: grade.rank, default=None)
    if limits and findings.verdict is Verdict.SOUND:
        worst = Grade(standard=table.name, name=table.grades[0], rank=0, cautions=_of_table(table))
    elif worst and len(grades) < len(findings.real_cracks) + len(findings.real_spalls):
        worst = worst.model_copy(
            update={"cautions": (*worst.cautions, f"{table.name} does not grade every defect here.")}
        )
    return findings.model_copy(update={"cracks": cracks, "spalls": spalls, "grade": worst})


def _readings(defect: Crack | Spall) -> Readings:
    if not defect.counts:
        return {}
    if isinstance(defect, Spall):
        return {"spall_depth": (defect.depth_mm, defect.depth_uncertainty_mm), "spall_across": (defect.across_mm, 2)}
    # Standards go by the widest place at the surface.
    return {"crack_width": (defect.max_width_mm, defect.width_uncertainty_mm), "crack_spacing": (defect.spacing_mm, 0)}


def _grade(table: Table, limits: list[Limit], readings: Readings, leaves_frame: bool) -> Grade | None:
    known = {measure: (value, doubt or 0) for measure, (value, doubt) in readings.items() if value is not None}
    limits = [limit for limit in limits if limit.measure in known]
    if not limits:
        return None
    mm_per_unit = 25.4 if table.unit == "in" else 1

    def rank(lean: int) -> int:
        values = {measure: max(0, value + lean * doubt) / mm_per_unit for measure, (value, doubt) in known.items()}
        passed = [limit.grade for limit in limits if limit.passed_by(round(values[limit.measure], 9))]
        return max(map(table.grades.index, passed), default=0)

    best, worst = sorted([rank(-1), rank(1)])
    cautions = [f"Within its uncertainty it is anything from '{table.grades[best]}' to '{table.grades[worst]}'."] * (
        best != worst
    )
    cautions += ["It leaves the frame, and may be worse beyond."] * leaves_frame
    return Grade(standard=table.name, name=table.grades[rank(0)], rank=rank(0), cautions=(*cautions, *_of_table(table)))


def _of_table(table: Table) -> tuple[str, ...]:
    return () if table.verified else (f"Our table of {table.name} is unverified against the standard's own text.",)
