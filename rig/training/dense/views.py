"""A square of a sample, at any size and angle, with its targets."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from rig.core.arrays import U8, Array, Floats, Mask
from rig.core.kinds import Kind
from rig.simulator.features import log_uniform
from rig.training.dense.samples import LINE, Sample

VIEW_PX = 256
RIDGE_PX = 2.2, 6
RIDGE_SHARE = 0.3
"""A line's target is a ridge along its centre. It reaches this share of the line's width each way, within bounds."""
WIDEST_LINE_PX = 48
"""A wider crack has no one centre at this size. It is found in a smaller copy of the picture."""
WHOLE_PX = 160, 520
"""AreaNet sees a whole picture at about this length."""


@dataclass
class View:
    picture: U8
    maps: Floats
    """Maps x height x width, from 0 to 1."""
    unsure: Mask
    somewhere: int | None = None

    @property
    def is_photo(self) -> bool:
        return bool(self.picture.shape[2] == 3)

    def add_line(self, away_px: Floats, width_px: float) -> None:
        """`away_px` is each pixel's distance from its centre."""
        if width_px > WIDEST_LINE_PX:
            self.unsure[LINE] |= away_px < width_px
        else:
            reach = (away_px / float(np.clip(RIDGE_SHARE * width_px, *RIDGE_PX))).clip(max=3) ** 2
            np.maximum(self.maps[LINE], np.exp(-reach * reach), out=self.maps[LINE])


def distances_from(marked: Mask) -> Floats:
    return np.asarray(cv2.distanceTransform((~marked).view(np.uint8), cv2.DIST_L2, 5).clip(max=VIEW_PX))


def view_of(kind: Kind, sample: Sample, random: Generator) -> View:
    """Beyond its edges the sample is mirrored, as a picture is in use."""
    zoom, angle = _zoom(kind, sample, random), np.pi / 2 * int(random.integers(4))
    if sample.somewhere is not None:  # All of it must be in view.
        zoom = min(zoom, VIEW_PX / max(sample.picture.shape[:2]))
    elif zoom != 1 and random.random() < 1 / 2:
        angle = random.uniform(0, 2 * np.pi)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * (random.choice([-1, 1]), 1)
    middle = _middle(kind, sample, zoom, random)

    def warped(layer: Array, shrunk: float = 1, interpolation: int = cv2.INTER_LINEAR) -> Array:
        steps = turn / zoom * shrunk
        matrix = np.c_[steps, (middle + 0.5) * shrunk - 0.5 - steps @ np.full(2, (VIEW_PX - 1) / 2)]
        flags = interpolation | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(layer, matrix, (VIEW_PX, VIEW_PX), flags=flags, borderMode=cv2.BORDER_REFLECT)

    def masks(layers: Mask) -> Mask:
        seen = np.zeros((len(layers), VIEW_PX, VIEW_PX), bool)
        for index in np.flatnonzero(layers.any(axis=(1, 2))):
            seen[index] = warped(layers[index].view(np.uint8), 1, cv2.INTER_NEAREST)
        return seen

    shrunk = min(1, max(zoom, 1 / min(sample.picture.shape[:2])))
    layers = [sample.picture] if sample.picture.shape[2] == 3 else cv2.split(sample.picture)  # OpenCV shrinks up to 4.
    channels = [
        warped(cv2.resize(layer, None, fx=shrunk, fy=shrunk, interpolation=cv2.INTER_AREA), shrunk) for layer in layers
    ]
    view = View(np.dstack(channels), masks(sample.marked).astype(np.float32), masks(sample.unsure), sample.somewhere)
    view.maps[LINE] = 0
    if sample.marked[LINE].any():
        view.add_line(zoom * warped(distances_from(sample.marked[LINE])), zoom * sample.line_width_px)
    return view


def _zoom(kind: Kind, sample: Sample, random: Generator) -> float:
    luck = random.random()
    if kind is Kind.AREANET:
        closer = 2 if luck < 0.2 else 1
        return closer * log_uniform(random, *WHOLE_PX) / int(max(sample.picture.shape[:2]))
    if luck < 0.45:
        return 1
    return log_uniform(random, 0.55, 1.5) if luck < 0.92 else log_uniform(random, 1.5, 3)


def _middle(kind: Kind, sample: Sample, zoom: float, random: Generator) -> Floats:
    """Often near something that is marked, and on the sample's own pixels."""
    size = np.array(sample.picture.shape[1::-1])
    middle = random.uniform(0, size)
    of_interest = sample.marked[LINE + 1 :].any(axis=0) if kind is Kind.AREANET else sample.marked[LINE]
    if of_interest.any() and random.random() < 0.6:
        row, column = np.divmod(random.choice(np.flatnonzero(of_interest)), size[0])
        middle = np.array([column, row]) + random.uniform(-0.4, 0.4, 2) * VIEW_PX / zoom
    margin = np.minimum(VIEW_PX / zoom, size) / 2
    return np.asarray(np.round(middle.clip(margin, size - margin)) - 0.5)
