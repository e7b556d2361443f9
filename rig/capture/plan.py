"""The shots of a scan, as data."""

from dataclasses import dataclass

from rig.core.lights import ARMS, Light
from rig.hardware.lights import WHITE, Colour

ALL_ON_DRIVE = 0.5
"""Four arms at half drive give twice the light of one at full drive, which is what Eq. 2 assumes."""


@dataclass(frozen=True)
class Shot:
    light: Light
    exposure_us: float
    colour: Colour = WHITE

    @property
    def arms(self) -> tuple[Light, ...]:
        return {Light.A: ARMS, Light.DARK: ()}.get(self.light, (self.light,))

    @property
    def drive(self) -> float:
        return {Light.A: ALL_ON_DRIVE, Light.DARK: 0.0}.get(self.light, 1.0)


def one_arm_exposure_us(elevation_deg: float, e50_us: float) -> float:
    """Eq. 2 of the directional-lighting paper."""
    return (2 - (50 - elevation_deg) / 50) * e50_us


def plan_scan(elevation_deg: float, e50_us: float) -> tuple[Shot, ...]:
    one_arm_us = one_arm_exposure_us(elevation_deg, e50_us)
    # The lamps-off frame comes first, so that each other frame can be developed as it arrives. It takes the
    # longest exposure, so that scaling it to the others adds no noise.
    return (Shot(Light.DARK, one_arm_us), *(Shot(arm, one_arm_us) for arm in ARMS), Shot(Light.A, e50_us))
