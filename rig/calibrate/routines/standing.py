"""Which parts of a calibration still stand when another has been measured, or a check has been made."""

from datetime import datetime
from typing import Literal

from rig.core.calibration import Calibration, DailyCheck

PARTS = "lens", "scale", "light"


def with_measured(calibration: Calibration, part: str, **values: object) -> Calibration:
    missing = tuple(name for name in calibration.missing if name != part)
    due = calibration.card_check_due or "measured"
    return calibration.model_copy(update={**values, "missing": missing, "card_check_due": due})


def with_spoilt(calibration: Calibration, *parts: str) -> Calibration:
    missing = tuple(name for name in PARTS if name in (*parts, *calibration.missing))
    return calibration.model_copy(update={"missing": missing})


def with_doubt(calibration: Calibration, why: Literal["focus", "failed"], at: datetime) -> Calibration:
    """Only the card check clears it."""
    return calibration.model_copy(update={"card_check_due": why, "doubted_at": at})


def with_card_check(calibration: Calibration, check: DailyCheck) -> Calibration:
    """It sees the scale and the lines, all over the picture, so its pass clears everything."""
    checked = calibration.model_copy(update={"daily_check": check, "card_check_due": None})
    return checked if check.passed else with_doubt(checked, "failed", check.at)


def with_daily_check(calibration: Calibration, check: DailyCheck) -> Calibration:
    """It sees one size in one place, so its pass clears only its own failure."""
    last = calibration.daily_check
    checked = calibration.model_copy(update={"daily_check": check})
    other_failure_stands = last and not last.passed and not check.repeats(last)
    if other_failure_stands or calibration.card_check_due in ("focus", "failed"):
        return calibration if check.passed else with_doubt(checked, "failed", check.at)
    return checked if check.passed else checked.model_copy(update={"doubted_at": check.at})
