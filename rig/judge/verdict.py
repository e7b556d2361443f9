"""What the frame as a whole comes to: its verdict, its grade, and what to do."""

from collections.abc import Sequence

from rig.core.findings import Action, Entry, Grade, Identified, Sign, Standing, Verdict
from rig.core.observations import SIGNS
from rig.judge.entries import worst_of
from rig.judge.grades import Grader
from rig.judge.pieces import FLAT, standing_of

WHOLE_COVERAGE = 0.9
"""From this share the frame counts as seen whole. The rest is less than scans of one surface should overlap."""
LEAST_COVERAGE = 0.5
"""Under this share, finding nothing says nothing: most of the frame was not seen."""
LEAST_BESIDE_CARD = 0.25
"""Of the frame. With less surface than this, it is a picture of the card."""
MOST_NAMED = 6
"""A sentence names so many ids, and counts the rest."""
STAINS = ("rust", "efflorescence")
"""They are listed and graded, but are no crack or spall. Until a person confirms one, it leaves the verdict alone."""
ALSO_FLAT = "There are flat lines too. Check that no crack runs in them."
ONLY_FLAT = "Only flat lines were found, such as pencil leaves. Check that no crack runs in them."


def own_verdict(seen: Identified) -> tuple[Verdict, str | None]:
    """Before anyone's review."""
    stains = [sign for sign in seen.signs if sign.kind in STAINS]
    has_defects = any(standing_of(thing) is Standing.DEFECT and thing not in stains for thing in seen.things())
    open_reasons = [thing.reason for thing in seen.unexplained]
    open_reasons += [FLAT for crack in seen.cracks if standing_of(crack) is Standing.OPEN]
    return _verdict(seen, has_defects, open_reasons, stains)


def standing_verdict(seen: Identified, entries: Sequence[Entry]) -> tuple[Verdict, str | None]:
    open_entries = sorted(_open(entries), key=lambda entry: FLAT in entry.remarks)
    open_reasons = [remark for entry in open_entries for remark in entry.remarks]
    stains = [entry for entry in entries if entry.kind in STAINS and entry.counts and not entry.review]
    return _verdict(seen, any(entry.counts and entry not in stains for entry in entries), open_reasons, stains)


def frame_grade(seen: Identified, entries: Sequence[Entry], verdict: Verdict, grader: Grader) -> Grade | None:
    """The worst of the defects' grades, qualified by all that might hide a worse one."""
    grade = worst_of(entry.grade for entry in entries)
    if grade is None and verdict is Verdict.SOUND:
        grade = grader.best()
    if grade is None:
        return None
    return qualified(grade, [*doubts(seen, entries), *could_hide(seen, grade, grader)])


def could_hide(seen: Identified, grade: Grade, grader: Grader) -> list[str]:
    """Why even the parts of the frame that were judged may be worse than this grade."""
    return [*_too_coarse(seen, grade, grader), *_not_sought(seen, grade, grader)]


def why_not_good(seen: Identified, grade: Grade | None, grader: Grader) -> str | None:
    """The best grade says that no crack passes the first limit, so it needs a picture that would have shown one."""
    if grade and grade.rank == 0 and (reasons := _too_coarse(seen, grade, grader)):
        return " ".join([f"It cannot be graded '{grade.name}'.", *reasons])
    return None


def no_grade_reason(entries: Sequence[Entry], verdict: Verdict, grader: Grader) -> str | None:
    if defects := [entry for entry in entries if entry.counts]:
        return " ".join(dict.fromkeys(remark for entry in defects for remark in entry.remarks))
    if not grader.knows_element:
        return None  # With no defect and no element, nobody is waiting for a grade.
    return grader.why_not(None) if verdict is Verdict.SOUND else "There is no grade until the whole frame is settled."


