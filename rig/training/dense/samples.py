"""A tile or a scene, read whole, with all that is known of each of its pixels."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from pydantic import ConfigDict

from rig.core.arrays import U8, Mask
from rig.core.documents import Data, read_document
from rig.core.errors import InputError
from rig.core.kinds import Kind
from rig.core.lights import STACK_ORDER
from rig.core.observations import SIGNS
from rig.detect.encoding import AREAS
from rig.imaging.files import read_picture
from rig.training.examples import SCENES, UNSURE, Example
from rig.training.scenes import PENCIL

MAPS = ("line", *AREAS)
LINE, SPALL, REBAR, RUST, LIME = range(len(MAPS))
KEPT_FILES = 4096
"""Decoding a scene takes as long as learning from it, so this many are kept: up to 3 GB."""


Size = tuple[int, ...]


class _Truth(Data):
    model_config = ConfigDict(extra="ignore")

    unlabelled: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sample:
    picture: U8
    """Height x width x 3 of sRGB colour, or x 5 of lights."""
    marked: Mask
    """Maps x height x width. Lines are marked along their centres."""
    unsure: Mask
    """The same, for where an empty mask means nothing."""
    line_width_px: float = 1
    somewhere: int | None = None
    """The map on which a tile with no mask is known to hold something."""


def read_sample(kind: Kind, example: Example, random: Generator) -> Sample:
    return _scene(kind, example.path, random) if example.label == SCENES else _tile(kind, example)


def _scene(kind: Kind, folder: Path, random: Generator) -> Sample:
    size, packed, width_px = _scene_masks(folder, kind is Kind.SCOUT)
    marked, unsure = np.unpackbits(packed, axis=-1, count=size[1]).view(bool)
    picture = _frames(kind, folder, size, random)
    return Sample(picture, marked, unsure, width_px)


@lru_cache(maxsize=KEPT_FILES)
def _scene_masks(folder: Path, with_pencil: bool) -> tuple[Size, U8, float]:
    """Their size; what is marked and what is unsure, as bits; and how wide the lines are."""
    strokes, spalls, openings = cv2.split(_read(folder / "defects.png"))
    size = strokes.shape
    lines = strokes >= PENCIL if with_pencil else strokes > PENCIL
    marked = np.stack([lines, spalls, *cv2.split(_read(folder / "signs.png", size))]) > 0
    unsure = np.zeros_like(marked)
    if (folder / "unsure.png").exists():
        broken, stained, _ = cv2.split(_read(folder / "unsure.png", size))
        unsure[[LINE, SPALL]], unsure[[REBAR, RUST, LIME]] = broken > 0, stained > 0
    unlabelled = read_document(folder / "truth.json", _Truth).unlabelled
    unsure[[name in unlabelled for name in MAPS]] = True
    if "efflorescence" in unlabelled:  # A spall took the wall's lime with it, and its pale rubble is none.
        unsure[LIME] &= ~marked[SPALL]
    # People mask a corroded bar as either of the two.
    unsure[RUST] |= marked[REBAR]
    unsure[REBAR] |= marked[RUST] & marked[SPALL]
    width_px = openings.sum() / 255 / max(1, lines.sum())
    return size, np.packbits([marked, unsure], axis=-1), max(1, float(width_px))


def _frames(kind: Kind, folder: Path, size: Size, random: Generator) -> U8:
    """The scout sees all five lights. For the others, one lamp may stand for the sun, and all of them for the sky."""
    *lamps, sky = (folder / f"{light}.jpg" for light in STACK_ORDER)
    if not lamps[0].exists():
        return _kept(sky, size)
    if kind is Kind.SCOUT:
        return np.dstack([_kept(path, size, cv2.IMREAD_GRAYSCALE) for path in (*lamps, sky)])
    if random.random() < 1 / 2:
        return _kept(sky, size)
    sun = random.uniform(0.3, 0.9)
    return cv2.addWeighted(_read(lamps[random.integers(len(lamps))], size), sun, _kept(sky, size), 1 - sun, 0)


def _tile(kind: Kind, example: Example) -> Sample:
    colour_path = example.beside(".A")
    read = read_picture(colour_path if kind is not Kind.SCOUT and colour_path.exists() else example.path)
    picture = read.pixels if read.is_stack and kind is Kind.SCOUT else read.srgb()
    marked = np.zeros((len(MAPS), *picture.shape[:2]), bool)
    unsure = np.zeros_like(marked)
    mask = example.mask()
    if example.label == "none" and mask is None:
        return Sample(picture, marked, unsure)
    unsure[-len(SIGNS) :] = True
    if mask is not None:
        marked[LINE], marked[SPALL], unsure[LINE] = mask[0] > PENCIL, mask[1] > 0, mask[0] == UNSURE
        return Sample(picture, marked, unsure)
    # A tile with a spall in it is labelled for the spall, so one that is labelled for a crack has none.
    somewhere = SPALL if example.label == "spalling" else LINE
    unsure[[LINE, somewhere]] = True
    return Sample(picture, marked, unsure, somewhere=somewhere)


def _read(path: Path, size: Size | None = None, mode: int = cv2.IMREAD_COLOR_RGB) -> U8:
    picture = cv2.imread(str(path), mode)
    if picture is None or size not in (None, picture.shape[:2]):
        raise InputError(
            f"{path} is missing, damaged or not the size of its scene. Remove {path.parent}, or make it again."
        )
    return picture


_kept = lru_cache(maxsize=KEPT_FILES)(_read)
