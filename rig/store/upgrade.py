"""Opening a record of format 1, in which things had no ids. It gets the same ids each time, and keeps its grades."""

from typing import TypeVar

from rig.core.findings import Findings, Grade, Grading, Thing, Unexplained, Verdict
from rig.core.places import FROM_FORMAT_1
from rig.core.review import Review
from rig.core.scan import Scan
from rig.judge import verdict
from rig.judge.entries import worst_of
from rig.judge.grades import UNKNOWN_ELEMENT
from rig.judge.ids import sorted_out, with_ids
from rig.judge.outcome import judged
from rig.judge.reviews import by_place, with_withdrawals
from rig.judge.standards import load_table

F = TypeVar("F", bound=Findings)
NOT_COUNTED = "It was graded by the rig's own measurement, not by the reviewer's."
AS_STORED = "As graded when the scan was stored. A review or a new grading grades it afresh."


def upgraded(scan: Scan) -> Scan:
    if scan.format > 1:
        return scan
    scan = scan.model_copy(update={"element_revision": FROM_FORMAT_1})
    if scan.verdict is None:
        return scan
    # The last analysis is named first, so that its ids are the labels in the reports that were made from it.
    known: dict[str, Thing] = {}
    scan = _named(scan, known)
    earlier = [_named(analysis, known) for analysis in reversed(scan.earlier)][::-1]
    gone = [thing for thing in known.values() if thing.id not in {each.id for each in scan.things()}]

    reviews: list[Review] = []
    for review in scan.reviews:
        reviews.append(by_place(with_withdrawals(review), scan.things() + gone, reviews))
    reviewed = {each for review in reviews for each in review.ids}
    lost = sorted_out(thing for thing in gone if thing.id in reviewed)
    scan = scan.model_copy(update={"earlier": tuple(earlier), "reviews": tuple(reviews), "not_found_again": lost})
    return _with_grades_of(scan, judged(scan, reviews, Grading(), load_table(Grading().standard)))


def _named(analysis: F, known: dict[str, Thing]) -> F:
    """It adds its things to `known`."""
    suspects = [Unexplained(**dict(flag.as_suspect())) for flag in analysis.flags if not flag.confirmed]
    things = with_ids([*analysis.cracks, *analysis.spalls, *suspects], list(known.values()))
    for thing in things:
        known.setdefault(thing.id, thing)
    fault = analysis.reason if analysis.verdict is Verdict.UNUSABLE else None
    return analysis.model_copy(update={**dict(sorted_out(things)), "fault": fault})


def _with_grades_of(stored: Scan, fresh: Scan) -> Scan:
    """Opening a record must not change a grade that was reported, nor need the table that gave it."""
    counting = {each for entry in fresh.entries if entry.counts for each in entry.members}
    things = [*stored.things(), *stored.not_found_again.things()]
    grades = {thing.id: _as_stored(thing.grade) for thing in things if thing.id in counting}
    spacings = {crack.id: {"spacing_mm": crack.spacing_mm} for crack in stored.cracks}
    kept = sorted_out(
        thing.model_copy(update={"grade": grades.get(thing.id), **spacings.get(thing.id, {})})
        for thing in fresh.things()
    )

    has_grading = stored.grading.element and stored.grading.exposure
    entries = []
    for entry in fresh.entries:
        remarks = tuple(each for each in entry.remarks if not (has_grading and each == UNKNOWN_ELEMENT))
        grade = worst_of(map(grades.get, entry.members))
        if grade and entry.set_by:
            grade = verdict.qualified(grade, [NOT_COUNTED])
        entries.append(entry.model_copy(update={"grade": grade, "remarks": remarks}))
    grade = _as_stored(stored.grade)
    if grade:
        uncounted = [NOT_COUNTED] if any(entry.set_by and entry.grade for entry in entries) else []
        grade = verdict.qualified(grade, [*verdict.doubts(fresh, entries), *uncounted])
    outcome = {
        "verdict": stored.verdict,
        "reason": stored.reason,
        "entries": tuple(entries),
        "grade": grade,
        "no_grade_reason": None if has_grading else fresh.no_grade_reason,
        "actions": verdict.actions_for(fresh, entries, grade),
    }
    return fresh.model_copy(update=dict(kept) | outcome)


def _as_stored(grade: Grade | None) -> Grade | None:
    return grade.model_copy(update={"reason": AS_STORED}) if grade else None
