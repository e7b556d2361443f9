"""Observations with no pixels behind them. Places are given in millimetres, so that they suit any frame."""

from dataclasses import dataclass

import numpy as np

from rig.core import polylines
from rig.core.findings import Findings, Grading
from rig.core.observations import (
    SIGNS,
    BlindSpot,
    LookAlike,
    MeasuredCrack,
    MeasuredSign,
    MeasuredSpall,
    Observations,
    Unexplained,
)
from rig.core.review import Review
from rig.judge.ids import identify
from rig.judge.outcome import judged
from rig.judge.reviews import admitted
from rig.judge.standards import load_table

REINFORCED = Grading(element="reinforced", exposure="XC3")
BLURRED = "The picture is blurred there. Stand the rig on its feet."


@dataclass(frozen=True)
class Frame:
    width_px: int = 5472
    height_px: int = 3648
    mm_per_px: float = 0.105

    def points(self, *points_mm):
        return polylines.as_points(np.array(points_mm) / self.mm_per_px)

    def box(self, left, top, width, height):
        return self.points((left, top), (left + width, top), (left + width, top + height), (left, top + height))

    def crack(self, *points_mm, width_mm=0.1, **fields):
        line = polylines.resample(np.array(self.points(*points_mm or [(10, 10), (110, 10)])), 10)
        length_px, width_px = polylines.length(line), width_mm / self.mm_per_px
        values = {
            "points": polylines.as_points(line),
            "length_px": length_px,
            "length_mm": length_px * self.mm_per_px,
            "width_px": width_px,
            "widths_px": [width_px] * len(line),
            "width_mm": width_mm,
            "max_width_mm": width_mm,
            "max_width_at": None,
            "width_uncertainty_mm": 0,
            "direction_deg": 0,
            "relief": True,
            "leaves_frame": False,
        }
        return MeasuredCrack(**values | fields)

    def spall(self, depth_mm=8, across_mm=40, **fields):
        values = {"outline": self.box(200, 200, across_mm, 28), "area_px": 1, "area_mm2": across_mm * 28}
        values |= {"depth_uncertainty_mm": 0.5, "volume_mm3": None, "leaves_frame": False}
        return MeasuredSpall(depth_mm=depth_mm, across_mm=across_mm, **values | fields)

    def sign(self, kind="rust", left=400):
        return MeasuredSign(kind=kind, outline=self.box(left, 200, 30, 20), area_px=1, area_mm2=600, leaves_frame=False)

    def joint(self, *points_mm, **fields):
        points = self.points(*points_mm or [(10, 300), (300, 300)])
        return LookAlike(kind="joint", points=points, reason="It is straight and evenly wide.", **fields)

    def unexplained(self, kind="hollow", left=300):
        return Unexplained(kind=kind, outline=self.box(left, 100, 24, 24), reason=f"A {kind} could not be measured.")

    def seen(self, *things, coverage=1.0, **fields):
        kinds = {"cracks": MeasuredCrack, "spalls": MeasuredSpall, "look_alikes": LookAlike, "unexplained": Unexplained}
        kinds["signs"], fields = MeasuredSign, {"signs_sought": SIGNS} | fields
        lists = {name: [thing for thing in things if isinstance(thing, kind)] for name, kind in kinds.items()}
        strip = self.box(0, 0, self.width_px * self.mm_per_px * (1 - coverage), self.height_px * self.mm_per_px)
        spots = [BlindSpot(reason=BLURRED, share=1 - coverage, outlines=[strip])] if coverage < 1 else []
        return Observations(**vars(self) | lists | fields, coverage=coverage, blind_spots=spots)


FRAME = Frame()
FRAMES = [FRAME, Frame(2400, 1600, 0.23), Frame(912, 608, 0.63), Frame(9600, 6400, 0.06)]
"""The same field of view, from 0.55 to 61 megapixels."""


def outcome(*steps, grading=REINFORCED, folder=None):
    """Each step is the observations of an analysis, or the body of a review."""
    table, analyses, reviews = load_table(grading.standard, folder), [], []
    for step in steps:
        if isinstance(step, Observations):
            analyses.append(Findings(**dict(identify(step, analyses, reviews))))
        else:
            reviews.append(admitted(Review(**step), analyses[-1], reviews, table))
    return judged(analyses[-1], reviews, grading, table)


def confirm(defect, **fields):
    return {"decision": "confirm", "defect": defect, **fields}


def reject(defect, **fields):
    return {"decision": "reject", "defect": defect, **fields}


def at(points, decision, kind="crack", **fields):
    return {"decision": decision, "kind": kind, "points": points, **fields}
