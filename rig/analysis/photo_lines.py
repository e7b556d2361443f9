"""The lines on LineNet's map of a photo: those that it is sure of, the very wide, and the faint."""

import cv2
import numpy as np

from rig.analysis.belief import IN_PHOTO, LENGTH_GROWTH, worth_px
from rig.analysis.mapped import MappedLine, lines_in
from rig.core import polylines
from rig.core.arrays import U8, U16, Points
from rig.core.stack import Stack
from rig.detect.classify import Tiles
from rig.detect.dense import map_colour
from rig.detect.encoding import CELL_PX
from rig.detect.model import Model
from rig.imaging import srgb
from rig.imaging.contrast import shrink
from rig.measure.profiles import normals_of, places_across, sample
from rig.measure.scales import FACTOR, SHRINKS, whole_points

SQUARED = np.round(255 * np.linspace(0, 1, 256) ** 2).astype(np.uint8)
"""LineNet was taught to miss nothing, so half of what it gives even odds is grain. The square is nearer the truth."""
TWICE_UP_TO_PX = 1_000_000
"""A larger photo would take too long, and its smaller copies give a second look anyway."""
SMALLEST_COPY_PX = 96
"""A smaller copy of a photo leaves no room to tell a crack from a stain."""
SHORTEST_NEW_PX, SAME_PX = 30, 4
"""In the pixels of a smaller copy: the least of a line that the larger did not show, and how near is the same line."""
PLAINLY_DARK = 0.2
"""The share of the light that a line must lack when LineNet alone speaks for it. A trail of stains lacks less."""
BLACK, BLACK_EVIDENCE_PX = 0.7, 100
"""An open gap lacks this share of the light, and a seam or a stain does not."""
FAINT_LENGTH_PX, FAINT_EVIDENCE_PX = 170, 35
"""Among stones and furrows the models doubt a crack. A dark one of this length and evidence is kept open."""
BESIDE_FAINT_PX, BESIDE_WIDE_PX = 10, 30
"""How far to each side of a line the light beside it is taken from."""


def line_map_of(picture: U8, model: Model) -> U8:
    """A small photo is looked at twice, the second time mirrored: a crack shows both times, and grain seldom does."""
    first: U8 = map_colour(model, picture)[0]
    if picture[..., 0].size > TWICE_UP_TO_PX:
        return first
    even = cv2.copyMakeBorder(picture, 0, len(picture) % CELL_PX, 0, picture.shape[1] % CELL_PX, cv2.BORDER_REFLECT)
    second = _mirrored(map_colour(model, _mirrored(even))[0])
    return cv2.addWeighted(first, 1 / 2, second, 1 / 2, 0)


def sure_lines(line_map: U8) -> list[MappedLine]:
    return lines_in(cv2.LUT(line_map, SQUARED))


def wide_lines(picture: U8, model: Model, known: list[Points]) -> list[Points]:
    """Cracks that are too wide to be one line at full size, from ever smaller copies."""
    found: list[Points] = []
    for shrunk in SHRINKS[1:]:
        if max(picture.shape) < FACTOR * SMALLEST_COPY_PX:
            break
        picture = shrink(picture, FACTOR)
        planes = srgb.to_linear(srgb.grey(picture))[None]
        for line in sure_lines(map_colour(model, picture)[0]):
            points = polylines.resample(line.points)
            if worth_px(line) >= IN_PHOTO.alone_px and _darkness(planes, points, BESIDE_WIDE_PX) >= PLAINLY_DARK:
                points = whole_points(points, shrunk)
                is_new = polylines.distances_to(points, known + found) > SAME_PX * shrunk
                found += [points[run] for run in polylines.runs(is_new) if run.stop - run.start >= SHORTEST_NEW_PX]
    return found


def faint_lines(stack: Stack, line_map: U8, tiles: Tiles, known: list[Points]) -> list[Points]:
    least_px = FAINT_EVIDENCE_PX * tiles.crowd**LENGTH_GROWTH
    lines = [polylines.resample(line.points) for line in lines_in(line_map) if line.evidence_px >= least_px]
    new = [line for line in lines if len(line) >= FAINT_LENGTH_PX and not polylines.follows(line, known)]
    return [line for line in new if _darkness(stack.planes, line, BESIDE_FAINT_PX) >= PLAINLY_DARK]


def is_black(stack: Stack, line: MappedLine) -> bool:
    """A long line that LineNet is sure of, and that is black, is no seam however straight it runs."""
    is_long = line.evidence_px >= BLACK_EVIDENCE_PX
    return is_long and _darkness(stack.planes, polylines.resample(line.points), BESIDE_WIDE_PX) >= BLACK


def _mirrored(image: U8) -> U8:
    """About the diagonal that rises to the right. Doing it again undoes it."""
    return cv2.transpose(cv2.flip(image, -1))


def _darkness(planes: U16, line: Points, beside_px: int) -> float:
    """The share of the light beside a line that its middle typically lacks."""
    across_px = np.arange(-beside_px, beside_px + 1, dtype=np.float32)
    profiles = sample(planes, places_across(line, normals_of(line, 4), across_px))[0]
    middles = profiles[:, abs(across_px) <= 1].min(axis=1)
    beside = profiles.mean(axis=1)
    return float(1 - np.median(middles / beside.clip(1)))
