"""Fitting a network to a recipe, with checkpoints from which a stopped run goes on."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from rig.core.arrays import U8, Floats
from rig.core.errors import InputError
from rig.core.kinds import Kind
from rig.detect.encoding import CHANNELS, CLASSES, as_numbers
from rig.training import scout
from rig.training.augment import SCOUT_TILE_PX, present
from rig.training.examples import LABELS
from rig.training.networks import MobileNet
from rig.training.recipe import Pool, Recipe

CHECKPOINT_STEPS = 50


def build(recipe: Recipe) -> nn.Module:
    torch.manual_seed(recipe.seed)
    weights = load_file(recipe.start_from) if recipe.start_from else None
    if recipe.kind is Kind.SCOUT:
        dense = scout.Scout()
        if weights:
            dense.load_state_dict(weights)
        return dense
    classifier = MobileNet(len(CHANNELS[recipe.kind]), len(CLASSES))
    if weights:
        classifier.adopt(weights)
    else:
        classifier.adopt_imagenet()
    return classifier


def bfloat16() -> torch.autocast:
    """Only where the processor has it: elsewhere it is emulated, and slower."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())


def as_batch(tiles: list[U8]) -> Tensor:
    """Batch x channels x height x width, laid out channels last, as the CPU kernels like it."""
    return torch.from_numpy(as_numbers(np.stack(tiles))).permute(0, 3, 1, 2)


def fit(recipe: Recipe, pool: Pool, checkpoint: Path, report: Callable[[int, float], None]) -> nn.Module:
    """`report` gets the number of tiles shown so far and the last loss."""
    network = build(recipe).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    steps, done = math.ceil(recipe.tiles / recipe.batch), 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        if saved["recipe"] != recipe.model_dump_json():
            raise InputError(f"{checkpoint} is from a run with other options. Repeat those, or use another --out.")
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]

    network.train()
    for step in range(done, steps):
        # Seeded by step, so that a resumed run sees what an unbroken one would.
        random = np.random.default_rng([recipe.seed, step])
        examples = pool.draw(random, recipe.batch)
        shown = [present(recipe.kind, example, random) for example in examples]
        targets = [_target(recipe.kind, each.label, mask) for each, (_, mask) in zip(examples, shown, strict=True)]
        with bfloat16():
            logits = network(as_batch([tile for tile, _ in shown]))
        judge = scout.loss if recipe.kind is Kind.SCOUT else _class_loss
        loss = judge(logits.float(), torch.from_numpy(np.stack(targets)))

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


def _target(kind: Kind, label: str, mask: U8 | None) -> Floats:
    if kind is Kind.SCOUT:
        return scout.target(label, mask, SCOUT_TILE_PX)
    return np.array([name in LABELS[label] for name in CLASSES], np.float32)


def _class_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """Cross-entropy of the allowed classes together, with a floor that caps the pull of a wrong label."""
    right = (logits.softmax(1) * allowed).sum(1)
    # The small square keeps logits in a range that 8 bits resolve.
    return -torch.log(0.01 + 0.99 * right).mean() + 1e-3 * logits.square().mean()
