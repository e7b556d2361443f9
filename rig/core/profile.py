"""A profile describes one build of the rig."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from rig.core import shipped
from rig.core.calibration import Calibration, Lamp, Lens
from rig.core.documents import Data, read_document
from rig.core.errors import InputError
from rig.core.geometry import Geometry, Position

SideBlur = Annotated[float, Field(ge=-20, le=20)]
Turn = tuple[float, float, float]


class Sensor(Data):
    """An RGGB mosaic whose values are linear in light."""

    width_px: int = Field(ge=64, le=16_000, multiple_of=2)
    height_px: int = Field(ge=64, le=16_000, multiple_of=2)
    bits: int = Field(12, ge=8, le=16)
    black_level: int = Field(0, ge=0)
    """It serves until the calibration has measured one."""

    @property
    def white_level(self) -> int:
        return (1 << self.bits) - 1

    def as_measured(self, calibration: Calibration) -> "Sensor":
        if calibration.black_level is None:
            return self
        return self.model_copy(update={"black_level": calibration.black_level})


class CameraSettings(Data):
    driver: Literal["spinnaker", "aravis", "simulator"]
    serial: str | None = None
    """Unless given, the first camera found."""
    gain_db: float = Field(0, ge=0, le=27)
    focal_length_mm: PositiveFloat = 8
    pixel_um: PositiveFloat = 2.4
    f_number: PositiveFloat = 8
    nodes: dict[str, bool | int | float | str] = Field(default_factory=dict)
    """More GenICam nodes to write, or other values for ours."""


class Leds(Data):
    """One chain of addressable LEDs, in which each arm is a range."""

    driver: Literal["spi", "pwm"] = "spi"
    per_arm: int = Field(30, ge=1, le=300)
    order: str = Field("RDLU", pattern="^[RDLU]{4}$")
    """The arms, in the order that the data passes them."""
    colour_order: str = Field("GRB", pattern="^[RGB]{3}W?$")
    white_ma: PositiveFloat = 60
    """What one LED draws at full white."""
    limit_ma: PositiveFloat = 4000
    pwm_gpio: Literal[12, 13, 18, 19, 21] = 18
    pwm_socket: Path = Path("/run/concrete-rig-leds/socket")

    @model_validator(mode="after")
    def _no_letter_twice(self) -> Self:
        if any(len(set(letters)) < len(letters) for letters in (self.order, self.colour_order)):
            raise ValueError("order and colour_order must name each letter once")
        return self


class Panel(Data):
    """BCM numbers. The button connects its pin to ground."""

    button_gpio: int = Field(ge=0, le=27)
    status_gpio: int = Field(ge=0, le=27)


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
    lamp_offsets_mm: tuple[Position, Position, Position, Position] = ((0, 0, 0),) * 4
    lamp_length_mm: float = Field(196, ge=0)
    """Each lamp is a strip that lies across its arm and faces the centre. It is never quite as designed."""
    lamp_width_mm: float = Field(12, ge=0)
    lamp_beam: float = Field(1.15, ge=0, le=20)
    """An emitter's light falls as this power of the cosine off its aim: 1 for a bare LED, 0 for a bulb."""
    arm_beams: tuple[PositiveFloat, PositiveFloat, PositiveFloat, PositiveFloat] = (1, 1, 1, 1)
    """Each arm's own power, against `lamp_beam`."""
    lamp_rim_deg: float = Field(180, ge=30, le=180)
    """How far off an LED's aim the wall of its channel hides half of it."""
    lamp_turns_deg: tuple[Turn, Turn, Turn, Turn] = ((0, 0, 0),) * 4
    """How far each strip is turned about its length, about its width and about its aim."""
    lamp_leds: int = Field(9, ge=1, le=300)
    led_scatter: float = Field(0, ge=0, le=1)
    """The spread of the LEDs' strengths within a strip, as a share."""
    matt_deg: float = Field(0, ge=0, le=60)
    """Oren and Nayar's roughness, of any surface that does not state its own."""
    blur_px: float = Field(0.55, gt=0, le=20)
    """The lens's Gaussian spread in the middle of the frame."""
    corner_blur_px: float = Field(0, ge=0, le=20)
    """What the corners add to that."""
    side_blur_px: tuple[SideBlur, SideBlur] = (0, 0)
    """What the right edge adds, and the bottom. A negative value is for the left, or the top."""
    halo: float = Field(0, ge=0, le=1)
    """The share of the light that the lens scatters by up to 15 px."""
    fringe_px: float = Field(0, ge=0, le=20)
    """How far red falls outside green in the corners, and blue inside it."""
    tremor_px: float = Field(0, ge=0, le=20)
    """The spread of the picture's place from frame to frame."""
    smear_px: float = Field(0, ge=0, le=40)
    """How far the picture slides during a frame."""
    flicker: float = Field(0, ge=0, le=1)
    """How far the bands of pulsed lamps rise and fall, as a share of their light."""
    flicker_rows: PositiveFloat = 170
    black_level: int | None = Field(None, ge=0)
    """Unless given, the sensor's."""
    full_well_e: PositiveFloat = 15_000
    read_noise_e: float = Field(3.5, ge=0)
    pixel_scatter: float = Field(0, ge=0, le=0.1)
    """The spread of the pixels' sensitivities, as a share."""
    distance_mm: PositiveFloat | None = None
    """Unless given, the geometry's."""
    tilt_deg: tuple[float, float] = (0, 0)
    column_radius_mm: PositiveFloat | None = None
    exposure_lag: int = Field(0, ge=0, le=4)
    """How many frames late a new exposure takes hold."""
    latch_file: Path | None = None
    """Names the arms that are lit. Like real LEDs, it outlives the process."""


