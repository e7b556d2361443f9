"""Training sets on disk: `SET/LABEL/NAME.jpg` for a photo tile, `SET/LABEL/NAME.tiff` for five lights.

Beside a tile may lie `NAME.fused.png`, `NAME.A.png` (colour under all lamps) and `NAME.mask.png` (red
centre lines, green spalls). What comes before the last hyphen of NAME is the tile's scene.
"""

import errno
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from zlib import crc32

import cv2
import numpy as np

from rig.core.arrays import U8, U16, Array
from rig.core.errors import DiskFullError, InputError
from rig.detect.encoding import CLASSES
from rig.imaging import srgb
from rig.imaging.files import IMAGE_SUFFIXES, read_picture
from rig.imaging.tiff import write_stack

# `crack` is for sets that do not say how wide: either answer is right.
LABELS = {**{name: (name,) for name in CLASSES}, "crack": ("thin", "thick")}
COMPANIONS = (".fused", ".A", ".mask")
PHOTO_TILE_PX = 256
"""The side of the tiles that are cut from photos or painted. It leaves room to shift a classifier's view."""
UNSURE = 96
"""In a tile's plane of centre lines: a line may or may not run here."""
SCENES = "scenes"
"""The folder of whole scenes, beside those of the labels."""


@dataclass(frozen=True)
class Example:
    path: Path
    label: str

    @property
    def scene(self) -> str:
        return self.path.stem.rpartition("-")[0] or self.path.stem

    @property
    def held_back(self) -> bool:
        """One scene in twelve, by its name alone, so that it stays out as the set grows."""
        return crc32(self.scene.encode()) % 12 == 0

    def planes(self) -> U16:
        """Lights x height x width in linear light. A photo has one light."""
        return read_picture(self.path).planes()

    def colour(self, companion: str = ".fused") -> U16:
        """3 x height x width in linear light."""
        path = self.beside(companion)
        return np.moveaxis(srgb.to_linear(read_picture(path if path.exists() else self.path).srgb()), -1, 0)

    def mask(self) -> U8 | None:
        """2 x height x width: centre lines, then spalls."""
        path = self.beside(".mask")
        return np.moveaxis(read_picture(path).pixels[..., :2], -1, 0) if path.exists() else None

    def beside(self, companion: str) -> Path:
        return self.path.with_name(f"{self.path.stem}{companion}.png")


def find_scenes(folder: Path) -> list[Example]:
    """Those that are whole. A scene has masks in place of a label."""
    return [Example(truth.parent, SCENES) for truth in sorted(folder.glob(f"{SCENES}/*/truth.json"))]


def has_tiles(folder: Path) -> bool:
    return any(any(folder.glob(f"{label}/[!.]*")) for label in LABELS)


def find_scenes_and_other_tiles(folder: Path) -> list[Example]:
    """What a dense network learns from. A tile that was cut from one of the scenes tells it nothing more."""
    scenes = find_scenes(folder)
    whole, tiles = {each.scene for each in scenes}, find_examples(folder) if has_tiles(folder) or not scenes else []
    return scenes + [tile for tile in tiles if tile.scene not in whole]


def find_examples(folder: Path) -> list[Example]:
    examples = [
        Example(path, path.parent.name.lower())
        for path in sorted(folder.glob("*/[!.]*"))
        if path.suffix.lower() in IMAGE_SUFFIXES and not path.stem.endswith(COMPANIONS)
    ]
    check_labels(folder, {example.label for example in examples})
    return examples


def check_labels(folder: Path, labels: set[str]) -> None:
    names = ", ".join(LABELS)
    if not labels:
        raise InputError(f"{folder} holds no labelled tiles. Put them in folders named {names}.")
    if unknown := labels - set(LABELS):
        raise InputError(f"{folder} has a folder '{min(unknown)}', which is no label. Name it one of {names}.")


def write_example(folder: Path, label: str, name: str, pixels: U8 | U16, mask: U8 | None = None, **colours: U8) -> None:
    """`pixels` is an sRGB photo, or five linear planes. `colours` are the sRGB companions."""
    if mask is not None:
        colours["mask"] = _as_colours(mask)
    for companion, image in colours.items():
        write_picture(folder / label / f"{name}.{companion}.png", image)
    # The tile goes last, so that it never lacks its mask.
    if pixels.dtype == np.uint8:
        write_picture(folder / label / f"{name}.jpg", pixels, cv2.IMWRITE_JPEG_QUALITY, 92)
    else:
        write_stack(content := BytesIO(), srgb.to_srgb(pixels))
        write_file(folder / label / f"{name}.tiff", content.getvalue())


def copy_example(folder: Path, example: Example, mask: U8 | None) -> None:
    """With its companions, and this mask if there is one."""
    home = folder / example.label
    if mask is not None:
        write_picture(home / f"{example.path.stem}.mask.png", _as_colours(mask))
    for path in filter(Path.exists, [*map(example.beside, COMPANIONS), example.path]):
        write_file(home / path.name, path.read_bytes())


def _as_colours(mask: U8) -> U8:
    return np.dstack([*mask, np.zeros_like(mask[0])])


def write_picture(path: Path, rgb: Array, *options: int) -> None:
    write_file(path, cv2.imencode(path.suffix, rgb[..., ::-1], options)[1].tobytes())


def write_file(path: Path, content: bytes) -> None:
    """Whole or not at all."""
    partial = path.with_name(f".{path.name}.partial")
    with _changing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def scenes_in(folder: Path) -> dict[str, list[Path]]:
    """The files and folders of each scene of a set. Tiles come before their companions."""
    paths = [path for part in (*LABELS, SCENES) for path in folder.glob(f"{part}/[!.]*")]
    scenes = defaultdict(list)
    for path in sorted(paths, key=lambda path: path.stem.endswith(COMPANIONS)):
        scenes[path.name.rpartition("-")[0]].append(path)
    return scenes


def remove_scenes(folder: Path, names: Iterable[str]) -> None:
    """Before they are cut again, so that no label outlives the reason for it."""
    scenes = scenes_in(folder)
    remove(path for name in names for path in scenes.get(name, ()))


def remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with _changing(path):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


@contextmanager
def _changing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"Cannot write {path}: {error.strerror}."
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise DiskFullError(
                f"{cause} Free some space or give an --out on another disk, and run it again."
            ) from error
        raise InputError(f"{cause} Give an --out that is a folder you may write to, and run it again.") from error
