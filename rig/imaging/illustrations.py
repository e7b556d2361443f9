"""Drawings, context photos and logos, made into pictures that a page and a report can show."""

import threading
from contextlib import closing
from dataclasses import dataclass
from io import BytesIO

from PIL import Image, ImageOps

from rig.core.errors import InputError, TooLargeError
from rig.imaging.files import MAX_PIXELS

LONGEST_PX = 3000
"""An A4 page at 250 dots an inch."""
_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe from many threads.


@dataclass(frozen=True)
class Illustration:
    content: bytes
    suffix: str
    width_px: int
    height_px: int


def illustration(content: bytes, page: int = 1, longest_px: int = LONGEST_PX) -> Illustration:
    """Of a picture, or a page of a PDF. It is encoded afresh, so nothing but its pixels is kept."""
    try:
        picture = _page_of(content, page, longest_px) if content.startswith(b"%PDF") else Image.open(BytesIO(content))
        if picture.width * picture.height > MAX_PIXELS:
            raise TooLargeError(f"The picture is over {MAX_PIXELS // 10**6} megapixels. Save a smaller copy.")
        is_photo = picture.format in ("JPEG", "MPO")
        picture = ImageOps.exif_transpose(picture).convert("RGB" if is_photo else "RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError("That file cannot be read as a picture. Give a PNG, a JPEG or a PDF.") from error
    picture.thumbnail((longest_px, longest_px))
    picture.info = {}
    picture.save(encoded := BytesIO(), "JPEG" if is_photo else "PNG", quality=88)
    return Illustration(encoded.getvalue(), ".jpg" if is_photo else ".png", *picture.size)


def _page_of(content: bytes, number: int, longest_px: int) -> Image.Image:
    import pypdfium2

    try:
        with _ONE_AT_A_TIME, closing(pypdfium2.PdfDocument(content)) as document:
            if number > len(document):
                raise InputError(f"The PDF ends at page {len(document)}. Give one of its pages.")
            page = document[number - 1]
            picture: Image.Image = page.render(scale=longest_px / max(page.get_size())).to_pil().copy()
            return picture
    except pypdfium2.PdfiumError as error:
        raise InputError("The PDF is damaged or locked. Save it again without a password, or as a PNG.") from error
