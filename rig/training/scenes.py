"""Whole simulated scenes on disk, for networks that see colour and context: `SET/scenes/NAME/`.

| File | Holds |
|---|---|
| `R.jpg`, `D.jpg`, `L.jpg`, `U.jpg`, `A.jpg` | The colour frames, in sRGB |
| `defects.png` | Red centre lines, green spalls, and blue for the share of each pixel that is a crack's opening |
| `signs.png` | Red exposed rebar, green rust, blue efflorescence |
| `truth.json` | The scale, the kinds, the viewpoint, and each defect's measurements |
"""

import json
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from rig.analysis.trial import Trial
from rig.core.arrays import U8, Array, Points
from rig.core.lights import STACK_ORDER
from rig.simulator.scene import SIGNS, outline_of
from rig.training.labelling import draw_mask

FINE = 8
"""Openings are drawn this many times larger, then shrunk."""
EVERY_PX = 4
JPEG = cv2.IMWRITE_JPEG_QUALITY, 95, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444


def write_scene(folder: Path, shown: Trial, frames: Sequence[U8], kinds: Sequence[str]) -> None:
    """The frames are square."""
    folder.mkdir(parents=True, exist_ok=True)
    for light, frame in zip(STACK_ORDER, frames, strict=True):
        cv2.imencode(".jpg", frame[..., ::-1], JPEG)[1].tofile(folder / f"{light}.jpg")
    side = shown.stack.width_px
    lines, spalls = draw_mask(
        [each.points for each in shown.cracks], [each.outline for each in shown.spalls], side=side
    )
    for name, planes in (("defects", [lines, spalls, _openings(shown)]), ("signs", _signs(shown, spalls > 0))):
        cv2.imencode(".png", np.dstack(planes[::-1]))[1].tofile(folder / f"{name}.png")
    # Last, so that a scene with this file is whole.
    (folder / "truth.json").write_text(json.dumps(_truth(shown, kinds)))


def _openings(shown: Trial) -> U8:
    side, ink = shown.stack.width_px, np.zeros((FINE * shown.stack.width_px,) * 2, np.uint8)
    for crack in shown.scene.cracks:
        points = FINE * (shown.view.project(crack.points_mm) + 0.5) - 0.5
        # A filled polygon takes in the pixels of its border too.
        widths = (FINE * crack.widths_mm / shown.view.pixel_mm - 1).clip(0)
        left, right = np.split(np.round(16 * outline_of(points, widths)).astype(np.int32), 2)
        for quad in np.stack([left[:-1], left[1:], right[::-1][1:], right[::-1][:-1]], axis=1):
            cv2.fillPoly(ink, [quad], (255,), shift=4)
    return cv2.resize(ink, (side, side), interpolation=cv2.INTER_AREA)


def _signs(shown: Trial, spalled: Array) -> list[U8]:
    """A spall takes the stains of the surface with it, and shows its own."""

    def filled(outlines_mm: list[Points]) -> U8:
        return np.asarray(draw_mask([], map(shown.view.project, outlines_mm), side=len(spalled))[1])

    within = [sign for spall in shown.scene.spalls for sign in spall.signs]
    return [
        np.where(
            spalled,
            filled([sign.outline_mm for sign in within if sign.kind == kind]),
            filled([mark.outline_mm for mark in shown.scene.marks if mark.kind == kind]),
        )
        for kind in SIGNS
    ]


def _truth(shown: Trial, kinds: Sequence[str]) -> dict[str, object]:
    def listed(values: Array, digits: int = 1) -> object:
        return values.astype(float).round(digits).tolist()

    return {
        "mm_per_px": shown.view.pixel_mm,
        "kinds": list(kinds),
        "viewpoint": shown.stack.viewpoint.model_dump(mode="json"),
        "cracks": [
            {
                "points": listed(each.points[::EVERY_PX]),
                "widths_mm": listed(each.widths_mm[::EVERY_PX], 3),
                "step_mm": each.step_mm,
            }
            for each in shown.cracks
        ],
        "spalls": [{**vars(each), "outline": listed(each.outline)} for each in shown.spalls],
        "strips": [{"kind": kind, "points": listed(points)} for kind, points in shown.strips],
    }
