"""Everything that can be wrong with a rig, each with its remedy."""

from collections.abc import Iterator
from datetime import timedelta

from rig.calibrate.lamp_checks import arms, black_level
from rig.core.errors import RigError
from rig.core.kinds import Kind
from rig.station.owner import HardwareOwner
from rig.station.station import Station
from rig.system import checks
from rig.system.checks import Check


def examine(station: Station) -> Iterator[Check]:
    hardware = station.hardware
    yield from hardware.start(lambda: _devices(hardware)).result()
    yield from station.health.checks()
    yield from checks.power()
    left = station.scanner.scans_left()
    yield Check.of(
        "Disk", left >= 20, f"Room for {left} scans", "Copy scans away and delete them.", "warning" if left else "fault"
    )
    yield checks.clock(station.scanner.clock.trusted, station.scanner.clock.now())
    for kind in Kind:
        try:
            yield Check.of(f"Model {kind}", True, station.models.active()[kind].manifest.sha256[:12], "")
        except RigError as error:
            yield Check.of(f"Model {kind}", False, "Does not load", f"{error} Or roll it back.")
    why, last = hardware.calibration.why_no_millimetres(), hardware.calibration.daily_check
    yield Check.of(
        "Calibration",
        not why,
        "No millimetres" if why else f"{hardware.calibration.viewpoint().mm_per_px:.4f} mm a pixel",
        why or "",
    )
    fresh = last is not None and abs(station.scanner.clock.now() - last.at) < timedelta(days=1)
    yield Check.of(
        "Daily check", fresh, f"Last on {last.at:%Y-%m-%d}" if last else "Never done", "Do the daily check.", "warning"
    )


def _devices(hardware: HardwareOwner) -> list[Check]:
    faults, found = hardware.try_devices(), []
    works = "Simulated" if hardware.profile.simulated else "Answers"
    for part in ("camera", "lights"):
        fault = faults.get(part, "")
        found.append(Check.of(part.title(), not fault, "Not working" if fault else works, fault))
    if not faults:
        try:
            found += arms(rig := hardware.live_rig())
            found.append(black_level(rig))
        except RigError as error:
            found.append(Check.of("Arms", False, "Could not be photographed", str(error)))
    return found
