"""The date for scans. Order and time-outs never rest on it."""

import secrets
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from rig.system.checks import clock_is_trusted


class Clock:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._told: tuple[datetime, float] | None = None
        self._offset_s = float(secrets.randbelow(10**9))

    def running_s(self) -> float:
        """It never jumps. It starts somewhere else at each start, so that a deadline from before that is void."""
        return self._offset_s + time.monotonic()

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
