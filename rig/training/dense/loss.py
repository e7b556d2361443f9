"""How wrong a batch of maps is."""

import torch
from torch import Tensor
from torch.nn import functional

from rig.training.dense.lessons import SOMEWHERE

STRONGEST_CELLS = 48
"""About 30 px of a line."""
FEW_CELLS = 100
"""An overlap of fewer says little."""
LINE_WEIGHTS, AREA_WEIGHTS = (15, 1, 0.6, 0), (2, 0.4, 0.2, 0.2)
"""By cell, by overlap, by view and by patch. Lines cover few cells, so each of theirs must count for more."""


def loss(logits: Tensor, targets: Tensor, names: tuple[str, ...]) -> Tensor:
    maps, targets = functional.pixel_shuffle(logits, 2).flatten(2), targets.flatten(2)
    known, wanted = targets >= 0, targets.clamp(min=0)
    errors = functional.binary_cross_entropy_with_logits(maps, wanted, reduction="none") * known
    by_cell = (errors * (1 + wanted)).mean((0, 2))

    # A rare thing weighs as much as a common one here.
    chances = maps.sigmoid() * known
    shared, both = (chances * wanted).sum((0, 2)), (chances.square() + wanted.square()).sum((0, 2))
    by_overlap = 1 - (2 * shared + FEW_CELLS) / (both + FEW_CELLS)

    # A view's strongest cells should agree with its label. This is all that unmasked tiles teach,
    # and on sound ones it mines the hardest negatives. Real labels are often wrong, so cap their pull.
    strongest = maps.topk(STRONGEST_CELLS, dim=2).values.mean(2).sigmoid()
    present, absent = targets[..., 0] == SOMEWHERE, (targets == 0).all(2)
    by_view = -(torch.log(0.04 + 0.96 * strongest) * present + torch.log(1 - 0.98 * strongest) * absent).mean(0)

    # A patch is judged by its surest part, so every patch should have one.
    surest = maps.masked_fill(wanted < 1 / 2, -torch.inf).topk(STRONGEST_CELLS, dim=2).values
    is_marked = surest[..., -1].isfinite()
    by_patch = -(torch.log(0.04 + 0.96 * surest.nan_to_num(neginf=0).mean(2).sigmoid()) * is_marked).mean(0)

    weights = torch.tensor([LINE_WEIGHTS if name == "line" else AREA_WEIGHTS for name in names])
    return (torch.stack([by_cell, by_overlap, by_view, by_patch], 1) * weights).sum()
