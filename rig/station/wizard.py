"""Running a calibration routine a step at a time. Only what it returns at its end is saved."""

import threading
from typing import Any

from pydantic import ValidationError

from rig.calibrate.routines import ROUTINES
from rig.calibrate.steps import Routine, Step
from rig.core.calibration import Calibration
from rig.core.documents import Data, explain
from rig.core.errors import BusyError, InputError, NotFoundError
from rig.imaging.files import encode_picture
from rig.station.owner import HardwareOwner


class Prompt(Data):
    routine: str
    number: int
    """Give it back with the answer, so that a press that is sent twice counts once."""
    done: bool = False
    instruction: str
    questions: dict[str, Any] = {}
    """JSON Schema properties, each with a title and a default."""
    figures: dict[str, float | str] = {}
    has_picture: bool = False


class Wizard:
    def __init__(self, hardware: HardwareOwner) -> None:
        self._hardware, self._lock = hardware, threading.RLock()
        self._running: tuple[str, Routine] | None = None
        self._step, self._number = Step(""), 0

    def start(self, name: str) -> Prompt:
        if name not in ROUTINES:
            raise NotFoundError(f"There is no routine '{name}'. Give one of {', '.join(ROUTINES)}.")
        with self._lock:
            self.cancel()
            self._running = name, ROUTINES[name](self._hardware.studio())
            return self._advance(None)

    def answer(self, number: int, values: dict[str, Any]) -> Prompt:
        with self._lock:
            if number != self.prompt().number:
                raise BusyError("That step has been answered already. Ask for the present one.")
            try:
                return self._advance(self._step.answer.model_validate(self._step.suggested | values))
            except ValidationError as error:
                raise InputError(explain(error, self._step.answer)) from error

    def prompt(self) -> Prompt:
        if not self._running:
            raise NotFoundError("No calibration is under way. Start one.")
        step = self._step
        questions = step.answer.model_json_schema()["properties"]
        return Prompt(
            routine=self._running[0],
            number=self._number,
            instruction=step.instruction,
            questions={
                name: each | {"default": step.suggested.get(name, each["default"])} for name, each in questions.items()
            },
            figures=step.figures,
            has_picture=step.picture is not None,
        )

    def picture(self) -> bytes:
        if not self.prompt().has_picture or self._step.picture is None:
            raise NotFoundError("This step has no picture.")
        return encode_picture(self._step.picture.copy(), ".png")

    def cancel(self) -> None:
        with self._lock:
            if self._running:
                (_, routine), self._running = self._running, None
                routine.close()
                self._hardware.lay(None)

    def _advance(self, answer: Data | None) -> Prompt:
        assert self._running
        name, routine = self._running
        # If the hardware is busy or away, this raises and the routine waits.
        sending = self._hardware.start_checked(lambda: _next_of(routine, answer))
        try:
            reached = sending.result()
        except Exception:
            self.cancel()
            raise
        if isinstance(reached, Step):
            self._step, self._number = reached, self._number + 1
            if reached.target:
                self._hardware.lay(reached.target)
            return self.prompt()
        self.cancel()
        self._hardware.save(reached)
        words = f"Saved. {reached.why_no_millimetres() or ''}".strip()
        return Prompt(routine=name, number=self._number, done=True, instruction=words)


def _next_of(routine: Routine, answer: Data | None) -> Step | Calibration:
    try:
        return routine.send(answer)
    except StopIteration as end:
        calibration: Calibration = end.value
        return calibration
