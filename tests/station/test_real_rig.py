"""The station over the real drivers, with something wrong."""

import os
import sys

import pytest

from rig.core.profile import Panel
from tests.doubles.wiring import wired
from tests.helpers import stationed, until


def doctor(api):
    return {check["name"]: check for check in api.post("/doctor").json()}


def test_the_scan_after_an_unplug_needs_no_restart(monkeypatch, tmp_path):
    with wired(monkeypatch, "spinnaker") as rig, stationed(rig.profile, tmp_path, rig.devices) as (_, api):
        rig.blackfly.unplug_at_trigger = rig.blackfly.triggers + 4
        failed = api.post("/scans?wait=true").json()
        assert (failed["status"], rig.bench.drives.any(), list(tmp_path.rglob("*.tiff"))) == ("failed", False, [])
        assert api.post("/scans").status_code == 503
        assert "No camera" in api.get("/health").json()["problems"][0]
        rig.blackfly.replug()
        done = api.post("/scans?wait=true").json()
        assert (done["status"], done["simulated"], done["mm_per_px"]) == ("done", False, None)
        assert "not calibrated" in done["notes"][0]


def test_without_lights_the_rig_serves_and_imports(monkeypatch, tmp_path, frames):
    with wired(monkeypatch) as rig:
        monkeypatch.setitem(sys.modules, "spidev", None)
        with stationed(rig.profile, tmp_path, rig.devices) as (_, api):
            assert api.get("/health").json()["status"] == "degraded"
            assert "Concrete Rig" in api.get("http://rig/").text
            assert "spidev is not installed" in api.post("/scans").json()["detail"] == doctor(api)["Lights"]["remedy"]
            imported = api.post("/scans/import?wait=true", files={"files": ("a.png", (frames / "A.png").read_bytes())})
            assert imported.json()["status"] == "done"


def test_the_doctor_passes_good_arms(monkeypatch, tmp_path):
    with wired(monkeypatch) as rig, stationed(rig.profile, tmp_path, rig.devices) as (_, api):
        assert {name for name, check in doctor(api).items() if check["state"] != "ok"} == {
            "Verdict",
            "Calibration",
            "Daily check",
        }


@pytest.mark.parametrize(
    ("fault", "name", "words"),
    [
        ({"arm_strengths": (1, 0, 1, 1)}, "Arm D", "Dead"),
        ({"arm_strengths": (1, 1, 0.5, 1)}, "Arm L", "dim"),
        ({"black_level": 200}, "Black level", "Calibrate the light"),
        ({"strip": {"order": "RULD"}}, "Arm D", "write U where D is"),
        ({"strip": {"colour_order": "RGB"}}, "Colour order", 'colour_order = "RGB"'),
        ({"strip": {"colour_order": "BRG"}}, "Colour order", 'colour_order = "BRG"'),
        ({"strip": {"colour_order": "RBG"}}, "Colour order", 'colour_order = "RBG"'),
    ],
)
def test_the_doctor_sees_each_fault_of_an_arm(monkeypatch, tmp_path, fault, name, words):
    with wired(monkeypatch, **fault) as rig, stationed(rig.profile, tmp_path, rig.devices) as (_, api):
        check = doctor(api)[name]
    assert check["state"] != "ok"
    assert words in check["finding"] + check["remedy"]


def test_the_usb_buffer_the_power_and_blocked_wifi_are_named(monkeypatch, tmp_path):
    files = {
        "sys/module/usbcore/parameters/usbfs_memory_mb": "16\n",
        "sys/bus/usb/devices/1-1/idVendor": "1e10\n",
        "sys/bus/usb/devices/1-1/speed": "480\n",
        "sys/class/rfkill/rfkill0/type": "wlan\n",
        "sys/class/rfkill/rfkill0/soft": "1\n",
        "etc/concrete-rig/hotspot-board": "\n",
        "bin/vcgencmd": "#!/bin/sh\necho throttled=0x40001\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "bin/vcgencmd").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    with wired(monkeypatch) as rig, stationed(rig.profile, tmp_path / "data", rig.devices, tmp_path) as (_, api):
        assert "usbfs_memory_mb is 16" in " ".join(api.get("/health").json()["problems"])
        states = {name: check["state"] for name, check in doctor(api).items()}
    wanted = {"USB speed": "fault", "USB buffer": "fault", "Power": "fault", "Heat": "warning", "Wi-Fi": "warning"}
    assert wanted.items() <= states.items()


def test_a_short_press_of_the_button_scans_and_the_light_says_when_to_move(monkeypatch, tmp_path):
    panel = Panel(button_gpio=17, status_gpio=27)
    with wired(monkeypatch, panel=panel) as rig, stationed(rig.profile, tmp_path, rig.devices) as (_, api):
        api.post("/scans?wait=true", json={"place": {"structure": "Bridge", "element": "Pier", "spot": "1"}})
        rig.gpio.levels.clear()
        rig.gpio.press(held_ms=60)
        until(lambda: [scan["status"] for scan in api.get("/scans").json()["items"]] == ["done"] * 2)
        assert api.get("/scans").json()["items"][0]["place"] == {"structure": "Bridge", "element": "Pier", "spot": None}
        assert rig.gpio.levels[:8] == [True] * 7 + [False]
