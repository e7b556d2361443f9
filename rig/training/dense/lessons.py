"""What a dense network is shown, and what it should answer. Real examples are stretched by painting and pasting."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from rig.core.arrays import U8, Floats, Mask
from rig.core.kinds import Kind
from rig.detect.encoding import CELL_PX, OUTPUTS, encode, encode_colour
from rig.imaging import srgb
from rig.measure.masks import grown
from rig.training.dense.camera import as_photographed
from rig.training.dense.samples import LIME, LINE, MAPS, REBAR, RUST, SPALL, read_sample
from rig.training.dense.views import VIEW_PX, View, distances_from, view_of
from rig.training.examples import Example
from rig.training.labelling import draw_mask
from rig.training.painting.brushes import across, built_heading, soft
from rig.training.painting.cracks import with_cracks
from rig.training.painting.look_alikes import with_look_alikes, with_stones, with_tines
from rig.training.painting.signs import with_bars, with_lime, with_rust

UNKNOWN, SOMEWHERE = -1.0, -2.0
"""Targets outside 0-1: nothing is known of a cell; or of any cell, but the view holds the thing."""
RIM_PX = 6
"""Of a spall. Its shadow is dark and ragged, and people do not agree whether that is a crack."""
PASTED_MARGIN_PX = 5
BOLD_LINE_PX = 1250
"""A crack whose target covers so many pixels is long and wide enough to show through any finish."""

Draw = Callable[[], Example]


def lesson(kind: Kind, example: Example, another: Draw, random: Generator) -> tuple[U8, Floats]:
    """The encoded view, and outputs x rows x columns of targets. `another` gives examples to paste from."""

    def look(at: Example) -> View:
        return view_of(kind, read_sample(kind, at, random), random)

    view = look(example)
    if view.is_photo:
        if kind is Kind.AREANET:
            _paint_areas(view, lambda: look(another()), random)
        elif view.somewhere is None:
            _paint_lines(view, random)
        if view.somewhere is None and random.random() < 0.1:
            _set_beside(view, look(another()), random)
        view.unsure[LINE] |= grown(view.maps[SPALL] > 0, RIM_PX)
        view.picture = as_photographed(view.picture, random, true_colours=kind is Kind.AREANET)
    targets = np.stack([_target(view, MAPS.index(name)) for name in OUTPUTS[kind]])
    if kind is not Kind.SCOUT:
        return encode_colour(kind, view.picture), targets
    greys = [srgb.grey(view.picture)] if view.is_photo else cv2.split(view.picture)
    return encode(kind, srgb.to_linear(np.stack(greys))), targets


def _target(view: View, index: int) -> Floats:
    target: Floats = cv2.resize(view.maps[index], None, fx=1 / CELL_PX, fy=1 / CELL_PX, interpolation=cv2.INTER_AREA)
    target[view.unsure[index, ::CELL_PX, ::CELL_PX] & (target < 1 / 2)] = UNKNOWN
    return np.full_like(target, SOMEWHERE) if view.somewhere == index else target


def _paint_lines(view: View, random: Generator) -> None:
    """A view that has no crack gets one half of the time. A faint real crack must not be painted over."""
    is_plain, heading = not view.maps[LINE].any(), None
    can_bear_more = is_plain or view.maps[LINE].sum() > BOLD_LINE_PX
    finish = random.random() * (1 if is_plain else 2)
    if finish < 0.27 and can_bear_more:
        view.picture = with_tines(random, view.picture, heading := built_heading(random))
    elif finish < 0.34 and can_bear_more:
        view.picture = with_stones(random, view.picture)
    if heading is None and random.random() < (0.55 if is_plain else 0.3):
        view.picture = with_look_alikes(random, view.picture)
    if is_plain and random.random() < (0.42 if heading is None else 0.7):
        _paint_cracks(view, random, heading if random.random() < 0.45 else None)


def _paint_cracks(view: View, random: Generator, heading: float | None) -> None:
    view.picture, cracks = with_cracks(random, view.picture, random.choice([1, 1, 1, 2]), heading)
    for points, width_px in cracks:
        view.add_line(distances_from(draw_mask([points], [], side=VIEW_PX)[0] > 0), width_px)


def _paint_areas(view: View, another: Callable[[], View], random: Generator) -> None:
    if view.somewhere == SPALL:
        return
    if not view.maps[SPALL].any():
        if random.random() < 0.25:
            view.picture = with_look_alikes(random, view.picture)
        if random.random() < 0.1:
            _paint_cracks(view, random, None)
        if random.random() < 0.45:
            _paste_spalls(view, another(), random)

    def mark(index: int, painted: tuple[U8, Mask]) -> None:
        view.picture = painted[0]
        view.maps[index][painted[1]] = 1

    if view.maps[SPALL].any() and not view.maps[REBAR].any() and random.random() < 0.25:
        picture, bars = with_bars(random, view.picture, view.maps[SPALL] > 0)
        mark(REBAR, (picture, bars))
        view.unsure[RUST] |= bars
        if random.random() < 1 / 2:
            mark(RUST, with_rust(random, view.picture, bars))
    cracks = view.maps[LINE] > 1 / 2
    for index, painter in ((RUST, with_rust), (LIME, with_lime)):
        if random.random() < (0.14 if cracks.any() else 0.06):
            mark(index, painter(random, view.picture, cracks))


def _paste_spalls(view: View, donor: View, random: Generator) -> None:
    """Each takes the colour of its new wall, as it stood to that of its old one."""
    spalled = donor.maps[SPALL] > 0
    if not spalled.any() or spalled.mean() > 0.7:
        return
    cut = grown(spalled, PASTED_MARGIN_PX)
    rim = (grown(spalled, 4 * PASTED_MARGIN_PX) & ~spalled).view(np.uint8)
    old_wall, new_wall = (np.array(cv2.mean(each.picture, rim)[:3], np.float32) + 1 for each in (donor, view))
    ratio = new_wall / old_wall
    gains = ratio.mean() * (ratio / ratio.mean()) ** random.uniform(0.4, 1)
    share = soft(cut.astype(np.float32), PASTED_MARGIN_PX / 2)[..., None]
    view.picture = cv2.convertScaleAbs(view.picture + share * (donor.picture * gains - view.picture))
    view.maps[:, cut], view.unsure[:, cut] = donor.maps[:, cut], donor.unsure[:, cut]


def _set_beside(view: View, other: View, random: Generator) -> None:
    """Two surfaces meet along a straight edge, as where a member ends. Beyond it may be sunlight or deep shade."""
    if other.is_photo and other.somewhere is None:
        beyond = across(VIEW_PX, built_heading(random)) > random.uniform(0, 0.45) * VIEW_PX
        view.picture[beyond] = cv2.convertScaleAbs(other.picture, alpha=np.exp(random.normal(0, 0.6)))[beyond]
        view.maps[:, beyond], view.unsure[:, beyond] = other.maps[:, beyond], other.unsure[:, beyond]
