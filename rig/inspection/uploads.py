"""Sorting an upload into photos and stacks, and making a scan's folder of each."""

import hashlib
import shutil
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import IO, Any

from rig.analysis.folders import Item, is_picture, items_among
from rig.analysis.inputs import open_files
from rig.core.documents import Data
from rig.core.errors import InputError
from rig.core.lights import STACK_ORDER
from rig.core.scale import GivenScale
from rig.core.scan import Scan
from rig.core.shot import Encoding
from rig.core.stack import Stack
from rig.store.folder import ScanFolder

Upload = tuple[str, IO[bytes]]
"""A file's name, as its sender gave it, and its content."""
LONGEST_NAME_BYTES = 255
CHUNK_BYTES = 2**20
NO_PICTURE = "It is not named as a photo, so it was left out."
BESIDE_A_STACK = "It lies beside the five frames of a stack, so it was left out. If it is a photo, import it alone."


class Part(Data):
    """One photo or stack of an upload, or a file that is neither."""

    input: str
    """The file's name, or the beginning that a stack's names share."""
    files: tuple[int, ...]
    """Their places in the upload, from 0. Two files may have one name."""
    left_out: str | None = None
    """Why, if it is."""


def parts_of(names: Sequence[str]) -> list[Part]:
    """In the order of the upload. A file on its own is tried whatever its name."""
    if len(names) == 1:
        return [Part(input=names[0], files=(0,))]
    folders: dict[PureWindowsPath, list[Path]] = defaultdict(list)
    for place, given in enumerate(map(PureWindowsPath, names)):  # It splits at both kinds of slash.
        folders[given.parent].append(Path(str(place), given.name or "_"))
    parts = []
    for folder, paths in folders.items():
        items = items_among(paths, Path("stack"))
        for item in items:
            places = tuple(sorted(map(_place_of, item.paths)))
            name = names[places[0]] if len(places) == 1 else (folder / item.name.name).as_posix()
            parts.append(Part(input=name, files=places))
        for path in set(paths).difference(*(item.paths for item in items)):
            why = BESIDE_A_STACK if is_picture(path) else NO_PICTURE
            parts.append(Part(input=names[_place_of(path)], files=(_place_of(path),), left_out=why))
    return sorted(parts, key=lambda part: part.files)


def _place_of(path: Path) -> int:
    return int(path.parts[0])


def in_stack_order(uploads: Sequence[Upload]) -> list[Upload]:
    """Of one part, under names that can be stored."""
    paths = [Path(str(place), _checked_name(name)) for place, (name, _) in enumerate(uploads)]
    return [(path.name, uploads[_place_of(path)][1]) for path in Item(Path("The upload"), tuple(paths)).files()]


def _checked_name(given: str) -> str:
    """Any script, space and emoji will do."""
    name = PureWindowsPath(given).name
    has_controls = any(unicodedata.category(each) in ("Cc", "Cs") for each in name)
    if name.strip(".") == "" or has_controls or len(name.encode()) > LONGEST_NAME_BYTES:
        raise InputError(
            f"An uploaded file's name is empty, holds a control character or is over {LONGEST_NAME_BYTES} bytes. "
            "Rename it."
        )
    return name


def sha256s(uploads: Sequence[Upload]) -> tuple[str, ...]:
    digests = []
    for _, content in uploads:
        content.seek(0)
        digest = hashlib.sha256()
        while chunk := content.read(CHUNK_BYTES):
            digest.update(chunk)
        digests.append(digest.hexdigest())
    return tuple(digests)


def saved(uploads: Sequence[Upload], scratch: Path) -> list[Path]:
    paths = [scratch / str(place) / name for place, (name, _) in enumerate(uploads)]
    for path, (_, content) in zip(paths, uploads, strict=True):
        path.parent.mkdir()
        content.seek(0)
        with path.open("wb") as file:
            shutil.copyfileobj(content, file)
    return paths


@dataclass(frozen=True)
class Received:
    folder: ScanFolder
    stack: Stack
    facts: dict[str, Any]
    """For its record."""


def receive(uploads: Sequence[Upload], scratch: Path, scale: GivenScale, encoding: Encoding) -> Received:
    """Of one file, or five in stack order. It raises if they cannot be opened."""
    paths, folder = saved(uploads, scratch), ScanFolder(scratch / "scan")
    stack = open_files(paths, scale, encoding=encoding)
    lights = [None] if len(paths) == 1 else STACK_ORDER
    frames = tuple(folder.adopt(light, path, path.name) for light, path in zip(lights, paths, strict=True))
    kept = {"imported": True, "captured": True, "frames": frames, "encoding": encoding, **scale.as_recorded()}
    return Received(folder, stack, kept | facts_of(stack))


def facts_of(stack: Stack) -> dict[str, Any]:
    """What a picture says of itself, as fields of its scan."""
    told = {name: value for name, value in stack.exif if name in Scan.model_fields}
    return told | {"is_photo": stack.is_photo, "simulated": stack.simulated}
