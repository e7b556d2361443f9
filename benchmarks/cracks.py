"""Fresh simulated cracks and sound surfaces, anywhere in the frame: what is found, and how true its error bars are.

python -m benchmarks.cracks [SCENES_OF_EACH_KIND] [FIRST_SEED]
"""

import sys
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from rig.analysis.pipeline import analyze
from rig.core import polylines
from rig.core.findings import Crack, Findings, Verdict
from rig.detect.models import Models
from rig.simulator.kinds import CRACKS, FINISHES, SOUND
from rig.simulator.trial import Trial, TrueCrack, trial

SIZE_PX = 640, 640
GAUGE_PX = 61
"""The widest stretch is one that is this long, so a chip is not."""
SMALLEST_MM = 0.3
"""Errors are taken against the width, but against this for finer cracks."""


def scene(kind: str, seed: int) -> Trial:
    """Half are on some other finish than plain, and a quarter somewhat out of focus."""
    random = np.random.default_rng([seed, *kind.encode()])
    finish = [str(random.choice(list(FINISHES)))] if kind in CRACKS and random.random() < 0.5 else []
    x, y = random.uniform(-1, 1, 2) if seed % 2 else random.choice([-1, 0, 1], 2)
    blur_px = random.uniform(0.8, 2) if random.random() < 0.25 else 0.55
    return trial(kind, *finish, seed=seed, size_px=SIZE_PX, place=(x, y), blur_px=blur_px, tremor_px=0.3)


def figures(truths: list[TrueCrack], findings: Findings, mm_per_px: float) -> Iterator[tuple[str, float]]:
    yield "sound", findings.verdict is Verdict.SOUND
    yield "defects", findings.verdict is Verdict.DEFECTS
    yield "refused", findings.verdict is Verdict.UNUSABLE
    asserted = [(crack, polylines.resample(np.array(crack.points))) for crack in findings.cracks if crack.relief]
    found = []
    for truth in truths:
        reach_px = 3 + (truth.widths_mm.max() + truth.step_mm) / 2 / mm_per_px
        found.append(polylines.distances_to(truth.points, [points for _, points in asserted]) <= reach_px)
        matches = [crack for crack, points in asserted if polylines.follows(points, [truth.points], reach_px)]
        if matches and len(truth.points) > 2 * GAUGE_PX and found[-1].mean() > 0.8:
            yield from _errors(truth, matches)
    if found:
        yield "length", float(np.concatenate(found).mean())


def _errors(truth: TrueCrack, matches: list[Crack]) -> Iterator[tuple[str, float]]:
    longest = max(matches, key=lambda crack: crack.length_px)
    widest = max(matches, key=lambda crack: crack.max_width_mm or 0)
    stretches = np.lib.stride_tricks.sliding_window_view(truth.widths_mm, GAUGE_PX)
    pairs = {
        "width": (float(np.median(truth.widths_mm)), longest.width_mm, longest.width_uncertainty_mm),
        "widest": (float(np.median(stretches, axis=1).max()), widest.max_width_mm, widest.max_width_uncertainty_mm),
        "step": (truth.step_mm, longest.step_mm, longest.step_uncertainty_mm),
    }
    for name, (true_mm, read_mm, uncertainty_mm) in pairs.items():
        if read_mm is not None and uncertainty_mm is not None and (name != "width" or len(matches) == 1):
            is_bound = name != "step" and widest.width_is_lower_bound and true_mm > read_mm
            yield f"{name} inside", is_bound or abs(read_mm - true_mm) <= uncertainty_mm
            yield f"{name} error", abs(read_mm - true_mm) / (1 if name == "step" else max(true_mm, SMALLEST_MM))
            yield f"{name} ±", uncertainty_mm / (1 if name == "step" else max(true_mm, SMALLEST_MM))


def table(rows: dict[str, list[tuple[str, float]]], columns: list[str]) -> None:
    print(f"{'':20}", *(f"{column:>13}" for column in columns))
    everything = [pair for pairs in rows.values() for pair in pairs]
    for kind, pairs in (rows | {"all": everything}).items():
        values = defaultdict(list)
        for name, value in pairs:
            values[name].append(value)
        print(f"{kind:20}", *(f"{np.mean(values[name]):13.3f}" if values[name] else " " * 13 for name in columns))


def main(count: int = 20, first_seed: int = 1000) -> None:
    measures = [f"{name} {part}" for name in ("width", "widest", "step") for part in ("error", "±", "inside")]
    for kinds, scenes, columns in ((CRACKS, count, ["length", *measures]), (SOUND, max(1, count // 4), [])):
        rows: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for kind in kinds:
            for seed in range(first_seed, first_seed + scenes):
                shown = scene(kind, seed)
                rows[kind] += figures(shown.cracks, analyze(shown.stack, Models()), shown.stack.viewpoint.mm_per_px)
        table(rows, ["sound", "defects", "refused", *columns])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
