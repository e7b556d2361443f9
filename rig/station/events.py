"""Telling whoever listens what each scan is doing, and that something stored has changed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from secrets import token_hex

from rig.core.documents import Data
from rig.core.scan import Status


class Event(Data):
    id: str
    status: Status
    step: str
    """queued, meter, dark, R, D, L, U, A, captured, develop, detect, trace, measure; or finished."""
    hold_still: bool
    """Its frames are not yet all safe."""


class Events:
    def __init__(self) -> None:
        self.listeners: set[Callable[[Event], object]] = set()
        self.revision = self.version = token_hex(8)
        """The first is new after each change to what is stored, the second also after each step of a scan."""

    def stored_changed(self) -> None:
        self.revision = self.version = token_hex(8)

    def publish(self, event: Event) -> None:
        self.version = token_hex(8)
        for listener in list(self.listeners):
            listener(event)

    @contextmanager
    def listening(self, listener: Callable[[Event], object]) -> Iterator[None]:
        """The listener is called on the workers' threads, so it must not block."""
        self.listeners.add(listener)
        try:
            yield
        finally:
            self.listeners.discard(listener)
