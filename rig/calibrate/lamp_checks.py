"""The doctor's checks of the arms and the black level, as the camera sees them."""

from collections.abc import Iterator

import numpy as np

from rig.analysis.develop import BLACK_TOLERANCE
from rig.calibrate.live_rig import LiveRig
from rig.capture.plan import Shot
from rig.capture.sequence import take
from rig.core.lights import ARM_SIDES, ARMS, Light
from rig.system.checks import Check


def black_level(rig: LiveRig) -> Check:
    """The shortest exposure with the lamps off gathers next to no light."""
    sensor = rig.profile.sensor
    dark = take(rig.camera, rig.lights, Shot(Light.DARK, rig.profile.metering.shortest_us))
    level = round(float(dark.mosaic.mean()))
    is_as_stated = abs(level - sensor.black_level) <= BLACK_TOLERANCE * sensor.white_level
    return Check.of("Black level", is_as_stated, f"{level} counts", f"Set sensor.black_level = {level}.", "warning")


def arms(rig: LiveRig) -> Iterator[Check]:
    """Each arm as the camera sees it. The rig must stand on something."""
    dark = rig.rgb(Light.DARK)
    lit = np.stack([(rig.rgb(arm) - dark).mean(axis=-1) for arm in ARMS]).clip(1e-4)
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
        colours[(rig.rgb(Light.A, pure) - dark / 2).mean(axis=(0, 1)).argmax()]
        for pure in ((1, 0, 0), (0, 1, 0), (0, 0, 1))
    )
    right = rig.profile.leds.colour_order.translate(str.maketrans(colours, seen))
    remedy = f'Set leds.colour_order = "{right}".' if len(set(seen)) == 3 else "Check whether the strip is RGB or RGBW."
    yield Check.of("Colour order", seen == colours, f"Red, green and blue come out as {seen}", remedy)
