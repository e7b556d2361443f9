"""Training sets on disk: `SET/LABEL/NAME.jpg` for a photo tile, `SET/LABEL/NAME.tiff` for five lights.

Beside a tile may lie `NAME.fused.png`, `NAME.A.png` (colour under all lamps) and `NAME.mask.png` (red
centre lines, green spalls). What comes before the last hyphen of NAME is the tile's scene.
"""

from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import cv2
import numpy as np

from rig.core.arrays import U8, U16
from rig.core.errors import InputError
from rig.detect.encoding import CLASSES
from rig.imaging import srgb
from rig.imaging.files import IMAGE_SUFFIXES, read_picture
from rig.imaging.tiff import write_stack

# `crack` is for sets that do not say how wide: either answer is right.
LABELS = {**{name: (name,) for name in CLASSES}, "crack": ("thin", "thick")}
COMPANIONS = (".fused", ".A", ".mask")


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
        path = self._beside(companion)
        return np.moveaxis(srgb.to_linear(read_picture(path if path.exists() else self.path).srgb()), -1, 0)

    def mask(self) -> U8 | None:
        """2 x height x width: centre lines, then spalls."""
        path = self._beside(".mask")
        return np.moveaxis(read_picture(path).pixels[..., :2], -1, 0) if path.exists() else None

    def _beside(self, companion: str) -> Path:
        return self.path.with_name(f"{self.path.stem}{companion}.png")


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
    stem = folder / label / name
    stem.parent.mkdir(parents=True, exist_ok=True)
    if pixels.dtype == np.uint8:
        cv2.imwrite(f"{stem}.jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 92])
    else:
        write_stack(Path(f"{stem}.tiff"), srgb.to_srgb(pixels))
    if mask is not None:
        colours["mask"] = np.dstack([*mask, np.zeros_like(mask[0])])
    for companion, image in colours.items():
        cv2.imwrite(f"{stem}.{companion}.png", image[..., ::-1])
