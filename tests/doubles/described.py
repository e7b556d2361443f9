"""The real Aravis library, whose fake device is given our own description of a Blackfly."""

import os
import sys
from pathlib import Path

import pytest

from rig.core.errors import HardwareError
from rig.core.profile import CameraSettings, Sensor, load_profile
from rig.hardware import aravis

BLACKFLY = Path(__file__).with_name("blackfly.xml")


def described(monkeypatch, description=BLACKFLY, **nodes):
    """A profile that opens it. It ignores triggers, sends 25 frames a second, and forgets all when it is closed."""
    monkeypatch.setattr(sys, "path", [*sys.path, "/usr/lib/python3/dist-packages"])
    try:
        library = aravis.load()
    except HardwareError:
        assert not os.environ.get("CI"), "CI must have Aravis."
        pytest.skip("Aravis is not installed: apt install gir1.2-aravis-0.8 python3-gi")
    library.disable_interface("USB3Vision")
    library.enable_interface("Fake")
    library.set_fake_camera_genicam_filename(str(description))
    changes = {
        "camera": CameraSettings(driver="aravis", serial="1", nodes=nodes),
        "sensor": Sensor(width_px=192, height_px=128, bits=12),
    }
    return load_profile("pi5").model_copy(update=changes)
