"""What reviewed scans teach."""

import errno
import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile

from rig.analysis.pipeline import findings_from
from rig.cli import dataset
from rig.core.errors import DiskFullError, InputError
from rig.core.kinds import Kind
from rig.core.observations import (
    SIGNS,
    BlindSpot,
    Flag,
    LookAlike,
    MeasuredCrack,
    MeasuredSign,
    MeasuredSpall,
    Observations,
    Unexplained,
)
from rig.core.places import Placed
from rig.core.review import Review
from rig.detect.encoding import TILE_PX
from rig.detect.tiling import corners
from rig.training.answers import answer_key
from rig.training.dense.samples import read_sample
from rig.training.examples import find_examples, find_scenes, write_example
from rig.training.labelling import Truth
from rig.training.synthesis import simulate_scene
from tests.helpers import grainy, rng, run, small_station

WIDTH_PX, HEIGHT_PX, MM_PER_PX = 896, 224, 0.1
LEFTS = [left for left, _ in corners(WIDTH_PX, HEIGHT_PX, TILE_PX, TILE_PX // 4)]
"""Of five tiles in a row. What the tests put in the photo lies in the first alone."""
LINE = (60, 10), (70, 110), (60, 210)
BOX = (30, 40), (120, 40), (120, 180), (30, 180)
FAR_STAIN = LookAlike(kind="stain", points=((820, 20), (820, 200)), reason="Flat.")


def measured(kind, /, **values):
    return kind(**{name: None for name, field in kind.model_fields.items() if field.is_required()} | values)


def line(width_mm=0.5, **more):
    sizes = {"width_mm": width_mm, "max_width_mm": width_mm, "width_uncertainty_mm": 0.03, "length_mm": 20}
    shape = {"points": LINE, "widths_px": (width_mm / MM_PER_PX,) * 3, "length_px": 200, "direction_deg": 90}
    return measured(MeasuredCrack, **sizes | shape | {"leaves_frame": False} | more)


def hollow(outline=BOX):
    return measured(MeasuredSpall, outline=outline, area_px=12600, leaves_frame=False)


def stain(kind="rust", outline=BOX):
    return measured(MeasuredSign, kind=kind, outline=outline, area_px=12600, leaves_frame=False)


def seen(**things):
    frame = {"width_px": WIDTH_PX, "height_px": HEIGHT_PX, "mm_per_px": MM_PER_PX, "coverage": 1}
    return Observations(**frame | {"signs_sought": SIGNS} | things)


class Lesson:
    """One stored photo, of which the rig is told what it saw. The stain far away is rejected, to make it reviewed."""

    def __init__(self, folder, records):
        self.data, self.out = folder / "data", folder / "set"
        self.records = records
        self.photo = grainy(HEIGHT_PX, WIDTH_PX)

    def scan(self, look_alikes=(), **things):
        cv2.imwrite(path := self.data / "photo.png", self.photo)
        self.id = self.records.create(Placed(), started_at=datetime.now(UTC), given_mm_per_px=MM_PER_PX).id
        frame = self.records.scans.folder(self.id).adopt(None, path, path.name)
        self.records.update(self.id, captured=True, frames=(frame,))
        self.records.conclude(self.id, seen(look_alikes=(*look_alikes, FAR_STAIN), **things))
        return self.say("reject", defect=f"L{len(look_alikes) + 1}")

    def say(self, decision, **words):
        self.records.review(self.id, Review(decision=decision, **words))
        return self

    def labels(self):
        """Of each tile from left to right, joined by + if it has several."""
        dataset.scans(self.out, self.data)
        found = (self.out.glob(f"*/{self.id}-{number}.jpg") for number in range(len(LEFTS)))
        return ["+".join(path.parent.name for path in paths) or None for paths in found]

    def mask(self, name):
        """Of the first scene, as red, green and blue planes."""
        return np.moveaxis(cv2.imread(self.out / f"scenes/{self.id}-0/{name}.png")[..., ::-1], -1, 0)

    def truth(self):
        return json.loads((self.out / f"scenes/{self.id}-0/truth.json").read_text())


@pytest.fixture
def lesson(tmp_path):
    with small_station(tmp_path / "data", size=(64, 64)) as (station, _):
        yield Lesson(tmp_path, station.records)


def test_a_tiles_label():
    across, scrap = np.array([(0.0, 100), (300, 100)]), np.array([(0.0, 20), (20, 0)])
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])

    def label(cracks=(), spalls=()):
        return Truth(0.105, list(cracks), list(spalls)).label(0, 0)

    assert [label([(across, width)]) for width in (0.2, 0.3, None)] == ["thin", "thick", "crack"]
    assert [label(), label([(scrap, 1)]), label(spalls=[30 * square]), label([(across, 1)], [80 * square])] == [
        "none",
        None,
        None,
        "spalling",
    ]


