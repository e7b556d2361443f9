"""What AreaNet's maps come to: the spalls of a photo, and the signs of a photo or a stack."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from rig.analysis.coverage import Coverage
from rig.analysis.overlaps import Hollow
from rig.core import polylines
from rig.core.arrays import U8, Mask, Points
from rig.core.observations import SIGNS, MeasuredSign, SignKind, Unexplained
from rig.core.stack import Stack, overview_shrink
from rig.detect.areas import area_maps
from rig.detect.model import Model
from rig.measure.masks import each_part, filled, grown, large_parts
from rig.measure.patches import as_sign, as_spall, outline_px
from rig.measure.scales import shrunk_points

EDGE = 0.5
"""A patch ends where its chance falls under this."""
CORE_PERCENTILE = 90
"""A patch is as likely as its surest part, since every patch fades toward its edge."""
SURE_SPALL, LIKELY_SPALL = 0.9, 0.85
"""About one photo of sound concrete in a hundred has a patch as likely as the second."""
SIGN_AT_DAMAGE, SIGN_ALONE = 0.7, 0.9
"""Rust and lime come out of cracks and spalls. Elsewhere paint and dirt look much the same."""
LEAST_SIGN_PX, LEAST_SPALL_PX = 100, 250
"""Of the overview. A smaller patch is a speck or a bughole."""
LEAST_SPALL_MM2 = 200
"""A bughole may be 16 mm across."""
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
        least_px = LEAST_SPALL_PX
        if self.stack.mm_per_px:
            least_px = max(least_px, round(LEAST_SPALL_MM2 / (self._shrunk * self.stack.mm_per_px) ** 2))
        found: list[Hollow] = []
        for patch, chance in self._patches("spall", self._likely("spall"), least_px):
            if chance >= SURE_SPALL:
                found.append(as_spall(self.stack, filled(patch)))
            elif chance >= LIKELY_SPALL:
                outline = polylines.as_points(outline_px(self.stack, patch))
                reason = "The surface may have broken away here. One photo shows no depth."
                found.append(Unexplained(kind="hollow", outline=outline, reason=reason))
        return found

    def signs(self, cracks: Sequence[Points], hollows: Sequence[Points]) -> list[MeasuredSign]:
        """The `cracks` are centre lines, and the `hollows` outlines."""
        in_hollows = self._beside(hollows, closed=True)
        at_damage = in_hollows | self._beside(cracks, closed=False)
        found = []
        bars = np.zeros_like(at_damage)
        for kind in self.signs_sought:
            # A bar lies in a hollow, and its own rust is no stain. Its fringe would pass for one.
            room = in_hollows if kind == "exposed rebar" else ~grown(bars, BESIDE_PX)
            for patch, chance in self._patches(kind, self._likely(kind) & room, LEAST_SIGN_PX):
                if chance >= (SIGN_AT_DAMAGE if (patch & at_damage).any() else SIGN_ALONE):
                    found.append(as_sign(self.stack, patch, kind))
                    bars |= patch & (kind == "exposed rebar")
        return found

    @property
    def _shrunk(self) -> int:
        return overview_shrink(self.stack.height_px, self.stack.width_px)

    def _likely(self, name: str) -> Mask:
        return self.maps[name] > 255 * EDGE

    def _patches(self, name: str, marked: Mask, least_px: int) -> Iterator[tuple[Mask, float]]:
        """Each with its chance, largest first. One that lies in a blind spot is that blind spot."""
        for patch in sorted(each_part(large_parts(marked, least_px)), key=np.count_nonzero, reverse=True):
            if self.coverage.usable_at(outline_px(self.stack, patch)).any():
                yield patch, float(np.percentile(self.maps[name][patch], CORE_PERCENTILE)) / 255

    def _beside(self, shapes: Sequence[Points], closed: bool) -> Mask:
        mask = np.zeros(self.stack.overview.shape[:2], np.uint8)
        for points in shapes:
            cells = [np.round(shrunk_points(points, self._shrunk)).astype(np.int32)]
            cv2.polylines(mask, cells, closed, (1,), 2 * BESIDE_PX)
            if closed:
                cv2.fillPoly(mask, cells, (1,))
        return mask > 0
