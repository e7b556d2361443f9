"""What each kind of model is shown, in training and in use alike."""

import numpy as np

from rig.core.arrays import U8, U16, Array, Floats
from rig.core.kinds import Kind
from rig.core.lights import STACK_ORDER
from rig.imaging import contrast

TILE_PX = 224
CLASSES = ("thin", "thick", "spalling", "none")
SCOUT_MAPS = ("line", "spall")
SCOUT_STRIDE_PX = 2


CHANNELS = {
    Kind.MCNET: tuple(light.value for light in STACK_ORDER),
    Kind.FUSEDNET: ("red", "green", "blue"),
    Kind.SCOUT: ("darkest", "brightest"),
}
OUTPUTS = {Kind.MCNET: CLASSES, Kind.FUSEDNET: CLASSES, Kind.SCOUT: SCOUT_MAPS}
INPUT_PX = {Kind.MCNET: TILE_PX, Kind.FUSEDNET: TILE_PX, Kind.SCOUT: 512}


def encode(kind: Kind, planes: U16) -> U8:
    """Channels x height x width of linear light as height x width x channels of contrast."""
    if kind is Kind.SCOUT:
        return contrast.extremes(np.ascontiguousarray(planes))
    return contrast.against_mean(np.stack(list(planes), axis=-1))


def as_numbers(codes: U8) -> Floats:
    """Contrast as a network takes it: zero for none, and a spread near that of ImageNet's pixels."""
    return (codes.astype(np.float32) - contrast.NEUTRAL) / 32


def fit_to(planes: Array, side_px: int) -> Array:
    """Channels x height x width, mirrored outward where it is smaller than a tile."""
    short = [max(0, side_px - length) for length in planes.shape[1:]]
    return np.pad(planes, [(0, 0), (0, short[0]), (0, short[1])], "symmetric") if any(short) else planes
