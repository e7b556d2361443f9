"""What a sound surface shows that could be taken for damage. Each is a tone, by which the photo is multiplied."""

import cv2
import numpy as np
from numpy.random import Generator

from rig.core.arrays import U8, Floats
from rig.simulator.features import log_uniform, path, wobble
from rig.training.painting.brushes import across, blot, built_heading, mottle, soft, stroke


def with_look_alikes(random: Generator, photo: U8) -> U8:
    """One or two of them, on a square sRGB photo."""
    shares = {_formwork: 7, _joints: 2.5, _scratch: 1.5, _tie_hole: 1, _blemishes: 2, _runs: 2, _peeling: 2, _shadow: 1}
    painters, chances = list(shares), np.array(list(shares.values())) / sum(shares.values())
    for chosen in random.choice(len(painters), random.integers(1, 3), replace=False, p=chances):
        photo = toned(photo, painters[chosen](random, len(photo)))
    return photo


def with_tines(random: Generator, photo: U8, heading: float) -> U8:
    """A deck: rows of furrows, which traffic has worn away in places, down to the stones."""
    side, pitch_px = len(photo), log_uniform(random, 7, 40)
    places = across(side, heading) + random.uniform(0, 0.5) * mottle(random, side, 8, 60)
    numbers = np.round(places / pitch_px).astype(int) % 64
    off_px = (places + pitch_px / 2) % pitch_px - pitch_px / 2
    off_px += (random.uniform(0, 0.15) * pitch_px * random.uniform(-1, 1, 64)).astype(np.float32)[numbers]
    furrows = np.exp(-((off_px / (pitch_px * random.uniform(0.06, 0.18))) ** 2))
    depths = np.exp(random.uniform(0.1, 0.45) * random.standard_normal(64, np.float32))[numbers]
    worn = (1 + random.uniform(0.1, 0.6) * mottle(random, side, 5, 30, 120)).clip(0, 1.5)
    tone = 1 - (log_uniform(random, 0.05, 0.4) * furrows * depths * worn).clip(max=0.8)
    if random.random() < 0.3:  # Sealant or oil lies in stretches of them.
        filled = mottle(random, side, 50, 130) + random.normal(0, 0.6, 64)[numbers] > random.uniform(0.6, 1.6)
        tone *= 1 - random.uniform(0.3, 0.7) * soft((filled & (furrows > 0.3)).astype(np.float32), 0.8)
    return toned(photo, tone * _stones(random, side) if random.random() < 0.7 else tone)


def with_stones(random: Generator, photo: U8) -> U8:
    return toned(photo, _stones(random, len(photo)))


def toned(photo: U8, tone: Floats) -> U8:
    return cv2.multiply(photo, cv2.merge([tone.astype(np.float32)] * 3), dtype=cv2.CV_8U)


def _stones(random: Generator, side: int) -> Floats:
    size_px = log_uniform(random, 2.5, 8)
    pale, dark = ((mottle(random, side, size_px, 1.7 * size_px) - random.uniform(0.8, 1.8)).clip(0, 0.5) for _ in "ab")
    sand = random.uniform(0.01, 0.05) * mottle(random, side, 2, 4)
    return soft(1 + random.uniform(0.2, 1.1) * pale - random.uniform(0, 0.7) * dark + sand, 0.6)


def _joints(random: Generator, side: int) -> Floats:
    """Between panels or blocks. Pipes, cables and the corners of members look much the same."""
    tone, heading = np.ones((side, side), np.float32), built_heading(random)
    for turn in random.choice([0, 0, np.pi / 2], random.integers(1, 4)):
        half_px = log_uniform(random, 0.8, 18)
        places = across(side, heading + turn) + random.uniform(-0.45, 0.45) * side
        places += random.uniform(0, 0.4 + 0.04 * half_px) * mottle(random, side, 4, 25)
        inside = (half_px + 0.5 - abs(places)).clip(0, 1)
        shaded = (half_px / 3 + 0.5 - abs(places - 0.7 * half_px)).clip(0, 1)
        tone *= 1 + inside * random.uniform(-0.85, 0.25) * (1 + random.uniform(0, 0.2) * mottle(random, side, 5, 40))
        tone *= (1 - shaded * random.uniform(0, 0.7)) * (1 + (places > 0) * random.normal(0, 0.1))
    return soft(tone.clip(0.03), random.uniform(0.5, 1.3))


