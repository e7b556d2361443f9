"""Developed frames: what every stage of the analysis looks at."""

from collections.abc import Callable
from dataclasses import dataclass

from rig.core.arrays import U8, U16
from rig.core.geometry import Viewpoint
from rig.core.observations import BlindSpot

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
    scale_is_known: bool = False
    """Whether that scale is good enough to report millimetres by."""
    scale_uncertainty: float = 0.0
    """A 95% half-interval, as a share of the scale."""
    simulated: bool = False
    undistorted: bool = False
    fault: str | None = None
    """Why none of it can be judged, and what to do."""
    blind_spots: tuple[BlindSpot, ...] = ()
    """Spoilt parts that the planes no longer show, such as what was transparent. Coverage finds the rest."""
    notes: tuple[str, ...] = ()
    """What a reader of its measurements should know."""

    @property
    def mm_per_px(self) -> float | None:
        """The scale to report by, if there is one."""
        return self.viewpoint.mm_per_px if self.scale_is_known else None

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

    def mm(self, px: float, power: int = 1) -> float | None:
        return None if self.mm_per_px is None else round(float(px) * self.mm_per_px**power, 4)
