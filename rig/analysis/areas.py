"""What AreaNet's maps come to: the spalls of a photo, and the signs of a photo or a stack."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rig.analysis.coverage import Coverage
from rig.analysis.overlaps import Hollow
from rig.core import polylines
from rig.core.arrays import U8, Mask, Points
from rig.core.observations import REBAR, SIGNS, LookAlike, MeasuredSign, SignKind, Unexplained
from rig.core.stack import Stack
from rig.detect.areas import area_maps
from rig.detect.model import Model
from rig.measure.hollows.moulds import LARGEST_BUBBLE_MM
from rig.measure.masks import grown
from rig.measure.patches import Patch, patches_in
from rig.measure.scales import shrunk_points

EDGE = 0.42
"""A patch ends where its chance falls under this. People draw round a spall a little outside its rim."""
CORE_PERCENTILE = 90
"""A patch is as likely as its surest part, since every patch fades toward its edge."""
SURE_SPALL, LIKELY_SPALL = 0.87, 0.85
"""About one photo of sound concrete in a hundred has a patch as likely as the second."""
SIGN_AT_DAMAGE = {REBAR: 0.8, "rust": 0.88, "efflorescence": 0.88}
"""Brown stones come near to rust, and pale mottling to lime."""
SIGN_ALONE = 0.95
"""Rust and lime come out of cracks and spalls. Elsewhere paint and dirt look much the same."""
LEAST_SIGN_PX, LEAST_SPALL_PX = 100, 250
"""Of the overview. A smaller patch is a speck or a bughole."""
BESIDE_PX = 6
"""Of the overview: a sign this near to damage belongs to it."""
GREY_STEPS = 2
"""A picture whose channels never differ by more has no colour."""


@dataclass(frozen=True)
class Areas:
    stack: Stack
    coverage: Coverage
    maps: dict[str, U8]

    @classmethod
    def seen_by(cls, model: Model, stack: Stack, coverage: Coverage) -> "Areas":
        return cls(stack, coverage, area_maps(model, stack.overview))

    @property
    def signs_sought(self) -> tuple[SignKind, ...]:
        has_colour = np.ptp(self.stack.overview[::4, ::4], axis=-1).max() > GREY_STEPS
        return tuple(kind for kind in SIGNS if has_colour or kind != "rust")

    def spalls(self) -> list[Hollow]:
        """Largest first. Only for a photo: five lights measure the relief, which is better evidence."""
        found: list[Hollow] = []
        for patch, chance in self._patches("spall", LEAST_SPALL_PX):
            if chance < LIKELY_SPALL:
                continue
            spall = patch.as_spall()
            if spall.across_mm is not None and spall.across_mm < LARGEST_BUBBLE_MM:
                found.append(LookAlike(kind="hole", points=spall.outline, reason="It is no larger than a bughole."))
            elif chance < SURE_SPALL:
                reason = "The surface may have broken away here. One photo shows no depth."
                found.append(Unexplained(kind="hollow", outline=spall.outline, reason=reason))
            else:
                found.append(spall)
        return found

    def signs(self, cracks: Sequence[Points], hollows: Sequence[Points]) -> list[MeasuredSign | Unexplained]:
        """The `cracks` are centre lines, and the `hollows` outlines."""
        in_hollows, at_cracks = self._beside(hollows, closed=True), self._beside(cracks, closed=False)
        found: list[MeasuredSign | Unexplained] = []
        steel = np.zeros_like(in_hollows)
        for patch, chance in self._patches(REBAR, LEAST_SIGN_PX):
            if chance >= SIGN_AT_DAMAGE[REBAR] and patch.of(in_hollows).mean() > 1 / 2:
                found.append(patch.as_sign(REBAR))
                steel[patch.box] |= patch.mask
            elif chance >= SIGN_ALONE and not patch.of(at_cracks).any():  # Rust along a crack looks like a bar.
                reason = "This looks like a bare bar, but no spall was found around it."
                found.append(Unexplained(kind="suspect", outline=polylines.as_points(patch.outline), reason=reason))

        at_damage, off_steel = in_hollows | at_cracks, ~grown(steel, BESIDE_PX)  # A bar's own rust is no stain.
        for kind in (kind for kind in self.signs_sought if kind != REBAR):
            for patch, chance in self._patches(kind, LEAST_SIGN_PX, off_steel):
                if chance >= (SIGN_AT_DAMAGE[kind] if patch.of(at_damage).any() else SIGN_ALONE):
                    found.append(patch.as_sign(kind))
        return found

    def _patches(self, name: str, least_px: int, within: Mask | bool = True) -> Iterator[tuple[Patch, float]]:
        """Each with its chance. One that lies in a blind spot is that blind spot."""
        for patch in patches_in(self.stack, (self.maps[name] > 255 * EDGE) & within, least_px):
            if self.coverage.usable_at(patch.outline).any():
                yield patch, float(np.percentile(patch.of(self.maps[name]), CORE_PERCENTILE)) / 255

    def _beside(self, shapes: Sequence[Points], closed: bool) -> Mask:
        mask = np.zeros(self.stack.overview.shape[:2], np.uint8)
        for points in shapes:
            cells = [np.round(shrunk_points(points, self.stack.overview_shrink)).astype(np.int32)]
            cv2.polylines(mask, cells, closed, (1,), 2 * BESIDE_PX)
            if closed:
                cv2.fillPoly(mask, cells, (1,))
        return mask > 0
