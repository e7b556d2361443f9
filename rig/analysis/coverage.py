"""Where the frame was sharp, lit and facing the rig."""

from dataclasses import dataclass

import numpy as np

from rig.core.arrays import Floats, Mask, Points
from rig.core.observations import BlindSpot
from rig.core.stack import Stack


@dataclass(frozen=True)
class Coverage:
    share: float
    detection_limit_mm: float | None = None
    blind_spots: tuple[BlindSpot, ...] = ()

    def usable_at(self, points_px: Points) -> Mask:
        return np.full(len(points_px), self.share > 0)

    def blur_px_at(self, points_px: Points) -> Floats:
        """The standard deviation of the optical blur. NaN where it is not known."""
        return np.full(len(points_px), np.nan)


def coverage_of(stack: Stack) -> Coverage:
    """The gate passes or refuses a frame whole."""
    return Coverage(0.0 if stack.fault else 1.0)
