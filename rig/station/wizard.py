"""Running a calibration routine a step at a time. Only what it returns at its end is saved."""

import threading
from typing import Any

from pydantic import ValidationError

from rig.calibrate.routines import ROUTINES
from rig.calibrate.steps import End, Request, Step
from rig.core.documents import Data, explain
from rig.core.errors import BusyError, InputError, NotFoundError
from rig.station.owner import HardwareOwner


class Prompt(Data):
    routine: str
    number: int
    """Give it back with the answer, so that a press that is sent twice counts once."""
    done: bool = False
    instruction: str
    questions: dict[str, Any] = {}
    """JSON Schema properties, each with a title and a default."""
    still_needed: str | None = None
    figures: dict[str, str] = {}
    has_picture: bool = False


class Wizard:
    def __init__(self, hardware: HardwareOwner) -> None:
        self._hardware, self._lock = hardware, threading.RLock()
        self._running: tuple[str, Step] | None = None
        self._number, self._remark = 0, ""

    def start(self, name: str) -> Prompt:
        if name not in ROUTINES:
            raise NotFoundError(f"There is no routine '{name}'. Give one of {', '.join(ROUTINES)}.")
        if missing := [each for each in ROUTINES[name].rests_on if each in self._hardware.calibration.missing]:
            raise InputError(f"This rests on the {missing[0]}, which is not calibrated. Calibrate that first.")
        with self._lock:
            return self._show(name, ROUTINES[name].first_step())

    def answer(self, number: int, values: dict[str, Any]) -> Prompt:
        with self._lock:
            if number != self.prompt().number:
                raise BusyError("That step has been answered already. Ask for the present one.")
            (name, step), request = self._present(), self._request()
            try:
                answer = request.answer.model_validate(request.suggested | values)
            except ValidationError as error:
                raise InputError(explain(error, request.answer)) from error
            try:
                reached = self._hardware.start_checked(lambda: step.after(self._hardware.live_rig(), answer)).result()
            except InputError as error:
                return self._show(name, step, f"{error} ")
            return self._end(name, reached) if isinstance(reached, End) else self._show(name, reached)

    def prompt(self) -> Prompt:
        request = self._request()
        questions = request.answer.model_json_schema()["properties"]
        return Prompt(
            routine=self._present()[0],
            number=self._number,
            instruction=self._remark + request.instruction,
            questions={
                name: each | {"default": request.suggested.get(name, each["default"])}
                for name, each in questions.items()
            },
            still_needed=request.still_needed,
            figures=request.figures,
            has_picture=request.picture is not None,
        )

    def picture(self) -> bytes:
        if (picture := self._request().picture) is None:
            raise NotFoundError("This step has no picture.")
        return picture

    def cancel(self) -> None:
        with self._lock:
            if self._running:
                self._running = None
                self._hardware.lay(None)

    def _present(self) -> tuple[str, Step]:
        if not self._running:
            raise NotFoundError("No calibration is under way. Start one.")
        return self._running

    def _request(self) -> Request:
        return self._present()[1].request(self._hardware.live_rig())

    def _show(self, name: str, step: Step, remark: str = "") -> Prompt:
        self._running, self._number, self._remark = (name, step), self._number + 1, remark
        self._hardware.lay(self._request().target)
        return self.prompt()

    def _end(self, name: str, end: End) -> Prompt:
        if end.calibration:
            self._hardware.save(end.calibration)
        self.cancel()
        words = f"Saved. {self._hardware.calibration.why_no_millimetres() or ''}".strip()
        return Prompt(routine=name, number=self._number, done=True, instruction=words)
