"""The catalogue: each named kind adds one thing, drawn afresh, to a scene."""

from rig.simulator.kinds.cracks import CRACKS
from rig.simulator.kinds.finishes import FINISHES
from rig.simulator.kinds.marks import MARKS, SIGNS
from rig.simulator.kinds.site import Kind, Site
from rig.simulator.kinds.spalls import SPALLS
from rig.simulator.kinds.works import WORKS

DEFECTS = CRACKS | SPALLS
SOUND = FINISHES | WORKS | MARKS
KINDS = FINISHES | MARKS | SIGNS | WORKS | SPALLS | CRACKS
"""In the order in which they lie on each other."""

__all__ = ["CRACKS", "DEFECTS", "FINISHES", "KINDS", "MARKS", "SIGNS", "SOUND", "SPALLS", "WORKS", "Kind", "Site"]
