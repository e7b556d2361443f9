"""What a camera recorded about a picture, besides its pixels."""

from datetime import datetime
from typing import Literal

from pydantic import Field, PositiveFloat

from rig.core.documents import Data

Encoding = Literal["srgb", "linear"]
"""How a file's numbers stand for light. With `srgb`, a file that states another curve is taken at its word."""


class Exif(Data):
    """None wherever the file is silent, or says something that cannot be so."""

    taken_at: datetime | None = None
    """With its zone if the file gives an offset or a GPS time. Otherwise it has none, and is only what the camera's
    clock showed: compare by `timestamp()`, which takes it for this machine's zone."""
    latitude_deg: float | None = Field(None, ge=-90, le=90)
    longitude_deg: float | None = Field(None, ge=-180, le=180)
    altitude_m: float | None = None
    camera: str | None = None
    """Make and model."""
    focal_length_mm: PositiveFloat | None = None
    focal_px: PositiveFloat | None = None
    """The focal length in pixels of the picture as it is read. None if it may have been cropped or zoomed."""
