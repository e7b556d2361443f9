"""What a running rig adds to the doctor's bundle."""

import cv2
import numpy as np

from rig.core.errors import BusyError, RigError
from rig.core.profile import Sensor
from rig.imaging import srgb
from rig.imaging.files import encode_picture
from rig.imaging.raw import Raw
from rig.station.doctor import Examination, examine
from rig.station.owner import HardwareOwner
from rig.station.station import Station
from rig.system.bundle import CHECKS, Bundle
from rig.system.checks import Check

SMALL_PX = 480
"""The width of a small frame, and the side of the piece that is kept unchanged. Six of each then fit in an email."""
SCAN_FIELDS = {"verdict", "fault", "notes", "coverage", "mm_per_px", "detection_limit_mm"}


def bundle_of(station: Station) -> bytes:
    """Whatever is wrong with the camera goes into it, and does not stop it."""
    hardware = station.hardware
    try:
        found = examine(station)
    except BusyError as error:
        found = Examination([Check.of("Camera", False, f"Busy for {hardware.busy_s:.0f} s", str(error))])
    bundle = Bundle(station.health.settings, station.health.root)
    bundle.documents = {
        CHECKS: [check.model_dump() for check in found.report()],
        "health.json": station.health.report().model_dump(),
        "profile.json": hardware.profile.model_dump(mode="json"),
        "calibration.json": hardware.calibration.model_dump(mode="json"),
        "camera-nodes.json": _nodes(hardware),
        "scan.json": {
            "exposures_us": {light: raw.exposure_us for light, raw in found.raws.items()},
            **(found.findings.model_dump(mode="json", include=SCAN_FIELDS) if found.findings else {}),
        },
    }
    for light, raw in found.raws.items():
        bundle.pictures[f"frames/{light}.jpg"] = _small(raw, hardware.profile.sensor)
        bundle.pictures[f"frames/{light}-raw-middle.png"] = _raw_middle(raw)
    return bundle.zipped()


def _nodes(hardware: HardwareOwner) -> dict[str, str]:
    try:
        return hardware.start(hardware.devices.camera.nodes).result()
    except RigError as error:
        return {"error": str(error)}


def _small(raw: Raw, sensor: Sensor) -> bytes:
    """In colour, with nothing corrected."""
    rgb = np.dstack([raw.mosaic[::2, ::2], raw.mosaic[::2, 1::2], raw.mosaic[1::2, 1::2]])
    zoom = min(1, SMALL_PX / rgb.shape[1])
    small = cv2.resize(rgb, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA) / sensor.white_level
    return encode_picture(np.round(255 * srgb.encode(small.clip(0, 1))).astype(np.uint8), ".jpg")


def _raw_middle(raw: Raw) -> bytes:
    """The sensor's own counts, from an even row and column so that it is still RGGB."""
    top, left = (max(0, size - SMALL_PX) // 4 * 2 for size in raw.mosaic.shape)
    return encode_picture(raw.mosaic[top : top + SMALL_PX, left : left + SMALL_PX].copy(), ".png")
