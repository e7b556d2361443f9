"""A Blackfly S as its documents describe it, photographing the simulator. Both vendor doubles wrap it."""

from collections import deque
from dataclasses import dataclass

import numpy as np

# Its user set `Default`: automatic everything, gamma on, free-running.
FACTORY = {
    "TriggerMode": "Off", "TriggerSelector": "FrameStart", "TriggerSource": "Line0", "AcquisitionMode": "Continuous",
    "PixelFormat": "BayerRG8", "AdcBitDepth": "Bit10", "BinningHorizontal": 1, "BinningVertical": 1,
    "OffsetX": 0, "OffsetY": 0, "Width": 5472, "Height": 3648, "GammaEnable": True,
    "GainAuto": "Continuous", "Gain": 9.0, "BalanceWhiteAuto": "Continuous", "BalanceRatioSelector": "Red",
    "BalanceRatio": 1.7, "AcquisitionFrameRateEnable": False, "ExposureMode": "Timed", "ExposureAuto": "Continuous",
    "ExposureTime": 15_000.0, "SensorShutterMode": "Rolling", "ChunkModeActive": False, "ChunkSelector": "FrameID",
    "ChunkEnable": False, "BlackLevel": 0.0, "ReverseX": False, "ReverseY": False, "LUTEnable": False,
    "UserSetSelector": "Default",
}  # fmt: skip
SAVED_FROM_SPINVIEW = {"BlackLevel": 5.0, "ReverseY": True, "LUTEnable": True, "UserSetSelector": "UserSet0"}
RANGES = {
    "ExposureTime": (67, 30e6),
    "Gain": (0, 27),
    "Width": (8, 5472),
    "Height": (6, 3648),
    "BalanceRatio": (0.25, 4),
}
UNDER_AUTO = {"ExposureTime": "ExposureAuto", "Gain": "GainAuto", "BalanceRatio": "BalanceWhiteAuto"}
LOCKED_WHILE_STREAMING = {"PixelFormat", "AdcBitDepth", "BinningHorizontal", "BinningVertical", "Width", "Height"}
EXPOSURE_STEP_US = 13


class RefusedError(Exception):
    def __init__(self, code, reason):
        super().__init__(reason)
        self.code = code


@dataclass
class Shot:
    pixels: np.ndarray
    number: int
    exposure_us: float | None
    complete: bool
    waits: int
    """It arrives during the last of this many waits. At 0 it is there."""


class Blackfly:
    def __init__(self, bench):
        self.bench, self.calls, self.triggers, self.saved = bench, 0, 0, {}
        self.read_only, self.unimplemented = set(), set()
        # The triggers whose frames are incomplete, are never exposed, never arrive, or miss a whole wait.
        self.broken, self.lost, self.dropped, self.late = set(), set(), set(), set()
        self.replug()

    def replug(self):
        self.nodes, self.chunks, self.plugged, self.streaming = FACTORY | self.saved, set(), True, False
        self.waiting, self.unplug_at_call, self.unplug_at_trigger = deque(), None, None
        self.exposed, self.wedged = 0, False

    def touch(self):
        self.calls += 1
        self.plugged &= self.calls != self.unplug_at_call
        if not self.plugged:
            raise RefusedError(-1010, "the device is gone")

    def read(self, node):
        self.touch()
        if node in self.unimplemented:
            raise RefusedError(-2006, f"{node} is not implemented")
        return self.nodes[node]

    def bounds(self, node):
        return RANGES.get(node, (0, 10_000))

    def write(self, node, value):
        """It checks no range. That is left to the host."""
        self.touch()
        if node not in self.nodes or type(value) is not type(FACTORY[node]):
            raise RefusedError(-2006, f"{node} takes no {value!r}")
        if (
            node in self.read_only | self.unimplemented
            or (node == "TriggerSource" and self.nodes["TriggerMode"] == "On")
            or self.nodes.get(UNDER_AUTO.get(node), "Off") != "Off"
            or (self.streaming and node in LOCKED_WHILE_STREAMING)
        ):
            raise RefusedError(-2006, f"{node} is not writable now")
        self.nodes[node] = (
            float(round(value / EXPOSURE_STEP_US) * EXPOSURE_STEP_US) if node == "ExposureTime" else value
        )
        if node == "ChunkEnable" and value:
            self.chunks.add(self.nodes["ChunkSelector"])

    def run(self, command):
        {"AcquisitionStop": self.stop, "TriggerSoftware": self.trigger, "UserSetLoad": self.load}[command]()

    def load(self):
        self.touch()
        if self.streaming or "UserSetLoad" in self.read_only:
            raise RefusedError(-2006, "it loads no user set now")
        self.nodes = FACTORY | ({} if self.nodes["UserSetSelector"] == "Default" else self.saved)

    def start(self):
        self.touch()
        self.streaming, self.primed = True, False

    def stop(self):
        """A frame that was begun is still sent."""
        self.touch()
        if not self.streaming:
            raise RefusedError(-1002, "it is not streaming")
        self.streaming = False

    def trigger(self):
        self.triggers += 1
        self.plugged &= self.triggers != self.unplug_at_trigger
        self.touch()
        if not self.streaming or (self.nodes["TriggerMode"], self.nodes["TriggerSource"]) != ("On", "Software"):
            raise RefusedError(-2006, "it waits for no software trigger")
        first, self.primed = not self.primed, True
        if not first and self.triggers not in self.lost:
            self.expose(self.triggers not in self.broken and not self.wedged, waits=1 + (self.triggers in self.late))
            if self.triggers in self.dropped:
                self.waiting.pop()

    def expose(self, complete=True, waits=0):
        nodes = self.nodes
        self.bench.set_exposure(nodes["ExposureTime"])
        self.bench.trigger()
        frame = self.bench.fetch(0)
        light = frame.mosaic[:: -1 if nodes["ReverseY"] else 1] / 4095
        light *= 10 ** ((nodes["Gain"] - self.bench.profile.camera.gain_db) / 20)
        light[::2, ::2] *= nodes["BalanceRatio"]
        light += nodes["BlackLevel"] / 100
        power = 0.8 if nodes["GammaEnable"] or nodes["LUTEnable"] else 1
        counts = np.round(4095 * light.clip(0, 1) ** power).astype(np.uint16)
        pixels = counts << 4 if nodes["PixelFormat"] == "BayerRG16" else (counts >> 4).astype(np.uint8)
        exposure_us = frame.exposure_us if nodes["ChunkModeActive"] and "ExposureTime" in self.chunks else None
        self.exposed += 1
        self.waiting.append(Shot(pixels if complete else pixels // 3, self.exposed, exposure_us, complete, waits))

    def fetch(self, waits):
        if not self.waiting:
            return None
        oldest = self.waiting[0]
        oldest.waits = max(0, oldest.waits - waits)
        return None if oldest.waits else self.waiting.popleft()
