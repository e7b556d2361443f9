"""A routine yields steps and is sent their answers. It never prints or prompts, and saves nothing."""

from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any

from rig.core.arrays import U8
from rig.core.calibration import Calibration
from rig.core.documents import Data
from rig.core.targets import Target


class Confirm(Data):
    """No question: going on is the answer."""


@dataclass(frozen=True)
class Step:
    instruction: str
    answer: type[Data] = Confirm
    """Prompts in the terminal, a form on the page."""
    suggested: dict[str, Any] = field(default_factory=dict)
    figures: dict[str, float | str] = field(default_factory=dict)
    picture: U8 | None = None
    target: Target | None = None
    """What the instruction asks to be laid under the rig. It lies there until another is named."""


Routine = Generator[Step, Any, Calibration]
