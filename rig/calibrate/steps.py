"""A routine is a chain of steps. Each is plain data that holds all that was gathered so far, so it can be put away and
taken up again. A step never prints or prompts, and saves nothing.
"""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any

from rig.calibrate.card_check import CardCheck
from rig.calibrate.live_rig import LiveRig
from rig.core.calibration import Calibration
from rig.core.documents import Data
from rig.core.targets import Target

Figures = dict[str, str]
"""Values with their units, by the names that a technician reads."""


class Confirm(Data):
    """No question: going on is the answer."""


@dataclass(frozen=True)
class Picture:
    png: bytes
    shows: str


@dataclass(frozen=True)
class Request:
    """What a step asks of the technician."""

    instruction: str
    answer: type[Data] = Confirm
    """Prompts in the terminal, a form on the page."""
    suggested: dict[str, Any] = field(default_factory=dict)
    figures: Figures = field(default_factory=dict)
    still_needed: str | None = None
    failed: bool = False
    """Whether it reports a check that the rig has failed."""
    picture: Picture | None = None
    target: Target | None = None
    """What the instruction asks to be laid under the rig."""


@dataclass(frozen=True)
class End:
    calibration: Calibration | None = None
    """To be saved, if the routine has changed it."""
    card_check: CardCheck | None = None
    """To be certified."""


@dataclass(frozen=True)
class Meanwhile:
    """The routine goes on, but has learnt something against the calibration that cancelling must not erase."""

    calibration: Calibration
    """To be saved at once."""
    step: "Step"


class Step(Data):
    @abstractmethod
    def request(self, rig: LiveRig) -> Request:
        """It does not use the camera or the lights."""

    @abstractmethod
    def after(self, rig: LiveRig, answer: Any) -> "Step | Meanwhile | End":
        """What follows. If it raises an InputError, this step stands, and the technician is told why."""


class Save(Step):
    """The last step of most routines."""

    question: str
    figures: Figures
    calibration: Calibration
    failed: bool = False

    def request(self, rig: LiveRig) -> Request:
        return Request(self.question, figures=self.figures, failed=self.failed)

    def after(self, rig: LiveRig, answer: Confirm) -> End:
        return End(self.calibration)
