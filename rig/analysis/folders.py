"""Which files of a folder or an upload are photos, and which are the five frames of a stack. It goes by names alone."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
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
FEWEST_LETTERED = 3
"""With so many other letters beside them, `a`, `d`, `l`, `r` and `u` only count photos."""
MOST_EXTRAS = 4
"""Pictures beside a stack's frames, such as a dark frame or a preview. More are a survey of their own."""
NOT_THE_USERS = ".", "@eaDir", "__MACOSX"
"""How the names of the folders begin that file systems and archives make for themselves."""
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


def items_in(path: Path, passed_over: Callable[[Path], object] = lambda path: None) -> list[Item]:
    """All that is at a path, its subfolders included, in the order of their names.

    Each file that a person might have taken for a part of it is given to `passed_over`.
    """
    if not path.is_dir():
        return [Item(path, (path,))]
    items, visited = [], set()
    for home, folders, names in os.walk(path, onerror=_refuse, followlinks=True):
        folder = Path(home)
        folders[:] = sorted(name for name in folders if not name.startswith(NOT_THE_USERS))
        if folder.resolve() in visited:  # A link leads back to it.
            folders.clear()
        elif RECORD in names:
            folders.clear()
            items.append(Item(folder, (folder,)))
        else:
            paths = [folder / name for name in sorted(names) if not name.startswith(".")]
            items += (here := items_among(paths, folder))
            taken, is_a_stack = {each for item in here for each in item.paths}, here[:1] and here[0].name == folder
            for each in paths:
                if each not in taken and (is_picture(each) or not is_a_stack):
                    passed_over(each)
        visited.add(folder.resolve())
    if not items:
        raise InputError(f"{path} holds no pictures. Give a folder of photos, or of the frames R, D, L, U and A.")
    return items


def items_among(paths: Iterable[Path], where: Path) -> list[Item]:
    """The files of one folder, or of one upload. Those that are no pictures are left out."""
    pictures = sorted(path for path in paths if is_picture(path))
    stacks = list(_stacks(pictures))
    in_stacks = {path for frames in stacks for path in frames}
    photos = [path for path in pictures if path not in in_stacks]
    if len(stacks) == 1 and _are_extras(photos, stacks[0]):
        return [Item(where, tuple(stacks[0]))]
    items = [Item(where / (_beginning(frames[0]).strip(" -_.") or "stack"), tuple(frames)) for frames in stacks]
    return sorted(items + [Item(path, (path,)) for path in photos], key=lambda item: item.name)


def _are_extras(photos: list[Path], frames: list[Path]) -> bool:
    if len(frames) < len(STACK_ORDER):
        return not photos
    return len(photos) <= MOST_EXTRAS or not _beginning(frames[0])


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES and path.name[0] != "." and not path.name.endswith(OVERLAY_ENDING)


def _stacks(pictures: list[Path]) -> Iterator[list[Path]]:
    strays = []
    for alike in _grouped(pictures, _beginning):
        frames = [path for path in alike if _light_of(path)]
        if sum(len(_ending(path)) == 1 for path in alike if path not in frames) >= FEWEST_LETTERED:
            continue
        if _count_of_lights(frames) >= FEWEST_FRAMES:
            yield frames
        else:
            strays += frames
    # A camera that numbers its files leaves frames such as `0041_R` and `0042_D`.
    for frames in _grouped(strays, lambda path: re.sub(r"\d", "", _beginning(path))):
        if len(frames) == _count_of_lights(frames) >= FEWEST_FRAMES:
            yield frames


def _grouped(paths: list[Path], key: Callable[[Path], str]) -> list[list[Path]]:
    groups = defaultdict(list)
    for path in paths:
        groups[key(path).casefold()].append(path)
    return list(groups.values())


def _count_of_lights(frames: list[Path]) -> int:
    return len({_light_of(path) for path in frames})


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
