"""What would stop a scan or spoil it, and what is damaged. The doctor looks deeper."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rig.analysis.observe import SOFTWARE
from rig.core.documents import Data
from rig.station.button import Button
from rig.station.owner import CALIBRATING
from rig.station.scanner import FULL, Scanner
from rig.station.webhooks import Webhooks
from rig.store.journal import Journal
from rig.system import checks
from rig.system.checks import Check
from rig.system.own_files import faults_in
from rig.system.settings import Settings

MOST_NAMED = 3
UNSAVED = "cannot be saved. Free some space, or restart the rig and check its card."
REPLACED = "was damaged, and has been replaced"


class HealthReport(Data):
    status: Literal["ok", "degraded"]
    problems: list[str]
    software: str = SOFTWARE
    rig: str
    simulated: bool
    capturing: bool
    scans_left: int
    clock_trusted: bool


@dataclass(frozen=True)
class Health:
    scanner: Scanner
    button: Button
    journal: Journal
    webhooks: Webhooks
    settings: Settings
    root: Path

    def report(self) -> HealthReport:
        scanner, hardware = self.scanner, self.scanner.hardware
        problems = [*hardware.faults.values()]
        problems += [f"{check.finding}. {check.remedy}" for check in self.checks() if check.remedy]
        if not scanner.scans_left():
            problems.append(FULL)
        if hardware.is_calibrating:
            problems.append(CALIBRATING)
        elif why := hardware.why_no_millimetres():
            problems.append(why)
        return HealthReport(
            status="degraded" if problems else "ok",
            problems=problems,
            rig=scanner.rig,
            simulated=hardware.profile.simulated,
            capturing=hardware.busy,
            scans_left=scanner.scans_left(),
            clock_trusted=scanner.clock.trusted,
        )

    def checks(self) -> Iterator[Check]:
        """Those that it shares with the doctor."""
        scans = self.scanner.records.scans
        if not self.scanner.hardware.profile.simulated:
            yield from checks.usb(self.root)
        if self.button.fault:
            yield _fault("Button", self.button.fault, "warning")
        if not scans.is_writable():
            yield _fault("Saving", f"Scans {UNSAVED}")
        if self.journal.is_unsaved:
            yield _fault("Journal", f"The journal of changes {UNSAVED}", "warning")
        elif self.journal.was_damaged:
            cost = "Scripts may be told to list everything again. A restart clears this."
            yield _fault("Journal", f"The journal of changes {REPLACED}. {cost}", "warning")
        if self.webhooks.is_unsaved:
            yield _fault("Webhooks", f"Messages that wait for a webhook {UNSAVED}", "warning")
        elif self.webhooks.has_lost_messages:
            cost = "What waited in it is lost, so check the latest scans. A restart clears this."
            yield _fault("Webhooks", f"A webhook's outbox {REPLACED}. {cost}", "warning")
        if damaged := sorted(scans.damaged):
            named = ", ".join(damaged[:MOST_NAMED]) + (" and more" if len(damaged) > MOST_NAMED else "")
            count = "A stored scan is" if len(damaged) == 1 else f"{len(damaged)} stored scans are"
            yield _fault(
                "Scans", f"{count} damaged: {named}. Import a good copy, or delete what is damaged.", "warning"
            )
        for name, fault in faults_in(self.settings).items():
            yield _fault(name, fault)


def _fault(name: str, message: str, severity: Literal["warning", "fault"] = "fault") -> Check:
    """The message's first sentence is the finding."""
    finding, _, remedy = message.partition(". ")
    return Check.of(name, False, finding, remedy, severity)
