"""The binding to Aravis, the free GenICam library that Raspberry Pi OS packages."""

from contextlib import suppress
from typing import Any

import numpy as np

from rig.core.errors import HardwareError
from rig.hardware import libraries
from rig.hardware.genicam import Delivery
from rig.hardware.nodes import Value

BUFFERS = 2
READOUT_US = 250_000
"""Twice what a whole 16-bit frame takes."""
MOST_DRAINS = 10
"""Enough for a frame to cross USB 2. A camera that goes on sending has not stopped."""
INSTALL = (
    "Run `apt install gir1.2-aravis-0.8 python3-gi`, and make the virtual environment from the system's Python, "
    "with --system-site-packages"
)


def load() -> Any:
    try:
        libraries.load("gi", INSTALL).require_version("Aravis", "0.8")
    except ValueError as error:
        raise HardwareError(f"Aravis is not installed ({error}). {INSTALL}.") from error
    aravis = libraries.load("gi.repository.Aravis", INSTALL)
    aravis.disable_interface("GigEVision")  # Or discovery would broadcast on every network.
    return aravis


class Aravis:
    """Its range check stays off: that reaches the register behind an enumeration, whose limits FLIR leaves stale."""

    def __init__(self, serial: str | None) -> None:
        self._aravis = aravis = load()
        self._error = libraries.load("gi.repository.GLib", INSTALL).Error
        self._stream: Any = None
        self._chunks: Any = None
        try:
            aravis.update_device_list()
            self._camera = aravis.Camera.new(serial and self._device_with(serial))
        except self._error as error:
            raise HardwareError(
                f"No camera could be opened ({error}). Check its cable, and that no other program has it."
            ) from None
        if self._camera.is_uv_device():
            self._camera.uv_set_usb_mode(aravis.UvUsbMode.ASYNC)  # The other mode loses frames on ARM.

    def has(self, node: str) -> bool:
        feature = self._feature(node)
        return feature is not None and feature.is_implemented() and feature.is_available()

    def read(self, node: str) -> Value:
        value: Value = getattr(self._camera, f"get_{self._kind(node)}")(node)
        return value

    def bounds(self, node: str) -> tuple[float, float]:
        least, most = getattr(self._camera, f"get_{self._kind(node)}_bounds")(node)
        return least, most

    def write(self, node: str, value: Value) -> None:
        getattr(self._camera, f"set_{self._kind(node)}")(node, value)

    def run(self, command: str) -> None:
        self._camera.execute_command(command)

    def nodes(self) -> dict[str, str]:
        found, waiting = {}, ["Root"]
        while waiting:
            feature = self._feature(node := waiting.pop())
            if isinstance(feature, self._aravis.GcCategory):
                waiting += reversed(feature.get_features())
                continue
            with suppress(self._error, UnicodeDecodeError):
                if self.has(node) and (text := feature.get_value_as_string()) is not None:
                    found[node] = text
        return found

    def start(self) -> None:
        self._chunks = self._camera.create_chunk_parser()
        self._stream = self._camera.create_stream(None, None)
        for _ in range(BUFFERS):
            self._stream.push_buffer(self._aravis.Buffer.new_allocate(self._camera.get_payload()))
        self._camera.start_acquisition()

    def fetch(self, timeout_s: float) -> Delivery | None:
        buffer = self._stream.timeout_pop_buffer(round(1e6 * timeout_s)) if timeout_s else self._stream.try_pop_buffer()
        if buffer is None:
            return None
        try:
            if buffer.get_status() != self._aravis.BufferStatus.SUCCESS:
                return Delivery()
            shape, content = (buffer.get_image_height(), buffer.get_image_width()), buffer.get_image_data()
            count = shape[0] * shape[1]
            pixels = np.frombuffer(content, f"<u{len(content) // count}", count).reshape(shape)  # Chunks follow them.
            return Delivery(pixels, buffer.get_frame_id(), self._exposure_in(buffer))
        finally:
            self._stream.push_buffer(buffer)

    def close(self) -> None:
        if self._stream is not None:
            with suppress(self._error):
                self._camera.stop_acquisition()
            self._drain()
        self._chunks = self._stream = self._camera = None  # Aravis has no close: dropping them does it.

    def _drain(self) -> None:
        """A stopped camera still sends the frame that it has begun. Cutting that short wedges it until a replug."""
        wait_us = READOUT_US
        with suppress(self._error):
            wait_us += round(self._camera.get_exposure_time())
        for _ in range(MOST_DRAINS):
            received = self._stream.get_info_uint64_by_name("n_transferred_bytes")
            if (buffer := self._stream.timeout_pop_buffer(wait_us)) is not None:
                self._stream.push_buffer(buffer)
            elif received == self._stream.get_info_uint64_by_name("n_transferred_bytes"):
                return

    def _exposure_in(self, buffer: Any) -> float | None:
        if buffer.has_chunks():
            with suppress(self._error):
                return float(self._chunks.get_float_value(buffer, "ChunkExposureTime"))
        return None

    def _feature(self, node: str) -> Any:
        return self._camera.get_device().get_feature(node)

    def _kind(self, node: str) -> str:
        """An enumeration is an integer too, so it is asked for first."""
        aravis, feature = self._aravis, self._feature(node)
        kinds = {
            aravis.GcEnumeration: "string",
            aravis.GcBoolean: "boolean",
            aravis.GcInteger: "integer",
            aravis.GcFloat: "float",
        }
        return next((name for kind, name in kinds.items() if isinstance(feature, kind)), "string")

    def _device_with(self, serial: str) -> str:
        """Aravis lists a FLIR serial in hexadecimal, and the camera's label has it in decimal."""
        for index in range(self._aravis.get_n_devices()):
            listed = self._aravis.get_device_serial_nbr(index).lstrip("0").upper()
            if listed == serial.lstrip("0").upper() or (serial.isdecimal() and listed == f"{int(serial):X}"):
                return str(self._aravis.get_device_id(index))
        raise HardwareError(
            f"No camera has the serial {serial}. Check its cable, or leave `serial` out of the profile."
        )
