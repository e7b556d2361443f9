"""Developed frames: what every stage of the analysis looks at."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from rig.core.acuity import Acuity
from rig.core.arrays import U8, U16, Points
from rig.core.geometry import Viewpoint
from rig.core.observations import BlindSpot
from rig.core.scale import Scale, ScaleSource
from rig.core.shot import Exif

OVERVIEW_PX = 1400
"""The longest side of an overview. A rust stain of 2 mm is still several pixels wide in the rig's."""


def overview_shrink(height_px: int, width_px: int) -> int:
    return -(-max(height_px, width_px) // OVERVIEW_PX)


@dataclass(frozen=True, kw_only=True)
class Stack:
    planes: U16
    """Lights x height x width of grey linear light: R, D, L, U and A, or the one light of a photo."""
    colour: Callable[[int], U8]
    """Develops the frame of that plane in sRGB. The analysis of five lights never needs it."""
    overview: U8
    """The whole of the last frame in sRGB, shrunk by `overview_shrink`."""
    viewpoint: Viewpoint
    """Its scale is the best guess, and always good enough for the lamps' directions and for sizing a search."""
    scale_source: ScaleSource | None = None
    """None unless that scale is good enough to report millimetres by."""
    scale_uncertainty: float = 0.0
    """A 95% half-interval, as a share of the scale."""
    simulated: bool = False
    undistorted: bool = False
    acuity: Acuity | None = None
    """Only the rig's own frames have one."""
    fault: str | None = None
    """Why none of it can be judged, and what to do."""
    blind_spots: tuple[BlindSpot, ...] = ()
    """Spoilt parts that the planes no longer show, such as what was transparent. Coverage finds the rest."""
    cards: tuple[Points, ...] = ()
    """The outline of each of our printed cards that lies in a photo."""
    exif: Exif = field(default_factory=Exif)
    notes: tuple[str, ...] = ()
    """What a reader of its measurements should know."""

    @property
    def mm_per_px(self) -> float | None:
        """The scale to report by, if there is one."""
        return self.viewpoint.mm_per_px if self.scale_source else None

    @property
    def scale(self) -> Scale | None:
        if self.scale_source is None:
            return None
        scale, view = Scale(source=self.scale_source, uncertainty=self.scale_uncertainty), self.viewpoint
        if view.is_square_on or any(view.stance.curvature_per_m):
            return scale
        slant_deg = view.slant.angle_deg if view.slant else round(view.stance.tilt_deg, 1)
        return scale.model_copy(update={"slant_deg": slant_deg, "to_surface_mm": view.to_plane_mm()})

    @property
    def overview_shrink(self) -> int:
        return overview_shrink(self.height_px, self.width_px)

    @property
    def is_photo(self) -> bool:
        return len(self.planes) == 1

    @property
    def width_px(self) -> int:
        return int(self.planes.shape[2])

    @property
    def height_px(self) -> int:
        return int(self.planes.shape[1])

    def noted(self, note: str) -> "Stack":
        return replace(self, notes=(*self.notes, note))

    def mm(self, px: float, power: int = 1) -> float | None:
        return None if self.mm_per_px is None else round(float(px) * self.mm_per_px**power, 4)
