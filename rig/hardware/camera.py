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

    def open(self) -> None:
        """Does nothing if it is open already."""

    def set_exposure(self, exposure_us: float) -> float:
        """Returns the nearest exposure that the camera has. It may take hold some frames late."""

    def trigger(self) -> None: ...

    def fetch(self, timeout_s: float) -> Frame | None:
        """The oldest waiting frame, or None if none comes in time."""

    def nodes(self) -> dict[str, str]:
        """Each readable node's name and value, even if the camera refuses to be set up. It raises if there is none."""

    def close(self) -> None:
        """The next call opens it afresh, so a camera that was unplugged comes back."""


def grab(camera: Camera, exposure_us: float) -> Frame:
    camera.open()
    exposure_us = camera.set_exposure(exposure_us)
    for _ in range(TRIES):
        # Whatever is waiting was begun under an earlier light.
        for _ in range(TRIES):
            if not camera.fetch(0):
                break
        camera.trigger()
        frame = camera.fetch(2e-6 * exposure_us + 1)
        if frame and frame.complete and abs(frame.exposure_us / exposure_us - 1) <= 0.01:
            return frame
    camera.close()  # A lost camera often shows as nothing but time-outs.
    if frame and not frame.complete:
        raise HardwareError(
            "The camera's frames arrive broken. Unplug it for a moment, use a USB 3 port, and set "
            "usbcore.usbfs_memory_mb=1000."
        )
    fault = "the wrong exposure" if frame else "no frame"
    raise HardwareError(f"The camera gave {fault} in {TRIES} tries. Unplug it for a moment, and check its cable.")
