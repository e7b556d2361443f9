"""The binding to FLIR's PySpin."""

import gc
from contextlib import suppress
from typing import Any

from rig.core.errors import HardwareError
from rig.hardware import libraries
from rig.hardware.genicam import Delivery
from rig.hardware.nodes import Value

TIMEOUT = -1011
INSTALL = 'Get FLIR\'s own (not `pyspin` on PyPI), built for this Python and NumPy 2, or set driver = "aravis"'


class Spinnaker:
    def __init__(self, serial: str | None) -> None:
        self._spin = spin = libraries.load("PySpin", INSTALL)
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
        return bool(self._spin.IsAvailable(self._camera.GetNodeMap().GetNode(node)))  # False if not implemented.

    def read(self, node: str) -> Value:
        typed = self._typed(self._camera.GetNodeMap(), node)
        value: Value = typed.GetCurrentEntry().GetSymbolic() if hasattr(typed, "GetCurrentEntry") else typed.GetValue()
        return value

    def bounds(self, node: str) -> tuple[float, float]:
        typed = self._typed(self._camera.GetNodeMap(), node)
        return typed.GetMin(), typed.GetMax()

    def write(self, node: str, value: Value) -> None:
        self._write(self._camera.GetNodeMap(), node, value)

    def run(self, command: str) -> None:
        self._spin.CCommandPtr(self._camera.GetNodeMap().GetNode(command)).Execute()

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

    def start(self) -> None:
        stream: dict[str, Value] = {
            "StreamBufferHandlingMode": "NewestOnly",
            "StreamBufferCountMode": "Manual",
            "StreamBufferCountManual": 3,
        }
        for node, value in stream.items():
            self._write(self._camera.GetTLStreamNodeMap(), node, value)
        self._camera.BeginAcquisition()

    def fetch(self, timeout_s: float) -> Delivery | None:
        try:
            image = self._camera.GetNextImage(round(1000 * timeout_s))
        except self._spin.SpinnakerException as error:
            if error.errorcode == TIMEOUT:
                return None
            raise
        try:
            if image.IsIncomplete():
                return Delivery()
            exposure_us = None
            with suppress(self._spin.SpinnakerException):  # It has no chunk data.
                exposure_us = image.GetChunkData().GetExposureTime()
            return Delivery(image.GetNDArray().copy(), image.GetFrameID(), exposure_us)  # The array is a view.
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
        typed = self._typed(nodes, name)
        if hasattr(typed, "GetEntryByName"):
            typed.SetIntValue(typed.GetEntryByName(value).GetValue())
        else:
            typed.SetValue(value)

    def _typed(self, nodes: Any, name: str) -> Any:
        spin, node = self._spin, nodes.GetNode(name)
        pointers = {
            spin.intfIEnumeration: spin.CEnumerationPtr,
            spin.intfIBoolean: spin.CBooleanPtr,
            spin.intfIInteger: spin.CIntegerPtr,
            spin.intfIFloat: spin.CFloatPtr,
        }
        return pointers.get(node.GetPrincipalInterfaceType(), spin.CStringPtr)(node)
