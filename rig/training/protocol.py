"""The directional-lighting paper's protocol: frozen ImageNet features, a trained tail, five folds.

The frozen layers are run once for each tile and kept, which is what lets two cores do it.
"""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from sklearn import metrics
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from torch import Tensor, nn

from rig.core.arrays import U16, Array
from rig.core.documents import Data
from rig.core.errors import InputError
from rig.core.lights import STACK_ORDER
from rig.detect.encoding import CLASSES, TILE_PX, fit_to
from rig.imaging import srgb
from rig.training.examples import Example
from rig.training.fit import bfloat16
from rig.training.networks import MobileNet, head, vgg16

FOLDS = 5
MEAN, SPREAD = 0.449, 0.226
"""Of ImageNet's pixels: the paper does not normalise contrast."""


class Terms(Data):
    binary: bool = False
    by_scene: bool = False
    """Keep each scene's tiles in one fold. The paper mixes them."""
    learning_rate: float = 0.001
    batch: int = 32
    epochs: int = 100
    patience: int = 10


@dataclass(frozen=True)
class Contender:
    """A network cut in two, with the frozen part already run."""

    features: Tensor
    tail: nn.Module
    width: int


def contender(name: str, examples: Sequence[Example]) -> Contender:
    """`traditional`, `zoubir`, `fusednet`, or MCNet on the lights that `name` spells, such as `RDLUA` or `R`."""
    see = _input_of(name)
    if name == "zoubir":
        layers = vgg16()
        frozen, tail, width = nn.Sequential(*layers[:-5]), nn.Sequential(*layers[-5:]), 512
    else:
        network = MobileNet(len(see(examples[0])), 1)
        network.adopt_imagenet()
        stem, stem_norm, stages, *top = list(network.base.children())[:5]
        blocks = [block for stage in stages.children() for block in stage.children()]
        frozen, tail, width = nn.Sequential(stem, stem_norm, *blocks[:-2]), nn.Sequential(*blocks[-2:], *top), 1280
        # The last six weighted layers begin in the middle of this block.
        for parameter in [*tail[0].parameters()][:3]:
            parameter.requires_grad_(False)

    def features(example: Example) -> Tensor:
        tile = srgb.to_srgb(fit_to(see(example), TILE_PX)[:, :TILE_PX, :TILE_PX])
        result: Tensor = frozen((torch.from_numpy(tile)[None] / 255 - MEAN) / SPREAD)
        return result

    frozen.eval()
    with torch.no_grad(), bfloat16():
        return Contender(torch.cat([features(example) for example in examples]), tail, width)


def _input_of(name: str) -> Callable[[Example], U16]:
    if name in ("traditional", "zoubir", "fusednet"):
        return lambda example: example.colour(".fused" if name == "fusednet" else ".A")
    if not name or set(name) - set(STACK_ORDER):
        raise InputError(f"There is no model '{name}'. Give traditional, zoubir, fusednet, or lights such as RDLUA.")
    lights = ["".join(STACK_ORDER).index(light) for light in name]

    def chosen(example: Example) -> U16:
        if len(planes := example.planes()) < 5:
            raise InputError(f"{example.path} is one photo, and {name} needs five lights. Leave that model out.")
        return planes[lights * 3 if len(lights) == 1 else lights]

    return chosen


def balanced(examples: Sequence[Example], binary: bool, most: int) -> tuple[list[Example], Array]:
    """As many of each class, and their numbers. Binary is crack against none."""
    names = [("none",), ("thin", "thick", "crack")] if binary else [(name,) for name in CLASSES]
    by_name = sorted(examples, key=lambda example: example.path.name)
    groups = [[example for example in by_name if example.label in group] for group in names]
    count = min(most // len(groups), *map(len, groups))
    if count < 2 * FOLDS:
        raise InputError(f"Each class needs {2 * FOLDS} tiles or more. Add tiles, or use --binary.")
    # Neighbours by name, so that scenes keep several tiles each, as the paper's do.
    return [example for group in groups for example in group[:count]], np.arange(len(groups)).repeat(count)


def cross_validate(model: Contender, classes: Array, scenes: Sequence[str], terms: Terms) -> dict[str, float]:
    """Each figure's mean over the folds, in percent."""
    splitter = (StratifiedGroupKFold if terms.by_scene else StratifiedKFold)(FOLDS, shuffle=True, random_state=0)
    groups = np.array(scenes)

    def folds(among: Array) -> list[tuple[Array, Array]]:
        if terms.by_scene and len(set(groups[among])) < FOLDS:
            raise InputError("There are too few scenes to split by. Name tiles SCENE-N, or leave out --by-scene.")
        splits = splitter.split(among, classes[among], groups[among] if terms.by_scene else None)
        return [(among[one], among[other]) for one, other in splits]

    scores = []
    for rest, test in folds(np.arange(len(classes))):
        tail = _train(model, classes, *folds(rest)[0], terms)  # Early stopping never sees the test fold.
        scores.append(figures(classes[test], _predict(tail, model.features[test]), terms.binary))
    return {name: round(100 * float(np.mean([score[name] for score in scores])), 1) for name in scores[0]}


def figures(truth: Array, answers: Array, binary: bool) -> dict[str, float]:
    """With four classes, each is scored against the rest and the four scores are averaged."""
    average = "binary" if binary else "macro"
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(truth, answers, average=average, zero_division=0)
    mcc = np.mean([metrics.matthews_corrcoef(truth == each, answers == each) for each in np.unique(truth)])
    return {
        "accuracy": float(np.mean(truth == answers)),
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "mcc": mcc,
    }


def _train(model: Contender, classes: Array, train: Array, validate: Array, terms: Terms) -> nn.Module:
    torch.manual_seed(0)
    network = nn.Sequential(copy.deepcopy(model.tail), head(model.width, 1 if terms.binary else len(CLASSES)))
    optimiser = torch.optim.Adam(network.parameters(), terms.learning_rate, fused=True)
    labels, best = torch.from_numpy(classes), (-1.0, 0, network)
    for epoch in range(terms.epochs):
        network.train()
        for batch in torch.from_numpy(train)[torch.randperm(len(train))].split(terms.batch):  # type: ignore[no-untyped-call]
            loss = nn.functional.cross_entropy(_logits(network, model.features[batch]), labels[batch])
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step()
        accuracy = float(np.mean(_predict(network, model.features[validate]) == classes[validate]))
        if accuracy > best[0]:
            best = accuracy, epoch, copy.deepcopy(network)
        elif epoch - best[1] >= terms.patience:
            break
    return best[2]


def _logits(network: nn.Module, features: Tensor) -> Tensor:
    with bfloat16():
        logits: Tensor = network(features.contiguous(memory_format=torch.channels_last)).float()
    # One sigmoid unit is a softmax over it and zero.
    return torch.cat([torch.zeros_like(logits), logits], 1) if logits.shape[1] == 1 else logits


def _predict(network: nn.Module, features: Tensor) -> Array:
    with torch.no_grad():
        return _logits(network.eval(), features).argmax(1).numpy()
