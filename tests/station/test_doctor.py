"""The doctor beside Capture, and its bundle."""

import io
import json
import logging
import zipfile

import pytest
from typer.testing import CliRunner

from rig.cli.main import app
from rig.core.calibration import Lamp
from rig.core.findings import Action
from rig.core.profile import Simulation
from rig.simulator.bench import Bench
from rig.simulator.rehearsal import simulated_profile, true_calibration
from rig.station.devices import Devices
from rig.system.hotspot import CONNECTION
from rig.system.log_file import keep_log
from tests.doubles.wiring import wired
from tests.helpers import TOKEN, cracked, small_station, stationed, write_profile

SIZE, WHOLE_FIELD = (192, 128), {"focal_px": 117}
NOT_MOVED = ((0, 0, 0),) * 3
# What the simulator hides, and what Capture then does: it fails, it has a note, or it notices nothing.
HIDDEN = [
    ({"arm_strengths": (1, 0, 1, 1)}, "fault"),
    ({"arm_strengths": (0, 0, 0, 0)}, "fault"),
    ({"arm_strengths": (0.5, 0.5, 0.5, 1)}, "ok"),
    ({"daylight": 3}, "fault"),
    ({"exposure_lag": 2}, "ok"),
    ({"lamp_offsets_mm": ((50, 0, 0), *NOT_MOVED)}, "warning"),
    ({"lamp_length_mm": 0, "lamp_beam": 1}, "warning"),
    ({"blur_px": 6}, "fault"),
    ({"corner_blur_px": 12}, "fault"),
    ({"side_blur_px": (12, 0)}, "fault"),
    ({"tremor_px": 12}, "fault"),
    ({"smear_px": 25}, "fault"),
    ({"flicker": 0.3, "flicker_rows": 20}, "warning"),
    ({"black_level": 200}, "warning"),
    ({"distance_mm": 400}, "warning"),
    ({"tilt_deg": (12, 0)}, "warning"),
    ({"column_radius_mm": 250}, "fault"),
    ({"focal_px": 140}, "warning"),
    ({"halo": 0.8, "fringe_px": 4}, "fault"),
    ({"full_well_e": 4000, "read_noise_e": 10, "lamp_turns_deg": ((1, 0, 0), *NOT_MOVED)}, "ok"),
    ({"arm_beams": (1.2, 1, 0.9, 1), "lamp_rim_deg": 80, "lamp_leds": 12, "led_scatter": 0.1}, "ok"),
    ({"distortion": (-0.12, 0.03, 0, 0, 0), "vignetting": 3, "colour_response": (0.5, 1, 0.9)}, "ok"),
    ({"lamp_width_mm": 30, "matt_deg": 20, "pixel_scatter": 0.01, "seed": 5}, "ok"),
]
NO_FAULTS = {"real_time", "readout_s", "latch_file"}


@pytest.fixture(scope="module")
def calibrated(tmp_path_factory):
    data, profile = tmp_path_factory.mktemp("doctor"), simulated_profile(*SIZE, **WHOLE_FIELD)
    (data / "true.json").write_text(true_calibration(profile).model_dump_json())
    with stationed(profile.model_copy(update={"calibration": data / "true.json"}), data) as running:
        yield running


def as_capture_has_it(scan):
    if scan["status"] != "done" or scan["mm_per_px"] is None or Action.RETAKE in scan["actions"]:
        return "fault"
    return "warning" if scan["notes"] else "ok"


def test_each_thing_that_the_simulator_can_hide_is_tried():
    assert {key for hidden, _ in HIDDEN for key in hidden} | NO_FAULTS == set(Simulation.model_fields)


@pytest.mark.parametrize(("hidden", "state"), HIDDEN, ids=["-".join(hidden) for hidden, _ in HIDDEN])
@pytest.mark.slow
def test_the_doctor_agrees_with_capture(calibrated, hidden, state):
    station, api = calibrated

    def set_down():
        bench = Bench(simulated_profile(*SIZE, **WHOLE_FIELD | hidden), cracked())
        station.hardware.devices = Devices.simulated_by(bench)

    set_down()
    verdict, *checks = api.post("/doctor").json()
    set_down()
    scan = api.post("/scans?wait=true").json()
    test_scan = next(check for check in checks if check["name"] == "Test scan")
    assert (as_capture_has_it(scan), test_scan["state"]) == (state, state)
    assert (verdict["name"], verdict["state"] == "fault") == ("Verdict", state == "fault")
    assert ("Stance" in [check["name"] for check in checks]) == any("The surface is" in note for note in scan["notes"])


