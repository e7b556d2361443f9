from io import BytesIO

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from rig.core.errors import InputError, TooLargeError
from rig.imaging import srgb
from rig.imaging.files import read_picture
from rig.imaging.tiff import StackNotes, write_hyperstack, write_stack
from tests.helpers import rng

STACK = rng().integers(0, 65536, (40, 60, 5), np.uint16)
PLANES = np.moveaxis(STACK, -1, 0).copy()


def test_field_report_12_a_stack_is_one_page_of_five_samples(tmp_path):
    write_stack(tmp_path / "s.tiff", PLANES, StackNotes(encoding="linear", mm_per_px=0.1))
    with tifffile.TiffFile(tmp_path / "s.tiff") as file:
        (page,) = file.pages
        assert (page.samplesperpixel, page.photometric.name, page.tags["PlanarConfiguration"].value) == (
            5,
            "MINISBLACK",
            1,
        )
        assert file.shaped_metadata[0]["channels"] == list("RDLUA")
        assert np.array_equal(file.asarray(), STACK)
    assert np.array_equal(read_picture(tmp_path / "s.tiff").planes(), PLANES)


def test_the_stack_for_imagej_names_its_channels_and_comes_back_whole(tmp_path):
    notes = StackNotes(encoding="linear", mm_per_px=0.1)
    write_hyperstack(tmp_path / "s.tiff", PLANES, notes)
    with tifffile.TiffFile(tmp_path / "s.tiff") as file:
        assert file.imagej_metadata["Labels"] == list("RDLUA")
    picture = read_picture(tmp_path / "s.tiff")
    assert picture.notes == notes
    assert np.array_equal(picture.planes(), PLANES)


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (STACK, {"photometric": "minisblack", "planarconfig": "contig"}),
        (PLANES, {"photometric": "minisblack", "planarconfig": "separate"}),
        (PLANES, {"photometric": "minisblack", "metadata": None}),
        (STACK, {"photometric": "rgb", "extrasamples": [0, 0]}),
        (STACK, {"photometric": "minisblack", "planarconfig": "contig", "compression": "lzw"}),
        (STACK, {"photometric": "minisblack", "planarconfig": "contig", "byteorder": ">"}),
    ],
    ids=["contiguous", "planar", "pages", "rgb+2", "lzw", "big-endian"],
)
def test_field_report_13_every_layout_gives_the_same_stack(tmp_path, pixels, options):
    tifffile.imwrite(tmp_path / "s.tif", pixels, **options)
    assert np.array_equal(read_picture(tmp_path / "s.tif").pixels, STACK)


@pytest.mark.parametrize("kind", ["<", ">", "png"])
def test_field_report_14_sixteen_bits_are_scaled_not_clipped(tmp_path, kind):
    ramp, path = np.arange(65536, dtype=np.uint16).reshape(256, 256), tmp_path / "ramp.png"
    cv2.imwrite(path, ramp) if kind == "png" else tifffile.imwrite(path, ramp, byteorder=kind)
    shown = read_picture(path).srgb()[..., 0]
    assert len(np.unique(shown)) == 256
    assert shown[128, 0] == 128


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_field_report_15_photos_are_turned_upright(tmp_path, orientation, suffix):
    exif, path = Image.Exif(), tmp_path / f"photo{suffix}"
    exif[274] = orientation
    Image.fromarray(rng().integers(0, 256, (40, 60, 3), np.uint8)).save(path, exif=exif)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(BytesIO(path.read_bytes()))))
    assert upright.shape == ((60, 40, 3) if orientation > 4 else (40, 60, 3))
    assert np.array_equal(read_picture(path).pixels, upright)


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA"])
@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_the_same_grey_reads_alike_in_every_mode(tmp_path, mode, suffix):
    grey = rng().integers(0, 256, (20, 30), np.uint8)
    Image.fromarray(grey).convert(mode).save(tmp_path / f"p{suffix}")
    assert np.array_equal(read_picture(tmp_path / f"p{suffix}").planes()[0], srgb.to_linear(grey))


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.6])
def test_a_truncated_file_is_refused_by_name(tmp_path, suffix, kept):
    path = tmp_path / f"cut{suffix}"
    Image.fromarray(rng().integers(0, 256, (200, 200, 3), np.uint8)).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=f"cut{suffix} is (damaged|not a picture)"):
        read_picture(path)


def test_too_many_pixels_are_refused_from_the_header(tmp_path):
    Image.new("1", (9100, 9100)).save(tmp_path / "huge.png")
    with pytest.raises(TooLargeError, match="64 megapixels"):
        read_picture(tmp_path / "huge.png")


def test_srgb_survives_the_round_trip():
    levels = np.arange(256, dtype=np.uint8)[None]
    assert np.array_equal(srgb.to_srgb(srgb.to_linear(levels)), levels)
    assert srgb.to_linear(levels)[0, 128] / 65535 == pytest.approx(0.2159, abs=1e-4)
