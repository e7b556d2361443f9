"""Fitting a network to a recipe, with checkpoints from which a stopped run goes on."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from safetensors.torch import load_file
from torch import Tensor, nn

from rig.core.arrays import U8, Floats
from rig.core.errors import InputError
from rig.core.kinds import Kind
from rig.detect.encoding import CHANNELS, CLASSES, OUTPUTS, as_numbers
from rig.training.augment import present
from rig.training.dense.lessons import lesson
from rig.training.dense.loss import loss as dense_loss
from rig.training.dense.networks import ColourNet, Scout
from rig.training.examples import LABELS, Example
from rig.training.networks import MobileNet
from rig.training.recipe import Pool, Recipe

CHECKPOINT_STEPS = 50
STEADY_TILES = 500
"""Batch normalisation remembers about so many tiles. Fewer would not be a fair sample of all the sets."""


def build(recipe: Recipe) -> nn.Module:
    torch.manual_seed(recipe.seed)
    weights = load_file(recipe.start_from) if recipe.start_from else None
    if recipe.kind.is_dense:
        maps = len(OUTPUTS[recipe.kind])
        dense = Scout() if recipe.kind is Kind.SCOUT else ColourNet(maps, pretrained=not weights)
        if weights:
            dense.load_state_dict(weights)
        return dense
    classifier = MobileNet(len(CHANNELS[recipe.kind]), len(CLASSES))
    if weights:
        classifier.adopt(weights)
    else:
        classifier.adopt_imagenet()
    return classifier


def lessons(kind: Kind, pool: Pool, examples: list[Example], random: Generator) -> list[tuple[U8, Floats]]:
    """For each example, the encoded input and what the network should answer."""
    if kind.is_dense:
        return [lesson(kind, each, lambda: pool.draw(random, 1)[0], random) for each in examples]
    allowed = [np.array([name in LABELS[each.label] for name in CLASSES], np.float32) for each in examples]
    return [(present(kind, each, random), classes) for each, classes in zip(examples, allowed, strict=True)]


def bfloat16() -> torch.autocast:
    """Only where the processor has it: elsewhere it is emulated, and slower."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())


def as_batch(tiles: Sequence[U8]) -> Tensor:
    """Batch x channels x height x width, laid out channels last, as the CPU kernels like it."""
    return torch.from_numpy(as_numbers(np.stack(tiles))).permute(0, 3, 1, 2)


def fit(recipe: Recipe, pool: Pool, checkpoint: Path, report: Callable[[int, float], None]) -> nn.Module:
    """`report` gets the number of tiles shown so far and the last loss."""
    network = build(recipe).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    steps, done = math.ceil(recipe.tiles / recipe.batch), 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        if saved["recipe"] != recipe.model_dump_json():
            raise InputError(f"{checkpoint} is from a run with other options. Repeat those, or use another --out.")
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]

    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = min(0.1, recipe.batch / STEADY_TILES)
    network.train()
    for step in range(done, steps):
        # Seeded by step, so that a resumed run sees what an unbroken one would.
        random = np.random.default_rng([recipe.seed, step])
        inputs, answers = zip(*lessons(recipe.kind, pool, pool.draw(random, recipe.batch), random), strict=True)
        with bfloat16():
            logits = network(as_batch(inputs))
        loss = _loss(recipe.kind, logits.float(), torch.from_numpy(np.stack(answers)))

        warm_up, decay = min(1, (step + 1) / (0.04 * steps)), min(1, 1.4 * (1 - step / steps))
        optimiser.param_groups[0]["lr"] = recipe.learning_rate * warm_up * decay
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 3)
        optimiser.step()

        if (step + 1) % CHECKPOINT_STEPS == 0 or step + 1 == steps:
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            partial = checkpoint.with_suffix(".partial")
            torch.save(state | {"done": step + 1, "recipe": recipe.model_dump_json()}, partial)
            partial.replace(checkpoint)
        report((step + 1) * recipe.batch, loss.item())
    trained: nn.Module = network.eval()
    return trained


def _loss(kind: Kind, logits: Tensor, answers: Tensor) -> Tensor:
    return dense_loss(logits, answers, OUTPUTS[kind]) if kind.is_dense else _class_loss(logits, answers)


def _class_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """Cross-entropy of the allowed classes together, with a floor that caps the pull of a wrong label."""
    right = (logits.softmax(1) * allowed).sum(1)
    # The small square keeps logits in a range that 8 bits resolve.
    return -torch.log(0.01 + 0.99 * right).mean() + 1e-3 * logits.square().mean()
