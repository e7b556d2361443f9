"""What a technician is asked to lay under the rig."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PlainSheet:
    pass


@dataclass(frozen=True)
class CardLine:
    width_mm: float


@dataclass(frozen=True)
class Checkerboard:
    corners: tuple[int, int]
    square_mm: float
    place: tuple[float, float]
    """From -1 to 1 across the room that the board has in the frame."""
    tilt_deg: tuple[float, float] = (0, 0)


@dataclass(frozen=True)
class CrackCard:
    """Our own, with its markers."""

    place: tuple[float, float]
    """As for the checkerboard."""


Target = PlainSheet | CardLine | Checkerboard | CrackCard
