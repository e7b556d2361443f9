"""Where the models see lines: the scout under five lights, and LineNet in the colour of one photo."""

from dataclasses import dataclass

from rig.analysis.belief import IN_PHOTO, IN_STACK, Thresholds, is_believed
from rig.analysis.mapped import lines_in
from rig.analysis.photo_lines import faint_lines, is_black, line_map_of, sure_lines, wide_lines
from rig.core.arrays import U8, Points
from rig.core.kinds import Kind
from rig.core.stack import Stack
from rig.detect.classify import Tiles, classify
from rig.detect.dense import scout
from rig.detect.encoding import encode
from rig.detect.models import Models


@dataclass(frozen=True)
class Sighting:
    believed: list[Points]
    doubted: list[Points]
    """Lines that the models are unsure of. Four lamps may vouch for one; in a photo, only a person can."""
    tiles: Tiles
    thresholds: Thresholds


def line_finder(stack: Stack) -> Kind:
    return Kind.LINENET if stack.is_photo else Kind.SCOUT


def line_maps(stack: Stack, models: Models) -> U8:
    """Maps x height/2 x width/2. The first is of centre lines."""
    if stack.is_photo:
        return line_map_of(stack.colour(-1), models[Kind.LINENET])[None]
    return scout(models[Kind.SCOUT], encode(Kind.SCOUT, stack.planes))


def sight(stack: Stack, models: Models, classifier: Kind) -> Sighting:
    maps = line_maps(stack, models)
    tiles = classify(models[classifier], stack, maps)
    if stack.is_photo:
        believed = [
            line.points for line in sure_lines(maps[0]) if is_believed(line, tiles, IN_PHOTO) or is_black(stack, line)
        ]
        believed += wide_lines(stack.colour(-1), models[Kind.LINENET], believed)
        return Sighting(believed, faint_lines(stack, maps[0], tiles, believed), tiles, IN_PHOTO)
    believed, doubted = [], list[Points]()
    for line in lines_in(maps[0]):
        (believed if is_believed(line, tiles, IN_STACK) else doubted).append(line.points)
    return Sighting(believed, doubted, tiles, IN_STACK)
