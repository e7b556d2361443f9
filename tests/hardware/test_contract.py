"""What every backend must do. `pytest --hardware PROFILE` adds an attached rig, standing on concrete."""

import os
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from rig.capture.sequence import capture
from rig.core.errors import HardwareError
from rig.core.lights import ARM_SIDES, ARMS, Light
from rig.core.profile import CameraSettings, Sensor, load_profile
from rig.core.progress import ignore
from rig.hardware import aravis
from rig.hardware.camera import grab
from rig.simulator.scene import Scene
from rig.station.devices import Devices
from tests.doubles.wiring import wired
from tests.helpers import bench_for

DOUBLES = ["spinnaker pwm", "aravis spi"]


def real_aravis_with_its_fake_camera(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, "/usr/lib/python3/dist-packages"])
    try:
        library = aravis.load()
    except HardwareError:
        assert not os.environ.get("CI"), "CI must have Aravis."
        pytest.skip("Aravis is not installed: apt install gir1.2-aravis-0.8 python3-gi")
    library.disable_interface("USB3Vision")
    library.enable_interface("Fake")
    changes = {
        "camera": CameraSettings(driver="aravis", serial="1"),
        "sensor": Sensor(width_px=192, height_px=128, bits=8),
    }
    profile = load_profile("pi5").model_copy(update=changes)
    return SimpleNamespace(profile=profile, devices=Devices.of(profile))


@pytest.fixture
def rig(request, monkeypatch):
    if request.param in DOUBLES:
        with wired(monkeypatch, *request.param.split(), exposure_lag=2) as doubled:
            yield doubled
        return
    if request.param == "simulator":
        bench = bench_for(Scene(), (192, 128), focal_px=117)
        found = SimpleNamespace(profile=bench.profile, devices=Devices.simulated_by(bench))
    elif request.param == "real aravis":
        found = real_aravis_with_its_fake_camera(monkeypatch)
    else:
        profile = load_profile(request.config.getoption("--hardware") or pytest.skip("Give --hardware PROFILE."))
        found = SimpleNamespace(profile=profile, devices=Devices.of(profile))
    yield found
    found.devices.camera.close()
    found.devices.lights.close()


def backends(*names):
    return pytest.mark.parametrize("rig", names, indirect=True)


def scan(rig):
    return {raw.light: raw for raw in capture(rig.devices.camera, rig.devices.lights, rig.profile, ignore)}


@backends("simulator", *DOUBLES, "real aravis", "attached")
def test_a_frame_has_the_sensors_shape_and_the_exposure_just_asked_for(rig):
    for exposure_us in (2000, 8000, 3000):
        frame, sensor = grab(rig.devices.camera, exposure_us), rig.profile.sensor
        assert frame.exposure_us == pytest.approx(exposure_us, rel=0.02)
        assert (frame.mosaic.shape, frame.mosaic.dtype) == ((sensor.height_px, sensor.width_px), np.uint16)
        assert 0 < frame.mosaic.max() <= sensor.white_level
        if exposure_us == 8000:
            rig.devices.camera.close()  # And it opens again by itself.


@backends("simulator", *DOUBLES, "real aravis", "attached")
def test_the_nodes_can_be_read_whether_the_camera_is_open_or_not(rig):
    assert rig.devices.camera.nodes()
    grab(rig.devices.camera, 2600)
    nodes = rig.devices.camera.nodes()
    assert float(nodes.get("ExposureTime") or nodes["ExposureTimeAbs"]) == pytest.approx(2600, rel=0.02)


@backends("simulator", *DOUBLES, "attached")
def test_each_frame_is_linear_and_has_its_own_light(rig):
    if hasattr(rig, "blackfly"):
        rig.devices.camera.open()
        for _ in range(3):
            rig.blackfly.expose()
    raws = scan(rig)
    black, dark = float(rig.profile.sensor.black_level), raws[Light.DARK]
    lit = {
        light: raw.mosaic - black - (dark.mosaic.mean() - black) * raw.exposure_us / dark.exposure_us
        for light, raw in raws.items()
    }
    for arm in ARMS:
        (left, right), (top, bottom) = ([half.mean() for half in np.array_split(lit[arm], 2, axis)] for axis in (1, 0))
        assert np.array([right - left, bottom - top]) / np.hypot(right - left, bottom - top) == pytest.approx(
            ARM_SIDES[arm], abs=0.3
        )
        assert raws[arm].exposure_us == pytest.approx(2 * raws[Light.A].exposure_us, rel=0.001)
    assert np.mean([lit[arm].mean() for arm in ARMS]) == pytest.approx(lit[Light.A].mean(), rel=0.05)


@backends(*DOUBLES)
def test_field_report_2_broken_and_lost_frames_are_retaken_but_not_for_ever(rig):
    clean = scan(rig)
    rig.blackfly.broken, rig.blackfly.lost = {rig.blackfly.triggers + 7}, {rig.blackfly.triggers + 9}
    for light, raw in scan(rig).items():
        assert raw.mosaic.mean() == pytest.approx(clean[light].mosaic.mean(), rel=0.03)
    rig.blackfly.broken = set(range(1000))
    with pytest.raises(HardwareError, match="usbfs_memory_mb"):
        scan(rig)


@backends(*DOUBLES)
def test_field_report_3_an_unplug_at_any_call_fails_one_scan_only(rig):
    scan(rig)
    for call in range(1, rig.blackfly.calls, 5):
        rig.devices.camera.close()
        rig.blackfly.unplug_at_call = rig.blackfly.calls + call
        with pytest.raises(HardwareError, match="camera"):
            scan(rig)
        assert not rig.bench.drives.any()
        rig.blackfly.replug()
    assert len(scan(rig)) == 6


@backends(*DOUBLES)
def test_a_node_that_the_camera_refuses_is_named(rig):
    for nodes in ({"Gain": 99.0}, {"Gian": 1.0}):
        camera = Devices.of(
            rig.profile.model_copy(update={"camera": rig.profile.camera.model_copy(update={"nodes": nodes})})
        ).camera
        with pytest.raises(HardwareError, match=f"would not take {next(iter(nodes))}"):
            camera.open()


@backends(*DOUBLES)
def test_a_camera_is_found_by_the_serial_on_its_label(rig):
    camera = Devices.of(
        rig.profile.model_copy(update={"camera": rig.profile.camera.model_copy(update={"serial": "20292337"})})
    ).camera
    assert grab(camera, 2000).complete
    camera.close()
