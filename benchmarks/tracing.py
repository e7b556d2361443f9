"""Path voting beside the paper's baselines, and its table of patch size and step.

python -m benchmarks.tracing CRACKFOREST_FOLDER
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial import KDTree
from skimage.morphology import skeletonize

from benchmarks import baselines
from rig.core import polylines
from rig.core.arrays import Floats, Mask, Points
from rig.simulator import features, texture
from rig.trace.darkness import darkness_of
from rig.trace.lines import trace_alone

Case = tuple[Floats, Mask]
Tracer = Callable[[Floats], list[Points]]


def photos(folder: Path) -> Iterator[Case]:
    for path in sorted(folder.glob("*.jpg")):
        grey, mask = (
            np.asarray(cv2.imread(each, cv2.IMREAD_GRAYSCALE)) for each in (path, path.with_suffix(".mask.png"))
        )
        yield grey.astype(np.float32), mask > 0


def range_images(count: int = 14) -> Iterator[Case]:
    """Rough, rutted pavement under a laser profiler with depth steps of 0.25 mm. Farther is darker."""
    for seed in range(count):
        random, mask = np.random.default_rng(seed), np.zeros((320, 480), np.uint8)
        for _ in range(random.integers(1, 3)):
            line = features.path(
                random, (random.uniform(120, 360), random.uniform(80, 240)), random.uniform(0, 7), 450, 0.35, 1
            )
            cv2.polylines(mask, [line.round().astype(np.int32)], False, (1,), int(random.integers(1, 3)))
        rough, ruts, swell = (
            np.roll(texture.noise(*kind), 60 * seed, 0)[:320, :480] for kind in ((0.5, 2), (2.2, 2), (1.25, 2))
        )
        height_mm = 0.35 * rough + 3 * ruts - cv2.GaussianBlur(mask * (1.3 + 0.45 * swell).clip(0), (0, 0), 0.6)
        yield (np.round(height_mm * 4) * 255 / np.ptp(height_mm * 4)).astype(np.float32), mask > 0


def score(tracer: Tracer, cases: list[Case]) -> tuple[float, float, float, float]:
    """Mean precision, recall and F within 2 px, and seconds an image."""
    rows = []
    for image, mask in cases:
        started = time.perf_counter()
        lines = tracer(darkness_of(image))
        seconds = time.perf_counter() - started
        found = np.concatenate([np.full((1, 2), -9.0), *map(polylines.resample, lines)])[:, ::-1]
        precision = (KDTree(np.argwhere(mask)).query(found)[0] <= 2).mean()
        recall = (KDTree(found).query(np.argwhere(skeletonize(mask)))[0] <= 2).mean()
        rows.append((precision, recall, 2 * precision * recall / max(precision + recall, 1e-9), seconds))
    precision, recall, f, seconds = np.mean(rows, axis=0)
    return precision, recall, f, seconds


def main(folder: Path) -> None:
    tracers: dict[str, Tracer] = {
        "Path voting": trace_alone,
        "Minimal-path voting": baselines.minimal_path_voting,
        "CrackTree": baselines.crack_tree,
        "FoSA": baselines.fosa,
    }
    for title, cases in (
        ("CrackForest photos", list(photos(folder))),
        ("Simulated range images", list(range_images())),
    ):
        trace_alone(darkness_of(cases[0][0]))
        print(f"\n| {title} | Precision | Recall | F | s an image |\n|---|---|---|---|---|")
        for name, tracer in tracers.items():
            print("| {} | {:.3f} | {:.3f} | {:.3f} | {:.2f} |".format(name, *score(tracer, cases)), flush=True)
        print("\n| F | s = 5 | s = 7 | s = 9 | s = 11 |\n|---|---|---|---|---|")
        for radius in (5, 7, 9, 11):
            row = [score(partial(trace_alone, radius_px=radius, step_px=step), cases)[2] for step in (5, 7, 9, 11)]
            print(f"| r = {radius} | " + " | ".join(f"{f:.3f}" for f in row) + " |", flush=True)
    large = cv2.resize(next(photos(folder))[0], (800, 600))
    print(f"\n800x600, warm: {score(trace_alone, [(large, large < 60)] * 5)[3]:.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
