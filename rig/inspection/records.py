"""Scans as they stand: each follows its element, and is judged again when what it is judged on changes."""

import logging
from collections.abc import Callable
from datetime import datetime
from typing import Any

from rig.core.errors import DamagedError, InputError, RigError
from rig.core.observations import Observations
from rig.core.patches import ScanChanges
from rig.core.places import Placed
from rig.core.review import Review
from rig.core.scan import Scan, Status
from rig.inspection.places import Places
from rig.judge.ids import identify
from rig.judge.outcome import judged
from rig.judge.reviews import admitted
from rig.store.folder import ScanFolder
from rig.store.index import Row
from rig.store.scans import Scans

log = logging.getLogger(__name__)


class Records:
    def __init__(self, scans: Scans, places: Places, now: Callable[[], datetime]) -> None:
        self.scans, self.places, self._now = scans, places, now

    def get(self, scan_id: str) -> Scan:
        return self._brought_up(self.scans.read(scan_id), self.places.following)

    def create(self, placed: Placed, prepared: ScanFolder | None = None, **facts: Any) -> Scan:
        """`prepared` is a folder that holds its frames already."""
        scan = Scan(id=self.scans.new_id(), **dict(placed), **facts)
        if prepared:
            self.scans.move_in(prepared, scan)
        else:
            self.scans.write(scan)
        return scan

    def change(self, scan_id: str, change: Callable[[Scan], Scan]) -> Scan:
        """Read, change and write as one step. When it returns, the change is safe on disk."""
        with self.scans.locked(scan_id):
            scan = change(self._brought_up(self.scans.read(scan_id), self.places.linked))
            self.scans.write(scan)
        return scan

    def update(self, scan_id: str, **facts: Any) -> Scan:
        return self.change(scan_id, lambda scan: scan.model_copy(update=facts))

    def update_somehow(self, known: Scan, **facts: Any) -> Scan:
        """If the disk fails, the change is held in memory until it can be saved. `known` is the record as last seen."""
        with self.scans.locked(known.id):
            try:
                return self.update(known.id, **facts)
            except DamagedError:
                scan = known
            except OSError as error:
                log.error("Scan %s could not be saved: %s", known.id, error)
                scan = self.get(known.id)
            self.scans.hold_unsaved(scan := scan.model_copy(update=facts))
        return scan

    def amend(self, scan_id: str, changes: ScanChanges) -> Scan:
        scan = self.change(scan_id, lambda old: self.regraded(old, self.places.amended(old, changes)))
        self.catch_up()
        return scan

    def review(self, scan_id: str, review: Review) -> Scan:
        def add(scan: Scan) -> Scan:
            if not scan.verdict:
                raise InputError(f"Scan {scan.number} has not been analysed, so it cannot be reviewed. Analyse it.")
            stored = admitted(review, scan, scan.reviews, self.places.table(scan))
            reviews = (*scan.reviews, stored.model_copy(update={"at": self._now()}))
            return self.judged(scan.model_copy(update={"reviews": reviews}))

        return self.change(scan_id, add)

    def conclude(self, scan_id: str, observations: Observations) -> Scan:
        """The last analysis, if there was one, moves to `earlier`."""

        def replace(scan: Scan) -> Scan:
            earlier = (*scan.earlier, scan.findings()) if scan.verdict else scan.earlier
            seen = identify(observations, earlier, scan.reviews)
            return self.judged(scan.model_copy(update={**dict(seen), "earlier": earlier, "status": Status.DONE}))

        return self.change(scan_id, replace)

    def take(self, folder: ScanFolder) -> Scan:
        """From the trash or from another rig. It takes its element's grading, and never alters it."""
        old = folder.read()
        self.scans.move_in(folder, scan := self.regraded(old, self.places.linked(old)).model_copy(update={"format": 2}))
        return scan

    def restore(self, scan_id: str) -> Scan:
        with self.scans.locked(scan_id):
            return self.take(self.scans.in_trash(scan_id))

    def catch_up(self) -> None:
        """Rewrites each record that lags behind its element, is of format 1, or could not be saved.

        Each is one whole step, so after a cut the next call goes on. The newest go first: when a store of format 1
        is opened, they give each element its grading.
        """
        for row in self.scans.index.rows():
            if row.id in self.scans.unsaved or self._lags(row):
                try:
                    self.update(row.id)
                except RigError:
                    continue  # It is damaged, which has been noted, or was deleted meanwhile.
                except OSError as error:
                    log.error("Scan %s could not be brought up to date: %s", row.id, error)
                    return

    def regraded(self, old: Scan, new: Scan) -> Scan:
        """A grade that was reported stays as it is, unless the grading is another."""
        return self.judged(new) if new.verdict and new.grading != old.grading else new

    def judged(self, scan: Scan) -> Scan:
        table = self.places.table(scan)
        return judged(scan, scan.reviews, scan.grading, table).model_copy(update={"table": table})

    def _brought_up(self, stored: Scan, follow: Callable[[Scan], Scan]) -> Scan:
        scan = follow(stored)
        if stored.format == 2:
            return self.regraded(stored, scan)
        # In format 1, the scans of one element could differ in grading. Each keeps its own until the element's is set.
        as_it_was = {"grading": stored.grading, "table": self.places.table(stored)}
        return scan.model_copy(update=as_it_was | {"format": 2})

    def _lags(self, row: Row) -> bool:
        return row.format < 2 or not self.places.is_current(row.summary, row.element_revision)
