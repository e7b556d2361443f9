"""On `simulated-full`: false alarms on sound frames, and errors at the corners against the centre.

python -m benchmarks.whole_frames [FRAMES]
"""

import sys
from collections import defaultdict
from dataclasses import replace

import numpy as np

from rig.analysis.pipeline import analyze
from rig.analysis.rehearsal import rehearse, simulated_profile
from rig.core.findings import Findings, Verdict
from rig.detect.models import Models
from rig.simulator import features
from rig.simulator.bench import Bench
from rig.simulator.features import log_uniform
from rig.simulator.invent import LOOK_ALIKES, invent
from rig.simulator.scene import Scene

PROFILE = simulated_profile(5472, 3648)
FIELD_MM = 574, 383
CORNERS = [(x, y) for x in (-1, 1) for y in (-1, 1)]


def scan(scene: Scene) -> Findings:
    return analyze(rehearse(Bench(PROFILE, scene)), Models())


def sound_frames(count: int) -> None:
    verdicts = []
    for seed in range(count):
        random = np.random.default_rng([77, seed])
        look_alikes = [name for name in LOOK_ALIKES if name != "pencil" and random.random() < 0.4]
        findings = scan(invent(random, FIELD_MM, look_alikes=look_alikes))
        verdicts.append(findings.verdict)
        print(seed, findings.verdict, len(findings.cracks), len(findings.spalls), look_alikes, flush=True)
    print(f"Sound frames called sound: {verdicts.count(Verdict.SOUND)} of {count}")


def corners(count: int) -> None:
    """Cracks and spalls drawn alike, some set down near the centre and some in the corners."""
    errors = defaultdict(list)
    for seed in range(count):
        random = np.random.default_rng([78, seed])
        cracks, spalls = [], []
        for x, y in [*((0.12 * x, 0.2 * y) for x, y in CORNERS), *CORNERS]:
            width_mm, dusty = log_uniform(random, 0.1, 0.5), random.random() < 0.3
            cracks.append(features.crack(random, (255 * x, 160 * y), random.uniform(0, 7), 40, width_mm, dusty))
        for x, y in [(0, -85), (0, 85), *((200 * x, 125 * y) for x, y in CORNERS)]:
            spalls.append(features.spall(random, (x or y, y if x else 0), 18, random.uniform(4, 8)))
        findings = scan(replace(invent(random, FIELD_MM), cracks=tuple(cracks), shapes=tuple(spalls)))
        view = Bench(PROFILE).view
        truths = [("width", c.points_mm, np.median(c.widths_mm)) for c in cracks]
        truths += [("depth", spall.outline_mm, -spall.height_mm.min()) for spall in spalls]
        found = {
            "width": [(np.mean(c.points, axis=0), c.width_mm, c.width_uncertainty_mm) for c in findings.cracks],
            "depth": [(np.mean(s.outline, axis=0), s.depth_mm, s.depth_uncertainty_mm) for s in findings.spalls],
        }
        for measure, points_mm, truth in truths:
            middle = view.project(points_mm).mean(axis=0)
            near = [(value - truth, doubt) for at, value, doubt in found[measure] if np.hypot(*(at - middle)) < 160]
            errors[measure, "corners" if abs(points_mm[0, 0]) > 150 else "centre"].append(
                near[0] if near else (np.nan, 0)
            )
    for (measure, where), rows in sorted(errors.items()):
        error, doubt = np.array(rows).T
        seen = np.isfinite(error)
        print(
            f"{measure} at the {where}: {seen.sum()} of {len(seen)} found, "
            f"mean error {abs(error[seen]).mean():.3f} mm, "
            f"bias {error[seen].mean():+.3f} mm, {(abs(error) <= doubt).sum()} within the bars"
        )


if __name__ == "__main__":
    frames = int(sys.argv[1]) if sys.argv[1:] else 20
    corners(max(1, frames // 4))
    sound_frames(frames)
