"""A Blackfly S as its documents describe it, photographing the simulator. Both vendor doubles wrap it."""

from collections import deque
from dataclasses import dataclass

import numpy as np

# As it comes up after a replug: automatic everything, gamma on, free-running.
FACTORY = {
    "TriggerMode": "Off", "TriggerSelector": "FrameStart", "TriggerSource": "Line0", "AcquisitionMode": "Continuous",
    "PixelFormat": "BayerRG8", "AdcBitDepth": "Bit10", "BinningHorizontal": 1, "BinningVertical": 1,
    "OffsetX": 0, "OffsetY": 0, "Width": 5472, "Height": 3648, "GammaEnable": True,
    "GainAuto": "Continuous", "Gain": 9.0, "BalanceWhiteAuto": "Continuous", "BalanceRatioSelector": "Red",
    "BalanceRatio": 1.7, "AcquisitionFrameRateEnable": False, "ExposureMode": "Timed", "ExposureAuto": "Continuous",
    "ExposureTime": 15_000.0, "SensorShutterMode": "Rolling", "ChunkModeActive": False, "ChunkSelector": "FrameID",
    "ChunkEnable": False,
}  # fmt: skip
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
    exposure_us: float | None
    complete: bool


class Blackfly:
    def __init__(self, bench):
        self.bench, self.calls, self.triggers = bench, 0, 0
        self.unplug_at_call = self.unplug_at_trigger = None
        self.broken, self.lost = set(), set()  # The triggers whose frames are incomplete, or never come.
        self.replug()

    def replug(self):
        self.nodes, self.chunks, self.plugged, self.streaming = dict(FACTORY), set(), True, False
        self.waiting, self.unplug_at_call, self.unplug_at_trigger = deque(), None, None

    def touch(self):
        self.calls += 1
        self.plugged &= self.calls != self.unplug_at_call
        if not self.plugged:
            raise RefusedError(-1010, "the device is gone")

    def write(self, node, value):
        self.touch()
        if node not in self.nodes or type(value) is not type(FACTORY[node]):
            raise RefusedError(-2006, f"{node} takes no {value!r}")
        if node in RANGES and not RANGES[node][0] <= value <= RANGES[node][1]:
            raise RefusedError(-2002, f"{node} is out of range")
        armed = node == "TriggerSource" and self.nodes["TriggerMode"] == "On"
        if (
            armed
            or self.nodes.get(UNDER_AUTO.get(node), "Off") != "Off"
            or (self.streaming and node in LOCKED_WHILE_STREAMING)
        ):
            raise RefusedError(-2006, f"{node} is not writable now")
        self.nodes[node] = (
            float(round(value / EXPOSURE_STEP_US) * EXPOSURE_STEP_US) if node == "ExposureTime" else value
        )
        if node == "ChunkEnable" and value:
            self.chunks.add(self.nodes["ChunkSelector"])

    def start(self):
        self.touch()
        self.streaming, self.primed = True, False

    def stop(self):
        self.touch()
        if not self.streaming:
            raise RefusedError(-1002, "it is not streaming")
        self.streaming = False
        self.waiting.clear()

    def trigger(self):
        self.triggers += 1
        self.plugged &= self.triggers != self.unplug_at_trigger
        self.touch()
        if not self.streaming or (self.nodes["TriggerMode"], self.nodes["TriggerSource"]) != ("On", "Software"):
            raise RefusedError(-2006, "it waits for no software trigger")
        first, self.primed = not self.primed, True
        if not first and self.triggers not in self.lost:
            self.expose(complete=self.triggers not in self.broken)

    def expose(self, complete=True):
        self.bench.set_exposure(self.nodes["ExposureTime"])
        self.bench.trigger()
        frame = self.bench.fetch(0)
        light = frame.mosaic / 4095
        light *= 10 ** ((self.nodes["Gain"] - self.bench.profile.camera.gain_db) / 20)
        light[::2, ::2] *= self.nodes["BalanceRatio"]
        counts = np.round(4095 * light.clip(0, 1) ** (0.8 if self.nodes["GammaEnable"] else 1)).astype(np.uint16)
        pixels = counts << 4 if self.nodes["PixelFormat"] == "BayerRG16" else (counts >> 4).astype(np.uint8)
        told = self.nodes["ChunkModeActive"] and "ExposureTime" in self.chunks
        self.waiting.append(Shot(pixels if complete else pixels // 3, frame.exposure_us if told else None, complete))

    def fetch(self):
        self.touch()
        return self.waiting.popleft() if self.waiting else None
