"""What an analysis found. Points are (x, y) in the upright, undistorted image.

What was not measured is None, never 0: without a scale, that is every value in millimetres.
"""

from enum import StrEnum
from typing import Literal

from pydantic import Field

from rig.core.documents import Data

Point = tuple[float, float]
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


class Crack(Data):
    points: tuple[Point, ...]
    length_px: float
    length_mm: float | None
    width_px: float | None
    width_mm: float | None
    """The median along the crack."""
    max_width_mm: float | None
    """The widest stretch, leaving out bugholes and chips."""
    max_width_at: Point | None
    width_uncertainty_mm: float | None
    """A 95% half-interval, the scale's own included."""
    widths_px: tuple[float, ...]
    """At each of the points."""
    direction_deg: float
    """From end to end: 0 is across the image, 90 is up it."""
    spacing_mm: float | None = None
    """To the nearest crack that runs beside it."""
    relief: bool | None
    """False for a line that looks flat, such as pencil. A single photo cannot tell."""
    leaves_frame: bool
    grade: Grade | None = None
    review: Decision | None = None

    @property
    def counts(self) -> bool:
        """A person's word goes before the rig's."""
        return self.review == "confirm" if self.review else self.relief is not False


class Spall(Data):
    outline: tuple[Point, ...]
    area_px: float
    area_mm2: float | None
    across_mm: float | None
    depth_mm: float | None
    depth_uncertainty_mm: float | None
    volume_mm3: float | None
    leaves_frame: bool
    grade: Grade | None = None
    review: Decision | None = None

    @property
    def counts(self) -> bool:
        return self.review != "reject"


class Flag(Data):
    """A tile in which the classifier sees a defect."""

    box: tuple[int, int, int, int]
    """Left, top, width, height."""
    label: str
    probability: float
    confirmed: bool = False
    """Whether a traced line or a measured spall accounts for it."""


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
