"""One training run: fit, quantise, check, and write the model with its manifest."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import nn

from rig.core.arrays import U8
from rig.core.kinds import Kind
from rig.detect.encoding import CLASSES, INPUT_PX
from rig.detect.model import Model, describe
from rig.training.augment import present
from rig.training.examples import LABELS, Example
from rig.training.fit import as_batch, fit
from rig.training.quantise import quantise
from rig.training.recipe import Pool, Recipe

CALIBRATION_TILES = 96


def train(recipe: Recipe, out: Path, report: Callable[[int, float], None]) -> Model:
    """Writes `KIND.tflite`, its manifest `KIND.json`, and `KIND.safetensors` for later fine-tuning."""
    pool, kind = Pool(recipe.sets), recipe.kind
    out.mkdir(parents=True, exist_ok=True)
    network = fit(recipe, pool, out / f"{kind}.checkpoint", report)
    weights = {name: tensor.contiguous() for name, tensor in network.state_dict().items()}
    halved = {name: tensor.half() if tensor.dim() > 1 else tensor for name, tensor in weights.items()}
    save_file(halved, out / f"{kind}.safetensors")

    path = out / f"{kind}.tflite"
    with redirect_stdout(sys.stderr):  # The converter narrates every step.
        content = quantise(network, kind, _calibration_inputs(kind, pool))
    path.write_bytes(content)
    notes = recipe.model_dump(mode="json", exclude={"kind", "sets", "start_from"})
    notes["sets"] = {folder.name: share for folder, share in recipe.sets.items()}
    path.with_suffix(".json").write_text(describe(content, kind, notes).model_dump_json(indent=2) + "\n")
    if kind is not Kind.SCOUT:
        model = Model(path)
        notes["held_back"] = {
            folder.name: _recalls(network, model, some) for folder, some in pool.held_back.items() if some
        }
        path.with_suffix(".json").write_text(describe(content, kind, notes).model_dump_json(indent=2) + "\n")
    return Model(path)


def _calibration_inputs(kind: Kind, pool: Pool) -> list[U8]:
    tiles = [present(kind, example)[0] for example in pool.draw(np.random.default_rng(0), CALIBRATION_TILES)]
    across = INPUT_PX[kind] // len(tiles[0])
    blocks = np.reshape(tiles, (-1, across, across, *tiles[0].shape))
    return [np.concatenate(np.concatenate(block, axis=1), axis=1) for block in blocks]


def _recalls(network: nn.Module, model: Model, examples: list[Example]) -> dict[str, float]:
    """Mean recall over the labels, in float and in int8."""
    right: dict[str, list[tuple[bool, ...]]] = {}
    for example in examples[:: -(-len(examples) // 800)]:
        tile = present(model.manifest.kind, example)[0]
        with torch.no_grad():
            answers = network(as_batch([tile]))[0].numpy(), model.logits(tile)
        right.setdefault(example.label, []).append(
            tuple(CLASSES[each.argmax()] in LABELS[example.label] for each in answers)
        )
    in_float, in_int8 = np.mean([np.mean(rows, axis=0) for rows in right.values()], axis=0).round(4).tolist()
    return {"tiles": sum(map(len, right.values())), "float": in_float, "int8": in_int8}
