"""Path voting from end to end."""

import cv2
import numpy as np

from rig.core import polylines
from rig.core.arrays import Floats, Points
from rig.trace.stitch import stitch
from rig.trace.tree import Pruning, paths_in
from rig.trace.voting import vote


def trace(
    darkness: Floats, pruning: Pruning, longest_gap_px: float = 30, radius_px: int = 11, step_px: int = 5
) -> list[Points]:
    """The centre lines in a darkness map, longest first. A branch is a line of its own."""
    # A cut must cross its whole patch, so it runs on past a crack's tip. Only darkness makes it count.
    votes = vote(darkness, radius_px, step_px)
    cv2.multiply(votes, np.minimum(darkness, 2), votes, 0.5)
    return stitch(paths_in(votes, pruning), darkness, longest_gap_px)


def trace_alone(darkness: Floats, radius_px: int = 11, step_px: int = 5) -> list[Points]:
    """With no model to vouch for a line, it must be darker, or longer, than grain ever is by chance."""

    def excess(line: Points) -> float:
        columns, rows = np.round(polylines.resample(line)).astype(int).T
        return float((darkness[rows, columns] - 2).sum())

    return [line for line in trace(darkness, Pruning(), radius_px=radius_px, step_px=step_px) if excess(line) > 60]
