"""Widths from one photo: of real cracks that were measured on site, and of path-traced ones."""

import csv
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from benchmarks.accuracy.command import RIG_MM_PER_PX, findings_of, inputs, rig
from benchmarks.accuracy.measures import Figures, mean, pieces_along, steps_along
from benchmarks.accuracy.truth import truth_of

NEAR_RIGS_SCALE_MM_PER_PX = 0.07, 0.14
PROFILE_PX, SHEET_HEIGHT_PX = 30, 128
LANE_PX = 3 * PROFILE_PX
"""Each profile gets plain surface to either side, so that the gauge cannot take its neighbour."""
NOISE_GREYS = 1
"""No camera gives rows that are all alike."""
FINEST_MM = 0.3
"""In one photo, a crack under three pixels wide looks much like a wider and paler one."""
SLACK_PX = 2


def widths(data: Path) -> Figures:
    return _measured_on_site(*inputs(data, "widths.csv")) | _path_traced(data)


def _measured_on_site(table: Path) -> Figures:
    """Each profile is repeated down a sheet, which makes a straight crack of it. No reading counts as 0 mm."""
    finest, coarsest = NEAR_RIGS_SCALE_MM_PER_PX
    with table.open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if finest <= float(row["mm_per_px"]) <= coarsest]
    lanes = np.empty((len(rows), LANE_PX))
    for lane, row in zip(lanes, rows, strict=True):
        profile = [float(row[f"grey{place}"]) for place in range(PROFILE_PX)]
        lane[:] = np.median(profile)
        lane[PROFILE_PX:-PROFILE_PX] = profile
    greys = np.random.default_rng(0).normal(lanes.ravel(), NOISE_GREYS, (SHEET_HEIGHT_PX, lanes.size))
    middles = [f"--at={x},{SHEET_HEIGHT_PX // 2}" for x in range(LANE_PX // 2, lanes.size, LANE_PX)]
    with TemporaryDirectory() as scratch:
        sheet = Path(scratch) / "sheet.png"
        cv2.imencode(".png", np.rint(greys).clip(0, 255).astype(np.uint8))[1].tofile(sheet)
        readings = rig("gauge", sheet, *middles)
    errors_mm = [
        abs((reading["width_px"] or 0) * float(row["mm_per_px"]) - float(row["width_mm"]))
        for reading, row in zip(readings, rows, strict=True)
    ]
    return {"Real profiles": len(rows), "Their mean width error, mm": mean(errors_mm)}


def _path_traced(data: Path) -> Figures:
    """Frame A of each scene, alone. A crack's width is that of its longest piece."""
    count, errors, covered = 0, [], []
    for photo, findings in findings_of(inputs(data, "traced/*/A.jpg"), RIG_MM_PER_PX).items():
        truth = truth_of(photo.parent)
        for true in (crack for crack in truth.cracks if crack.width_mm >= FINEST_MM):
            count += 1
            reach_px = truth.half_px(true.width_mm) + SLACK_PX
            if pieces := pieces_along(findings.cracks, steps_along([true.points]), reach_px):
                longest = max(pieces, key=lambda piece: piece.length_px)
                error_mm = abs((longest.width_mm or 0) - true.width_mm)
                errors.append(error_mm / true.width_mm)
                covered.append(error_mm <= (longest.width_uncertainty_mm or 0))
    return {
        f"Path-traced cracks from {FINEST_MM} mm": count,
        "Of those, found in frame A alone": len(errors),
        "Their relative width error": mean(errors),
        "Truth within the uncertainty": mean(covered),
    }
