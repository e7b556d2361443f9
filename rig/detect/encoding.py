"""What each kind of model is shown, in training and in use alike."""

import numpy as np

from rig.core.arrays import U8, U16, Array, Floats
from rig.core.kinds import Kind
from rig.core.lights import STACK_ORDER
from rig.core.observations import SIGNS
from rig.imaging import contrast

TILE_PX = 224
CLASSES = ("thin", "thick", "spalling", "none")
AREAS = ("spall", *SIGNS)
CELL_PX = 2
"""The side of a cell in the maps that the dense networks draw."""
COLOURS = ("red", "green", "blue")

CHANNELS = {
    Kind.MCNET: tuple(light.value for light in STACK_ORDER),
    Kind.FUSEDNET: COLOURS,
    Kind.SCOUT: ("darkest", "brightest"),
    Kind.LINENET: COLOURS,
    Kind.AREANET: COLOURS,
}
OUTPUTS: dict[Kind, tuple[str, ...]] = {
    Kind.MCNET: CLASSES,
    Kind.FUSEDNET: CLASSES,
    Kind.SCOUT: ("line", "spall"),
    Kind.LINENET: ("line",),
    Kind.AREANET: AREAS,
}
INPUT_PX = {Kind.MCNET: TILE_PX, Kind.FUSEDNET: TILE_PX, Kind.SCOUT: 512, Kind.LINENET: 512, Kind.AREANET: 384}


def encode(kind: Kind, planes: U16) -> U8:
    """For the scout and the classifiers: channels x height x width of linear light, as contrast with channels last."""
    if kind is Kind.SCOUT:
        return contrast.extremes(np.ascontiguousarray(planes))
    return contrast.against_mean(np.stack(list(planes), axis=-1))


def encode_colour(kind: Kind, picture: U8) -> U8:
    """For LineNet and AreaNet, from sRGB. A line shows against what is beside it, and rust by its own colour."""
    if kind is Kind.LINENET:
        return contrast.against_surroundings(picture)
    return contrast.against_median(picture)


def as_numbers(codes: U8) -> Floats:
    """Contrast as a network takes it: zero for none, and a spread near that of ImageNet's pixels."""
    return (codes.astype(np.float32) - contrast.NEUTRAL) / 32


def fit_to(planes: Array, side_px: int) -> Array:
    """Channels x height x width, mirrored outward where it is smaller than a tile."""
    short = [max(0, side_px - length) for length in planes.shape[1:]]
    return np.pad(planes, [(0, 0), (0, short[0]), (0, short[1])], "symmetric") if any(short) else planes
