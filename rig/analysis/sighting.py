"""Where the models see lines: the scout under five lights, and LineNet in the colour of one photo."""

from dataclasses import dataclass

from rig.analysis.belief import IN_PHOTO, IN_STACK, Thresholds, is_believed, worth_px
from rig.analysis.mapped import lines_in
from rig.core import polylines
from rig.core.arrays import U8, Points
from rig.core.kinds import Kind
from rig.core.stack import Stack
from rig.detect.classify import Tiles, classify
from rig.detect.dense import map_colour, scout
from rig.detect.encoding import encode
from rig.detect.model import Model
from rig.detect.models import Models
from rig.imaging.contrast import shrink
from rig.measure.scales import FACTOR, SHRINKS, whole_points

SMALLEST_COPY_PX = 96
"""A smaller copy of a photo leaves no room to tell a crack from a stain."""
SHORTEST_FROM_AFAR_PX = 30
"""In the pixels of a smaller copy: the least of a line that the larger copy did not show."""
SAME_FROM_AFAR_PX = 4


@dataclass(frozen=True)
class Sighting:
    believed: list[Points]
    doubted: list[Points]
    tiles: Tiles
    thresholds: Thresholds


def line_finder(stack: Stack) -> Kind:
    return Kind.LINENET if stack.is_photo else Kind.SCOUT


def line_maps(stack: Stack, models: Models) -> U8:
    """Maps x height/2 x width/2. The first is of centre lines."""
    if stack.is_photo:
        return map_colour(models[Kind.LINENET], stack.colour(-1))
    return scout(models[Kind.SCOUT], encode(Kind.SCOUT, stack.planes))


def sight(stack: Stack, models: Models, classifier: Kind) -> Sighting:
    maps, thresholds = line_maps(stack, models), IN_PHOTO if stack.is_photo else IN_STACK
    tiles = classify(models[classifier], stack, maps)
    believed: list[Points] = []
    doubted: list[Points] = []
    for line in lines_in(maps[0]):
        (believed if is_believed(line, tiles, thresholds) else doubted).append(line.points)
    if stack.is_photo:  # Under four lamps a wide gap shows by its shadow, with no model.
        believed += _from_afar(stack.colour(-1), models[Kind.LINENET], believed)
    return Sighting(believed, doubted, tiles, thresholds)


def _from_afar(picture: U8, model: Model, known: list[Points]) -> list[Points]:
    """Cracks that are too wide or too soft to be one line at full size, from ever smaller copies."""
    found: list[Points] = []
    for shrunk in SHRINKS[1:]:
        if max(picture.shape) < FACTOR * SMALLEST_COPY_PX:
            break
        picture = shrink(picture, FACTOR)
        plain = [line for line in lines_in(map_colour(model, picture)[0]) if worth_px(line) >= IN_PHOTO.alone_px]
        for line in plain:
            points = whole_points(polylines.resample(line.points), shrunk)
            is_new = polylines.distances_to(points, known + found) > SAME_FROM_AFAR_PX * shrunk
            found += [points[run] for run in polylines.runs(is_new) if run.stop - run.start >= SHORTEST_FROM_AFAR_PX]
    return found
