"""Aravis through GObject introspection, with a USB 3 Blackfly attached."""

from contextlib import contextmanager
from types import SimpleNamespace

from tests.doubles.blackfly import RefusedError


class Error(Exception):
    pass


@contextmanager
def translated():
    try:
        yield
    except RefusedError as error:
        raise Error(str(error)) from None


class Buffer:
    def __init__(self, size):
        self.size, self.shot = size, None

    def get_status(self):
        return "success" if self.shot.complete and self.shot.pixels.nbytes <= self.size else "missing packets"

    def has_chunks(self):
        return self.shot.exposure_us is not None

    def get_frame_id(self):
        return self.shot.number

    def get_image_data(self):
        return self.shot.pixels.tobytes() + bytes(48 * self.has_chunks())

    def get_image_height(self):
        return self.shot.pixels.shape[0]

    def get_image_width(self):
        return self.shot.pixels.shape[1]


class Stream:
    def __init__(self, device):
        self._device, self._free, self._received = device, [], 0

    def __del__(self):
        self._device.wedged |= any(shot.waits for shot in self._device.waiting)
        self._device.waiting.clear()

    def push_buffer(self, buffer):
        buffer.shot = None
        self._free.append(buffer)

    def try_pop_buffer(self):
        return self._pop(waits=0)

    def timeout_pop_buffer(self, timeout_us):
        assert timeout_us > 100_000, "The unit is microseconds."
        return self._pop(waits=1)

    def get_info_uint64_by_name(self, name):
        return {"n_transferred_bytes": self._received}[name]

    def _pop(self, waits):
        # A lost camera gives no error here, only silence.
        if not (self._device.plugged and self._free and self._device.waiting):
            return None
        self._received += waits
        if not (shot := self._device.fetch(waits)):
            return None
        buffer = self._free.pop()
        buffer.shot = shot
        return buffer


class Feature:
    def __init__(self, device, name):
        self.is_implemented = lambda: name not in device.unimplemented
        self.is_available = lambda: True  # Whether it is locked, read-only or not implemented.
        self.get_value_as_string = translated()(lambda: str(device.read(name)))
        self.get_features = lambda: list(device.nodes)


CLASSES = {name: type(name, (Feature,), {}) for name in ("GcCategory", "GcBoolean", "GcInteger", "GcFloat")}
CLASSES["GcEnumeration"] = type("GcEnumeration", (CLASSES["GcInteger"],), {})
KINDS = {bool: "GcBoolean", int: "GcInteger", float: "GcFloat", str: "GcEnumeration"}


class Camera:
    def __init__(self, device):
        self._device, self._usb_mode = device, "sync"
        self.start_acquisition, self.stop_acquisition = translated()(device.start), translated()(device.stop)
        self.execute_command = translated()(device.run)
        self.get_string = self.get_integer = self.get_float = self.get_boolean = translated()(device.read)
        self.set_string = self.set_integer = self.set_float = self.set_boolean = translated()(device.write)
        self.get_integer_bounds = self.get_float_bounds = device.bounds

    def get_device(self):
        def get_feature(name):
            if name == "Root":
                return CLASSES["GcCategory"](self._device, name)
            nodes = self._device.nodes
            return CLASSES[KINDS[type(nodes[name])]](self._device, name) if name in nodes else None

        return SimpleNamespace(get_feature=get_feature)

    def is_uv_device(self):
        return True

    def uv_set_usb_mode(self, mode):
        self._usb_mode = mode

    def get_exposure_time(self):
        return self.get_float("ExposureTime")

    def get_payload(self):
        nodes = self._device.nodes
        return nodes["Width"] * nodes["Height"] * (2 if nodes["PixelFormat"].endswith("16") else 1)

    def create_stream(self, callback, data):
        assert self._usb_mode == "async", "The other mode loses frames on ARM."
        return Stream(self._device)

    def create_chunk_parser(self):
        def get_float_value(buffer, name):
            if name != "ChunkExposureTime" or not buffer.has_chunks():
                raise Error("the frame has no such chunk")
            return buffer.shot.exposure_us

        return SimpleNamespace(get_float_value=get_float_value)


def modules(device):
    disabled = set()

    @translated()
    def new(name):
        assert "GigEVision" in disabled, "Discovery must not touch a network."
        assert name in (None, "FLIR-0135A2F1")
        device.touch()
        return Camera(device)

    aravis = SimpleNamespace(
        disable_interface=disabled.add,
        update_device_list=lambda: None,
        get_n_devices=lambda: int(device.plugged),
        get_device_serial_nbr=lambda index: "0135A2F1",
        get_device_id=lambda index: "FLIR-0135A2F1",
        Camera=SimpleNamespace(new=new),
        Buffer=SimpleNamespace(new_allocate=Buffer),
        BufferStatus=SimpleNamespace(SUCCESS="success"),
        UvUsbMode=SimpleNamespace(ASYNC="async"),
        **CLASSES,
    )
    gi = SimpleNamespace(require_version=lambda name, version: None)
    return {"gi": gi, "gi.repository.Aravis": aravis, "gi.repository.GLib": SimpleNamespace(Error=Error)}
