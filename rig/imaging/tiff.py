"""TIFF: the five-channel stack as we write it, and TIFFs as others write them."""

import json
from pathlib import Path
from typing import IO, Literal

import numpy as np
import tifffile
from pydantic import ConfigDict, Field, PositiveFloat

from rig.core.arrays import Array
from rig.core.documents import Data
from rig.core.geometry import Viewpoint
from rig.core.lights import STACK_ORDER
from rig.core.observations import BlindSpot
from rig.core.scale import ScaleSource

_KEY = "concrete_rig"
_OVERVIEW_TAG = 65_000
"""The first of the tags that TIFF leaves to private use."""
_NAMES = [light.value for light in STACK_ORDER]


class StackNotes(Data):
    """What our TIFFs say of themselves, so that exporting and importing changes no result."""

    model_config = ConfigDict(extra="ignore")

    encoding: Literal["srgb", "linear"] = "srgb"
    undistorted: bool = False
    simulated: bool = False
    mm_per_px: PositiveFloat | None = None
    scale_source: ScaleSource | None = "given"
    scale_uncertainty: float = 0.0
    viewpoint: Viewpoint | None = None
    fault: str | None = None
    blind_spots: tuple[BlindSpot, ...] = ()
    notes: tuple[str, ...] = ()
    overview: bytes = Field(b"", exclude=True)
    """The rows of the stack's overview. The planes are grey, and rust shows only in colour."""


def write_stack(target: Path | IO[bytes], planes: Array, notes: StackNotes | None = None) -> None:
    """One page of five samples, which tifffile and NumPy read as height x width x 5."""
    (height, width), notes = planes.shape[1:], notes or StackNotes()
    rows = 64
    tifffile.imwrite(
        target,
        (np.stack(list(planes[:, top : top + rows]), axis=-1).tobytes() for top in range(0, height, rows)),
        shape=(height, width, len(planes)),
        dtype=planes.dtype,
        rowsperstrip=rows,
        photometric="minisblack",
        planarconfig="contig",
        metadata={"axes": "YXS", "channels": _NAMES, _KEY: notes.model_dump(mode="json")},
        extratags=_tags(notes),
    )


def write_hyperstack(target: Path | IO[bytes], planes: Array, notes: StackNotes) -> None:
    """Five named pages, for ImageJ, which refuses a page of more than four samples."""
    metadata = {"axes": "CYX", "mode": "grayscale", "Labels": _NAMES, "Info": notes.model_dump_json()}
    per_mm = 1 / (notes.mm_per_px or 1)
    unit = {"unit": "mm"} if notes.mm_per_px else {}
    tifffile.imwrite(
        target, planes, imagej=True, resolution=(per_mm, per_mm), metadata=metadata | unit, extratags=_tags(notes)
    )


def _tags(notes: StackNotes) -> list[tuple[int, str, int, bytes, bool]]:
    return [(_OVERVIEW_TAG, "B", len(notes.overview), notes.overview, True)] if notes.overview else []


def read_notes(tiff: tifffile.TiffFile) -> StackNotes:
    info = (tiff.imagej_metadata or {}).get("Info", "")
    if tiff.is_shaped and _KEY in (described := (tiff.shaped_metadata or [{}])[0]):
        fields = described[_KEY]
    elif info.startswith('{"encoding"'):
        fields = json.loads(info)
    else:
        return StackNotes()
    return StackNotes.model_validate(fields | {"overview": tiff.pages.first.tags.valueof(_OVERVIEW_TAG, b"")})


def read_pixels(tiff: tifffile.TiffFile) -> Array:
    """Height x width, with channels last whether they are stored as samples, planes or pages."""
    first = tiff.pages.first
    pages = [page for page in tiff.pages if page.shape == first.shape]
    if len(pages) > 1 and first.samplesperpixel == 1:
        return np.moveaxis(np.stack([page.asarray() for page in pages]), 0, -1)
    # Mapped, an uncompressed frame is never copied before it is made grey.
    pixels = first.asarray(out="memmap" if first.is_memmappable else None)
    return np.moveaxis(pixels, 0, -1) if first.axes.startswith("S") else pixels