class Profile(Data):
    calibration: Path | None = None
    """To use until the rig is calibrated: a file beside the profile, or the name of a shipped one."""
    camera: CameraSettings
    leds: Leds = Leds()
    panel: Panel | None = None
    sensor: Sensor
    geometry: Geometry = Geometry()
    metering: Metering = Metering()
    simulation: Simulation = Simulation()

    @property
    def simulated(self) -> bool:
        return self.camera.driver == "simulator"

    def as_measured(self, calibration: Calibration) -> "Profile":
        return self.model_copy(update={"sensor": self.sensor.as_measured(calibration)})

    @model_validator(mode="after")
    def _exposures_in_order(self) -> Self:
        if self.metering.shortest_us >= self.metering.longest_us:
            raise ValueError("metering.shortest_us must be below metering.longest_us")
        return self


def profile_path(name_or_file: str) -> Path:
    names = {path.stem: path for path in shipped.PROFILES.glob("*.toml")}
    path = names.get(name_or_file, Path(name_or_file))
    if not path.is_file():
        raise InputError(
            f"There is no profile '{name_or_file}'. Give a TOML file, or one of {', '.join(sorted(names))}."
        )
    return path


def load_profile(name_or_file: str) -> Profile:
    path = profile_path(name_or_file)
    profile = read_document(path, Profile)
    if profile.calibration is None:
        return profile
    beside, packed = path.parent / profile.calibration, shipped.CALIBRATIONS / profile.calibration
    return profile.model_copy(update={"calibration": packed if packed.is_file() and not beside.is_file() else beside})


def load_calibration(profile: Profile, own: Path | None = None) -> Calibration:
    """The rig's `own` if it has one, else the profile's, else the design's values."""
    path = own if own and own.exists() else profile.calibration
    if path is None:
        return as_designed(profile)
    calibration = read_document(path, Calibration)
    lens, sensor = calibration.lens, profile.sensor
    if (lens.width_px, lens.height_px) != (sensor.width_px, sensor.height_px):
        raise InputError(
            f"{path} is for {lens.width_px}x{lens.height_px} frames, but the profile's sensor "
            f"is {sensor.width_px}x{sensor.height_px}. Move it away, and calibrate at this size."
        )
    noise = calibration.noise and calibration.noise.at_gain(profile.camera.gain_db)
    return calibration.model_copy(update={"noise": noise})


def as_designed(profile: Profile) -> Calibration:
    """It gives no millimetres."""
    width, height = profile.sensor.width_px, profile.sensor.height_px
    focal_px = 1000 * profile.camera.focal_length_mm / profile.camera.pixel_um
    return Calibration(
        lens=Lens(
            width_px=width,
            height_px=height,
            focal_px=(focal_px, focal_px),
            centre_px=((width - 1) / 2, (height - 1) / 2),
        ),
        distance_mm=profile.geometry.distance_mm,
        lamps=tuple(
            Lamp(position_mm=position, beam=profile.geometry.beam()) for position in profile.geometry.lamps_mm()
        ),
        missing=("lens", "scale", "light"),
    )
