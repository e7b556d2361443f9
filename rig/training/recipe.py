"""What to train on and for how long, and the seeded stream of examples that follows from it."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.random import Generator
from pydantic import PositiveFloat, PositiveInt

from rig.core.documents import Data
from rig.core.errors import InputError
from rig.core.kinds import Kind
from rig.training.examples import Example, find_examples, find_scenes_and_other_tiles


class Recipe(Data):
    kind: Kind
    sets: dict[Path, PositiveFloat]
    """Each training set, with its share of the draws."""
    tiles: PositiveInt
    """How many tiles the network is shown in all."""
    learning_rate: PositiveFloat
    batch: PositiveInt = 32
    seed: int = 0
    start_from: Path | None = None
    """Float weights to go on from. Without them the scout starts from nothing, and the others from ImageNet."""


class Pool:
    """The sets of a recipe. Within a set, half of the draws are sound and the other labels share the rest."""

    def __init__(self, recipe: Recipe) -> None:
        self.held_back: dict[Path, list[Example]] = {}
        self._groups: list[list[Example]] = []
        shares: list[float] = []
        for folder, share in recipe.sets.items():
            examples = find_scenes_and_other_tiles(folder) if recipe.kind.is_dense else find_examples(folder)
            self.held_back[folder] = [example for example in examples if example.held_back]
            by_label = defaultdict(list)
            for example in examples:
                if not example.held_back:
                    by_label[example.label].append(example)
            if not by_label:
                raise InputError(f"Every scene of {folder} is held back for checking. Add more scenes.")
            parts = np.array([max(1, len(by_label) - 1) if label == "none" else 1 for label in by_label])
            self._groups += by_label.values()
            shares += list(share * parts / parts.sum())
        self._chances = np.array(shares) / sum(shares)

    def draw(self, random: Generator, count: int) -> list[Example]:
        groups = [self._groups[index] for index in random.choice(len(self._groups), count, p=self._chances)]
        return [group[random.integers(len(group))] for group in groups]
