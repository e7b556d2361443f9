"""Scans as one ZIP, to hand to another rig."""

import io
import lzma
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

from rig.core import files
from rig.core.documents import parse_stored
from rig.core.errors import DamagedError, InputError, TooLargeError
from rig.core.inspections import Inspection
from rig.core.places import ATTACHMENT, Record
from rig.store import attachments
from rig.store.folder import CALIBRATION, RECORD, ScanFolder, parse_record
from rig.store.shelf import FOLDERS, R

MOST_FILES = 20_000
MOST_BYTES = 16 * 2**30
MOST_RECORD_BYTES = 64 * 2**20
MOST_FILE_BYTES = 2**30
GAPS = "MISSING.txt"
UNREADABLE = BadZipFile, NotImplementedError, RuntimeError, EOFError, zlib.error, lzma.LZMAError


def packed(members: dict[str, Path | bytes], gaps: list[str]) -> Iterator[bytes]:
    """The ZIP, piece by piece. It holds no dates, so the same files give the same bytes."""
    if gaps:
        members = {GAPS: "".join(f"{gap}\n" for gap in gaps).encode()} | members
    with ZipFile(outlet := _Outlet(), "w") as archive:  # Not compressed: the frames are, already.
        for name, content in members.items():
            (member := ZipInfo(name)).external_attr = 0o644 << 16
            archive.writestr(member, content.read_bytes() if isinstance(content, Path) else content)
            yield outlet.taken()
    yield outlet.taken()


class _Outlet(io.BytesIO):
    """A file whose bytes are taken away as they are written. It still counts them, as a ZIP needs."""

    _gone = 0

    def taken(self) -> bytes:
        content = self.getvalue()
        self._gone += len(content)
        super().seek(0)
        self.truncate()
        return content

    def tell(self) -> int:
        return self._gone + super().tell()

    def seek(self, position: int, whence: int = 0) -> int:
        return self._gone + super().seek(position - self._gone)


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
        if not records and not self.records(Inspection):
            raise InputError("The ZIP holds no scans. Give one that a rig exported.")
        return sorted(records | {path.parent.parent for path in real if path.parent.name == "frames"})

    def records(self, kind: type[Record]) -> list[PurePosixPath]:
        return [path for path in self._within(FOLDERS[kind]) if path.suffix == ".json"]

    def record(self, path: PurePosixPath, kind: type[R]) -> R:
        return parse_stored(self.read(path), kind, path.name)

    def attachments(self) -> list[PurePosixPath]:
        return [path for path in self._within(attachments.FOLDER) if re.fullmatch(ATTACHMENT, path.name)]

    def read(self, path: PurePosixPath) -> bytes:
        with _unzipping(path.name):
            return self._archive.read(self._member(path))

    def unpack(self, home: PurePosixPath, into: Path) -> ScanFolder:
        """Only the names that the record gives are ever written, and every checksum is tested."""
        with _unzipping(f"Scan {home.name}"):
            record = self.read(home / RECORD)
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

    def _within(self, folder: str) -> list[PurePosixPath]:
        return sorted(path for path in self._members if path.parent.name == folder and not path.name.startswith("."))

    def _member(self, path: PurePosixPath) -> ZipInfo:
        if path not in self._members:
            raise DamagedError(f"The ZIP lacks {path}. Export it again.")
        most = MOST_RECORD_BYTES if path.suffix == ".json" else MOST_FILE_BYTES
        if self._members[path].file_size > most:
            raise TooLargeError(f"{path} is over {most >> 20} MiB, so no rig wrote it. Export it again.")
        return self._members[path]


@contextmanager
def _unzipping(what: str) -> Iterator[None]:
    try:
        yield
    except UNREADABLE as error:
        raise DamagedError(f"{what} is damaged or locked ({error}). Export it again.") from error
