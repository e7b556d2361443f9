"""A user's own labelled tiles, as a training set."""

from pathlib import Path

import numpy as np

from rig.analysis.inputs import open_input
from rig.core.errors import InputError
from rig.detect.encoding import TILE_PX, fit_to
from rig.imaging.files import IMAGE_SUFFIXES
from rig.imaging.fusion import fused
from rig.training.examples import COMPANIONS, LABELS, check_labels, remove, write_example


def labelled_tiles(folder: Path) -> list[Path]:
    """`LABEL/TILE`, where TILE is a photo, a five-channel TIFF or a folder of five frames."""
    paths = [
        path for path in sorted(folder.glob("[!.]*/[!.]*")) if path.is_dir() or path.suffix.lower() in IMAGE_SUFFIXES
    ]
    check_labels(folder, {path.parent.name.lower() for path in paths})
    return paths


def convert_tile(out: Path, path: Path) -> None:
    stack = open_input(path)
    if max(stack.width_px, stack.height_px) > 1.5 * TILE_PX:
        raise InputError(f"{path} is too large for one label to hold all over it. Cut it into {TILE_PX} px tiles.")
    label, name = path.parent.name.lower(), path.name if path.is_dir() else path.stem
    if stack.is_photo:
        write_example(out, label, name, stack.colour(0))
    else:
        top, left = (max(0, side - TILE_PX) // 2 for side in stack.planes.shape[1:])
        layers = stack.planes, np.moveaxis(fused(stack), -1, 0), np.moveaxis(stack.colour(4), -1, 0)
        planes, *colours = (fit_to(layer, TILE_PX)[:, top : top + TILE_PX, left : left + TILE_PX] for layer in layers)
        write_example(out, label, name, planes, None, fused=np.dstack(list(colours[0])), A=np.dstack(list(colours[1])))
    _remove_other_labels(out / label / f"{name}.{'jpg' if stack.is_photo else 'tiff'}")


def _remove_other_labels(tile: Path) -> None:
    """Of a tile that its owner has moved to another folder. Another picture of the same name stays."""
    for label in LABELS.keys() - {tile.parent.name}:
        twin = tile.parents[1] / label / tile.name
        if twin.is_file() and twin.read_bytes() == tile.read_bytes():
            remove([twin, *(twin.with_name(f"{twin.stem}{companion}.png") for companion in COMPANIONS)])
