"""Centre lines of the long bands in a mask, however wide they are."""

import cv2
import numpy as np

from rig.core import polylines
from rig.core.arrays import Mask, Points
from rig.trace.stitch import TOUCHING_PX, stitch
from rig.trace.tree import Pruning, paths_through

SLENDERNESS = 3
"""A band is at least this many times as long as it is wide."""
RIM_PX = 32
"""The mask is drawn out by this much beyond the frame, so that a band's centre line runs right to the edge."""
LINK_PX = 3
LIT_FLOOR_PX = 400
"""A hole of up to this area is a part of the band's floor that the light reached."""


def long_bands(mask: Mask, shortest_px: float, widths_px: tuple[float, float], known: Mask) -> list[Points]:
    """Those whose ends are `shortest_px` apart, less the ones that lie almost wholly in what is `known`."""
    bridged = cv2.dilate(mask.view(np.uint8), np.ones((2, 2), np.uint8))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(bridged)
    lines = []
    for number in 1 + np.flatnonzero(np.hypot(boxes[1:, 2], boxes[1:, 3]) >= shortest_px):
        left, top, width, height, _ = boxes[number]
        rows, columns = slice(top, top + height), slice(left, left + width)
        if ((labels[rows, columns] == number) & ~known[rows, columns]).sum() < shortest_px / 2:
            continue
        left, top = max(0, left - 1), max(0, top - 1)
        band = labels[top : rows.stop + 1, left : columns.stop + 1] == number
        lines += [line + np.array([left, top]) - 0.5 for line in _centre_lines(band, shortest_px, widths_px)]
    return lines


def _centre_lines(band: Mask, shortest_px: float, widths_px: tuple[float, float]) -> list[Points]:
    from skimage.morphology import remove_small_holes, skeletonize

    runs_along_edge = any(side.sum() > max(band.shape) / 2 for side in (band[0], band[-1], band[:, 0], band[:, -1]))
    padded = np.pad(band, RIM_PX, "constant" if runs_along_edge else "edge")
    drawn_out = remove_small_holes(padded, max_size=LIT_FLOOR_PX)
    inside = np.s_[RIM_PX:-RIM_PX, RIM_PX:-RIM_PX]
    skeleton = np.argwhere(skeletonize(drawn_out, method="lee")[inside])[:, ::-1]  # Zhang's erases a diagonal band.
    half_widths = cv2.distanceTransform(drawn_out.view(np.uint8), cv2.DIST_L2, 3)[inside]
    pruning = Pruning(longest_link_px=LINK_PX, shortest_path_px=shortest_px, shortest_branch_px=shortest_px / 2)
    kept = []
    for line in stitch(paths_through(skeleton.astype(float), np.ones(len(skeleton)), pruning), None, TOUCHING_PX):
        columns, rows = np.round(line).astype(int).T
        width_px = 2 * np.median(half_widths[rows, columns])
        is_long = np.hypot(*np.ptp(line, axis=0)) >= max(shortest_px, SLENDERNESS * width_px)
        if is_long and widths_px[0] <= width_px <= widths_px[1]:
            kept.append(polylines.smooth(line, 1))
    return kept
