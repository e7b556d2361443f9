"""Pattern cracking, the only kind that spacing grades: a network of closed cells, or a family side by side."""

from collections import defaultdict

import numpy as np

from rig.core.arrays import Points
from rig.judge import groups, shapes

FEWEST_CELLS = 3
"""A fork that closes again makes one cell or two. Three meet at each corner of a network."""
LEAST_CELL_SHARE = 1 / 3
"""The rims of a network's cells come to at least this share of its length. A long crack's islands do not."""
RASTER_SIDE = 900
"""Cells are found on a grid of at most this many squares a side."""
FEWEST_IN_FAMILY = 5
"""Two or three cracks side by side are neighbours, and no pattern."""
SHORTEST_IN_FAMILY_MM = 40
"""Shorter marks lie side by side by chance, or with the grain of the finish."""
LEAST_PARALLEL = np.cos(np.radians(30))
LEAST_OVERLAP = 0.5
"""Of the shorter of two cracks, the share that runs beside the other."""


def spacings_mm(cracks: list[list[Points]], mm_per_px: float | None) -> dict[int, float]:
    """For the cracks that are part of a pattern, by number. Each is its lines, sampled every `groups.STEP_PX`."""
    if not cracks or not mm_per_px:
        return {}
    spacings_px = _families(cracks, mm_per_px) | _networks(cracks, mm_per_px)
    return {number: round(spacing_px * mm_per_px, 1) for number, spacing_px in spacings_px.items()}


def _networks(cracks: list[list[Points]], mm_per_px: float) -> dict[int, float]:
    """The spacing is the side of the median cell."""
    import cv2

    lines = [line for crack in cracks for line in crack]
    if len(lines) < FEWEST_CELLS:
        return {}
    samples = np.concatenate(lines)
    # A pen as broad as a branch's gap closes such gaps, and fills the slivers between a crack's strands.
    pen_px = groups.reach_px(groups.TOUCH_MM, groups.TOUCH_PX, mm_per_px)
    corner, size_px = samples.min(axis=0) - 2 * pen_px, np.ptp(samples, axis=0) + 4 * pen_px
    square_px = max(pen_px / 4, size_px.max() / RASTER_SIDE)
    owner = np.zeros(np.ceil(size_px[::-1] / square_px).astype(int), np.uint16)
    for number, crack in enumerate(cracks, 1):
        drawn = [np.round((line - corner) / square_px).astype(np.int32) for line in crack]
        cv2.polylines(owner, drawn, False, (number,), max(1, round(pen_px / square_px)))

    contours, nesting = cv2.findContours((owner > 0).astype(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    sides_px, rims_px = defaultdict(list), defaultdict[int, float](float)
    for contour, (*_, parent) in zip(contours, nesting[0], strict=True):
        if parent >= 0 and (side_px := np.sqrt(cv2.contourArea(contour)) * square_px) > pen_px:
            column, row = contour[0, 0]
            number = int(owner[row, column]) - 1
            sides_px[number].append(side_px + pen_px - square_px)
            rims_px[number] += cv2.arcLength(contour, closed=True) * square_px
    return {
        number: float(np.median(sides))
        for number, sides in sides_px.items()
        if len(sides) >= FEWEST_CELLS
        and rims_px[number] >= LEAST_CELL_SHARE * groups.STEP_PX * sum(map(len, cracks[number]))
    }


def _families(cracks: list[list[Points]], mm_per_px: float) -> dict[int, float]:
    """Each crack is taken as a straight stroke. The spacing is the median from one to the next."""
    if len(cracks) < FEWEST_IN_FAMILY:
        return {}
    middles, axes, lengths_px = _strokes([np.concatenate(crack) for crack in cracks])
    numbers = np.flatnonzero(lengths_px * mm_per_px >= SHORTEST_IN_FAMILY_MM)
    middles, axes, lengths_px = middles[numbers], axes[numbers], lengths_px[numbers]

    offsets = (middles - middles[:, None]) * axes[:, None].conj()
    along_px, beside_px = abs(offsets.real), abs(offsets.imag)
    shorter_px = np.minimum.outer(lengths_px, lengths_px)
    neighbours = abs((axes * axes[:, None].conj()).real) > LEAST_PARALLEL
    neighbours &= np.add.outer(lengths_px, lengths_px) / 2 - along_px >= LEAST_OVERLAP * shorter_px
    # Cracks that lie further apart than they are long are no family.
    neighbours &= beside_px <= shorter_px
    neighbours &= neighbours.T
    np.fill_diagonal(neighbours, False)

    nearest_px = np.where(neighbours, beside_px, np.inf).min(axis=1, initial=np.inf)
    spacings_px: dict[int, float] = {}
    for family in groups.connected(len(numbers), np.argwhere(neighbours)):
        if len(family) >= FEWEST_IN_FAMILY:
            spacings_px |= dict.fromkeys(numbers[family].tolist(), float(np.median(nearest_px[family])))
    return spacings_px


def _strokes(cracks: list[Points]) -> tuple[Points, Points, Points]:
    """The middle and unit direction of each, as complex numbers, and its length along that direction."""
    points, owner = np.concatenate(cracks) @ (1, 1j), shapes.owners(cracks)
    counts = np.bincount(owner)
    starts = counts.cumsum() - counts
    middles = np.add.reduceat(points, starts) / counts
    centred = points - middles[owner]
    # Squaring doubles each angle, so that opposite ends agree on the direction.
    axes = np.exp(0.5j * np.angle(np.add.reduceat(centred**2, starts)))
    along = (centred * axes[owner].conj()).real
    return middles, axes, np.maximum.reduceat(along, starts) - np.minimum.reduceat(along, starts)
