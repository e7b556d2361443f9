"""The arms and the black level, as the camera sees them. What a scan can allow for is a warning, and no fault."""

from dataclasses import dataclass

import cv2
import numpy as np

from rig.analysis.develop import BLACK_TOLERANCE, MOST_DAYLIGHT
from rig.analysis.lamp_order import AS_NAMED, Order, order_by_fall_off
from rig.analysis.quality import DEAD
from rig.calibrate.live_rig import LiveRig
from rig.capture.plan import ALL_ON_DRIVE, Shot
from rig.capture.sequence import take
from rig.core.arrays import Floats
from rig.core.calibration import Calibration
from rig.core.lights import ARMS, Light
from rig.core.profile import Sensor
from rig.imaging.grid import Grid
from rig.imaging.raw import Raw
from rig.system.checks import Check

UNLIT = 0.002
"""Of the sensor's range. At the longest exposure, an arm gives more even on black tar."""
DIM = 0.65
"""Against the brightest arm. Strips from one reel differ by less, and at about half the brightest one's frame clips."""


@dataclass(frozen=True)
class ArmLight:
    """In the frames of one scan."""

    levels: Floats
    """What each arm adds to the lamps-off frame, in shares of the sensor's range."""
    daylight: float
    """The lamps-off frame's own level."""
    order: Order

    @classmethod
    def of(cls, raws: dict[Light, Raw], sensor: Sensor, calibration: Calibration) -> "ArmLight":
        grid, counts = Grid(sensor.height_px, sensor.width_px), sensor.white_level - sensor.black_level
        dark, *arms = (_greens(raws[light], grid) for light in (Light.DARK, *ARMS))
        lit = np.stack(arms) - dark
        return cls(
            levels=lit.mean(axis=(1, 2)) / counts,
            daylight=float(dark.mean() - sensor.black_level) / counts,
            # A scan's own test. In a narrow view the fall-off is fainter than the relief, and it finds no order.
            order=order_by_fall_off(lit.clip(1), grid, calibration.viewpoint()) or AS_NAMED,
        )

    @property
    def is_wired_right(self) -> bool:
        return self.order == AS_NAMED and all(check.state != "fault" for check in self.checks())

    def checks(self) -> list[Check]:
        if self.levels.max() < UNLIT:
            remedy = "Check the LEDs' supply and their data wire, the lens cap, and the shroud."
            return [Check.of("Arms", False, "The camera sees no arm light", remedy)]
        if self.daylight > MOST_DAYLIGHT * (self.daylight + ALL_ON_DRIVE * self.levels.sum()):
            return [Check.of("Arms", False, "Drowned by daylight", "Close the shroud against the surface.")]
        return [self._check(index) for index in range(len(ARMS))]

    def _check(self, index: int) -> Check:
        arm, side = ARMS[index], ARMS[self.order.index(index)]
        name, share = f"Arm {arm}", self.levels[index] / self.levels.max()
        if share < DEAD:
            return Check.of(name, False, "Dead", "Check its plug. A broken LED also darkens the arms after it.")
        if side != arm:
            remedy = f"Move its plug, or in the profile's leds.order write {side} where {arm} is."
            return Check.of(name, False, f"Swapped: its light comes from side {side}", remedy, "warning")
        remedy = "It is dim. Clean it, and check its 5 V feed."
        return Check.of(name, share > DIM, f"{share:.0%} of the brightest arm's light", remedy, "warning")


def black_level(rig: LiveRig) -> Check:
    """The shortest exposure with the lamps off gathers next to no light."""
    sensor = rig.profile.sensor
    dark = take(rig.camera, rig.lights, Shot(Light.DARK, rig.profile.metering.shortest_us))
    level = round(float(dark.mosaic.mean()))
    is_as_stated = abs(level - sensor.black_level) <= BLACK_TOLERANCE * sensor.white_level
    return Check.of("Black level", is_as_stated, f"{level} counts", "Calibrate the light.", "warning")


def colour_order(rig: LiveRig) -> Check:
    """Scans are lit in white, so they do not mind."""
    colours, unlit = "RGB", rig.rgb(Light.A, (0, 0, 0))
    seen = "".join(
        colours[(rig.rgb(Light.A, pure) - unlit).mean(axis=(0, 1)).argmax()]
        for pure in ((1, 0, 0), (0, 1, 0), (0, 0, 1))
    )
    right = rig.profile.leds.colour_order.translate(str.maketrans(colours, seen))
    remedy = f'Set leds.colour_order = "{right}".' if len(set(seen)) == 3 else "Check whether the strip is RGB or RGBW."
    return Check.of("Colour order", seen == colours, f"Red, green and blue come out as {seen}", remedy, "warning")


def _greens(raw: Raw, grid: Grid) -> Floats:
    return cv2.resize(raw.mosaic[::2, 1::2].astype(np.float32), grid.shape[::-1], interpolation=cv2.INTER_AREA)
