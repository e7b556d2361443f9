import tracemalloc

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image
from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag

from rig.analysis.inputs import open_files
from rig.analysis.pipeline import analyze
from rig.core.errors import InputError
from rig.core.scale import GivenScale
from rig.detect.models import Models
from rig.imaging import srgb
from rig.imaging.files import read_picture, read_pictures, upright
from tests.helpers import crack, cracked, stack_of
from tests.imaging import cameras
from tests.imaging.cameras import WRITERS, shown, whole

RUST = 0.35, 0.1, 0.03


@pytest.fixture(scope="module")
def stack():
    return stack_of(cracked(crack(0.4, length_mm=40)), (320, 240))


@pytest.fixture(scope="module")
def light(stack):
    return srgb.decode(stack.colour(4) / 255)


@pytest.fixture(scope="module")
def cracks_in(stack):
    return lambda path: analyze(open_files([path], GivenScale(mm_per_px=stack.mm_per_px)), Models()).cracks


@pytest.fixture(scope="module")
def as_png(tmp_path_factory, light, cracks_in):
    shown(light).save(path := tmp_path_factory.mktemp("formats") / "photo.png")
    return cracks_in(path)


@pytest.mark.parametrize("name", WRITERS)
def test_the_same_picture_gives_the_same_crack_in_every_format(tmp_path, light, cracks_in, as_png, name):
    WRITERS[name](tmp_path / name, light)
    (found,), (wanted,) = cracks_in(tmp_path / name), as_png
    assert found.length_mm == pytest.approx(wanted.length_mm, rel=0.02)
    assert found.width_mm == pytest.approx(wanted.width_mm, abs=wanted.width_uncertainty_mm / 3)


@pytest.mark.parametrize("name", [name for name in WRITERS if "grey" not in name])
def test_rust_keeps_its_colour_in_every_format(tmp_path, name):
    rust = np.full((64, 64, 3), RUST)
    WRITERS[name](tmp_path / name, rust)
    assert read_picture(tmp_path / name).srgb()[32, 32].tolist() == pytest.approx(shown(rust).getpixel((0, 0)), abs=5)


def test_a_profile_costs_a_16_bit_picture_none_of_its_levels(tmp_path):
    ramp = np.dstack([np.arange(65536, dtype=np.uint16).reshape(256, 256)] * 3)
    tifffile.imwrite(tmp_path / "ramp.tif", ramp, iccprofile=cameras.LINEAR)
    assert abs(read_picture(tmp_path / "ramp.tif").linear_grey().astype(int) - ramp[..., 0]).max() <= 2


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_a_damaged_profile_or_exif_block_spares_the_picture(tmp_path, light):
    shown(light).save(tmp_path / "p.png", icc_profile=cameras.LINEAR[:200], exif=b"Exif\0\0II*\0\xff\xff\xff\x7f")
    picture = read_picture(tmp_path / "p.png")
    assert np.array_equal(picture.pixels, shown(light))
    assert "colour profile is damaged" in picture.notes.notes[0]


@pytest.mark.parametrize("orientation", [3, 5, 6, 8])
def test_heic_raw_and_ycbcr_files_are_turned_upright_once(tmp_path, light, orientation):
    (tags := Image.Exif())[Tag.Orientation] = orientation
    cameras.heic(tmp_path / "p.heic", srgb.encode(light), exif=tags.tobytes())
    cameras.dng(tmp_path / "p.dng", light, [("Orientation", "H", 1, orientation)])
    cameras.ycbcr_tiff(tmp_path / "p.tif", light, extratags=[("Orientation", "H", 1, orientation)])
    wanted = upright(np.asarray(shown(light)), orientation)
    for path in tmp_path.iterdir():
        assert np.corrcoef(read_picture(path).srgb()[..., 1].ravel(), wanted[..., 1].ravel())[0, 1] > 0.9, path.name


def test_every_format_tells_when_it_was_taken(tmp_path, light):
    time = "2025:06:03 12:00:05"
    (tags := Image.Exif()).get_ifd(IFD.Exif)[Tag.DateTimeOriginal] = time
    for suffix in ("png", "webp", "avif", "tif"):
        shown(light[:32, :32]).save(tmp_path / f"p.{suffix}", exif=tags.tobytes())
    cameras.heic(tmp_path / "p.heic", light[:64, :64], exif=tags.tobytes())
    cameras.dng(tmp_path / "p.dng", light, [(Tag.DateTimeOriginal.value, "s", 0, time)])
    for path in tmp_path.iterdir():
        assert str(read_picture(path).exif.taken_at) == "2025-06-03 12:00:05", path.name


@pytest.mark.parametrize("name", ["phone.heic", "raw.dng", "photo.avif", "ycbcr.tif"])
def test_a_file_that_is_cut_short_is_refused_by_name(tmp_path, light, name):
    WRITERS[name](path := tmp_path / name, light)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match=f"{name} is damaged"):
        read_picture(path)


@pytest.mark.parametrize(
    ("head", "cause"), [(b"\0\0\0\x14ftypqt  \0\0\0\0qt  ", "a video"), (b"RIFF0000AVI ", "not a")]
)
def test_a_video_is_refused_from_its_header(tmp_path, head, cause):
    with (tmp_path / "clip.jpg").open("wb") as file:
        file.write(head)
        file.truncate(2**30)
    tracemalloc.start()
    with pytest.raises(InputError, match=f"clip.jpg is {cause}"):
        read_picture(tmp_path / "clip.jpg")
    assert _peak_bytes() < 2**25


def test_a_transparent_corner_takes_one_copy_of_the_picture(tmp_path):
    pixels = np.full((2000, 1000, 4), 255, np.uint8)
    pixels[:100, :100, 3] = 0
    cv2.imwrite(tmp_path / "p.png", pixels)
    tracemalloc.start()
    assert read_picture(tmp_path / "p.png").transparent.sum() == 100 * 100
    assert _peak_bytes() < 2.8 * pixels.nbytes


def _peak_bytes():
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def linear_frames(folder, planes, bits):
    paths = [folder / f"{name}.png" for name in "RDLUA"]
    for path, plane in zip(paths, planes, strict=True):
        cv2.imwrite(path, whole(plane / 65535, bits))
    return paths


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_linear_frames_keep_their_levels_at_any_depth(tmp_path, stack, bits):
    planes = stack.planes // np.array([1, 8, 1, 1, 1], np.uint16)[:, None, None]
    pictures = read_pictures(linear_frames(tmp_path, planes, bits), encoding="linear")
    read = np.concatenate([picture.planes() for picture in pictures])
    assert abs(read.astype(int) - planes).max() <= 2 ** (17 - bits)


@pytest.mark.parametrize("bits", [12, 16])
def test_linear_frames_that_are_read_as_srgb_ask_for_the_option(tmp_path, bits):
    ramp = np.linspace(0.05, 0.6, 96) * np.ones((96, 1))
    lamps = np.stack([np.rot90(ramp**2, turns) for turns in range(4)])
    planes = np.concatenate([lamps, lamps.mean(axis=0, keepdims=True)])
    assert "--encoding linear" in open_files(linear_frames(tmp_path, 65535 * planes, bits)).fault
    assert not read_pictures(linear_frames(tmp_path, 65535 * srgb.encode(planes), 16))[0].notes.fault
