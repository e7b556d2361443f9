"""Telling whoever listens what each scan is doing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rig.core.documents import Data
from rig.core.scan import Status


class Event(Data):
    id: str
    status: Status
    step: str
    """queued, meter, dark, R, D, L, U, A, captured, develop, detect, trace, measure; or finished."""


class Events:
    def __init__(self) -> None:
        self.listeners: set[Callable[[Event], object]] = set()

    def publish(self, event: Event) -> None:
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
