"""The way of a scan through the daemon, from top to bottom: it is admitted, exposed, kept, analysed and concluded.

The hardware's thread exposes, while a writer saves each frame and the analyst develops it. One capture runs at a
time, ahead of a bounded queue of analyses, which is ahead of the backlog of imports.
"""

import logging
import shutil
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from rig.analysis.develop import Developing
from rig.analysis.inputs import open_files, open_scan
from rig.analysis.observe import observe
from rig.capture.sequence import capture
from rig.core import files
from rig.core.errors import (
    BusyError,
    CancelledError,
    DamagedError,
    DiskFullError,
    InputError,
    NotFoundError,
    RigError,
    StoppingError,
)
from rig.core.lights import Light
from rig.core.patches import ScanChanges
from rig.core.places import Place, Placed, ScanRequest
from rig.core.scale import GivenScale
from rig.core.scan import FrameRecord, Scan, Status
from rig.core.stack import Stack
from rig.detect.models import Models
from rig.export.cache import Cache
from rig.inspection.here import Here
from rig.inspection.records import Records
from rig.inspection.uploads import Received
from rig.station.backlog import Backlog
from rig.station.events import Events
from rig.station.job import CANCELLED, Job
from rig.station.owner import HardwareOwner
from rig.station.retries import Sent
from rig.survey.overlaps import Overlaps
from rig.system.clock import Clock

log = logging.getLogger(__name__)
FULL = "The disk is too full for another scan. Copy scans away, delete them, and empty the trash."
STOPPED = "The rig stopped during the capture. Capture it again."
IMPORT_STOPPED = "The rig stopped during the import. Import the picture again."
MOST_RUNNING = 8
LONGEST_DEADLINE_S = 3600
SPARE_BYTES = 200 * 2**20
"""Kept free, so that a full rig can still list, review and delete."""
BYTES_PER_PIXEL = 9
"""Six frames of 12 bits that did not compress at all."""


