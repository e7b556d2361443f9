"""Fitting the network that reads cross-sections."""

from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rig.measure.section_model import CENTRE_UNIT_PX, OUTPUTS, WIDEST_PX, Output, Shape
from rig.training.sections.camera import photograph
from rig.training.sections.rays import Lit

WIDTH, BLOCKS = 256, 3
BATCH = 512
ROUND = 200 * BATCH
"""So many stretches are photographed at a time, and shown once each way round."""
LEARNING_RATE = 2e-3
TRUSTED_OVERREACH = 1.35
"""Sizes are taught a little past what fits, so that nothing jumps where the next scale takes over."""


class Network(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        sizes = [(inputs, WIDTH), *[(WIDTH, WIDTH)] * (2 * BLOCKS), (WIDTH, OUTPUTS)]
        self.layers = nn.ModuleList(nn.Linear(*size) for size in sizes)

    def forward(self, features: Tensor) -> Tensor:
        first, *inner, last = self.layers
        state = first(features)
        for one, other in zip(inner[::2], inner[1::2], strict=True):
            state = state + other(one(state.relu()).relu())
        outputs: Tensor = last(state.relu())
        return outputs


def fit(lit: Lit, rounds: int, out: Path, report: Callable[[int, float], None]) -> None:
    """Writes the weights to `out` after each round. A stopped run goes on from the checkpoint beside it."""
    torch.manual_seed(0)
    network = Network(_round(lit, 0, BATCH)[0].shape[1])
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.99), weight_decay=0.03, fused=True)
    checkpoint, done = out.with_suffix(".checkpoint"), 0
    if checkpoint.exists():
        done, weights, moments = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    for number in range(done, rounds):
        features, truths = _round(lit, number, ROUND)
        batches, total = torch.randperm(len(features)).view(-1, BATCH), 0.0
        for index, batch in enumerate(batches):
            share = (number + (index + 1) / len(batches)) / rounds
            loss = _loss(network(features[batch]), truths[batch])
            network.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(50 * share, 1.01 - share)
            optimiser.step()
            total += loss.item()
        layers = [torch.vstack([layer.weight.T, layer.bias]) for layer in network.modules() if type(layer) is nn.Linear]
        np.savez(out, *(layer.detach().half().numpy() for layer in layers))
        torch.save([number + 1, network.state_dict(), optimiser.state_dict()], checkpoint)
        report(number + 1, total / len(batches))


def _round(lit: Lit, number: int, count: int) -> tuple[Tensor, Tensor]:
    random, features, truths = np.random.default_rng([1, number]), [], []
    for _ in range(count // BATCH):
        stretches, truth = photograph(random, lit, BATCH)
        columns = np.column_stack(astuple(truth))
        features += [stretches.features(), stretches.mirrored().features()]
        truths += [columns, columns * (1, 1, -1, -1, 1)]
    return torch.from_numpy(np.concatenate(features)), torch.from_numpy(np.concatenate(truths)).float()


def _loss(outputs: Tensor, truths: Tensor) -> Tensor:
    shapes, widths_px, steps_px, centres_px, overreach = truths.T
    # A fine gap can be read even when the shadow of its step runs out of the profile.
    fits = (widths_px < TRUSTED_OVERREACH * WIDEST_PX) & ((centres_px.abs() < WIDEST_PX) | (shapes == Shape.WIRE))
    is_gap, is_step, is_nothing = (shapes == shape for shape in (Shape.GAP, Shape.STEP, Shape.NOTHING))

    def misfit(value: Output, truth: Tensor, least_error: float) -> Tensor:
        """Laplace's likelihood. The least error keeps exact zeros from drowning all else."""
        log_scale = outputs[:, value + 1].clamp(max=5)
        return ((outputs[:, value] - truth).square() + least_error**2).sqrt() * torch.exp(-log_scale) + log_scale

    width_weight = is_gap + 0.3 * ~(is_gap | is_step | is_nothing)
    loss = functional.cross_entropy(outputs[:, : len(Shape)], shapes.long(), reduction="none") * 1.5
    loss = loss + misfit(Output.LOG_WIDTH, widths_px.log(), 0.005) * width_weight
    loss = (
        loss + misfit(Output.STEP, steps_px.asinh(), 0.04) * (is_gap | is_step) * (overreach < TRUSTED_OVERREACH) * 0.4
    )
    loss = loss + misfit(Output.CENTRE, centres_px / CENTRE_UNIT_PX, 0.02) * ~is_nothing * 0.3
    too_wide = functional.binary_cross_entropy_with_logits(outputs[:, Output.TOO_WIDE], (overreach > 1).float())
    total: Tensor = (loss * fits).mean() + too_wide
    return total
