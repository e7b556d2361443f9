"""What the models suspect, and whether anything that was seen accounts for it."""

import cv2
import numpy as np

from rig.analysis.belief import NEAR_TILE_PX, sure_tiles, tiles_on
from rig.analysis.sighting import Sighting
from rig.core import polylines
from rig.core.arrays import Points
from rig.core.observations import Flag, Unexplained
from rig.detect.encoding import CLASSES, TILE_PX
from rig.judge.shapes import MOST, share_inside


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


def faint_suspects(faint: list[Points], lines: list[Points], outlines: list[Points]) -> list[Unexplained]:
    """The faint lines of a photo that are no part of a measured line or of a hollow."""
    suspects = []
    for line in faint:
        if not polylines.follows(line, lines) and all(
            share_inside(line[::8], polylines.as_points(each)) <= MOST for each in outlines
        ):
            hull = cv2.approxPolyDP(cv2.convexHull(line.astype(np.float32)), 1, closed=True)[:, 0]
            reason = "A long, faint line may be a crack."
            suspects.append(Unexplained(kind="suspect", outline=polylines.as_points(hull), reason=reason))
    return suspects
