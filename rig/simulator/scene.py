"""A piece of concrete and the truth about it. Positions are millimetres along the surface."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from rig.core.arrays import Floats, Points
from rig.core.observations import SIGNS

Colour = tuple[float, float, float]


@dataclass(frozen=True)
class Sign:
    kind: str
    outline_mm: Points


@dataclass(frozen=True)
class Crack:
    """A slot, whose widths are the opening between its walls."""

    points_mm: Points
    widths_mm: Floats
    depth_mm: float = 30.0
    """To the floor, which is near when the crack is filled with dust."""
    wall_tone: float = 0.3
    """Against the surface. Walls gather grime."""
    floor_tone: float = 0.85
    glow: float = 0.06
    """Light that seeps through the lips."""
    step_mm: float = 0.0
    """How far the right lip, walking along the points, stands above the left. It dies away at the tips."""
    lean: float = 0.0
    """How far the slot runs to the right for each millimetre of depth."""
    narrowing: float = 0.0
    """The share of its width that it has lost at the floor."""
    worn_mm: Floats | None = None
    """Points x 2: how much of the left and right lip has broken away. That is no part of the width."""
    ragged_mm: float = 0.0
    """How far its lips stray from the line, by the grain."""


@dataclass(frozen=True)
class Strip:
    """Relief that is the same all along a line: a joint, groove, fin, form offset or wire."""

    kind: str
    points_mm: Points
    faces_mm: Floats
    """Faces x 2 ends x (across, height), each left to right as seen from the air.

    The first and the last are the surface itself. With one more axis in front, there is a set for each point.
    """
    tones: Floats
    """Of each face, against the surface."""
    colour: Colour | None = None
    """Of its own faces, unless they are concrete."""
    roughness: float = 0.1
    ragged_mm: float = 0.0
    hangs: bool = False
    """It is before the concrete, so a spall does not take it away."""


@dataclass(frozen=True)
class Mark:
    """A flat line: pencil, a rust streak, the print of a formwork seam."""

    kind: str
    points_mm: Points
    width_mm: float
    tint: Colour
    softness_mm: float = 0.0
    swell: Floats | None = None
    """Its width at each point, against `width_mm`."""
    covers: bool = False
    """Whether the tint is a colour that hides the surface, as chalk does, or one that multiplies it."""
    gaps: float = 0.0
    """About the share of it that missed the grain."""
    blotchy: float = 0.0
    """The share by which it fades and its edge strays, from place to place."""

    @property
    def widths_mm(self) -> Floats:
        return self.width_mm * (np.ones(len(self.points_mm)) if self.swell is None else self.swell)

    @property
    def outline_mm(self) -> Points:
        return outline_of(self.points_mm, self.widths_mm)


@dataclass(frozen=True)
class Stain:
    """A flat blotch as a raster: rust, a bloom of salt, oil, lichen or a patch of mortar."""

    kind: str
    to_raster: Floats
    cover: Floats
    """From 0 to 1."""
    colour: Colour
    outline_mm: Points


@dataclass(frozen=True)
class Shape:
    """Relief as a raster of square cells: a spall, a hole, or a field of pebbles."""

    kind: str
    to_raster: Floats
    """2 x 3, from millimetres to the raster's (column, row)."""
    height_mm: Floats
    tone: Floats
    """Rows x columns x RGB, against the concrete."""
    outline_mm: Points
    roughness: float = 0.0
    """The spread of slopes that are too fine for the raster."""
    signs: tuple[Sign, ...] = ()

    @property
    def depth_mm(self) -> float:
        return -float(self.height_mm.min())

    def heights_mm(self, surface_mm: Floats) -> Floats:
        """At places given as 2 x height x width."""
        return look_up(self.height_mm, self.to_raster, surface_mm)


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
    matt_deg: float | None = None
    """Oren and Nayar's roughness, of facets too small to see. Unless given, the simulated rig's."""
    gloss: float = 0.0
    """The share of light that is mirrored: about 0.04 for sealer or gloss paint."""
    gloss_spread: float = 0.15
    """The spread of the mirroring facets' slopes."""
    mica: float = 0.0
    """The share of the surface that is tiny mirrors, each at its own tilt."""
    brushing: float = 0.0
    brushing_mm: float = 0.23
    """About a tenth of the distance between the bristles' furrows."""
    swirls: float = 0.0
    """The slopes of the arcs that a trowel left."""
    waviness: float = 0.0
    """The slopes of swells that are a hand across."""
    algae: float = 0.0
    """From 0 for none to 1 for about half of the surface; so too for damp and peeling."""
    damp: float = 0.0
    paint: Colour | None = None
    peeling: float = 0.0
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
    marks: tuple[Mark | Stain, ...] = ()
    shapes: tuple[Shape | Strip, ...] = ()

    @property
    def spalls(self) -> list[Shape]:
        return [shape for shape in self.shapes if isinstance(shape, Shape) and shape.kind == "spall"]

    @property
    def signs(self) -> list[Sign]:
        flat = [Sign(mark.kind, mark.outline_mm) for mark in self.marks if mark.kind in SIGNS]
        return flat + [sign for spall in self.spalls for sign in spall.signs]

    def plus(self, *parts: Crack | Mark | Stain | Shape | Strip) -> "Scene":
        return replace(
            self,
            cracks=self.cracks + tuple(part for part in parts if isinstance(part, Crack)),
            marks=self.marks + tuple(part for part in parts if isinstance(part, Mark | Stain)),
            shapes=self.shapes + tuple(part for part in parts if isinstance(part, Shape | Strip)),
        )


def rightward(points_mm: Points) -> Points:
    """The unit normal at each point of a line, to the right of one who walks along it in the image."""
    along = np.gradient(points_mm, axis=0)
    normals: Points = along[:, ::-1] * (-1, 1) / np.hypot(*along.T).clip(1e-9)[:, None]
    return normals


def outline_of(points_mm: Points, widths_mm: Floats) -> Points:
    half = rightward(points_mm) * widths_mm[:, None] / 2
    return np.concatenate([points_mm - half, (points_mm + half)[::-1]])


def look_up(raster: Floats, to_raster: Floats, surface_mm: Floats) -> Floats:
    """A raster's values at places on the surface, and 0 beyond it."""
    x, y = (cv2.addWeighted(surface_mm[0], a, surface_mm[1], b, c) for a, b, c in to_raster)
    return cv2.remap(raster, x, y, cv2.INTER_LINEAR)
