"""Hollows on fresh simulated scenes: `python -m benchmarks.spalls [FIRST_SEED] [SCENES_OF_EACH_KIND]`.

Half of the spalls lie on another finish, or beside a joint or a crack. Half of the windows lie in a corner, and some
of the whole frames show a column or a tilted wall.
"""

import sys
from collections import Counter
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from rig.core.arrays import Mask
from rig.core.observations import MeasuredSpall, Unexplained
from rig.core.stack import Stack
from rig.measure.spalls import Hollow, find_hollows
from rig.simulator.kinds import CRACKS, FINISHES, SOUND, SPALLS
from rig.simulator.trial import FIELD_MM, Trial, TrueSpall, trial

SIZE_PX = 480, 320
WHOLE_FRAME_MM_PER_PX = FIELD_MM[0] / SIZE_PX[0]
COMPANIONS = [*FINISHES, "formed joint", "sawn joint", "bugholes", "fine crack", "gaping crack", "stain"]
FOUND_IOU = 0.5


@dataclass(frozen=True)
class Reading:
    """One true spall, beside what was made of it."""

    iou: float
    flagged: bool
    """Whether a spall or something unexplained lies on it, so that the frame is not called sound."""
    depth_error: float
    uncertainty: float
    """Both are shares of the true depth."""
    is_bound: bool

    @property
    def holds(self) -> bool:
        """Whether the truth lies inside the uncertainty, or for a lower bound above its foot."""
        return self.depth_error <= self.uncertainty if self.is_bound else abs(self.depth_error) <= self.uncertainty


def setting(kind: str, seed: int) -> tuple[list[str], dict[str, Any]]:
    """The kinds and the options of one scene. Odd seeds give a corner."""
    random = np.random.default_rng([seed, *kind.encode()])
    kinds = [kind, str(random.choice(COMPANIONS))] if kind in SPALLS and random.random() < 0.5 else [kind]
    options: dict[str, Any] = {"seed": seed, "size_px": SIZE_PX, "mm_per_px": float(random.choice([0.21, 0.35, 0.6]))}
    if seed % 2:
        options["place"] = tuple(random.choice([-1, 1], 2).tolist())
    elif random.random() < 0.5:
        stances: list[dict[str, Any]] = [{}, {"tilt_deg": (4, -6)}, {"column_radius_mm": random.uniform(400, 900)}]
        options |= {"mm_per_px": WHOLE_FRAME_MM_PER_PX} | stances[random.integers(len(stances))]
    return kinds, options


def photographed(kind: str, seed: int) -> Trial:
    kinds, options = setting(kind, seed)
    return trial(*kinds, **options)


def _filled(outline: Any, stack: Stack) -> Mask:
    blank = np.zeros((stack.height_px, stack.width_px), np.uint8)
    return cv2.fillPoly(blank, [np.round(outline).astype(np.int32)], (1,)) > 0


def read(truth: TrueSpall, hollows: list[Hollow], stack: Stack) -> Reading:
    area = _filled(truth.outline, stack)
    raised = [(each, _filled(each.outline, stack)) for each in hollows if isinstance(each, MeasuredSpall | Unexplained)]
    best = Reading(0, any((mask & area).any() for _, mask in raised), np.nan, np.nan, False)
    for hollow, mask in raised:
        iou = (mask & area).sum() / (mask | area).sum()
        if isinstance(hollow, MeasuredSpall) and iou > best.iou:
            depth, bar = np.array([hollow.depth_mm, hollow.depth_uncertainty_mm], float) / truth.depth_mm
            best = Reading(iou, True, depth - 1, bar, hollow.depth_is_lower_bound)
    return best


def row(name: str, readings: list[Reading]) -> str:
    found = [each for each in readings if each.iou > FOUND_IOU]
    measured = [each for each in found if np.isfinite(each.depth_error)]  # The rest had their scale withheld.
    figures = [
        len(found) / len(readings),
        np.mean([each.flagged for each in readings]),
        len(measured) / len(found),
        np.mean([each.iou for each in found]),
        np.mean([abs(each.depth_error) for each in measured]),
        np.mean([each.depth_error for each in measured]),
        np.mean([each.uncertainty for each in measured]),
        np.mean([each.holds for each in measured]),
        np.mean([each.is_bound for each in measured]),
    ]
    return f"| {name} | {len(readings)} | " + " | ".join(f"{figure:.2f}" for figure in figures) + " |"


def main(first_seed: int = 1000, count: int = 20) -> None:
    print("| Kind | Spalls | Found | Flagged | In mm | IoU | Depth error | Bias | Uncertainty | Holds | Bounds |")
    print("|---" * 11 + "|")
    by_place: dict[str, list[Reading]] = {"centre": [], "corners": []}
    for kind in SPALLS:
        readings = []
        for seed in range(first_seed, first_seed + count):
            scene = photographed(kind, seed)
            here = [read(spall, find_hollows(scene.stack), scene.stack) for spall in scene.spalls]
            readings += here
            by_place["corners" if seed % 2 else "centre"] += here
        print(row(kind, readings), flush=True)
    for place, readings in {**by_place, "all": by_place["centre"] + by_place["corners"]}.items():
        print(row(place, readings))

    seeds = range(first_seed, first_seed + max(2, count // 10))
    for name, kinds in (("sound", SOUND), ("cracked", CRACKS)):
        raised: Counter[str] = Counter()
        for kind in kinds:
            for seed in seeds:
                hollows = find_hollows(photographed(kind, seed).stack)
                raised.update({f"{kind}: spall" for each in hollows if isinstance(each, MeasuredSpall)})
                raised.update({f"{kind}: {each.kind}" for each in hollows if isinstance(each, Unexplained)})
        print(f"Raised in {len(kinds) * len(seeds)} {name} scenes: {dict(raised) or 'nothing'}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
