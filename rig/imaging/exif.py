"""When, where and with what a picture was taken, from its EXIF tags. No tag is trusted to be well formed."""

import math
import struct
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from typing import IO, Any

from PIL import Image
from PIL.ExifTags import GPS, IFD
from PIL.ExifTags import Base as Tag

from rig.core.shot import Exif

Tags = Mapping[int, Any]

YEARS = range(1971, 2100)
UNSET_CLOCK_DATES = date(1980, 1, 1), date(2000, 1, 1)
"""Where a camera's clock starts when nobody has set it."""
ZONE_STEP = timedelta(minutes=15)
FARTHEST_ZONE = timedelta(hours=14)
FRESH_FIX = timedelta(minutes=2)
"""The GPS time is that of the last fix. It tells the zone only if it is this near to the clock in some zone."""
FILM_DIAGONAL_MM = math.hypot(36, 24)
SENSOR_SHAPES = 4 / 3, 3 / 2
"""A picture of another shape shows only a part of the sensor, whose whole diagonal a 35 mm equivalent is for."""
SAME_SHAPE = 0.015
"""A raw file has a few more pixels at its edges than the camera states."""
SAME_FOCAL_LENGTH = 0.1
"""A 35 mm equivalent is rounded, and some makers reckon it by the width. Past this, the picture has been edited."""
MM_PER_UNIT = {2: 25.4, 3: 10.0, 4: 1.0, 5: 0.001}
SENSOR_DIAGONALS_MM = 2, 90
"""From a phone's smallest to medium format."""
LONGEST_NAME = 80


def exif_of(tags: Image.Exif, width_px: int, height_px: int) -> Exif:
    """For a picture of that size, turned either way."""
    camera, gps = {**_directory(tags, None), **_directory(tags, IFD.Exif)}, _directory(tags, IFD.GPSInfo)
    return Exif(
        taken_at=_taken_at(camera, gps),
        **_position(gps),
        camera=_name(camera),
        focal_length_mm=_focal_length_mm(camera),
        focal_px=_focal_px(camera, width_px, height_px),
    )


def tags_in_block(block: bytes | None) -> Image.Exif:
    tags = Image.Exif()
    with suppress(Exception):  # Pillow raises whatever broken tags lead to.
        tags.load(block or b"")
    return tags


def tags_in_tiff(file: IO[bytes]) -> Image.Exif:
    """Most raw files are laid out as TIFFs, some under another magic number. The file must stay open."""
    tags = Image.Exif()
    file.seek(0)
    head = file.read(16)
    with suppress(Exception):
        tags.endian, tags.bigtiff = {b"II": "<", b"MM": ">"}[head[:2]], b"+" in head[2:4]
        (first_directory,) = struct.unpack_from(tags.endian + ("8xQ" if tags.bigtiff else "4xI"), head)
        tags.load_from_fp(file, first_directory)
    return tags


def _directory(tags: Image.Exif, which: IFD | None) -> Tags:
    try:
        return dict(tags.get_ifd(which) if which else tags)
    except Exception:
        return {}


def _number(value: Any, least: float, most: float) -> float | None:
    with suppress(TypeError, ValueError, ZeroDivisionError):
        if least <= float(value) <= most:
            return float(value)
    return None


def _text(value: object) -> str:
    text = value.partition("\0")[0] if isinstance(value, str) else ""
    return " ".join("".join(filter(str.isprintable, text)).split())


def _name(camera: Tags) -> str | None:
    make, model = _text(camera.get(Tag.Make)), _text(camera.get(Tag.Model))
    names_its_maker = model.lower().startswith(make.lower().partition(" ")[0])  # NIKON CORPORATION, NIKON D850.
    return (model if names_its_maker else f"{make} {model}").strip()[:LONGEST_NAME] or None


def _taken_at(camera: Tags, gps: Tags) -> datetime | None:
    """Never the plain DateTime tag, which says when the file was last edited."""
    clock = _time(camera.get(Tag.DateTimeOriginal)) or _time(camera.get(Tag.DateTimeDigitized))
    fix = _fix_time(gps)
    if clock is None:
        return fix
    with suppress(ValueError):
        return clock.replace(tzinfo=datetime.strptime(_text(camera.get(Tag.OffsetTimeOriginal)), "%z").tzinfo)
    if fix is not None:
        ahead = clock.replace(tzinfo=UTC) - fix
        zone = round(ahead / ZONE_STEP) * ZONE_STEP
        if abs(ahead - zone) <= FRESH_FIX and abs(zone) <= FARTHEST_ZONE:
            return clock.replace(tzinfo=timezone(zone))
    return clock


