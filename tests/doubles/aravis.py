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

    def get_image_data(self):
        return self.shot.pixels.tobytes()

    def get_image_height(self):
        return self.shot.pixels.shape[0]

    def get_image_width(self):
        return self.shot.pixels.shape[1]


class Stream:
    def __init__(self, device):
        self._device, self._free = device, []

    def push_buffer(self, buffer):
        buffer.shot = None
        self._free.append(buffer)

    def try_pop_buffer(self):
        # A lost camera gives no error here, only silence.
        if not (self._device.plugged and self._free and self._device.waiting):
            return None
        buffer = self._free.pop()
        buffer.shot = self._device.waiting.popleft()
        return buffer

    def timeout_pop_buffer(self, timeout_us):
        assert timeout_us > 100_000, "The unit is microseconds."
        return self.try_pop_buffer()


class Category:
    def __init__(self, names):
        self.get_features = lambda: list(names)


class Camera:
    def __init__(self, device):
        self._device, self._checks_ranges, self._usb_mode = device, False, "sync"
        self.software_trigger, self.stop_acquisition = translated()(device.trigger), translated()(device.stop)
        self.set_string = self.set_integer = self.set_float = self.set_boolean = self._write

    @translated()
    def _write(self, node, value):
        try:
            self._device.write(node, value)
        except RefusedError as error:
            if error.code != -2002 or self._checks_ranges:
                raise

    def set_range_check_policy(self, policy):
        self._checks_ranges = policy == "enable"

    def get_device(self):
        def get_feature(name):
            if name == "Root":
                return Category(self._device.nodes)
            return SimpleNamespace(get_value_as_string=lambda: str(self._device.nodes[name]))

        return SimpleNamespace(get_feature=get_feature)

    def is_uv_device(self):
        return True

    def uv_set_usb_mode(self, mode):
        self._usb_mode = mode

    def is_feature_available(self, node):
        return node in self._device.nodes

    def set_exposure_time(self, exposure_us):
        self._write("ExposureTime", exposure_us)

    def get_exposure_time(self):
        return self._device.nodes["ExposureTime"]

    def get_payload(self):
        nodes = self._device.nodes
        return nodes["Width"] * nodes["Height"] * (2 if nodes["PixelFormat"].endswith("16") else 1)

    def create_stream(self, callback, data):
        assert self._usb_mode == "async", "The other mode loses frames on ARM."
        return Stream(self._device)

    def create_chunk_parser(self):
        def get_float_value(buffer, name):
            if name != "ChunkExposureTime" or buffer.shot.exposure_us is None:
                raise Error("the frame has no such chunk")
            return buffer.shot.exposure_us

        return SimpleNamespace(get_float_value=get_float_value)

    @translated()
    def start_acquisition(self):
        self._device.start()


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
        GcCategory=Category,
        Buffer=SimpleNamespace(new_allocate=Buffer),
        BufferStatus=SimpleNamespace(SUCCESS="success"),
        RangeCheckPolicy=SimpleNamespace(ENABLE="enable"),
        UvUsbMode=SimpleNamespace(ASYNC="async"),
    )
    gi = SimpleNamespace(require_version=lambda name, version: None)
    return {"gi": gi, "gi.repository.Aravis": aravis, "gi.repository.GLib": SimpleNamespace(Error=Error)}
