"""A cache that keeps only the latest version of each thing, so that many changes to one do not fill it."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

V = TypeVar("V")


class Latest(Generic[V]):
    def __init__(self, most: int) -> None:
        self._most, self._lock = most, threading.Lock()
        self._kept: dict[Hashable, tuple[object, V]] = {}

    def get(self, key: Hashable, version: object, make: Callable[[], V]) -> V:
        kept = self._kept.get(key)
        if kept is None or kept[0] != version:
            kept = version, make()
        with self._lock:
            self._kept.pop(key, None)  # So that the one that was used longest ago comes first.
            self._kept[key] = kept
            if len(self._kept) > self._most:
                del self._kept[next(iter(self._kept))]
        return kept[1]
