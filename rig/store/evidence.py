"""Scans as one ZIP, to hand to another rig."""

import lzma
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

from rig.core import files
from rig.core.errors import DamagedError, InputError, TooLargeError
from rig.store.folder import CALIBRATION, RECORD, ScanFolder, parse_record

MOST_FILES = 20_000
MOST_BYTES = 16 * 2**30
MOST_RECORD_BYTES = 64 * 2**20
GAPS = "MISSING.txt"
UNREADABLE = BadZipFile, NotImplementedError, RuntimeError, EOFError, zlib.error, lzma.LZMAError


def pack(folders: list[ScanFolder], gaps: list[str], file: IO[bytes]) -> None:
    """The folders must have been verified. `gaps` say what should be in it, and is not."""
    with ZipFile(file, "w", strict_timestamps=False) as archive:  # Not compressed: the frames are, already.
        if gaps:
            archive.writestr(GAPS, "".join(f"{gap}\n" for gap in gaps))
        for folder in folders:
            for name in folder.evidence():
                archive.write(folder.path / name, f"{folder.id}/{name}")


class Evidence:
    """A scan is wherever a record is, since people unpack, rename, nest and zip again."""

    def __init__(self, file: IO[bytes], room_bytes: int) -> None:
        with _unzipping("The ZIP"):
            self._archive = ZipFile(file)
        # Some Windows tools write backslashes.
        members = {PurePosixPath(each.filename.replace("\\", "/")): each for each in self._archive.infolist()}
        self._members = {path: each for path, each in members.items() if not each.is_dir()}
        self.size_bytes = sum(each.file_size for each in members.values())
        if len(members) > MOST_FILES or self.size_bytes > min(MOST_BYTES, room_bytes):
            raise TooLargeError("The ZIP holds more than the limits or the disk allow. Export fewer scans at a time.")

    def homes(self) -> list[PurePosixPath]:
        """The folders that hold a scan, or what is left of one."""
        real = [path for path in self._members if not path.name.startswith(".")]  # macOS adds such.
        records = {path.parent for path in real if path.name == RECORD}
        if not records:
            raise InputError("The ZIP holds no scans. Give one that a rig exported.")
        return sorted(records | {path.parent.parent for path in real if path.parent.name == "frames"})

    def unpack(self, home: PurePosixPath, into: Path) -> ScanFolder:
        """Only the names that the record gives are ever written, and every checksum is tested."""
        with _unzipping(f"Scan {home.name}"):
            record = self._archive.read(self._member(home / RECORD))
            scan = parse_record(record, f"The record of scan {home.name}")
            names = [f"frames/{frame.file}" for frame in scan.frames]
            if home / CALIBRATION in self._members:
                names.append(CALIBRATION)
            folder = ScanFolder(into / scan.id)
            for name in [*names, RECORD]:
                files.make_folder((folder.path / name).parent)
                with self._archive.open(self._member(home / name)) as packed, files.durably(folder.path / name) as file:
                    shutil.copyfileobj(packed, file)
        folder.verify()
        return folder

    def _member(self, path: PurePosixPath) -> ZipInfo:
        if path not in self._members:
            raise DamagedError(f"The ZIP lacks {path}. Export it again.")
        if path.suffix == ".json" and self._members[path].file_size > MOST_RECORD_BYTES:
            raise TooLargeError(f"{path} is over {MOST_RECORD_BYTES >> 20} MiB, so no rig wrote it. Export it again.")
        return self._members[path]


@contextmanager
def _unzipping(what: str) -> Iterator[None]:
    try:
        yield
    except UNREADABLE as error:
        raise DamagedError(f"{what} is damaged or locked ({error}). Export it again.") from error
