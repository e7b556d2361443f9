"""A scan on its way: what callers wait on, and how they stop it."""

import threading
import time
from concurrent.futures import Future

from rig.core.errors import CancelledError
from rig.core.scan import Scan
from rig.station.events import Event, Events


class Job:
    def __init__(self, scan: Scan, events: Events) -> None:
        self.scan = scan
        self._step = "queued"
        self.started_s = time.monotonic()
        self.captured: Future[None] = Future()
        """The rig may move. It is set on failure too."""
        self.finished: Future[None] = Future()
        self.cancel = threading.Event()
        self._events = events
        for future in (self.captured, self.finished):
            future.set_running_or_notify_cancel()  # So that a caller who hangs up cannot cancel it.

    @classmethod
    def over(cls, scan: Scan) -> "Job":
        (job := cls(scan, Events())).finish(scan)
        return job

    def report(self, step: str) -> None:
        if self.cancel.is_set():
            raise CancelledError("The scan was cancelled.")
        self._announce(step)

    def release_rig(self) -> None:
        self._announce("captured")
        self.captured.set_result(None)

    def finish(self, scan: Scan) -> None:
        self.scan = scan
        self._announce("finished")
        for future in (self.captured, self.finished):
            if not future.done():
                future.set_result(None)

    def event(self) -> Event:
        return Event(id=self.scan.id, status=self.scan.status, step=self._step)

    def _announce(self, step: str) -> None:
        self._step = step
        self._events.publish(self.event())
