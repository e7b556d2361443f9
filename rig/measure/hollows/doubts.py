"""What a survey shows that is no hollow, and yet may hide one."""

from collections.abc import Iterator

import cv2
import numpy as np

from rig.core import polylines
from rig.core.arrays import Mask
from rig.core.observations import Unexplained
from rig.measure.cells import Cells
from rig.measure.hollows.survey import FEWEST_SOUND, FINISH_SPREADS, RIM_DEPTH, SMALLEST_MM, Survey
from rig.measure.masks import cores, each_part, filled

ROUGHEST_FINISH_MM = 1.5
"""The standard deviation of the height of the coarsest exposed aggregate."""
LOWEST_BUMP_MM = 2.0
"""The feathered edge of a patch, and a smear of paste, are lower."""
NARROWEST_BUMP_MM = 12.0
"""A fin, a run of grout or a wire is narrower."""

UNEVEN = "No even surface is in view to measure depth from. Take in some of the sound concrete."
UNREAD = (
    "The surface is rough here, and glare or a steep slope hides its shape: it may be a spall. "
    "Look at it, or capture it again from the front, with sound concrete around it."
)
BUMP = (
    "A ragged lump seems to stand proud here. If there is none, it is a spall seen inside out: "
    "the frames are upside down, or opposite lamps are swapped. Name each frame for its lamp's side."
)


def unread_parts(seen: Survey, mm_per_px: float) -> list[Unexplained]:
    """Finding no hollow there says nothing."""
    cells = seen.relief.cells
    if seen.finish_mm > ROUGHEST_FINISH_MM or seen.seen.mean() < FEWEST_SOUND:
        return [_doubt(cells, np.ones_like(seen.seen), UNEVEN)]
    broad = cores(filled(seen.rough & seen.relief.turned_away), SMALLEST_MM / (cells.side_px * mm_per_px))
    return [_doubt(cells, part, UNREAD) for part in each_part(broad)]


def bumps(seen: Survey, mm_per_px: float) -> Iterator[Unexplained]:
    """With opposite lamps swapped, shading fits a surface just as well, but each hollow of it stands out."""
    cells, height_mm = seen.relief.cells, seen.relief.height_mm
    least_mm = max(LOWEST_BUMP_MM, FINISH_SPREADS * seen.finish_mm)
    raised = (height_mm > RIM_DEPTH * least_mm) & seen.seen
    for part in each_part(cores(raised, NARROWEST_BUMP_MM / (cells.side_px * mm_per_px))):
        if height_mm[part].max() > least_mm and seen.rough[part].mean() > 1 / 2:
            yield _doubt(cells, part, BUMP)


def _doubt(cells: Cells, part: Mask, reason: str) -> Unexplained:
    contours, _ = cv2.findContours(part.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    columns, rows = max(contours, key=len)[:, 0].T
    return Unexplained(kind="hollow", outline=polylines.as_points(cells.points_px[rows, columns]), reason=reason)
