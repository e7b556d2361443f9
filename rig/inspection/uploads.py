"""Making a scan's folder of a photo or stack that was taken elsewhere."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import IO, Any

from rig.analysis.folders import Item
from rig.analysis.inputs import open_files
from rig.core.errors import InputError
from rig.core.lights import STACK_ORDER
from rig.core.scale import GivenScale
from rig.core.scan import FrameRecord
from rig.core.shot import Encoding
from rig.store.folder import ScanFolder

Upload = tuple[str, IO[bytes]]
"""A file's name, as its sender gave it, and its content."""


@dataclass(frozen=True)
class Received:
    folder: ScanFolder
    frames: tuple[FrameRecord, ...]
    originals: list[Path]

    def facts(self, scale: GivenScale, encoding: Encoding) -> dict[str, Any]:
        """For its record. It raises if the files cannot be opened."""
        stack = open_files(self.originals, scale, encoding=encoding)
        opened = {"is_photo": stack.is_photo, "simulated": stack.simulated, "encoding": encoding, **scale.as_recorded()}
        return {"imported": True, "captured": True, "frames": self.frames, **opened}


def receive(uploads: Sequence[Upload], scratch: Path) -> Received:
    paths = [_save(scratch / str(number), *upload) for number, upload in enumerate(uploads)]
    paths = Item(Path("The upload"), tuple(paths)).files()
    lights = [None] if len(paths) == 1 else STACK_ORDER
    folder = ScanFolder(scratch / "scan")
    frames = [folder.adopt(light, path, path.name) for light, path in zip(lights, paths, strict=True)]
    return Received(folder, tuple(frames), paths)


def _save(folder: Path, given_name: str, content: IO[bytes]) -> Path:
    name = PureWindowsPath(given_name).name  # It splits at both kinds of slash.
    if name.strip(".") == "" or not name.isprintable() or len(name.encode()) > 255:
        raise InputError("An uploaded file's name is empty, unprintable or over 255 bytes. Rename it.")
    folder.mkdir()
    with (folder / name).open("wb") as file:
        shutil.copyfileobj(content, file)
    return folder / name
