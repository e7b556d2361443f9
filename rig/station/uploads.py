"""Taking in a photo or stack that was made elsewhere."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import IO

from rig.analysis.inputs import find_frames, open_files, with_scale
from rig.core.errors import InputError
from rig.core.lights import STACK_ORDER
from rig.core.scan import Scan, ScanRequest
from rig.store.scans import Store

Upload = tuple[str, IO[bytes]]
"""A file's name, as its sender gave it, and its content."""


def store_uploads(
    store: Store,
    scratch: Path,
    uploads: Sequence[Upload],
    request: ScanRequest,
    mm_per_px: float | None,
    stamp: dict[str, object],
) -> Scan:
    """Nothing is stored unless it can be opened."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        paths = [_save(Path(folder, str(number)), *upload) for number, upload in enumerate(uploads)]
        paths = paths if len(paths) == 1 else find_frames(paths, "The upload")
        stack = with_scale(open_files(paths), mm_per_px)
        scan = store.create(
            request,
            **stamp,
            imported=True,
            is_photo=stack.is_photo,
            simulated=stack.simulated,
            given_mm_per_px=mm_per_px,
        )
        lights = [None] if len(paths) == 1 else STACK_ORDER
        try:
            frames = [
                store.folder(scan.id).adopt(light, path, path.name) for light, path in zip(lights, paths, strict=True)
            ]
            return store.update(scan.id, frames=tuple(frames), captured=True)
        except OSError:
            store.delete(scan.id)
            store.purge(scan.id)
            raise


def _save(folder: Path, given_name: str, content: IO[bytes]) -> Path:
    name = PureWindowsPath(given_name).name  # It splits at both kinds of slash.
    if name.strip(".") == "" or not name.isprintable() or len(name.encode()) > 255:
        raise InputError("An uploaded file's name is empty, unprintable or over 255 bytes. Rename it.")
    folder.mkdir()
    with (folder / name).open("wb") as file:
        shutil.copyfileobj(content, file)
    return folder / name
