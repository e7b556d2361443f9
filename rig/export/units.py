"""Sizes in millimetres or in inches."""

from dataclasses import dataclass
from typing import Literal

UnitName = Literal["mm", "in"]
UNITS: tuple[UnitName, ...] = "mm", "in"


@dataclass(frozen=True)
class Units:
    name: UnitName = "mm"

    @property
    def size_mm(self) -> float:
        return 25.4 if self.name == "in" else 1

    def __call__(self, value_mm: float | None, power: int = 1) -> float | None:
        return None if value_mm is None else round(value_mm / self.size_mm**power, 5)

    def figure(self, value_mm: float | None, places: int = 0, power: int = 1) -> str:
        """With so many decimals in millimetres, and more in inches."""
        if self.name == "in":
            places += 1 if places else 2
        return "" if value_mm is None else f"{self(value_mm, power):.{places}f}"

    def within(
        self, value_mm: float | None, uncertainty_mm: float | None, places: int, is_lower_bound: bool = False
    ) -> str:
        figure = self.figure(value_mm, places)
        if figure and is_lower_bound:
            return f"at least {figure}"
        return f"{figure} ± {self.figure(uncertainty_mm, places)}" if figure and uncertainty_mm is not None else figure


MILLIMETRES = Units()
