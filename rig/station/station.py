"""The one owner of a rig's hardware and data: a capture at a time, ahead of a bounded analysis queue."""

import logging
import shutil
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial

from filelock import FileLock, Timeout

from rig.analysis.pipeline import analyze
from rig.capture.sequence import capture
from rig.core.errors import BusyError, CancelledError, InputError, RigError
from rig.core.findings import Grading
from rig.core.profile import Profile, load_calibration
from rig.core.scan import FrameRecord, Review, Scan, ScanRequest, Status
from rig.grade.grading import graded
from rig.grade.table import Table, load_table
from rig.station.cache import Cache
from rig.station.devices import Devices, open_devices
from rig.station.events import Events
from rig.station.job import Job
from rig.station.metrics import Metrics
from rig.station.registry import Registry
from rig.station.settings import Settings
from rig.station.uploads import Upload, store_uploads
from rig.store import files
from rig.store.scans import Store

log = logging.getLogger(__name__)
MOST_RUNNING = 8


class Station:
    def __init__(self, profile: Profile, settings: Settings, devices: Devices | None = None) -> None:
        self.profile, self.settings = profile, settings
        self._calibration = load_calibration(profile)
        files.make_folder(settings.data)
        self._ownership = FileLock(settings.data / "lock", thread_local=False)
        try:
            self._ownership.acquire(timeout=0)
        except Timeout as error:
            raise BusyError(f"Another rig is serving {settings.data}. Stop it, or give another --data.") from error
        self.devices = devices or open_devices(profile)
        self.devices.lights.all_off()  # A killed process ran no `finally`, and LEDs latch.

        self.store, self.events = Store(settings.data), Events()
        self.cache = Cache(settings.data / "cache", self.store)
        self.metrics = Metrics(settings.data, lambda: len(self._jobs))
        self._scratch = settings.data / "scratch"
        shutil.rmtree(self._scratch, ignore_errors=True)
        files.make_folder(self._scratch)
        self._jobs: dict[str, Job] = {}
        self._admission, self._capturing, self._importing = (threading.Lock(), threading.Lock(), threading.Lock())
        self._closing = False
        self._camera, self._writer, self._analyst = (
            ThreadPoolExecutor(1, name) for name in ("camera", "writer", "analyst")
        )
        for scan_id in self.store.unfinished():
            self._resume(self.store.get(scan_id))

    @property
    def capturing(self) -> bool:
        return self._capturing.locked()

    def job(self, scan_id: str) -> Job | None:
        return self._jobs.get(scan_id)

    def running(self) -> list[Job]:
        return list(self._jobs.values())

    def capture(self, request: ScanRequest) -> Job:
        self._table(request.grading)
        if not self._capturing.acquire(blocking=False):
            raise BusyError("Another capture is under way. Wait until its lights are off.")
        try:
            job = self._admit(
                lambda: self.store.create(request, simulated=self.devices.simulated, sensor=self.profile.sensor)
            )
        except BaseException:
            self._capturing.release()
            raise
        self._camera.submit(self._guarded, job, self._take_frames)
        return job

    def take_in(self, uploads: Sequence[Upload], request: ScanRequest, mm_per_px: float | None) -> Job:
        self._table(request.grading)
        with self._importing:
            self._check_room()
            scan = store_uploads(self.store, self._scratch, uploads, request, mm_per_px)
        return self._queue(self._watch(scan))

    def reanalyze(self, scan_id: str) -> Job:
        def restart(scan: Scan) -> Scan:
            if scan_id in self._jobs:
                raise BusyError(f"Scan {scan_id} is still running. Wait for it to finish.")
            if not scan.captured:
                raise InputError(f"Scan {scan_id} lacks some of its frames. Capture it again.")
            return scan.model_copy(update={"status": Status.RUNNING, "error": None})

        return self._queue(self._admit(lambda: self.store.change(scan_id, restart)))

    def amend(self, scan_id: str, changes: ScanRequest) -> Scan:
        """Only what was given changes. The grades follow."""

        def change(scan: Scan) -> Scan:
            return self._graded(
                scan.model_copy(update={name: getattr(changes, name) for name in changes.model_fields_set})
            )

        return self.store.change(scan_id, change)

    def review(self, scan_id: str, review: Review) -> Scan:
        dated = review.model_copy(update={"at": datetime.now(UTC)})
        return self.store.change(scan_id, lambda scan: scan.model_copy(update={"reviews": (*scan.reviews, dated)}))

    def close(self) -> None:
        self._closing = True
        for job in self.running():
            job.cancel.set()
        try:
            self._camera.shutdown()
            self.devices.lights.all_off()
        finally:
            self._writer.shutdown()
            self._analyst.shutdown()
            self.devices.camera.close()
            self.store.close()
            self._ownership.release()

    def _admit(self, start: Callable[[], Scan]) -> Job:
        with self._admission:
            self._check_room()
            return self._watch(start())

    def _check_room(self) -> None:
        if len(self._jobs) >= MOST_RUNNING:
            raise BusyError(f"{len(self._jobs)} scans are waiting to be analysed. Try again when one is done.")

    def _watch(self, scan: Scan) -> Job:
        self._jobs[scan.id] = job = Job(scan, self.events)
        return job

    def _queue(self, job: Job) -> Job:
        job.release_rig()
        self._analyst.submit(self._guarded, job, self._analyze)
        return job

    def _resume(self, scan: Scan) -> None:
        if scan.captured:
            self._queue(self._watch(scan))
        else:
            self.store.update(
                scan.id, status=Status.FAILED, error="The rig stopped during the capture. Capture it again."
            )

    def _take_frames(self, job: Job) -> None:
        folder = self.store.folder(job.scan.id)
        written: list[Future[FrameRecord]] = []
        try:
            folder.write_calibration(self._calibration)
            for raw in capture(self.devices.camera, self.devices.lights, self.profile, job.report):
                written.append(self._writer.submit(folder.write_raw, raw))
        finally:
            self._capturing.release()

        def keep(job: Job) -> None:
            self.store.update(job.scan.id, frames=tuple(each.result() for each in written), captured=True)
            self._analyst.submit(self._guarded, job, self._analyze)

        job.release_rig()
        self._writer.submit(self._guarded, job, keep)

    def _analyze(self, job: Job) -> None:
        job.report("develop")
        findings = analyze(self.cache.stack(job.scan.id), Registry(self.settings.models).active(), report=job.report)

        def conclude(scan: Scan) -> Scan:
            earlier = (*scan.earlier, scan.findings()) if scan.verdict else scan.earlier
            return self._graded(scan.model_copy(update={**dict(findings), "earlier": earlier, "status": Status.DONE}))

        self._finish(job, self.store.change(job.scan.id, conclude))

    def _guarded(self, job: Job, work: Callable[[Job], None]) -> None:
        """However the work fails, the scan says why and its callers are let go."""
        try:
            work(job)
        except Exception as error:
            if not isinstance(error, RigError):
                log.exception("Scan %s failed", job.scan.id)
            try:
                scan = self.store.change(job.scan.id, partial(self._stopped, error=error))
            except (OSError, RigError):
                log.exception("Scan %s could not be marked as failed", job.scan.id)
                scan = self._stopped(job.scan, error)
            self._finish(job, scan)

    def _stopped(self, scan: Scan, error: Exception) -> Scan:
        if self._closing and scan.captured:
            return scan  # Still running, so the next start analyses it.
        status = Status.CANCELLED if isinstance(error, CancelledError) else Status.FAILED
        message = str(error) if isinstance(error, RigError) else f"{error}. The rig's log has more."
        # A new analysis that fails leaves the last one standing.
        return scan.model_copy(update={"status": Status.DONE if scan.verdict else status, "error": message})

    def _finish(self, job: Job, scan: Scan) -> None:
        del self._jobs[scan.id]
        self.metrics.count(scan, time.monotonic() - job.started_s)
        job.finish(scan)

    def _table(self, grading: Grading) -> Table:
        table = load_table(grading.standard, self.settings.standards)
        table.limits_for(grading)  # Refuses an element or exposure that the table does not know.
        return table

    def _graded(self, scan: Scan) -> Scan:
        return graded(scan, self._table(scan.grading), scan.grading)