UNJUDGED = {
    "crack": {"cracks": [line()]},
    "flat line": {"cracks": [line(relief=False)]},
    "spall": {"spalls": [hollow()]},
    "look-alike": {"look_alikes": [LookAlike(kind="joint", points=LINE, reason="Straight.")]},
    "gap": {"unexplained": [Unexplained(kind="gap", outline=BOX, reason="Pale.")]},
    "suspect": {"unexplained": [Unexplained(kind="suspect", outline=BOX, reason="Suspected.")]},
    "flag": {"flags": [Flag(box=(0, 0, 150, 224), label="spalling", probability=1, confirmed=True)]},
    "blind spot": {"blind_spots": [BlindSpot(reason="Blurred.", share=0.05, outlines=(BOX,))]},
}


@pytest.mark.parametrize("kind", UNJUDGED)
def test_what_nobody_judged_or_could_see_is_left_out(lesson, kind):
    assert lesson.scan(**UNJUDGED[kind]).labels() == [None, "none", "none", "none", "none"]
    assert lesson.mask("unsure")[:, 110, 70].all()
    assert not lesson.mask("unsure")[:, :, 200:].any()
    assert not lesson.mask("defects").any()


def test_the_inside_of_an_unjudged_spall_is_left_out(lesson):
    assert lesson.scan(spalls=[hollow(((0, -99), (620, -99), (620, 399), (0, 399)))]).labels() == [None] * 4 + ["none"]


def test_a_blur_that_the_record_does_not_know_of_is_left_out(lesson):
    lesson.photo[:, :250] = cv2.GaussianBlur(lesson.photo, (0, 0), 6)[:, :250]
    labels = lesson.scan().labels()
    assert (labels[0], labels[-1]) == (None, "none")


@pytest.mark.parametrize("kind", ["crack", "spall", "exposed rebar", "rust", "efflorescence", "hollow sound"])
def test_nothing_is_sound_beside_a_defect_of_unknown_extent(lesson, kind):
    assert lesson.scan().say("add", kind=kind, points=[(70, 110)]).labels() == [None] * 5


def test_a_confirmed_suspect_has_no_known_extent_until_it_is_traced(lesson):
    assert lesson.scan(**UNJUDGED["suspect"]).say("confirm", defect="Q1").labels() == [None] * 5
    assert lesson.say("add", kind="crack", points=LINE).labels() == ["crack"] + ["none"] * 4
    assert lesson.say("confirm", defect="Q1", kind="spall").labels() == [None] * 5


def test_a_size_bounds_a_defect_that_was_only_pointed_at(lesson):
    assert lesson.scan().say("add", kind="spall", points=[(70, 110)], across_mm=5).labels() == [None] + ["none"] * 4


def test_the_opening_of_a_gaping_crack_is_not_sound(lesson):
    labels = lesson.scan(cracks=[line(widths_px=(5, 300, 5))]).say("confirm", defect="C1").labels()
    assert labels == ["thick", None, "none", "none", "none"]


