"""TIFF: the five-channel stack as we write it, and TIFFs as others write them."""

import json
from pathlib import Path
from typing import IO

import numpy as np
import tifffile
from pydantic import ConfigDict, Field, PositiveFloat
from tifffile import PHOTOMETRIC

from rig.core.acuity import Acuity
from rig.core.arrays import Array
from rig.core.documents import Data
from rig.core.geometry import Viewpoint
from rig.core.lights import STACK_ORDER
from rig.core.observations import BlindSpot
from rig.core.scale import ScaleSource
from rig.core.shot import Encoding
from rig.imaging.colour import Space

_KEY = "concrete_rig"
_OVERVIEW_TAG = 65_000
"""The first of the tags that TIFF leaves to private use."""
_NAMES = [light.value for light in STACK_ORDER]
_MIRRORED = {2: (1, -1), 3: (-1, -1), 4: (-1, 1), 6: (1, -1), 7: (-1, -1), 8: (-1, 1)}
SPACES: dict[int, Space] = {
    PHOTOMETRIC.MINISWHITE: "rgb",
    PHOTOMETRIC.MINISBLACK: "rgb",
    PHOTOMETRIC.RGB: "rgb",
    PHOTOMETRIC.PALETTE: "rgb",
    PHOTOMETRIC.SEPARATED: "cmyk",
    PHOTOMETRIC.CIELAB: "lab",
    PHOTOMETRIC.ICCLAB: "lab",
}
"""What `read_pixels` gives for each kind of page. Any other kind comes as RGB."""


class StackNotes(Data):
    """What our TIFFs say of themselves, so that exporting and importing changes no result."""

    model_config = ConfigDict(extra="ignore")

    encoding: Encoding = "srgb"
    undistorted: bool = False
    simulated: bool = False
    mm_per_px: PositiveFloat | None = None
    scale_source: ScaleSource | None = "given"
    scale_uncertainty: float = 0.0
    viewpoint: Viewpoint | None = None
    acuity: Acuity | None = None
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


def is_raw(tiff: tifffile.TiffFile) -> bool:
    return tiff.is_dng or any(page.photometric in (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW) for page in _pages(tiff))


def largest_pages(tiff: tifffile.TiffFile) -> list[tifffile.TiffPage]:
    """The picture, or the frames of a stack. Any other page is a preview or a mask, and may come first."""
    pages = [page for page in _pages(tiff) if not page.is_mask]
    largest = max(pages, key=lambda page: (page.imagewidth * page.imagelength, not page.is_reduced))
    return [page for page in pages if (page.shape, page.is_reduced) == (largest.shape, largest.is_reduced)]


def _pages(tiff: tifffile.TiffFile) -> list[tifffile.TiffPage]:
    tops = [page.aspage() for page in tiff.pages]
    return tops + [below.aspage() for page in tops for below in page.pages or ()]


def needs_libtiff(page: tifffile.TiffPage) -> bool:
    """For the colour spaces that tifffile does not decode, such as YCbCr outside a JPEG."""
    is_jpeg = page.compression in (tifffile.COMPRESSION.JPEG, tifffile.COMPRESSION.OJPEG)
    return page.photometric not in SPACES and not is_jpeg


def read_pixels(path: Path, pages: list[tifffile.TiffPage]) -> Array:
    """Height x width, with channels last whether they are stored as samples, planes or pages."""
    page = pages[0]
    if needs_libtiff(page):
        return _by_libtiff(path, page)
    if len(pages) > 1:
        pixels = np.moveaxis(np.stack([each.asarray() for each in pages]), 0, -1)
    else:  # Mapped, an uncompressed frame is never copied before it is made grey.
        pixels = page.asarray(out="memmap" if page.is_memmappable else None)
        pixels = np.moveaxis(pixels, 0, -1) if page.axes.startswith("S") else pixels

    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        return np.asarray((page.colormap.T >> 8).astype(np.uint8)[pixels])
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        return 1 - pixels if pixels.dtype.kind == "f" else ~pixels
    if page.photometric == PHOTOMETRIC.CIELAB:  # Its a and b are signed, where ICC's are offset.
        unsigned = pixels.astype(f"u{pixels.itemsize}")
        unsigned[..., 1:3] ^= 1 << (8 * pixels.itemsize - 1)
        return unsigned
    return pixels


def _by_libtiff(path: Path, page: tifffile.TiffPage) -> Array:
    import imagecodecs

    content = path.read_bytes()
    if np.add(page.dataoffsets, page.databytecounts).max() > len(content):
        raise EOFError  # It would fill in what is missing.
    pixels = imagecodecs.tiff_decode(content, index=page.index, asrgb=True)[..., :3]
    # It mirrors the picture as the orientation asks, but never transposes it. We do both later.
    down, across = _MIRRORED.get(page.tags.valueof("Orientation"), (1, 1))
    return np.ascontiguousarray(pixels[::down, ::across])
