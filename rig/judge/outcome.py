"""The one place where anything is decided. It reads no pixels, files or clock."""

from collections.abc import Sequence
from typing import TypeVar

from rig.core.findings import Crack, Entry, Findings, Grading, Identified, Outcome, Standing, Thing
from rig.core.review import Review
from rig.core.table import Table
from rig.judge import groups, shapes, verdict
from rig.judge.entries import SPECK, entries_of, width_order
from rig.judge.grades import Grader
from rig.judge.ids import sorted_out
from rig.judge.patterns import spacings_mm
from rig.judge.pieces import FLAT_LINE, pieces_of
from rig.judge.words import Word, words_on

F = TypeVar("F", bound=Findings)


def judge(observations: Identified, reviews: Sequence[Review], grading: Grading, table: Table) -> Outcome:
    """Everything is derived after the reviews, so what a person rejects has no part in any group or grade."""
    grader, words = Grader(table, grading), words_on(reviews, observations.splits)
    grouped = [
        [_graded(piece, words.get(piece.id), grader) for piece in group]
        for group in _grouped(pieces_of(observations, reviews), observations.mm_per_px)
    ]
    pieces = {piece.id: piece for group in grouped for piece in group}
    entries = entries_of(grouped)
    own, reason = verdict.own_verdict(observations)
    standing, standing_reason = verdict.standing_verdict(observations, entries)

    defects = [entry for entry in entries if entry.counts]
    cracks = sorted((entry for entry in defects if entry.kind in ("crack", SPECK)), key=width_order, reverse=True)
    spalls = sorted((entry for entry in defects if entry.kind == "spall"), key=lambda spall: -(spall.depth_mm or 0))
    # Of equal grades the first gives its reason, so the widest crack goes first.
    by_size = sorted(entries, key=width_order, reverse=True)
    grade = verdict.frame_grade(observations, by_size, standing, grader)
    withheld = verdict.why_not_good(observations, grade, grader)
    return Outcome(
        **dict(sorted_out(_marked(thing, pieces[thing.id]) for thing in observations.things())),
        verdict=own,
        reason=reason,
        reviewed_verdict=standing if reviews else None,
        standing_verdict=standing,
        standing_reason=standing_reason,
        entries=tuple(entries),
        widest=cracks[0].id if cracks else None,
        deepest=spalls[0].id if spalls else None,
        grade=None if withheld else grade,
        no_grade_reason=withheld if grade else verdict.no_grade_reason(entries, standing, grader),
        actions=verdict.actions_for(observations, entries, grade),
    )


def judged(record: F, reviews: Sequence[Review], grading: Grading, table: Table) -> F:
    """The record with its outcome brought up to date."""
    return record.model_copy(update=dict(judge(record, reviews, grading, table)))


def _grouped(pieces: list[Entry], mm_per_px: float | None) -> list[list[Entry]]:
    """Traced lines of one standing are grouped, and those in a pattern get its spacing. The rest stay alone."""
    traced: dict[Standing | None, list[Entry]] = {}
    alone = []
    for piece in pieces:
        if piece.length_px is not None and piece.kind in ("crack", FLAT_LINE):
            traced.setdefault(piece.standing, []).append(piece)
        else:
            alone.append([piece])

    grouped = []
    for standing, some in traced.items():
        lines = [shapes.sampled(piece.lines[0], step_px=groups.STEP_PX) for piece in some]
        cracks = groups.groups_of(lines, mm_per_px)
        spacings = {}
        if standing is Standing.DEFECT:
            spacings = spacings_mm([[lines[each] for each in crack] for crack in cracks], mm_per_px)
        for number, crack in enumerate(cracks):
            grouped.append([some[each].model_copy(update={"spacing_mm": spacings.get(number)}) for each in crack])
    return grouped + alone


def _graded(piece: Entry, word: Word | None, grader: Grader) -> Entry:
    if not piece.counts:
        return piece
    given = word.value("grade") if word else None
    grade, remarks = grader.grade(piece, given), list(piece.remarks)
    if given and not (grade and grade.name == given):
        remarks.append(f"It was graded '{given}' by {piece.set_by['grade']}, under another standard.")
    if not grade:
        remarks.append(grader.why_not(piece))
    return piece.model_copy(update={"grade": grade, "remarks": tuple(remarks)})


def _marked(thing: Thing, piece: Entry) -> Thing:
    marks = {"standing": piece.standing, "review": piece.review, "grade": piece.grade}
    return thing.model_copy(update=marks | {"spacing_mm": piece.spacing_mm} if isinstance(thing, Crack) else marks)
