"""Reading pictures as people bring them: any format, depth, colour space, orientation or transparency."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from rig.core.arrays import U8, U16, Array, Floats, Mask
from rig.core.cores import spread
from rig.core.errors import InputError, TooLargeError
from rig.core.shot import Encoding, Exif
from rig.imaging import linear, srgb
from rig.imaging.colour import CHANNELS, BadProfileError, Colours, as_srgb
from rig.imaging.formats import RAW_SUFFIXES, Source, opened
from rig.imaging.tiff import StackNotes

HEIF_SUFFIXES = ".heic", ".heif", ".hif", ".avif"
JPEG_SUFFIXES = ".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"
IMAGE_SUFFIXES = ".png", *JPEG_SUFFIXES, ".tif", ".tiff", ".bmp", ".webp", *HEIF_SUFFIXES, *RAW_SUFFIXES
MAX_PIXELS = 64_000_000
MAX_STACK_PIXELS = 32_000_000  # Either needs about 1 GB to analyse.
MAX_SIDE_PX = 32_000  # OpenCV remaps with 16-bit coordinates.
ROWS_BLENDED = 64
BAD_PROFILE = "The file's colour profile is damaged, so it was read as sRGB. If it is not, the widths are off."
AS_LINEAR = "Give `--encoding linear`, or import it as linear."
IN_LOW_BITS = f"The picture uses only 12 of its 16 bits, as an industrial camera's linear frame does. {AS_LINEAR}"
LOOKS_LINEAR = f"The stack's frames add up as linear light, though their files do not say so. {AS_LINEAR}"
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
    return read_pictures([path], most_pixels, encoding)[0]


def read_pictures(paths: Sequence[Path], most_pixels: int = MAX_PIXELS, encoding: Encoding = "srgb") -> list[Picture]:
    """One file, or the frames of one stack. If they look linear, and nothing says so, that is their fault."""
    pictures = spread(lambda path: _read(path, most_pixels, encoding), paths)
    if all(picture.notes.encoding == "linear" for picture in pictures):
        return pictures  # A raw file, or a TIFF of ours.
    if encoding == "linear":
        return [
            replace(picture, pixels=pixels, notes=picture.notes.model_copy(update={"encoding": encoding}))
            for picture, pixels in zip(pictures, linear.filled([each.pixels for each in pictures]), strict=True)
        ]
    frames = [layer.pixels for picture in pictures for layer in picture.split()]
    if linear.use_low_bits(frames):
        return [_with_fault(picture, IN_LOW_BITS) for picture in pictures]
    if len(frames) == 5 and linear.add_up_as_stored(frames):
        return [_with_fault(picture, LOOKS_LINEAR) for picture in pictures]
    return pictures


def read_range(path: Path) -> Floats:
    """A laser's or depth camera's distances, in whatever unit they are stored."""
    with _opened(path) as source:
        _check_size(path, source, MAX_PIXELS)
        pixels = upright(source.decode(), source.orientation).astype(np.float32)
    return pixels if pixels.ndim == 2 else pixels[..., 0]


def upright(pixels: Array, orientation: int) -> Array:
    if orientation not in _UPRIGHT:
        return pixels
    transpose, down, across = _UPRIGHT[orientation]
    if pixels.dtype in (np.uint8, np.uint16) and pixels.shape[2:] == (3,):  # Many times faster than NumPy at this.
        return _turned_by_opencv(pixels, transpose, down, across)
    return np.ascontiguousarray((pixels.swapaxes(0, 1) if transpose else pixels)[::down, ::across])


def _turned_by_opencv(pixels: Array, transpose: int, down: int, across: int) -> Array:
    turned = cv2.transpose(pixels) if transpose else pixels.copy()
    if down < 0:
        cv2.flip(turned, 0, turned)
    if across < 0:
        cv2.flip(turned, 1, turned)
    return turned


@contextmanager
def _opened(path: Path) -> Iterator[Source]:
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    try:
        with opened(path) as source:
            yield source
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise _too_large(path, MAX_PIXELS) from error
    except MemoryError as error:
        raise TooLargeError(f"There is not enough free memory to read {path.name}. Cut it into parts.") from error
    except Exception as error:  # Each codec has its own errors, and to the user they all mean this.
        raise InputError(f"{path.name} is damaged or cut short. Copy it again from its source.") from error


def _read(path: Path, most_pixels: int, encoding: Encoding) -> Picture:
    with _opened(path) as source:
        _check_size(path, source, MAX_STACK_PIXELS if source.is_stack else most_pixels)
        pixels = _whole_numbers(path, source.decode(), source.bits)
    colours, notes, transparent = source.colours, source.notes, None
    if not source.is_stack:
        pixels, transparent = _opaque(pixels, CHANNELS[colours.space])
    plain = Colours(colours.space)
    # A person's word outranks a profile: the programs that save linear frames often stamp them as sRGB.
    try:
        pixels = as_srgb(pixels, plain if "linear" in (encoding, notes.encoding) else colours)
    except BadProfileError:
        pixels, notes = as_srgb(pixels, plain), notes.model_copy(update={"notes": (*notes.notes, BAD_PROFILE)})
    transparent = None if transparent is None else upright(transparent, source.orientation)
    return Picture(upright(pixels, source.orientation), notes, source.orientation, transparent, source.exif)


def _with_fault(picture: Picture, fault: str) -> Picture:
    return replace(picture, notes=picture.notes.model_copy(update={"fault": fault}))


def _whole_numbers(path: Path, pixels: Array, bits: int | None) -> Array:
    """Scaled to fill 8 or 16 bits, never clipped."""
    if pixels.dtype.kind == "f" and pixels.min() >= 0 and pixels.max() <= 1:
        return np.round(pixels * np.float32(srgb.WHITE)).astype(np.uint16)
    if pixels.dtype.kind != "u" or pixels.itemsize > 2:
        raise InputError(f"{path.name} holds {pixels.dtype} pixels of unknown range. Save it at 8 or 16 bits.")
    native = pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
    return native << (8 * native.itemsize - bits) if bits and bits % 8 else native


def _opaque(pixels: Array, channels: int) -> tuple[Array, Mask | None]:
    """And where it was transparent. That becomes plain, so that hidden pixels cannot be taken for cracks."""
    if pixels.ndim == 2 or pixels.shape[2] == channels:
        return pixels, None
    colour, alpha, full = pixels[..., :-1].copy(), pixels[..., -1:], np.iinfo(pixels.dtype).max
    transparent = None
    if alpha.min() < full:
        transparent = alpha[..., 0] <= full // 2
        plain = np.array(cv2.mean(colour, (~transparent).view(np.uint8))[: colour.shape[2]], np.float32)
        for rows in (slice(top, top + ROWS_BLENDED) for top in range(0, len(colour), ROWS_BLENDED)):
            if alpha[rows].min() < full:
                colour[rows] = np.round(plain + (colour[rows] - plain) * (alpha[rows] / np.float32(full)))
    return colour[..., 0] if colour.shape[2] == 1 else colour, transparent


def _check_size(path: Path, source: Source, most_pixels: int) -> None:
    width, height = source.size_px
    if width * height > most_pixels or max(width, height) > MAX_SIDE_PX:
        raise _too_large(path, most_pixels)


def _too_large(path: Path, most_pixels: int) -> TooLargeError:
    return TooLargeError(
        f"{path.name} is over {most_pixels // 10**6} megapixels or {MAX_SIDE_PX} px a side. Cut it into parts."
    )


def encode_picture(image: U8, suffix: str) -> bytes:
    """An RGB or grey image as the bytes of a `.png` or `.jpg` file."""
    return cv2.imencode(suffix, image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes()