def test_relief_in_a_narrow_view_is_not_taken_for_swapped_arms(tmp_path):
    with small_station(tmp_path, size=(320, 256)) as (_, api):
        checks = api.post("/doctor").json()
        assert [check["name"] for check in checks if check["state"] != "ok"] == ["Verdict", "Daily check"]
        assert api.get("/scans").json()["items"] == []


def test_the_doctor_tells_of_a_calibration_that_is_outdated_or_of_another_size(tmp_path):
    def calibration_check(api):
        return next(check for check in api.post("/doctor").json() if check["name"] == "Calibration")

    with small_station(tmp_path, size=(128, 128)) as (station, api):
        calibration = station.hardware.calibration
        points = tuple(Lamp(position_mm=lamp.position_mm) for lamp in calibration.lamps)
        station.hardware.save(calibration.model_copy(update={"lamps": points}))
        assert "Calibrate the light again" in calibration_check(api)["remedy"]
    with small_station(tmp_path, size=(64, 64)) as (_, api):
        assert "is for 128x128 frames" in calibration_check(api)["remedy"]


def files_in(bundle):
    with zipfile.ZipFile(io.BytesIO(bundle)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    keep_log(tmp_path)
    yield logging.getLogger("a.library")
    logging.root.handlers[0].close()


def test_the_bundle_holds_what_a_bug_report_needs_and_no_secret(tmp_path, monkeypatch, log):
    (hotspot := tmp_path / "root" / CONNECTION).parent.mkdir(parents=True)
    hotspot.write_text("[wifi-security]\npsk=hotspot-words\n")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "bucket-words")
    with wired(monkeypatch) as rig, stationed(rig.profile, tmp_path, rig.devices, tmp_path / "root") as (_, api):
        named = api.post("/tokens", json={"name": "Ann", "role": "view"}).json()["token"]
        hook = api.post("/webhooks", json={"url": "https://receiver.invalid/hook-words"}).json()
        log.error("It broke at %s, %s, %s and %s", TOKEN, named, hook["secret"], hook["url"])
        log.error("sftp://ann:sync-words@office/scans?X-Amz-Signature=signed-words psk=hotspot-words")
        files = files_in(api.get("/doctor/bundle.zip").content)
    assert json.loads(files["doctor.json"])[0]["name"] == "Verdict"
    assert json.loads(files["camera-nodes.json"])["PixelFormat"].startswith("Bayer")
    assert b"numpy" in files["versions.json"]
    assert b"It broke at" in files["log.txt"]
    assert {f"frames/{light}.jpg" for light in (*"RDLUA", "dark")} < set(files)
    everything = b"".join(files.values())
    assert [each for each in (TOKEN, named, hook["secret"], "-words") if each.encode() in everything] == []


def test_a_camera_that_will_not_open_still_gives_a_bundle(tmp_path, monkeypatch):
    with wired(monkeypatch) as rig, stationed(rig.profile, tmp_path, rig.devices) as (_, api):
        rig.blackfly.unplug_at_trigger = rig.blackfly.triggers + 1
        api.post("/scans?wait=true")
        files = files_in(api.get("/doctor/bundle.zip").content)
    verdict, worst, *_ = json.loads(files["doctor.json"])
    assert (verdict["state"], worst["name"]) == ("fault", "Camera")
    assert "No camera" in json.loads(files["camera-nodes.json"])["error"]


@pytest.mark.parametrize(("has_profile", "verdict"), [(True, "Ready to scan"), (False, "could not be examined")])
def test_the_terminal_writes_a_bundle_with_no_daemon(tmp_path, log, has_profile, verdict):
    log.error("The last words")
    profile = ["--profile", str(write_profile(tmp_path, (256, 256)))] if has_profile else []
    where = ["--data", str(tmp_path), "--out", str(tmp_path / "bundle.zip")]
    done = CliRunner().invoke(app, ["doctor", "--bundle", *profile, *where])
    assert verdict in done.stdout.splitlines()[0]
    assert b"The last words" in files_in((tmp_path / "bundle.zip").read_bytes())["log.txt"]
