"""Centre lines for tiles that have only a label, drawn by the scout: model-labelled, and vouched for by that label."""

from pathlib import Path

import cv2

from rig.analysis.mapped import lines_in
from rig.core.arrays import U8
from rig.core.kinds import Kind
from rig.detect.dense import scout
from rig.detect.encoding import encode
from rig.detect.model import Model
from rig.measure.masks import grown
from rig.training.examples import UNSURE, Example, copy_example
from rig.training.labelling import draw_mask

LEAST_EVIDENCE_PX = 12
"""A person has said that the tile holds a crack, so little more is asked of a line in it."""
HINT = 12
"""Out of 255. Where the scout's map is higher but no line was drawn, there may be one."""
DOUBT_PX = 8


def label_tile(out: Path, example: Example, model: Model) -> None:
    """A cracked tile in which the scout finds no line keeps its label alone."""
    is_bare = example.label in ("thin", "thick", "crack") and example.mask() is None
    copy_example(out, example, _mask(example, model) if is_bare else None)


def _mask(example: Example, model: Model) -> U8 | None:
    planes = example.planes()
    height, width = planes.shape[1:]
    line_map = scout(model, encode(Kind.SCOUT, planes))[0]
    lines = [line.points for line in lines_in(line_map) if line.evidence_px >= LEAST_EVIDENCE_PX]
    if not lines:
        return None
    mask = draw_mask(lines, [], side=max(height, width))[:, :height, :width]
    unsure = grown(cv2.resize(line_map, (width, height)) > HINT, DOUBT_PX) & ~grown(mask[0] > 0, DOUBT_PX)
    mask[0][unsure] = UNSURE
    return mask
