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
VALUES = *MEASUREMENTS, "grade"
TOTALS = "length_mm", "area_mm2"
"""These are for all the ids of a review together."""


class Review(Data):
    """It names a `defect`, or gives `kind` and `points`. Once stored, it has all three."""

    decision: Literal["confirm", "reject", "add"]
    defect: Id | None = None
    """The id of a crack, spall, sign, look-alike, unexplained thing or added defect."""
    also: tuple[Id, ...] = Field((), max_length=MOST_POINTS)
    """Further ids for which the same holds, such as the other `members` of an entry."""
    kind: DefectKind | None = None
    points: tuple[Point, ...] = Field((), max_length=MOST_POINTS)
    """A crack's centre line, a spall's outline, or the one point where something is."""
    width_mm: Size | None = None
    """At the widest place. Like each measurement here, it stands above the rig's."""
    length_mm: Size | None = None
    step_mm: float | None = Field(None, ge=0, le=1e9)
    depth_mm: Size | None = None
    across_mm: Size | None = None
    area_mm2: Size | None = None
    grade: str | None = Field(None, max_length=200)
    """One of the standard's grades, or its first word. It stands above the table's."""
    withdrawn: tuple[str, ...] = Field((), max_length=len(VALUES))
    """The measurements, or the grade, that were sent as null. The rig fills it in."""
    by: str | None = Field(None, max_length=200)
    note: str = Field("", max_length=2000)
    at: datetime | None = None

    @model_validator(mode="after")
    def _says_where(self) -> Self:
        if not self.defect and not (self.kind and self.points):
            raise ValueError("give `defect`, or both `kind` and `points`")
        return self

    @property
    def ids(self) -> tuple[str, ...]:
        return (self.defect, *self.also) if self.defect else ()
