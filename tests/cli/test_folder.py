"""A day's photos through one command, with no daemon."""

import json

import pytest
from PIL import Image

from rig.cli.gate import Gate
from rig.core.errors import InputError
from rig.core.findings import Grading
from rig.judge.standards import load_table
from tests.export.reading import rows_of, words_of
from tests.helpers import photo_bytes, run
from tests.judge.made_up import FRAME, REINFORCED, outcome


def test_a_folder_becomes_a_line_each_and_a_survey_in_which_overlapping_photos_join(one_crack, tmp_path):
    (pier := tmp_path / "Mill Bridge" / "Pier 3").mkdir(parents=True)
    wall, exif = Image.fromarray(one_crack.colour(4)), Image.Exif()
    exif.get_ifd(0x8769)[0x9003] = "2025:06:03 10:00:00"
    wall.crop((0, 0, 460, 448)).save(pier / "=left.jpg", quality=95, exif=exif)
    wall.crop((180, 0, 640, 448)).save(pier / "more.jpg", quality=95)
    (pier / "cut.jpg").write_bytes((pier / "more.jpg").read_bytes()[:3000])
    (pier.parent / "sound.png").write_bytes(photo_bytes())
    (pier.parent / "clip.mov").write_bytes(b"a video")
    out = pier.parent / "results"
    done = run("analyze", pier.parent, "--mm-per-px", 0.105, "--element", "reinforced", "--out", out, "--json")

    lines = {line["input"].rpartition("/")[2]: line for line in map(json.loads, done.stdout.splitlines())}
    verdicts = {"sound.png": "sound", "=left.jpg": "defects", "cut.jpg": None, "more.jpg": "defects"}
    assert (done.returncode, {name: line.get("verdict") for name, line in lines.items()}) == (1, verdicts)
    assert [lines[name]["taken_at"] for name in ("=left.jpg", "more.jpg")] == ["2025-06-03T10:00:00", None]
    rows = rows_of((out / "defects.csv").read_bytes())
    (crack,) = [row for row in rows if row["kind"] == "crack"]
    assert (crack["structure"], crack["element"], crack["spot"]) == ("Mill Bridge", "Pier 3", "'=left.jpg, more.jpg")
    assert float(crack["length"]) < 0.8 * sum(
        lines[name]["cracks"][0]["length_mm"] for name in ("=left.jpg", "more.jpg")
    )
    assert "cut.jpg could not be analysed" in words_of((out / "report.pdf").read_bytes())
    assert not [path for path in out.iterdir() if path.is_dir()]


def test_a_finding_fails_the_command_only_if_asked_to(frames):
    done = run("analyze", frames / "A.png", "--fail-on", "defects")
    assert (done.returncode, "A.png" in done.stderr) == (3, True)


@pytest.mark.parametrize(
    ("level", "failing"),
    [("defects", "fair poor"), ("Review", "fair poor blurred"), ("cs3", "poor blurred coarse"), ("unusable", "")],
)
def test_what_may_be_as_bad_as_the_level_fails(level, failing):
    seen = {
        "sound": FRAME.seen(),
        "fair": FRAME.seen(FRAME.crack(width_mm=0.6)),
        "poor": FRAME.seen(FRAME.crack(width_mm=2)),
        "blurred": FRAME.seen(coverage=0.6),
        "coarse": FRAME.seen(detection_limit_mm=2),
    }
    gate = Gate.at(level, REINFORCED, load_table("aashto"))
    for name, observations in seen.items():
        gate.see(name, outcome(observations))
    assert gate.failed == failing.split()


def test_a_level_that_could_never_fail_is_refused():
    for level, grading, message in (("CS9", REINFORCED, "takes defects"), ("CS3", Grading(), "give --element")):
        with pytest.raises(InputError, match=message):
            Gate.at(level, grading, load_table("aashto"))
