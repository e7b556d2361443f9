"""A scan on its way: what callers wait on, and how they stop it."""

import time
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress

from rig.core.errors import CancelledError, RigError
from rig.core.scan import Scan, Status
from rig.station.events import Event, Events

CANCELLED = "The scan was cancelled."


class Job:
    def __init__(self, scan: Scan, events: Events) -> None:
        self.scan, self._events = scan, events
        self._step = "queued"
        self._stop_for: RigError | None = None
        self.started_s = time.monotonic()
        self.captured: Future[None] = Future()
        """The frames are safe on disk, so the rig may move. It is set on failure too."""
        self.finished: Future[None] = Future()
        for future in (self.captured, self.finished):
            future.set_running_or_notify_cancel()  # So that a caller who hangs up cannot cancel it.

    @classmethod
    def already_finished(cls, scan: Scan) -> "Job":
        (job := cls(scan, Events())).finish(scan)
        return job

    def cancel(self, error: RigError | None = None) -> None:
        """It stops at its next step, with this error."""
        self._stop_for = error or CancelledError(CANCELLED)

    def report(self, step: str) -> None:
        if self._stop_for:
            raise self._stop_for
        self._announce(step)

    def release_rig(self) -> None:
        self._announce("captured")
        _settle(self.captured)

    def finish(self, scan: Scan) -> None:
        self.scan = scan
        self._announce("finished")
        self.let_callers_go()

    def let_callers_go(self) -> None:
        _settle(self.captured)
        _settle(self.finished)

    def event(self) -> Event:
        scan = self.scan
        hold_still = scan.status is Status.RUNNING and not scan.captured
        return Event(id=scan.id, status=scan.status, step=self._step, hold_still=hold_still)

    def _announce(self, step: str) -> None:
        self._step = step
        self._events.publish(self.event())


def _settle(future: Future[None]) -> None:
    with suppress(InvalidStateError):
        future.set_result(None)
