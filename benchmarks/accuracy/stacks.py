"""Five-light stacks: real ones that the gate must let in, and path-traced ones whose truth is exact."""

from enum import StrEnum
from pathlib import Path

import numpy as np

from benchmarks.accuracy.command import RIG_MM_PER_PX, findings_of, inputs
from benchmarks.accuracy.measures import (
    Figures,
    best_spall,
    not_flat,
    overlap,
    pieces_along,
    steps_along,
    steps_of,
    within_reach,
)
from benchmarks.accuracy.tally import Tally
from benchmarks.accuracy.truth import TrueCrack, Truth, truth_of
from rig.core.findings import Crack, Findings, Verdict

SLACK_PX = 2
"""A tracing finds a crack within this of its lips, and is false beyond twice this."""
ON_PENCIL_PX, ON_ANY_LINE_PX = 4, 12
HAIRLINE_MM, FINE_MM = 0.1, 0.5
LEAST_DIVISOR_MM = 0.2
"""A hairline's error is not taken relative to its own width, which is under a pixel."""


class Figure(StrEnum):
    VERDICT = "Right verdict"
    FOUND = "Length found, of cracks over 0.10 mm"
    HAIRLINE_FOUND = "Length found, of finer ones"
    FALSE = "False length, over the true"
    FALSE_FLAT = "Length of flat lines on no line, over the true"
    LENGTH = "Relative length error"
    PIECES = "Pieces to a crack"
    PENCIL = "Pencil taken for a crack"
    MARKED_FLAT = "Crack marked flat"
    FINE_WIDTH = "Width error to 0.5 mm, mm"
    WIDE_WIDTH = "Relative width error above that"
    WIDEST = "Relative error of the widest place"
    COVERED = "Truth within the uncertainty"
    UNCERTAINTY = "Mean uncertainty, mm"
    OVERLAP = "Spall overlap"
    AREA = "Relative spall area error"
    DEPTH = "Spall depth error, mm"


def lit(data: Path) -> Figures:
    verdicts = [findings.verdict for findings in findings_of(inputs(data, "lit/*"), RIG_MM_PER_PX).values()]
    return {"Real stacks": len(verdicts), "Refused": verdicts.count(Verdict.UNUSABLE)}


def stacks(data: Path) -> Figures:
    tally, false_spalls = Tally(*Figure), 0
    scenes = findings_of(inputs(data, "traced/*"), RIG_MM_PER_PX)
    for scene, findings in scenes.items():
        truth = truth_of(scene)
        tally.add(Figure.VERDICT, findings.verdict in _right_verdicts(truth))
        for crack in truth.cracks:
            _score_crack(tally, crack, truth, findings)
        _score_false_lines(tally, truth, findings)
        for true in truth.spalls:
            spall, share = best_spall(true.outline, findings)
            area_mm2, depth_mm = (spall.area_mm2, spall.depth_mm) if spall else (None, None)
            tally.add(Figure.OVERLAP, share)
            tally.add(Figure.AREA, abs((area_mm2 or 0) / true.area_mm2 - 1))
            tally.add(Figure.DEPTH, abs((depth_mm or 0) - true.depth_mm))
        for spall in findings.spalls:
            false_spalls += not any(overlap(spall.outline, true.outline, findings) for true in truth.spalls)
    return {"Scenes": len(scenes), **tally.figures(), "False spalls": false_spalls}


def _right_verdicts(truth: Truth) -> set[Verdict]:
    """A crack could run in a pencil line, so it is right to ask for a review of one."""
    if truth.has_defects:
        return {Verdict.DEFECTS}
    has_pencil = any(each.kind == "pencil" for each in truth.look_alikes)
    return {Verdict.SOUND, Verdict.REVIEW} if has_pencil else {Verdict.SOUND}


def _score_crack(tally: Tally, true: TrueCrack, truth: Truth, findings: Findings) -> None:
    line, reach_px = steps_along([true.points]), truth.half_px(true.width_mm) + SLACK_PX
    traced = within_reach(line, steps_of(findings.cracks), reach_px).mean()
    called_crack = within_reach(line, steps_of(not_flat(findings)), reach_px).mean()
    tally.add(Figure.FOUND if true.width_mm > HAIRLINE_MM else Figure.HAIRLINE_FOUND, traced)
    tally.add(Figure.MARKED_FLAT, traced - called_crack)
    if pieces := pieces_along(findings.cracks, line, reach_px):
        true_length_mm = true.length_mm or len(line) * truth.mm_per_px
        tally.add(Figure.LENGTH, abs(sum(piece.length_mm or 0 for piece in pieces) / true_length_mm - 1))
        tally.add(Figure.PIECES, len(pieces))
        _score_width(tally, true, pieces)


def _score_width(tally: Tally, true: TrueCrack, pieces: list[Crack]) -> None:
    longest = max(pieces, key=lambda piece: piece.length_px)
    error_mm, uncertainty_mm = abs((longest.width_mm or 0) - true.width_mm), longest.width_uncertainty_mm or 0
    if true.width_mm <= FINE_MM:
        tally.add(Figure.FINE_WIDTH, error_mm)
    else:
        tally.add(Figure.WIDE_WIDTH, error_mm / true.width_mm)
    tally.add(Figure.COVERED, error_mm <= uncertainty_mm)
    tally.add(Figure.UNCERTAINTY, uncertainty_mm)
    widest_mm = max(piece.max_width_mm or 0 for piece in pieces)
    tally.add(Figure.WIDEST, abs(widest_mm - true.widest_mm) / max(true.widest_mm, LEAST_DIVISOR_MM))


def _score_false_lines(tally: Tally, truth: Truth, findings: Findings) -> None:
    """What lies on pencil has a figure of its own, and is not counted as false again."""
    astray = steps_of(not_flat(findings))
    for crack in truth.cracks:
        reach_px = truth.half_px(crack.width_mm) + 2 * SLACK_PX
        astray = astray[~within_reach(astray, steps_along([crack.points]), reach_px)]
    for pencil in (steps_along([each.points]) for each in truth.look_alikes if each.kind == "pencil"):
        tally.add(Figure.PENCIL, within_reach(pencil, astray, ON_PENCIL_PX).mean())
        astray = astray[~within_reach(astray, pencil, ON_PENCIL_PX)]
    cracks = steps_along(crack.points for crack in truth.cracks)
    tally.add(Figure.FALSE, len(astray), out_of=len(cracks))

    any_line = np.concatenate([cracks, steps_along(each.points for each in truth.look_alikes if each.points)])
    flat = steps_of(crack for crack in findings.cracks if crack.relief is False)
    tally.add(Figure.FALSE_FLAT, (~within_reach(flat, any_line, ON_ANY_LINE_PX)).sum(), out_of=len(cracks))
