"""Each file format's header, and the one library call that decodes it. A file is known by its content, not its name."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import numpy as np
import tifffile
from PIL import Image, UnidentifiedImageError
from PIL.ExifTags import Base as Tag
from tifffile import PHOTOMETRIC

from rig.core.arrays import Array
from rig.core.errors import InputError
from rig.core.shot import Exif
from rig.imaging import colour, tiff
from rig.imaging.colour import Colours
from rig.imaging.exif import exif_of, tags_in_block, tags_in_tiff
from rig.imaging.tiff import StackNotes

RAW_SUFFIXES = ".dng", ".cr2", ".cr3", ".nef", ".nrw", ".arw", ".raf", ".orf", ".rw2", ".pef", ".srw", ".3fr", ".iiq"
_TIFF_MAGIC = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"
_HEIF_BRANDS = b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"
_OF_PILLOW = "JPEG", "PNG", "BMP", "WEBP", "GIF", "PPM", "JPEG2000"
"""Not all that it knows: it would hand PostScript to Ghostscript."""
_ORIENTATION_OF_FLIP = {0: 1, 1: 2, 3: 3, 2: 4, 4: 5, 6: 6, 7: 7, 5: 8}
"""LibRaw's numbers, and EXIF's."""
_ROWS_COPIED = 64

warnings.filterwarnings("ignore", module=r"PIL\.")  # Of broken EXIF, which we skip, and of sizes, which we refuse.


@dataclass(frozen=True, kw_only=True)
class Source:
    """An open file, of which only the header has been read."""

    size_px: tuple[int, int]
    decode: Callable[[], Array]
    """Height x width, or x channels, as they are stored."""
    exif: Exif
    orientation: int = 1
    """The EXIF tag by which the decoded pixels must be turned."""
    bits: int | None = None
    """If the pixels do not fill their type."""
    colours: Colours = field(default_factory=Colours)
    notes: StackNotes = field(default_factory=StackNotes)
    is_stack: bool = False


@contextmanager
def opened(path: Path) -> Iterator[Source]:
    """A codec that fails, here or in `decode`, raises its own kind of error."""
    with path.open("rb") as file:
        head = file.read(64)
        file.seek(0)
        brands = head[8 : int.from_bytes(head[:4])] if head[4:8] == b"ftyp" else b""
        if head[:4] in _TIFF_MAGIC:
            with tifffile.TiffFile(path) as pages:
                is_raw = path.suffix.lower() in RAW_SUFFIXES or tiff.is_raw(pages)
                yield _camera_raw(path, file) if is_raw else _tiff(path, file, pages)
        elif b"avif" in brands:
            yield _common(Image.open(file, formats=["AVIF"]))
        elif any(brand in brands for brand in _HEIF_BRANDS):
            yield _heif(file)
        elif brands and b"crx " not in brands:  # That is Canon's raw.
            raise InputError(f"{path.name} is a video, not a picture. Give a photo, or one frame saved from it.")
        elif image := _known_to_pillow(file):
            yield _png(file, image) if image.format == "PNG" else _common(image)
        elif path.suffix.lower() in RAW_SUFFIXES:
            yield _camera_raw(path, file)
        else:
            raise InputError(
                f"{path.name} is not a picture that we can read. Give a JPEG, HEIC, PNG, TIFF or raw file."
            )


def _known_to_pillow(file: BinaryIO) -> Image.Image | None:
    try:
        return Image.open(file, formats=_OF_PILLOW)
    except UnidentifiedImageError:
        return None


def _common(image: Image.Image) -> Source:
    """Of a JPEG that holds several pictures, as a phone's does, the first is the photo."""
    if image.mode.startswith("I"):
        mode = "I;16"
    elif image.has_transparency_data:
        mode = "RGBA"
    else:
        mode = image.mode if image.mode in ("L", "CMYK") else "RGB"

    def decode() -> Array:
        """A strip at a time, since Pillow would hand over the whole by way of two more copies."""
        layout = np.asarray(Image.new(mode, (1, 1)))
        pixels = np.empty((image.height, image.width, *layout.shape[2:]), layout.dtype)
        for top in range(0, image.height, _ROWS_COPIED):
            strip = image.crop((0, top, image.width, min(top + _ROWS_COPIED, image.height)))
            pixels[top : top + _ROWS_COPIED] = strip if strip.mode == mode else strip.convert(mode)
        image.close()
        return pixels

    colours = Colours("cmyk" if mode == "CMYK" else "rgb", image.info.get("icc_profile"))
    return _of_pillow(image, decode, colours)


