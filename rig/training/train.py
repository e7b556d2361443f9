"""One training run: fit, quantise, check, and write the model with its manifest."""

import math
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import nn
from torch.nn import functional

from rig.core.arrays import U8, Array
from rig.core.kinds import Kind
from rig.detect.encoding import CELL_PX, CLASSES, INPUT_PX
from rig.detect.model import Model, describe
from rig.training.augment import present
from rig.training.dense.lessons import lesson
from rig.training.examples import LABELS, Example
from rig.training.fit import as_batch, fit, lessons
from rig.training.quantise import quantise
from rig.training.recipe import Pool, Recipe

CALIBRATION_TILES = 96
CHECKED_VIEWS = 100


def train(recipe: Recipe, out: Path, report: Callable[[int, float], None]) -> Model:
    """Writes `KIND.tflite`, its manifest `KIND.json`, and `KIND.safetensors` for later fine-tuning."""
    pool, kind = Pool(recipe), recipe.kind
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
    model, check = Model(path), _overlaps if kind.is_dense else _recalls
    notes["held_back"] = {folder.name: check(network, model, some) for folder, some in pool.held_back.items() if some}
    path.with_suffix(".json").write_text(describe(content, kind, notes).model_dump_json(indent=2) + "\n")
    return Model(path)


def _calibration_inputs(kind: Kind, pool: Pool) -> list[U8]:
    random = np.random.default_rng(0)
    tiles = [tile for tile, _ in lessons(kind, pool, pool.draw(random, CALIBRATION_TILES), random)]
    count = math.ceil(INPUT_PX[kind] / len(tiles[0])) ** 2
    return [_side_by_side(tiles[first : first + count], INPUT_PX[kind]) for first in range(0, len(tiles), count)]


def _side_by_side(squares: Sequence[Array], side: int) -> Array:
    """A dense network's input is larger than the views that it learns from."""
    across = math.isqrt(len(squares))
    return np.vstack([np.hstack(squares[row * across :][:across]) for row in range(across)])[:side, :side]


def _overlaps(network: nn.Module, model: Model, examples: list[Example]) -> dict[str, float]:
    """How far the maps' cells agree with the targets, as Dice's coefficient, in float and in int8."""
    kind, random = model.manifest.kind, np.random.default_rng(0)
    shared, both = np.zeros(2), np.zeros(2)
    for first in range(0, CHECKED_VIEWS, 4):
        some = [examples[index % len(examples)] for index in range(first, first + 4)]
        views, targets = zip(*(lesson(kind, each, lambda: examples[0], random) for each in some), strict=True)
        block = _side_by_side(views, INPUT_PX[kind])
        wanted = _side_by_side([np.moveaxis(each, 0, -1) for each in targets], INPUT_PX[kind] // CELL_PX)
        with torch.no_grad():
            answers = network(as_batch([block]))[0], torch.from_numpy(model.logits(block)).permute(2, 0, 1)
        for index, logits in enumerate(answers):
            marked = (functional.pixel_shuffle(logits, 2).permute(1, 2, 0).numpy() > 0) & (wanted >= 0)
            shared[index] += (marked & (wanted > 1 / 2)).sum()
            both[index] += marked.sum() + (wanted > 1 / 2).sum()
    in_float, in_int8 = (2 * shared / both.clip(1)).round(4).tolist()
    return {"tiles": min(CHECKED_VIEWS, len(examples)), "float": in_float, "int8": in_int8}


def _recalls(network: nn.Module, model: Model, examples: list[Example]) -> dict[str, float]:
    """Mean recall over the labels, in float and in int8."""
    right: dict[str, list[tuple[bool, ...]]] = {}
    for example in examples[:: -(-len(examples) // 800)]:
        tile = present(model.manifest.kind, example)
        with torch.no_grad():
            answers = network(as_batch([tile]))[0].numpy(), model.logits(tile)
        right.setdefault(example.label, []).append(
            tuple(CLASSES[each.argmax()] in LABELS[example.label] for each in answers)
        )
    in_float, in_int8 = np.mean([np.mean(rows, axis=0) for rows in right.values()], axis=0).round(4).tolist()
    return {"tiles": sum(map(len, right.values())), "float": in_float, "int8": in_int8}
