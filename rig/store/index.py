"""The SQLite list of scans. It holds nothing that the folders do not, so it is never trusted over them."""

import logging
import sqlite3
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from rig.core.scan import Scan, Selection, Summary

log = logging.getLogger(__name__)
SCHEMA = """
DROP TABLE IF EXISTS scans_1;
CREATE TABLE IF NOT EXISTS scans_2 (
    id TEXT PRIMARY KEY, number INTEGER, written_ns INTEGER, idempotency_key TEXT, status TEXT, verdict TEXT,
    structure TEXT, element TEXT, spot TEXT, reference TEXT, words TEXT, summary TEXT
);
CREATE INDEX IF NOT EXISTS newest_2 ON scans_2 (number, id);
CREATE INDEX IF NOT EXISTS keys_2 ON scans_2 (idempotency_key);
"""


class Index:
    """It works in memory, so a full disk cannot stop it. The file only makes the next start quick."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._load()
        except sqlite3.Error as error:
            log.warning("Rebuilding the index: %s", error)
            self._db = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
            self._db.executescript(SCHEMA)

    def written_ns(self) -> dict[str, int]:
        return dict(self._rows("SELECT id, written_ns FROM scans_2"))

    def put(self, scan: Scan, written_ns: int) -> None:
        names = *dict(scan.place).values(), scan.reference
        words = "\n".join(filter(None, (scan.id, *names))).casefold()
        state = scan.idempotency_key, scan.status, scan.standing_verdict
        row = scan.id, scan.number, written_ns, *state, *names, words, Summary.of(scan).model_dump_json()
        self._rows(f"REPLACE INTO scans_2 VALUES ({', '.join('?' * len(row))})", *row)

    def drop(self, scan_id: str) -> None:
        self._rows("DELETE FROM scans_2 WHERE id = ?", scan_id)

    def find(self, column: str, value: str) -> str | None:
        return next((row[0] for row in self._rows(f"SELECT id FROM scans_2 WHERE {column} = ?", value)), None)

    def select(self, selection: Selection, limit: int, before: str | None) -> list[Summary]:
        equal = selection.model_dump(exclude={"search"}, exclude_none=True)
        tests = "".join(f" AND {column} = ?" for column in equal)
        start = (int(before.partition("-")[0]), before) if before else (2**62, "")
        rows = self._rows(
            f"SELECT summary FROM scans_2 WHERE (number, id) < (?, ?) AND instr(words, ?){tests} "
            "ORDER BY number DESC, id DESC LIMIT ?",
            *(*start, (selection.search or "").casefold(), *equal.values(), limit),
        )
        return [Summary.model_validate_json(summary) for (summary,) in rows]

    def places(self) -> dict[str, list[str]]:
        rows = self._rows("SELECT DISTINCT structure, element FROM scans_2 WHERE structure != '' ORDER BY 1, 2")
        return {name: [element for _, element in some if element] for name, some in groupby(rows, itemgetter(0))}

    def save(self) -> None:
        try:
            self._path.unlink(missing_ok=True)
            with closing(sqlite3.connect(self._path)) as file:
                self._db.backup(file)
        except (sqlite3.Error, OSError) as error:
            log.warning("The index was not saved, so the next start is slower: %s", error)

    def _load(self) -> None:
        self._db = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
        with closing(sqlite3.connect(self._path)) as file:
            file.backup(self._db)
        if self._rows("PRAGMA quick_check") != [("ok",)]:
            raise sqlite3.DatabaseError("it is corrupt")
        self._db.executescript(SCHEMA)

    def _rows(self, sql: str, *values: object) -> list[Any]:
        return self._db.execute(sql, values).fetchall()
