"""Writing a defect's row of the register."""

from collections import defaultdict
from dataclasses import dataclass

from rig.core import polylines
from rig.core.findings import Entry, Grade, Grading
from rig.core.places import Element
from rig.core.review import VALUES
from rig.judge.grades import Grader
from rig.judge.outcome import judge
from rig.judge.verdict import qualified
from rig.survey import codes
from rig.survey.frames import Frame, Sighting
from rig.survey.pins import Pins
from rig.survey.register import Register
from rig.survey.sizes import Whole
from rig.survey.states import change_of, has_looked_at, not_revisited
from rig.survey.views import Defect, Grew, InScan, Override, Past, State, Visit
from rig.survey.visits import to_compare_with

LIKE_WITH_LIKE = "Its growth compares the rig's own readings, unless a person measured it at both visits."
PARTLY_UNSCALED = "Part of it is only in a picture with no scale, and is not in these sizes. Give that one a scale."
RIGS_OWN = {"width_mm": "max_width_mm"}
"""Where an entry has another name than a review."""


@dataclass(frozen=True)
class Rows:
    """For one element, as of the last of its visits."""

    register: Register
    visits: list[Visit]
    element: Element | None
    name: str | None
    grading: Grading
    grader: Grader
    pins: Pins
    sheets: dict[Frame, int]

    def of(self, group: list[Sighting], names: list[str]) -> tuple[Defect, Whole] | None:
        """None for one that an earlier visit has already looked for, and not found."""
        by_visit: dict[int, list[Sighting]] = defaultdict(list)
        for sighting in group:
            by_visit[self.register.visit_of(sighting)].append(sighting)
        wholes = {visit: Whole(self.register, by_visit[visit]) for visit in sorted(by_visit)}
        *seen_at, last = wholes
        now, whole, growth = len(self.visits) - 1, wholes[last], None

        if last < now:
            if any(has_looked_at(whole, visit) for visit in range(last + 1, now)):
                return None
            state, since = State.NOT_FOUND if has_looked_at(whole, now) else State.NOT_LOOKED_AT, last
        elif before := [visit for visit in to_compare_with(self.visits) if visit in wholes]:
            since = before[0]
            state, growth = change_of(whole, [wholes[visit] for visit in before])
            if self._is_new_since_inspection(whole, since):
                state, growth, since = State.NEW, None, self._last_to_look(whole)
        else:
            since = self._last_to_look(whole)
            state = State.FIRST_SEEN if since < 0 else State.NEW
        earlier = {visit: wholes[visit] for visit in seen_at}
        return self._row(whole, names, state, self.visits[since] if since >= 0 else None, growth, earlier), whole

    def _last_to_look(self, whole: Whole) -> int:
        return next((visit for visit in to_compare_with(self.visits) if has_looked_at(whole, visit)), -1)

    def _is_new_since_inspection(self, whole: Whole, seen_at: int) -> bool:
        """Whether only loose scans saw it before, and the last inspection looked there in vain."""
        looked_at = self._last_to_look(whole)
        is_loose = self.visits[-1].inspection and not self.visits[seen_at].inspection
        return bool(is_loose and looked_at >= 0 and self.visits[looked_at].inspection)

    def _carried_over(self, whole: Whole, earlier: dict[int, Whole]) -> tuple[Grade | None, list[str]]:
        """Its grade, and remarks. An earlier, worse grade stands until this visit has answered it."""
        grades, remarks = [whole.grade(self.grader)], []
        is_answered = any(each.entry.review for each in whole.sightings)
        for visit, old in reversed(earlier.items()):
            label = self.visits[visit].label
            if old.words and not is_answered and (grade := old.grade(self.grader)):
                grades.append(
                    grade.model_copy(update={"reason": f"A person's word at {label} stands. Review it again."})
                )
            passed_by = list(not_revisited(old, self.register.visit_of(whole.sightings[0])))
            if not (is_answered or passed_by) and _has_halved(whole, old) and (grade := old.grade(self.grader)):
                remarks.append(f"It was over twice as wide at {label}. Check the dates, or review it if repaired.")
                grades.append(grade.model_copy(update={"reason": f"Its width at {label} stands."}))
            is_answered |= any(each.entry.review for each in old.sightings)
            for sighting, is_worst in passed_by:
                remarks.append(f"Part of it was last seen at {label}, and is not in these sizes.")
                if is_worst and sighting.entry.grade and "grade" not in whole.words:
                    reason = f"The part that earned it at {label} was not looked at."
                    grades.append(sighting.entry.grade.model_copy(update={"reason": reason}))
        own, known = grades[0], [grade for grade in grades if grade and grade.standard == self.grader.table.name]
        worst = max(known, key=lambda grade: grade.rank, default=None)
        return worst if worst and worst.rank > (own.rank if own else 0) else own, remarks

    def _row(
        self,
        whole: Whole,
        names: list[str],
        state: State,
        since: Visit | None,
        growth: Grew | None,
        earlier: dict[int, Whole],
    ) -> Defect:
        entries, kind = [each.entry for each in whole.sightings], whole.worst.entry.kind
        grade, remarks = self._carried_over(whole, earlier)
        if growth and any("width_mm" in each.words for each in (whole, *earlier.values())):
            remarks.append(LIKE_WITH_LIKE)
        if whole.is_partly_unscaled:
            remarks.append(PARTLY_UNSCALED)
            grade = grade and qualified(grade, [PARTLY_UNSCALED])
        lines_mm, loss = whole.lines_mm(), whole.said("section_loss_percent")
        frame = (whole.on_sheet or whole.sightings)[0].frame
        return Defect(
            **dict(whole.sizes),
            name=names[0],
            formerly=tuple(names[1:]),
            kind=kind,
            code=codes.code_of(kind, self.grading.element),
            element=self.name,
            element_id=self.element.id if self.element else None,
            spots=tuple(dict.fromkeys(filter(None, (each.frame.scan.place.spot for each in whole.sightings)))),
            state=state,
            since=since,
            growth=growth,
            grade=grade,
            severity=whole.said("severity") or codes.severity_of(kind, whole.sizes, loss),
            section_loss_percent=loss,
            action=whole.said("action") or codes.action_for(grade, state),
            added=all(entry.review == "add" for entry in entries),
            runs_on=whole.runs_on,
            overrides=tuple(_overrides(whole, self.grading, self.grader)),
            notes=tuple(dict.fromkeys(_note(entry) for entry in entries if entry.note)),
            remarks=tuple(dict.fromkeys([*whole.worst.entry.remarks, *self._disputes(whole), *remarks])),
            shown_best=whole.shown_best,
            sightings=tuple(InScan(scan=each.frame.id, entry=each.entry.id) for each in whole.sightings),
            history=tuple(self._past(old, visit) for visit, old in earlier.items()),
            sheet=self.sheets.get(frame),
            lines_mm=tuple(map(polylines.as_points, lines_mm)),
            closed=all(not each.is_line for each in whole.sightings) and any(entry.closed for entry in entries),
            on_drawing=self.pins.of_lines(frame, lines_mm),
        )

    def _past(self, whole: Whole, visit: int) -> Past:
        grade = whole.worst.entry.grade
        label = grade.label if grade else None
        return Past(**dict(whole.sizes), visit=self.visits[visit], grade=label, shown_best=whole.shown_best)

    def _disputes(self, whole: Whole) -> list[str]:
        rejected = (other for each in whole.sightings for _, other in self.register.rejected_as(each))
        return [f"Part of it was rejected in scan {other.frame.scan.number}." for other in rejected]


