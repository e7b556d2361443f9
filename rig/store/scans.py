"""All of a rig's scans, as folders under `scans/`, and those that were deleted, under `trash/`."""

import logging
import os
import re
import shutil
import threading
from collections.abc import Callable
from pathlib import Path
from secrets import token_hex
from typing import Any

from rig.core.errors import BusyError, InputError, NotFoundError
from rig.core.scan import ID_PATTERN, Scan, ScanRequest, Selection, Summary
from rig.store import files
from rig.store.folder import RECORD, ScanFolder
from rig.store.index import Index

log = logging.getLogger(__name__)
EVERY = Selection()


class Store:
    def __init__(self, data: Path) -> None:
        self._scans, self._trash = data / "scans", data / "trash"
        self._lock = threading.RLock()
        files.make_folder(self._scans)
        files.make_folder(self._trash)
        self._index = Index(data / "index.sqlite")
        self.damaged: dict[str, str] = {}
        """Folders that could not be read, and why. They are left as they are."""
        names = [*_ids_in(self._scans), *_ids_in(self._trash)]
        self._last_number = max((int(name.partition("-")[0]) for name in names), default=0)
        self._catch_up()

    def create(self, request: ScanRequest, **fields: Any) -> Scan:
        with self._lock:
            # The count orders one rig's scans; the random part keeps apart those of two rigs, even clones.
            self._last_number += 1
            scan = Scan(id=f"{self._last_number:06}-{token_hex(6)}", **dict(request), **fields)
            self._save(scan)
        return scan

    def change(self, scan_id: str, change: Callable[[Scan], Scan]) -> Scan:
        """Read, change and write as one step. When it returns, the change is safe on disk."""
        with self._lock:
            scan = change(self.get(scan_id))
            self._save(scan)
        return scan

    def update(self, scan_id: str, **fields: Any) -> Scan:
        return self.change(scan_id, lambda scan: scan.model_copy(update=fields))

    def get(self, scan_id: str) -> Scan:
        return self.folder(scan_id).read()

    def has(self, scan_id: str) -> bool:
        with self._lock:
            return self._index.find("id", scan_id) is not None

    def with_key(self, idempotency_key: str) -> str | None:
        with self._lock:
            return self._index.find("idempotency_key", idempotency_key)

    def folder(self, scan_id: str) -> ScanFolder:
        if not self.has(scan_id):
            raise NotFoundError(
                self.damaged.get(scan_id, f"There is no scan '{scan_id}'. List the scans to find its id.")
            )
        return ScanFolder(self._scans / scan_id)

    def select(self, selection: Selection = EVERY, limit: int = -1, before: str | None = None) -> list[Summary]:
        """Newest first. Paging by the last id seen is stable while new scans arrive."""
        with self._lock:
            return self._index.select(selection, limit, before)

    def places(self) -> dict[str, list[str]]:
        with self._lock:
            return self._index.places()

    def delete(self, scan_id: str, revision: str | None = None) -> None:
        with self._lock:
            folder = ScanFolder(self._scans / scan_id) if scan_id in self.damaged else self.folder(scan_id)
            if revision and revision != folder.revision():
                raise BusyError(f"Scan {scan_id} has changed since it was copied, so it is kept. Copy it again.")
            _move(folder.path, self._trash / scan_id)
            self._index.drop(scan_id)
            self.damaged.pop(scan_id, None)

    def check_free(self, scan_id: str) -> None:
        """That a scan from elsewhere could take this id."""
        if scan_id in self.deleted():
            raise InputError(f"Scan {scan_id} is in the trash. Restore it, or empty the trash.")
        if scan_id in self.damaged:
            raise InputError(f"A damaged scan {scan_id} is here. Delete it for good, and import again.")

    def restore(self, scan_id: str) -> Scan:
        if scan_id not in self.deleted():
            raise NotFoundError(f"There is no scan '{scan_id}' in the trash.")
        return self.take(ScanFolder(self._trash / scan_id))

    def take(self, folder: ScanFolder) -> Scan:
        """Move in a whole scan from elsewhere on the same disk."""
        with self._lock:
            scan = folder.read()
            _move(folder.path, self._scans / scan.id)
            self._last_number = max(self._last_number, scan.number)
            self._list(scan)
        return scan

    def deleted(self) -> list[str]:
        return _ids_in(self._trash)

    def purge(self, scan_id: str) -> None:
        """From the trash, for good."""
        with self._lock:
            if scan_id in self.deleted():
                (self._trash / scan_id / RECORD).unlink(missing_ok=True)  # First, so that a half is never a scan.
                shutil.rmtree(self._trash / scan_id)

    def close(self) -> None:
        with self._lock:
            self._index.save()

    def _catch_up(self) -> None:
        """Reads only the folders that have changed since the index was saved."""
        stale, changes = self._index.written_ns(), 0
        for name in _ids_in(self._scans):
            try:
                if stale.get(name) != os.stat(f"{self._scans}/{name}/{RECORD}").st_mtime_ns:  # noqa: PTH116 (3 times quicker)
                    if (scan := ScanFolder(self._scans / name).read()).id != name:
                        raise InputError(f"its folder should be named {scan.id}.")
                    self._list(scan)
                    changes += 1
                stale.pop(name, None)
            except (OSError, InputError) as error:
                if ScanFolder(self._scans / name).begun:
                    self.damaged[name] = f"Scan {name} is damaged: {error}"
                    log.warning("%s", self.damaged[name])
        for name in stale:
            self._index.drop(name)
        if changes or stale:
            self._index.save()

    def _save(self, scan: Scan) -> None:
        ScanFolder(self._scans / scan.id).write(scan)
        self._list(scan)

    def _list(self, scan: Scan) -> None:
        self._index.put(scan, (self._scans / scan.id / RECORD).stat().st_mtime_ns)


def _ids_in(folder: Path) -> list[str]:
    with os.scandir(folder) as entries:
        return sorted(entry.name for entry in entries if re.fullmatch(ID_PATTERN, entry.name))


def _move(source: Path, target: Path) -> None:
    source.replace(target)
    files.sync_folder(target.parent)
    files.sync_folder(source.parent)
