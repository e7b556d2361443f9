"""Whole scenes, drawn at random."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from rig.core.arrays import Floats
from rig.core.errors import InputError
from rig.simulator import features
from rig.simulator.features import Place, log_uniform
from rig.simulator.kinds import CRACKS, FINISHES, KINDS, MARKS, SIGNS, SPALLS, WORKS, Site
from rig.simulator.scene import Crack, Finish, Scene, Shape, Strip

LOOK_ALIKES = ("pencil", "streak", "seam", "fin", "joint", "tie hole", "bugholes", "algae", "damp", "brushing")
OFTEN = ("plain", "hairline crack", "fine crack", "spall", "bugholes")
"""Each is met five times as often as any other of its group."""
SELDOM = ("wet", "vast spall", "gaping crack")


def specimen(site: Site, *kinds: str, photo: Floats | None = None) -> Scene:
    """Fresh concrete with one of each of these kinds on it."""
    if unknown := set(kinds) - set(KINDS):
        raise InputError(f"The simulator has no kind '{min(unknown)}'. Choose from: {', '.join(KINDS)}.")
    scene = Scene(replace(_finish(site.random, (), photo), matt_deg=site.between(3, 20)))
    for kind in sorted(kinds, key=list(KINDS).index):
        scene = KINDS[kind](site, scene)
    return scene


def any_kinds(random: Generator, cracks: float = 0.7, spalls: float = 0.25, evenly: bool = False) -> list[str]:
    """What an inspector might meet in one place, given the chances of a crack and of a spall.

    `evenly` makes rare kinds as likely as common ones.
    """
    chances = ((FINISHES, 0.7), (WORKS, 0.6), (WORKS, 0.2), (MARKS, 0.35), (SIGNS, 0.15))
    kinds = []
    for group, chance in (*chances, (SPALLS, spalls), (CRACKS, cracks), (CRACKS, cracks / 5)):
        if random.random() < chance:
            weights = np.array([5 if kind in OFTEN else 0.4 if kind in SELDOM else 1 for kind in group])
            kinds.append(str(random.choice(list(group), p=None if evenly else weights / weights.sum())))
    return list(dict.fromkeys(kinds))


def any_scene(random: Generator, size_mm: tuple[float, float]) -> Scene:
    return specimen(Site(random, size_mm), *any_kinds(random))


def invent(
    random: Generator,
    size_mm: tuple[float, float],
    crack_widths_mm: Collection[float] = (),
    spalls: int = 0,
    look_alikes: Collection[str] = (),
    photo: Floats | None = None,
    middle_mm: Place = (0, 0),
) -> Scene:
    """Neat cracks of these widths, round spalls, and any of `LOOK_ALIKES`."""
    span_mm = float(np.hypot(*size_mm))

    def place() -> Place:
        x, y = middle_mm + random.uniform(-0.38, 0.38, 2) * size_mm
        return x, y

    def line(shortest: float = 1.3) -> tuple[Generator, Place, float, float]:
        return random, place(), random.uniform(0, np.pi), span_mm * random.uniform(shortest, 1.8)

    cracks: list[Crack] = []
    for width_mm in crack_widths_mm:
        cracks.append(features.crack(*line(0.5), width_mm, dusty=random.random() < 0.3))
        if random.random() < 0.3:
            cracks.append(features.branch(random, cracks[-1], span_mm * random.uniform(0.15, 0.5)))

    marks = {"pencil": features.pencil, "streak": features.streak, "seam": features.seam}
    strips = {"fin": features.fin, "joint": features.joint}
    shapes: list[Shape | Strip] = [make(*line()) for name, make in strips.items() if name in look_alikes]
    if "bugholes" in look_alikes:
        count = 1 + random.poisson(size_mm[0] * size_mm[1] / 1500)
        shapes += [features.hole(random, place(), min(6, 0.6 + random.exponential(1))) for _ in range(count)]
    if "tie hole" in look_alikes:
        shapes.append(features.hole(random, place(), random.uniform(9, 13), "tie hole"))
    for _ in range(spalls):
        radius_mm = random.uniform(13, np.clip(min(size_mm) / 4, 28, 50))
        shapes.append(features.spall(random, place(), radius_mm, radius_mm * random.uniform(0.15, 0.45)))
    return Scene(
        _finish(random, look_alikes, photo),
        tuple(cracks),
        tuple(make(*line()) for name, make in marks.items() if name in look_alikes),
        tuple(shapes),
    )


def _finish(random: Generator, look_alikes: Collection[str], photo: Floats | None) -> Finish:
    grey, warmth = random.uniform(0.22, 0.42), random.normal(0.05, 0.06)
    return Finish(
        seed=int(random.integers(2**31)),
        colour=(grey * (1 + warmth), grey, grey * (1 - warmth)),
        mottle=random.uniform(0.04, 0.14),
        grain=random.uniform(0.03, 0.1),
        specks=random.uniform(0.3, 0.9),
        roughness=log_uniform(random, 0.02, 0.16),
        brushing=random.uniform(0.04, 0.18) * ("brushing" in look_alikes),
        algae=random.uniform(0.4, 0.9) * ("algae" in look_alikes),
        damp=random.uniform(0.5, 0.9) * ("damp" in look_alikes),
        photo=photo,
        photo_mm_per_px=random.uniform(0.1, 0.24),
    )
