"""Whole scenes on disk, for networks that see colour and context: `SET/scenes/NAME/`.

| File | Holds |
|---|---|
| `R.jpg`, `D.jpg`, `L.jpg`, `U.jpg`, `A.jpg` | The colour frames, in sRGB. A photo has only the last. |
| `defects.png` | Red centre lines (half red for pencil), green spalls, and blue for each pixel's share of opening |
| `signs.png` | Red exposed rebar, green rust, blue efflorescence |
| `unsure.png` | Of real scenes, where the masks may lack something: red lines or spalls, green signs, blue openings |
| `truth.json` | The scale, the kinds, the viewpoint, each defect's measurements, and the maps that are `unlabelled` |
"""

import json
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from rig.core.arrays import U8, Array, Floats, Points
from rig.core.lights import STACK_ORDER
from rig.core.observations import SIGNS
from rig.detect.encoding import TILE_PX
from rig.simulator.scene import Mark, outline_of
from rig.simulator.trial import Trial
from rig.training.examples import write_file, write_picture
from rig.training.labelling import draw_mask

SCENE_PX = 2 * TILE_PX
FINE = 8
"""Openings are drawn this many times larger, then shrunk."""
EVERY_PX = 4
PENCIL = 128
"""In the plane of centre lines. The scout maps pencil too: a flat line is to be traced and marked, never dropped."""
JPEG = cv2.IMWRITE_JPEG_QUALITY, 95, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444


def write_scene(folder: Path, shown: Trial, frames: Sequence[U8], kinds: Sequence[str]) -> None:
    """A simulated one. The frames are square."""
    side = shown.stack.width_px
    lines, spalls = draw_mask(
        [each.points for each in shown.cracks], [each.outline for each in shown.spalls], side=side
    )
    lines = np.maximum(lines, draw_mask(pencil_lines(shown), [], side=side)[0].clip(max=PENCIL))
    cracks = [(shown.view.project(each.points_mm), each.widths_mm / shown.view.pixel_mm) for each in shown.scene.cracks]
    defects = np.stack([lines, spalls, draw_openings(cracks, lines.shape)])
    write_scene_files(folder, frames, _truth(shown, kinds), defects=defects, signs=np.stack(_signs(shown, spalls > 0)))


def pencil_lines(shown: Trial) -> list[Points]:
    pencil = [mark for mark in shown.scene.marks if isinstance(mark, Mark) and mark.kind == "pencil"]
    return [shown.view.project(mark.points_mm) for mark in pencil]


def write_scene_files(folder: Path, frames: Sequence[U8], truth: dict[str, object], **masks: U8) -> None:
    """Each of the masks is 3 x height x width."""
    for light, frame in zip(STACK_ORDER[-len(frames) :], frames, strict=True):
        write_picture(folder / f"{light}.jpg", frame, *JPEG)
    for name, planes in masks.items():
        write_picture(folder / f"{name}.png", np.moveaxis(planes, 0, -1))
    # Last, so that a scene with this file is whole.
    write_file(folder / "truth.json", json.dumps(truth).encode())


def draw_openings(cracks: Sequence[tuple[Points, Floats]], shape: tuple[int, ...]) -> U8:
    """From each crack's centre line, and its width in pixels at each point."""
    ink = np.zeros(np.multiply(FINE, shape), np.uint8)
    for line, widths_px in cracks:
        # A filled polygon takes in the pixels of its border too.
        outline = outline_of(FINE * (line + 0.5) - 0.5, (FINE * widths_px - 1).clip(0))
        left, right = np.split(np.round(16 * outline).astype(np.int32), 2)
        for quad in np.stack([left[:-1], left[1:], right[::-1][1:], right[::-1][:-1]], axis=1):
            cv2.fillPoly(ink, [quad], (255,), shift=4)
    return cv2.resize(ink, shape[::-1], interpolation=cv2.INTER_AREA)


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
        "unlabelled": [],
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
