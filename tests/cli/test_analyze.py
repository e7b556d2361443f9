import json
import shutil

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from tests.helpers import crack, records, rng, run, save_frames, share_near, true_line


def test_bad_inputs_get_a_line_each_and_spare_the_rest(frames, tmp_path):
    missing, uneven, cut = (shutil.copytree(frames, tmp_path / name) for name in ("missing", "uneven", "cut"))
    (missing / "L.png").unlink()
    Image.open(frames / "D.png").crop((0, 0, 300, 200)).save(uneven / "D.png")
    (cut / "U.png").write_bytes((frames / "U.png").read_bytes()[:9000])
    paths = [missing, uneven, frames, cut, tmp_path / "absent.jpg"]
    done = run("analyze", *paths, "--json", cwd=tmp_path)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, done.stderr) == (1, "")
    assert [line["input"] for line in lines] == list(map(str, paths))
    assert lines.pop(2)["verdict"] == "defects"
    for line, words in zip(lines, ["no frame L", "300x200", "U.png is damaged", "No such file"], strict=True):
        assert words in line["error"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cut", "missing", "uneven"]


def test_frames_named_as_people_name_them_give_the_same_result(one_crack, frames, tmp_path):
    worded = save_frames(
        one_crack, tmp_path / "worded", [f"Pier 3_{word}" for word in ("Right", "DOWN", "left", "up", "all")], ".TIF"
    )
    small = save_frames(one_crack, tmp_path / "small", "rdlua")
    (small / "._r.png").write_bytes(b"a Mac's resource fork")
    (small / "notes.txt").write_text("windy")
    clean, *others = (line | {"input": ""} for line in records("analyze", frames, worded, small))
    assert others == [clean, clean]


def test_the_table_and_the_overlay(frames, tmp_path):
    twin = shutil.copytree(frames, tmp_path / "[red]" / frames.name)
    done = run(
        "analyze",
        frames,
        twin,
        "--mm-per-px",
        0.105,
        "--element",
        "reinforced",
        "--exposure",
        "XC3",
        "--out",
        tmp_path / "out",
    )
    for words in ("[red]", "defects", "± 0.0", "CS2 fair", "unverified"):
        assert words in done.stdout
    assert sorted(path.name for path in (tmp_path / "out").glob("*.jpg")) == [
        "pier-3-2.overlay.jpg",
        "pier-3.overlay.jpg",
    ]
    red, _, blue = np.moveaxis(np.asarray(Image.open(tmp_path / "out" / "pier-3.overlay.jpg"), int), -1, 0)
    assert share_near(np.argwhere((red - blue > 90)[:400])[:, ::-1], [true_line(crack(0.4))], 3) > 0.95


def test_field_report_15_the_record_and_overlay_are_upright(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(rng().integers(90, 160, (40, 60, 3), np.uint8)).save(tmp_path / "phone.jpg", exif=exif)
    (record,) = records("analyze", tmp_path / "phone.jpg", "--out", tmp_path)
    assert (record["width_px"], record["height_px"]) == Image.open(tmp_path / "phone.overlay.jpg").size == (40, 60)


def test_gauge_gives_a_line_for_each_point(frames):
    found, nothing, outside, typo = records(
        "gauge", frames, "--mm-per-px", 0.105, *["--at", "320,224", "--at", "100,400", "--at", "900,1", "--at", "3;4"]
    )
    assert found["width_mm"] == pytest.approx(0.4, abs=0.05)
    assert nothing["width_px"] is None
    assert "outside" in outside["error"]
    assert "X,Y" in typo["error"]


def test_a_groove_is_traced_in_a_range_image(tmp_path):
    line = true_line(crack(1))
    distances = 800 + np.linspace(0, 6, 640) + rng().normal(0, 0.3, (448, 640))
    distances += cv2.polylines(np.zeros((448, 640)), [np.int32(line.round())], False, 2.0, 2)
    distances[50:60, 50:60] = np.nan
    tifffile.imwrite(tmp_path / "range.tif", distances.astype(np.float32))
    ((found,),) = [record["cracks"] for record in records("trace", tmp_path / "range.tif", "--depth")]
    assert share_near(line, [found["points"]], 2) > 0.95
    assert found["width_px"] is None


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--lens", "absent.yml"], "Cannot read"),
        (["--lens", __file__], "not a lens file"),
        (["--mm-per-px", "-1"], "cannot be right"),
        (["--model", "mcnet"], "MCNet needs five lights"),
        (["--element", "steel"], "'reinforced' or 'prestressed'"),
    ],
)
def test_a_bad_option_gets_one_line(frames, words, message):
    done = run("analyze", frames / "A.png", *words)
    assert done.returncode == 1
    assert message in done.stderr
    assert done.stderr.count("\n") == 1
