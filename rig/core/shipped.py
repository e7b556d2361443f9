"""Where the shipped profiles, models and calibrations are: in the wheel, or else in the checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_ROOT = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent

PROFILES = _ROOT / "firmware_profiles"
MODELS = _ROOT / "models"
SYSTEMD = _ROOT / "systemd"
CALIBRATIONS = _ROOT / "calibration"