def test_a_width_that_may_be_either_is_taught_as_neither_thin_nor_thick(lesson):
    assert lesson.scan(cracks=[line(0.29)]).say("confirm", defect="C1").labels()[0] == "crack"
    assert lesson.say("confirm", defect="C1", width_mm=0.2).labels()[0] == "thin"


def test_a_confirmed_defect_that_is_not_found_again_is_still_taught(lesson):
    lesson.scan(cracks=[line()]).say("confirm", defect="C1").records.conclude(lesson.id, seen())
    assert lesson.labels() == ["thick"] + ["none"] * 4


def test_each_run_gives_a_tile_the_one_label_that_stands(lesson):
    assert lesson.scan(spalls=[hollow()]).say("reject", defect="S1").labels()[0] == "none"
    assert lesson.say("confirm", defect="S1").labels()[0] == "spalling"
    assert lesson.say("add", kind="crack", points=[(500, 100)]).labels() == [None] * 5
    assert not list(lesson.out.glob("*/*.png"))
    assert lesson.say("reject", defect="A1").labels() == ["spalling"] + ["none"] * 4


@pytest.mark.parametrize("fate", ["unusable", "trashed", "damaged"])
def test_a_scan_that_is_no_longer_fit_leaves_the_set_and_the_others_stay(lesson, fate):
    first, _ = lesson.scan().id, lesson.scan().labels()
    if fate == "unusable":
        lesson.records.conclude(first, seen(fault="The rig moved."))
    elif fate == "trashed":
        lesson.records.delete(first)
    if fate == "damaged":
        (lesson.data / f"scans/{first}/frames/picture.png").write_bytes(b"")
        with pytest.raises(InputError, match=f"{first} is missing or damaged"):
            lesson.labels()
    else:
        lesson.labels()
    assert {path.name.rpartition("-")[0] for path in lesson.out.glob("*/*")} == {lesson.id}


def test_signs_and_look_alikes_are_kept_as_the_simulator_keeps_them(lesson, tmp_path):
    joint = LookAlike(kind="joint", points=((250, 0), (250, 220)), reason="Straight.")
    lesson.scan(look_alikes=[joint], spalls=[hollow()]).say("confirm", defect="S1").say("reject", defect="L1")
    lesson.say("add", kind="exposed rebar", points=[(60, 50), (60, 170), (80, 170), (80, 50)][::-1])
    lesson.say("add", kind="efflorescence", points=[(400, 20), (430, 20), (430, 60), (400, 60)])
    assert lesson.labels() == ["spalling", None, None, "none", "none"]
    signs = lesson.mask("signs") > 0
    assert [signs[:, y, x].tolist() for x, y in ((70, 110), (100, 110), (415, 40))] == [[1, 0, 0], [0, 0, 0], [0, 0, 1]]
    assert lesson.mask("defects")[1, 110, 100]
    assert [strip["kind"] for strip in lesson.truth()["strips"]] == ["joint"]

    simulate_scene(tmp_path / "simulated", 0, 0, None)
    simulated = tmp_path / "simulated/scenes/sim0x0"
    assert lesson.truth().keys() == json.loads((simulated / "truth.json").read_text()).keys()
    own = {path.name for path in (lesson.out / f"scenes/{lesson.id}-0").iterdir()}
    assert own - {path.name for path in simulated.iterdir()} == {"unsure.png"}


def test_a_look_alike_that_people_call_a_crack_is_taught_as_one(lesson):
    assert lesson.scan(**UNJUDGED["look-alike"]).say("confirm", defect="L1").labels()[0] == "crack"
    assert lesson.mask("defects")[0, 110, 70]
    assert lesson.mask("unsure")[:, 110, 80].tolist() == [0, 0, 255]  # Nobody measured its opening.
    assert lesson.truth()["strips"] == []


