"""Scenes and tiles from photos whose defects are masked: `NAME.jpg` beside `NAME.mask.png`."""

from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np
from skimage.morphology import skeletonize

from rig.core.arrays import U8, Mask
from rig.core.errors import InputError
from rig.imaging.files import read_picture
from rig.measure.masks import cores, touching
from rig.training.examples import PHOTO_TILE_PX, SCENES, write_example
from rig.training.scenes import write_scene_files

Marked = Literal["crack", "spall"]
OFF_COLOUR = 63
"""How far a channel may be from nothing or from full, as it is at the soft edge of a brush."""
RIM_PX = 32
"""A mask is drawn out by this much, so that its centre lines run right to the photo's edge."""
THINNEST_AREA_PX = 3
"""A thinner part of a spall's mask is a stroke that the drawing tool left."""
AREA_PER_TILE_PX = 25_000
TILE_SIDES_PX = 130, 560
SPALLED = 0.15, 0.9
"""The share of a tile that makes it `spalling`. With more, it shows no rim."""
CRACKED = 0.015


class Masks(NamedTuple):
    crack: Mask
    spall: Mask
    rebar: Mask
    rust: Mask


def cut_masked_photo(folder: Path, photo_path: Path, white: Marked | None, seed: int) -> None:
    """`white` is what white marks in a mask. All that a mask leaves black is taken as sound."""
    mask_path = photo_path.with_suffix(".mask.png")
    photo, (crack, spall, rebar, rust) = read_picture(photo_path).srgb(), read_mask(mask_path, white)
    if photo.shape[:2] != crack.shape:
        raise InputError(f"{mask_path} is not the size of its photo. Give a mask that lies on it pixel for pixel.")

    nothing = np.zeros_like(crack)
    lines = skeletonize(np.pad(crack, RIM_PX, "edge"))[RIM_PX:-RIM_PX, RIM_PX:-RIM_PX]
    planes = {"defects": [lines, spall, crack], "signs": [rebar, rust, nothing], "unsure": [nothing, nothing, ~nothing]}
    masks = {name: np.stack(three) * np.uint8(255) for name, three in planes.items()}
    # A set that masks rebar and rust has no colour for lime, though its photos are full of it.
    truth: dict[str, object] = {"mm_per_px": None, "unlabelled": [] if white else ["efflorescence"]}
    write_scene_files(folder / SCENES / f"{photo_path.stem}-0", [photo], truth, **masks)
    _cut_tiles(folder, photo_path.stem, photo, crack, spall, rust, seed)


def read_mask(path: Path, white: Marked | None = None) -> Masks:
    """Red is crack, green rebar and cyan rust, as MDMCS has them. Any other colour is spall, with what lies in it."""
    paint = read_picture(path).srgb()

    def painted(*channels: bool) -> Mask:
        low = np.array(channels) * (255 - OFF_COLOUR)
        return np.asarray(cv2.inRange(paint, low, low + OFF_COLOUR) > 0)

    is_white, crack = painted(True, True, True), painted(True, False, False)
    rebar, rust = painted(False, True, False), painted(False, True, True)
    if is_white.any() and not white:
        raise InputError(f"{path} marks something in white, but not what. Give --white crack or --white spall.")
    marked = ~painted(False, False, False) & ~crack
    if white == "crack":  # Its grey pixels are the soft edges of white ones.
        crack |= paint.min(axis=-1) > 127
        marked &= np.ptp(paint, axis=-1) > 0
    broken = cores(marked, THINNEST_AREA_PX)
    return Masks(crack, touching(broken, broken & ~rust), rebar, rust)


def _cut_tiles(folder: Path, name: str, photo: U8, crack: Mask, spall: Mask, rust: Mask, seed: int) -> None:
    random = np.random.default_rng([seed, *name.encode()])
    for number in range(max(1, crack.size // AREA_PER_TILE_PX)):
        side = int(random.uniform(*np.minimum(TILE_SIDES_PX, min(crack.shape))))
        top, left = random.integers(0, np.array(crack.shape) - side + 1)
        square = np.s_[top : top + side, left : left + side]
        cracked, spalled = crack[square].mean(), spall[square].mean()
        if SPALLED[0] < spalled < SPALLED[1]:
            label = "spalling"
        elif cracked > CRACKED and not spalled:
            label = "crack"
        elif not (cracked or spalled or rust[square].any()):
            label = "none"
        else:
            continue
        tile = cv2.resize(photo[square], (PHOTO_TILE_PX,) * 2, interpolation=cv2.INTER_AREA)
        write_example(folder, label, f"{name}-{number}", tile)
