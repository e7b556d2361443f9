"""A GenICam camera, set up and triggered in one way whichever library reaches it."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Protocol

import numpy as np

from rig.core.errors import HardwareError
from rig.core.profile import CameraSettings, Sensor
from rig.hardware.camera import Frame

Value = bool | int | float | str


class Binding(Protocol):
    """The few things that differ between libraries. Each call may raise that library's own error."""

    def has(self, node: str) -> bool: ...

    def write(self, node: str, value: Value) -> None: ...

    def nodes(self) -> dict[str, str]:
        """Those that cannot be read are left out."""

    def set_exposure(self, exposure_us: float) -> float: ...

    def start(self) -> None: ...

    def trigger(self) -> None: ...

    def fetch(self, timeout_s: float) -> Frame | None:
        """A copy of the pixels as the camera sent them."""

    def close(self) -> None:
        """Never raises, and takes every step even if one fails."""


def setup(settings: CameraSettings, sensor: Sensor) -> list[tuple[str, Value]]:
    """In an order that the camera accepts. Settings outlive our process but not a replug, so all are written."""
    ours: list[tuple[str, Value]] = [
        ("TriggerMode", "Off"),
        ("AcquisitionMode", "Continuous"),
        ("PixelFormat", "BayerRG8" if sensor.bits == 8 else "BayerRG16"),
        ("AdcBitDepth", "Bit12" if sensor.bits > 10 else "Bit10"),
        *((node, 1) for node in ("BinningHorizontal", "BinningVertical")),
        *((node, 0) for node in ("OffsetX", "OffsetY")),
        ("Width", sensor.width_px),
        ("Height", sensor.height_px),
        ("GammaEnable", False),
        ("GainAuto", "Off"),
        ("Gain", float(settings.gain_db)),
        # White balance is preset in the calibration and applied when developing, so raw frames stay raw.
        ("BalanceWhiteAuto", "Off"),
        *(pair for colour in ("Red", "Blue") for pair in (("BalanceRatioSelector", colour), ("BalanceRatio", 1.0))),
        ("AcquisitionFrameRateEnable", False),
        ("ExposureMode", "Timed"),
        ("ExposureAuto", "Off"),
        ("SensorShutterMode", "Rolling"),
        ("ChunkModeActive", True),
        ("ChunkSelector", "ExposureTime"),
        ("ChunkEnable", True),
    ]
    trigger: list[tuple[str, Value]] = [
        ("TriggerSelector", "FrameStart"),
        ("TriggerSource", "Software"),
        ("TriggerMode", "On"),
    ]
    return [*ours, *settings.nodes.items(), *trigger]


class GenICamCamera:
    def __init__(self, connect: Callable[[str | None], Binding], settings: CameraSettings, sensor: Sensor) -> None:
        self._connect, self._settings, self._sensor = connect, settings, sensor
        self._binding: Binding | None = None

    def open(self) -> None:
        if self._binding:
            return
        self._binding = self._connect(self._settings.serial)
        for node, value in setup(self._settings, self._sensor):
            with self._talking(f"take {node} = {value}", "Check the profile against the camera's model") as camera:
                # Other models lack some of our nodes. One that the profile names must be there.
                if node in self._settings.nodes or camera.has(node):
                    camera.write(node, value)
        with self._talking("start", "Use a USB 3 port and set usbcore.usbfs_memory_mb=1000") as camera:
            camera.set_exposure(1000)
            camera.start()
            camera.trigger()  # The first trigger after arming is sometimes lost.
            camera.fetch(0.5)

    def set_exposure(self, exposure_us: float) -> float:
        with self._talking(f"take an exposure of {exposure_us:.0f} µs") as camera:
            return camera.set_exposure(exposure_us)

    def trigger(self) -> None:
        with self._talking("take a trigger") as camera:
            camera.trigger()

    def fetch(self, timeout_s: float) -> Frame | None:
        with self._talking("send its frame") as camera:
            frame = camera.fetch(timeout_s)
        if frame is None:
            return None
        spare_bits = 8 * frame.mosaic.itemsize - self._sensor.bits  # The camera aligns its bits to the left.
        return replace(frame, mosaic=(frame.mosaic >> spare_bits).astype(np.uint16, copy=False))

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
