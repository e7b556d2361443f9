"""The classifier's flags, and whether anything that was seen accounts for each."""

import cv2
import numpy as np

from rig.analysis.belief import NEAR_TILE_PX, sure_tiles, tiles_on
from rig.analysis.sighting import Sighting
from rig.core import polylines
from rig.core.arrays import Points
from rig.core.observations import Flag
from rig.detect.encoding import CLASSES, TILE_PX


def flags_of(sighting: Sighting, lines: list[Points], outlines: list[Points]) -> list[Flag]:
    """Only a crack is suspected. Measured heights, or AreaNet, know better than one tile what is a spall."""
    tiles = sighting.tiles
    explained = np.zeros(len(tiles.corners), bool)
    for line in lines + outlines:
        explained |= tiles_on(polylines.resample(line, 2), tiles, NEAR_TILE_PX)
    for outline in outlines:
        contour = outline.astype(np.float32)
        explained |= [cv2.pointPolygonTest(contour, middle, False) > 0 for middle in tiles.corners + TILE_PX / 2]
    suspect = sure_tiles(tiles.crack, tiles, sighting.thresholds)
    return [
        Flag(
            box=(*tiles.corners[tile].tolist(), TILE_PX, TILE_PX),
            label=CLASSES[tiles.chances[tile, :-1].argmax()],
            probability=round(float(tiles.defect[tile]), 3),
            confirmed=bool(explained[tile]),
        )
        for tile in np.flatnonzero(np.where(explained, tiles.defect >= 1 / 2, suspect))
    ]
