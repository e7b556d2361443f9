"""Calibration targets, laid under the simulated rig as a technician would lay them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rig.core.arrays import Floats
from rig.simulator.bench import Bench, true_view
from rig.simulator.scene import Finish, Scene

INK = 0.04
PAPER = Finish(colour=(0.8, 0.8, 0.8), mottle=0.003, grain=0.01, specks=0, roughness=0.01)


class Stagehand:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._pixel_mm = bench.profile.geometry.distance_mm / bench.profile.simulation.focal_px
        self._field_mm = np.array([bench.profile.sensor.width_px, bench.profile.sensor.height_px]) * self._pixel_mm

    def clear(self) -> None:
        self._bench.place(None)

    def sheet(self) -> None:
        self._bench.place(Scene(PAPER))

    def card(self, width_mm: float) -> None:
        self._bench.place(self._printed(lambda u, v: self._edge(width_mm / 2 - abs(u + 0.05 * v)) * (abs(v) < 15)))

    def board(
        self, corners: tuple[int, int], square_mm: float, place: tuple[float, float], tilt_deg: tuple[float, float]
    ) -> None:
        """`place` runs from -1 to 1 across the room that the board has in the frame."""
        half_mm = (np.array(corners) + 1) * square_mm / 2

        def ink(u: Floats, v: Floats) -> Floats:
            waves = [
                2 * self._edge(np.arcsin(np.sin(np.pi * (each + half) / square_mm)) * square_mm / np.pi) - 1
                for each, half in zip((u, v), half_mm, strict=True)
            ]
            pattern: Floats = (1 + waves[0] * waves[1]) / 2 * (abs(u) < half_mm[0]) * (abs(v) < half_mm[1])
            return pattern

        x, y = -np.array(place) * (0.42 * self._field_mm - half_mm).clip(0)
        view = replace(true_view(self._bench.profile), tilt_deg=tilt_deg, shift_mm=(x, y), turn_deg=3)
        self._bench.place(self._printed(ink), view)

    def _edge(self, inside_mm: Floats) -> Floats:
        """The share of a pixel that is inked, given how far inside the ink its centre is."""
        share: Floats = (inside_mm / self._pixel_mm + 0.5).clip(0, 1)
        return share

    def _printed(self, ink: Callable[[Floats, Floats], Floats]) -> Scene:
        return Scene(replace(PAPER, printed=lambda u, v: 1 - (1 - INK) * ink(u, v)))
