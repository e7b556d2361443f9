"""AreaNet on a whole picture: from afar, where it sees a spall in its wall, and from nearer for what is small."""

import cv2
import numpy as np

from rig.core.arrays import U8
from rig.core.kinds import Kind
from rig.detect.dense import map_colour
from rig.detect.encoding import AREAS, INPUT_PX
from rig.detect.model import Model

AFAR_PX = INPUT_PX[Kind.AREANET]
NEARER_PX = 1056
"""Three blocks across."""


def area_maps(model: Model, picture: U8) -> dict[str, U8]:
    """How likely, out of 255, each pixel is to lie in a spall and in each kind of sign."""
    afar = _seen_at(model, picture, AFAR_PX)
    if max(picture.shape) <= AFAR_PX:
        return dict(zip(AREAS, afar, strict=True))
    nearer = _seen_at(model, picture, NEARER_PX)
    # A rough finish looks broken at some one size, but a spall at both. A small stain shows only from nearer.
    spall = cv2.addWeighted(afar[0], 1 / 2, nearer[0], 1 / 2, 0)
    return dict(zip(AREAS, [spall, *np.maximum(afar[1:], nearer[1:])], strict=True))


def _seen_at(model: Model, picture: U8, longest_px: int) -> U8:
    size, zoom = picture.shape[1::-1], min(1, longest_px / max(picture.shape))
    small = cv2.resize(picture, [2 * max(1, round(side * zoom / 2)) for side in size], interpolation=cv2.INTER_AREA)
    return np.stack([cv2.resize(each, size) for each in map_colour(model, small)])
