"""Scans as one ZIP, to hand to another rig."""

import lzma
import re
import shutil
import zlib
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from rig.core.errors import InputError, TooLargeError
from rig.core.scan import ID_PATTERN
from rig.store import files
from rig.store.folder import ScanFolder

MOST_FILES = 20_000
MOST_BYTES = 16 * 2**30
MOST_RECORD_BYTES = 64 * 2**20
_MEMBER = re.compile(rf"(?:[^/]+/)?({ID_PATTERN[1:-1]}/(?:scan\.json|calibration\.json|frames/\w+\.\w+))", re.ASCII)


def pack(folders: list[ScanFolder], file: IO[bytes]) -> None:
    with ZipFile(file, "w", strict_timestamps=False) as archive:  # Not compressed: the frames are, already.
        for folder in folders:
            folder.verify()
            for name in folder.evidence():
                archive.write(folder.path / name, f"{folder.path.name}/{name}")


def unpack(file: IO[bytes], into: Path, room_bytes: int) -> list[ScanFolder]:
    """Only the names that a scan has are ever written, and every checksum is tested."""
    try:
        with ZipFile(file) as archive:
            members = [(found[1], each) for each in archive.infolist() if (found := _MEMBER.fullmatch(each.filename))]
            sizes = [each.file_size for _, each in members]
            records = [each.file_size for name, each in members if name.endswith(".json")]
            if (
                len(members) > MOST_FILES
                or sum(sizes) > min(MOST_BYTES, room_bytes)
                or max(records, default=0) > MOST_RECORD_BYTES
            ):
                raise TooLargeError(
                    "The ZIP holds more than the limits or the disk allow. Export fewer scans at a time."
                )
            for name, member in members:
                files.make_folder((into / name).parent)
                with archive.open(member) as packed, files.durably(into / name) as unpacked:
                    shutil.copyfileobj(packed, unpacked)
    except (BadZipFile, NotImplementedError, RuntimeError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"The ZIP is damaged or locked ({error}). Export it again.") from error
    if not (folders := [ScanFolder(path) for path in sorted(into.iterdir())]):
        raise InputError("The ZIP holds no scans. Give one that a rig exported.")
    for folder in folders:
        folder.verify()
    return folders
