"""The threads that take a scan from shutter to result: camera, then writer, then analyst."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from rig.analysis.develop import Developing
from rig.analysis.observe import observe
from rig.capture.sequence import capture
from rig.core.errors import CancelledError, RigError
from rig.core.lights import Light
from rig.core.scan import FrameRecord, Scan, Status
from rig.station.apparatus import Apparatus
from rig.station.cache import Cache
from rig.station.job import Job
from rig.station.records import Records
from rig.station.registry import Registry
from rig.store.scans import Store

log = logging.getLogger(__name__)


class Workers:
    def __init__(
        self,
        apparatus: Apparatus,
        store: Store,
        cache: Cache,
        records: Records,
        models: Registry,
        done: Callable[[Job, Scan], None],
    ) -> None:
        self._apparatus, self._store, self._cache, self._records = apparatus, store, cache, records
        self._models, self._done = models, done
        self._camera, self._writer, self._analyst = (
            ThreadPoolExecutor(1, name) for name in ("camera", "writer", "analyst")
        )
        self._analysing_since_s: float | None = None
        self.closing = False

    def capture(self, job: Job, alone: bool) -> None:
        """The caller has taken the apparatus. It is given back as soon as the last light is off."""
        self._camera.submit(self._guarded, job, partial(self._take_frames, alone=alone))

    def analyze(self, job: Job) -> None:
        self._analyst.submit(self._guarded, job, self._analyze)

    def when_idle(self, work: Callable[[], object]) -> Future[object]:
        return self._analyst.submit(work)

    def stalled_s(self) -> float:
        """How long the present capture or analysis has taken."""
        since_s = self._analysing_since_s
        return max(self._apparatus.held_s, time.monotonic() - since_s if since_s else 0)

    def close(self) -> None:
        for pool in (self._camera, self._writer, self._analyst):
            pool.shutdown()

    def _take_frames(self, job: Job, alone: bool) -> None:
        """A scan that is `alone` is developed during its exposures. One that must queue waits on disk."""
        devices, profile, calibration = self._apparatus.devices, self._apparatus.profile, self._apparatus.calibration
        folder, written = self._store.folder(job.scan.id), list[Future[FrameRecord]]()
        developing = Developing(profile.sensor, calibration) if alone else None
        try:
            self._cache.release()
            folder.write_calibration(calibration)
            for raw in capture(devices.camera, devices.lights, profile, job.report):
                written.append(self._writer.submit(folder.write_raw, raw))
                if developing:
                    self._analyst.submit(developing.add, raw)
        except Exception:
            self._writer.submit(folder.drop_frames).result()
            raise
        finally:
            self._apparatus.give_back()

        def keep() -> None:
            if error := next(filter(None, (each.exception() for each in written)), None):
                folder.drop_frames()
                raise error
            frames = sorted((each.result() for each in written), key=lambda frame: frame.light is Light.DARK)
            self._store.update(job.scan.id, frames=tuple(frames), captured=True)

        job.release_rig()
        kept = self._writer.submit(keep)
        self._analyst.submit(self._guarded, job, partial(self._analyze, kept=kept, developing=developing))

    def _analyze(self, job: Job, kept: Future[None] | None = None, developing: Developing | None = None) -> None:
        self._analysing_since_s = time.monotonic()
        try:
            job.report("develop")
            if developing:
                folder = self._store.folder(job.scan.id)
                stack = self._cache.hold(job.scan, developing.stack(folder.read_light, job.scan.simulated))
            else:
                if kept:
                    kept.result()
                stack = self._cache.stack(job.scan.id)
            observations = observe(stack, self._models.active(), report=job.report)
        finally:
            self._analysing_since_s = None
            if kept:
                kept.result()  # Whatever else happens, the frames reach the disk before the scan is closed.

        self._done(job, scan := self._records.conclude(job.scan.id, observations))
        # While its stack is in memory. Later, each of these would have to develop the scan again.
        with suppress(OSError, RigError):
            self._cache.file(scan.id, "thumbnail.jpg")
            if not self._apparatus.busy:
                self._cache.file(scan.id, "preview.jpg")
            if not self._apparatus.busy and (scan.place.element or scan.place.spot):
                self._cache.file(scan.id, "landmarks.npz")

    def _guarded(self, job: Job, work: Callable[[Job], None]) -> None:
        """However the work fails, the scan says why and its callers are let go."""
        try:
            work(job)
        except Exception as error:
            if not isinstance(error, RigError):
                log.exception("Scan %s failed", job.scan.id)
            try:
                scan = self._store.change(job.scan.id, partial(self._stopped, error=error))
            except (OSError, RigError):
                log.exception("Scan %s could not be marked as failed", job.scan.id)
                scan = self._stopped(job.scan, error)
            self._done(job, scan)

    def _stopped(self, scan: Scan, error: Exception) -> Scan:
        if self.closing and scan.captured:
            return scan  # Still running, so the next start analyses it.
        status = Status.CANCELLED if isinstance(error, CancelledError) else Status.FAILED
        message = str(error) if isinstance(error, RigError) else f"{error}. The rig's log has more."
        # A new analysis that fails leaves the last one standing.
        return scan.model_copy(update={"status": Status.DONE if scan.verdict else status, "error": message})
