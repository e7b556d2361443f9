"""Scans as they stand: each follows its element, and is judged again when what it is judged on changes."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any

from rig.core.errors import DamagedError, InputError, RigError
from rig.core.observations import Observations
from rig.core.patches import ScanChanges
from rig.core.places import Placed
from rig.core.review import Gauged, Review
from rig.core.scan import Scan, Status
from rig.inspection.places import Places, missing_table
from rig.judge.ids import identify
from rig.judge.outcome import judged
from rig.judge.reviews import admitted
from rig.store.folder import ScanFolder
from rig.store.scans import Scans

log = logging.getLogger(__name__)


class Records:
    def __init__(self, scans: Scans, places: Places, now: Callable[[], datetime]) -> None:
        self.scans, self.places, self.inspections, self.now = scans, places, places.inspections, now

    def get(self, scan_id: str) -> Scan:
        return self._up_to_date(self.scans.read(scan_id), self.places.as_recorded)

    def create(self, placed: Placed, prepared: ScanFolder | None = None, **facts: Any) -> Scan:
        """`prepared` is a folder that holds its frames already."""
        scan = Scan(id=self.scans.new_id(), **dict(placed), **facts)
        with self.scans.locked(scan.id), self.inspections.shelf.lock:
            self.inspections.check_free(scan)
            if prepared:
                prepared.write(scan)
                self.scans.move_in(prepared, scan)
            else:
                self.scans.write(scan)
        return scan

    def change(self, scan_id: str, change: Callable[[Scan], Scan]) -> Scan:
        """Read, change and write as one step. When it returns, the change is safe on disk."""
        with self.scans.locked(scan_id):
            self.inspections.check_free(stored := self.scans.read(scan_id))
            scan = change(self._up_to_date(stored, self.places.save_if_new))
            with self.inspections.shelf.lock:  # An issue may have begun meanwhile.
                self.inspections.check_free(stored)
                self.inspections.check_free(scan)
                self.scans.write(scan)
        return scan

    def update(self, scan_id: str, **facts: Any) -> Scan:
        return self.change(scan_id, lambda scan: scan.model_copy(update=facts))

    def update_or_hold(self, known: Scan, **facts: Any) -> Scan:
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
        scan = self.change(scan_id, lambda old: self._judged_if_regraded(old, self.places.save_changes(old, changes)))
        self.catch_up()
        return scan

    def review(self, scan_id: str, review: Review, gauged: Gauged | None = None) -> Scan:
        def add(scan: Scan) -> Scan:
            if not scan.verdict:
                raise InputError(f"Scan {scan.number} has not been analysed, so it cannot be reviewed. Analyse it.")
            stored = admitted(review, scan, scan.reviews, self.places.table(scan) or missing_table(scan.grading))
            reviews = (*scan.reviews, stored.model_copy(update={"at": self.now(), "gauged": gauged}))
            return self.judged(scan.model_copy(update={"reviews": reviews}))

        return self.change(scan_id, add)

    def conclude(self, scan_id: str, observations: Observations) -> Scan:
        """The last analysis, if there was one, moves to `earlier`."""

        def replace(scan: Scan) -> Scan:
            earlier = (*scan.earlier, scan.findings()) if scan.verdict else scan.earlier
            seen = identify(observations, earlier, scan.reviews)
            return self.judged(scan.model_copy(update={**dict(seen), "earlier": earlier, "status": Status.DONE}))

        return self.change(scan_id, replace)

    def delete(self, scan_id: str, revision: str | None = None) -> None:
        """An issued scan goes only with its `revision`, which shows that a copy of it has been verified."""
        with self.scans.locked(scan_id), self.inspections.shelf.lock:
            if not revision:
                with suppress(DamagedError):
                    self.inspections.check_free(self.scans.read(scan_id))
            self.scans.delete(scan_id, revision)

    def take(self, folder: ScanFolder) -> Scan:
        """From the trash or from another rig. It takes its element's grading, and never alters it."""
        stored = folder.read()
        inspection = self.inspections.shelf.find(stored.inspection)
        if inspection and inspection.is_frozen and stored.id not in inspection.issues[-1].scans:
            stored = stored.model_copy(update={"inspection": None})
        scan = self._up_to_date(stored.model_copy(update={"element_revision": None}), self.places.save_if_new)
        if not self.inspections.freezes(stored):
            folder.write(scan)
        self.scans.move_in(folder, scan)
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
            lags = row.format < 2 or not self.places.is_as_recorded(row.summary, row.element_revision)
            if lags or row.id in self.scans.unsaved:
                with suppress(RigError):  # It is damaged, which has been noted, or was deleted meanwhile.
                    self._rewrite(row.id)

    def convert_trash(self) -> None:
        """Scans of format 1 know their element only by a name, which may change while they lie there."""
        for row in self.scans.trash_index.rows():
            if row.format < 2:
                with suppress(RigError, OSError):
                    folder = self.scans.in_trash(row.id)
                    folder.write(self._up_to_date(folder.read(), self.places.as_recorded))

    def judged(self, scan: Scan) -> Scan:
        table = self.places.table(scan)
        outcome = judged(scan, scan.reviews, scan.grading, table or missing_table(scan.grading))
        return outcome.model_copy(update={"table": table})

    def _rewrite(self, scan_id: str) -> None:
        with self.scans.locked(scan_id):
            try:
                stored = self.scans.read(scan_id)
                scan = self._up_to_date(stored, self.places.save_if_new)
                if self.inspections.freezes(stored):
                    self.scans.list_as(scan)  # Lists show a new name, but the file stays as it was issued.
                else:
                    self.scans.write(scan)
            except OSError as error:
                if scan_id not in self.scans.unsaved:
                    log.error("Scan %s could not be brought up to date: %s", scan_id, error)
                    self.scans.hold_unsaved(self.get(scan_id), is_derived=True)

    def _up_to_date(self, stored: Scan, follow: Callable[[Scan], Scan]) -> Scan:
        if stored.format < 2:
            stored = stored.model_copy(update={"format": 2, "table": self.places.table(stored)})
        return self._judged_if_regraded(stored, follow(stored))

    def _judged_if_regraded(self, old: Scan, new: Scan) -> Scan:
        """A grade that was reported stays as it is, unless the grading is another or its standard has turned up."""
        is_regraded = new.grading != old.grading or (new.table and not old.table)
        return self.judged(new) if new.verdict and is_regraded else new
