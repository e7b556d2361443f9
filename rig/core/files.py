"""Writing so that a power cut leaves each file wholly old or wholly new."""

import errno
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import IO

PARTIAL = ".partial"


@contextmanager
def durably(path: Path, mode: int = 0o666) -> Iterator[IO[bytes]]:
    partial = path.with_name(f".{token_hex(4)}{PARTIAL}")
    try:
        with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    sync_folder(path.parent)


def write_text(path: Path, text: str, mode: int = 0o666) -> None:
    with durably(path, mode) as file:
        file.write(text.encode())


def copy(source: Path, target: Path) -> None:
    make_folder(target.parent)
    with durably(target) as file, source.open("rb") as original:
        shutil.copyfileobj(original, file)


def move(source: Path, target: Path) -> None:
    source.replace(target)
    sync_folder(target.parent)
    sync_folder(source.parent)


def make_folder(path: Path) -> None:
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(exist_ok=True)
        sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    """A new name is safe only once its folder is."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def in_words(error: OSError) -> str:
    """Why the rig could not write, and what to do."""
    if is_full(error):
        return "The rig's disk is full. Copy scans away, delete them, and empty the trash."
    return f"The rig's disk cannot be written ({error.strerror}). Restart the rig, and if that fails check its card."


def is_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
