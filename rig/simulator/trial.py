"""One window of the full-size simulated rig's frame, developed, beside the truth about what it shows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rig.capture.sequence import meter
from rig.core import polylines
from rig.core.arrays import Floats, Points
from rig.core.geometry import Geometry
from rig.core.stack import Stack
from rig.simulator.bench import Bench, true_view
from rig.simulator.invent import specimen
from rig.simulator.kinds import Site
from rig.simulator.rehearsal import rehearse, simulated_profile, true_calibration
from rig.simulator.scene import Scene, Strip
from rig.simulator.view import View

FIELD_MM = 574.6, 383.0
"""What the 20 MP frame sees from the designed distance."""
FULL_SIZE_MM_PER_PX = 0.105
METERING_PX = 96, 64


@dataclass(frozen=True)
class TrueCrack:
    """One unbroken stretch of a crack that is in the picture, at points a pixel apart."""

    points: Points
    widths_mm: Floats
    step_mm: float


@dataclass(frozen=True)
class TrueSpall:
    outline: Points
    """All of it, which may leave the picture. The rest are of the part that is in it."""
    area_mm2: float
    depth_mm: float
    volume_mm3: float
    leaves_frame: bool


@dataclass(frozen=True)
class Trial:
    """Points are in the stack's pixels."""

    stack: Stack
    scene: Scene
    view: View

    @cached_property
    def cracks(self) -> list[TrueCrack]:
        found = []
        for crack in self.scene.cracks:
            line = self.view.project(crack.points_mm)
            along = np.r_[0, np.hypot(*np.diff(line, axis=0).T).cumsum()]
            *xy, widths_mm = (np.interp(np.arange(along[-1]), along, each) for each in (*line.T, crack.widths_mm))
            points = np.stack(xy, -1)
            inside = np.flatnonzero(self._within(points))
            runs = np.split(inside, np.flatnonzero(np.diff(inside) > 1) + 1)
            found += [TrueCrack(points[run], widths_mm[run], abs(crack.step_mm)) for run in runs if len(run) > 1]
        return found

    @cached_property
    def spalls(self) -> list[TrueSpall]:
        found, cell_mm2 = [], self.view.pixel_mm**2
        for spall in self.scene.spalls:
            depths_mm = -spall.heights_mm(self.view.sight((0, 0, self.stack.width_px, self.stack.height_px)).surface_mm)
            if depths_mm.any():
                outline = self.view.project(spall.outline_mm)
                sizes = (
                    float((depths_mm > 0).sum() * cell_mm2),
                    float(depths_mm.max()),
                    float(depths_mm.sum() * cell_mm2),
                )
                found.append(TrueSpall(outline, *sizes, leaves_frame=not self._within(outline).all()))
        return found

    @property
    def signs(self) -> list[tuple[str, Points]]:
        """Each one's kind and outline."""
        return [(sign.kind, self.view.project(sign.outline_mm)) for sign in self.scene.signs]

    @property
    def strips(self) -> list[tuple[str, Points]]:
        """The kind and centre line of each joint, groove, fin, offset and wire."""
        return [(part.kind, self.view.project(part.points_mm)) for part in self.scene.shapes if isinstance(part, Strip)]

    def _within(self, points: Points) -> Floats:
        return polylines.within(points, self.stack.width_px, self.stack.height_px)


class Viewfinder:
    """A window of `size_px` on the whole frame. `place` runs from -1 to 1 across the room that it has there.

    Its lens has no distortion, which would carry a corner's picture out of so small a window.
    """

    def __init__(
        self,
        size_px: tuple[int, int] = (640, 448),
        place: tuple[float, float] = (0, 0),
        mm_per_px: float = FULL_SIZE_MM_PER_PX,
        geometry: Geometry | None = None,
        **simulation: object,
    ) -> None:
        geometry = geometry or Geometry()
        optics = {"focal_px": geometry.distance_mm / mm_per_px, "distortion": (0,) * 5}
        self._profile = simulated_profile(size_px[0], size_px[1], **optics | simulation).model_copy(
            update={"geometry": geometry}
        )
        self._field_px = np.array(FIELD_MM) * geometry.distance_mm / Geometry().distance_mm / mm_per_px
        whole = true_view(self._profile)
        x, y = whole.lens.centre_px - np.array(place) * (self._field_px - size_px).clip(0) / 2
        self.view = replace(whole, lens=whole.lens.model_copy(update={"centre_px": (float(x), float(y))}))

    def site(self, seed: int | list[int], crack_width_mm: float | None = None) -> Site:
        width, height, pixel_mm = self.view.lens.width_px, self.view.lens.height_px, self.view.pixel_mm
        u, v = self.view.sight((width // 2, height // 2, 1, 1)).surface_mm[:, 0, 0].tolist()
        return Site(np.random.default_rng(seed), (width * pixel_mm, height * pixel_mm), (u, v), crack_width_mm)

    def photograph(self, scene: Scene, exposure: float = 1) -> Trial:
        """`exposure` is against the one that the rig would meter for its whole frame."""
        exposure_us = exposure * self._metered_us(scene)
        fixed = {"first_guess_us": exposure_us, "shortest_us": exposure_us, "longest_us": exposure_us}
        profile = self._profile.model_copy(update={"metering": self._profile.metering.model_copy(update=fixed)})
        calibration = true_calibration(profile).model_copy(update={"lens": self.view.lens})
        return Trial(rehearse(Bench(profile, scene, self.view), calibration), scene, self.view)

    def _metered_us(self, scene: Scene) -> float:
        truth = self._profile.simulation
        still = {"tremor_px": 0, "smear_px": 0, "focal_px": truth.focal_px * METERING_PX[0] / self._field_px[0]}
        small = simulated_profile(*METERING_PX, **dict(truth) | still)
        bench = Bench(
            small.model_copy(update={"geometry": self._profile.geometry}), Scene(scene.finish, marks=scene.marks)
        )
        return meter(bench, bench, bench.profile)


def trial(
    *kinds: str,
    seed: int = 0,
    size_px: tuple[int, int] = (640, 448),
    place: tuple[float, float] = (0, 0),
    mm_per_px: float = FULL_SIZE_MM_PER_PX,
    crack_width_mm: float | None = None,
    **simulation: object,
) -> Trial:
    """A fresh scene of these kinds, in a window as `Viewfinder` takes it, under any settings of `Simulation`."""
    viewfinder = Viewfinder(size_px, place, mm_per_px, None, **{"seed": seed} | simulation)
    site = viewfinder.site([seed, *" ".join(kinds).encode()], crack_width_mm)
    return viewfinder.photograph(specimen(site, *kinds))
