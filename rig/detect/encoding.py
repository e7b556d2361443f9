"""What each kind of model is shown, in training and in use alike."""

from enum import StrEnum

import numpy as np

from rig.core.arrays import U8, U16, Floats
from rig.core.lights import STACK_ORDER
from rig.imaging import contrast

TILE_PX = 224
CLASSES = ("thin", "thick", "spalling", "none")
SCOUT_MAPS = ("line", "spall")
SCOUT_STRIDE_PX = 2


class Kind(StrEnum):
    MCNET = "mcnet"
    FUSEDNET = "fusednet"
    SCOUT = "scout"


CHANNELS = {
    Kind.MCNET: tuple(light.value for light in STACK_ORDER),
    Kind.FUSEDNET: ("red", "green", "blue"),
    Kind.SCOUT: ("darkest", "brightest"),
}
OUTPUTS = {Kind.MCNET: CLASSES, Kind.FUSEDNET: CLASSES, Kind.SCOUT: SCOUT_MAPS}


def encode(kind: Kind, planes: U16) -> U8:
    """Channels x height x width of linear light as height x width x channels of contrast."""
    if kind is Kind.SCOUT:
        return contrast.extremes(np.ascontiguousarray(planes))
    return contrast.against_mean(np.stack(list(planes), axis=-1))


def as_numbers(codes: U8) -> Floats:
    """Contrast as a network takes it: zero for none, and a spread near that of ImageNet's pixels."""
    return (codes.astype(np.float32) - contrast.NEUTRAL) / 32
