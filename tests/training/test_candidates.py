"""Comparing a new model with the active one, activating it, and rolling it back."""

import shutil

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

from rig.cli import dataset
from rig.core import shipped
from rig.core.errors import InputError
from rig.core.kinds import Kind
from rig.detect.model import describe
from rig.system.registry import Registry
from tests.helpers import crack, cracked, records, small_station


def blind_scout(folder):
    """The shipped one, with its last layer's bias so low that it marks nothing."""
    content = (shipped.MODELS / "scout.tflite").read_bytes()
    interpreter = Interpreter(model_content=content)
    shape = interpreter.get_output_details()[0]["shape"][-1:].tolist()
    tensors = interpreter.get_tensor_details()
    (bias,) = (each["index"] for each in tensors if each["dtype"] == np.int32 and each["shape"].tolist() == shape)
    content = content.replace(interpreter.get_tensor(bias).tobytes(), np.full(shape, -(2**24), np.int32).tobytes())
    folder.mkdir()
    (folder / "scout.tflite").write_bytes(content)
    (folder / "scout.json").write_text(describe(content, Kind.SCOUT, {}).model_dump_json())
    return folder


def test_comparing_shows_that_a_blind_candidate_is_worse(tmp_path):
    data = tmp_path / "data"
    with small_station(data, cracked(crack(0.1))) as (station, api):
        for _ in range(4):
            station.records.scans.new_id()
        fifth = api.post("/scans?wait=true").json()["id"]
        api.post(f"/scans/{fifth}/reviews", json={"decision": "confirm", "defect": "C1"}).raise_for_status()
    assert records("model", "compare", blind_scout(tmp_path / "new"), "--data", data) == [
        {"scans": 1, "errors": {"active": 0, "candidate": 1}}
    ]
    with pytest.raises(InputError, match="no usable reviewed scans"):  # What is held back is never taught.
        dataset.scans(tmp_path / "set", data)


def test_a_bad_model_is_refused_and_a_good_one_can_be_rolled_back(tmp_path):
    registry, candidate = (
        Registry(tmp_path / "models"),
        shutil.copytree(shipped.MODELS, tmp_path / "new") / "mcnet.tflite",
    )
    active = registry.activate([candidate])[0].path
    candidate.write_bytes(candidate.read_bytes()[:-1])
    with pytest.raises(InputError, match="checksum"):
        registry.activate([candidate])
    assert registry.active()[Kind.MCNET].path == active
    assert registry.roll_back(Kind.MCNET).path.parent == shipped.MODELS
