"""All of a rig's scans. The folders are the truth; SQLite only lists them, and is rebuilt when in doubt."""

import logging
import sqlite3
import threading
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_hex
from typing import Any

from rig.core.errors import InputError, NotFoundError
from rig.core.scan import Scan, ScanRequest, Status, Summary
from rig.store import files
from rig.store.folder import RECORD, ScanFolder

log = logging.getLogger(__name__)
SCHEMA = """
CREATE TABLE IF NOT EXISTS scans_1 (
    id TEXT PRIMARY KEY, number INTEGER, status TEXT, written_ns INTEGER, summary TEXT
);
CREATE INDEX IF NOT EXISTS newest_1 ON scans_1 (number, id);
"""


class Store:
    def __init__(self, data: Path) -> None:
        self._scans = data / "scans"
        self._lock = threading.RLock()
        files.make_folder(self._scans)
        index = data / "index.sqlite"
        try:
            self._open(index)
        except sqlite3.DatabaseError as error:
            log.warning("Rebuilding the index: %s", error)
            for path in data.glob(f"{index.name}*"):
                path.unlink()
            self._open(index)

    def create(self, request: ScanRequest, **fields: Any) -> Scan:
        with self._lock:
            # The count orders one rig's scans; the random part keeps apart those of two rigs, even clones.
            self._last_number += 1
            scan = Scan(
                id=f"{self._last_number:06}-{token_hex(6)}", started_at=datetime.now(UTC), **dict(request), **fields
            )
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

    def folder(self, scan_id: str) -> ScanFolder:
        if not self._query("SELECT 1 FROM scans_1 WHERE id = ?", scan_id):
            raise NotFoundError(f"There is no scan '{scan_id}'. List the scans to find its id.")
        return ScanFolder(self._scans / scan_id)

    def page(self, limit: int, before: str | None = None) -> list[Summary]:
        """Newest first. Paging by the last id seen is stable while new scans arrive."""
        start = (int(before.partition("-")[0]), before) if before else (2**62, "")
        rows = self._query(
            "SELECT summary FROM scans_1 WHERE (number, id) < (?, ?) ORDER BY number DESC, id DESC LIMIT ?",
            *start,
            limit,
        )
        return [Summary.model_validate_json(summary) for (summary,) in rows]

    def unfinished(self) -> list[str]:
        return [
            row[0] for row in self._query("SELECT id FROM scans_1 WHERE status = ? ORDER BY number", Status.RUNNING)
        ]

    def close(self) -> None:
        self._index.close()

    def _open(self, index: Path) -> None:
        """Bring the index up to date with the folders, reading only those that have changed."""
        self._index = sqlite3.connect(index, check_same_thread=False)
        self._index.executescript(SCHEMA)
        listed = dict(self._query("SELECT id, written_ns FROM scans_1"))
        folders = [path for path in self._scans.iterdir() if path.name.partition("-")[0].isdecimal()]
        self._last_number = max((int(path.name.partition("-")[0]) for path in folders), default=0)
        with self._index:
            for path in folders:
                try:
                    if listed.get(path.name) != (path / RECORD).stat().st_mtime_ns:
                        self._list(path, ScanFolder(path).read())
                    listed.pop(path.name, None)
                except (OSError, InputError) as error:
                    log.warning("Scan %s is left out of the list: %s", path.name, error)
            self._index.executemany("DELETE FROM scans_1 WHERE id = ?", [(gone,) for gone in listed])

    def _save(self, scan: Scan) -> None:
        ScanFolder(self._scans / scan.id).write(scan)
        with self._index:
            self._list(self._scans / scan.id, scan)

    def _list(self, path: Path, scan: Scan) -> None:
        if path.name != scan.id:
            raise InputError(f"Its folder should be named {scan.id}.")
        row = (
            scan.id,
            scan.number,
            scan.status,
            (path / RECORD).stat().st_mtime_ns,
            Summary.of(scan).model_dump_json(),
        )
        self._index.execute("REPLACE INTO scans_1 VALUES (?, ?, ?, ?, ?)", row)

    def _query(self, sql: str, *values: object) -> list[Any]:
        with self._lock:
            return self._index.execute(sql, values).fetchall()
