"""The one step engine, which the page and the terminal both drive. Each step is stored before it is shown."""

import hashlib
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ValidationError

from rig.calibrate.routines import ROUTINES, SETUP, STEPS, stages_of
from rig.calibrate.steps import End, Figures, Meanwhile, Request, Step
from rig.core import files
from rig.core.documents import Data, explain, read_stored, sealed
from rig.core.errors import BusyError, DamagedError, InputError, NotFoundError
from rig.station.certificates import Certificates
from rig.station.owner import HardwareOwner

log = logging.getLogger(__name__)


class Prompt(Data):
    routine: str
    """What was started: one routine, or the whole setup."""
    number: int
    """Give it back with the answer, so that a press that is sent twice counts once."""
    done: bool = False
    stages: tuple[str, ...]
    """The title of each routine that it goes through."""
    stage: int
    """The one under way, counted from 0."""
    problem: str | None = None
    """Why the last try at this step came to nothing."""
    instruction: str
    still_needed: str | None = None
    failed: bool = False
    """Whether it tells of a check that the rig has failed."""
    questions: dict[str, Any] = {}
    """JSON Schema properties, each with a title and a default."""
    figures: Figures = {}
    has_picture: bool = False
    picture_shows: str | None = None
    has_certificate: bool = False
    """Whether it has ended with one."""
    working: bool = False
    """The step has been answered, and the rig is acting on that."""


class Bookmark(Data):
    """Where a calibration has got to."""

    routine: str
    stages: tuple[str, ...]
    stage: int = 0
    number: int = 0
    problem: str | None = None
    step_kind: str = ""
    step: dict[str, Any] = {}
    rests_on: str = ""
    """A digest of the rig's name and its calibration. What was gathered under others must not be saved over these."""


@dataclass(frozen=True)
class UnderWay:
    bookmark: Bookmark
    step: Step
    request: Request
    working: bool = False

    def prompt(self) -> Prompt:
        request = self.request
        questions = request.answer.model_json_schema()["properties"]
        return _prompt(
            self.bookmark,
            problem=self.bookmark.problem,
            instruction=request.instruction,
            still_needed=request.still_needed,
            failed=request.failed,
            questions={
                name: question | {"default": request.suggested.get(name, question["default"])}
                for name, question in questions.items()
            },
            figures=request.figures,
            has_picture=request.picture is not None,
            picture_shows=request.picture.shows if request.picture else None,
            working=self.working,
        )


