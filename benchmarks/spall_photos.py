"""Spalls and signs in real photos, each analysed by an AreaNet that never saw it: three folds.

    python -m benchmarks.spall_photos MASKED_PHOTOS WORK_FOLDER SHARE TRAIN_ARGUMENT...

SHARE is that of the fold's own photos in training. The rest goes to `rig train areanet`: give the other sets and the
options that docs/accuracy.md gives. A fold that is already in WORK_FOLDER is not trained again.
"""

import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from benchmarks.accuracy.measures import mean
from benchmarks.daemon import RIG
from rig.analysis.inputs import open_input
from rig.analysis.pipeline import analyze
from rig.core.arrays import Mask
from rig.core.findings import Findings, Sign, Spall, Verdict
from rig.detect.models import Models
from rig.training.masked import read_mask

FOLDS = 3


def trained(photos: list[Path], folder: Path, share: str, arguments: list[str]) -> Models:
    if not (folder / "model/areanet.tflite").exists():
        (folder / "photos").mkdir(parents=True, exist_ok=True)
        for photo in photos:
            shutil.copy(photo, folder / "photos")
            shutil.copy(photo.with_suffix(".mask.png"), folder / "photos")
        subprocess.run([RIG, "dataset", "masks", folder / "photos", "--out", folder / "spalls"], check=True)
        own = f"{folder / 'spalls'}={share}"
        subprocess.run([RIG, "train", "areanet", own, *arguments, "--out", folder / "model"], check=True)
    return Models(folder / "model")


def overlap(found: list[Spall] | list[Sign], true: Mask) -> float:
    mask = np.zeros(true.shape, np.uint8)
    for each in found:
        cv2.fillPoly(mask, [np.rint(each.outline).astype(np.int32)], (1,))
    return float((true & (mask > 0)).sum() / (true | (mask > 0)).sum())


def scores(findings: Findings, photo: Path) -> dict[str, float]:
    masks = read_mask(photo.with_suffix(".mask.png"))
    figures: dict[str, float] = {"Called sound": findings.verdict is Verdict.SOUND}
    if masks.spall.any():
        figures["Spalls: found"] = overlap(list(findings.spalls), masks.spall) > 0
        figures["Spalls: overlap"] = overlap(list(findings.spalls), masks.spall)
    # A corroded bar is masked as either, so the other mask vouches for it too.
    steel = masks.rebar | masks.rust
    signs = [sign for sign in findings.signs if sign.kind != "efflorescence"]
    for name, true in (("Rebar", masks.rebar), ("Corrosion", masks.rust)):
        if true.any():
            figures[f"{name}: a bar or rust found on it"] = overlap(signs, true) > 0
    if masks.rebar.any():
        figures["Rebar: named"] = any(sign.kind == "exposed rebar" for sign in signs)
    if steel.any():
        figures["Rebar and corrosion: overlap"] = overlap(signs, steel)
    else:
        figures["Neither masked: one reported"] = bool(signs)
    return figures


def main(masked: Path, work: Path, share: str, arguments: list[str]) -> None:
    photos, figures = sorted(masked.glob("*.jpg")), defaultdict(list)
    for fold in range(FOLDS):
        unseen = photos[fold::FOLDS]
        models = trained([photo for photo in photos if photo not in unseen], work / f"fold{fold}", share, arguments)
        for photo in unseen:
            for name, value in scores(analyze(open_input(photo), models), photo).items():
                figures[name].append(value)
    for name, values in sorted(figures.items()):
        print(f"| {name} | {mean(values):.3f} | of {len(values)} photos |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], sys.argv[4:])
