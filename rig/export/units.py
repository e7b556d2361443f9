"""Sizes in millimetres or in inches."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

UnitName = Literal["mm", "in"]
UNITS: tuple[UnitName, ...] = "mm", "in"
FOOT_M = 0.3048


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

    def amount(self, value: float | None, unit: str) -> float | None:
        """Of an element, given in `m`, `m2` or `each`. With inches go feet."""
        power = {"m": 1, "m2": 2}.get(unit, 0) if self.name == "in" else 0
        return None if value is None else round(value / FOOT_M**power, 6)

    def amount_unit(self, unit: str) -> str:
        return ({"m": "ft", "m2": "ft²"} if self.name == "in" else {"m2": "m²"}).get(unit, unit)

    def sentence(self, words: str) -> str:
        """One of the rig's own, which speak in millimetres. Never give it what a person wrote."""
        if self.name == "mm":
            return words
        words = re.sub(r"(?<=\d in) \([\d.]+ mm\)", "", words)
        return re.sub(r"(\d+(?:\.\d+)?) mm\b", lambda size: f"{tidy(float(size[1]) / self.size_mm, 4)} in", words)

    def bar(self, most_mm: float) -> tuple[float, str]:
        """The longest round length for a scale bar, in millimetres and in words."""
        sizes = {"mm": 1, "m": 1000} if self.name == "mm" else {"in": self.size_mm, "ft": 1000 * FOOT_M}
        unit = max(sizes, key=lambda name: sizes[name] if sizes[name] <= most_mm else 0)
        lengths = (step * 10.0**power for power in range(-3, 7) for step in (1, 2, 5))
        length = max((each for each in lengths if each * sizes[unit] <= most_mm), default=0.001)
        return length * sizes[unit], f"{tidy(length)} {unit}"


def tidy(value: float, digits: int = 10) -> str:
    """To so many significant digits, and never with an exponent."""
    return np.format_float_positional(value, digits, fractional=False, trim="-")


MILLIMETRES = Units()
