"""The rig's own button, which scans where the rig stands, and its light, which says to hold still."""

import logging
import threading

from rig.core.errors import HardwareError, RigError
from rig.core.profile import Panel
from rig.hardware.panel import Controls
from rig.station.events import Event
from rig.station.scanner import Scanner

log = logging.getLogger(__name__)


class Button:
    def __init__(self, panel: Panel | None, scanner: Scanner) -> None:
        self._scanner = scanner
        self._controls: Controls | None = None
        self.fault: str | None = None
        if panel:
            try:
                self._controls = Controls(panel, lambda: threading.Thread(target=self._pressed).start())
            except HardwareError as error:
                self.fault = str(error)
            scanner.events.listeners.add(self._show)

    def close(self) -> None:
        if self._controls:
            self._controls.close()

    def _show(self, event: Event) -> None:
        if self._controls:
            self._controls.show(hold_still=any(job.event().hold_still for job in self._scanner.running()))

    def _pressed(self) -> None:
        try:
            self._scanner.capture(None)
        except (RigError, OSError) as error:
            log.warning("The button did nothing: %s", error)