def test_a_confirmed_cracks_opening_is_drawn_at_its_width(lesson):
    lesson.scan(cracks=[line(0.5)]).say("confirm", defect="C1").labels()
    assert lesson.mask("defects")[2, 60].sum() / 255 * MM_PER_PX == pytest.approx(0.5, abs=0.03)


def test_a_failed_write_names_its_cause_and_remedy(lesson):
    lesson.scan().out.mkdir()
    (lesson.out / "none").write_text("In the way.")
    with pytest.raises(InputError, match=r"Cannot write .*none.*: .*\. Give an --out"):
        lesson.labels()


def test_a_full_disk_leaves_no_part_of_a_tile(tmp_path, monkeypatch):
    def fill_up(path, content):
        path.write_text("Half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(DiskFullError, match=r"No space left on device\. Free some space"):
        write_example(tmp_path, "none", "wall-1", np.zeros((8, 8, 3), np.uint8))
    assert not list(tmp_path.glob("*/*"))


def test_a_stored_scan_becomes_a_tile_whose_mask_is_mirrored_with_it(tmp_path):
    data = shutil.copytree(Path(__file__).parents[1] / "stored/format-1", tmp_path / "data")
    assert "1 thick" in run("dataset", "scans", "--data", data, "--out", tmp_path / "set").stdout
    (example,) = find_examples(tmp_path / "set")
    assert tifffile.imread(example.path).shape == (224, 224, 5)
    lines, light = example.mask()[0] > 0, example.planes()[4]
    for rows in (np.s_[:128], np.s_[128:]):  # The frame is 128 px high.
        assert light[rows][lines[rows]].mean() < 0.7 * light.mean()


def test_errors_are_counted_only_against_what_people_said(lesson):
    def errors(**things):
        return answer_key(lesson.records.get(lesson.id)).errors(findings_from(seen(**things)))

    lesson.scan(cracks=[line()])
    assert (errors(), errors(cracks=[line()])) == (0, 0)
    lesson.say("confirm", defect="C1")
    assert (errors(), errors(cracks=[line()])) == (1, 0)
    lesson.say("reject", defect="C1")
    assert (errors(), errors(cracks=[line()]), errors(**UNJUDGED["gap"])) == (0, 1, 1)
    lesson.say("add", kind="exposed rebar", points=[(500, 100)])
    assert (errors(), errors(spalls=[hollow()]), errors(signs=[stain("exposed rebar")])) == (1, 1, 0)


def test_signs_that_the_rig_did_not_look_for_are_not_taught_as_absent(lesson):
    lesson.scan(signs_sought=()).labels()
    assert read_sample(Kind.AREANET, find_scenes(lesson.out)[0], rng()).unsure[2:].all()
    assert answer_key(lesson.records.get(lesson.id)).errors(findings_from(seen(signs=[stain()]))) == 0


def test_a_sign_is_an_error_where_people_rejected_it(lesson):
    key = answer_key(lesson.scan(signs=[stain()]).say("reject", defect="G1").records.get(lesson.id))
    assert [key.errors(findings_from(seen(signs=signs))) for signs in ([], [stain()])] == [0, 1]


@pytest.mark.parametrize(
    ("words", "taught"),
    [
        ({"decision": "confirm"}, [None, 1, None]),
        ({"decision": "confirm", "kind": "efflorescence"}, [None, None, 1]),
        ({"decision": "reject"}, [0, 0, 0]),
        (None, [None] * 3),
    ],
)
def test_a_sign_of_the_rigs_is_taught_only_as_people_judged_it(lesson, words, taught):
    lesson.scan(signs=[stain()])
    if words:
        lesson.say(defect="G1", **words)
    lesson.labels()
    sample = read_sample(Kind.AREANET, find_scenes(lesson.out)[0], rng())
    marked, unsure = sample.marked[2:, 110, 70], sample.unsure[2:, 110, 70]
    assert [None if doubt and not mark else mark for mark, doubt in zip(marked, unsure, strict=True)] == taught
