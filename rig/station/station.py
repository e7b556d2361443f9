"""The one owner of a rig's hardware and data. It admits work: a capture at a time, and a bounded queue."""

import logging
import shutil
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from rig.analysis.rehearsal import warm_up
from rig.core.errors import BusyError, DiskFullError, HardwareError, InputError, RigError
from rig.core.profile import Profile
from rig.core.scan import Place, Scan, ScanRequest, Selection, Status
from rig.hardware.panel import Controls
from rig.station.apparatus import Apparatus
from rig.station.cache import Cache
from rig.station.clock import Clock
from rig.station.devices import Devices
from rig.station.events import Event, Events
from rig.station.identity import identify, own
from rig.station.job import Job
from rig.station.metrics import Metrics
from rig.station.records import Records
from rig.station.registry import Registry
from rig.station.settings import Settings
from rig.station.tokens import Tokens
from rig.station.uploads import Upload, store_uploads
from rig.station.wizard import Wizard
from rig.station.workers import Workers
from rig.store import evidence, files
from rig.store.scans import Store
from rig.system import checks

log = logging.getLogger(__name__)
FULL = "The disk is too full for another scan. Copy scans away, delete them, and empty the trash."
MOST_RUNNING = 8
SPARE_BYTES = 200 * 2**20
"""Kept free, so that a full rig can still list, review and delete."""
BYTES_PER_PIXEL = 9
"""Six frames of 12 bits that did not compress at all."""


