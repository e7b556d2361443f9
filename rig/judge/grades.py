"""Applying a table to one defect, with the limit that set its grade and every reason to be careful of it."""

from dataclasses import dataclass
from typing import NamedTuple

from rig.core.findings import Entry, Grade, Grading
from rig.core.observations import REBAR
from rig.core.table import TESTS, Measure, Table

MM_PER_INCH = 25.4
PLACES = 9
"""Values are rounded to so many decimals, so that 0.3048 mm is exactly 0.012 in."""
ACROSS_UNCERTAINTY_MM = 2
"""A spall's rim fades into the surface over about this much."""
NAMES: dict[Measure, str] = {
    "crack_width": "widest width",
    "crack_spacing": "pattern's spacing",
    "spall_depth": "depth",
    "spall_across": "size across",
}
IN_A_REVIEW: dict[Measure, str] = {"crack_width": "width_mm", "spall_depth": "depth_mm", "spall_across": "across_mm"}
TEST_WORDS = {"above": "above", "at_least": "at or above", "below": "below", "at_most": "at or below"}
SIGN_CAUTIONS = {
    "exposed rebar": "Only a person can measure how much section the bar has lost.",
    "rust": "Rust from a fixing or from steelwork above is no defect of the concrete: if so, grade it yourself.",
    "efflorescence": "A picture does not show how thick the lime has built up.",
}
LEAVES_FRAME = "It leaves the frame, and may be worse beyond."
UNKNOWN_ELEMENT = "For a grade, give the element's type, and its exposure if the standard goes by that."


class Reading(NamedTuple):
    value_mm: float
    uncertainty_mm: float = 0
    is_lower_bound: bool = False


@dataclass(frozen=True)
class Rule:
    """One of the limits that hold for the element."""

    measure: Measure
    test: str
    bound_mm: float
    bound: str
    """In the table's own unit."""
    rank: int

    def passed_by(self, value_mm: float) -> bool:
        return bool(TESTS[self.test](round(max(0, value_mm), PLACES), self.bound_mm))


