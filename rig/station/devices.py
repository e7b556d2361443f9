"""The camera and lights that a profile names. A missing camera never becomes a simulated one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from rig.core.errors import HardwareError
from rig.core.profile import Leds, Profile
from rig.core.targets import Target
from rig.hardware.aravis import Aravis
from rig.hardware.camera import Camera
from rig.hardware.genicam import Binding, GenICamCamera
from rig.hardware.leds import Arms, Chain
from rig.hardware.lights import Lights
from rig.hardware.pwm import PwmChain
from rig.hardware.spi import SpiChain
from rig.hardware.spinnaker import Spinnaker
from rig.simulator.bench import Bench
from rig.simulator.targets import lay
from rig.simulator.tour import Tour

BINDINGS: dict[str, Callable[[str | None], Binding]] = {"spinnaker": Spinnaker, "aravis": Aravis}
CHAINS: dict[str, Callable[[Leds], Chain]] = {"spi": SpiChain, "pwm": PwmChain}


@dataclass(frozen=True)
class Move:
    """A way in which a rig can set itself down for its next capture."""

    name: str
    title: str
    make: Callable[[], None]
    why_not: Callable[[], str | None] = lambda: None


@dataclass(frozen=True)
class Devices:
    """Each opens when first used, and again after a fault."""

    camera: Camera
    lights: Lights
    lay: Callable[[Target | None], None] = lambda target: None
    """Puts a calibration target under the camera. On a real rig that is left to the technician."""
    moves: tuple[Move, ...] = ()
    """A real rig has none: it is carried."""

    @classmethod
    def simulated_by(cls, bench: Bench) -> "Devices":
        def why_not_back() -> str | None:
            return None if bench.tour.scanned else "The rig has scanned nothing since it started. Capture first."

        moves = (
            Move("new", "New concrete", partial(bench.move, Tour.to_new_concrete)),
            Move("along", "Along a long crack", partial(bench.move, Tour.along_the_crack)),
            Move("back", "Back to the start, a year later", partial(bench.move, Tour.back_a_year_later), why_not_back),
        )
        return cls(bench, bench, partial(lay, bench), moves)

    @classmethod
    def of(cls, profile: Profile) -> "Devices":
        if profile.simulated:
            return cls.simulated_by(Bench(profile))
        camera = GenICamCamera(BINDINGS[profile.camera.driver], profile.camera, profile.sensor)
        return cls(camera, Arms(CHAINS[profile.leds.driver], profile.leds))

    def faults(self) -> dict[str, str]:
        """Tries both, lights first: a killed process ran no `finally`, and LEDs latch."""
        found = {}
        for name, attempt in (("lights", self.lights.all_off), ("camera", self.camera.open)):
            try:
                attempt()
            except HardwareError as error:
                found[name] = str(error)
        return found