class Wizard:
    def __init__(self, hardware: HardwareOwner, certificates: Certificates, changed: Callable[[], object]) -> None:
        self._hardware, self._certificates, self._changed = hardware, certificates, changed
        self._file, self._lock = hardware.own_file("calibrating"), threading.RLock()
        self._under_way: UnderWay | None = None
        self._number = 0
        self._resume()

    def start(self, name: str) -> Prompt:
        """Or goes on with it, if it is under way."""
        with self._lock:
            if self._under_way and self._under_way.bookmark.routine == name:
                return self.prompt()
            bookmark = Bookmark(routine=name, stages=stages_of(name, self._hardware.calibration))
            if self._under_way:
                other = self._under_way.bookmark.routine
                title = "Setup" if other == SETUP else ROUTINES[other].title
                raise BusyError(f"{title} is under way. Go on with it, or cancel it first.")
            return self._begin_stage(bookmark, 0)

    def answer(self, number: int, values: dict[str, Any]) -> Prompt:
        with self._lock:
            present = self._present()
            bookmark, step, request = present.bookmark, present.step, present.request
            if number != bookmark.number:
                raise BusyError("That step has been answered already. Go on with the present one.")
            try:
                answer = request.answer.model_validate(request.suggested | values)
            except ValidationError as error:
                raise InputError(explain(error, request.answer)) from error
            with self._working(present):
                try:
                    work = self._hardware.start_checked(lambda: step.after(self._hardware.live_rig(), answer))
                    reached = work.result()
                except InputError as error:
                    return self._go_to(bookmark, step, problem=str(error))
                if isinstance(reached, Meanwhile):
                    self._hardware.save(reached.calibration)
                    reached = reached.step
                return (
                    self._end_stage(bookmark, reached) if isinstance(reached, End) else self._go_to(bookmark, reached)
                )

    def cancel(self) -> None:
        with self._lock:
            if self._under_way:
                self._file.unlink(missing_ok=True)
                self._hardware.end_calibrating()
                self._show(None)

    def prompt(self) -> Prompt:
        return self._present().prompt()

    def prompt_if_any(self) -> Prompt | None:
        return present.prompt() if (present := self._under_way) else None

    def picture(self) -> bytes:
        if (picture := self._present().request.picture) is None:
            raise NotFoundError("This step has no picture.")
        return picture.png

    def _present(self) -> UnderWay:
        if not (present := self._under_way):
            raise NotFoundError("No calibration is under way. Start one.")
        return present

    def _begin_stage(self, bookmark: Bookmark, stage: int) -> Prompt:
        return self._go_to(bookmark.model_copy(update={"stage": stage}), ROUTINES[bookmark.stages[stage]].first_step())

    def _end_stage(self, bookmark: Bookmark, end: End) -> Prompt:
        if end.calibration:
            self._hardware.save(end.calibration)
        if end.card_check:
            self._certificates.issue(end.card_check)
        if bookmark.stage + 1 < len(bookmark.stages):
            return self._begin_stage(bookmark, bookmark.stage + 1)
        self.cancel()
        why = self._hardware.calibration.why_no_millimetres()
        return _prompt(
            bookmark,
            done=True,
            instruction=f"{'Saved.' if end.calibration else 'Done.'} {why or ''}".strip(),
            failed=self._hardware.calibration.doubt() is not None,
            has_certificate=end.card_check is not None,
        )

    def _go_to(self, bookmark: Bookmark, step: Step, problem: str | None = None) -> Prompt:
        here = {"step_kind": type(step).__name__, "step": step.model_dump(mode="json"), "problem": problem}
        bookmark = bookmark.model_copy(update=here | {"number": self._number + 1, "rests_on": self._rests_on()})
        files.write_text(self._file, sealed(bookmark))
        self._take_up(bookmark, step)
        return self.prompt()

    def _resume(self) -> None:
        if not self._file.exists():
            return
        try:
            bookmark = read_stored(self._file, Bookmark)
            step = STEPS[bookmark.step_kind].model_validate(bookmark.step)
        except (DamagedError, KeyError, ValidationError) as error:
            log.warning("The calibration that was under way cannot be taken up, and must be started again: %s", error)
            return
        if bookmark.rests_on == self._rests_on():
            self._take_up(bookmark, step)

    def _take_up(self, bookmark: Bookmark, step: Step) -> None:
        request, self._number = step.request(self._hardware.live_rig()), bookmark.number
        self._hardware.calibrate_on(request.target)
        self._show(UnderWay(bookmark, step, request))

    def _rests_on(self) -> str:
        return hashlib.sha256((self._certificates.rig + sealed(self._hardware.calibration)).encode()).hexdigest()

    @contextmanager
    def _working(self, present: UnderWay) -> Iterator[None]:
        """If the camera or the disk fails, the step stands as it was."""
        self._show(replace(present, working=True))
        try:
            yield
        except Exception:
            self._show(present)
            raise

    def _show(self, under_way: UnderWay | None) -> None:
        self._under_way = under_way
        self._changed()


def _prompt(bookmark: Bookmark, **shown: Any) -> Prompt:
    titles = tuple(ROUTINES[name].title for name in bookmark.stages)
    return Prompt(routine=bookmark.routine, number=bookmark.number, stages=titles, stage=bookmark.stage, **shown)
