"""Which of the lines on a network's map are believed: that network and the classifier vouch for each together."""

from dataclasses import dataclass

import numpy as np

from rig.analysis.mapped import MappedLine
from rig.core import polylines
from rig.core.arrays import Floats, Mask, Points
from rig.detect.classify import Tiles
from rig.detect.encoding import TILE_PX

NEAR_TILE_PX = 16
STRAIGHT_PX, STRAIGHT_SHARE, STRAIGHT_WORTH = 1, 0.004, 0.3
"""A line that sways by less than this, and this share of its length, is more likely a seam, and counts for less."""
MOST_SURE_ODDS = 60
LENGTH_GROWTH, ODDS_GROWTH = 0.33, 0.72
"""Powers of the room for false alarms by which the thresholds rise, since more tiles look bad by chance."""


@dataclass(frozen=True)
class Thresholds:
    """What is asked of a line in a small picture."""

    alone_px: float
    """The least evidence from the map alone."""
    agreed_px: float
    """The least when the classifier agrees."""
    agreed_odds: float
    """It agrees if its odds, times the root of the evidence, reach this."""
    sure_odds: float
    """The odds for a flag with no line."""


IN_STACK = Thresholds(alone_px=80, agreed_px=8, agreed_odds=9, sure_odds=5)
IN_PHOTO = Thresholds(alone_px=50, agreed_px=3, agreed_odds=11, sure_odds=7)


def is_believed(line: MappedLine, tiles: Tiles, least: Thresholds) -> bool:
    """Either the classifier and the map agree, or the map alone shows a long, plain line, as with pencil."""
    evidence_px = worth_px(line) / tiles.crowd**LENGTH_GROWTH
    odds = _odds(tiles.crack[tiles_on(line.points, tiles, NEAR_TILE_PX)].max(initial=0))
    agrees = odds * worth_px(line) ** 0.5 >= least.agreed_odds * tiles.crowd**ODDS_GROWTH
    return bool(evidence_px >= least.alone_px or (evidence_px >= least.agreed_px and agrees))


def worth_px(line: MappedLine) -> float:
    is_straight = polylines.sway_px(line.points) < STRAIGHT_PX + STRAIGHT_SHARE * polylines.length(line.points)
    return line.evidence_px * (STRAIGHT_WORTH if is_straight else 1)


def tiles_on(points: Points, tiles: Tiles, margin_px: float = 0) -> Mask:
    xs, ys = (
        abs(points[::4, axis] - tiles.corners[:, axis, None] - TILE_PX / 2) <= TILE_PX / 2 + margin_px
        for axis in (0, 1)
    )
    return np.asarray((xs & ys).any(axis=1))


def sure_tiles(chances: Floats, tiles: Tiles, least: Thresholds) -> Mask:
    """Those that call for a review even though nothing could be traced or measured in them."""
    return np.asarray(_odds(chances) >= min(MOST_SURE_ODDS, least.sure_odds * tiles.crowd**ODDS_GROWTH))


def _odds(chance: Floats) -> Floats:
    return np.asarray(chance / np.maximum(1 - chance, 0.01))
