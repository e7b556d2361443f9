"""The date for scans. Order and time-outs never rest on it."""

import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from rig.system.checks import clock_is_trusted


class Clock:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._told: tuple[datetime, float] | None = None

    @property
    def trusted(self) -> bool:
        return self._told is not None or clock_is_trusted(self._root)

    def tell(self, now: datetime) -> None:
        """A tablet's time, which is used for as long as the rig has no better. It needs no root."""
        self._told = now, time.monotonic()

    def now(self) -> datetime:
        if self._told and not clock_is_trusted(self._root):
            return self._told[0].astimezone(UTC) + timedelta(seconds=time.monotonic() - self._told[1])
        return datetime.now(UTC)
