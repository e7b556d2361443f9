"""Where the models meet the tracer: the scout points, path voting draws, and both models vouch."""

import cv2
import numpy as np

from rig.core import polylines
from rig.core.arrays import U8, Floats, Mask, Points
from rig.detect.classify import Tiles
from rig.detect.encoding import SCOUT_STRIDE_PX, TILE_PX
from rig.trace.darkness import crests
from rig.trace.lines import trace
from rig.trace.tree import Pruning

PRUNING = Pruning(shortest_path_px=14, shortest_branch_px=12)
LONGEST_GAP_CELLS = 60
PATCH_RADIUS_CELLS = 7
"""A patch costs the fourth power of its side. The scout's map is clean enough for one of 30 px."""
DARKNESS = (6.5 * np.sqrt(np.arange(256) / 255) - 0.5).clip(0).astype(np.float32)
"""For each of the scout's 256 chances. One in seven is as dark as a line that is just visible."""
NEAR_TILE_PX = 16
EVEN_ODDS = 0.25
"""A stretch of line counts for a crack where the scout gives it more than this, and against below."""
FAINT_END = 0.6
"""Of even odds. A faint end may still be crack, so it is cut only where the scout sees less than what is left."""
TIP_CELLS = 12
STRAIGHT_PX, STRAIGHT_SHARE, STRAIGHT_WORTH = 1, 0.004, 0.3
"""A line that sways by less than this, and this share of its length, is more likely a seam, and counts for less."""
ALONE_PX, AGREED_PX = 80, 8
"""The least evidence for a line, in a small photo: from the scout alone, and when the classifier agrees."""
AGREED_ODDS, SURE_ODDS, MOST_SURE_ODDS = 9, 5, 60
"""The classifier's odds times the root of that evidence; and its odds alone, for a flag with no line."""
LENGTH_GROWTH, ODDS_GROWTH = 0.33, 0.72
"""Powers of the room for false alarms by which these bars rise, since more tiles look bad by chance."""


def find_lines(line_map: U8, tiles: Tiles) -> tuple[list[Points], list[Points]]:
    """The lines that the models believe, and the rest.

    The scout's map is the darkness of all five lights, with the grain and the look-alikes taken out.
    """
    darkness = crests(cv2.LUT(line_map, DARKNESS))
    believed: list[Points] = []
    doubted: list[Points] = []
    for cells in trace(darkness, PRUNING, LONGEST_GAP_CELLS, PATCH_RADIUS_CELLS, 4):
        cells = _run_on(polylines.resample(cells))
        cells = cells[polylines.within(cells, line_map.shape[1], line_map.shape[0], margin=0.01)]
        columns, rows = np.round(cells).astype(int).T
        stretch, evidence = _best_stretch(line_map[rows, columns] / 255 - EVEN_ODDS)
        line = (cells[stretch] + 0.5) * SCOUT_STRIDE_PX - 0.5
        if len(line) > 2:
            (believed if _believed(line, evidence * SCOUT_STRIDE_PX, tiles) else doubted).append(line)
    return believed, doubted


def tiles_on(points: Points, tiles: Tiles, margin_px: float = 0) -> Mask:
    xs, ys = (
        abs(points[::4, axis] - tiles.corners[:, axis, None] - TILE_PX / 2) <= TILE_PX / 2 + margin_px
        for axis in (0, 1)
    )
    return np.asarray((xs & ys).any(axis=1))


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


def _believed(line: Points, evidence_px: float, tiles: Tiles) -> bool:
    """Either the classifier and the scout agree, or the scout alone sees a long, plain line, as with pencil."""
    sway_px = np.linalg.svd(line - line.mean(axis=0), compute_uv=False)[1] / np.sqrt(len(line))
    if sway_px < STRAIGHT_PX + STRAIGHT_SHARE * polylines.length(line):
        evidence_px *= STRAIGHT_WORTH
    odds, length_bar = (
        _odds(tiles.crack[tiles_on(line, tiles, NEAR_TILE_PX)].max(initial=0)),
        tiles.crowd**LENGTH_GROWTH,
    )
    return bool(
        evidence_px >= ALONE_PX * length_bar
        or (evidence_px >= AGREED_PX * length_bar and odds * evidence_px**0.5 >= AGREED_ODDS * tiles.crowd**ODDS_GROWTH)
    )


def sure_tiles(chances: Floats, tiles: Tiles) -> Mask:
    """Those that call for a review even though nothing could be traced or measured in them."""
    return np.asarray(_odds(chances) >= min(MOST_SURE_ODDS, SURE_ODDS * tiles.crowd**ODDS_GROWTH))


def _odds(chance: Floats) -> Floats:
    return np.asarray(chance / np.maximum(1 - chance, 0.01))
