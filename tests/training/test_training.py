"""`make test-train` runs these, in the environment that has the `train` extra."""

import json
import shutil

import numpy as np
import pytest

from rig.core import shipped
from rig.core.kinds import Kind
from rig.detect.model import Model
from rig.training.examples import find_examples
from rig.training.recipe import Pool, Recipe
from rig.training.sections.rays import lit_sections
from tests.helpers import records, run

torch = pytest.importorskip("torch", reason="Training is tested by `make test-train`.")


@pytest.fixture(scope="module")
def tiles(tmp_path_factory):
    folder = tmp_path_factory.mktemp("set")
    assert "none" in run("dataset", "simulate", "--out", folder, "--scenes", 60, "--other-scales", 0).stdout
    return folder


@pytest.mark.parametrize("kind", [Kind.MCNET, Kind.AREANET])
def test_a_model_is_trained_quantised_and_run(tiles, frames, tmp_path, kind):
    done = run("train", kind, tiles, "--out", tmp_path / "new", "--tiles", 16, "--batch", 8, "--learning-rate", 1e-5)
    assert done.returncode == 0, done.stderr[-2000:]
    digest = Model(tmp_path / "new" / f"{kind}.tflite").manifest.sha256
    run("model", "activate", tmp_path / "new", "--data", tmp_path)
    (record,) = records("analyze", frames, "--data", tmp_path)
    assert record["models"][kind] == digest != Model(shipped.MODELS / f"{kind}.tflite").manifest.sha256
    assert len(record["cracks"]) == 1


def test_a_stopped_run_goes_on_to_the_same_weights(tiles, tmp_path, monkeypatch):
    from rig.training import fit

    def stop_halfway(shown, loss):
        if shown == 12:
            raise KeyboardInterrupt

    monkeypatch.setattr(fit, "CHECKPOINT_STEPS", 2)
    recipe = Recipe(kind="scout", sets={tiles: 1}, tiles=24, batch=4, learning_rate=0.003)
    whole = fit.fit(recipe, Pool(recipe), tmp_path / "whole", lambda shown, loss: None)
    with pytest.raises(KeyboardInterrupt):
        fit.fit(recipe, Pool(recipe), tmp_path / "broken", stop_halfway)
    shown = []
    resumed = fit.fit(recipe, Pool(recipe), tmp_path / "broken", lambda count, loss: shown.append(count))
    assert shown == [12, 16, 20, 24]
    assert all(map(torch.equal, whole.parameters(), resumed.parameters()))


def test_the_stem_grows_as_the_paper_says():
    from rig.training.networks import STEM, MobileNet

    three, five = MobileNet(3, 4), MobileNet(5, 4)
    five.adopt(three.state_dict())
    old, new = three.state_dict()[STEM], five.state_dict()[STEM]
    assert (old.numel(), new.numel()) == (864, 1440)
    assert torch.equal(new, torch.cat([old, *[old.mean(1, keepdim=True)] * 2], 1))


def test_weights_of_format_1_go_to_the_layers_that_they_were_trained_in():
    from rig.training.networks import MobileNet

    def unit(name, convolution="0", norm="1"):
        return [f"{name}.{convolution}", f"{name}.{norm}"]

    old_layers = unit("base.0")
    for block in range(1, 18):
        old_layers += [layer for part in range(2 if block == 1 else 3) for layer in unit(f"base.{block}.layers.{part}")]
    old_layers += [*unit("base.18"), "head.2", "head.4", "head.6"]
    trained, fresh = MobileNet(5, 4), MobileNet(5, 4)
    layers = [layer for layer in trained.modules() if list(layer.parameters(recurse=False))]
    stored = {}
    for name, layer in zip(old_layers, layers, strict=True):
        stored |= layer.state_dict(prefix=f"{name}.")
    fresh.adopt(dict(sorted(stored.items())))
    assert all(map(torch.equal, trained.parameters(), fresh.parameters()))


@pytest.mark.parametrize("kind", [Kind.SCOUT, Kind.LINENET])
def test_a_shipped_dense_network_goes_on_from_its_own_weights(tiles, tmp_path, kind):
    from rig.training.fit import fit

    losses = []
    for start_from in (None, shipped.MODELS / f"{kind}.safetensors"):
        recipe = Recipe(kind=kind, sets={tiles: 1}, tiles=8, batch=8, learning_rate=1e-5, start_from=start_from)
        fit(recipe, Pool(recipe), tmp_path / str(len(losses)), lambda shown, loss: losses.append(loss))
    assert losses[1] < losses[0]


def test_the_figures_by_hand():
    from rig.training.protocol import figures

    truth, answers = np.repeat([1, 1, 0, 0], [6, 2, 1, 3]), np.repeat([1, 0, 1, 0], [6, 2, 1, 3])
    by_hand = {
        "accuracy": 9 / 12,
        "precision": 6 / 7,
        "recall": 6 / 8,
        "f1": 12 / 15,
        "mcc": 16 / np.sqrt(7 * 8 * 4 * 5),
    }
    assert figures(truth, answers, binary=True) == pytest.approx(by_hand)


def test_the_papers_protocol_learns_on_two_lights(tiles, tmp_path):
    for example in find_examples(tiles):
        if example.label in ("thick", "none"):
            (tmp_path / example.label).mkdir(exist_ok=True)
            shutil.copy(example.path, tmp_path / example.label)
    done = run("study", tmp_path, "--model", "RD", "--binary", "--by-scene", "--epochs", 20, "--json")
    assert json.loads(done.stdout)["accuracy"] > 60, done.stderr


def test_the_section_model_is_rebuilt_and_goes_on_from_its_checkpoint(tmp_path, monkeypatch):
    from rig.measure import section_model
    from rig.training.sections import fit as fitting

    monkeypatch.setattr(fitting, "ROUND", 12 * fitting.BATCH)
    lit, losses, out = lit_sections(np.random.default_rng(0), 300), {}, tmp_path / "sections.npz"
    for rounds in (2, 4):
        fitting.fit(lit, rounds, out, lambda done, loss: losses.setdefault(done, []).append(loss))
    assert [len(each) for each in losses.values()] == [1] * 4
    assert losses[4] < losses[1]
    shapes = [[layer.shape for layer in np.load(path).values()] for path in (out, section_model.WEIGHTS)]
    assert shapes[0] == shapes[1]


def test_evening_out_the_channels_changes_no_answer():
    from rig.training.fit import build
    from rig.training.recipe import Recipe

    weights = shipped.MODELS / "linenet.safetensors"
    network = build(Recipe(kind=Kind.LINENET, sets={}, tiles=1, learning_rate=1, start_from=weights)).eval()
    inputs = torch.randn(2, 3, 64, 64, generator=torch.Generator().manual_seed(0))
    before, gains = network(inputs), network.up[0][1].weight.clone()
    network.even_out(inputs)
    assert torch.allclose(network(inputs), before, atol=1e-3)
    assert not torch.allclose(network.up[0][1].weight, gains)
