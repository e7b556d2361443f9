"""What has changed, in order, as a line for each change. Readers keep their place by a cursor, never by the clock."""

import logging
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from typing import Any, Literal

from rig.core import files
from rig.core.documents import Data, parse_stored, sealed
from rig.core.errors import DamagedError

log = logging.getLogger(__name__)
MOST_KEPT = 5000
"""A season's scans and reviews, in about 3 MB. Of older entries, only the last of each stored thing is kept."""
SLACK = 500
"""So many more may gather before the file is written anew."""
CURSOR = r"^[0-9]{1,15}-[0-9a-f]{8}$"


class News(Data):
    name: str
    """Such as `scan.reviewed`."""
    subject: str
    """The id of the scan or the inspection."""
    revision: str | None
    """It is new whenever the subject changes, and None once that is gone for good."""
    at: datetime
    clock_trusted: bool
    data: dict[str, Any]


class Entry(News):
    format: Literal[2] = 2
    number: int
    cursor: str
    """The number and a random part. If the journal loses its end, numbers are used again, but cursors never are."""


class Journal:
    """It works from memory, so a file that is damaged or cannot be written stops nothing."""

    def __init__(self, path: Path) -> None:
        self._path, self.lock = path, threading.RLock()
        self._listeners: set[Callable[[Entry], object]] = set()
        self.was_damaged = self.is_unsaved = False
        self._entries = self._read()
        self.latest = {entry.subject: entry for entry in self._entries}
        self._limit = MOST_KEPT + SLACK
        self._trim()
        self._stamp: object = None
        """Of the file as it was last written. At first it is written anew, which takes away any torn line."""

    @property
    def cursor(self) -> str:
        with self.lock:
            return self._entries[-1].cursor

    def add(self, news: Sequence[News]) -> None:
        with self.lock:
            first = self._entries[-1].number + 1 if self._entries else 0
            added = [Entry(**dict(each), number=n, cursor=f"{n}-{token_hex(4)}") for n, each in enumerate(news, first)]
            self._entries += added
            self.latest |= {entry.subject: entry for entry in added}
            self._save(added)
            for entry in added:
                for listener in list(self._listeners):
                    listener(entry)

    @contextmanager
    def listening(self, listener: Callable[[Entry], object]) -> Iterator[None]:
        """The listener is called on the workers' threads, so it must not block."""
        self._listeners.add(listener)
        try:
            yield
        finally:
            self._listeners.discard(listener)

    def mend(self) -> None:
        """Writes the file anew if it is not as it was left."""
        with self.lock:
            self._save([])

    def after(self, cursor: str) -> list[Entry] | None:
        """None if the cursor is unknown, or any entry after it has been lost."""
        with self.lock:
            for count, entry in enumerate(reversed(self._entries)):
                if entry.cursor == cursor and self._entries[-1].number - entry.number == count:
                    return self._entries[len(self._entries) - count :]
        return None

    def since(self, time_s: float) -> list[Entry]:
        """From the last one that is surely older, so what happened while the clock was not set is included."""
        with self.lock:
            start = 0
            for count, entry in enumerate(self._entries, 1):
                if entry.at.timestamp() >= time_s:
                    break
                if entry.clock_trusted:
                    start = count
            return self._entries[start:]

    def _read(self) -> list[Entry]:
        try:
            *lines, _torn_by_a_power_cut = self._path.read_bytes().split(b"\n")
        except OSError as error:
            self.was_damaged = not isinstance(error, FileNotFoundError)
            return []
        entries: list[Entry] = []
        for line in lines:
            with suppress(DamagedError):
                entry = parse_stored(line, Entry, self._path.name)
                if not entries or entry.number > entries[-1].number:
                    entries.append(entry)
        self.was_damaged = len(entries) < len(lines)
        return entries

    def _trim(self) -> bool:
        if len(self._entries) <= self._limit:
            return False
        old, recent = self._entries[:-MOST_KEPT], self._entries[-MOST_KEPT:]
        self._entries = [each for each in old if each.revision and self.latest[each.subject] is each] + recent
        self.latest = {entry.subject: entry for entry in self._entries}
        self._limit = len(self._entries) + SLACK
        return True

    def _save(self, added: list[Entry]) -> None:
        is_as_left = self._stamp is not None and self._stamp == self._stamp_now()
        self.was_damaged |= self._stamp is not None and not is_as_left
        try:
            if self._trim() or not is_as_left:
                with files.durably(self._path) as file:
                    file.writelines(map(_line, self._entries))
            elif added:
                with self._path.open("ab") as file:
                    file.writelines(map(_line, added))
                    file.flush()
                    os.fsync(file.fileno())
        except OSError as error:
            if not self.is_unsaved:
                log.error("The journal could not be saved: %s", error)
            self._stamp, self.is_unsaved = None, True
        else:
            self._stamp, self.is_unsaved = self._stamp_now(), False

    def _stamp_now(self) -> object:
        try:
            stat = self._path.stat()
        except OSError:
            return None
        return stat.st_size, stat.st_mtime_ns


def _line(entry: Entry) -> bytes:
    return f"{sealed(entry)}\n".encode()
