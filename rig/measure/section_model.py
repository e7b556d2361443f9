"""A small network that reads a line's cross-section from its profiles under the four lamps.

Lengths here are in the pixels of the image that the profiles were taken from, whatever its scale.
"""

import hashlib
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

import numpy as np

from rig.core import shipped
from rig.core.arrays import Floats

WEIGHTS = shipped.MODELS / "sections.npz"

OFFSETS_PX = np.linspace(-32, 32, 97, dtype=np.float32)
"""Where a profile is sampled, along the line's normal."""
_BIN_EDGES_PX = 8 * np.sinh(np.linspace(-1, 1, 49) * np.arcsinh(4))
"""Fine in the middle for a hairline, and coarse at the sides, where only shadows fall."""
_FLANK_BINS = np.r_[:12, -12:0]
DIMMEST_FLANK = 0.3
"""Of the surface hereabouts. Flanks that are dimmer lie inside a wide gap, and must go on looking dark."""
WIDEST_PX = 20
"""A wider gap leaves too little surface in a profile. It is read in a smaller copy of the image."""


class Shape(IntEnum):
    GAP = 0
    """Between two lips, whether open, silted, leaning or stepped."""
    FLAT = 1
    GROOVE = 2
    """With sloping sides and no gap at the bottom, as a tool or a broom leaves."""
    STEP = 3
    RIDGE = 4
    WIRE = 5
    NOTHING = 6


class Output(IntEnum):
    """The network's columns, after one logit for each shape. An error is the logarithm of a Laplace scale."""

    TOO_WIDE = len(Shape)
    LOG_WIDTH = TOO_WIDE + 1
    WIDTH_ERROR = TOO_WIDE + 2
    STEP = TOO_WIDE + 3
    """The inverse hyperbolic sine of how far the far lip stands above the near one."""
    STEP_ERROR = TOO_WIDE + 4
    CENTRE = TOO_WIDE + 5
    CENTRE_ERROR = TOO_WIDE + 6


OUTPUTS = len(Shape) + len(Output)
SIGNED = [Output.STEP, Output.CENTRE]
CENTRE_UNIT_PX = 4


@dataclass(frozen=True)
class Stretches:
    """What the network is shown: a row for each stretch of line."""

    light: Floats
    """Stretches x 4 lamps x offsets, against the surface hereabouts. A photo's one light stands for all four."""
    lamp_slopes: Floats
    """Stretches x 4 x 2: toward each lamp, the run across the line and along it for a unit of rise. 0 in a photo."""
    camera_slopes: Floats
    """The same toward the camera, across the line only."""
    blur_px: Floats
    """NaN where it is not known."""

    def mirrored(self) -> "Stretches":
        return Stretches(self.light[..., ::-1], -self.lamp_slopes, -self.camera_slopes, self.blur_px)

    def features(self) -> Floats:
        order = np.argsort(self.lamp_slopes[..., 0], axis=1)[..., None]
        slopes = np.take_along_axis(self.lamp_slopes, order, axis=1)
        binned = (self.light.reshape(-1, len(OFFSETS_PX)) @ _binning()).reshape(len(order), 4, -1)
        binned = np.take_along_axis(binned, order, axis=1)
        flanks = np.sort(binned[..., _FLANK_BINS], axis=-1)[..., 10:20].mean(axis=-1, keepdims=True)
        roots = np.sqrt((binned / np.maximum(flanks, DIMMEST_FLANK)).clip(1e-3, 6))
        mean = roots.mean(axis=1)
        # The lamps differ by a few percent in a hairline, and those few percent tell it from pencil.
        differences = np.arcsinh(25 * (roots - mean[:, None])).reshape(len(mean), -1) / 2
        is_photo, blur_known = ~slopes.any(axis=(1, 2)), np.isfinite(self.blur_px)
        log_blur = np.log(np.where(blur_known, self.blur_px, 1).clip(0.3, 5))
        setting = np.column_stack([slopes[..., 0], abs(slopes[..., 1]), self.camera_slopes, log_blur, blur_known])
        return np.column_stack([5 * (mean - 1), differences, 2 * setting, 2 * is_photo]).astype(np.float32)


def read(stretches: Stretches) -> Floats:
    """Stretches x outputs. It is the mean of both ways of facing, so the direction of a line changes nothing."""
    forward, backward = (_run(each.features()) for each in (stretches, stretches.mirrored()))
    backward[:, SIGNED] *= -1
    return np.asarray((forward + backward) / 2)


@cache
def checksum() -> str:
    return hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()


def _run(features: Floats) -> Floats:
    """A perceptron with residual blocks. It stays in floats: 8 bits would not resolve a width to 1%."""
    first, *inner, last = _layers()
    state = features @ first[:-1] + first[-1]
    for one, other in zip(inner[::2], inner[1::2], strict=True):
        state += np.maximum(np.maximum(state, 0) @ one[:-1] + one[-1], 0) @ other[:-1] + other[-1]
    return np.asarray(np.maximum(state, 0) @ last[:-1] + last[-1])


@cache
def _layers() -> list[Floats]:
    """Each is inputs x outputs, with its biases as one more row."""
    with np.load(WEIGHTS) as stored:
        return [layer.astype(np.float32) for layer in stored.values()]


@cache
def _binning() -> Floats:
    """Offsets x bins: the share of each bin that each sample covers."""
    half = (OFFSETS_PX[1] - OFFSETS_PX[0]) / 2
    starts = np.maximum(OFFSETS_PX[:, None] - half, _BIN_EDGES_PX[:-1])
    ends = np.minimum(OFFSETS_PX[:, None] + half, _BIN_EDGES_PX[1:])
    return np.asarray((ends - starts).clip(0) / np.diff(_BIN_EDGES_PX), np.float32)
