"""Tiles cut from photos whose defects are masked: `NAME.jpg` beside `NAME.mask.png`, as MDMCS has them."""

from pathlib import Path

import cv2
import numpy as np

from rig.core.errors import InputError
from rig.imaging.files import read_picture
from rig.training.augment import SCOUT_TILE_PX
from rig.training.examples import write_example

UNSURE = 96
"""In a mask's plane of centre lines: a line may or may not run here."""


def cut_masked_photo(folder: Path, photo_path: Path, mask_path: Path, seed: int) -> None:
    """Red is crack; any other colour (spall, rebar, corrosion) is concrete that has broken away."""
    random = np.random.default_rng([seed, *photo_path.name.encode()])
    photo, paint = (read_picture(path).srgb() for path in (photo_path, mask_path))
    if photo.shape != paint.shape:
        raise InputError(f"{mask_path} is not the size of its photo. Give a mask that lies on it pixel for pixel.")
    crack = (paint[..., 0] > 200) & (paint[..., 1] < 50)
    layers = np.dstack([photo, 255 * crack, 255 * (paint.any(axis=-1) & ~crack)]).astype(np.uint8)
    shortest = min(layers.shape[:2])
    for number in range(60):
        side = int(random.uniform(min(200, shortest), min(560, shortest)))
        top, left = random.integers(0, np.array(layers.shape[:2]) - side + 1)
        cut = layers[top : top + side, left : left + side]
        tile, masks = (
            cv2.resize(part, (SCOUT_TILE_PX,) * 2, interpolation=cv2.INTER_AREA)
            for part in (cut[..., :3], cut[..., 3:])
        )
        cracked, spalled = masks.mean(axis=(0, 1)) / 255
        name = f"{photo_path.stem}-{number}"
        if 0.15 < spalled < 0.9:
            write_example(
                folder, "spalling", name, tile, np.stack([np.full_like(masks[..., 0], UNSURE), masks[..., 1]])
            )
        elif cracked > 0.015 and not spalled:
            write_example(folder, "crack", name, tile)
        elif not cracked and not spalled:
            write_example(folder, "none", name, tile)
