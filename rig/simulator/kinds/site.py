"""The piece of surface that a kind must show in, and the dice that it is drawn with."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from rig.core.arrays import Floats, Points
from rig.simulator.features import Place, blob, log_uniform, straight, wobble
from rig.simulator.scene import Colour, Scene


@dataclass(frozen=True)
class Site:
    random: Generator
    size_mm: tuple[float, float]
    middle_mm: Place = (0, 0)
    crack_width_mm: float | None = None
    """In place of the width that each kind of crack would draw."""

    @property
    def span_mm(self) -> float:
        return float(np.hypot(*self.size_mm))

    def between(self, low: float, high: float) -> float:
        return float(self.random.uniform(low, high))

    def sized(self, low: float, high: float) -> float:
        """Each doubling is as likely as any other."""
        return log_uniform(self.random, low, high)

    def either_way(self) -> int:
        return int(self.random.choice([-1, 1]))

    def count(self, low: int, high: int) -> range:
        return range(self.random.integers(low, high + 1))

    def place(self, reach: float = 0.3) -> Place:
        """Up to this share of the site's size from its middle."""
        x, y = self.middle_mm + self.random.uniform(-reach, reach, 2) * self.size_mm
        return x, y

    def line(self, shortest: float = 1.7, longest: float = 2.0) -> tuple[Generator, Place, float, float]:
        """What `features` needs for a line. Unless it is made shorter, it runs right across."""
        return self.random, self.place(), self.between(0, np.pi), self.span_mm * self.between(shortest, longest)

    def built_heading(self) -> float:
        """What was built is mostly level or plumb."""
        square = np.pi / 2 * self.random.integers(2) + self.random.normal(0, 0.04)
        return float(square) if self.random.random() < 0.6 else self.between(0, np.pi)

    def built_line(self) -> Points:
        return straight(self.place(), self.built_heading(), 1.8 * self.span_mm)

    def parallels(self, pitch_mm: float, heading: float) -> list[Points]:
        """Lines that cover the site."""
        offsets = np.arange(-0.55 * self.span_mm, 0.55 * self.span_mm, pitch_mm) + self.between(0, pitch_mm)
        across = np.array([-np.sin(heading), np.cos(heading)])
        return [straight(self.middle_mm, heading, 1.2 * self.span_mm, 4) + offset * across for offset in offsets]

    def outline(self, radius_mm: float, stretch: float = 1, middle: Place | None = None) -> Points:
        """A ragged blob, with about the area of a circle of this radius."""
        heading, round_mm = self.between(0, np.pi), blob(self.random, (0, 0), radius_mm, self.between(0.06, 0.2))
        round_mm *= np.exp(self.between(0.005, 0.025) * wobble(self.random, len(round_mm), 0.8))[:, None]
        turn = np.array([[np.cos(heading), np.sin(heading)], [-np.sin(heading), np.cos(heading)]])
        outline: Points = round_mm * (stretch**0.5, stretch**-0.5) @ turn + (middle or self.place(0.15))
        return outline

    def whole(self) -> Points:
        """An outline a little larger than the site."""
        corners: Points = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (0.56 * np.array(self.size_mm) + 6)
        return corners + self.middle_mm

    def swell(self, points_mm: Points, spread: float, span_mm: float) -> Floats:
        """A factor near 1 for each point of a line, which forgets itself over `span_mm`."""
        step_mm = float(np.hypot(*(points_mm[1] - points_mm[0])))
        span = min(max(0.7, span_mm / step_mm), len(points_mm) / 3)
        return np.asarray(np.exp(spread * wobble(self.random, len(points_mm), span).clip(-2.5, 2.5)))

    def near(self, colour: Colour, spread: float = 0.15) -> Colour:
        red, green, blue = (
            np.array(colour) * np.exp(self.random.normal(0, spread) + self.random.normal(0, spread / 4, 3))
        ).clip(max=0.9)
        return red, green, blue

    def any_of(self, *colours: Colour) -> Colour:
        return self.near(colours[self.random.integers(len(colours))], 0.1)


Kind = Callable[[Site, Scene], Scene]

RUST: Colour = (0.23, 0.115, 0.055)
SALT: Colour = (0.7, 0.69, 0.66)
