"""Taking one frame that was exposed wholly under the present light, at the exposure asked for."""

from dataclasses import dataclass
from typing import Protocol

from rig.core.arrays import U16
from rig.core.errors import HardwareError

TRIES = 6


@dataclass(frozen=True)
class Frame:
    mosaic: U16
    """Height x width of RGGB, counted in the sensor's own bits."""
    exposure_us: float
    """As the camera reports it for this very frame."""
    complete: bool = True


class Camera(Protocol):
    """A camera that waits for a software trigger. A driver is no more than this."""

    def set_exposure(self, exposure_us: float) -> float:
        """Returns the nearest exposure that the camera has. It may take hold some frames late."""

    def trigger(self) -> None: ...

    def fetch(self, timeout_s: float) -> Frame | None:
        """The oldest waiting frame, or None if none comes in time."""

    def close(self) -> None: ...


def grab(camera: Camera, exposure_us: float) -> Frame:
    exposure_us = camera.set_exposure(exposure_us)
    for _ in range(TRIES):
        # Whatever is waiting was begun under an earlier light.
        while camera.fetch(0):
            pass
        camera.trigger()
        frame = camera.fetch(2e-6 * exposure_us + 1)
        if frame and frame.complete and abs(frame.exposure_us / exposure_us - 1) <= 0.01:
            return frame
    fault = "no frame" if frame is None else "the wrong exposure" if frame.complete else "broken frames"
    raise HardwareError(
        f"The camera gave {fault} in {TRIES} tries. Check its cable and USB 3 port, then capture again."
    )
