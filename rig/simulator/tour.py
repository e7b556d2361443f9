"""Where the simulated rig stands for each scan: on new concrete, along a long crack, or back where it has been."""

from dataclasses import dataclass, replace

import numpy as np

from rig.simulator.ageing import STRIDE, WALL_STEPS, aged, wall
from rig.simulator.invent import any_scene
from rig.simulator.scene import Scene
from rig.simulator.view import View

MISPLACED = 0.04
"""Of the frame's size. Nobody sets a rig down twice in just the same place."""
MISTURNED_DEG = 4


@dataclass(frozen=True)
class Stop:
    number: int
    """Of the piece of concrete, or of the step along the walls."""
    is_on_wall: bool = False


class Tour:
    """Each move says where the next scan is, so making one twice is the same as making it once."""

    def __init__(self, seed: int, size_mm: tuple[float, float]) -> None:
        self._seed, self._size_mm = seed, size_mm
        self.scans = 0
        self.scanned: list[Stop] = []
        self._years = self._years_at_last_scan = 0
        self._stop, self._ahead = Stop(0), list[Stop]()

    def to_new_concrete(self) -> None:
        self._go([Stop(self.scans)], self._years_at_last_scan)

    def along_the_crack(self) -> None:
        steps = sum(stop.is_on_wall for stop in self.scanned)
        self._go([Stop(steps, is_on_wall=True)], self._years_at_last_scan)

    def back_a_year_later(self) -> None:
        self._go(self.scanned, self._years_at_last_scan + 1)

    def go_on(self) -> None:
        """After a scan it goes on as it was going. At the end of the places that it went back to is new concrete."""
        self.scans, self._years_at_last_scan = self.scans + 1, self._years
        if is_first_visit := self._stop not in self.scanned:
            self.scanned.append(self._stop)
        if self._ahead:
            self._go(self._ahead, self._years)
        elif is_first_visit and self._stop.is_on_wall:
            self.along_the_crack()
        else:
            self.to_new_concrete()

    def scene(self) -> Scene:
        number = self._stop.number
        if self._stop.is_on_wall:
            return wall(np.random.default_rng([self._seed, number // WALL_STEPS, 2]), self._size_mm, self._years)
        random = np.random.default_rng([self._seed, number])
        years = 0 if number % 3 == 1 else self._years  # Not all concrete gets worse.
        return aged(any_scene(random, self._size_mm), random, self._size_mm, years)

    def view(self, upright: View) -> View:
        stop = self._stop
        along_mm = stop.number % WALL_STEPS * STRIDE * self._size_mm[0] if stop.is_on_wall else 0
        if stop not in self.scanned:
            return replace(upright, shift_mm=(along_mm, 0)) if along_mm else upright
        x, y, turn = np.random.default_rng([self._seed, self.scans, 3]).uniform(-1, 1, 3).tolist()
        shift_mm = along_mm + x * MISPLACED * self._size_mm[0], y * MISPLACED * self._size_mm[1]
        return replace(upright, shift_mm=shift_mm, turn_deg=turn * MISTURNED_DEG)

    def _go(self, stops: list[Stop], years: int) -> None:
        (self._stop, *self._ahead), self._years = stops, years
