"""Reading pictures as people bring them: any depth, orientation, transparency or TIFF layout."""

from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
import tifffile
from PIL import ExifTags, Image, UnidentifiedImageError

from rig.core.arrays import U8, U16, Array, Floats, Mask
from rig.core.errors import InputError, TooLargeError
from rig.core.shot import Encoding, Exif
from rig.imaging import srgb, tiff
from rig.imaging.exif import exif_of
from rig.imaging.tiff import StackNotes

RAW_SUFFIXES = (".dng", ".cr2", ".cr3", ".nef", ".nrw", ".arw", ".raf", ".orf", ".rw2", ".pef", ".srw", ".3fr", ".iiq")
_DEVELOPED_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".heic", ".heif", ".hif", ".avif")
IMAGE_SUFFIXES = _DEVELOPED_SUFFIXES + RAW_SUFFIXES
MAX_PIXELS = 64_000_000
MAX_STACK_PIXELS = 32_000_000  # Either needs about 1 GB to analyse.
MAX_SIDE_PX = 32_000  # OpenCV remaps with 16-bit coordinates.
_TIFF_MAGIC = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# For each EXIF orientation: whether to transpose, then the step along rows and along columns.
_UPRIGHT = {2: (0, 1, -1), 3: (0, -1, -1), 4: (0, -1, 1), 5: (1, 1, 1), 6: (1, 1, -1), 7: (1, -1, -1), 8: (1, -1, 1)}


@dataclass(frozen=True)
class Picture:
    pixels: Array
    """Upright, 8 or 16 bits: height x width of grey, or x 3 of RGB, or x 5 of lights."""
    notes: StackNotes = field(default_factory=StackNotes)
    orientation: int = 1
    """The EXIF tag by which it was turned upright."""
    transparent: Mask | None = None
    exif: Exif = field(default_factory=Exif)

    @property
    def is_stack(self) -> bool:
        return self.pixels.shape[2:] == (5,)

    def split(self) -> list["Picture"]:
        """A picture for each light."""
        return [Picture(self.pixels[..., light], self.notes) for light in range(5)] if self.is_stack else [self]

    def linear_grey(self) -> U16:
        return self._linear(srgb.grey(np.ascontiguousarray(self.pixels)))

    def planes(self) -> U16:
        """Lights x height x width of grey linear light."""
        return np.stack([layer.linear_grey() for layer in self.split()])

    def srgb(self) -> U8:
        """Height x width x 3. A stack has no colour: it gives its brightest light, as grey."""
        image = self.pixels.max(axis=-1) if self.is_stack else np.ascontiguousarray(self.pixels)
        if image.dtype != np.uint8:
            image = srgb.to_srgb(self._linear(image))
        return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)

    def _linear(self, pixels: Array) -> U16:
        return pixels if self.notes.encoding == "linear" else srgb.to_linear(pixels)


def read_picture(path: Path, most_pixels: int = MAX_PIXELS, encoding: Encoding = "srgb") -> Picture:
    pixels, bits, orientation, notes = _read(path, most_pixels)
    pixels, transparent = _opaque(_whole_numbers(path, pixels, bits))
    if encoding == "linear":
        notes = notes.model_copy(update={"encoding": encoding})
        pixels = pixels * np.uint16(257) if pixels.dtype == np.uint8 else pixels
    return Picture(pixels, notes, orientation, transparent, read_exif(path))


def read_exif(path: Path) -> Exif:
    """From the header alone. Empty for a file that cannot be read: `read_picture` says why."""
    try:
        with Image.open(path) as image:
            return exif_of(Image.Image.getexif(image), *image.size)
    except Exception:  # Each codec has its own errors.
        return Exif()


def upright(pixels: Array, orientation: int) -> Array:
    if orientation not in _UPRIGHT:
        return pixels
    transpose, down, across = _UPRIGHT[orientation]
    return np.ascontiguousarray((pixels.swapaxes(0, 1) if transpose else pixels)[::down, ::across])


def read_range(path: Path) -> Floats:
    """A laser's or depth camera's distances, in whatever unit they are stored."""
    pixels = _read(path, MAX_PIXELS)[0].astype(np.float32)
    return pixels if pixels.ndim == 2 else pixels[..., 0]


