"""From an example on disk to what a network is shown, varied as real scans vary."""

import cv2
import numpy as np
from numpy.random import Generator

from rig.core.arrays import U8, U16, Array, Floats
from rig.core.kinds import Kind
from rig.detect.encoding import TILE_PX, encode, fit_to
from rig.imaging.srgb import WHITE
from rig.training.examples import Example

SCOUT_TILE_PX = 256


def present(kind: Kind, example: Example, random: Generator | None = None) -> tuple[U8, U8 | None]:
    """The encoded tile and, for the scout, its mask. Without `random`, the unvaried centre."""
    planes = example.colour() if kind is Kind.FUSEDNET else example.planes()
    mask = example.mask() if kind is Kind.SCOUT else None
    side = SCOUT_TILE_PX if kind is Kind.SCOUT else TILE_PX
    layers = [fit_to(planes, side)] + ([] if mask is None else [fit_to(mask, side)])
    spare = np.array(layers[0].shape[1:]) - side
    top, left = spare // 2 if random is None else random.integers(0, spare + 1)
    layers = [layer[:, top : top + side, left : left + side] for layer in layers]
    if kind is Kind.MCNET and len(planes) == 1:
        layers[0] = layers[0].repeat(5, axis=0)
    if random is not None:
        transpose, flip_x, flip_y = random.random(3) < 0.5
        layers = [turn(layer, transpose, flip_x, flip_y) for layer in layers]
        layers[0] = _degrade(layers[0], random)
    return encode(kind, layers[0]), None if mask is None else layers[1]


def turn(planes: Array, transpose: bool, flip_x: bool, flip_y: bool) -> Array:
    """Mirror channels x height x width planes. In a stack the lamps change sides with the picture."""
    lit = len(planes) == 5
    if transpose:
        planes = (planes[[1, 0, 3, 2, 4]] if lit else planes).swapaxes(1, 2)
    if flip_x:
        planes = (planes[[2, 1, 0, 3, 4]] if lit else planes)[:, :, ::-1]
    if flip_y:
        planes = (planes[[0, 3, 2, 1, 4]] if lit else planes)[:, ::-1]
    return np.ascontiguousarray(planes)


def _degrade(planes: U16, random: Generator) -> Floats:
    """Tone curve, focus and noise. Gain needs no varying: the encoding removes it."""
    rows = planes.reshape(-1, planes.shape[2]).astype(np.float32) / WHITE
    light = cv2.pow(rows, float(np.exp(random.uniform(-0.25, 0.25)))).reshape(planes.shape)
    if random.random() < 0.3:
        blur_px, sharpen = random.uniform(0.4, 0.8), random.random() < 0.5
        soft = np.stack([cv2.GaussianBlur(plane, (0, 0), blur_px) for plane in light])
        light = 2 * light - soft if sharpen else soft
    if random.random() < 0.25:
        light += random.standard_normal(light.shape, np.float32) * (light.mean() * random.uniform(0, 0.025))
    return np.asarray(light.clip(0, 1) * WHITE, np.uint16)
