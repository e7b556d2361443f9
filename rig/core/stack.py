"""Developed frames: what every stage of the analysis looks at."""

from collections.abc import Callable
from dataclasses import dataclass

from rig.core.arrays import U8, U16
from rig.core.geometry import Viewpoint


@dataclass(frozen=True)
class Stack:
    planes: U16
    """Lights x height x width of grey linear light: R, D, L, U and A, or the one light of a photo."""
    colour: Callable[[int], U8]
    """Develops the frame of that plane in sRGB. Most analyses never need it."""
    viewpoint: Viewpoint
    mm_per_px: float | None = None
    """None when unknown. The viewpoint then has the usual scale, good for the lamps' directions only."""
    scale_uncertainty: float = 0.0
    simulated: bool = False
    undistorted: bool = False
    fault: str | None = None
    """Why it cannot be judged, and what to do."""
    notes: tuple[str, ...] = ()
    """What a reader of its measurements should know."""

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
