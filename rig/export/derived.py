"""Every file that can be made from a stack and its findings, by name."""

from collections.abc import Callable
from typing import IO

from rig.core.arrays import U8
from rig.export import layers
from rig.export.layers import LAYERS, Subject
from rig.export.overlay import overlay
from rig.imaging import tiff
from rig.imaging.files import encode_picture

Maker = Callable[[Subject, IO[bytes]], object]


def _picture(suffix: str, draw: Callable[[Subject], U8]) -> Maker:
    return lambda subject, file: file.write(encode_picture(draw(subject), suffix))


def _marked(subject: Subject, picture: U8, look_alikes: bool = False) -> U8:
    return overlay(picture, subject.findings, look_alikes=look_alikes, units=subject.units)


def _notes(subject: Subject) -> tiff.StackNotes:
    stack, shared = subject.stack, tiff.StackNotes.model_fields.keys() - {"encoding", "overview"}
    same = {name: getattr(stack, name) for name in shared}
    return tiff.StackNotes(encoding="linear", overview=stack.overview.tobytes(), **same)


OF_ANY: dict[str, Maker] = {
    "fused.png": _picture(".png", LAYERS["fused"]),
    "overlay.jpg": _picture(".jpg", lambda subject: _marked(subject, subject.fused)),
    "look-alikes.jpg": _picture(".jpg", lambda subject: _marked(subject, subject.fused, look_alikes=True)),
    "clean.jpg": _picture(".jpg", lambda subject: subject.stack.overview),
    "preview.jpg": _picture(".jpg", lambda subject: _marked(subject, subject.glance(1300))),
    "thumbnail.jpg": _picture(".jpg", lambda subject: overlay(subject.glance(240), subject.findings, labels=False)),
    "heat.jpg": _picture(".jpg", LAYERS["heat"]),
}
MAKERS = OF_ANY | {
    "stack.tiff": lambda subject, file: tiff.write_stack(file, subject.stack.planes, _notes(subject)),
    "stack.imagej.tiff": lambda subject, file: tiff.write_hyperstack(file, subject.stack.planes, _notes(subject)),
    "contribution.png": _picture(".png", LAYERS["contribution"]),
    "torch.png": _picture(".png", layers.torch),
    **{f"{name}.jpg": _picture(".jpg", draw) for name, draw in LAYERS.items() if name.startswith(("light", "depth"))},
}
SHOW_FINDINGS = {"overlay.jpg", "look-alikes.jpg", "preview.jpg", "thumbnail.jpg", "heat.jpg"}
"""The files that go stale with a new analysis or review."""