class Station:
    def __init__(
        self, profile: Profile, settings: Settings, devices: Devices | None = None, root: Path = Path("/")
    ) -> None:
        self.profile, self.settings, self.root = profile, settings, root
        self._ownership = own(settings.data)
        self.identity = identify(settings.data, root)
        self.apparatus = Apparatus(profile, settings.data, devices)
        self.tokens = Tokens(settings.data / "tokens.json", settings.make_token())
        self.clock, self.events, self.store = Clock(root), Events(), Store(settings.data)
        self.records, self.wizard = Records(self.store, settings.standards, self.clock), Wizard(self.apparatus)
        self.models = Registry(settings.models)
        self.cache = Cache(settings.data / "cache", self.store, self.models)
        self.metrics = Metrics(settings.data, lambda: len(self._jobs), self.scans_left)
        self.workers = Workers(self.apparatus, self.store, self.cache, self.records, self.models, self._finish)
        self.scratch = settings.data / "scratch"
        files.make_folder(self.scratch)
        for left_over in self.scratch.iterdir():
            shutil.rmtree(left_over, ignore_errors=True)
        self._jobs: dict[str, Job] = {}
        self._admission, self._importing = threading.RLock(), threading.Lock()
        self._controls, self.controls_fault = self._open_controls()
        for summary in reversed(self.store.select(Selection(status=Status.RUNNING))):
            self._resume(self.store.get(summary.id))

    def warm_up(self) -> None:
        self.workers.when_idle(lambda: warm_up(self.models.active()))

    def job(self, scan_id: str) -> Job | None:
        return self._jobs.get(scan_id)

    def running(self) -> list[Job]:
        return list(self._jobs.values())

    def room_bytes(self) -> int:
        return max(0, shutil.disk_usage(self.settings.data).free - SPARE_BYTES)

    def scans_left(self) -> int:
        each = self.profile.sensor.width_px * self.profile.sensor.height_px * BYTES_PER_PIXEL
        return max(0, self.room_bytes() // each - sum(not job.scan.captured for job in self.running()))

    def problems(self) -> list[str]:
        """What would stop a scan, or spoil it. The doctor looks deeper."""
        usb = (
            []
            if self.profile.simulated
            else [f"{check.finding}. {check.remedy}" for check in checks.usb(self.root) if check.remedy]
        )
        full = [] if self.scans_left() else [FULL]
        damaged = [f"{len(self.store.damaged)} stored scans are damaged. Run `rig verify`."] * bool(self.store.damaged)
        others = self.controls_fault, self.apparatus.calibration.why_no_millimetres()
        return [*self.apparatus.faults.values(), *usb, *full, *damaged, *filter(None, others)]

    def capture(self, request: ScanRequest, key: str | None = None) -> Job:
        with self._admission:
            if job := self._repeated(request, key):
                return job
            request = self.records.completed(request)
            self._check_room()
            self.apparatus.take()
            try:
                rig = {
                    "simulated": self.profile.simulated,
                    "sensor": self.profile.sensor,
                    "daily_check": self.apparatus.calibration.daily_check,
                }
                job = self._watch(self.store.create(request, **self._stamp(key), **rig))
            except BaseException:
                self.apparatus.give_back()
                raise
        self.workers.when_idle(lambda: self.records.share_grading(job.scan))
        self.workers.capture(job, alone=len(self._jobs) == 1)
        return job

    def take_in(
        self, uploads: Sequence[Upload], request: ScanRequest, mm_per_px: float | None, key: str | None = None
    ) -> Job:
        with self._importing:
            if job := self._repeated(request, key):
                return job
            request = self.records.completed(request)
            self._check_room()
            scan = store_uploads(self.store, self.scratch, uploads, request, mm_per_px, self._stamp(key))
            self.records.share_grading(scan)
            return self._queue(scan)

    def take_evidence(self, archive: IO[bytes]) -> list[str]:
        """The ids of the scans that were new here."""
        with self._importing, tempfile.TemporaryDirectory(dir=self.scratch) as scratch:
            folders = evidence.unpack(archive, Path(scratch), self.room_bytes())
            new = [folder for folder in folders if not self.store.has(folder.read().id)]
            for folder in new:
                self.store.check_free(folder.read().id)
            scans = [self.store.take(folder) for folder in new]
        for scan in scans:
            if scan.status is Status.RUNNING:
                self._resume(scan)
        return [scan.id for scan in scans]

    def reanalyze(self, scan_id: str) -> Job:
        with self._admission:
            self._check_idle(scan_id)
            self._check_room()
            if not self.store.get(scan_id).captured:
                raise InputError(f"Scan {scan_id} lacks some of its frames. Capture it again.")
            return self._queue(self.store.update(scan_id, status=Status.RUNNING, error=None))

    def delete(self, scan_id: str, for_good: bool, revision: str | None = None) -> None:
        with self._admission:
            self._check_idle(scan_id)
            if not (for_good and scan_id in self.store.deleted()):
                self.store.delete(scan_id, revision)
        if for_good:
            self.purge(scan_id)

    def purge(self, scan_id: str) -> None:
        self.store.purge(scan_id)
        self.cache.forget(scan_id)

    def close(self) -> None:
        self.workers.closing = True
        for job in self.running():
            job.cancel.set()
        self.workers.close()
        self.apparatus.close()
        if self._controls:
            self._controls.close()
        self.store.close()
        self._ownership.release()

    def _stamp(self, key: str | None) -> dict[str, object]:
        return {
            "rig": self.identity.rig,
            "started_at": self.clock.now(),
            "clock_trusted": self.clock.trusted,
            "idempotency_key": key,
        }

    def _repeated(self, request: ScanRequest, key: str | None) -> Job | None:
        if not key or not (scan_id := self.store.with_key(key)):
            return None
        job = self.job(scan_id) or Job.over(self.store.get(scan_id))
        if request.reference not in (None, job.scan.reference):
            raise InputError(
                f"That Idempotency-Key was used for scan {scan_id}, under another reference. Give a new key."
            )
        return job

    def _check_room(self) -> None:
        if not self.scans_left():
            raise DiskFullError(FULL)
        if len(self._jobs) >= MOST_RUNNING:
            raise BusyError(f"{len(self._jobs)} scans are waiting to be analysed. Try again when one is done.")

    def _check_idle(self, scan_id: str) -> None:
        if scan_id in self._jobs:
            raise BusyError(f"Scan {scan_id} is still running. Wait for it, or cancel it.")

    def _watch(self, scan: Scan) -> Job:
        self._jobs[scan.id] = job = Job(scan, self.events)
        return job

    def _queue(self, scan: Scan) -> Job:
        (job := self._watch(scan)).release_rig()
        self.workers.analyze(job)
        return job

    def _resume(self, scan: Scan) -> None:
        if scan.captured:
            self._queue(scan)
            return
        with suppress(OSError):  # A full disk must not stop the start.
            self.store.folder(scan.id).drop_frames()
            self.store.update(
                scan.id, status=Status.FAILED, error="The rig stopped during the capture. Capture it again."
            )

    def _finish(self, job: Job, scan: Scan) -> None:
        del self._jobs[scan.id]
        seconds = time.monotonic() - job.started_s
        self.metrics.count(scan, seconds)
        facts = {
            "scan": scan.id,
            "status": scan.status,
            "verdict": scan.verdict,
            "error": scan.error,
            "seconds": round(seconds, 2),
        }
        log.info("Scan %s %s", scan.id, scan.status, extra=facts)
        job.finish(scan)

    def _open_controls(self) -> tuple[Controls | None, str | None]:
        if not self.profile.panel:
            return None, None
        try:
            controls = Controls(self.profile.panel, lambda: threading.Thread(target=self._pressed).start())
        except HardwareError as error:
            return None, str(error)

        def show(event: Event) -> None:
            controls.show(hold_still=self.apparatus.busy)

        self.events.listeners.add(show)
        return controls, None

    def _pressed(self) -> None:
        """The button scans the same element as last time. Which spot it is, it cannot know."""
        place = next((last.place for last in self.store.select(limit=1)), Place())
        try:
            self.capture(ScanRequest(place=place.model_copy(update={"spot": None})))
        except (RigError, OSError) as error:
            log.warning("The button did nothing: %s", error)
