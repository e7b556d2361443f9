"""A piece of concrete and the truth about it. Positions are millimetres along the surface."""

from collections.abc import Callable
from dataclasses import dataclass, field

from rig.core.arrays import Floats, Points

Colour = tuple[float, float, float]


@dataclass(frozen=True)
class Crack:
    """A slot with upright walls."""

    points_mm: Points
    widths_mm: Floats
    depth_mm: float = 30.0
    """To the floor, which is near when the crack is filled with dust."""
    wall_tone: float = 0.3
    """Against the surface. Walls gather grime."""
    floor_tone: float = 0.85
    glow: float = 0.06
    """Light that comes back out after several bounces."""


@dataclass(frozen=True)
class Mark:
    """A flat line: pencil, a rust streak, the print of a formwork seam."""

    kind: str
    points_mm: Points
    width_mm: float
    tint: Colour
    softness_mm: float = 0.0


@dataclass(frozen=True)
class Shape:
    """Relief as a raster: a spall, bughole, tie hole, fin or joint."""

    kind: str
    to_raster: Floats
    """2 x 3, from millimetres to the raster's (column, row)."""
    height_mm: Floats
    tone: Floats
    outline_mm: Points


@dataclass(frozen=True)
class Finish:
    """The sound surface. The same place always looks the same, from wherever it is seen."""

    seed: int = 0
    colour: Colour = (0.33, 0.32, 0.30)
    mottle: float = 0.10
    grain: float = 0.05
    specks: float = 0.6
    roughness: float = 0.06
    """The spread of the surface's slopes."""
    brushing: float = 0.0
    algae: float = 0.0
    """From 0 for none to 1 for about half of the surface; so too for damp."""
    damp: float = 0.0
    wet: bool = False
    """A film of water, which darkens the surface and glints."""
    photo: Floats | None = None
    """Linear RGB of real concrete, used in place of the invented colour."""
    photo_mm_per_px: float = 0.2
    printed: Callable[[Floats, Floats], Floats] | None = None
    """The tone of a calibration target at places (u, v)."""


@dataclass(frozen=True)
class Scene:
    finish: Finish = field(default_factory=Finish)
    cracks: tuple[Crack, ...] = ()
    marks: tuple[Mark, ...] = ()
    shapes: tuple[Shape, ...] = ()

    @property
    def spalls(self) -> list[Shape]:
        return [shape for shape in self.shapes if shape.kind == "spall"]
