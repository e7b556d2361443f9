"""Which files of a folder or an upload are photos, and which are the five frames of a stack. It goes by names alone."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from rig.core.errors import InputError
from rig.core.lights import STACK_ORDER, Light
from rig.imaging.files import IMAGE_SUFFIXES
from rig.store.folder import RECORD

WORDS = dict(zip(STACK_ORDER, ("right", "down", "left", "up", "all"), strict=True))
LIGHTS = {name: light for light, word in WORDS.items() for name in (word, light.lower())}
FEWEST_FRAMES = 4
"""With so many lights named, one frame is missing. Fewer may be photos, such as `pier left` and `pier right`."""
FEWEST_BARE_FRAMES = 2
"""Nobody calls a photo just `R` or `up`."""
MOST_EXTRAS = 4
"""Pictures beside a stack's frames, such as a dark frame or a preview. More are a survey of their own."""
OVERLAY_ENDING = ".overlay.jpg"
"""What `--out` writes. It has cracks drawn on it, so it is never taken for a photo."""


@dataclass(frozen=True)
class Item:
    """One photo, five-channel TIFF or stored scan, or the frames of one stack, which may still lack one."""

    name: Path
    """The file or the folder; for a stack among other pictures, the beginning that its frames' names share."""
    paths: tuple[Path, ...]

    @property
    def is_stored_scan(self) -> bool:
        return (self.name / RECORD).is_file()

    def files(self) -> list[Path]:
        """The one file, or the five frames in stack order."""
        return list(self.paths) if len(self.paths) == 1 else [self._frame(light) for light in STACK_ORDER]

    def _frame(self, light: Light) -> Path:
        named, where = [path for path in self.paths if _light_of(path) is light], self.name.resolve().name
        if not named:
            raise InputError(
                f"{where} has no frame {light}. Add the one lit from '{WORDS[light]}', as {light}.png, .jpg or .tiff."
            )
        if len(named) > 1:
            raise InputError(f"{where} has two frames {light}: {named[0].name} and {named[1].name}. Move one away.")
        return named[0]


def items_in(path: Path) -> list[Item]:
    """All that is at a path, its subfolders included, in the order of their names."""
    if not path.is_dir():
        return [Item(path, (path,))]
    items = []
    for home, folders, names in os.walk(path, onerror=_refuse):
        folder = Path(home)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "@", "__MACOSX")))
        if RECORD in names:
            folders.clear()
            items.append(Item(folder, (folder,)))
        else:
            items += items_among([folder / name for name in names], folder)
    if not items:
        raise InputError(f"{path} holds no pictures. Give a folder of photos, or of the frames R, D, L, U and A.")
    return items


def items_among(paths: Iterable[Path], where: Path) -> list[Item]:
    """The files of one folder, or of one upload. Those that are no pictures are left out."""
    pictures = sorted(path for path in paths if is_picture(path))
    stacks = list(_stacks(pictures))
    in_stacks = {path for frames in stacks for path in frames}
    photos = [path for path in pictures if path not in in_stacks]
    if len(stacks) == 1 and (len(photos) <= MOST_EXTRAS or not _beginning(stacks[0][0])):
        return [Item(where, tuple(stacks[0]))]
    items = [Item(where / (_beginning(frames[0]).strip(" -_.") or "stack"), tuple(frames)) for frames in stacks]
    return sorted(items + [Item(path, (path,)) for path in photos], key=lambda item: item.name)


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES and path.name[0] != "." and not path.name.endswith(OVERLAY_ENDING)


def _stacks(pictures: list[Path]) -> Iterator[list[Path]]:
    by_beginning = defaultdict(list)
    for path in pictures:
        by_beginning[_beginning(path).casefold()].append(path)
    strays = []
    for beginning, alike in by_beginning.items():
        frames = [path for path in alike if _light_of(path)]
        if beginning and any(len(_ending(path)) == 1 for path in alike if path not in frames):
            continue  # Photos that are lettered from a to z.
        if len({_light_of(path) for path in frames}) >= (FEWEST_FRAMES if beginning else FEWEST_BARE_FRAMES):
            yield frames
        else:
            strays += frames
    # A camera that numbers its files leaves frames such as `0041_R` and `0042_D`.
    if len(strays) == len({_light_of(path) for path in strays}) >= FEWEST_FRAMES:
        yield strays


def _light_of(path: Path) -> Light | None:
    """A frame's name ends in its light, as in `R.png` or `Pier 3 - right.TIF`."""
    return LIGHTS.get(_ending(path).lower())


def _ending(path: Path) -> str:
    """The letters that its name ends in."""
    return re.split(r"[\W_\d]+", path.stem)[-1]


def _beginning(path: Path) -> str:
    return path.stem.removesuffix(_ending(path))


def _refuse(error: OSError) -> None:
    raise InputError(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.") from error