def doubts(seen: Identified, entries: Sequence[Entry]) -> list[str]:
    found = []
    if still_open := _open(entries):
        found.append(f"The grade leaves out what is still open: {_named(still_open)}.")
    if ungraded := [entry for entry in entries if entry.counts and not entry.grade]:
        found.append(f"The grade leaves out what could not be graded: {_named(ungraded)}.")
    if needs_retake(seen):
        found.append("The grade leaves out what could not be seen.")
    return found


def qualified(grade: Grade, reasons: Sequence[str]) -> Grade:
    if not reasons:
        return grade
    return grade.model_copy(update={"is_lower_bound": True, "cautions": (*reasons, *grade.cautions)})


def actions_for(seen: Identified, entries: Sequence[Entry], grade: Grade | None) -> tuple[Action, ...]:
    """To monitor is enough only if every defect is surely of the best grade, and nothing else is to be done."""
    grades = [entry.grade for entry in entries if entry.counts]
    actions = []
    if any(each is None or each.rank or each.is_lower_bound for each in grades):
        actions.append(Action.ASSESS)
    if _open(entries):
        actions.append(Action.REVIEW)
    if needs_retake(seen):
        actions.append(Action.RETAKE)
    if not actions and grade and grade.is_lower_bound:
        actions.append(Action.LOOK_CLOSER)
    if not actions and grades:
        actions.append(Action.MONITOR)
    return tuple(actions)


def _verdict(
    seen: Identified, has_defects: bool, open_reasons: list[str], stains: Sequence[Sign | Entry]
) -> tuple[Verdict, str | None]:
    if seen.fault:
        return Verdict.UNUSABLE, seen.fault
    reasons = list(dict.fromkeys(open_reasons))[:MOST_NAMED]
    if FLAT in reasons:
        reasons[reasons.index(FLAT)] = ALSO_FLAT if has_defects or len(reasons) > 1 else ONLY_FLAT
    if needs_retake(seen):
        causes = [spot.reason for spot in sorted(seen.blind_spots, key=lambda spot: -spot.share)]
        share = f"Only {_coverage(seen):.0%}" if _coverage(seen) else "None"
        reasons += [f"{share} of the frame could be judged.", *causes]

    reason = " ".join(reasons) or None
    if has_defects:
        return Verdict.DEFECTS, reason
    if not open_reasons and _coverage(seen) < LEAST_COVERAGE:
        return Verdict.UNUSABLE, reason
    if reason:
        return Verdict.REVIEW, reason
    kinds = " and ".join(dict.fromkeys(stain.kind for stain in stains))
    return Verdict.SOUND, f"There is {kinds}, though no crack or spall. Look for its source." if kinds else None


def _too_coarse(seen: Identified, grade: Grade, grader: Grader) -> list[str]:
    """If a crack too fine to show would earn a worse grade."""
    if seen.mm_per_px is None and not grade.rank:
        return ["The picture has no scale, so nobody knows how fine a crack it would show."]
    if seen.detection_limit_mm and grader.rank_of_crack(seen.detection_limit_mm) > grade.rank:
        return [f"A crack under {seen.detection_limit_mm:.2g} mm might not show, and could earn a worse grade."]
    return []


def _not_sought(seen: Identified, grade: Grade, grader: Grader) -> list[str]:
    """If a sign that nobody looked for would earn a worse grade."""
    missing = [kind for kind in SIGNS if kind not in seen.signs_sought and grader.rank_of_sign(kind) > grade.rank]
    return [f"The analysis could not look for {' or '.join(missing)}."] if missing else []


def _coverage(seen: Identified) -> float:
    """Of the surface that a card leaves in view."""
    return 1 if seen.coverage is None else seen.coverage / max(1 - seen.under_card, LEAST_BESIDE_CARD)


def needs_retake(seen: Identified) -> bool:
    return bool(seen.fault) or _coverage(seen) < WHOLE_COVERAGE


def _open(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.standing is Standing.OPEN]


def _named(entries: Sequence[Entry]) -> str:
    named = ", ".join(entry.id for entry in entries[:MOST_NAMED])
    return f"{named} and {len(entries) - MOST_NAMED} more" if len(entries) > MOST_NAMED else named
