"""How the surface lies before the rig, when that is not as the feet would have it."""

import numpy as np

from rig.core.arrays import Floats, Points
from rig.core.documents import Data


class Stance(Data):
    """A plane or a column, through the point where the camera's axis meets it."""

    slope: tuple[float, float] = (0, 0)
    """Rise toward the camera, for a unit along x and along y."""
    curvature_per_m: tuple[float, float, float] = (0, 0, 0)
    """The tensor's xx, xy and yy. A column's is positive."""

    def meet(self, rays: Points, distance_mm: float) -> tuple[Floats, Floats]:
        """Where rays (x, y for each unit of depth) meet the surface, and its unit normals there."""
        up = np.array([-self.slope[0], -self.slope[1], 1]) / np.hypot(1, np.hypot(*self.slope))
        xx, xy, yy = np.array(self.curvature_per_m) / 1000
        flat = np.eye(3) - np.outer(up, up)
        # The quadric up.p + p.bend.p / 2 = 0 is exactly a cylinder if the tensor has rank one.
        bend = flat @ np.array([[xx, xy, 0], [xy, yy, 0], [0, 0, 0]]) @ flat + (xx + yy) * np.outer(up, up)
        camera, ahead = np.array([0, 0, distance_mm]), np.concatenate([rays, -np.ones_like(rays[..., :1])], -1)
        a, b = (ahead @ bend * ahead).sum(-1) / 2, ahead @ (up + bend @ camera)
        c = up @ camera + camera @ bend @ camera / 2
        points = camera + ahead * (2 * c / np.maximum(np.sqrt((b**2 - 4 * a * c).clip(0)) - b, 0.05))[..., None]
        normals = up + points @ bend
        return points, normals / np.linalg.norm(normals, axis=-1, keepdims=True)

    @property
    def is_square_on(self) -> bool:
        return self == Stance()

    @property
    def tilt_deg(self) -> float:
        return float(np.degrees(np.arctan(np.hypot(*self.slope))))

    @property
    def radius_mm(self) -> float:
        total = self.curvature_per_m[0] + self.curvature_per_m[2]
        return 1000 / total if total else np.inf
