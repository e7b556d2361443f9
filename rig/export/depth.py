"""How deep the surface lies at one point, and at each colour of the depth layer."""

import cv2
import numpy as np

from rig.core import polylines
from rig.core.arrays import Points
from rig.core.documents import Data
from rig.core.errors import InputError
from rig.core.observations import Point
from rig.core.scan import Scan
from rig.export.layers import DEEPEST_MM, HIGHEST_MM, depth_colours
from rig.measure.relief import Relief


class Depth(Data):
    at: Point
    depth_mm: float | None = None
    """Below the sound surface, and good to some tens of percent. None where there is no scale, or no light."""
    spall: str | None = None
    """The id of the spall that the point lies in, whose entry has the measured depth."""


class Shade(Data):
    depth_mm: int
    colour: str
    """As #rrggbb."""


def depth_scale() -> list[Shade]:
    depths_mm = range(-HIGHEST_MM, DEEPEST_MM + 1)
    colours = depth_colours(-np.array([depths_mm], np.float32))[0]
    return [Shade(depth_mm=mm, colour=f"#{rgb.tobytes().hex()}") for mm, rgb in zip(depths_mm, colours, strict=True)]


def depth_at(scan: Scan, relief: Relief | None, at: Point) -> Depth:
    """A photo has no relief."""
    if not polylines.within(np.array(at), scan.width_px or 0, scan.height_px or 0):
        raise InputError(f"{at[0]:g},{at[1]:g} is outside the picture. Give a point within it.")
    holding = (each for each in scan.spalls if cv2.pointPolygonTest(np.array(each.outline, np.float32), at, False) >= 0)
    spall = next(holding, None)
    unread = Depth(at=at, spall=spall.id if spall else None)
    if relief is None or scan.mm_per_px is None:
        return unread
    cells = relief.cells
    cell = min(int(at[1]) // cells.side_px, cells.rows - 1), min(int(at[0]) // cells.side_px, cells.columns - 1)
    if not relief.lit[cell] or relief.unlit[cell]:
        return unread

    depth_mm = -float(relief.height_mm[cell])
    if spall and spall.depth_mm and (rough_mm := deepest_mm(relief, np.array(spall.outline))):
        # The rough shape is stretched, so that its deepest point agrees with the list.
        depth_mm *= spall.depth_mm / rough_mm
    return unread.model_copy(update={"depth_mm": round(depth_mm, 1) + 0})


def deepest_mm(relief: Relief, outline: Points) -> float:
    inside = np.zeros(relief.height_mm.shape, np.uint8)
    cv2.fillPoly(inside, [(outline // relief.cells.side_px).astype(np.int32)], (1,))
    return -float(relief.height_mm[inside > 0].min(initial=0))
