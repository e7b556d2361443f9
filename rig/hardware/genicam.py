"""A GenICam camera, set up and triggered in one way whichever library reaches it."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from rig.core.errors import HardwareError
from rig.core.profile import CameraSettings, Sensor
from rig.hardware.camera import Frame
from rig.hardware.nodes import Nodes, apply, reset, writes

PRIMINGS = 3
"""The first trigger is sometimes lost. The second's frame is then in doubt, and the third's is sure."""
OTHER_VALUE = "Unplug it for a moment. If that does not help, give a value that it takes under [camera.nodes]"


@dataclass(frozen=True)
class Delivery:
    """A frame as the camera sent it. Nothing is known of a broken one."""

    pixels: NDArray[Any] | None = None
    number: int | None = None
    """The camera counts the frames that it exposes."""
    exposure_us: float | None = None
    """From the frame's chunk data, if it has any."""


class Binding(Nodes, Protocol):
    """The few things that differ between libraries. Each call may raise that library's own error."""

    def nodes(self) -> dict[str, str]:
        """Those that cannot be read are left out."""

    def start(self) -> None: ...

    def fetch(self, timeout_s: float) -> Delivery | None:
        """Its pixels are a copy."""

    def close(self) -> None:
        """Never raises, and takes every step even if one fails."""


@dataclass
class Tally:
    """Which trigger a frame answers. Four arms share one exposure, so nothing else tells a late frame from the next."""

    unanswered: int = 0
    last_number: int | None = None

    def count(self, number: int | None) -> None:
        step = 1
        if self.last_number is not None:
            number = self.last_number + 1 if number is None else number
            step = max(1, number - self.last_number)  # More than 1 if frames were lost on their way.
        self.unanswered, self.last_number = max(0, self.unanswered - step), number


class GenICamCamera:
    def __init__(self, connect: Callable[[str | None], Binding], settings: CameraSettings, sensor: Sensor) -> None:
        self._connect, self._settings, self._sensor = connect, settings, sensor
        self._binding: Binding | None = None
        self._tally = Tally()
        self._exposure_us = self._previous_exposure_us = 0.0

    def open(self) -> None:
        if self._binding:
            return
        self._binding, self._tally = self._connect(self._settings.serial), Tally()
        with self._talking("take a UserSetSelector", OTHER_VALUE) as camera:
            reset(camera, self._settings)
        for node, value in writes(self._settings, self._sensor):
            with self._talking(f"take {node} = {value}", OTHER_VALUE) as camera:
                apply(camera, node, value, is_demanded=self._settings.nodes.get(node) == value)
        self.set_exposure(1000)
        with self._talking("start", "Use a USB 3 port and set usbcore.usbfs_memory_mb=1000") as camera:
            camera.start()
        for _ in range(PRIMINGS):
            self.trigger()
            if self.fetch(0.5):
                break

    def set_exposure(self, exposure_us: float) -> float:
        with self._talking(f"take an exposure of {exposure_us:.0f} µs") as camera:
            node = "ExposureTime" if camera.has("ExposureTime") else "ExposureTimeAbs"  # Its name in older models.
            camera.write(node, float(np.clip(exposure_us, *camera.bounds(node))))
            self._exposure_us = float(camera.read(node))
        return self._exposure_us

    def trigger(self) -> None:
        with self._talking("take a trigger") as camera:
            camera.run("TriggerSoftware")
        self._tally.unanswered += 1

    def fetch(self, timeout_s: float) -> Frame | None:
        delivery = self._next(timeout_s)
        while delivery and self._tally.unanswered:  # It may answer an earlier trigger, given under another light.
            delivery = self._next(timeout_s)
            if timeout_s and not delivery:
                self._tally.unanswered = 0  # The camera never took the other triggers.
        if not delivery:
            return None
        if delivery.pixels is None:
            return Frame(np.empty((0, 0), np.uint16), 0, complete=False)
        # A new exposure may take hold a frame late, so a frame that does not tell is held to have the one before.
        exposure_us = delivery.exposure_us or self._previous_exposure_us
        if timeout_s:
            self._previous_exposure_us = self._exposure_us
        return Frame(self._mosaic(delivery.pixels), exposure_us)

    def nodes(self) -> dict[str, str]:
        was_open = self._binding is not None
        self._binding = self._binding or self._connect(self._settings.serial)
        with self._talking("list its nodes") as camera:
            nodes = camera.nodes()
        if not was_open:
            self.close()
        return nodes

    def close(self) -> None:
        binding, self._binding = self._binding, None
        if binding:
            binding.close()

    def _next(self, timeout_s: float) -> Delivery | None:
        with self._talking("send its frame") as camera:
            delivery = camera.fetch(timeout_s)
        if delivery:
            self._tally.count(delivery.number)
        return delivery

    def _mosaic(self, pixels: NDArray[Any]) -> NDArray[np.uint16]:
        sensor, bits = self._sensor, 8 * pixels.itemsize
        if pixels.shape != (sensor.height_px, sensor.width_px) or bits < sensor.bits:
            self.close()
            raise HardwareError(
                f"The camera sends {pixels.shape[1]}x{pixels.shape[0]} pixels of {bits} bits. "
                "Make [sensor] and [camera.nodes] in the profile agree."
            )
        return np.asarray(pixels >> (bits - sensor.bits), np.uint16)  # It aligns its bits to the left.

    @contextmanager
    def _talking(self, what: str, remedy: str = "Check its cable and power, and capture again") -> Iterator[Binding]:
        assert self._binding
        try:
            yield self._binding
        except Exception as error:
            # Its tracebacks hold the camera, and Spinnaker aborts the process if that outlives the system.
            cause: BaseException | None = error
            while cause:
                traceback.clear_frames(cause.__traceback__)
                cause = cause.__context__
            self.close()
            raise HardwareError(f"The camera would not {what} ({error}). {remedy}.") from None
