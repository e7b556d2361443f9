"""Imports that wait on disk for their analysis. There may be any number, since only one is let through at a time."""

import threading
from collections.abc import Callable

from rig.core.stack import Stack
from rig.station.job import Job


class Backlog:
    def __init__(self, start: Callable[[Job, Stack | None], object], jobs: Callable[[], int]) -> None:
        """`jobs` counts all that the scanner has, these included."""
        self._start, self._jobs, self._lock = start, jobs, threading.Lock()
        self._waiting: dict[Job, Stack | None] = {}

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, job: Job, opened: Stack | None = None) -> None:
        """Only the next in line keeps its open stack, which spares it a second decoding."""
        with self._lock:
            self._waiting[job] = None if self._waiting else opened
        self.go_on()

    def go_on(self) -> None:
        """Only while there is no other work, so a capture waits for one analysis at most."""
        with self._lock:
            if self._waiting and self._jobs() == len(self._waiting):
                job = next(iter(self._waiting))
                self._start(job, self._waiting.pop(job))

    def remove(self, job: Job) -> bool:
        """Whether it was still waiting."""
        with self._lock:
            was_waiting = job in self._waiting
            self._waiting.pop(job, None)
        return was_waiting

    def release(self) -> None:
        """Make room in memory."""
        with self._lock:
            self._waiting = dict.fromkeys(self._waiting)
