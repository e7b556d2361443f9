"""Surveying one element: its frames are laid out, and its defects named, described and counted."""

from collections.abc import Callable
from dataclasses import dataclass

from rig.core import polylines
from rig.core.findings import Action, Grade, Standing
from rig.core.inspections import SeenByEye
from rig.core.places import Element, Measures, name_key
from rig.inspection.places import missing_table
from rig.judge import verdict
from rig.judge.entries import SPECK, worst_of
from rig.judge.grades import Grader
from rig.survey.defects import Rows
from rig.survey.frames import Frame, Sighting
from rig.survey.layout import Layout
from rig.survey.pins import Pins
from rig.survey.quantities import Takeoff
from rig.survey.register import Register
from rig.survey.views import Defect, ElementSurvey, Quantities, ScanLine, SheetView, State, Visit

Namer = Callable[[list[list[Sighting]]], list[list[str]]]
ABSENT = State.NOT_FOUND, State.NOT_LOOKED_AT
REPEATS = "The surface repeats itself, so some scans fit in more than one place. Check the map against the structure."
UNSETTLED = "The grade leaves out what is still open, could not be graded, or could not be seen."


@dataclass(frozen=True)
class Surveyed:
    element: ElementSurvey
    defects: list[Defect]
    absent: list[Defect]
    quantities: Quantities


def survey_element(
    layout: Layout, visits: list[Visit], element: Element | None, name: Namer, by_eye: SeenByEye | None, of_all: bool
) -> Surveyed:
    """As of the last of the visits. With `of_all`, what that one did not look at stands as it last was."""
    frames = [frame for frame, visit in layout.visit_of.items() if visit == len(visits) - 1]
    graded = frames[-1].scan if frames or not element else element
    table = graded.table or missing_table(graded.grading)
    register, grader = Register(layout), Grader(table, graded.grading)
    shown = list(layout.visit_of) if of_all else frames
    sheets, views = _sheets(layout, shown)
    rows = Rows(
        register=register,
        visits=visits,
        element=element,
        name=element.name if element else frames[-1].scan.place.element,
        grading=graded.grading,
        grader=grader,
        pins=Pins.of(layout, element.drawings if element else ()),
        sheets=sheets,
    )
    every = [
        row
        for group, names in zip(register.groups, name(register.groups), strict=True)
        if (row := rows.of(group, names))
    ]
    gone = (State.NOT_FOUND,) if of_all else ABSENT
    defects = [defect for defect, _ in every if defect.state not in gone]
    found_now = [row for row in every if row[0].state not in ABSENT]

    scans = _scan_lines(shown, rows)
    unsettled = [frame for frame, line in zip(shown, scans, strict=True) if not line.retaken_as]
    grade, actions = _together(defects, unsettled, grader)
    unvisited = [row for row in every if row[0].state is State.NOT_LOOKED_AT]
    worse = [row.name for row, _ in unvisited if grade and (not row.grade or row.grade.rank > grade.rank)]
    if grade and worse:
        grade = verdict.qualified(grade, [f"The grade leaves out what was not looked at again: {', '.join(worse)}."])
        actions = [
            *(action for action in actions if action not in (Action.MONITOR, Action.LOOK_CLOSER)),
            Action.LOOK_CLOSER,
        ]
    survey = ElementSurvey(
        id=element.id if element else None,
        name=rows.name,
        grading=graded.grading,
        standard=graded.table.name if graded.table else None,
        measures=element.measures if element else Measures(),
        drawings=element.drawings if element else (),
        grade=grade,
        actions=tuple(actions),
        scans=tuple(scans),
        sheets=tuple(views),
        cautions=(REPEATS,) if layout.doubted.intersection(shown) else (),
    )
    absent = [defect for defect, _ in every if defect.state in gone]
    return Surveyed(survey, defects, absent, Takeoff(rows, found_now, unvisited, frames, by_eye).quantities())


def _sheets(layout: Layout, shown: list[Frame]) -> tuple[dict[Frame, int], list[SheetView]]:
    """The number of each frame's sheet, and those sheets that hold any of the frames shown."""
    corners: dict[Frame, dict[str, tuple[tuple[float, float], ...]]] = {}
    for frame in (frame for frame in shown if frame in layout.poses):
        first = layout.sheet_of[frame][0]
        corners.setdefault(first, {})[frame.id] = polylines.as_points(layout.place(frame, frame.corners_px))
    numbers = {frame: number for number, first in enumerate(corners) for frame in layout.sheet_of[first]}
    return numbers, [SheetView(frames=frames) for frames in corners.values()]


def _scan_lines(frames: list[Frame], rows: Rows) -> list[ScanLine]:
    return [
        ScanLine(
            id=frame.id,
            spot=frame.scan.place.spot,
            taken_at=frame.scan.taken_at or frame.scan.started_at,
            verdict=frame.scan.standing_verdict,
            is_photo=frame.scan.is_photo,
            simulated=frame.scan.simulated,
            pin=rows.pins.of_frame(frame),
            retaken_as=_retake(frame, frames[number + 1 :]) if verdict.needs_retake(frame.scan) else None,
            open=tuple(each.entry.id for each in frame.standing(Standing.OPEN)),
            specks=sum(len(each.entry.members) for each in frame.defects if each.entry.kind == SPECK),
        )
        for number, frame in enumerate(frames)
    ]


def _retake(frame: Frame, later: list[Frame]) -> str | None:
    """A good scan of the same spot. If the spot has no name, it is the next good one, if nothing came between."""
    spot = name_key(frame.scan.place.spot)
    for other in later:
        is_same_spot = name_key(other.scan.place.spot) == spot
        if is_same_spot and not verdict.needs_retake(other.scan) and (spot or not frame.is_usable):
            return other.id
        if not spot and other.is_usable:
            return None
    return None


def _together(defects: list[Defect], frames: list[Frame], grader: Grader) -> tuple[Grade | None, list[Action]]:
    """An element's grade is that of its worst defect, qualified by all that might hide a worse one."""
    grade = worst_of(defect.grade for defect in defects)
    if not defects and any(frame.is_usable for frame in frames):
        grade = grader.best()
    needed = {action for frame in frames for action in frame.scan.actions} & {Action.REVIEW, Action.RETAKE}
    if grade:
        hidden = [why for frame in frames if frame.is_usable for why in verdict.could_hide(frame.scan, grade, grader)]
        is_unsettled = needed or any(not defect.grade for defect in defects)
        grade = verdict.qualified(grade, [UNSETTLED, *hidden[:1]] if is_unsettled else hidden[:1])
    for defect in defects:
        if any(override.what == "action" for override in defect.overrides):
            needed.add(Action.CARRY_OUT)
        elif not defect.grade or defect.grade.rank or defect.grade.is_lower_bound or defect.growth:
            needed.add(Action.ASSESS)
    if not needed and grade and grade.is_lower_bound:
        needed.add(Action.LOOK_CLOSER)
    if not needed and defects:
        needed.add(Action.MONITOR)
    return grade, [action for action in Action if action in needed]