@dataclass
class Scanner:
    rig: str
    hardware: HardwareOwner
    records: Records
    here: Here
    cache: Cache
    overlaps: Overlaps
    models: Callable[[], Models]
    clock: Clock
    events: Events
    scratch: Path
    count: Callable[[Scan, float], None]
    """It is told of each finished scan, and its seconds."""
    ended: Callable[[str], None]
    """It is given the id of each scan that has no job any more."""
    stopping: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._admission = threading.RLock()
        self.opening = threading.Lock()
        """One import is opened at a time, since each may take a gigabyte."""
        self._backlog = Backlog(self._start_import, lambda: len(self._jobs))
        self._writer, self._analyst = ThreadPoolExecutor(1, "writer"), ThreadPoolExecutor(1, "analyst")
        self._analysing_since_s: float | None = None

    # Admitting

    def capture(self, request: ScanRequest | None, key: str | None = None, by_s: float | None = None) -> Job:
        """With no request it scans where the rig stands. After `by_s` on the running clock, it is too late."""
        sent = Sent(key, request or ScanRequest())
        with self._admission:
            if job := self.repeated(sent):
                return job
            self._check_room()
            if by_s is not None and not 0 <= by_s - self.clock.running_s() <= LONGEST_DEADLINE_S:
                raise BusyError("That press took too long to reach the rig, so nothing was scanned. Capture again.")
            with self.hardware.reserved_for_scan():
                profile, daily_check = self.hardware.profile, self.hardware.calibration.daily_check
                placed = self._placed(request) if request else self.here.get()
                taken = {"simulated": profile.simulated, "sensor": profile.sensor, "daily_check": daily_check}
                facts: dict[str, Any] = self._stamp() | sent.facts() | taken
                job = self._watch(self.records.create(placed, **facts, taken_at=facts["started_at"]))
                exposing = self.hardware.start(partial(self._expose, job, is_alone=self._in_hand() == 1))
                exposing.add_done_callback(partial(self._exposed, job))
            if not request or request.place != Place():
                self.here.move_to(job.scan)
        return job

    def make_room_for_import(self) -> None:
        self._check_storage()
        self._backlog.release()

    def admit(self, received: Received, sent: Sent) -> Job:
        """An import. It waits on disk, behind all captures, so no queue is ever too full for it."""
        with self._admission:
            self._check_storage()
            placed = self._placed(sent.request)
            if "inspection" not in sent.request.model_fields_set:
                placed = self.records.inspections.if_of_its_time(placed, received.facts["taken_at"])
            scan = self.records.create(placed, received.folder, **received.facts | sent.facts() | self._stamp())
            return self._queue_behind(self._watch(scan), received.stack)

    def try_again(self, scan_id: str) -> None:
        """An import that was cancelled, or failed."""
        with self._admission:
            if scan_id not in self._jobs:
                self._check_storage()
                self._queue_behind(self._watch(self.records.update(scan_id, status=Status.RUNNING, error=None)))

    def reanalyze(self, scan_id: str, **facts: Any) -> Job:
        with self._admission:
            if scan_id in self._jobs:
                raise BusyError("The scan is still running. Wait for it, or cancel it.")
            self._check_room()
            if not self.records.get(scan_id).captured:
                raise InputError("The scan lacks some of its frames. Capture or import it again.")
            return self._queue(self._watch(self.records.update(scan_id, status=Status.RUNNING, error=None, **facts)))

    def rescale(self, scan_id: str, scale: GivenScale) -> Job:
        """What a line is taken for rests on its size, so it is analysed again. A scale that is refused is not kept."""
        scan = self.records.get(scan_id)
        if not scan.imported:
            raise InputError(f"Scan {scan.number} has its scale from the rig. Calibrate it, and scan again.")
        with self.opening, self.records.scans.reading(scan_id) as folder:
            open_files([folder.checked(frame) for frame in scan.frames], scale, encoding=scan.encoding)
        return self.reanalyze(scan_id, **scale.as_recorded())

    def resume(self) -> None:
        """Takes up each scan that says it is running, and is not: after a start, or from another rig."""
        with self._admission:
            for row in reversed(self.records.scans.index.rows()):
                if row.summary.status is Status.RUNNING and row.id not in self._jobs:
                    with suppress(DamagedError, NotFoundError):
                        self._take_up(self.records.get(row.id))

    def _take_up(self, scan: Scan) -> None:
        if scan.status is not Status.RUNNING:
            return  # It has just finished.
        if not scan.captured:
            self._fail(self._watch(scan), StoppingError(IMPORT_STOPPED if scan.imported else STOPPED))
        elif scan.imported:
            self._queue_behind(self._watch(scan))
        else:
            self._queue(self._watch(scan))

    def repeated(self, sent: Sent) -> Job | None:
        rows = self.records.scans.index.rows() if sent.key else []
        if not (scan_id := next((row.id for row in rows if row.idempotency_key == sent.key), None)):
            return None
        job = self.job(scan_id) or Job.already_finished(self.records.get(scan_id))
        sent.check_gave(job.scan)
        return job

    def _check_room(self) -> None:
        self._check_storage()
        if self._in_hand() >= MOST_RUNNING:
            raise BusyError(f"{self._in_hand()} scans are waiting to be analysed. Try again when one is done.")

    def _in_hand(self) -> int:
        return len(self._jobs) - len(self._backlog)

    def _check_storage(self) -> None:
        if self.stopping:
            raise StoppingError("The rig is stopping. Try again when it has started.")
        if not self.scans_left():
            raise DiskFullError(FULL)
        self.records.scans.check_writable()

    def _placed(self, request: ScanRequest) -> Placed:
        return self.records.places.save_changes(Placed(), ScanChanges.stated_in(request))

    def _stamp(self) -> dict[str, Any]:
        return {"rig": self.rig, "started_at": self.clock.now(), "clock_trusted": self.clock.trusted}

    def _watch(self, scan: Scan) -> Job:
        self._jobs[scan.id] = job = Job(scan, self.events)
        return job

    # Exposing and keeping

    def _expose(self, job: Job, is_alone: bool) -> tuple[Scan, Developing | None]:
        """A scan that is alone is developed during its exposures. One that must queue waits on disk."""
        devices, profile, calibration = self.hardware.devices, self.hardware.profile, self.hardware.calibration
        folder = self.records.scans.folder(job.scan.id)
        developing = Developing(profile.sensor, calibration) if is_alone else None
        written: list[Future[FrameRecord]] = []
        self.cache.release()
        self._backlog.release()
        try:
            calibration_sha256 = folder.write_calibration(calibration)
            for raw in capture(devices.camera, devices.lights, profile, job.report):
                written.append(self._writer.submit(folder.write_raw, raw))
                if developing:
                    self._analyst.submit(developing.add, raw)
        finally:
            wait(written)
        frames = sorted((each.result() for each in written), key=lambda frame: frame.light is Light.DARK)
        kept = {"frames": tuple(frames), "calibration_sha256": calibration_sha256, "captured": True}
        return self.records.update(job.scan.id, **kept), developing

    def _exposed(self, job: Job, exposing: Future[tuple[Scan, Developing | None]]) -> None:
        """Only now, with every frame on disk and the camera free, is anyone told that the rig may move."""
        if error := exposing.exception():
            self._fail(job, error)
        else:
            job.scan, developing = exposing.result()
            self._queue(job, developing)

    def _queue(self, job: Job, developing: Developing | None = None) -> Job:
        job.release_rig()
        self._analyst.submit(self._analyze, job, developing)
        return job

    def _queue_behind(self, job: Job, opened: Stack | None = None) -> Job:
        job.release_rig()
        self._backlog.add(job, opened)
        return job

    def _start_import(self, job: Job, opened: Stack | None) -> None:
        if not self.stopping:
            self._analyst.submit(self._analyze, job, None, opened)

    # Analysing and concluding

    def _analyze(self, job: Job, developing: Developing | None, opened: Stack | None = None) -> None:
        self._analysing_since_s = time.monotonic()
        try:
            job.report("develop")
            self.cache.release()
            with self.records.scans.reading(job.scan.id) as folder, folder.being_analysed():
                stack = developing.stack(folder.read_light, job.scan.simulated) if developing else opened
                stack = stack or open_scan(folder)
                observations = observe(stack, self.models(), report=job.report)
            scan = self.records.conclude(job.scan.id, observations)
        except Exception as error:
            self._fail(job, error)
        else:
            self.cache.hold(scan, stack)
            self._finish(job, scan)
            self.cache.prepare(scan, self._is_idle)
            if (scan.place.structure or scan.place.spot) and self._is_idle() and self.cache.holds(scan.id):
                self.overlaps.landmarks(scan.id)
        finally:
            self._analysing_since_s = None

    def _is_idle(self) -> bool:
        return not (self.hardware.busy or self.stopping)

    def _fail(self, job: Job, error: BaseException) -> None:
        """However the work fails, the scan says why and its callers are let go."""
        if isinstance(error, StoppingError) and job.scan.captured:
            self._finish(job, job.scan)  # It is still running, so the next start analyses it.
            return
        if not isinstance(error, RigError | OSError):
            log.error("Scan %s failed", job.scan.id, exc_info=error)
        status = Status.CANCELLED if isinstance(error, CancelledError) else Status.FAILED
        # A new analysis that fails leaves the last one standing.
        ended: dict[str, object] = {"status": Status.DONE if job.scan.verdict else status, "error": _in_words(error)}
        if not job.scan.captured:
            ended |= {"frames": (), "captured": False}
            self.records.scans.folder(job.scan.id).drop_frames()
        self._finish(job, self.records.update_or_hold(job.scan, **ended))

    def _finish(self, job: Job, scan: Scan) -> None:
        self.records.catch_up()  # Its request may have set the element's grading.
        with self.records.scans.locked(scan.id):  # So that its end is told before any other change.
            del self._jobs[scan.id]
            self.ended(scan.id)
        self.count(scan, seconds := time.monotonic() - job.started_s)
        facts = {"scan": scan.id, "status": scan.status, "verdict": scan.verdict, "error": scan.error}
        log.info("Scan %s %s", scan.id, scan.status, extra=facts | {"seconds": round(seconds, 2)})
        self._backlog.go_on()
        job.finish(scan)

    # Watching and stopping

    def job(self, scan_id: str) -> Job | None:
        return self._jobs.get(scan_id)

    def running(self) -> list[Job]:
        return list(self._jobs.values())

    def cancel(self, job: Job) -> None:
        job.cancel()
        if self._backlog.remove(job):
            self._fail(job, CancelledError(CANCELLED))

    def when_idle(self, work: Callable[[], object]) -> Future[object]:
        return self._analyst.submit(work)

    def stalled_s(self) -> float:
        """How long the present capture or analysis has taken."""
        since_s = self._analysing_since_s
        return max(self.hardware.busy_s, time.monotonic() - since_s if since_s else 0)

    def room_bytes(self) -> int:
        return max(0, shutil.disk_usage(self.scratch.parent).free - SPARE_BYTES)

    def scans_left(self) -> int:
        sensor = self.hardware.profile.sensor
        unwritten = sum(not job.scan.captured for job in self.running())
        return max(0, self.room_bytes() // (sensor.width_px * sensor.height_px * BYTES_PER_PIXEL) - unwritten)

    def stop(self) -> None:
        """A capture fails, and says so. An analysis is left for the next start."""
        with self._admission:
            self.stopping = True
            for job in self.running():
                job.cancel(StoppingError(STOPPED))
                if job.scan.captured:
                    job.let_callers_go()

    def close(self) -> None:
        self.stop()
        self.hardware.close()
        self._writer.shutdown()
        self._analyst.shutdown()


def _in_words(error: BaseException) -> str:
    if isinstance(error, RigError):
        return str(error)
    if isinstance(error, OSError):
        return f"{files.in_words(error)} Then try again."
    return "The rig's software failed. Try again, and if it fails again, report it with the rig's log."
