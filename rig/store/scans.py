"""All of a rig's scans, as folders under `scans/`, and those that were deleted, under `trash/`."""

import errno
import logging
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from weakref import WeakValueDictionary

from rig.core import files
from rig.core.errors import BusyError, DamagedError, NotFoundError
from rig.core.scan import Scan, Status, number_of
from rig.store.count import Count
from rig.store.folder import RECORD, ScanFolder, folders_in
from rig.store.index import Index

log = logging.getLogger(__name__)


class Scans:
    """Each scan has a lock of its own, so work on one never holds up another."""

    def __init__(self, data: Path, rig: str, changed: Callable[[], object]) -> None:
        self._home, self._trash, self._rig, self._changed = data / "scans", data / "trash", rig, changed
        self._locks: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()
        self._locks_lock = threading.Lock()
        self.index, self.trash_index = Index(), Index()
        self.watchers: list[Callable[[str], object]] = []
        """Each is given a scan's id when that may have changed, while the scan's lock is still held."""
        self.damaged: dict[str, str] = {}
        """What is wrong with each, by id. They are left as they are."""
        self.unsaved: dict[str, Scan | None] = {}
        """Records that the disk would not take, which stand in for those on it. None if it can be worked out again."""

        with suppress(OSError):  # A disk that cannot be written must not stop the start.
            files.make_folder(self._home)
            files.make_folder(self._trash)
            (data / "index.sqlite").unlink(missing_ok=True)  # Of format 1. It holds the names of deleted scans.
        live, deleted = folders_in(self._home), folders_in(self._trash)
        self._count = Count(data / "count.json", [number_of(folder.id) for folder in live + deleted])
        for folder in reversed(live):  # Newest first, so that a count that lags is saved only once.
            with suppress(DamagedError), self._noting_damage(folder.id):
                self._list(folder.read_in_store())
        for folder in deleted:
            with suppress(DamagedError):
                self.trash_index.put(folder.read_in_store())

    def new_id(self) -> str:
        """The count orders one rig's scans. The random part keeps apart those of two rigs, even clones."""
        return f"{self._count.next():06}-{token_hex(6)}"

    def has(self, scan_id: str) -> bool:
        return scan_id in self.index or scan_id in self.damaged

    def folder(self, scan_id: str) -> ScanFolder:
        if not self.has(scan_id):
            where = "is in the trash. Restore it" if scan_id in self.trash_index else "is not here. Check the list"
            raise NotFoundError(f"There is no scan '{scan_id}': it {where}.")
        return ScanFolder(self._home / scan_id)

    @contextmanager
    def reading(self, scan_id: str) -> Iterator[ScanFolder]:
        """Damage that turns up meanwhile is noted."""
        with self._noting_damage(scan_id):
            yield self.folder(scan_id)

    def read(self, scan_id: str) -> Scan:
        with self.locked(scan_id), self.reading(scan_id) as folder:
            return self.unsaved.get(scan_id) or folder.read_in_store()

    def verify(self, scan_id: str) -> None:
        """Raises if any of its files is damaged. One that has been mended is listed again."""
        with self.reading(scan_id) as folder:
            folder.read_in_store()
            folder.verify()
        with self.locked(scan_id):
            if self.damaged.pop(scan_id, None):
                self._list(self.read(scan_id))

    @contextmanager
    def locked(self, scan_id: str) -> Iterator[None]:
        with self._locks_lock:
            lock = self._locks.setdefault(scan_id, threading.RLock())
        with lock:
            yield

    def write(self, scan: Scan) -> None:
        """When it returns, the record is safe on disk."""
        with self.locked(scan.id):
            ScanFolder(self._home / scan.id).write(scan)
            self.unsaved.pop(scan.id, None)
            self._list(scan)

    def list_as(self, scan: Scan) -> None:
        """Its file stays as it is."""
        with self.locked(scan.id):
            self._list(scan)

    def is_writable(self) -> bool:
        return not self.unsaved and os.access(self._home, os.W_OK)

    def check_writable(self) -> None:
        if not os.access(self._home, os.W_OK):
            raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    def hold_unsaved(self, scan: Scan, is_derived: bool = False) -> None:
        with self.locked(scan.id):
            self.unsaved[scan.id] = self.unsaved.get(scan.id) if is_derived else scan
            self._list(scan)

    def move_in(self, folder: ScanFolder, scan: Scan) -> None:
        """A folder from elsewhere on the same disk, listed as this. It arrives whole or not at all."""
        with self.locked(scan.id):
            files.move(folder.path, self._home / scan.id)
            self.trash_index.drop(scan.id)
            self._list(scan)

    def delete(self, scan_id: str, revision: str | None = None) -> None:
        """Into the trash. With a `revision`, only if the record is still that."""
        with self.locked(scan_id):
            folder, scan = self.folder(scan_id), None
            with suppress(DamagedError):
                scan = self.read(scan_id)
            if scan and scan.status is Status.RUNNING:
                raise BusyError(f"Scan {scan.number} is still running. Wait for it, or cancel it.")
            if revision and revision != folder.revision():
                raise BusyError(f"Scan {scan_id} has changed since it was copied, so it is kept. Copy it again.")
            if folder.path.exists():  # Someone may have taken it away by hand.
                files.move(folder.path, self._trash / scan_id)
            self.index.drop(scan_id)
            self.damaged.pop(scan_id, None)
            self.unsaved.pop(scan_id, None)
            if scan and folder.id in self.deleted():
                self.trash_index.put(scan)
            self._tell(scan_id)

    def deleted(self) -> list[str]:
        return [folder.id for folder in folders_in(self._trash)]

    def in_trash(self, scan_id: str) -> ScanFolder:
        if scan_id not in self.deleted():
            raise NotFoundError(f"There is no scan '{scan_id}' in the trash. It was restored, or deleted for good.")
        return ScanFolder(self._trash / scan_id)

    def purge(self, scan_id: str) -> None:
        """From the trash, for good."""
        with self.locked(scan_id):
            folder = self.in_trash(scan_id)
            (folder.path / RECORD).unlink(missing_ok=True)  # First, so that a half is never a scan.
            self.trash_index.drop(scan_id)
            shutil.rmtree(folder.path)
            self._tell(scan_id)

    def _list(self, scan: Scan) -> None:
        if scan.rig == self._rig:
            self._count.reach(scan.number)
        self.index.put(scan)
        self._tell(scan.id)

    def _tell(self, scan_id: str) -> None:
        for watcher in self.watchers:
            watcher(scan_id)
        self._changed()

    @contextmanager
    def _noting_damage(self, scan_id: str) -> Iterator[None]:
        try:
            yield
        except DamagedError as error:
            with self.locked(scan_id):
                is_still_here = scan_id in self.index or (self._home / scan_id).exists()
                if is_still_here and self.damaged.get(scan_id) != str(error):
                    log.warning("%s", error)
                    self.damaged[scan_id] = str(error)
                    self._changed()
            raise
