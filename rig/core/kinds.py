"""The kinds of model."""

from enum import StrEnum


class Kind(StrEnum):
    MCNET = "mcnet"
    FUSEDNET = "fusednet"
    SCOUT = "scout"
