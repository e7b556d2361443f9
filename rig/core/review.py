"""A person's word on a defect."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rig.core.documents import Data
from rig.core.observations import Point, SignKind

DefectKind = Literal["crack", "spall", SignKind, "hollow sound"]
Id = Annotated[str, Field(max_length=20)]
Size = Annotated[float, Field(gt=0, le=1e9)]
MOST_POINTS = 20_000
MEASUREMENTS = "width_mm", "length_mm", "step_mm", "depth_mm", "across_mm", "area_mm2"
VALUES = *MEASUREMENTS, "section_loss_percent", "grade", "severity", "action"
TOTALS = "length_mm", "area_mm2"
"""These are for all the ids of a review together."""


class Gauged(Data):
    """What the rig measured of a defect that a person drew."""

    mm_per_px: float | None = None
    """The scan's scale then. If that is corrected, these sizes follow it."""
    width_mm: float | None = None
    width_uncertainty_mm: float | None = None
    max_width_mm: float | None = None
    max_width_uncertainty_mm: float | None = None
    width_is_lower_bound: bool = False
    depth_mm: float | None = None
    depth_uncertainty_mm: float | None = None


class Finding(Data):
    """What a person can say of a whole defect, however many frames show it. Each value stands above the rig's."""

    width_mm: Size | None = None
    """At the widest place."""
    step_mm: float | None = Field(None, ge=0, le=1e9)
    depth_mm: Size | None = None
    across_mm: Size | None = None
    section_loss_percent: float | None = Field(None, ge=0, le=100)
    """Of a bar."""
    grade: str | None = Field(None, max_length=200)
    """One of the standard's grades, or its first word."""
    severity: int | None = Field(None, ge=1, le=5)
    """As CS 450 has it."""
    action: str | None = Field(None, max_length=2000)
    by: str | None = Field(None, max_length=200)
    note: str = Field("", max_length=2000)
    """Why."""


class Review(Finding):
    """It names a `defect`, or gives `kind` and `points`. Once stored, it has all three."""

    decision: Literal["confirm", "reject", "add"] = "confirm"
    defect: Id | None = None
    """The id of a crack, spall, sign, look-alike, unexplained thing or added defect."""
    also: tuple[Id, ...] = Field((), max_length=MOST_POINTS)
    """Further ids for which the same holds, such as the other `members` of an entry."""
    kind: DefectKind | None = None
    points: tuple[Point, ...] = Field((), max_length=MOST_POINTS)
    """A crack's centre line, a spall's outline, or the one point where something is."""
    length_mm: Size | None = None
    area_mm2: Size | None = None
    withdrawn: tuple[str, ...] = Field((), max_length=len(VALUES))
    """The values that were sent as null. The rig fills it in."""
    gauged: Gauged | None = None
    """The rig fills it in."""
    at: datetime | None = None

    @model_validator(mode="after")
    def _says_where(self) -> Self:
        if not self.defect and not (self.kind and self.points):
            raise ValueError("give `defect`, or both `kind` and `points`")
        return self

    @property
    def time_s(self) -> float:
        """To put reviews in order. One with no time goes first."""
        return self.at.timestamp() if self.at else 0

    @property
    def ids(self) -> tuple[str, ...]:
        return (self.defect, *self.also) if self.defect else ()
