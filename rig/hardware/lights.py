"""The four LED arms. They latch: what is lit stays lit, even after the program has gone."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Protocol

from rig.core.lights import Light

Colour = tuple[float, float, float]
WHITE: Colour = (1, 1, 1)


class Lights(Protocol):
    def turn_on(self, arms: Collection[Light], drive: float, colour: Colour = WHITE) -> None:
        """These arms at `drive`, from 0 to 1, and the others off. Returns when the light is steady."""

    def all_off(self) -> None:
        """Safe to call in any state, any number of times."""

    def close(self) -> None: ...


@contextmanager
def lit(lights: Lights, arms: Collection[Light], drive: float, colour: Colour = WHITE) -> Iterator[None]:
    try:
        lights.turn_on(arms, drive, colour)  # Inside the try: a failure halfway can leave some arms on.
        yield
    finally:
        lights.all_off()
