"""Where a frame's millimetres come from: what a person says of its scale, and what was made of that."""

import math
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from rig.core.arrays import Points
from rig.core.documents import D, Data, checked
from rig.core.errors import InputError
from rig.core.slant import mapped

ScaleSource = Literal["rig", "card", "span", "distance", "given"]
SOURCES: dict[ScaleSource, str] = {
    "rig": "From the rig's calibration",
    "card": "From the card in the picture",
    "span": "From two points",
    "distance": "From the camera's distance",
    "given": "As given",
}
POWERS = {"mm": 1, "mm2": 2, "mm3": 3}
SHORTEST_SPAN_PX = 20
"""Two points that are nearer were tapped by mistake, or are no pixels."""


class Span(Data):
    """Two points of the upright picture, and how far apart they truly are."""

    start: tuple[float, float]
    end: tuple[float, float]
    length_mm: float = Field(gt=0)

    @model_validator(mode="after")
    def _apart(self) -> Self:
        if self.length_px < SHORTEST_SPAN_PX:
            raise ValueError(f"the two points must be at least {SHORTEST_SPAN_PX} px apart, and are best far apart")
        return self

    @property
    def length_px(self) -> float:
        return math.dist(self.start, self.end)


class GivenScale(Data):
    """One of these, or none for whatever the picture itself shows."""

    mm_per_px: float | None = None
    span: Span | None = None
    distance_mm: float | None = Field(None, gt=0)
    """From the lens to the surface, along the line of sight."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if sum(value is not None for _, value in self) > 1:
            raise ValueError("give the scale in only one way: per pixel, by two points, or by the distance")
        return self

    @classmethod
    def typed(cls, mm_per_px: float | None, span: str | None, distance_mm: float | None) -> Self:
        """From a command's options, or a form's fields."""
        return checked(cls, mm_per_px=mm_per_px, span=_span_in(span) if span else None, distance_mm=distance_mm)

    def as_recorded(self) -> dict[str, object]:
        """As fields of a scan."""
        return {f"given_{name}": value for name, value in self}


NOT_GIVEN = GivenScale()


class Scale(Data):
    source: ScaleSource
    uncertainty: float
    """A 95% half-interval, as a share of any length. It is part of each width's and depth's uncertainty."""
    slant_deg: float | None = None
    """How far off square the camera looked, if that was measured."""
    to_surface_mm: tuple[tuple[float, float, float], ...] | None = None
    """For a slanted picture of a plane, the homography from its pixels to millimetres on that plane."""

    def in_words(self) -> str:
        slant = f", {self.slant_deg:.0f}° off square" if self.slant_deg else ""
        return f"{SOURCES[self.source]}, ±{self.uncertainty:.1%}{slant}"


def flat_mm(points_px: Points, mm_per_px: float, scale: Scale | None) -> Points:
    """Where points lie on the surface, as seen square on."""
    if scale is None or scale.to_surface_mm is None:
        return points_px * mm_per_px
    return mapped(points_px, np.array(scale.to_surface_mm))


def rescaled(sizes: D, old_mm_per_px: float | None, new_mm_per_px: float | None) -> D:
    """What was measured at one scale, at a corrected one. A field's unit is the end of its name."""
    if not (old_mm_per_px and new_mm_per_px) or old_mm_per_px == new_mm_per_px:
        return sizes
    ratio, powers = new_mm_per_px / old_mm_per_px, {name: POWERS.get(name.rpartition("_")[2]) for name, _ in sizes}
    changed = {name: round(value * ratio**power, 4) for name, value in sizes if value and (power := powers[name])}
    return sizes.model_copy(update=changed)


def _span_in(text: str) -> dict[str, object]:
    """The fields of a span that is typed as X1,Y1,X2,Y2,MM."""
    try:
        x1, y1, x2, y2, length_mm = map(float, text.split(","))
    except ValueError as error:
        raise InputError(
            f"'{text}' is not two points and a length. Give X1,Y1,X2,Y2,MM, such as 120,80,1510,96,200."
        ) from error
    return {"start": (x1, y1), "end": (x2, y2), "length_mm": length_mm}