def _read(path: Path, most_pixels: int) -> tuple[Array, int, int, StackNotes]:
    """The upright pixels as they are stored, how many of their bits are used, their orientation, and our notes."""
    try:
        with path.open("rb") as file:
            is_tiff = file.read(4) in _TIFF_MAGIC
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    try:
        pixels, bits, orientation, notes = _read_tiff(path, most_pixels) if is_tiff else _read_other(path, most_pixels)
    except InputError:
        raise
    except UnidentifiedImageError as error:
        raise InputError(f"{path.name} is not a picture that we can read. Give a PNG, JPEG or TIFF.") from error
    except Image.DecompressionBombError as error:
        raise _too_large(path, most_pixels) from error
    except Exception as error:  # Each codec has its own errors, and to the user they all mean this.
        raise InputError(f"{path.name} is damaged or cut short. Copy it again from its source.") from error
    return upright(pixels, orientation), bits, orientation, notes


def _read_tiff(path: Path, most_pixels: int) -> tuple[Array, int, int, StackNotes]:
    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        alike = sum(other.shape == page.shape for other in file.pages)
        _check_size(
            path,
            MAX_STACK_PIXELS if 5 in (alike, page.samplesperpixel) else most_pixels,
            page.imagewidth,
            page.imagelength,
        )
        if page.samplesperpixel > 5 or (alike > 1 and (alike, page.samplesperpixel) != (5, 1)):
            raise InputError(
                f"{path.name} has {alike} page(s) of {page.samplesperpixel} channel(s). "
                "Give one photo, or a stack of the five grey channels R, D, L, U and A."
            )
        if page.photometric in (tifffile.PHOTOMETRIC.PALETTE, tifffile.PHOTOMETRIC.SEPARATED):
            return _read_other(path, most_pixels)
        pixels = tiff.read_pixels(file)
        if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE:
            pixels = ~pixels
        return pixels, page.bitspersample, page.tags.valueof("Orientation", 1), tiff.read_notes(file)


def _read_other(path: Path, most_pixels: int) -> tuple[Array, int, int, StackNotes]:
    content = path.read_bytes()
    with Image.open(BytesIO(content)) as image:
        _check_size(path, most_pixels, *image.size)
        if image.format == "PNG":  # Pillow would cut 16-bit colour to 8 bits.
            image.verify()
            pixels = _decode_png(content)
            image = Image.open(BytesIO(content))
        else:
            wanted = "RGBA" if image.has_transparency_data else "L" if image.mode == "L" else "RGB"
            pixels = np.asarray(image if image.mode == wanted else image.convert(wanted))
        # The base method reads the header alone, where PNG's own would decode every pixel again.
        return (pixels, 8 * pixels.itemsize, Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1), StackNotes())


def _decode_png(content: bytes) -> Array:
    import imagecodecs

    return imagecodecs.png_decode(content)


def _whole_numbers(path: Path, pixels: Array, bits: int) -> Array:
    """Scaled to fill 8 or 16 bits, never clipped."""
    if pixels.dtype.kind == "f" and pixels.min() >= 0 and pixels.max() <= 1:
        return np.round(pixels * np.float32(srgb.WHITE)).astype(np.uint16)
    if pixels.dtype.kind != "u" or bits > 16:
        raise InputError(f"{path.name} holds {pixels.dtype} pixels of unknown range. Save it at 8 or 16 bits.")
    native = pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
    return native << (8 * native.itemsize - bits) if bits % 8 else native


def _opaque(pixels: Array) -> tuple[Array, Mask | None]:
    """And where it was transparent. That becomes plain, so that hidden pixels cannot be taken for cracks."""
    if pixels.ndim == 2 or pixels.shape[2] not in (2, 4):
        return pixels, None
    colour, alpha = pixels[..., :-1], pixels[..., -1:]
    full = np.iinfo(pixels.dtype).max
    transparent = None
    if alpha.min() < full:
        transparent = alpha[..., 0] <= full // 2
        plain = np.array(cv2.mean(colour, (~transparent).astype(np.uint8))[: colour.shape[2]], np.float32)
        colour = np.round(plain + (colour - plain) * (alpha / np.float32(full))).astype(pixels.dtype)
    return np.ascontiguousarray(colour[..., 0] if colour.shape[2] == 1 else colour), transparent


def _check_size(path: Path, most_pixels: int, width: int, height: int) -> None:
    if width * height > most_pixels or max(width, height) > MAX_SIDE_PX:
        raise _too_large(path, most_pixels)


def _too_large(path: Path, most_pixels: int) -> TooLargeError:
    return TooLargeError(
        f"{path.name} is over {most_pixels // 10**6} megapixels or {MAX_SIDE_PX} px a side. Cut it into parts."
    )


def encode_picture(image: U8, suffix: str) -> bytes:
    """An RGB or grey image as the bytes of a `.png` or `.jpg` file."""
    return cv2.imencode(suffix, image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes()
