"""Which parts of a calibration still stand when another has been measured."""

from rig.core.calibration import Calibration

PARTS = "lens", "scale", "light"


def with_measured(calibration: Calibration, part: str, **values: object) -> Calibration:
    missing = tuple(name for name in calibration.missing if name != part)
    return calibration.model_copy(update={**values, "missing": missing})


def with_spoilt(calibration: Calibration, *parts: str) -> Calibration:
    missing = tuple(name for name in PARTS if name in (*parts, *calibration.missing))
    return calibration.model_copy(update={"missing": missing})
