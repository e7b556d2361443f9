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
    """`holder` is the Blackfly, or has its `nodes`, `read`, `write` and `bounds`."""

    def __init__(self, holder, name):
        self.holder, self.name = holder, name

    def GetName(self):
        return self.name

    def GetPrincipalInterfaceType(self):
        return "category" if self.name == "Root" else type(self.holder.nodes[self.name])

    def GetFeatures(self):
        return tuple(Node(self.holder, name) for name in self.holder.nodes)

    @translated()
    def read(self):
        return self.holder.read(self.name)

    @translated()
    def write(self, value):
        least, most = self.holder.bounds(self.name)
        if type(value) in (int, float) and not least <= value <= most:
            raise RefusedError(-2002, f"{self.name} is out of range")
        self.holder.write(self.name, value)


class HostNodes:
    """Those of the library itself."""

    def __init__(self, **nodes):
        self.nodes, self.read, self.write, self.unimplemented = nodes, nodes.get, nodes.__setitem__, ()

    def bounds(self, name):
        return 1, 100

    def GetNode(self, name):
        return Node(self, name) if name in self.nodes else None


class Image:
    def __init__(self, shot, held):
        self._shot, self._held = shot, held
        held.add(self)

    def IsIncomplete(self):
        return not self._shot.complete

    def GetFrameID(self):
        return self._shot.number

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
        self._device, self._ready, self._acquiring, self._held = device, False, False, set()
        self._stream = HostNodes(
            StreamBufferHandlingMode="OldestFirst", StreamBufferCountMode="Auto", StreamBufferCountManual=10
        )

    def Init(self):
        with translated():
            self._device.touch()
        self._ready = True

    def DeInit(self):
        if self._acquiring and self._device.plugged:
            raise SpinnakerException(-1004, "it is still streaming")
        self._ready = False

    def _node(self, name):
        if not self._ready:
            raise SpinnakerException(-1002, "it is not initialised")
        known = {*self._device.nodes, "Root", "AcquisitionStop", "TriggerSoftware", "UserSetLoad"}
        return Node(self._device, name) if name in known else None

    def GetNodeMap(self):
        return SimpleNamespace(GetNode=self._node)

    def GetTLStreamNodeMap(self):
        return self._stream

    @translated()
    def BeginAcquisition(self):
        self._device.start()
        self._acquiring = True

    @translated()
    def EndAcquisition(self):
        if not self._acquiring:
            raise SpinnakerException(-1002, "it was not started")
        self._acquiring = False
        self._device.waiting.clear()
        self._device.stop()

    @translated()
    def GetNextImage(self, timeout_ms):
        assert isinstance(timeout_ms, int)
        assert timeout_ms < 100_000, "The unit is milliseconds."
        self._device.touch()
        is_exhausted = len(self._held) >= self._stream.nodes["StreamBufferCountManual"]
        if is_exhausted or not (shot := self._device.fetch(waits=int(timeout_ms > 0))):
            raise SpinnakerException(-1011, "timed out")
        return Image(shot, self._held)


def pointer_to(kind):
    """Each has the methods of its own kind, and no others."""

    def entry(name):
        return SimpleNamespace(GetValue=lambda: name, GetSymbolic=lambda: name)

    def pointer(node):
        if node is None or node.GetPrincipalInterfaceType() is not kind:
            raise SpinnakerException(-2006, "there is no such node")
        if kind is str:
            return SimpleNamespace(
                GetEntryByName=entry, GetCurrentEntry=lambda: entry(node.read()), SetIntValue=node.write
            )
        least, most = node.holder.bounds(node.name)
        limits = {} if kind is bool else {"GetMin": lambda: least, "GetMax": lambda: most}
        return SimpleNamespace(GetValue=node.read, SetValue=node.write, holder=node.holder, name=node.name, **limits)

    return pointer


def module(device):
    spin = SimpleNamespace(SpinnakerException=SpinnakerException, aborts=[], open_systems=0)
    handed_out, settings = weakref.WeakSet(), HostNodes(EnumerateGEVInterfaces=True)

    def camera(_):
        if not device.plugged:
            raise SpinnakerException(-1009, "no camera is attached")
        handed_out.add(found := Camera(device))
        return found

    def cameras():
        assert not settings.nodes["EnumerateGEVInterfaces"], "Discovery must not touch a network."
        return SimpleNamespace(GetByIndex=camera, GetBySerial=camera, Clear=lambda: None)

    def release():
        spin.open_systems -= 1
        spin.aborts += ["a camera outlived the system"] * len(handed_out)

    def system():
        spin.open_systems += 1
        return SimpleNamespace(GetCameras=cameras, ReleaseInstance=release, GetTLNodeMap=lambda: settings)

    spin.System = SimpleNamespace(GetInstance=system)
    spin.IsAvailable = lambda node: node is not None and node.name not in node.holder.unimplemented
    spin.IsReadable = spin.IsWritable = spin.IsAvailable
    for name, kind in {"Boolean": bool, "Integer": int, "Float": float, "Enumeration": str, "String": bytes}.items():
        setattr(spin, f"intfI{name}", kind)
        setattr(spin, f"C{name}Ptr", pointer_to(kind))
    spin.intfICategory, spin.CCategoryPtr = "category", lambda node: node
    spin.CValuePtr = lambda node: SimpleNamespace(ToString=lambda: str(node.read()))
    spin.CCommandPtr = lambda node: SimpleNamespace(Execute=translated()(lambda: device.run(node.name)))
    return spin
