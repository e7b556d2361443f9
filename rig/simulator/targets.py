"""Calibration targets, laid under the simulated rig as a technician would lay them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rig.core.arrays import Floats
from rig.core.targets import CardLine, Checkerboard, PlainSheet, Target
from rig.simulator.bench import Bench, true_view
from rig.simulator.scene import Finish, Scene

INK = 0.04
PAPER = Finish(colour=(0.8, 0.8, 0.8), mottle=0.003, grain=0.01, specks=0, roughness=0.01)


def lay(bench: Bench, target: Target | None) -> None:
    """None takes it away again."""
    pixel_mm = bench.profile.geometry.distance_mm / bench.profile.simulation.focal_px
    match target:
        case None:
            bench.place(None)
        case PlainSheet():
            bench.place(Scene(PAPER))
        case CardLine(width_mm):
            bench.place(_printed(lambda u, v: _inked(width_mm / 2 - abs(u + 0.05 * v), pixel_mm) * (abs(v) < 15)))
        case Checkerboard():
            _lay_board(bench, target, pixel_mm)


def _lay_board(bench: Bench, board: Checkerboard, pixel_mm: float) -> None:
    square_mm, sensor = board.square_mm, bench.profile.sensor
    half_mm = (np.array(board.corners) + 1) * square_mm / 2

    def ink(u: Floats, v: Floats) -> Floats:
        waves = [
            2 * _inked(np.arcsin(np.sin(np.pi * (each + half) / square_mm)) * square_mm / np.pi, pixel_mm) - 1
            for each, half in zip((u, v), half_mm, strict=True)
        ]
        pattern: Floats = (1 + waves[0] * waves[1]) / 2 * (abs(u) < half_mm[0]) * (abs(v) < half_mm[1])
        return pattern

    field_mm = np.array([sensor.width_px, sensor.height_px]) * pixel_mm
    x, y = -np.array(board.place) * (0.42 * field_mm - half_mm).clip(0)
    bench.place(_printed(ink), replace(true_view(bench.profile), tilt_deg=board.tilt_deg, shift_mm=(x, y), turn_deg=3))


def _inked(inside_mm: Floats, pixel_mm: float) -> Floats:
    """The share of a pixel that is inked, given how far inside the ink its centre is."""
    share: Floats = (inside_mm / pixel_mm + 0.5).clip(0, 1)
    return share


def _printed(ink: Callable[[Floats, Floats], Floats]) -> Scene:
    return Scene(replace(PAPER, printed=lambda u, v: 1 - (1 - INK) * ink(u, v)))
