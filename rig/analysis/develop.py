"""The rig's own raw frames, developed into a stack."""

from collections.abc import Callable

import numpy as np

from rig.analysis.quality import raw_faults
from rig.core.calibration import Calibration
from rig.core.cores import spread
from rig.core.lights import STACK_ORDER, Light
from rig.core.scan import FrameRecord, Scan
from rig.core.stack import Stack
from rig.imaging.raw import Darkroom, Raw
from rig.imaging.register import register


def develop(scan: Scan, calibration: Calibration, fetch: Callable[[FrameRecord], Raw]) -> Stack:
    """Frames are fetched when needed and not kept: six of them are 240 MB."""
    assert scan.sensor is not None
    sensor, records = scan.sensor, {frame.light: frame for frame in scan.frames}
    dark, all_on = fetch(records[Light.DARK]), records[Light.A]
    dose = 4 * (all_on.exposure_us or 1) * (all_on.drive or 1)
    darkroom = Darkroom(sensor, calibration, dark, dose)
    planes = np.empty((len(STACK_ORDER), sensor.height_px, sensor.width_px), np.uint16)

    def develop_one(index: int) -> list[str]:
        raw = fetch(records[STACK_ORDER[index]])
        darkroom.grey(raw, planes[index])
        return raw_faults(raw, dark, sensor)

    faults = [fault for found in spread(develop_one, range(len(planes))) for fault in found]
    viewpoint = calibration.viewpoint()
    stack = Stack(
        planes,
        lambda index: darkroom.colour(fetch(records[STACK_ORDER[index]])),
        viewpoint,
        viewpoint.mm_per_px,
        calibration.scale_uncertainty,
        scan.simulated,
        undistorted=True,
        faults=tuple(dict.fromkeys(faults)),
    )
    return register(stack)
