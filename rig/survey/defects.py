"""Writing a defect's row of the register."""

from collections import defaultdict
from dataclasses import dataclass

from rig.core import polylines
from rig.core.findings import Entry, Grading
from rig.core.places import Element
from rig.core.review import VALUES
from rig.judge.grades import Grader
from rig.judge.outcome import judge
from rig.survey import codes
from rig.survey.frames import Frame, Sighting
from rig.survey.pins import Pins
from rig.survey.register import Register
from rig.survey.sizes import Whole
from rig.survey.states import change_of, has_looked_at
from rig.survey.views import Defect, Grew, InScan, Override, Past, State, Visit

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
        elif seen_at:
            since = seen_at[-1]
            state, growth = change_of(whole, wholes[since])
        else:
            since = next((visit for visit in reversed(range(now)) if has_looked_at(whole, visit)), -1)
            state = State.FIRST_SEEN if since < 0 else State.NEW
        history = [self._past(wholes[visit], visit) for visit in seen_at]
        return self._row(whole, names, state, self.visits[since] if since >= 0 else None, growth, history), whole

    def _row(
        self, whole: Whole, names: list[str], state: State, since: Visit | None, growth: Grew | None, past: list[Past]
    ) -> Defect:
        entries, kind = [each.entry for each in whole.sightings], whole.worst.entry.kind
        grade, lines_mm, loss = whole.grade(self.grader), whole.lines_mm(), whole.said("section_loss_percent")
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
            remarks=tuple(dict.fromkeys([*whole.worst.entry.remarks, *self._disputes(whole)])),
            shown_best=whole.shown_best,
            sightings=tuple(InScan(scan=each.frame.id, entry=each.entry.id) for each in whole.sightings),
            history=tuple(past),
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
