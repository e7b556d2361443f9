"""PySpin, strict about its lifetimes. What would abort a real process is put in `aborts`."""

import weakref
from contextlib import contextmanager
from types import SimpleNamespace

from tests.doubles.blackfly import RefusedError


class SpinnakerException(Exception):
    def __init__(self, code, reason):
        super().__init__(f"Spinnaker: {reason} [{code}]")
        self.errorcode = code


@contextmanager
def translated():
    try:
        yield
    except RefusedError as error:
        raise SpinnakerException(error.code, error) from None


class Node:
    def __init__(self, write, read=None, name=None):
        self.SetValue = self.SetIntValue = write
        self.GetValue = read
        self.GetName, self.ToString = lambda: name, lambda: str(read())

    def GetPrincipalInterfaceType(self):
        return "value"

    def GetEntryByName(self, name):
        return SimpleNamespace(GetValue=lambda: name)


class Image:
    def __init__(self, shot, held):
        self._shot, self._held = shot, held
        held.add(self)

    def IsIncomplete(self):
        return not self._shot.complete

    def GetNDArray(self):
        return self._shot.pixels

    def GetChunkData(self):
        if self._shot.exposure_us is None:
            raise SpinnakerException(-1001, "the frame has no such chunk")
        return SimpleNamespace(GetExposureTime=lambda: self._shot.exposure_us)

    def Release(self):
        self._shot.pixels[:] = 0
        self._held.remove(self)


class Camera:
    def __init__(self, device):
        self._device, self._ready, self._held, self._stream = device, False, set(), {"StreamBufferCountManual": 10}

    def Init(self):
        with translated():
            self._device.touch()
        self._ready = True

    def DeInit(self):
        if self._device.streaming and self._device.plugged:
            raise SpinnakerException(-1004, "it is still streaming")
        self._ready = False

    def _node(self, name):
        if not self._ready:
            raise SpinnakerException(-1002, "it is not initialised")
        device = self._device
        if name == "Root":
            features = tuple(map(self._node, device.nodes))
            return SimpleNamespace(GetPrincipalInterfaceType=lambda: "category", GetFeatures=lambda: features)
        return (
            Node(translated()(lambda value: device.write(name, value)), lambda: device.nodes[name], name)
            if name in device.nodes
            else None
        )

    def GetNodeMap(self):
        return SimpleNamespace(GetNode=self._node)

    def GetTLStreamNodeMap(self):
        return SimpleNamespace(GetNode=lambda name: Node(lambda value: self._stream.update({name: value})))

    @property
    def ExposureTime(self):
        return self._node("ExposureTime")

    @property
    def TriggerSoftware(self):
        return SimpleNamespace(Execute=translated()(self._device.trigger))

    @translated()
    def BeginAcquisition(self):
        self._device.start()

    @translated()
    def EndAcquisition(self):
        self._device.stop()

    @translated()
    def GetNextImage(self, timeout_ms):
        assert isinstance(timeout_ms, int)
        assert timeout_ms < 100_000, "The unit is milliseconds."
        if len(self._held) >= self._stream["StreamBufferCountManual"] or not (shot := self._device.fetch()):
            raise SpinnakerException(-1011, "timed out")
        return Image(shot, self._held)


def pointer(node):
    if node is None:
        raise SpinnakerException(-2006, "there is no such node")
    return node


def module(device):
    spin = SimpleNamespace(SpinnakerException=SpinnakerException, aborts=[], searches_network=True, open_systems=0)
    handed_out = weakref.WeakSet()

    def camera(_):
        if not device.plugged:
            raise SpinnakerException(-1009, "no camera is attached")
        handed_out.add(found := Camera(device))
        return found

    def cameras():
        assert not spin.searches_network, "Discovery must not touch a network."
        return SimpleNamespace(GetByIndex=camera, GetBySerial=camera, Clear=lambda: None)

    def release():
        spin.open_systems -= 1
        spin.aborts += ["a camera outlived the system"] * len(handed_out)

    def system():
        spin.open_systems += 1
        nodes = SimpleNamespace(GetNode=lambda name: Node(lambda value: setattr(spin, "searches_network", value)))
        return SimpleNamespace(GetCameras=cameras, ReleaseInstance=release, GetTLNodeMap=lambda: nodes)

    spin.System = SimpleNamespace(GetInstance=system)
    spin.intfICategory, spin.CCategoryPtr, spin.CValuePtr = "category", pointer, pointer
    spin.IsAvailable = spin.IsReadable = spin.IsWritable = lambda node: node is not None
    spin.CBooleanPtr = spin.CIntegerPtr = spin.CFloatPtr = spin.CEnumerationPtr = pointer
    return spin
