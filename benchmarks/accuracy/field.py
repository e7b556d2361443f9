"""Path-traced scenes of what a site holds: gaping and stepped cracks, rough finishes, joints, and signs."""

from collections import Counter, defaultdict
from enum import StrEnum
from pathlib import Path

from benchmarks.accuracy.command import findings_of, inputs
from benchmarks.accuracy.measures import (
    Figures,
    best_spall,
    not_flat,
    pieces_along,
    ratio,
    steps_along,
    steps_of,
    within_reach,
)
from benchmarks.accuracy.tally import Tally
from benchmarks.accuracy.truth import TrueCrack, Truth, truth_of
from rig.core.findings import Crack, Findings, Verdict

FOUND_WITHIN_PX, FALSE_BEYOND_PX = 3, 7
"""From a crack's lips. A step moves them apart by as much as it is high."""
LEAST_DIVISOR_MM = 0.3
"""A fine crack's error is not taken relative to its own width, which is a pixel or two."""


class Figure(StrEnum):
    FOUND = "Crack length found"
    FALSE = "False length, over the true"
    WIDEST = "Relative error of the widest place"
    COVERED = "Widest place within its uncertainty"
    UNCERTAINTY = "That uncertainty, relative"
    STEP = "Step error, mm"
    FALSE_STEP = "Step where there is none, mm"
    OVERLAP = "Spall overlap"
    DEPTH = "Relative spall depth error"
    DEPTH_COVERED = "Depth within its uncertainty"
    SIGNS = "Exposed rebar, rust and efflorescence found"
    FALSE_SIGNS = "Scenes without a sign that were given one"


def field(data: Path) -> Figures:
    truths = {scene: truth_of(scene) for scene in inputs(data, "field/*")}
    by_scale = defaultdict(list)
    for scene, truth in truths.items():
        by_scale[truth.mm_per_px].append(scene)

    tally = Tally(*Figure)
    defective, sound = Counter[Verdict | None](), Counter[Verdict | None]()
    for mm_per_px, scenes in by_scale.items():
        for scene, findings in findings_of(scenes, mm_per_px).items():
            truth = truths[scene]
            (defective if truth.has_defects else sound)[findings.verdict] += 1
            for score in (_score_cracks, _score_spalls, _score_signs):
                score(tally, truth, findings)
    return {
        "Defective scenes": defective.total(),
        "Of those, called sound": defective[Verdict.SOUND],
        "Of those, called defects": ratio(defective[Verdict.DEFECTS], defective.total()),
        "Sound scenes": sound.total(),
        "Of those, passed": ratio(sound[Verdict.SOUND], sound.total()),
        "Refused": (defective + sound)[Verdict.UNUSABLE],
        **tally.figures(),
    }


def _score_cracks(tally: Tally, truth: Truth, findings: Findings) -> None:
    """Each scene's share of length found weighs the same, however many cracks it has."""
    cracks = not_flat(findings)
    astray = traced = steps_of(cracks)
    true_px = found_px = 0
    for true in truth.cracks:
        line, lips_px = steps_along([true.points]), truth.half_px(true.widest_mm + (true.step_mm or 0))
        true_px += len(line)
        found_px += int(within_reach(line, traced, lips_px + FOUND_WITHIN_PX).sum())
        astray = astray[~within_reach(astray, line, lips_px + FALSE_BEYOND_PX)]
        if true.exact and (pieces := pieces_along(cracks, line, lips_px + FOUND_WITHIN_PX)):
            _score_widest(tally, true, max(pieces, key=lambda piece: piece.max_width_mm or 0))
    if true_px:
        tally.add(Figure.FOUND, found_px / true_px)
    tally.add(Figure.FALSE, len(astray), out_of=true_px)


def _score_widest(tally: Tally, true: TrueCrack, piece: Crack) -> None:
    error_mm, uncertainty_mm = abs((piece.max_width_mm or 0) - true.widest_mm), piece.max_width_uncertainty_mm or 0
    divisor_mm = max(true.widest_mm, LEAST_DIVISOR_MM)
    tally.add(Figure.WIDEST, error_mm / divisor_mm)
    tally.add(Figure.COVERED, error_mm <= uncertainty_mm)
    tally.add(Figure.UNCERTAINTY, uncertainty_mm / divisor_mm)
    step_error_mm = abs((piece.step_mm or 0) - (true.step_mm or 0))
    tally.add(Figure.FALSE_STEP if true.step_mm is None else Figure.STEP, step_error_mm)


def _score_spalls(tally: Tally, truth: Truth, findings: Findings) -> None:
    """One that was missed counts as 0 mm deep."""
    for true in truth.spalls:
        spall, share = best_spall(true.outline, findings)
        depth_mm, uncertainty_mm = (spall.depth_mm, spall.depth_uncertainty_mm) if spall else (None, None)
        error_mm = abs((depth_mm or 0) - true.depth_mm)
        tally.add(Figure.OVERLAP, share)
        tally.add(Figure.DEPTH, error_mm / true.depth_mm)
        tally.add(Figure.DEPTH_COVERED, error_mm <= (uncertainty_mm or 0))


def _score_signs(tally: Tally, truth: Truth, findings: Findings) -> None:
    """By kind alone, wherever in the scene."""
    true = {kind for defect in (*truth.cracks, *truth.spalls) for kind in defect.signs}
    reported = {sign.kind for sign in findings.signs}
    tally.add(Figure.SIGNS, len(true & reported), out_of=len(true))
    if not true:
        tally.add(Figure.FALSE_SIGNS, bool(reported))