def _time(value: object, form: str = "%Y:%m:%d %H:%M:%S") -> datetime | None:
    try:
        time = datetime.strptime(_text(value)[:19].replace("-", ":").replace("T", " "), form)
    except ValueError:
        return None
    return time if time.year in YEARS and time.date() not in UNSET_CLOCK_DATES else None


def _fix_time(gps: Tags) -> datetime | None:
    day, hours = _time(gps.get(GPS.GPSDateStamp), "%Y:%m:%d"), _sexagesimal(gps.get(GPS.GPSTimeStamp), 24)
    if day is None or hours is None:
        return None
    return day.replace(tzinfo=UTC) + timedelta(seconds=round(hours * 3600))


def _sexagesimal(parts: Any, most: float) -> float | None:
    """Degrees or hours, with their minutes and seconds."""
    try:
        whole, minutes, seconds = map(float, parts)
    except (TypeError, ValueError, ZeroDivisionError):
        return None
    return _number(whole + minutes / 60 + seconds / 3600, 0, most)


def _position(gps: Tags) -> dict[str, Any]:
    north = {"N": 1, "S": -1}.get(_text(gps.get(GPS.GPSLatitudeRef)))
    east = {"E": 1, "W": -1}.get(_text(gps.get(GPS.GPSLongitudeRef)))
    latitude, longitude = _sexagesimal(gps.get(GPS.GPSLatitude), 90), _sexagesimal(gps.get(GPS.GPSLongitude), 180)
    if north is None or east is None or latitude is None or longitude is None:
        return {}
    if latitude == longitude == 0 or _text(gps.get(GPS.GPSStatus)) == "V":  # Both mean that there was no fix.
        return {}
    altitude_m = _number(gps.get(GPS.GPSAltitude), 0, 10_000)
    up = -1 if gps.get(GPS.GPSAltitudeRef) in (1, b"\1") else 1
    return {
        "latitude_deg": round(north * latitude, 7),  # A centimetre.
        "longitude_deg": round(east * longitude, 7),
        "altitude_m": altitude_m and round(up * altitude_m, 2),
    }


def _focal_length_mm(camera: Tags) -> float | None:
    return _number(camera.get(Tag.FocalLength), 0.5, 2000)


def _focal_px(camera: Tags, width_px: int, height_px: int) -> float | None:
    """A resized picture keeps its field of view, so both ways give the focal length as a share of the diagonal."""
    stated = _stated_size_px(camera)
    shape = _shape(width_px, height_px)
    is_cropped = stated is not None and not math.isclose(_shape(*stated), shape, rel_tol=SAME_SHAPE)
    is_zoomed = _number(camera.get(Tag.DigitalZoomRatio), 1.01, 1000) is not None  # Only some makers allow for it.
    if is_cropped or is_zoomed:
        return None
    by_sensor, by_film = _share_by_sensor(camera, stated), _share_by_film(camera, shape)
    if by_sensor and by_film and not math.isclose(by_sensor, by_film, rel_tol=SAME_FOCAL_LENGTH):
        return None
    # An editor that crops or resizes may restate the size, and then nothing tells which it did.
    is_edited = _time(camera.get(Tag.DateTime)) not in (None, _time(camera.get(Tag.DateTimeOriginal)))
    if is_edited and stated and max(stated) == max(width_px, height_px):
        return None
    share = by_sensor or by_film
    return share and round(share * math.hypot(width_px, height_px), 1)


def _stated_size_px(camera: Tags) -> tuple[float, float] | None:
    width, height = (_number(camera.get(tag), 1, 10**6) for tag in (Tag.ExifImageWidth, Tag.ExifImageHeight))
    return (width, height) if width and height else None


def _shape(width: float, height: float) -> float:
    return max(width, height) / max(min(width, height), 1)


def _share_by_sensor(camera: Tags, stated_px: tuple[float, float] | None) -> float | None:
    focal_mm, px_per_unit = _focal_length_mm(camera), _number(camera.get(Tag.FocalPlaneXResolution), 1e-3, 1e7)
    unit_mm = MM_PER_UNIT.get(camera.get(Tag.FocalPlaneResolutionUnit, 2))
    if not (focal_mm and px_per_unit and unit_mm and stated_px):
        return None
    diagonal_mm = _number(math.hypot(*stated_px) / px_per_unit * unit_mm, *SENSOR_DIAGONALS_MM)
    return diagonal_mm and focal_mm / diagonal_mm


def _share_by_film(camera: Tags, shape: float) -> float | None:
    equivalent_mm = _number(camera.get(Tag.FocalLengthIn35mmFilm), 8, 3000)
    is_whole = any(math.isclose(shape, sensor, rel_tol=SAME_SHAPE) for sensor in SENSOR_SHAPES)
    return equivalent_mm / FILM_DIAGONAL_MM if equivalent_mm and is_whole else None
