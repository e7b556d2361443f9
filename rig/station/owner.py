"""The one owner of the hardware: a thread that does one piece of work with it at a time, and its calibration."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from rig.calibrate.live_rig import LiveRig
from rig.calibrate.preview import Preview, Previewer
from rig.core import files
from rig.core.calibration import Calibration
from rig.core.documents import sealed
from rig.core.errors import BusyError, HardwareError, InputError, NotFoundError
from rig.core.profile import Profile, as_designed, load_calibration
from rig.core.targets import Target
from rig.station.devices import Devices

log = logging.getLogger(__name__)
T = TypeVar("T")
LONGEST_BRIEF_S = 10
CALIBRATING = "A calibration is under way. Finish it or cancel it, and then scan."


class HardwareOwner:
    def __init__(
        self, profile: Profile, data: Path, now: Callable[[], datetime], devices: Devices | None = None
    ) -> None:
        self._profile, self.devices, self._now = profile, devices or Devices.of(profile), now
        self.faults: dict[str, str] = {}
        """What was wrong with each part when it was last tried."""
        self._thread, self._turn = ThreadPoolExecutor(1, "hardware"), threading.RLock()
        self._work: Future[Any] = self._thread.submit(self.try_devices)
        self._work.result()  # A rig with a missing part still serves, and says what is missing.
        self._started_s, self._is_brief = 0.0, False
        self._previewer = Previewer()
        self.is_calibrating = False
        self._target: Target | None = None

        self._data = data
        self._file = self.own_file("calibration")
        self._why_set_aside = ""
        try:
            self.calibration = load_calibration(profile, self._file)
        except InputError as error:
            if not self._file.exists():
                raise  # The profile names a bad one.
            log.error("%s", error)
            self.calibration, self._why_set_aside = as_designed(profile), str(error)

    def own_file(self, name: str) -> Path:
        """What is known of the simulated rig must never be taken for the real one's."""
        return self._data / (f"{name}.simulated.json" if self._profile.simulated else f"{name}.json")

    def why_no_millimetres(self) -> str | None:
        """With the reason, if the stored calibration could not be used."""
        why = self.calibration.why_no_millimetres()
        return why and f"{why} {self._why_set_aside}".strip()

    @property
    def profile(self) -> Profile:
        return self._profile.as_measured(self.calibration)

    @property
    def busy(self) -> bool:
        return not self._work.done()

    @property
    def busy_s(self) -> float:
        return time.monotonic() - self._started_s if self.busy else 0

    def start(self, work: Callable[[], T], is_brief: bool = False) -> Future[T]:
        """It is refused during other work. Only brief work, such as a preview's one frame, is waited for."""
        with self._turn:
            if self._is_brief:
                wait([self._work], LONGEST_BRIEF_S)
            if self.busy:
                raise BusyError("The camera is busy with another capture. Wait until its lights are off.")
            self._started_s, self._is_brief = time.monotonic(), is_brief
            self._work = started = self._thread.submit(work)
        return started

    @contextmanager
    def reserved(self) -> Iterator[None]:
        """The camera and the lights are free and answer, and within this nobody else can start work."""
        with self._turn:
            if faults := self.start(self.try_devices).result():
                log.error("%s", message := " ".join(faults.values()))
                raise HardwareError(message)
            yield

    @contextmanager
    def reserved_for_scan(self) -> Iterator[None]:
        """During a calibration, what lies under the rig is a target, and the focus ring may be loose."""
        with self._turn:
            if self.is_calibrating:
                raise BusyError(CALIBRATING)
            with self.reserved():
                yield

    def start_checked(self, work: Callable[[], T], is_brief: bool = False) -> Future[T]:
        with self.reserved():
            return self.start(work, is_brief)

    def try_devices(self) -> dict[str, str]:
        self.faults = self.devices.faults()
        return self.faults

    def live_rig(self) -> LiveRig:
        """Its camera and lights are to be used only within work that was started here."""
        return LiveRig(self.devices.camera, self.devices.lights, self.profile, self.calibration, self._now)

    def preview(self) -> Preview:
        return self.start_checked(lambda: self._previewer.look(self.live_rig()), is_brief=True).result()

    def calibrate_on(self, target: Target | None) -> None:
        """With no target, the rig stands on concrete."""
        with self._turn:
            self.is_calibrating = True
            self._lay(target)

    def end_calibrating(self) -> None:
        with self._turn:
            self._lay(None)
            self.is_calibrating = False

    def _lay(self, target: Target | None) -> None:
        if target != self._target:
            self._thread.submit(self.devices.lay, target).result()
            self._target = target

    def move(self, name: str) -> None:
        if not (move := next((each for each in self.devices.moves if each.name == name), None)):
            raise NotFoundError(f"This rig cannot make the move '{name}'. List its moves.")
        if why := CALIBRATING if self.is_calibrating else move.why_not():
            raise BusyError(why)
        self.start(move.make, is_brief=True).result()

    def save(self, calibration: Calibration) -> None:
        calibration = calibration.model_copy(update={"saved_at": self._now()})
        files.write_text(self._file, sealed(calibration))
        self.calibration, self._why_set_aside = calibration, ""

    def close(self) -> None:
        self._thread.shutdown()
        with suppress(HardwareError):
            self.devices.lights.all_off()
        self.devices.lights.close()
        self.devices.camera.close()
