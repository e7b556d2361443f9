"""Looking over the stored scans in idle moments, so that damage is told while the spot can still be scanned again."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from rig.core.errors import RigError
from rig.inspection.records import Records
from rig.store.journal import Journal

log = logging.getLogger(__name__)
PAUSE_S = 1
REST = 10
"""It rests so many times as long as it works, to leave the card and the battery to the scans."""


class Patrol:
    """Each scan's checksums are tested once after a start, newest first, and again whenever its files change."""

    def __init__(self, records: Records, journal: Journal, is_idle: Callable[[], bool]) -> None:
        self._records, self._journal, self._is_idle = records, journal, is_idle
        self._tested: dict[str, object] = {}
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="patrol", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _run(self) -> None:
        scans = self._records.scans
        while not self._closing.wait(PAUSE_S):
            self._journal.mend()
            if scans.unsaved:
                self._records.catch_up()
            for scan_id in dict.fromkeys([*scans.damaged, *(row.id for row in scans.index.rows())]):
                while not self._is_idle() and not self._closing.wait(PAUSE_S):
                    continue
                started_s = time.monotonic()
                with suppress(RigError, OSError):  # Damage has been noted, or the scan was deleted meanwhile.
                    self._test(scan_id)
                if self._closing.wait(REST * (time.monotonic() - started_s)):
                    return

    def _test(self, scan_id: str) -> None:
        scans = self._records.scans
        stamps = _stamps(scans.folder(scan_id).path)
        if self._tested.get(scan_id) != stamps:
            self._tested[scan_id] = stamps
            scans.verify(scan_id)


def _stamps(folder: Path) -> object:
    return sorted((path.name, path.stat().st_ctime_ns) for path in [*folder.glob("*.json"), *folder.glob("frames/*")])
