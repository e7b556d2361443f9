"""What is written to a GenICam camera before it starts, and the proof that it took each value."""

import logging
import math
from contextlib import suppress
from typing import Protocol

from rig.core.profile import CameraSettings, Sensor

log = logging.getLogger(__name__)
Value = bool | int | float | str

DISPENSABLE = {
    "AdcBitDepth",
    "OffsetX",
    "OffsetY",
    "AcquisitionFrameRateEnable",
    "SensorShutterMode",
    "BalanceRatioSelector",
    "BalanceRatio",
    "ChunkModeActive",
    "ChunkSelector",
    "ChunkEnable",
}
"""Frames are still linear, whole and triggered if the camera refuses one of these."""


class Nodes(Protocol):
    """Each call may raise the library's own error."""

    def has(self, node: str) -> bool:
        """Implemented in this model, and available now. It may still be locked or read-only."""

    def read(self, node: str) -> Value: ...

    def bounds(self, node: str) -> tuple[float, float]:
        """Of a number."""

    def write(self, node: str, value: Value) -> None: ...

    def run(self, command: str) -> None: ...


def reset(camera: Nodes, settings: CameraSettings) -> None:
    """Stops a camera that a killed process left running, and drops what another program left or saved in it."""
    with suppress(Exception):  # One that is not running may refuse.
        camera.run("AcquisitionStop")
    if camera.has("UserSetSelector"):
        put(camera, "UserSetSelector", settings.nodes.get("UserSetSelector", "Default"))
        try:
            camera.run("UserSetLoad")
        except Exception as error:  # What would spoil a frame is written afterwards in any case.
            log.warning("The camera would not load its user set (%s).", str(error))


def writes(settings: CameraSettings, sensor: Sensor) -> list[tuple[str, Value]]:
    """In an order that the camera accepts. The profile's value for one of our nodes takes the place of ours."""
    unlocking: list[tuple[str, Value]] = [("TriggerMode", "Off"), ("OffsetX", 0), ("OffsetY", 0)]
    picture: dict[str, Value] = {
        "AcquisitionMode": "Continuous",
        "ReverseX": False,
        "ReverseY": False,
        "PixelFormat": "BayerRG8" if sensor.bits == 8 else "BayerRG16",
        "AdcBitDepth": "Bit12" if sensor.bits > 10 else "Bit10",
        "BinningVertical": 1,
        "BinningHorizontal": 1,  # In some models it is read-only, and follows the other.
        "Width": sensor.width_px,
        "Height": sensor.height_px,
        "GammaEnable": False,
        "LUTEnable": False,
        "GainAuto": "Off",
        "Gain": float(settings.gain_db),
        "BalanceWhiteAuto": "Off",
        "AcquisitionFrameRateEnable": False,
        "ExposureMode": "Timed",
        "ExposureAuto": "Off",
        "SensorShutterMode": "Rolling",
        "ChunkModeActive": True,
    }
    # White balance is preset in the calibration and applied when developing, so raw frames stay raw.
    selected: list[tuple[str, Value]] = [
        ("BalanceRatioSelector", "Red"),
        ("BalanceRatio", 1.0),
        ("BalanceRatioSelector", "Blue"),
        ("BalanceRatio", 1.0),
        ("ChunkSelector", "ExposureTime"),
        ("ChunkEnable", True),
    ]
    trigger: dict[str, Value] = {"TriggerSelector": "FrameStart", "TriggerSource": "Software"}
    theirs = dict(settings.nodes)
    picture, trigger = ({node: theirs.pop(node, ours) for node, ours in each.items()} for each in (picture, trigger))
    return [*unlocking, *picture.items(), *selected, *theirs.items(), *trigger.items(), ("TriggerMode", "On")]


def apply(camera: Nodes, node: str, value: Value, is_demanded: bool) -> None:
    """Other models lack some of our nodes, or refuse them. What the profile demands must be taken."""
    try:
        if is_demanded or camera.has(node):
            put(camera, node, value)
    except Exception as error:
        if is_demanded or node not in DISPENSABLE:
            raise
        log.warning("The camera would not take %s = %s (%s), and goes on without.", node, value, str(error))


def put(camera: Nodes, node: str, value: Value) -> None:
    """Access modes are not asked, since Aravis misreads those of FLIR cameras. What the node holds afterwards tells."""
    if not camera.has(node):
        raise ValueError("it has no such node")
    before = camera.read(node)
    if type(before) is float and type(value) is int:
        value = float(value)
    if type(before) is not type(value):
        raise ValueError(f"it takes a value such as {before!r}")
    if before == value:  # A locked or read-only node refuses even its own value.
        return
    if isinstance(value, int | float) and not isinstance(value, bool):
        least, most = camera.bounds(node)
        if not least <= value <= most:  # A camera may store it without a word.
            raise ValueError(f"it takes {least:g} to {most:g}")
    camera.write(node, value)
    if not _is_near(after := camera.read(node), value):
        raise ValueError(f"it kept {after}")


def _is_near(kept: Value, wanted: Value) -> bool:
    """A float snaps to the sensor's steps, of which the gain's are the coarsest."""
    if isinstance(kept, float) and isinstance(wanted, float):
        return math.isclose(kept, wanted, rel_tol=0.02, abs_tol=0.2)
    return kept == wanted
