"""The rig's hardware and its calibration, lent to one user at a time."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from rig.calibrate.studio import Studio
from rig.core.arrays import U8
from rig.core.calibration import Calibration
from rig.core.errors import BusyError, HardwareError
from rig.core.profile import Profile, load_calibration
from rig.simulator.bench import Bench
from rig.simulator.targets import Stagehand
from rig.station.devices import Devices
from rig.store import files

log = logging.getLogger(__name__)


class Apparatus:
    def __init__(self, profile: Profile, data: Path, devices: Devices | None = None) -> None:
        self.profile, self.devices = profile, devices or Devices.of(profile)
        self.faults: dict[str, str] = {}
        """What was wrong with each part when it was last tried."""
        # A calibration of the simulated rig must never be taken for the real one's.
        self._file = data / ("calibration.simulated.json" if profile.simulated else "calibration.json")
        self.calibration = load_calibration(profile, self._file)
        self._lock = threading.Lock()
        self._taken_s, self._preview_e50_us, self.previewing = 0.0, 0.0, False
        with suppress(HardwareError):  # A rig with a missing part still serves, and says what is missing.
            self.take()
            self.give_back()

    @property
    def busy(self) -> bool:
        return self._lock.locked()

    @property
    def held_s(self) -> float:
        return time.monotonic() - self._taken_s if self.busy else 0

    def take(self, check: bool = True) -> None:
        # A press of Capture waits for a preview's one frame, but not for another scan.
        if not self._lock.acquire(timeout=10 if self.previewing else 0):
            raise BusyError("The camera is busy with another capture. Wait until its lights are off.")
        self._taken_s = time.monotonic()
        try:
            self.faults = self.devices.faults()
            if self.faults and check:
                log.error("%s", message := " ".join(self.faults.values()))
                raise HardwareError(message)
        except BaseException:
            self.give_back()
            raise

    def give_back(self) -> None:
        self._lock.release()

    @contextmanager
    def lent(self, check: bool = True) -> Iterator[None]:
        self.take(check)
        try:
            yield
        finally:
            self.give_back()

    def studio(self) -> Studio:
        camera = self.devices.camera
        return Studio(
            camera,
            self.devices.lights,
            self.profile,
            self.calibration,
            Stagehand(camera) if isinstance(camera, Bench) else None,
        )

    def preview(self) -> U8:
        """One frame under all lamps. They are off again when it returns, so a forgotten preview lights nothing."""
        with self.lent():
            self.previewing = True
            try:
                studio = self.studio()
                studio.e50_us = self._preview_e50_us or studio.meter()
                grey = studio.look()
            finally:
                self.previewing = False
        # Meter again next time if the surface has changed.
        self._preview_e50_us = studio.e50_us if 100 < grey[::16, ::16].mean() < 165 else 0
        return grey

    def save(self, calibration: Calibration) -> None:
        calibration = calibration.model_copy(update={"saved_at": datetime.now(UTC)})
        files.write_text(self._file, calibration.model_dump_json())
        self.calibration = calibration

    def close(self) -> None:
        with suppress(HardwareError):
            self.devices.lights.all_off()
        self.devices.lights.close()
        self.devices.camera.close()