class Grader:
    def __init__(self, table: Table, grading: Grading) -> None:
        self.table, self._rules = table, []
        self.knows_element = table.can_grade(grading)
        self._sign_ranks: dict[str, int] = {}
        if self.knows_element:
            self._sign_ranks = {kind: table.grades.index(grade) for kind, grade in table.signs.items()}
        for limit in table.limits_for(grading):
            test, bound = limit.rule
            bound_mm = round(bound * MM_PER_INCH, PLACES) if table.unit == "in" else bound
            size = f"{bound:g} in ({bound_mm:.4g} mm)" if table.unit == "in" else f"{bound:g} mm"
            self._rules.append(Rule(limit.measure, test, bound_mm, size, table.grades.index(limit.grade)))

    def grade(self, defect: Entry, given: str | None) -> Grade | None:
        """`given` is a person's grade, which stands if the table has it."""
        if given in self.table.grades:
            reason = f"Set by {defect.set_by['grade']}."
            return Grade(standard=self.table.name, name=given, rank=self.table.grades.index(given), reason=reason)
        if defect.section_loss_percent and self.table.section_loss and self.knows_element:
            reason = f"A bar has lost {defect.section_loss_percent:g}% of its section."
            reason += f" Measured by {defect.set_by['section_loss_percent']}."
            return self._grade(self.table.grades.index(self.table.section_loss), reason, [], is_lower_bound=False)
        if defect.kind in self._sign_ranks:
            is_settled = defect.kind not in SIGN_CAUTIONS or defect.section_loss_percent is not None
            cautions = [] if is_settled else [SIGN_CAUTIONS[defect.kind]]
            reason, may_be_worse = f"Any {defect.kind} gets this grade.", defect.kind == REBAR and not is_settled
            return self._grade(self._sign_ranks[defect.kind], reason, cautions, may_be_worse)
        readings = _readings(defect)
        rules = [rule for rule in self._rules if rule.measure in readings]
        if not rules:
            return None

        def passed(lean: int) -> list[Rule]:
            """With every value at the low end of its uncertainty, at the middle, or at the high end."""
            values = {measure: each.value_mm + lean * each.uncertainty_mm for measure, each in readings.items()}
            return [rule for rule in rules if rule.passed_by(values[rule.measure])]

        low, rank, high = (max((rule.rank for rule in passed(lean)), default=0) for lean in (-1, 0, 1))
        rule = max(passed(0), key=lambda rule: rule.rank) if rank else min(rules, key=lambda rule: rule.rank)
        reason = _reason(rule, readings[rule.measure])
        if author := defect.set_by.get(IN_A_REVIEW.get(rule.measure, "")):
            reason += f" Measured by {author}."

        bounds = {rule.measure for rule in rules if rule.rank > rank and readings[rule.measure].is_lower_bound}
        cautions = [
            f"The {NAMES[measure]} is {'only a lower bound' if readings[measure].value_mm else 'not known'}."
            for measure in sorted(bounds)
        ]
        if low != high:
            best, worst = (self.table.grades[each] for each in sorted((low, high)))
            cautions.append(f"Within its uncertainty it is anything from '{best}' to '{worst}'.")
        if defect.leaves_frame:
            cautions.append(LEAVES_FRAME)
        return self._grade(rank, reason, cautions, is_lower_bound=bool(bounds))

    def best(self) -> Grade | None:
        """For a frame with no defect."""
        return self._grade(0, "No crack or spall stands.", [], is_lower_bound=False) if self._rules else None

    def why_not(self, defect: Entry | None) -> str:
        """Why a defect, or a frame with none, has no grade."""
        if not self.knows_element:
            return UNKNOWN_ELEMENT
        if defect is None:
            return f"{self.table.name} has no limit for this element."
        if not any(rule.measure.startswith(f"{defect.kind}_") for rule in self._rules):
            kind = f"a {defect.kind}" if defect.kind in ("crack", "spall") else defect.kind
            return f"{self.table.name} has no limit for {kind} in our table."
        return f"The {defect.kind} has no width in millimetres to grade."

    def rank_of_sign(self, kind: str) -> int:
        return self._sign_ranks.get(kind, 0)

    def rank_of_crack(self, width_mm: float) -> int:
        widths = [rule for rule in self._rules if rule.measure == "crack_width"]
        return max((rule.rank for rule in widths if rule.passed_by(width_mm)), default=0)

    def _grade(self, rank: int, reason: str, cautions: list[str], is_lower_bound: bool) -> Grade:
        table = self.table
        if not table.verified:
            cautions = [*cautions, f"Our table of {table.name} is unverified against the standard's own text."]
        return Grade(
            standard=table.name,
            name=table.grades[rank],
            rank=rank,
            reason=reason,
            is_lower_bound=is_lower_bound,
            cautions=tuple(cautions),
        )


def _readings(defect: Entry) -> dict[Measure, Reading]:
    readings: dict[Measure, Reading] = {}
    if defect.kind == "crack" and defect.max_width_mm is not None:
        # Standards go by the widest place at the surface.
        uncertainty_mm = defect.max_width_uncertainty_mm or 0
        readings["crack_width"] = Reading(defect.max_width_mm, uncertainty_mm, defect.width_is_lower_bound)
        if defect.spacing_mm is not None:
            readings["crack_spacing"] = Reading(defect.spacing_mm)
    if defect.kind == "spall":
        is_bound = defect.depth_is_lower_bound or defect.depth_mm is None
        readings["spall_depth"] = Reading(defect.depth_mm or 0, defect.depth_uncertainty_mm or 0, is_bound)
        if defect.across_mm is not None:
            readings["spall_across"] = Reading(defect.across_mm, ACROSS_UNCERTAINTY_MM)
    return readings


def _reason(rule: Rule, reading: Reading) -> str:
    if not rule.bound_mm and rule.passed_by(reading.value_mm):
        return f"Any {rule.measure.partition('_')[0]} gets this grade, or a worse one."
    value_mm = round(reading.value_mm, 3 if rule.measure == "crack_width" else 1)
    measured = f"The {NAMES[rule.measure]}, {'at least ' if reading.is_lower_bound else ''}{value_mm:g} mm,"
    if rule.passed_by(reading.value_mm):
        return f"{measured} is {TEST_WORDS[rule.test]} the limit of {rule.bound}."
    if reading.is_lower_bound:
        return f"{measured} may or may not be under the first limit, {rule.bound}."
    if round(reading.value_mm, PLACES) == rule.bound_mm:
        return f"{measured} is just at the first limit, {rule.bound}."
    return f"{measured} is {'under' if reading.value_mm < rule.bound_mm else 'over'} the first limit, {rule.bound}."
