"""Joining pieces into whole lines by good continuation.

The longest path through a crossing often turns the corner, and would give two cracks one width.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from rig.core import polylines
from rig.core.arrays import Floats, Points

BASELINE_PX = 24
TOUCHING_PX = 6


class _End(NamedTuple):
    tip: Points
    anchor: Points
    """A little way in, clear of the bend that a fork puts on the last points."""
    heading: Points
    length_px: float


def stitch(pieces: list[Points], darkness: Floats | None, longest_gap_px: float) -> list[Points]:
    """With `darkness`, a gap between short pieces is bridged only where it shows something."""
    if not pieces:
        return []
    ends = [_end(run) for piece in pieces for run in (piece, piece[::-1])]
    partner: dict[int, int] = {}
    opposite = {end: end ^ 1 for end in range(len(ends))}  # The two free ends of each chain so far.
    for one, other in _offers(ends, longest_gap_px):
        free = one not in partner and other not in partner and opposite[one] != other
        if free and (darkness is None or _can_bridge(ends[one], ends[other], darkness)):
            partner[one], partner[other] = other, one
            first, last = opposite[one], opposite[other]
            opposite[first], opposite[last] = last, first

    lines = []
    for end in range(len(ends)):
        if end not in partner and end < opposite[end]:
            runs, entry = [], end
            while entry >= 0:
                runs.append(pieces[entry // 2][:: -1 if entry % 2 else 1])
                entry = partner.get(entry ^ 1, -1)
            # A fork drags the points next to it sideways, so the joints are cut short.
            runs = [
                run[bool(place) * 2 : len(run) - 2 * (place < len(runs) - 1)] if len(run) > 6 else run
                for place, run in enumerate(runs)
            ]
            lines.append(np.concatenate(runs))
    return _distinct(lines)


def _end(run: Points) -> _End:
    along = polylines.distances_along(run)
    stations = min(4, along[-1] / 4), min(4 + BASELINE_PX, along[-1])
    anchor, behind = np.stack([np.interp(stations, along, axis) for axis in run.T], -1)
    return _End(run[0], anchor, (anchor - behind) / max(np.hypot(*(anchor - behind)), 1e-6), along[-1])


def _offers(ends: list[_End], longest_gap_px: float) -> list[list[int]]:
    """The pairs of ends that could be one line, those that turn least first."""
    tips, anchors, headings, lengths_px = (np.array(each) for each in zip(*ends, strict=True))
    pairs = KDTree(tips).query_pairs(longest_gap_px, output_type="ndarray")
    one, other = pairs.T
    gaps_px, leaps = np.hypot(*(tips[other] - tips[one]).T), anchors[other] - anchors[one]
    leaps /= np.hypot(*leaps.T).clip(1e-6)[:, None]
    turns = np.arccos(np.clip([(headings[one] * leaps).sum(1), -(headings[other] * leaps).sum(1)], -1, 1)).sum(0)
    # A short piece's heading says little, so the long pieces at a crossing choose first.
    doubts = (1 - lengths_px[pairs].min(axis=1) / (1.5 * BASELINE_PX)).clip(0)
    order = np.argsort(turns + 0.008 * gaps_px + 0.8 * doubts)
    offers: list[list[int]] = pairs[order[(turns <= np.where(gaps_px > TOUCHING_PX, 1.1, 1.9))[order]]].tolist()
    return offers


def _can_bridge(one: _End, other: _End, darkness: Floats) -> bool:
    """The longer both pieces are, the more of the gap between them may show nothing."""
    columns, rows = np.round(polylines.resample(np.stack([one.tip, other.tip]))).astype(int).T
    return bool((darkness[rows, columns] < 1).sum() <= TOUCHING_PX + 0.3 * min(one.length_px, other.length_px))


def _distinct(lines: list[Points]) -> list[Points]:
    """Longest first, without those that only run along a longer one."""
    lines = sorted(lines, key=polylines.length, reverse=True)
    dense = [polylines.resample(line, 2) for line in lines]
    owner = np.repeat(np.arange(len(lines)), [len(points) for points in dense])
    one, other = KDTree(np.concatenate(dense)).query_pairs(4, output_type="ndarray").T
    shadowed = np.zeros(len(owner), bool)
    shadowed[other[owner[one] < owner[other]]] = True
    clear_px = 2 * np.bincount(owner, ~shadowed)
    return [
        line for line, points, clear in zip(lines, dense, clear_px, strict=True) if clear > max(6, 0.6 * len(points))
    ]
