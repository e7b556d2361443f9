"""An archive of many rigs' scans, in a folder or a bucket: `URL/SCAN_ID/`, laid out as on the rig."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import fsspec
from fsspec.implementations.local import LocalFileSystem

from rig.core import files
from rig.core.documents import read_stored
from rig.core.errors import InputError, RigError
from rig.core.places import Record
from rig.core.scan import ID_PATTERN, Scan, Status
from rig.inspection.merging import check_same_scan, holds_all_of
from rig.store.attachments import Attachments, is_whole
from rig.store.folder import RECORD, ScanFolder, folders_in, parse_record
from rig.store.shelf import FOLDERS, record_files

LASTING = {"file", "s3", "gs", "gcs", "abfs", "adl", "oci", "sftp", "ftp", "smb", "webdav", "hdfs", "webhdfs"}
"""The protocols whose files are known to outlast the command."""
BUCKETS = {"s3", "gs", "gcs", "abfs", "oci"}
"""These have no folders. Asked for one, their libraries make the bucket, and some servers make it for any file."""


def finished(data: Path) -> Iterator[ScanFolder]:
    """A damaged one is included, so that it is reported."""
    if not (data / "scans").is_dir():
        raise InputError(f"{data} is no rig's data folder. Give --data.")
    for folder in folders_in(data / "scans"):
        try:
            scan = folder.read()
        except InputError:
            yield folder
        else:
            if scan.captured and scan.status is not Status.RUNNING:
                yield folder


class Archive:
    def __init__(self, url: str) -> None:
        self._url = url
        with self._reaching():
            self._there, self._root = fsspec.url_to_fs(url, use_listings_cache=False)
        self._is_folder = isinstance(self._there, LocalFileSystem)
        named = self._there.protocol
        self._protocols = {named} if isinstance(named, str) else set(named)

    def check_holds_copies_of(self, data: Path) -> None:
        """A rig that frees its scans must not have copied them to nowhere, or into itself."""
        if "::" in self._url or not LASTING & self._protocols:
            raise InputError(
                f"{self._url} may not keep what it is given. Give a folder, or such as s3://bucket/prefix."
            )
        if self._is_folder and Path(self._root).resolve().is_relative_to(data.resolve()):
            raise InputError(f"{self._url} is inside the rig's own data folder. Give a folder elsewhere.")

    def send(self, folder: ScanFolder, read_back: bool = False) -> int:
        """Returns how many files were missing. The record goes last, so a scan that has one there is whole.

        A copy that was verified when it was sent is read back again only if asked.
        """
        scan, home = folder.read(), f"{self._root}/{folder.path.name}"
        if self._is_folder and Path(home).exists() and Path(home).samefile(folder.path):
            raise InputError(f"{self._url} is where the rig keeps its scans, so it holds no copy. Give another folder.")
        with self._reaching():
            if self._there.exists(f"{home}/{RECORD}"):
                content = self._there.cat_file(f"{home}/{RECORD}")
                if content == (folder.path / RECORD).read_bytes() and not read_back:
                    return 0
                _check_ancestor(parse_record(content, f"The archive's record of scan {scan.id}"), scan)
            folder.verify()
            self._make_folder(f"{home}/frames")
            return sum(self._put(folder.path / name, f"{home}/{name}") for name in folder.evidence())

    def send_records(self, data: Path, rig: str) -> int:
        """Structures, inspections and what they name. Rigs may share a structure, so each has a folder for its own."""
        records = [path for kind in FOLDERS for path in record_files(data, kind) if _is_readable(path, kind)]
        sent = 0
        with self._reaching():
            for path in [*Attachments(data).all(), *records]:
                home = f"{self._root}/rigs/{rig}/{path.parent.name}"
                self._make_folder(home)
                if path in records or (not self._there.exists(f"{home}/{path.name}") and is_whole(path)):
                    sent += self._put(path, f"{home}/{path.name}")
        return sent

    def scans(self) -> list[str]:
        with self._reaching():
            names = [path.split("/")[-2] for path in self._there.glob(f"{self._root}/*/{RECORD}")]
        return sorted(name for name in names if re.fullmatch(ID_PATTERN, name))

    def fetch(self, scan_id: str, into: Path) -> ScanFolder:
        with self._reaching():
            self._there.get(f"{self._root}/{scan_id}", str(into / scan_id), recursive=True)
        return ScanFolder(into / scan_id)

    def _make_folder(self, path: str) -> None:
        if not BUCKETS & self._protocols:
            self._there.makedirs(path, exist_ok=True)
            return
        bucket = self._root.partition("/")[0]
        try:
            with suppress(PermissionError):  # Keys may be good for one prefix alone.
                self._there.info(bucket)
        except FileNotFoundError:
            raise InputError(f"There is no bucket '{bucket}'. Check its name, or create it first.") from None

    def _put(self, source: Path, target: str) -> bool:
        digest = files.sha256(source)
        if self._there.exists(target) and self._sha256(target) == digest:
            return False
        if self._is_folder:  # A bucket takes a file whole or not at all. A folder needs help.
            files.copy(source, Path(target))
        else:
            self._there.put_file(str(source), target)
        if self._sha256(target) != digest:
            raise RigError(f"The copy of {source.name} at {self._url} differs from ours. Sync again.")
        return True

    def _sha256(self, path: str) -> str:
        return hashlib.sha256(self._there.cat_file(path)).hexdigest()

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except RigError:
            raise
        except Exception as error:  # Each kind of storage has errors of its own.
            reason = str(error).partition("\n")[0]
            raise RigError(
                f"The archive cannot be used: {reason}. Check its address, the keys and the network."
            ) from error


def _is_readable(path: Path, kind: type[Record]) -> bool:
    """A damaged record must not replace its good copy."""
    try:
        read_stored(path, kind)
    except InputError:
        return False
    return True


def _check_ancestor(theirs: Scan, ours: Scan) -> None:
    """Ours may replace a record only if it is the same scan with nothing taken away."""
    check_same_scan(ours, theirs)
    if not holds_all_of(ours, theirs):
        raise RigError(f"The archive's scan {ours.id} has reviews or analyses that ours lacks, and is left as it is.")
