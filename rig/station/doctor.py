"""Everything that can be wrong with a rig, each with its remedy. It takes a scan, so it fails if Capture would."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta

from rig.analysis.develop import develop
from rig.analysis.observe import observe
from rig.analysis.pipeline import findings_from
from rig.calibrate.lamp_checks import ArmLight, black_level, colour_order
from rig.core.calibration import Calibration
from rig.core.errors import RigError
from rig.core.findings import Findings, Verdict
from rig.core.geometry import Beam
from rig.core.kinds import Kind
from rig.core.lights import Light
from rig.imaging.raw import Raw
from rig.judge.verdict import needs_retake
from rig.station.owner import CALIBRATING, HardwareOwner
from rig.station.station import Station
from rig.system import checks, hotspot
from rig.system.checks import Check

log = logging.getLogger(__name__)
WORST_FIRST = "fault", "warning", "ok"
FEW_SCANS_LEFT = 20
"""About one element's worth."""
CHECK_LASTS = timedelta(days=1)
SCAN = "Test scan"
NO_CAUSE = "The rig's software failed. Send the doctor's bundle with a bug report."
BENT = "If it does, and on flat concrete, an arm has moved and millimetres are wrong. Fix it, and calibrate the light."


@dataclass
class Examination:
    """The test scan is not stored, so it takes no number and calls no webhook."""

    checks: list[Check] = field(default_factory=list)
    raws: dict[Light, Raw] = field(default_factory=dict)
    findings: Findings | None = None

    def report(self) -> list[Check]:
        """The verdict, and then each check, the worst first."""
        return [_verdict(self.checks), *sorted(self.checks, key=lambda check: WORST_FIRST.index(check.state))]


def examine(station: Station) -> Examination:
    found, hardware = Examination(), station.hardware
    photographing = hardware.start(lambda: _photograph(hardware, found))
    try:
        photographing.result()
        if found.raws:
            # It waits its turn among the analyses, since a Pi has the memory for only one.
            station.scanner.when_idle(lambda: _analyse(station, found)).result()
    except RigError as error:
        found.checks.append(Check.of(SCAN, False, "It failed", str(error)))
    except Exception:
        log.exception("The doctor's scan failed")
        found.checks.append(Check.of(SCAN, False, "It failed", NO_CAUSE))
    found.checks += [*station.health.checks(), *checks.power(), *_computer(station), *_calibration(station)]
    return found


def _photograph(hardware: HardwareOwner, found: Examination) -> None:
    faults = hardware.try_devices()
    works = "Simulated" if hardware.profile.simulated else "Answers"
    fault = faults.get("camera", "")
    found.checks.append(Check.of("Camera", not fault, "Not working" if fault else works, fault))
    if "lights" in faults:  # LEDs give no answer, so only the camera can pass them.
        found.checks.append(Check.of("Lights", False, "Not working", faults["lights"]))
    if faults:
        return
    rig = hardware.live_rig()
    found.raws = rig.raws()
    arms = ArmLight.of(found.raws, rig.profile.sensor, rig.calibration).checks()
    found.checks += [*arms, black_level(rig)]
    if all(check.state != "fault" for check in arms):
        found.checks.append(colour_order(rig))


def _analyse(station: Station, found: Examination) -> None:
    profile, calibration = station.hardware.profile, station.hardware.calibration
    station.scanner.cache.release()
    stack = develop(profile.sensor, calibration, found.raws.__getitem__, profile.simulated)
    found.findings = findings_from(observe(stack, station.models.usable()))
    found.checks.append(_scan(found.findings, calibration))
    view = stack.viewpoint
    if view.distance_mm != calibration.distance_mm or not view.stance.is_square_on:
        found.checks.append(Check.of("Stance", False, "The rig does not seem to stand on its feet", BENT, "warning"))


def _scan(seen: Findings, calibration: Calibration) -> Check:
    """What it finds in the concrete is no fault of the rig's."""
    if seen.verdict is Verdict.UNUSABLE or needs_retake(seen):
        causes = dict.fromkeys(spot.reason for spot in seen.blind_spots)
        finding = "Unusable" if seen.fault else f"Only {seen.coverage:.0%} of the frame could be judged"
        return Check.of(SCAN, False, finding, seen.fault or " ".join(causes))
    # That the rig is not calibrated is told once, by the check of the calibration.
    uncalibrated = calibration.why_no_millimetres()
    notes = " ".join(note for note in seen.notes if note != uncalibrated).replace(" Run the doctor.", "")
    if seen.mm_per_px is None and not uncalibrated:
        return Check.of(SCAN, False, "It gives no millimetres", notes)
    finest = f", down to cracks of {seen.detection_limit_mm:.2f} mm" if seen.detection_limit_mm else ""
    return Check.of(SCAN, not notes, f"{seen.coverage:.0%} of the frame was judged{finest}", notes, "warning")


def _computer(station: Station) -> Iterator[Check]:
    left, clock = station.scanner.scans_left(), station.scanner.clock
    remedy = "Copy scans away and delete them."
    yield Check.of("Disk", left >= FEW_SCANS_LEFT, f"Room for {left} scans", remedy, "warning" if left else "fault")
    yield checks.clock(clock.trusted, clock.now())
    if not station.hardware.profile.simulated:
        yield from hotspot.checks(station.health.root)
    for kind in Kind:
        try:
            yield Check.of(f"Model {kind}", True, station.models.active()[kind].manifest.sha256[:12], "")
        except RigError as error:
            yield Check.of(f"Model {kind}", False, "Does not load", f"{error} Or roll it back.")


def _calibration(station: Station) -> Iterator[Check]:
    calibration = station.hardware.calibration
    if station.hardware.is_calibrating:
        yield Check.of("Capture", False, "Refused", CALIBRATING)
    why, last = station.hardware.why_no_millimetres(), calibration.daily_check
    finding = "No millimetres" if why else f"{calibration.viewpoint().mm_per_px:.4f} mm a pixel"
    if why or all(lamp.beam != Beam() for lamp in calibration.lamps):
        yield Check.of("Calibration", not why, finding, why or "")
    else:
        remedy = "Spalls read too deep. Calibrate the light again."
        yield Check.of("Calibration", False, "Its lamps were measured as bare points", remedy, "warning")
    if last is None:
        yield Check.of("Daily check", False, "Not done", "Do the daily check.", "warning")
    elif last.passed:
        is_fresh = abs(station.scanner.clock.now() - last.at) < CHECK_LASTS
        finding = f"Passed on {last.at.astimezone():%Y-%m-%d}"
        yield Check.of("Daily check", is_fresh, finding, "Do the daily check.", "warning")
    else:
        yield Check.of("Daily check", False, f"Failed on {last.at.astimezone():%Y-%m-%d}", calibration.doubt() or "")
    if (certificate := station.certificates.line()) and certificate.standing == "failed":
        yield Check.of("Card check", False, f"Failed on {certificate.at.astimezone():%Y-%m-%d}", "Do it again.")


def _verdict(found: list[Check]) -> Check:
    faults, warnings = (", ".join(check.name for check in found if check.state == state) for state in WORST_FIRST[:2])
    if faults:
        return Check.of("Verdict", False, "Not ready to scan", f"To mend: {faults}.")
    return Check.of("Verdict", not warnings, "Ready to scan", f"To look at: {warnings}.", "warning")
