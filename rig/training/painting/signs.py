"""Rust, lime and bars. Each gives the new photo, and where the sign is."""

import cv2
import numpy as np
from numpy.random import Generator

from rig.core.arrays import U8, Floats, Mask
from rig.simulator.features import log_uniform
from rig.training.painting.brushes import across, blot, built_heading, mottle, soft
from rig.training.painting.look_alikes import toned

PALEST_WALL = 185
"""Of sRGB's 255 steps. Lime does not show on a paler wall."""


def with_rust(random: Generator, photo: U8, source: Mask) -> tuple[U8, Mask]:
    """It spreads from the `source`, such as a crack or a bar, if there is one."""
    amount = _seepage(random, source, log_uniform(random, 0.35, 2))
    orange = np.array([random.uniform(0.8, 1.05), random.uniform(0.55, 0.72), random.uniform(0.28, 0.5)], np.float32)
    brown = 1 - random.uniform(0, 0.55) * (amount - 0.6).clip(0) / 0.4
    stained = photo * (1 + random.uniform(0.6, 1.1) * amount[..., None] * (orange - 1)) * brown[..., None]
    return cv2.convertScaleAbs(stained), amount > 0.45


def with_lime(random: Generator, photo: U8, source: Mask) -> tuple[U8, Mask]:
    wall = float(np.median(photo[::4, ::4]))
    if wall > PALEST_WALL:
        return photo, np.zeros_like(source)
    amount = _seepage(random, source, log_uniform(random, 0.15, 1.2))
    crust = min(250, wall * random.uniform(1.25, 1.8)) * (
        1 + random.uniform(0, 0.05) * mottle(random, len(photo), 2, 7)
    )
    colour = crust[..., None] * np.array([1, random.uniform(0.97, 1), random.uniform(0.9, 1)], np.float32)
    open_crack = soft(source.astype(np.float32), 0.7) * random.uniform(0, 1)
    cover = (amount * random.uniform(0.75, 1) * (1 - open_crack))[..., None]
    return cv2.convertScaleAbs(photo + cover * (colour - photo)), amount > 0.45


def with_bars(random: Generator, photo: U8, spall: Mask) -> tuple[U8, Mask]:
    """Ribbed and corroded, wherever they cross the floor of a spall."""
    side, bars = len(photo), np.zeros_like(spall)
    inward_px = cv2.distanceTransform(spall.view(np.uint8), cv2.DIST_L2, 3).clip(max=side / 2)
    half_px = max(1.2, inward_px.max() * log_uniform(random, 0.06, 0.45))
    floor = inward_px + 0.5 * half_px * mottle(random, side, 6, 20) > inward_px.max() * random.uniform(0.1, 0.35)
    heading, deepest = built_heading(random), np.unravel_index(inward_px.argmax(), spall.shape)
    wall = float(np.median(photo[::4, ::4]))
    for number, turn in enumerate(random.choice([0, np.pi / 2], random.integers(1, 4))):
        places = across(side, heading + turn)
        places = places - places[deepest] + number * random.normal(0, 4 * half_px)
        ribs = np.cos(across(side, heading + turn + 1.2) * 4 / half_px) * random.uniform(0, 0.15)
        share = (places + random.uniform(0, 0.15) * half_px * mottle(random, side, 4)) / half_px
        bar = soft(((abs(share) < 1 + ribs) & floor & spall).astype(np.float32), 0.6)
        shadow = np.roll(soft(bar, 0.5 + half_px / 3), np.round(random.normal(0, 0.6, 2) * half_px).astype(int), (0, 1))
        shade = (1 - random.uniform(0, 0.5) * share**2 + random.normal(0, 0.15) * share + ribs).clip(0.2, 1.5)
        shade *= 1 + random.uniform(0.03, 0.2) * mottle(random, side, 2, 8)
        redness = random.uniform(0.1, 1)
        steel = wall * random.uniform(0.35, 0.9) * np.array([1, 1 - 0.42 * redness, 1 - 0.62 * redness])
        shaded = toned(photo, 1 - random.uniform(0, 0.6) * shadow)
        photo = cv2.convertScaleAbs(shaded + bar[..., None] * (shade[..., None] * steel - shaded))
        bars |= bar > 1 / 2
    return photo, bars


def _seepage(random: Generator, source: Mask, softness: float) -> Floats:
    """How much of it lies on each pixel, from 0 to 1. It is ragged, and may have run down."""
    side, reach_px = len(source), log_uniform(random, 3, 22)
    if not source.any():
        source = blot(random, side, log_uniform(random, 3, 35), 0.3) > 0
    away = cv2.distanceTransform((~source).view(np.uint8), cv2.DIST_L2, 3).clip(max=side) / reach_px
    wet = 1 - away + random.uniform(0.1, 0.35) * mottle(random, side, 3, reach_px, 70)
    if random.random() < 0.5:
        run_px = int(log_uniform(random, 12, 110))
        below = cv2.blur(wet.clip(0), (1, run_px), anchor=(0, run_px - 1), borderType=cv2.BORDER_CONSTANT)
        wet = np.maximum(wet, (4 * below).clip(max=1) * (1 + 0.7 * mottle(random, side, 3, 9, tall=25)) - 0.7)
    return np.asarray((0.5 + wet / softness).clip(0, 1) * (2 + 2 * wet).clip(0, 1))
