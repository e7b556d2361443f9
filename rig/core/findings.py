"""What an analysis found. Points are (x, y) in the upright, undistorted image.

What was not measured is None, never 0: without a scale, that is every value in millimetres.
"""

from enum import StrEnum
from typing import Literal

from pydantic import Field

from rig.core.documents import Data
from rig.core.observations import Flag, MeasuredCrack, MeasuredSpall

Decision = Literal["confirm", "reject"]
Element = Literal["reinforced", "prestressed"]


class Verdict(StrEnum):
    SOUND = "sound"
    DEFECTS = "defects"
    REVIEW = "review"
    UNUSABLE = "unusable"


class Grading(Data):
    """How to grade. Nothing is graded until both `element` and `exposure` are known."""

    standard: str = Field("aashto", max_length=100)
    element: Element | None = None
    exposure: str | None = Field(None, max_length=100)


class Grade(Data):
    standard: str
    name: str
    rank: int
    """0 for the table's best grade, and up from there."""
    cautions: tuple[str, ...] = ()


class Crack(MeasuredCrack):
    spacing_mm: float | None = None
    """To the nearest crack that runs beside it."""
    grade: Grade | None = None
    review: Decision | None = None

    @property
    def counts(self) -> bool:
        """A person's word goes before the rig's."""
        return self.review == "confirm" if self.review else self.relief is not False


class Spall(MeasuredSpall):
    grade: Grade | None = None
    review: Decision | None = None

    @property
    def counts(self) -> bool:
        return self.review != "reject"


class Findings(Data):
    width_px: int | None = None
    height_px: int | None = None
    mm_per_px: float | None = None
    verdict: Verdict | None = None
    reason: str | None = None
    """Why the verdict is `unusable` or `review`, and what to do."""
    notes: tuple[str, ...] = ()
    """How the rig stood, and why millimetres are withheld if they are."""
    cracks: tuple[Crack, ...] = ()
    spalls: tuple[Spall, ...] = ()
    flags: tuple[Flag, ...] = ()
    grade: Grade | None = None
    """The worst of the defects' grades."""
    simulated: bool = False
    models: dict[str, str] = Field(default_factory=dict)
    """The SHA-256 of each model that was used."""
    software: str | None = None

    @property
    def real_cracks(self) -> list[Crack]:
        return [crack for crack in self.cracks if crack.counts]

    @property
    def real_spalls(self) -> list[Spall]:
        return [spall for spall in self.spalls if spall.counts]
