"""Calibration targets, laid under the simulated rig as a technician would lay them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rig.core.arrays import Floats
from rig.core.card import A4, POCKET
from rig.core.targets import CardLine, Checkerboard, CrackCard, PlainSheet, Target
from rig.simulator.bench import Bench, true_view
from rig.simulator.card import ink_of
from rig.simulator.scene import Finish, Scene

INK = 0.04
BOARD_REACH, CARD_REACH = 0.42, np.array([0.47, 0.43])
"""From the middle, as a share of the field. A tilted board needs a margin, and so do the ends of lines."""
ASKEW = 0.05
"""In radians. Nothing is laid quite square to the pixels."""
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
            bench.place(_printed(lambda u, v: _inked(width_mm / 2 - abs(u + ASKEW * v), pixel_mm) * (abs(v) < 15)))
        case Checkerboard():
            _lay_board(bench, target, pixel_mm)
        case CrackCard(place):
            _lay_card(bench, place, pixel_mm)


def _lay_board(bench: Bench, board: Checkerboard, pixel_mm: float) -> None:
    square_mm = board.square_mm
    half_mm = (np.array(board.corners) + 1) * square_mm / 2

    def ink(u: Floats, v: Floats) -> Floats:
        waves = [
            2 * _inked(np.arcsin(np.sin(np.pi * (each + half) / square_mm)) * square_mm / np.pi, pixel_mm) - 1
            for each, half in zip((u, v), half_mm, strict=True)
        ]
        pattern: Floats = (1 + waves[0] * waves[1]) / 2 * (abs(u) < half_mm[0]) * (abs(v) < half_mm[1])
        return pattern

    x, y = -np.array(board.place) * (BOARD_REACH * _field_mm(bench, pixel_mm) - half_mm).clip(0)
    bench.place(_printed(ink), replace(true_view(bench.profile), tilt_deg=board.tilt_deg, shift_mm=(x, y), turn_deg=3))


def _lay_card(bench: Bench, place: tuple[float, float], pixel_mm: float) -> None:
    """The larger card, if it fits. Its lines are in its upper half, so it is turned about for the lower corners."""
    field_mm = _field_mm(bench, pixel_mm)
    card = A4 if (field_mm > A4.size_mm).all() else POCKET
    half_mm = np.divide(card.size_mm, 2)
    markers_mm = np.ptp(list(card.markers.values()), axis=0) + card.marker_mm
    x, y = np.array(place) * (CARD_REACH * field_mm - markers_mm / 2).clip(0)
    turn = ASKEW + (np.pi if place[1] > 0 else 0)
    cos, sin = np.cos(turn), np.sin(turn)

    def ink(u: Floats, v: Floats) -> Floats:
        across, down = cos * (u - x) + sin * (v - y), cos * (v - y) - sin * (u - x)
        return ink_of(card, across + half_mm[0], down + half_mm[1], pixel_mm)

    bench.place(_printed(ink))


def _field_mm(bench: Bench, pixel_mm: float) -> Floats:
    return np.array([bench.profile.sensor.width_px * pixel_mm, bench.profile.sensor.height_px * pixel_mm])


def _inked(inside_mm: Floats, pixel_mm: float) -> Floats:
    """The share of a pixel that is inked, given how far inside the ink its centre is."""
    share: Floats = (inside_mm / pixel_mm + 0.5).clip(0, 1)
    return share


def _printed(ink: Callable[[Floats, Floats], Floats]) -> Scene:
    return Scene(replace(PAPER, printed=lambda u, v: 1 - (1 - INK) * ink(u, v)))
