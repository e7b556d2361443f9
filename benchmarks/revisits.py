"""On `simulated-full`: widths off the feet, growth between visits, and a 2 m crack in overlapping scans.

python -m benchmarks.revisits [PAIRS]
"""

import sys
from dataclasses import replace
from datetime import UTC, datetime
from itertools import combinations

import numpy as np

from benchmarks.whole_frames import FIELD_MM, PROFILE
from rig.analysis.pipeline import analyze
from rig.core import polylines
from rig.core.findings import Findings
from rig.core.scan import Scan
from rig.detect.models import Models
from rig.simulator import features
from rig.simulator.bench import Bench, true_view
from rig.simulator.features import log_uniform
from rig.simulator.invent import invent
from rig.simulator.rehearsal import rehearse
from rig.simulator.scene import Scene
from rig.simulator.view import View
from rig.survey.frames import Frame
from rig.survey.growth import growth_of
from rig.survey.layout import lay_out
from rig.survey.looks import Link
from rig.survey.matching import Landmarks, landmarks, matches_of
from rig.survey.register import Register
from rig.survey.sizes import Whole

VIEW = true_view(PROFILE)
PLACES_MM = [(x, y) for x in (-170, -85, 0, 85, 170) for y in (-100, -35, 35, 100)]


def visit(scene: Scene, view: View) -> tuple[Findings, Landmarks]:
    stack = rehearse(Bench(PROFILE, scene, view))
    return analyze(stack, Models()), landmarks(stack)


def frame_of(findings: Findings) -> Frame:
    return Frame(Scan(id="1-0", started_at=datetime.now(UTC), **dict(findings)))


def twenty_cracks(seed: int) -> Scene:
    random = np.random.default_rng([79, seed])
    cracks = [
        features.crack(random, place, random.uniform(0, 7), 50, log_uniform(random, 0.1, 0.5), random.random() < 0.3)
        for place in PLACES_MM
    ]
    return replace(invent(random, FIELD_MM, look_alikes=["bugholes"]), cracks=tuple(cracks))


def truths(scene: Scene, view: View, findings: Findings) -> dict[int, int]:
    """For each crack that was found, the true one that it follows."""
    lines = [view.project(crack.points_mm) for crack in scene.cracks]
    return {
        found: true
        for found, crack in enumerate(findings.cracks)
        for true, line in enumerate(lines)
        if polylines.follows(np.array(crack.points), [line])
    }


def off_the_feet() -> None:
    views = {
        "10% nearer": replace(VIEW, distance_mm=315),
        "10% farther": replace(VIEW, distance_mm=385),
        "Tilted by 10 degrees": replace(VIEW, tilt_deg=(7.1, 7.1)),
        "A 600 mm column": replace(VIEW, column_radius_mm=300),
    }
    for seed, (name, view) in enumerate(views.items()):
        findings, _ = visit(scene := twenty_cracks(seed), view)
        pairs = [(findings.cracks[found], scene.cracks[true]) for found, true in truths(scene, view, findings).items()]
        inside = [
            abs(found.width_mm - np.median(true.widths_mm)) <= (found.width_uncertainty_mm or 0)
            for found, true in pairs
            if found.width_mm
        ]
        others = f"{len(findings.cracks) - len(pairs)} other lines, {len(findings.spalls)} spalls"
        print(
            f"{name}: {sum(inside)} of {len(inside)} widths within their bars; {others}. {findings.verdict}", flush=True
        )


def growth(pairs: int) -> None:
    """Every other crack widens by 0.05 mm. The second visit is shifted by 30 mm, turned by 10 degrees and 5% nearer."""
    called: dict[bool, list[bool]] = {True: [], False: []}
    view = replace(VIEW, shift_mm=(24, 18), turn_deg=10, distance_mm=332.5)
    for seed in range(pairs):
        scene = twenty_cracks(10 + seed)
        later = replace(
            scene,
            cracks=tuple(
                replace(each, widths_mm=each.widths_mm + 0.05 * (number % 2))
                for number, each in enumerate(scene.cracks)
            ),
        )
        (before, old), (after, new) = visit(scene, VIEW), visit(later, view)
        true = {after.cracks[found].id: number for found, number in truths(later, view, after).items()}
        link = Link.of(frame_of(after), frame_of(before), matches_of(new, old)[0])
        for sighting in (each for each in link.back.frame.defects if each.entry.id in true):
            was = tuple(theirs for ours, theirs in link.same if ours is sighting and theirs.entry.counts)
            grown = growth_of(link.back, sighting, was) if was else None
            if true[sighting.entry.id] % 2:
                called[True].append(bool(grown and grown.widened_mm))
            else:
                called[False].append(not grown or grown.is_growth)
    print(f"Widening reported: {sum(called[True])} of {len(called[True])}.")
    print(f"Unchanged, but called grown: {sum(called[False])} of {len(called[False])}.")


def long_crack() -> None:
    random = np.random.default_rng(80)
    crack = features.crack(random, (0, 0), 0.1, 2000, 0.3)
    scene, marks = replace(invent(random, FIELD_MM), cracks=(crack,)), dict[Frame, Landmarks]()
    for x, y in polylines.resample(crack.points_mm[1000:-1000], 400):
        findings, found = visit(scene, replace(VIEW, shift_mm=(x, y), turn_deg=random.uniform(-10, 10)))
        marks[frame_of(findings)] = found
    pairs = combinations(marks, 2)
    offers = [Link.of(later, first, way) for first, later in pairs for way in matches_of(marks[later], marks[first])]
    register = Register(lay_out(dict.fromkeys(marks, 0), offers))
    lengths_mm = [Whole(register, group).sizes.length_mm for group in register.groups]
    print(f"A 2000 mm crack in {len(marks)} scans: {lengths_mm} mm")


if __name__ == "__main__":
    off_the_feet()
    growth(int(sys.argv[1]) if sys.argv[1:] else 3)
    long_crack()
