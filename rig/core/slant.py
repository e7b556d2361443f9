"""How a plane lies in a photo by some unknown camera, as our card shows it."""

import numpy as np

from rig.core.arrays import Floats, Points
from rig.core.documents import Data


class Slant(Data):
    homography: tuple[tuple[float, ...], ...]
    """From pixels to the plane as seen square on, in pixels of the size that they have in the middle."""
    angle_deg: float
    """How far off square the camera looked."""
    bowing: float = 0
    """The radial distortion that the camera left, as a share of the distance from the middle to a corner."""
    middle_px: tuple[float, float]

    def flat_px(self, points_px: Points) -> Points:
        return mapped(unbowed(points_px, np.array(self.middle_px), self.bowing), np.array(self.homography))

    def foreshortening(self, points_px: Points) -> Floats:
        """The least size of a small circle's picture there, over its greatest."""
        here = self.flat_px(points_px)
        steps = np.stack([self.flat_px(points_px + step) - here for step in np.eye(2)], axis=-1)
        greatest, least = np.moveaxis(np.linalg.svd(steps, compute_uv=False), -1, 0)
        return np.asarray(least / greatest)


def unbowed(points_px: Points, middle_px: Points, bowing: float) -> Points:
    outward_px = points_px - middle_px
    return np.asarray(points_px - bowing * outward_px * (outward_px**2).sum(-1, keepdims=True) / (middle_px**2).sum())


def mapped(points: Points, homography: Floats) -> Points:
    """Of any shape of ... x 2."""
    lifted = points @ homography[:, :2].T + homography[:, 2]
    return np.asarray(lifted[..., :2] / lifted[..., 2:])
