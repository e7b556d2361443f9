"""The binding to Aravis, the free GenICam library that Raspberry Pi OS packages."""

import importlib
from contextlib import suppress
from typing import Any

import numpy as np

from rig.core.errors import HardwareError
from rig.hardware.camera import Frame
from rig.hardware.genicam import Value

BUFFERS = 2


def load() -> Any:
    try:
        importlib.import_module("gi").require_version("Aravis", "0.8")
        aravis = importlib.import_module("gi.repository.Aravis")
    except (ImportError, ValueError) as error:
        raise HardwareError(
            "Aravis is not installed. Run `apt install gir1.2-aravis-0.8 python3-gi`, "
            "and make the virtual environment with --system-site-packages."
        ) from error
    aravis.disable_interface("GigEVision")  # Or discovery would broadcast on every network.
    return aravis


class Aravis:
    def __init__(self, serial: str | None) -> None:
        self._aravis = aravis = load()
        self._error = importlib.import_module("gi.repository.GLib").Error
        self._stream: Any = None
        self._chunks: Any = None
        self._exposure_us = 0.0
        try:
            aravis.update_device_list()
            self._camera = aravis.Camera.new(serial and self._device_with(serial))
        except self._error as error:
            raise HardwareError(
                f"No camera could be opened ({error}). Check its cable, and that no other program has it."
            ) from None
        # Unless asked, Aravis lets a bad write pass in silence.
        self._camera.set_range_check_policy(aravis.RangeCheckPolicy.ENABLE)
        if self._camera.is_uv_device():
            self._camera.uv_set_usb_mode(aravis.UvUsbMode.ASYNC)  # The other mode loses frames on ARM.

    def _device_with(self, serial: str) -> str:
        """Aravis lists a FLIR serial in hexadecimal, and the camera's label has it in decimal."""
        for index in range(self._aravis.get_n_devices()):
            listed = self._aravis.get_device_serial_nbr(index).lstrip("0").upper()
            if listed == serial.lstrip("0").upper() or (serial.isdecimal() and listed == f"{int(serial):X}"):
                return str(self._aravis.get_device_id(index))
        raise HardwareError(
            f"No camera has the serial {serial}. Check its cable, or leave `serial` out of the profile."
        )

    def has(self, node: str) -> bool:
        return bool(self._camera.is_feature_available(node))

    def write(self, node: str, value: Value) -> None:
        setter = {bool: "set_boolean", int: "set_integer", float: "set_float", str: "set_string"}[type(value)]
        getattr(self._camera, setter)(node, value)

    def nodes(self) -> dict[str, str]:
        found, waiting = {}, ["Root"]
        while waiting:
            node = self._camera.get_device().get_feature(name := waiting.pop())
            if isinstance(node, self._aravis.GcCategory):
                waiting += reversed(node.get_features())
            elif node is not None:
                with suppress(self._error, UnicodeDecodeError):
                    if self.has(name) and (text := node.get_value_as_string()) is not None:
                        found[name] = text
        return found

    def set_exposure(self, exposure_us: float) -> float:
        self._camera.set_exposure_time(float(exposure_us))
        self._exposure_us = float(self._camera.get_exposure_time())
        return self._exposure_us

    def start(self) -> None:
        self._chunks = self._camera.create_chunk_parser() if self.has("ChunkModeActive") else None
        self._stream = self._camera.create_stream(None, None)
        for _ in range(BUFFERS):
            self._stream.push_buffer(self._aravis.Buffer.new_allocate(self._camera.get_payload()))
        self._camera.start_acquisition()

    def trigger(self) -> None:
        self._camera.software_trigger()

    def fetch(self, timeout_s: float) -> Frame | None:
        buffer = self._stream.timeout_pop_buffer(round(1e6 * timeout_s)) if timeout_s else self._stream.try_pop_buffer()
        if buffer is None:
            return None
        try:
            if buffer.get_status() != self._aravis.BufferStatus.SUCCESS:
                return Frame(np.empty((0, 0), np.uint16), 0, complete=False)
            shape, content = (buffer.get_image_height(), buffer.get_image_width()), buffer.get_image_data()
            mosaic = np.frombuffer(content, f"<u{len(content) // (shape[0] * shape[1])}", shape[0] * shape[1])
            exposure_us = (
                self._chunks.get_float_value(buffer, "ChunkExposureTime") if self._chunks else self._exposure_us
            )
            return Frame(mosaic.reshape(shape), exposure_us)
        finally:
            self._stream.push_buffer(buffer)

    def close(self) -> None:
        with suppress(self._error):
            self._camera.stop_acquisition()
        self._chunks = self._stream = self._camera = None  # Aravis has no close: dropping them does it.
