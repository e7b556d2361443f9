"""The four LED arms. They latch: what is lit stays lit, even after the program has gone."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Protocol

from rig.core.lights import Light


class Lights(Protocol):
    def turn_on(self, arms: Collection[Light], drive: float) -> None:
        """These arms at `drive`, from 0 to 1, and the others off. Returns when the light is steady."""

    def all_off(self) -> None:
        """Safe to call in any state, any number of times."""


@contextmanager
def lit(lights: Lights, arms: Collection[Light], drive: float) -> Iterator[None]:
    try:
        lights.turn_on(arms, drive)  # Inside the try: a failure halfway can leave some arms on.
        yield
    finally:
        lights.all_off()
