"""From an example on disk to what a classifier is shown, varied as real scans vary."""

import cv2
import numpy as np
from numpy.random import Generator

from rig.core.arrays import U8, U16, Array, Floats
from rig.core.kinds import Kind
from rig.detect.encoding import TILE_PX, encode, fit_to
from rig.imaging.srgb import WHITE
from rig.training.examples import Example


def present(kind: Kind, example: Example, random: Generator | None = None) -> U8:
    """The encoded tile. Without `random`, the unvaried centre."""
    planes = fit_to(example.colour() if kind is Kind.FUSEDNET else example.planes(), TILE_PX)
    spare = np.array(planes.shape[1:]) - TILE_PX
    top, left = spare // 2 if random is None else random.integers(0, spare + 1)
    planes = planes[:, top : top + TILE_PX, left : left + TILE_PX]
    if kind is Kind.MCNET and len(planes) == 1:
        planes = planes.repeat(5, axis=0)
    if random is not None:
        transpose, flip_x, flip_y = random.random(3) < 0.5
        planes = _degrade(turn(planes, transpose, flip_x, flip_y), random)
    return encode(kind, planes)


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
