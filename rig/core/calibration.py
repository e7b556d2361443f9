"""What was measured of one rig. Every scan keeps a copy of the calibration that it used."""

from datetime import datetime
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from rig.core.acuity import LensBlur
from rig.core.arrays import Floats
from rig.core.documents import Data
from rig.core.geometry import Beam, Position, Viewpoint

ROUNDING_VARIANCE = 1 / 12
"""What rounding to whole counts adds, in their square."""


class Lens(Data):
    """OpenCV's pinhole model."""

    width_px: PositiveInt
    height_px: PositiveInt
    focal_px: tuple[PositiveFloat, PositiveFloat]
    centre_px: tuple[float, float]
    distortion: tuple[float, ...] = ()

    @field_validator("distortion")
    @classmethod
    def _a_model_of_opencv(cls, coefficients: tuple[float, ...]) -> tuple[float, ...]:
        if len(coefficients) not in (0, 4, 5, 8, 12, 14):
            raise ValueError("there must be 4, 5, 8, 12 or 14 coefficients")
        return coefficients

    def matrix(self) -> Floats:
        (fx, fy), (cx, cy) = self.focal_px, self.centre_px
        return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])

    def coefficients(self) -> Floats:
        return np.array(self.distortion or (0.0,) * 4)


class Lamp(Data):
    position_mm: Position
    beam: Beam = Beam()
    strength: PositiveFloat = 1
    """Its light at the centre, against the mean of the four."""
    unevenness: tuple[tuple[PositiveFloat, ...], ...] = ((1,),)
    """Its flat field over that which the beam explains, in cells that divide the sensor evenly."""


class Noise(Data):
    """The sensor's, at one gain."""

    gain_db: float
    electrons_per_count: PositiveFloat
    read_noise_e: float = Field(ge=0)

    @property
    def floor_e2(self) -> float:
        """The variance of a pixel that got no light."""
        return self.read_noise_e**2 + ROUNDING_VARIANCE * self.electrons_per_count**2

    def at_gain(self, gain_db: float) -> "Noise":
        """The read noise is kept, which is cautious for a higher gain: a real sensor's falls a little."""
        electrons_per_count = self.electrons_per_count / 10 ** ((gain_db - self.gain_db) / 20)
        return Noise(gain_db=gain_db, electrons_per_count=electrons_per_count, read_noise_e=self.read_noise_e)


class DailyCheck(Data):
    at: datetime
    against: Literal["card", "board"]
    stated_mm: float
    read_mm: float
    passed: bool

    def repeats(self, other: "DailyCheck") -> bool:
        """Any board shows the scale. Lines of different widths show different faults."""
        return self.against == other.against and (self.against == "board" or self.stated_mm == other.stated_mm)


class Calibration(Data):
    format: Literal[1] = 1
    lens: Lens
    distance_mm: PositiveFloat
    scale_uncertainty: float = Field(0.01, ge=0)
    """A 95% half-interval, as a share of the scale."""
    white_balance: tuple[PositiveFloat, PositiveFloat] = (1, 1)
    """Gains of red and of blue, against green."""
    vignetting: float = Field(0, ge=0)
    """Light falls as this power of the cosine of the angle off the axis."""
    lamps: tuple[Lamp, ...] = Field(min_length=4, max_length=4)
    """In the order R, D, L, U."""
    black_level: int | None = Field(None, ge=0)
    """In counts. Until it is measured, the profile's serves."""
    noise: Noise | None = None
    blur: LensBlur | None = None

    missing: tuple[Literal["lens", "scale", "light"], ...] = ()
    """The routines that are still to be done. Until then, no millimetres are given."""
    saved_at: datetime | None = None
    daily_check: DailyCheck | None = None
    """The last, except that a failure stays until it is cleared."""
    card_check_due: Literal["measured", "focus", "failed"] | None = None
    """Why: a part was measured anew, the focus may have moved, or a check failed. The last two withhold millimetres."""
    doubted_at: datetime | None = None
    """When a check last failed or the focus was last left unsettled. No earlier certificate holds again."""

    def why_no_millimetres(self) -> str | None:
        """Why its millimetres cannot be trusted, if they cannot."""
        if self.missing:
            return f"The rig is not calibrated. Calibrate its {', then its '.join(self.missing)}."
        return self.doubt()

    def doubt(self) -> str | None:
        """What speaks against it, and the check that would clear that."""
        if self.card_check_due == "focus":
            return "The focus ring may have been turned. Do the card check. If it fails, calibrate the lens and scale."
        if self.card_check_due == "failed":
            return "A check failed. Do the card check, and if that fails, check the focus and calibrate the scale."
        if (check := self.daily_check) and not check.passed:
            standard = "the checkerboard" if check.against == "board" else f"a line of {check.stated_mm:g} mm"
            return (
                f"The last daily check failed. Repeat it with {standard}, or do the card check. "
                "If it fails again, calibrate the scale."
            )
        return None

    def viewpoint(self) -> Viewpoint:
        return Viewpoint(
            centre_px=self.lens.centre_px,
            mm_per_px=2 * self.distance_mm / sum(self.lens.focal_px),
            distance_mm=self.distance_mm,
            lamps_mm=tuple(lamp.position_mm for lamp in self.lamps),
            beams=tuple(lamp.beam for lamp in self.lamps),
        )
