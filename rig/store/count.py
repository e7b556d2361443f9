"""The number of a rig's last scan. It is a file of its own, so that deleting scans never takes it back."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Literal

from rig.core import files
from rig.core.documents import Data, read_stored, sealed
from rig.core.errors import DamagedError
from rig.core.scan import MOST_COUNT


class StoredCount(Data):
    format: Literal[2] = 2
    last: int


class Count:
    def __init__(self, path: Path, numbers_here: list[int]) -> None:
        """`numbers_here` are those of all stored scans. They stand in for a file that is missing or damaged."""
        self._path, self._lock, self._last = path, threading.Lock(), 0
        try:
            self._last = read_stored(path, StoredCount).last
        except DamagedError:
            self.reach(max((number for number in numbers_here if number < MOST_COUNT), default=0))

    def next(self) -> int:
        with self._lock:
            self._save(self._last + 1)
            self._last += 1
            return self._last

    def reach(self, number: int) -> None:
        """For a scan of this rig that comes back from a backup."""
        with self._lock:
            if self._last < number < MOST_COUNT:
                self._last = number
                with suppress(OSError):  # A full disk must not stop the start. The next scan saves it.
                    self._save(number)

    def _save(self, last: int) -> None:
        files.write_text(self._path, sealed(StoredCount(last=last)))
