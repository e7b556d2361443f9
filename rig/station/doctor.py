"""Everything that can be wrong with a rig, each with its remedy."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np

from rig.analysis.develop import BLACK_TOLERANCE
from rig.calibrate.studio import Studio
from rig.capture.plan import Shot
from rig.capture.sequence import take
from rig.core.errors import RigError
from rig.core.kinds import Kind
from rig.core.lights import ARM_SIDES, ARMS, Light
from rig.station.station import Station
from rig.system import checks
from rig.system.checks import Check


def examine(station: Station) -> Iterator[Check]:
    apparatus = station.apparatus
    with apparatus.lent(check=False):
        for part in ("camera", "lights"):
            fault = apparatus.faults.get(part)
            yield Check.of(
                part.title(),
                not fault,
                "Not working" if fault else "Simulated" if station.profile.simulated else "Answers",
                fault or "",
            )
        if not apparatus.faults:
            try:
                yield from arms(studio := apparatus.studio())
                yield black_level(studio)
            except RigError as error:
                yield Check.of("Arms", False, "Could not be photographed", str(error))
    if not station.profile.simulated:
        yield from checks.usb(station.root)
    if station.controls_fault:
        yield Check.of("Button", False, "Not working", station.controls_fault, "warning")
    yield from checks.power()
    left = station.scans_left()
    yield Check.of(
        "Disk", left >= 20, f"Room for {left} scans", "Copy scans away and delete them.", "warning" if left else "fault"
    )
    yield checks.clock(station.clock.trusted, station.clock.now())
    for kind in Kind:
        try:
            yield Check.of(f"Model {kind}", True, station.models.active()[kind].manifest.sha256[:12], "")
        except RigError as error:
            yield Check.of(f"Model {kind}", False, "Does not load", f"{error} Or run `rig model rollback {kind}`.")
    why, last = apparatus.calibration.why_no_millimetres(), apparatus.calibration.daily_check
    yield Check.of(
        "Calibration",
        not why,
        "No millimetres" if why else f"{apparatus.calibration.viewpoint().mm_per_px:.4f} mm a pixel",
        why or "",
    )
    fresh = last is not None and abs(station.clock.now() - last.at) < timedelta(days=1)
    yield Check.of(
        "Daily check",
        fresh,
        f"Last on {last.at:%Y-%m-%d}" if last else "Never done",
        "Run `rig calibrate daily`.",
        "warning",
    )


def black_level(studio: Studio) -> Check:
    """The shortest exposure with the lamps off gathers next to no light."""
    sensor = studio.profile.sensor
    dark = take(studio.camera, studio.lights, Shot(Light.DARK, studio.profile.metering.shortest_us))
    level = round(float(dark.mosaic.mean()))
    is_as_stated = abs(level - sensor.black_level) <= BLACK_TOLERANCE * sensor.white_level
    return Check.of("Black level", is_as_stated, f"{level} counts", f"Set sensor.black_level = {level}.", "warning")


def arms(studio: Studio) -> Iterator[Check]:
    """Each arm as the camera sees it. The rig must stand on something."""
    dark = studio.rgb(Light.DARK)
    lit = np.stack([(studio.rgb(arm) - dark).mean(axis=-1) for arm in ARMS]).clip(1e-4)
    levels = lit.mean(axis=(1, 2))
    if levels.max() < 0.01:
        yield Check.of(
            "Arms", False, "The camera sees no arm light", "Check the lens cap, the LEDs' supply and their data wire."
        )
        return
    # Against the designed fall-off of the others, the surface's own pattern drops out.
    shares = np.log(lit) - np.log(lit[levels > 0.1 * levels.max()]).mean(axis=0)
    ramps = [np.linspace(-1, 1, size) for size in lit.shape[:0:-1]]
    for arm, level, share in zip(ARMS, levels / np.median(levels[levels > 0.1 * levels.max()]), shares, strict=True):
        lean = share.mean(axis=0) @ ramps[0] / len(ramps[0]), share.mean(axis=1) @ ramps[1] / len(ramps[1])
        side = max(ARMS, key=lambda each: float(np.dot(ARM_SIDES[each], lean)))
        if level < 0.1:
            yield Check.of(
                f"Arm {arm}", False, "Dead", "Check its plug. A broken LED also darkens the arms after it in the chain."
            )
        elif side != arm:
            yield Check.of(
                f"Arm {arm}",
                False,
                f"Swapped: its light comes from side {side}",
                f"In the profile's leds.order, write {side} where {arm} is.",
            )
        else:
            yield Check.of(
                f"Arm {arm}",
                level > 0.7,
                f"{level:.0%} of the usual light",
                "It is dim. Clean it, and check its 5 V feed.",
                "warning",
            )

    colours = "RGB"
    seen = "".join(
        colours[(studio.rgb(Light.A, pure) - dark / 2).mean(axis=(0, 1)).argmax()]
        for pure in ((1, 0, 0), (0, 1, 0), (0, 0, 1))
    )
    right = studio.profile.leds.colour_order.translate(str.maketrans(colours, seen))
    remedy = f'Set leds.colour_order = "{right}".' if len(set(seen)) == 3 else "Check whether the strip is RGB or RGBW."
    yield Check.of("Colour order", seen == colours, f"Red, green and blue come out as {seen}", remedy)