def _runs(random: Generator, side: int) -> Floats:
    """Dirty water has run down, in a broad curtain or in single trickles."""
    curtain = mottle(random, side, log_uniform(random, 2, 8), 25, tall=random.uniform(8, 30))
    tone = 1 - random.uniform(0, 0.3) * (curtain + mottle(random, side, 90) - random.uniform(0, 1.5)).clip(0, 2)
    for _ in range(random.integers(0, 4)):
        x, y = random.uniform(0, side, 2)
        line = path(random, (x, y), np.pi / 2, side * random.uniform(0.4, 2), random.uniform(0, 0.04), 3)
        width_px = log_uniform(random, 2, 16)
        widths_px = width_px * np.exp(0.2 * wobble(random, len(line), 6))
        trickle = stroke(line, widths_px, np.linspace(1, random.uniform(0.2, 1), len(line)), side)
        tone *= 1 - random.uniform(0.08, 0.5) * soft(trickle, max(0.8, width_px * random.uniform(0.1, 0.4)))
    return np.asarray(tone)


def _peeling(random: Generator, side: int) -> Floats:
    """Flakes of paint are gone, and what is left casts a thin shadow."""
    size_px = log_uniform(random, 20, 130)
    wear = mottle(random, side, size_px) + 0.3 * mottle(random, side, size_px / 4, size_px / 10)
    bare = soft((wear > random.uniform(0.3, 1.4)).astype(np.float32), 0.6)
    shadow = (bare - np.roll(bare, random.integers(-2, 3, 2), (0, 1))).clip(0)
    contrast = random.choice([-1, -1, 0.6]) * random.uniform(0.1, 0.45)
    mottled = 1 + random.uniform(0, 0.2) * mottle(random, side, 3, 20)
    return np.asarray((1 + contrast * bare * mottled) * (1 - random.uniform(0, 0.45) * shadow))


def _shadow(random: Generator, side: int) -> Floats:
    """Or a damp patch, or spilt sealant."""
    patch = blot(random, side, log_uniform(random, 15, 160), random.uniform(0.05, 0.35))
    return 1 - random.uniform(0.15, 0.7) * soft(patch, log_uniform(random, 0.6, 5))


