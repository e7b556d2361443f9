"""The binding to FLIR's PySpin."""

import gc
import importlib
from contextlib import suppress
from typing import Any

import numpy as np

from rig.core.errors import HardwareError
from rig.hardware.camera import Frame
from rig.hardware.genicam import Value

TIMEOUT = -1011


class Spinnaker:
    def __init__(self, serial: str | None) -> None:
        try:
            self._spin = spin = importlib.import_module("PySpin")
        except ImportError as error:
            raise HardwareError(
                'PySpin is not installed. Get it from FLIR (not `pyspin` on PyPI), or set driver = "aravis".'
            ) from error
        self._system = spin.System.GetInstance()
        self._cameras: Any = None
        self._camera: Any = None
        try:
            self._open(serial)
        except spin.SpinnakerException as error:
            reason = str(error)
        else:
            return
        self.close()  # Out here, where no traceback holds the camera any more.
        raise HardwareError(f"No camera could be opened ({reason}). Check its cable, and that no other program has it.")

    def _open(self, serial: str | None) -> None:
        by_network = self._spin.CBooleanPtr(self._system.GetTLNodeMap().GetNode("EnumerateGEVInterfaces"))
        if self._spin.IsWritable(by_network):
            by_network.SetValue(False)
        self._cameras = self._system.GetCameras()
        self._camera = self._cameras.GetBySerial(serial) if serial else self._cameras.GetByIndex(0)
        self._camera.Init()

    def has(self, node: str) -> bool:
        return bool(self._spin.IsAvailable(self._camera.GetNodeMap().GetNode(node)))

    def write(self, node: str, value: Value) -> None:
        self._write(self._camera.GetNodeMap(), node, value)

    def nodes(self) -> dict[str, str]:
        spin, found, waiting = self._spin, {}, [self._camera.GetNodeMap().GetNode("Root")]
        while waiting:
            node = waiting.pop()
            with suppress(spin.SpinnakerException):
                if node.GetPrincipalInterfaceType() == spin.intfICategory:
                    waiting += reversed(spin.CCategoryPtr(node).GetFeatures())
                elif spin.IsReadable(node):
                    found[node.GetName()] = spin.CValuePtr(node).ToString()
        return found

    def set_exposure(self, exposure_us: float) -> float:
        self._camera.ExposureTime.SetValue(float(exposure_us))
        return float(self._camera.ExposureTime.GetValue())

    def start(self) -> None:
        stream: dict[str, Value] = {
            "StreamBufferHandlingMode": "NewestOnly",
            "StreamBufferCountMode": "Manual",
            "StreamBufferCountManual": 3,
        }
        for node, value in stream.items():
            self._write(self._camera.GetTLStreamNodeMap(), node, value)
        self._camera.BeginAcquisition()

    def trigger(self) -> None:
        self._camera.TriggerSoftware.Execute()

    def fetch(self, timeout_s: float) -> Frame | None:
        try:
            image = self._camera.GetNextImage(round(1000 * timeout_s))
        except self._spin.SpinnakerException as error:
            if error.errorcode == TIMEOUT:
                return None
            raise
        try:
            if image.IsIncomplete():
                return Frame(np.empty((0, 0), np.uint16), 0, complete=False)
            return Frame(image.GetNDArray().copy(), image.GetChunkData().GetExposureTime())  # The array is a view.
        finally:
            image.Release()

    def close(self) -> None:
        steps = "EndAcquisition", "DeInit"
        for step in steps if self._camera is not None else ():
            with suppress(self._spin.SpinnakerException):
                getattr(self._camera, step)()
        self._camera = None
        gc.collect()  # A cycle of exceptions may still hold the camera.
        with suppress(self._spin.SpinnakerException, AttributeError):
            self._cameras.Clear()
        with suppress(self._spin.SpinnakerException):
            self._system.ReleaseInstance()

    def _write(self, nodes: Any, name: str, value: Value) -> None:
        spin, node = self._spin, nodes.GetNode(name)
        if isinstance(value, str):
            choice = spin.CEnumerationPtr(node)
            choice.SetIntValue(choice.GetEntryByName(value).GetValue())
        else:
            {bool: spin.CBooleanPtr, int: spin.CIntegerPtr, float: spin.CFloatPtr}[type(value)](node).SetValue(value)
