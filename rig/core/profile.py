"""A profile describes one build of the rig."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from rig.core import shipped
from rig.core.calibration import Calibration
from rig.core.documents import Data, read_document
from rig.core.errors import InputError
from rig.core.geometry import Geometry


class Sensor(Data):
    """An RGGB mosaic whose values are linear in light."""

    width_px: int = Field(ge=64, le=16_000, multiple_of=2)
    height_px: int = Field(ge=64, le=16_000, multiple_of=2)
    bits: int = Field(12, ge=8, le=16)
    black_level: int = Field(0, ge=0)

    @property
    def white_level(self) -> int:
        return (1 << self.bits) - 1


class Metering(Data):
    first_guess_us: PositiveFloat = 200_000
    shortest_us: PositiveFloat = 67
    longest_us: PositiveFloat = 2_000_000
    """The longest E50. A hand-held rig cannot stay still for more."""
    bright_level: float = Field(0.3, gt=0, lt=1)
    """Where the brightest hundredth of frame A is put. One arm alone lights its near edge twice as much."""


class Simulation(Data):
    """The simulated rig as it truly is. The rest of the program knows only its calibration."""

    seed: int = Field(0, ge=0)
    real_time: bool = False
    """Whether a frame takes its exposure and readout to arrive."""
    readout_s: float = Field(0.11, ge=0)
    daylight: float = Field(0.03, ge=0)
    """What leaks past the shroud, against the light of A at the centre."""
    focal_px: PositiveFloat = 3333.3
    distortion: tuple[float, float, float, float, float] = (-0.04, 0.015, 0, 0, 0)
    vignetting: float = Field(1.5, ge=0)
    colour_response: tuple[PositiveFloat, PositiveFloat, PositiveFloat] = (0.625, 1, 0.8)
    arm_strengths: tuple[float, float, float, float] = (1.04, 0.97, 1.0, 0.99)
    distance_mm: PositiveFloat | None = None
    """Unless given, the geometry's."""
    tilt_deg: tuple[float, float] = (0, 0)
    column_radius_mm: PositiveFloat | None = None
    exposure_lag: int = Field(0, ge=0, le=4)
    """How many frames late a new exposure takes hold."""
    latch_file: Path | None = None
    """Names the arms that are lit. Like real LEDs, it outlives the process."""


class Profile(Data):
    driver: Literal["simulator"]
    calibration: Path
    """A file beside the profile, or the name of a shipped one."""
    sensor: Sensor
    geometry: Geometry = Geometry()
    metering: Metering = Metering()
    simulation: Simulation = Simulation()

    @model_validator(mode="after")
    def _exposures_in_order(self) -> Self:
        if self.metering.shortest_us >= self.metering.longest_us:
            raise ValueError("metering.shortest_us must be below metering.longest_us")
        return self


def load_profile(name_or_file: str) -> Profile:
    names = {path.stem: path for path in shipped.PROFILES.glob("*.toml")}
    path = names.get(name_or_file, Path(name_or_file))
    if not path.is_file():
        raise InputError(
            f"There is no profile '{name_or_file}'. Give a TOML file, or one of {', '.join(sorted(names))}."
        )
    profile = read_document(path, Profile)
    beside, packed = path.parent / profile.calibration, shipped.CALIBRATIONS / profile.calibration
    return profile.model_copy(update={"calibration": packed if packed.is_file() and not beside.is_file() else beside})


def load_calibration(profile: Profile) -> Calibration:
    calibration = read_document(profile.calibration, Calibration)
    lens, sensor = calibration.lens, profile.sensor
    if (lens.width_px, lens.height_px) != (sensor.width_px, sensor.height_px):
        raise InputError(
            f"{profile.calibration} is for {lens.width_px}x{lens.height_px} frames, but the profile's sensor "
            f"is {sensor.width_px}x{sensor.height_px}. Name the calibration that was made for this sensor."
        )
    return calibration