def _formwork(random: Generator, side: int) -> Floats:
    """Board grain, and seams that are as dark as a crack but straight."""
    heading = built_heading(random)
    along = np.array([np.cos(heading), np.sin(heading)])
    sideways, big = along[::-1] * (-1, 1), 2 * side

    streaks = np.zeros((big, big), np.float32)
    for size in (2, 6, 20):
        cells = random.normal(size=(big // size, random.integers(3, 14))).astype(np.float32)
        streaks += cv2.resize(cells, (big, big), interpolation=cv2.INTER_CUBIC) * random.uniform(0, 0.028)
    turn = np.c_[np.stack([along, sideways]), side - np.stack([along, sideways]) @ (side / 2, side / 2)]
    tone: Floats = 1 + cv2.warpAffine(streaks, turn, (side, side), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)

    steps = np.arange(-side, side, 1.5)[:, None]
    for _ in range(random.integers(0, 4)):
        count, middle = len(steps), random.uniform(0, side, 2)
        sway = random.uniform(0, 0.8) * wobble(random, count, random.uniform(1, 4)) + random.uniform(0, 0.8) * wobble(
            random, count, 60
        )
        line = middle + steps * along + sway[:, None] * sideways
        widths = log_uniform(random, 0.8, 12) * np.exp(random.uniform(0, 0.6) * wobble(random, count, 4))
        broken = 0.7 + random.uniform(0, 0.6) * wobble(random, count, log_uniform(random, 2, 25))
        strength = log_uniform(random, 0.08, 1)
        for shift, sign in ((0, -1 if random.random() < 0.85 else 0.3), (1 + widths.mean(), random.uniform(-0.1, 0.3))):
            mark = stroke(line + shift * sideways, widths, broken, side)
            tone *= 1 + sign * strength * cv2.GaussianBlur(mark, (0, 0), random.uniform(0.5, 1.2))
        if random.random() < 0.4:  # Grit and torn paste along the seam.
            spread = (1 + widths.mean() / 2) * wobble(random, count, 1)[:, None] * sideways
            grit = stroke(line + spread, widths / 2, wobble(random, count, 1.5), side)
            tone *= 1 + random.uniform(-0.6, 0.3) * strength * cv2.GaussianBlur(grit, (0, 0), 0.7)
        if random.random() < 0.4:  # Damp and dirt have spread from it.
            damp = stroke(
                line, (4 + widths) * random.uniform(1, 4) * np.exp(0.5 * wobble(random, count, 3)), broken, side
            )
            tone *= 1 - random.uniform(0.05, 0.3) * soft(damp, random.uniform(0.8, 3))
        beyond = (np.indices((side, side)).T - middle) @ sideways > 0
        tone *= 1 + random.normal(0, 0.035) * cv2.GaussianBlur(beyond.astype(np.float32), (0, 0), 1)
    return tone.clip(0.03)


def _scratch(random: Generator, side: int) -> Floats:
    """Left by a trowel or a pipe: thin like a crack, but it does not wander."""
    heading, steps = random.uniform(0, 7), np.arange(-1, 1, 0.01)[:, None]
    along = np.array([np.cos(heading), np.sin(heading)]) * side * random.uniform(0.15, 1)
    line = random.uniform(0, side, 2) + steps * along + random.normal(0, 0.03) * steps**2 * along[::-1] * (-1, 1)
    mark = stroke(line, np.full(200, random.uniform(0.8, 2.5)), 0.7 + 0.25 * wobble(random, 200, 4), side)
    return 1 - log_uniform(random, 0.08, 0.5) * cv2.GaussianBlur(mark, (0, 0), random.uniform(0.5, 1.1))


def _tie_hole(random: Generator, side: int) -> Floats:
    """Open or plugged, it leaves a ring."""
    angles, radius = np.linspace(0, 2 * np.pi, 200) + random.uniform(0, 7), log_uniform(random, 16, 90)
    radii = radius + random.uniform(0, 0.9) * wobble(random, 200, 2)
    ring = radii[:, None] * np.stack([np.cos(angles), np.sin(angles)], -1) + random.uniform(0, side, 2)
    widths = log_uniform(random, 1, 5) * np.exp(0.4 * wobble(random, 200, 10))
    tone = 1 - random.uniform(0.1, 0.8) * stroke(ring, widths, 0.6 + 0.35 * wobble(random, 200, 15), side)
    inside = cv2.fillPoly(np.zeros((side, side), np.float32), [np.round(ring).astype(np.int32)], (1,))
    return np.asarray(
        cv2.GaussianBlur(tone * (1 + inside * random.choice([0.08, -0.08, -0.5]) * random.random()), (0, 0), 0.8)
    )


def _blemishes(random: Generator, side: int) -> Floats:
    """Pits, flecks and the edges of patches: dark and ragged, but not lines."""
    tone = np.ones((side, side), np.float32)
    for _ in range(random.integers(1, 14)):
        angles = np.linspace(0, 2 * np.pi, 40)
        radius = min(70, 1.2 + 2.5 * random.pareto(1.2))
        ring = radius * np.exp(0.25 * wobble(random, 40, 2))[:, None] * np.stack([np.cos(angles), np.sin(angles)], -1)
        outline = ring @ (np.eye(2) + random.normal(0, 0.25, (2, 2))) + random.uniform(0, side, 2)
        darkest = 0.2 if radius < 8 else 0.7
        cv2.fillPoly(tone, [np.round(outline * 16).astype(np.int32)], (random.uniform(darkest, 1.1),), shift=4)
    return cv2.GaussianBlur(tone, (0, 0), random.uniform(0.5, 1.2))
