"""Every file that can be made from a stack and its findings, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import IO

import cv2
import numpy as np

from rig.core.arrays import U8
from rig.core.findings import Findings
from rig.core.lights import STACK_ORDER
from rig.core.stack import Stack
from rig.export.overlay import overlay
from rig.imaging import fusion, tiff
from rig.imaging.files import encode_picture
from rig.measure.relief import relief

PREVIEW_PX = 1600
LIGHT_COLOURS = np.array([(213, 94, 0), (240, 228, 66), (0, 114, 178), (0, 158, 115), (200, 200, 200)], np.uint8)


@dataclass
class Subject:
    stack: Stack
    findings: Findings

    @cached_property
    def fused(self) -> U8:
        return fusion.fused(self.stack)

    @property
    def notes(self) -> tiff.StackNotes:
        shared = tiff.StackNotes.model_fields.keys() - {"encoding"}
        return tiff.StackNotes(encoding="linear", **{name: getattr(self.stack, name) for name in shared})


Maker = Callable[[Subject, IO[bytes]], object]


def _picture(suffix: str, draw: Callable[[Subject], U8]) -> Maker:
    return lambda subject, file: file.write(encode_picture(draw(subject), suffix))


def _frame(index: int) -> Maker:
    return _picture(".jpg", lambda subject: subject.stack.colour(index))


def _depth(subject: Subject) -> U8:
    """From 10 mm below the sound surface to 2 mm above it."""
    height_mm = relief(subject.stack, max(1, round(max(subject.stack.planes.shape) / 1000))).height_mm
    shades = np.interp(height_mm, [-10, -2, 2], [0, 120, 255]).astype(np.uint8)
    return cv2.applyColorMap(shades, cv2.COLORMAP_VIRIDIS)[..., ::-1]


OF_ANY: dict[str, Maker] = {
    "fused.png": _picture(".png", lambda subject: subject.fused),
    "overlay.jpg": _picture(".jpg", lambda subject: overlay(subject.fused, subject.findings)),
    "preview.jpg": _picture(".jpg", lambda subject: overlay(subject.fused, subject.findings, PREVIEW_PX)),
}
OF_STACKS: dict[str, Maker] = {
    "stack.tiff": lambda subject, file: tiff.write_stack(file, subject.stack.planes, subject.notes),
    "stack.imagej.tiff": lambda subject, file: tiff.write_hyperstack(file, subject.stack.planes, subject.notes),
    "contribution.png": _picture(".png", lambda subject: LIGHT_COLOURS[fusion.contribution(subject.stack)]),
    "depth.jpg": _picture(".jpg", _depth),
    **{f"light-{light}.jpg": _frame(index) for index, light in enumerate(STACK_ORDER)},
}
MAKERS = OF_ANY | OF_STACKS