def _has_halved(now: Whole, old: Whole) -> bool:
    """Cracks breathe with the seasons, but not by half. A photo with no date, or a wrong one, may be the older."""
    now_mm, old_mm = now.sizes.max_width_mm, old.sizes.max_width_mm
    return bool(now_mm and old_mm and 2 * now_mm < old_mm - (old.sizes.max_width_uncertainty_mm or 0))


def _note(entry: Entry) -> str:
    return f"{entry.note} ({entry.by})" if entry.by else entry.note


def _overrides(whole: Whole, grading: Grading, grader: Grader) -> list[Override]:
    if not whole.words:
        return []
    own = [entry for each in whole.sightings for entry in _rigs_own(each, grading, grader)]
    overrides = []
    for what, (_, review) in whole.words.items():
        rigs_value: float | str | None
        if what == "grade":
            grades = [entry.grade for entry in own if entry.grade]
            rigs_value = max(grades, key=lambda grade: grade.rank).name if grades else None
        elif what == "severity":
            rigs_value = codes.severity_of(whole.worst.entry.kind, whole.sizes, whole.said("section_loss_percent"))
        else:
            sizes = [getattr(entry, RIGS_OWN.get(what, what)) for entry in own]
            rigs_value = max((size for size in sizes if size is not None), default=None)
        said = {"value": getattr(review, what), "by": review.by, "at": review.at, "why": review.note}
        overrides.append(Override(what=what, rigs_value=rigs_value, **said))
    return overrides


def _rigs_own(sighting: Sighting, grading: Grading, grader: Grader) -> list[Entry]:
    """As it would stand if people had said what it is, and nothing more."""
    scan = sighting.frame.scan
    bare = [review.model_copy(update=dict.fromkeys(VALUES)) for review in scan.reviews]
    entries = judge(scan, bare, grading, grader.table).entries
    return [entry for entry in entries if set(entry.members) & set(sighting.entry.members)]
