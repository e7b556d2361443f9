"""The parts of the teaching loop that need no torch."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tifffile

from rig.core import shipped
from rig.core.errors import InputError
from rig.core.kinds import Kind
from rig.station.registry import Registry
from rig.training.examples import find_examples
from rig.training.labelling import Truth
from tests.helpers import records, run, save_frames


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


def test_reviewed_scans_become_tiles_and_a_test(tmp_path):
    data = shutil.copytree(Path(__file__).parents[1] / "stored/format-1", tmp_path / "data")
    assert "1 thick" in run("dataset", "scans", "--data", data, "--out", tmp_path / "set").stdout
    (example,) = find_examples(tmp_path / "set")
    assert tifffile.imread(example.path).shape == (224, 224, 5)
    assert example.mask()[0].any()

    first = min((data / "scans").iterdir())
    fifth = first.rename(first.with_name(first.name.replace("000001", "000005")))
    record = (fifth / "scan.json").read_text().replace("000001-", "000005-")
    (fifth / "scan.json").write_text(record.replace('"decision":"confirm"', '"decision":"reject"'))
    assert records("model", "compare", shipped.MODELS, "--data", data) == [
        {"scans": 1, "errors": {"active": 1, "candidate": 1}}
    ]


def test_labelled_folders_of_frames_become_five_channel_tiles(one_crack, tmp_path):
    save_frames(
        replace(one_crack, colour=lambda light: one_crack.colour(light)[100:356, 200:456]),
        tmp_path / "mine/Thick/slab-1",
    )
    run("dataset", "tiles", tmp_path / "mine", "--out", tmp_path / "set")
    (example,) = find_examples(tmp_path / "set")
    assert (example.label, example.scene, example.planes().shape) == ("thick", "slab", (5, 224, 224))


def test_a_bad_model_is_refused_and_a_good_one_can_be_rolled_back(tmp_path):
    registry, candidate = (
        Registry(tmp_path / "models"),
        shutil.copytree(shipped.MODELS, tmp_path / "new") / "mcnet.tflite",
    )
    active = registry.activate(candidate).path
    candidate.write_bytes(candidate.read_bytes()[:-1])
    with pytest.raises(InputError, match="checksum"):
        registry.activate(candidate)
    assert registry.active()[Kind.MCNET].path == active
    assert registry.roll_back(Kind.MCNET).path.parent == shipped.MODELS
