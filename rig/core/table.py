"""A standard's grades as data. A defect gets the worst grade whose limit it passes."""

import operator
from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from rig.core.documents import Data
from rig.core.errors import InputError
from rig.core.findings import ElementType, Grading
from rig.core.observations import SignKind

Measure = Literal["crack_width", "crack_spacing", "spall_depth", "spall_across"]
TESTS = {"above": operator.gt, "at_least": operator.ge, "below": operator.lt, "at_most": operator.le}


class Limit(Data):
    measure: Measure
    grade: str
    element: ElementType | None = None
    exposures: tuple[str, ...] = ()
    above: float | None = None
    at_least: float | None = None
    below: float | None = None
    at_most: float | None = None

    @model_validator(mode="after")
    def _one_bound(self) -> Self:
        if sum(getattr(self, name) is not None for name in TESTS) != 1:
            raise ValueError(f"a limit needs exactly one of {', '.join(TESTS)}")
        return self

    @property
    def rule(self) -> tuple[str, float]:
        """The name of its test, and the bound."""
        return next((name, bound) for name in TESTS if (bound := getattr(self, name)) is not None)


class Table(Data):
    name: str
    verified: bool = False
    """Whether the values were checked against the standard's own text."""
    unit: Literal["mm", "in"]
    elements: tuple[ElementType, ...] = get_args(ElementType)
    exposures: tuple[str, ...] = ()
    """Empty if the grades do not depend on the exposure."""
    grades: tuple[str, ...] = Field(min_length=2)
    """Best first."""
    limits: tuple[Limit, ...]
    signs: dict[SignKind | Literal["hollow sound"], str] = Field(default_factory=dict)
    """The grade that each kind of sign gets, however small it is."""
    section_loss: str | None = None
    """The grade of a bar that has lost any of its section."""

    @model_validator(mode="after")
    def _names_are_declared(self) -> Self:
        for grade in (
            *(limit.grade for limit in self.limits),
            *self.signs.values(),
            *filter(None, [self.section_loss]),
        ):
            if grade not in self.grades:
                raise ValueError(f"a limit names the grade '{grade}'. Add it to `grades`")
        for limit in self.limits:
            if unknown := set(limit.exposures) - set(self.exposures):
                raise ValueError(f"a limit names the exposure '{min(unknown)}'. Add it to `exposures`")
        return self

    def grade_called(self, words: str) -> str:
        """By its whole name or its first word, in any case."""
        wanted = words.strip().casefold()
        named = [name for name in self.grades if name.casefold() == wanted]
        named = named or [name for name in self.grades if name.casefold().split()[:1] == [wanted]]
        if len(named) != 1:
            raise InputError(f"{self.name} has no grade '{words}'. Give one of {', '.join(self.grades)}.")
        return named[0]

    def takes_exposure(self, exposure: str) -> bool:
        return not self.exposures or _is_among(exposure, self.exposures)

    def can_grade(self, grading: Grading) -> bool:
        """Whether all that its limits go by is known."""
        return bool(grading.element and (not self.exposures or (grading.exposure or "").strip()))

    def check(self, grading: Grading) -> None:
        if grading.element and grading.element not in self.elements:
            raise InputError(f"{self.name} has no limits for {grading.element} concrete. Choose another standard.")
        if (grading.exposure or "").strip() and not self.takes_exposure(grading.exposure or ""):
            raise InputError(
                f"{self.name} has no exposure '{grading.exposure}'. Give one of {', '.join(self.exposures)}."
            )

    def limits_for(self, grading: Grading) -> list[Limit]:
        self.check(grading)
        if not self.can_grade(grading):
            return []
        return [
            limit
            for limit in self.limits
            if limit.element in (None, grading.element)
            and (not limit.exposures or _is_among(grading.exposure or "", limit.exposures))
        ]


def _is_among(exposure: str, exposures: tuple[str, ...]) -> bool:
    return exposure.strip().casefold() in map(str.casefold, exposures)
