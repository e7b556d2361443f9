import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import IFDRational

from rig.core.shot import Exif
from rig.imaging.files import read_picture

NOON = {"DateTimeOriginal": "2025:06:03 12:00:05"}
SYDNEY = {"GPSLatitudeRef": "S", "GPSLatitude": (33, 51, 9), "GPSLongitudeRef": "E", "GPSLongitude": (151, 12, 36)}
PHONE = {"FocalLength": 5.1, "FocalLengthIn35mmFilm": 26}
# 36 x 24 mm behind a 50 mm lens.
REFLEX = {"FocalLength": 50, "FocalPlaneXResolution": 254, "ExifImageWidth": 360, "ExifImageHeight": 240}


@pytest.fixture
def told(tmp_path):
    def read(size=(400, 300), **named):
        tags = Image.Exif()
        for name, value in named.items():
            if name.startswith("GPS"):
                tags.get_ifd(IFD.GPSInfo)[GPS[name]] = value
            else:
                (tags if name in ("Make", "Model", "DateTime") else tags.get_ifd(IFD.Exif))[Tag[name]] = value
        Image.new("L", size).save(tmp_path / "p.jpg", exif=tags)
        return read_picture(tmp_path / "p.jpg").exif

    return read


@pytest.mark.parametrize(
    ("tags", "taken_at"),
    [
        (NOON | {"OffsetTimeOriginal": "-07:00"}, "2025-06-03T12:00:05-07:00"),
        (NOON | {"GPSDateStamp": "2025:06:03", "GPSTimeStamp": (6, 29, 40)}, "2025-06-03T12:00:05+05:30"),
        ({"GPSDateStamp": "2025:06:03", "GPSTimeStamp": (6, 29, 40)}, "2025-06-03T06:29:40+00:00"),
        (NOON | {"GPSDateStamp": "2025:06:01", "GPSTimeStamp": (12, 0, 0)}, "2025-06-03T12:00:05"),
        (NOON | {"OffsetTimeOriginal": "   :  "}, "2025-06-03T12:00:05"),
        ({"DateTimeOriginal": "0000:00:00 00:00:00"}, None),
        ({"DateTimeOriginal": "2000:01:01 00:03:10"}, None),
        ({"DateTime": "2025:06:03 12:00:05"}, None),
    ],
    ids=["offset", "zone from GPS", "GPS alone", "stale fix", "no zone", "blank", "clock never set", "only edited"],
)
def test_a_time_has_a_zone_only_if_the_file_shows_which(told, tags, taken_at):
    time = told(**tags).taken_at
    assert (time and time.isoformat()) == taken_at


def test_position_camera_and_distance_are_read(told):
    exif = told(**SYDNEY, GPSAltitude=3.5, GPSAltitudeRef=b"\1", Make="Apple", Model="iPhone 15")
    assert (exif.latitude_deg, exif.longitude_deg, exif.altitude_m) == (-33.8525, 151.21, -3.5)
    assert exif.camera == "Apple iPhone 15"
    assert told(Make="NIKON CORPORATION", Model="NIKON D850").camera == "NIKON D850"


@pytest.mark.parametrize(
    ("size", "tags", "focal_px"),
    [
        ((400, 300), PHONE, 300.5),
        ((150, 200), PHONE | {"ExifImageWidth": 400, "ExifImageHeight": 300}, 150.2),
        ((360, 240), REFLEX, 500),
        ((180, 120), REFLEX, 250),
        ((360, 240), REFLEX | {"FocalLengthIn35mmFilm": 52}, 500),
        ((300, 240), REFLEX, None),
        ((300, 300), PHONE, None),
        ((400, 300), PHONE | {"DigitalZoomRatio": 2}, None),
        ((360, 240), REFLEX | {"FocalLengthIn35mmFilm": 25}, None),
        ((360, 240), REFLEX | NOON | {"DateTime": "2025:06:09 08:00:00"}, None),
    ],
    ids=["phone", "halved", "reflex", "resized", "both", "cropped", "square", "zoomed", "at odds", "restated"],
)
def test_the_focal_length_in_pixels_follows_a_resize_and_is_withheld_after_a_crop(told, size, tags, focal_px):
    assert told(size, **tags).focal_px == focal_px


def test_absurd_tags_are_left_out(told):
    nothing = IFDRational(0, 0)
    absurd = {"FocalLength": nothing, "FocalLengthIn35mmFilm": 0, "Model": "\0\7"}
    assert told(**absurd, **SYDNEY | {"GPSLatitude": (95, 0, 0)}) == Exif()
    assert told(**SYDNEY | {"GPSLatitude": (0, 0, 0), "GPSLongitude": (0, 0, 0)}) == Exif()
    assert told(**SYDNEY | {"GPSLatitude": (nothing,) * 3}, DateTimeOriginal=b"\xff\xfe") == Exif()
