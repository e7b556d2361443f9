"""Where the models meet the tracer: a network's map points, and path voting draws."""

from typing import NamedTuple

import cv2
import numpy as np

from rig.core import polylines
from rig.core.arrays import U8, Floats, Points
from rig.detect.encoding import CELL_PX
from rig.trace.darkness import crests
from rig.trace.lines import trace
from rig.trace.tree import Pruning

PRUNING = Pruning(shortest_path_px=14, shortest_branch_px=12)
LONGEST_GAP_CELLS = 60
PATCH_RADIUS_CELLS = 7
"""A patch costs the fourth power of its side. A network's map is clean enough for one of 30 px."""
DARKNESS = (6.5 * np.sqrt(np.arange(256) / 255) - 0.5).clip(0).astype(np.float32)
"""For each of a map's 256 chances. One in seven is as dark as a line that is just visible."""
EVEN_ODDS = 0.25
"""A stretch of line counts for a crack where the map gives it more than this, and against below."""
FAINT_END = 0.6
"""Of even odds. A faint end may still be crack, so it is cut only where the map sees less than what is left."""
TIP_CELLS = 12


class MappedLine(NamedTuple):
    points: Points
    evidence_px: float
    """Its length, with each pixel weighed by how far the map is above even odds there."""


def lines_in(line_map: U8) -> list[MappedLine]:
    """A network's map is the darkness of a picture, with the grain and the look-alikes taken out."""
    darkness = crests(cv2.LUT(line_map, DARKNESS))
    lines = []
    for cells in trace(darkness, PRUNING, LONGEST_GAP_CELLS, PATCH_RADIUS_CELLS, 4):
        cells = _run_on(polylines.resample(cells))
        cells = cells[polylines.within(cells, line_map.shape[1], line_map.shape[0], margin=0.01)]
        columns, rows = np.round(cells).astype(int).T
        stretch, evidence = _best_stretch(line_map[rows, columns] / 255 - EVEN_ODDS)
        if len(cells[stretch]) > 2:
            lines.append(MappedLine((cells[stretch] + 0.5) * CELL_PX - 0.5, evidence * CELL_PX))
    return lines


def _run_on(cells: Points) -> Points:
    """A little past both tips. Seed points stop where they happen to, and the map should say where a crack ends."""
    reach = min(4, len(cells) - 1)
    return np.pad(cells, [(reach, reach), (0, 0)], "reflect", reflect_type="odd")


def _best_stretch(gains: Floats) -> tuple[slice, float]:
    """The line without the ends that count against it, and what is left in its favour."""
    total = np.concatenate([[0], gains.cumsum()])
    lenient = total + FAINT_END * EVEN_ODDS * np.arange(len(total))
    last = int(np.argmax(lenient - np.minimum.accumulate(lenient)))
    first = int(np.argmin(lenient[: last + 1]))
    # The map fades out past a tip. Halfway down that slope is where the tip is, wherever the cells fall.
    chances = gains[first:last] + EVEN_ODDS
    early, late = (
        int(np.argmax(end[:TIP_CELLS] >= end[:TIP_CELLS].max() / 2)) if len(end) else 0
        for end in (chances, chances[::-1])
    )
    return slice(first + early, last - late), float((total - np.minimum.accumulate(total)).max())
