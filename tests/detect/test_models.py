import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from rig.analysis.inputs import open_input
from rig.core import shipped
from rig.core.errors import InputError
from rig.core.kinds import Kind
from rig.detect.classify import OVERLAP_PX, classify
from rig.detect.encoding import CLASSES, TILE_PX, encode
from rig.detect.model import Model, Quantisation
from rig.detect.models import Models
from rig.detect.tiling import starts
from rig.simulator import features
from tests.helpers import crack, cracked, rng, stack_of


def test_field_report_18_scale_and_zero_point_are_used():
    assert Quantisation(scale=1 / 255, zero_point=-128).to_tensor(np.array([0, 1, 9.0])).tolist() == [-128, 127, 127]
    assert Quantisation(scale=1 / 256, zero_point=-128).from_tensor(np.int8([0])) == 0.5
    of_floats = Quantisation(scale=0, zero_point=0)
    assert of_floats.from_tensor(of_floats.to_tensor(np.array([0.25]))) == 0.25


def test_field_report_19_red_reaches_the_channel_that_the_model_calls_red(tmp_path):
    photo = np.full((TILE_PX, TILE_PX, 3), 128, np.uint8)
    photo[100:110, 100:110] = 255, 0, 0
    Image.fromarray(photo).save(tmp_path / "red.png")
    model, shown = Model(shipped.MODELS / "fusednet.tflite"), []
    run = model.raw
    model.raw = lambda codes: shown.append(codes) or run(codes)
    classify(model, open_input(tmp_path / "red.png"))
    assert dict(zip(model.manifest.channels, shown[0][105, 105], strict=True)) == {"red": 255, "green": 0, "blue": 0}


def test_field_report_20_eight_at_once_match_one_at_a_time(one_crack):
    model = Models()[Kind.MCNET]
    tiles = [
        encode(Kind.MCNET, one_crack.planes[:, 20 * step :, 50 * step :][:, :TILE_PX, :TILE_PX]) for step in range(8)
    ]
    alone = [model.logits(tile).tolist() for tile in tiles]
    with ThreadPoolExecutor(8) as pool:
        assert [logits.tolist() for logits in pool.map(model.logits, tiles * 4)] == alone * 4
    assert len(set(map(tuple, alone))) > 1


@pytest.mark.parametrize("kind", Kind)
def test_the_shipped_models_are_int8_throughout(kind):
    tensors = Interpreter(str(shipped.MODELS / f"{kind}.tflite")).get_tensor_details()
    assert {tensor["dtype"] for tensor in tensors} <= {np.int8, np.int32}


@pytest.mark.parametrize("kind", [Kind.MCNET, Kind.FUSEDNET])
@pytest.mark.parametrize(
    ("label", "scene"),
    [
        ("thin", cracked(crack(0.15))),
        ("thick", cracked(crack(0.9))),
        ("spalling", cracked(shapes=(features.spall(rng(), (12, 0), 16, 6),))),
        ("none", cracked()),
    ],
)
def test_each_class_is_told_apart(kind, label, scene):
    (chances,) = classify(Models()[kind], stack_of(scene, (TILE_PX, TILE_PX))).chances
    assert CLASSES[chances.argmax()] == label


def test_a_crack_along_a_tiles_border_is_not_lost():
    stack = stack_of(cracked(crack(0.2, heading=np.pi / 2)), (2 * TILE_PX, TILE_PX))
    assert classify(Models()[Kind.MCNET], stack).crack.max() > 0.9


@given(st.integers(1, 6000))
def test_tiles_cover_the_frame_and_overlap(size_px):
    places = starts(size_px, TILE_PX, OVERLAP_PX)
    assert (places[0], places[-1]) == (0, max(0, size_px - TILE_PX))
    assert np.diff(places).max(initial=0) <= TILE_PX - OVERLAP_PX


def test_a_damaged_or_mislabelled_model_is_refused(tmp_path):
    for suffix in (".tflite", ".json"):
        shutil.copy(shipped.MODELS / f"fusednet{suffix}", tmp_path / f"mcnet{suffix}")
    manifest = json.loads((tmp_path / "mcnet.json").read_text()) | {"kind": "mcnet", "channels": list("RDLUA")}
    (tmp_path / "mcnet.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="inputs and outputs of mcnet"):
        Model(tmp_path / "mcnet.tflite")
    (tmp_path / "mcnet.tflite").write_bytes(b"cut short")
    with pytest.raises(InputError, match="checksum"):
        Model(tmp_path / "mcnet.tflite")
