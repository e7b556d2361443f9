"""Running a calibration routine a step at a time. Only what it returns at its end is saved."""

import threading
from typing import Any

from pydantic import ValidationError

from rig.calibrate.routines import ROUTINES
from rig.calibrate.steps import Routine, Step
from rig.calibrate.studio import Studio
from rig.core.documents import Data, explain
from rig.core.errors import BusyError, InputError, NotFoundError
from rig.imaging.files import encode_picture
from rig.station.apparatus import Apparatus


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
    def __init__(self, apparatus: Apparatus) -> None:
        self._apparatus, self._lock = apparatus, threading.RLock()
        self._running: tuple[str, Routine, Studio] | None = None
        self._step, self._number = Step(""), 0

    def start(self, name: str) -> Prompt:
        if name not in ROUTINES:
            raise NotFoundError(f"There is no routine '{name}'. Give one of {', '.join(ROUTINES)}.")
        with self._lock:
            self.cancel()
            studio = self._apparatus.studio()
            self._running = name, ROUTINES[name](studio), studio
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
                (_, routine, studio), self._running = self._running, None
                routine.close()
                if studio.stagehand:
                    studio.stagehand.clear()

    def _advance(self, answer: Data | None) -> Prompt:
        assert self._running
        name, routine, _ = self._running
        with self._apparatus.lent():
            try:
                self._step, self._number = routine.send(answer), self._number + 1
            except StopIteration as end:
                self.cancel()
                self._apparatus.save(end.value)
                return Prompt(
                    routine=name,
                    number=self._number,
                    done=True,
                    instruction=f"Saved. {end.value.why_no_millimetres() or ''}".strip(),
                )
            except Exception:
                self.cancel()
                raise
        return self.prompt()
