"""Whole 20 MP frames of the simulated rig: every kind of crack in a corner, spalls at the edges, and sound concrete.

python -m benchmarks.whole_frames [FRAMES] [FIRST_SEED]
"""

import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np

from benchmarks.cracks import figures, table
from rig.analysis.pipeline import analyze
from rig.core.findings import Findings
from rig.detect.models import Models
from rig.simulator.bench import Bench
from rig.simulator.invent import any_kinds, specimen
from rig.simulator.kinds import CRACKS, KINDS, Site
from rig.simulator.rehearsal import rehearse, simulated_profile
from rig.simulator.scene import Scene
from rig.simulator.trial import Trial

PROFILE = simulated_profile(5472, 3648)
FIELD_MM = 574, 383
CORNERS_MM = [(240 * x, 145 * y) for x in (-1, 1) for y in (-1, 1)]
SPALLS_MM = {"spall": (0, -145), "slender spall": (0, 145), "pop-out": (-245, 0), "steep spall": (245, 0)}
SITE_MM = 67, 67
DRAWN_LINES = ("pencil", "crayon", "marker", "chalk")
"""A person is meant to look at these."""


def scan(scene: Scene) -> tuple[Trial, Findings]:
    bench = Bench(PROFILE, scene)
    stack = rehearse(bench)
    return Trial(stack, scene, bench.view), analyze(stack, Models())


def damaged_frames(seeds: range) -> None:
    rows: dict[str, list[tuple[str, float]]] = defaultdict(list)
    for seed in seeds:
        random = np.random.default_rng([78, seed])
        scene, cracks = specimen(Site(random, FIELD_MM), "bugholes"), {}
        for number, middle_mm in enumerate(CORNERS_MM):
            kind, before = list(CRACKS)[(4 * seed + number) % len(CRACKS)], len(scene.cracks)
            scene = KINDS[kind](Site(random, SITE_MM, middle_mm), scene)
            cracks[kind] = scene.cracks[before:]
        for kind, middle_mm in SPALLS_MM.items():
            scene = KINDS[kind](Site(random, SITE_MM, middle_mm), scene)
        shown, findings = scan(scene)
        for kind, own in cracks.items():
            truths = replace(shown, scene=replace(scene, cracks=own)).cracks
            rows[kind] += figures(truths, findings, shown.stack.viewpoint.mm_per_px)
        for truth in shown.spalls:
            reach_px = np.ptp(truth.outline, axis=0).max() / 2
            middle = truth.outline.mean(axis=0)
            near = [each for each in findings.spalls if np.hypot(*(np.mean(each.outline, axis=0) - middle)) < reach_px]
            rows["spalls"].append(("measured", bool(near)))
            rows["spalls"] += [("depth error", abs((each.depth_mm or 0) / truth.depth_mm - 1)) for each in near[:1]]
    table(rows, ["length", "widest error", "widest inside", "measured", "depth error"])


def sound_frames(seeds: range) -> None:
    for seed in seeds:
        random = np.random.default_rng([77, seed])
        kinds = [kind for kind in any_kinds(random, cracks=0, spalls=0) if kind not in DRAWN_LINES]
        findings = scan(specimen(Site(random, FIELD_MM), *kinds))[1]
        print(seed, findings.verdict, kinds, len(findings.cracks), len(findings.spalls), findings.reason, flush=True)


def main(frames: int = 20, first_seed: int = 1000) -> None:
    damaged_frames(range(first_seed, first_seed + frames // 2))
    sound_frames(range(first_seed, first_seed + frames))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