def _png(file: BinaryIO, image: Image.Image) -> Source:
    def decode() -> Array:
        import imagecodecs  # Pillow would cut 16-bit colour to 8 bits.

        image.verify()
        file.seek(0)
        return imagecodecs.png_decode(file.read())

    gamma = None if "srgb" in image.info else image.info.get("gamma")
    return _of_pillow(image, decode, Colours("rgb", image.info.get("icc_profile") or colour.profile_of_gamma(gamma)))


def _of_pillow(image: Image.Image, decode: Callable[[], Array], colours: Colours) -> Source:
    tags, orientation = Image.Exif(), 1
    with suppress(Exception):  # Pillow raises whatever broken tags lead to.
        tags = Image.Image.getexif(image)  # The base method reads the header alone. PNG's own decodes every pixel.
        orientation = int(tags.get(Tag.Orientation, 1))
    exif = exif_of(tags, *image.size)
    return Source(size_px=image.size, decode=decode, exif=exif, orientation=orientation, colours=colours)


def _heif(file: BinaryIO) -> Source:
    """The decoder turns it upright by the file's own boxes, which its EXIF tag only repeats."""
    from pi_heif.heif import open_heif

    image = open_heif(file, convert_hdr_to_8bit=False)
    codes = image.info.get("nclx_profile", {})
    profile = image.info.get("icc_profile") or colour.profile_of_codes(
        codes.get("color_primaries"), codes.get("transfer_characteristics")
    )
    return Source(
        size_px=image.size,
        decode=lambda: np.array(image),  # A copy: the decoder frees its pixels even while a view of them lives.
        exif=exif_of(tags_in_block(image.info["exif"]), *image.size),
        colours=Colours("rgb", profile),
    )


def _camera_raw(path: Path, file: BinaryIO) -> Source:
    import rawpy

    file.seek(0)
    try:
        raw = rawpy.imread(file)
    except rawpy.LibRawError as error:
        raise InputError(
            f"{path.name} is damaged, or from a camera that we do not know. Copy it again, or convert it to DNG."
        ) from error
    sizes = raw.sizes

    def decode() -> Array:
        """In linear light, with white where the sensor is full, so that frames compare and clipping shows."""
        return raw.postprocess(
            gamma=(1, 1), output_bps=16, no_auto_bright=True, adjust_maximum_thr=0, use_camera_wb=True, user_flip=0
        )

    tags = tags_in_tiff(file)
    if not tags:  # A file that is laid out in its maker's own way may have them in its preview.
        with suppress(Exception):
            tags = Image.open(BytesIO(bytes(raw.extract_thumb().data)), formats=["JPEG"]).getexif()
    return Source(
        size_px=(sizes.width, sizes.height),
        decode=decode,
        exif=exif_of(tags, sizes.width, sizes.height),
        orientation=_ORIENTATION_OF_FLIP.get(sizes.flip, 1),
        notes=StackNotes(encoding="linear"),
    )


def _tiff(path: Path, file: BinaryIO, pages: tifffile.TiffFile) -> Source:
    largest = tiff.largest_pages(pages)
    page, first = largest[0], pages.pages.first
    if page.samplesperpixel > 5 or (len(largest) > 1 and (len(largest), page.samplesperpixel) != (5, 1)):
        raise InputError(
            f"{path.name} has {len(largest)} page(s) of {page.samplesperpixel} channel(s). "
            "Give one photo, or a stack of the five grey channels R, D, L, U and A."
        )
    size_px = page.imagewidth, page.imagelength
    orientation = int(page.tags.valueof("Orientation") or first.tags.valueof("Orientation", 1))
    space = tiff.SPACES.get(page.photometric, "rgb")
    is_as_stored = page.photometric != PHOTOMETRIC.PALETTE and not tiff.needs_libtiff(page)
    return Source(
        size_px=size_px,
        decode=lambda: tiff.read_pixels(path, largest),
        exif=exif_of(tags_in_tiff(file), *size_px),
        orientation=orientation,
        bits=page.bitspersample if is_as_stored else None,
        colours=Colours(space, page.iccprofile or first.iccprofile),
        notes=tiff.read_notes(pages),
        is_stack=space == "rgb" and 5 in (len(largest), page.samplesperpixel),
    )
