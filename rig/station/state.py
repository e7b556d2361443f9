"""The rig at one moment. A screen that shows only this is right again after any drop, reload or restart."""

from rig.core.calibration import DailyCheck
from rig.core.documents import Data
from rig.core.places import ScanRequest
from rig.station.certificates import CertificateLine
from rig.station.events import Event
from rig.station.health import HealthReport
from rig.station.station import Station
from rig.station.wizard import Prompt
from rig.survey.views import InspectionLine
from rig.system.tokens import Power


class Running(Event):
    idempotency_key: str | None
    imported: bool


class CalibrationState(Data):
    step: Prompt | None
    """Of the calibration that is under way."""
    missing: tuple[str, ...]
    last_check: DailyCheck | None
    doubt: str | None
    """Why a check must pass before there are millimetres again, and which."""
    certificate: CertificateLine | None


class State(Data):
    version: str
    """It is new whenever a scan takes a step, or anything stored changes."""
    revision: str
    """It is new whenever anything stored changes, so what was loaded before may be stale."""
    role: str
    """That of the caller's token: view, operate, calibrate or own."""
    clock_s: float
    """A clock that never jumps while the daemon runs, for a capture's `by_s`."""
    stopping: bool
    health: HealthReport
    calibration: CalibrationState
    here: ScanRequest
    """Where the rig stands, and how that is graded."""
    inspection: InspectionLine | None
    """The one that a scan here would join."""
    last_scan: str | None
    """The id of the last scan that this rig captured, which may still be running."""
    running: list[Running]
    """Oldest first."""
    damaged: dict[str, str]
    """What is wrong with each damaged scan, by its id."""


def state_of(station: Station, power: Power) -> State:
    # The version is read first, so that whatever happens meanwhile makes the next answer come at once. The last scan
    # is read before the running ones: if it is not among them, it has truly finished.
    scanner = station.scanner
    version, last_scan = scanner.events.version, scanner.here.last_scan_id()
    running = [
        Running(**dict(job.event()), idempotency_key=job.scan.idempotency_key, imported=job.scan.imported)
        for job in scanner.running()
    ]
    here = scanner.here.get()
    inspection = station.records.inspections.shelf.find(here.inspection)
    return State(
        version=version,
        revision=scanner.events.revision,
        role=power.name.lower(),
        clock_s=scanner.clock.running_s(),
        stopping=scanner.stopping,
        health=station.health.report(),
        calibration=CalibrationState(
            step=station.wizard.prompt_if_any(),
            missing=station.hardware.calibration.missing,
            last_check=station.hardware.calibration.daily_check,
            doubt=station.hardware.calibration.doubt(),
            certificate=station.certificates.line(),
        ),
        here=here.as_request(),
        inspection=station.office.line(inspection) if inspection else None,
        last_scan=last_scan,
        running=running,
        damaged=dict(station.records.scans.damaged),
    )
