"""A phone's photo as an inspector would take it, of cracks whose sizes are known."""

from dataclasses import dataclass, replace

import numpy as np

from rig.core.arrays import Points
from rig.core.card import Card
from rig.simulator import features
from rig.simulator.phone import LaidCard, Phone
from rig.simulator.scene import Crack, Finish, Scene
from rig.simulator.view import View

CARD_AT = -0.22, -0.2
"""Its middle, in the picture's widths and heights from the centre."""
CRACKS_AT = (0.15, -0.05, np.pi / 2, 0.45), (-0.15, 0.28, 0, 0.35), (0.36, 0.1, np.pi / 2, 0.3)
"""Each one's middle in the same way, its heading, and its length in the picture's heights. None meets the card."""


@dataclass(frozen=True)
class SitePhoto:
    jpeg: bytes
    view: View
    cracks: tuple[Crack, ...]

    def true_line_px(self, crack: Crack) -> Points:
        return self.view.project(crack.points_mm, distort=True)


def site_photo(
    seed: int,
    size_px: tuple[int, int],
    mm_per_px: float,
    card: Card | None = None,
    slant_deg: float = 0,
    widths_mm: tuple[float, ...] = (),
    finish: Finish | None = None,
) -> SitePhoto:
    """The seed chooses the phone, the way that it leans, and the faults of the card's print and of its laying."""
    random = np.random.default_rng(seed)
    phone = Phone(
        size_px,
        equivalent_mm=random.uniform(23, 29),
        bowing=random.uniform(-0.01, 0.01),
        blur_px=random.uniform(0.5, 1),
        contrast=random.uniform(0, 0.5),
        sharpening=random.uniform(0.3, 1.3),
        sharpening_px=random.uniform(0.8, 1.8),
        quality=int(random.integers(75, 96)),
    )
    lean = random.uniform(0, 2 * np.pi)
    tilt_deg = slant_deg * np.cos(lean), slant_deg * np.sin(lean)
    view = View(phone.lens, distance_mm=mm_per_px * phone.lens.focal_px[0], tilt_deg=tilt_deg)

    def on_surface_mm(x: float, y: float) -> tuple[float, float]:
        column, row = (np.add((x, y), 0.5) * size_px).astype(int).tolist()
        u, v = view.sight((column, row, 1, 1)).surface_mm.ravel().tolist()
        return u, v

    cracks = []
    for width_mm, (x, y, heading, length) in zip(widths_mm, CRACKS_AT, strict=False):
        dx, dy = length / 2 * np.array([np.cos(heading) * size_px[1] / size_px[0], np.sin(heading)])
        run_mm = np.subtract(on_surface_mm(x + dx, y + dy), on_surface_mm(x - dx, y - dy))
        course = float(np.arctan2(run_mm[1], run_mm[0])), float(np.hypot(*run_mm))
        cracks.append(_even(features.crack(random, on_surface_mm(x, y), *course, width_mm), width_mm))

    laid = None
    if card:
        turn_deg, lift_deg = random.normal(0, 4) + 180 * random.integers(2), tuple(random.uniform(-0.5, 0.5, 2))
        laid = LaidCard(card, on_surface_mm(*CARD_AT), turn_deg, random.uniform(0.997, 1.003), lift_deg)
    scene = Scene(finish or Finish(seed=seed), tuple(cracks))
    return SitePhoto(phone.photograph(scene, view, laid, seed), view, tuple(cracks))


def _even(crack: Crack, width_mm: float) -> Crack:
    """Open to its very tips, so that its length leaves no doubt."""
    return replace(crack, widths_mm=np.full(len(crack.points_mm), width_mm))
