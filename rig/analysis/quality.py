"""The gate. It mends what can be mended, and refuses a frame only if nothing in it can be measured."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from rig.analysis.clipping import CLIPPED, clipped_in
from rig.analysis.lamp_order import AS_NAMED, TURNED_ABOUT, Order, in_words, order_by_fall_off, orders_by_shading
from rig.analysis.steadiness import steadied
from rig.core.arrays import Floats
from rig.core.lights import ARMS, STACK_ORDER
from rig.core.stack import Stack
from rig.imaging.flicker import remove_bands
from rig.imaging.grid import Grid
from rig.imaging.patches import Patches
from rig.imaging.register import SMALLEST_PATCH_PX, detail_of, register
from rig.imaging.srgb import WHITE

BLACK = 0.003 * WHITE
DEAD = 0.15
"""A lamp's frame against the median frame."""
MOST_CLIPPED = 0.5
"""Of one lamp's frame. With more, that lamp is as good as missing."""
IDENTICAL = 0.99999
"""No two exposures are so alike, for each has its own noise."""
RELATED, UNRELATED = 0.4, 0.1
"""Correlations of fine detail."""
COARSE_WAVENUMBER, FINE_WAVENUMBER = 0.3, 0.55
SMEARED = 0.25
"""A frame's share of fine detail along some direction, against the least that any other frame has.

It takes a smear of about 10 px. A shorter one is only blur.
"""
DIRECTIONS = 4

UPSIDE_DOWN = (
    "The files are tagged as upside down, and lamp R is taken to be at the upright picture's right. "
    "If the frames were named before they were turned, hollows read as bumps: remove the tags."
)


def vetted(stack: Stack, sensor_rows: Floats | None = None, as_stored: Order = AS_NAMED) -> Stack:
    """Mended in place, or with its first fault: one fault often mimics those that are checked after it.

    `sensor_rows` is the row that each pixel came from. `as_stored` is the lamps' order if the frames were named
    before their files' tags turned them upright.
    """
    grid = Grid(stack.height_px, stack.width_px)
    light = grid.means(stack.planes)
    if fault := stack.fault or next(_exposure_faults(stack, light), None):
        return replace(stack, fault=fault)
    if stack.is_photo or min(stack.width_px, stack.height_px) < SMALLEST_PATCH_PX:
        return stack
    arrived = stack
    if depth := remove_bands(stack.planes, sensor_rows):
        note = f"The lamps flicker, and bands of ±{depth:.0%} were evened out. A longer exposure avoids them."
        stack = stack.noted(note)
    stack, detail = register(stack, detail_of(stack))
    if fault := next(_movement_faults(detail), None):
        return replace(stack, fault=fault)
    stack = _in_order(stack, order_by_fall_off(light, grid, stack.viewpoint), detail, as_stored)
    if stack.fault:
        return stack
    return steadied(stack, grid, light if stack is arrived else grid.means(stack.planes))


def _exposure_faults(stack: Stack, light: Floats) -> Iterator[str]:
    levels = light.mean(axis=(1, 2))
    if levels.max() < BLACK:
        yield "The picture is black. Take off the lens cap, check the lamps, and capture again."
    clipped = clipped_in(light).mean(axis=(1, 2))
    if clipped.min() == 1 or (not stack.is_photo and clipped.max() > MOST_CLIPPED):
        yield CLIPPED
    if light.min() == light.max() and stack.planes.min() == stack.planes.max():
        yield "The picture is blank. Aim at the concrete, and capture again."
    for name, level in zip(STACK_ORDER, levels, strict=False):
        if level < DEAD * np.median(levels):
            yield f"Frame {name} is dark: its lamp is dead or covered. Check that arm's cable, and capture again."


def _movement_faults(detail: Patches) -> Iterator[str]:
    likeness = np.eye(5)
    for one, other in combinations(range(5), 2):
        likeness[one, other] = likeness[other, one] = detail.likeness(one, other)
    if likeness[np.triu_indices(4, 1)].max() > IDENTICAL:
        yield "Two frames are the same picture, so they show no relief. Give one frame for each lamp."
    # Colour ties a lamp's frame to A, and relief ties it to the opposite lamp's. A frame of another place has neither.
    with_all_on, with_opposite = likeness[4, :4], likeness[range(4), TURNED_ABOUT]
    lamp_slid = with_all_on.max() > RELATED and np.maximum(abs(with_all_on), abs(with_opposite)).min() < UNRELATED
    all_on_slid = with_opposite.min() > RELATED and with_all_on.max() < UNRELATED
    if lamp_slid or all_on_slid:
        yield "The frames show different places: the rig slid. Hold still to the last light, and capture again."
    fineness = _fineness(detail)
    for index, arm in enumerate(ARMS):
        if (fineness[index] < SMEARED * np.delete(fineness, index, axis=0).min(axis=0)).any():
            yield f"Frame {arm} is smeared: the rig moved. Hold still until the last light is off, and capture again."


def _fineness(detail: Patches) -> Floats:
    """Lights x directions: the power of the finer detail over that of the coarser, in the typical patch."""
    angles = np.arctan2(*detail.waves.T) / np.pi
    along = np.round(angles * DIRECTIONS)[:, None] % DIRECTIONS == np.arange(DIRECTIONS)
    coarse = along & (detail.wavenumbers < COARSE_WAVENUMBER)[:, None]
    fine = along & ~coarse & (detail.wavenumbers < FINE_WAVENUMBER)[:, None]
    powers = np.stack([detail.shared_power(light, light) for light in range(5)])
    return np.asarray(np.median((powers @ fine) / (powers @ coarse).clip(1e-20), axis=(1, 2)))


def _in_order(stack: Stack, by_fall_off: Order | None, detail: Patches, as_stored: Order) -> Stack:
    orders = [by_fall_off] if by_fall_off else orders_by_shading(detail, stack.viewpoint)
    if orders == [AS_NAMED]:
        if by_fall_off is None and as_stored == TURNED_ABOUT:
            return stack.noted(UPSIDE_DOWN)
        return stack
    if not by_fall_off and as_stored not in orders:
        fault = "The shading fits no surface: the lamps are swapped or turned. Name each frame for its lamp's side."
        return replace(stack, fault=fault)
    order = by_fall_off or as_stored
    frames, colour = (*order, 4), stack.colour
    stack.planes[:4] = stack.planes[list(order)]
    stack = replace(stack, colour=lambda index: colour(frames[index]))
    return stack.noted(f"The frames are misnamed or turned: {in_words(order)}. This is allowed for.")
