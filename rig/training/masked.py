"""Scenes and tiles from photos whose defects are masked: `NAME.jpg` beside `NAME.mask.png`."""

from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np
from skimage.morphology import skeletonize

from rig.core.arrays import U8, Mask
from rig.core.errors import InputError
from rig.core.observations import SIGNS
from rig.detect.encoding import AREAS
from rig.imaging.files import read_picture
from rig.measure.masks import cores, touching
from rig.training.examples import PHOTO_TILE_PX, SCENES, write_example
from rig.training.scenes import write_scene_files

Marked = Literal["crack", "spall"]
UNLABELLED = {None: ("efflorescence",), "crack": AREAS, "spall": ("line", *SIGNS)}
"""The maps that a mask says nothing of, by what white marks in it."""
OFF_COLOUR = 63
"""A pixel this near to black or to white is taken for it."""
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


def read_masked_photo(path: Path, white: Marked | None) -> tuple[U8, Masks]:
    mask_path = path.with_suffix(".mask.png")
    photo, masks = read_picture(path).srgb(), read_mask(mask_path, white)
    if photo.shape[:2] != masks.crack.shape:
        raise InputError(f"{mask_path} is not the size of its photo. Give a mask that lies on it pixel for pixel.")
    return photo, masks


def cut_masked_photo(folder: Path, path: Path, white: Marked | None, all_marked: bool, seed: int) -> None:
    """`white` is what white marks. Unless the photo has `all_marked`, a mask tells only of what it has a colour for."""
    photo, (crack, spall, rebar, rust) = read_masked_photo(path, white)
    nothing = np.zeros_like(crack)
    lines = skeletonize(np.pad(crack, RIM_PX, "edge"))[RIM_PX:-RIM_PX, RIM_PX:-RIM_PX]
    planes = {"defects": [lines, spall, crack], "signs": [rebar, rust, nothing], "unsure": [nothing, nothing, ~nothing]}
    masks = {name: np.stack(three) * np.uint8(255) for name, three in planes.items()}
    truth: dict[str, object] = {"mm_per_px": None, "unlabelled": () if all_marked else UNLABELLED[white]}
    write_scene_files(folder / SCENES / f"{path.stem}-0", [photo], truth, **masks)
    unsound = rust if all_marked or not white else ~nothing
    _cut_tiles(folder, path.stem, photo, crack, spall, unsound, seed)


def read_mask(path: Path, white: Marked | None = None) -> Masks:
    """Red is crack, green rebar and cyan rust, as MDMCS has them. Any other colour is spall, with what lies in it."""
    picture = read_picture(path)
    paint = picture.srgb() if picture.transparent is None else picture.srgb() * ~picture.transparent[..., None]
    channels = cv2.split(paint)
    brightest, dimmest = np.maximum.reduce(channels), np.minimum.reduce(channels)
    marked = brightest > OFF_COLOUR
    if paint.any() and not marked.any():
        raise InputError(f"{path} is too dark to read: it may hold class numbers. Paint it in full colours or white.")
    if not white and (dimmest >= 255 - OFF_COLOUR).any():
        raise InputError(f"{path} marks something in white, but not what. Give --white crack or --white spall.")

    # By hue, since a brush's soft edge is a darker shade of its colour.
    red, green, blue = (marked & (channel > brightest // 2) for channel in channels)
    crack, rebar, rust = red & ~green & ~blue, green & ~red & ~blue, green & blue & ~red
    if white == "crack":
        crack |= dimmest > 127
        marked &= ~(red & green & blue)
    broken = cores(marked & ~crack, THINNEST_AREA_PX)
    return Masks(crack, touching(broken, broken & ~rust), rebar, rust)


def _cut_tiles(folder: Path, name: str, photo: U8, crack: Mask, spall: Mask, unsound: Mask, seed: int) -> None:
    """No tile that touches what is, or may be, `unsound` is labelled `none`."""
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
        elif not (cracked or spalled or unsound[square].any()):
            label = "none"
        else:
            continue
        tile = cv2.resize(photo[square], (PHOTO_TILE_PX,) * 2, interpolation=cv2.INTER_AREA)
        write_example(folder, label, f"{name}-{number}", tile)
