"""Patches that are marked on a stack's overview: their outlines and sizes in the whole frame."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from rig.core import polylines
from rig.core.arrays import Array, Mask, Points
from rig.core.observations import MeasuredSign, MeasuredSpall, SignKind
from rig.core.stack import Stack
from rig.measure.masks import filled
from rig.measure.scales import whole_points


@dataclass(frozen=True)
class Patch:
    stack: Stack
    box: tuple[slice, slice]
    """Its rows and columns of the overview."""
    mask: Mask
    """Of that box. It is in one piece."""

    def of(self, layer: Array) -> Array:
        """The values on it of something that is as large as the overview."""
        return np.asarray(layer[self.box][self.mask])

    @cached_property
    def outline(self) -> Points:
        (contour,), _ = cv2.findContours(self.mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        corners = cv2.approxPolyDP(contour, 1, closed=True)[:, 0] + np.array([self.box[1].start, self.box[0].start])
        return whole_points(corners, self.stack.overview_shrink)

    def as_sign(self, kind: SignKind) -> MeasuredSign:
        area_px = self._area_px(self.mask)
        return MeasuredSign(
            kind=kind,
            outline=polylines.as_points(self.outline),
            area_px=area_px,
            area_mm2=self.stack.mm(area_px, 2),
            leaves_frame=self._leaves_frame,
        )

    def as_spall(self) -> MeasuredSpall:
        """Of a photo, which shows no depth."""
        area_px = self._area_px(filled(self.mask))
        return MeasuredSpall(
            outline=polylines.as_points(self.outline),
            area_px=area_px,
            area_mm2=self.stack.mm(area_px, 2),
            across_mm=across_mm(self.stack, self.outline),
            depth_mm=None,
            depth_uncertainty_mm=None,
            volume_mm3=None,
            leaves_frame=self._leaves_frame,
        )

    def _area_px(self, mask: Mask) -> int:
        along, across = self.stack.viewpoint.stretch(self.outline, np.array([0.0, 1.0]))
        return round(float(mask.sum() * self.stack.overview_shrink**2 * np.mean(along * across)))

    @property
    def _leaves_frame(self) -> bool:
        return not polylines.within(self.outline, self.stack.width_px, self.stack.height_px, polylines.EDGE_PX).all()


def patches_in(stack: Stack, marked: Mask, least_px: int) -> list[Patch]:
    """Largest first."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(marked.view(np.uint8))
    areas_px, patches = stats[1:, cv2.CC_STAT_AREA], []
    for number in 1 + np.argsort(-areas_px)[: np.count_nonzero(areas_px >= least_px)]:
        left, top, width, height = stats[number, :4].tolist()
        box = slice(top, top + height), slice(left, left + width)
        patches.append(Patch(stack, box, labels[box] == number))
    return patches


def across_mm(stack: Stack, outline: Points) -> float | None:
    """Between the two points of an outline that are farthest apart."""
    hull_px = stack.viewpoint.on_surface_px(cv2.convexHull(outline.astype(np.float32))[:, 0])
    return stack.mm(np.linalg.norm(hull_px[:, None] - hull_px, axis=-1).max())
