"""What every backend must do. `pytest --hardware PROFILE` adds an attached rig, standing on concrete."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from rig.capture.sequence import capture
from rig.core.errors import HardwareError
from rig.core.lights import ARM_SIDES, ARMS, Light
from rig.core.profile import load_profile
from rig.core.progress import ignore
from rig.hardware.camera import grab
from rig.simulator.scene import Scene
from rig.station.devices import Devices
from tests.doubles.blackfly import SAVED_FROM_SPINVIEW
from tests.doubles.described import described
from tests.doubles.wiring import wired
from tests.helpers import bench_for

DOUBLES = ["spinnaker pwm", "aravis spi"]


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
        profile = described(monkeypatch)
        found = SimpleNamespace(profile=profile, devices=Devices.of(profile))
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


def with_settings(rig, **changes):
    """The rig's camera is replaced, so that the fixture closes the new one."""
    profile = rig.profile.model_copy(update={"camera": rig.profile.camera.model_copy(update=changes)})
    rig.devices.camera.close()
    rig.devices = replace(rig.devices, camera=Devices.of(profile).camera)
    return rig.devices.camera


def lamps_seen(raws):
    """For each arm's frame, the arm on whose side it is brightest."""
    seen = []
    for arm in ARMS:
        halves = ([half.mean() for half in np.array_split(raws[arm].mosaic, 2, axis)] for axis in (1, 0))
        towards = [second - first for first, second in halves]
        seen.append(max(ARMS, key=lambda other: np.dot(towards, ARM_SIDES[other])))
    return tuple(seen)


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
    assert float(nodes["ExposureTime"]) == pytest.approx(2600, rel=0.02)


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
@pytest.mark.slow
def test_field_report_3_an_unplug_at_any_call_fails_one_scan_only(rig):
    scan(rig)
    for call in range(1, rig.blackfly.calls, 11):
        rig.devices.camera.close()
        rig.blackfly.unplug_at_call = rig.blackfly.calls + call
        with pytest.raises(HardwareError, match="camera"):
            scan(rig)
        assert not rig.bench.drives.any()
        rig.blackfly.replug()
    assert len(scan(rig)) == 6


@backends(*DOUBLES)
@pytest.mark.parametrize("fate", ["late", "lost", "dropped"])
def test_no_frame_is_taken_for_the_next_arms(rig, fate):
    frames = capture(rig.devices.camera, rig.devices.lights, rig.profile, ignore)
    dark = next(frames)
    setattr(rig.blackfly, fate, {rig.blackfly.triggers + 1})
    assert (dark.light, lamps_seen({raw.light: raw for raw in frames})) == (Light.DARK, ARMS)


@pytest.mark.parametrize("driver", ["spinnaker", "aravis"])
def test_without_chunks_a_frame_still_has_the_exposure_that_it_claims(monkeypatch, driver):
    with wired(monkeypatch, driver, exposure_lag=1) as rig:
        clean = scan(rig)
        with_settings(rig, nodes={"ChunkModeActive": False})
        for light, raw in scan(rig).items():
            assert raw.mosaic.mean() == pytest.approx(clean[light].mosaic.mean(), rel=0.03)


@backends(*DOUBLES)
def test_a_close_in_the_middle_of_a_frame_does_not_wedge_the_camera(rig):
    grab(camera := rig.devices.camera, 2000)
    rig.blackfly.late = {rig.blackfly.triggers + 1}
    camera.trigger()
    camera.close()
    assert grab(camera, 2000).complete


@backends(*DOUBLES)
def test_nothing_that_another_program_left_or_saved_reaches_a_frame(rig):
    clean = scan(rig)
    rig.devices.camera.close()
    rig.blackfly.saved = SAVED_FROM_SPINVIEW
    rig.blackfly.replug()
    rig.blackfly.start()
    raws = scan(rig)
    assert lamps_seen(raws) == ARMS
    assert raws[Light.DARK].mosaic.mean() == pytest.approx(clean[Light.DARK].mosaic.mean(), rel=0.03)


@backends(*DOUBLES)
def test_nodes_that_are_right_already_or_dispensable_may_refuse(rig, caplog):
    rig.blackfly.read_only = {"BinningHorizontal", "ExposureMode", "AdcBitDepth", "UserSetLoad"}
    rig.blackfly.unimplemented = {"SensorShutterMode", "LUTEnable"}
    assert grab(rig.devices.camera, 2000).complete
    assert "would not take AdcBitDepth" in caplog.text


@backends(*DOUBLES)
def test_the_profile_replaces_a_write_that_the_camera_refuses(rig):
    rig.blackfly.read_only = {"GammaEnable"}
    with pytest.raises(HardwareError, match=r"would not take GammaEnable = False.*\[camera.nodes\]"):
        rig.devices.camera.open()
    assert rig.devices.camera.nodes()["GammaEnable"] == "True"
    assert grab(with_settings(rig, nodes={"GammaEnable": True, "Gain": 3}), 2000).complete


@backends(*DOUBLES, "real aravis")
def test_a_node_that_the_camera_refuses_is_named(rig):
    for node, value, why in [("Gain", 99.0, "0 to 27"), ("Gian", 1.0, "no such node"), ("Gain", "high", "such as")]:
        with pytest.raises(HardwareError, match=f"would not take {node} = {value} .*{why}"):
            with_settings(rig, nodes={node: value}).open()


@backends(*DOUBLES, "real aravis")
def test_frames_that_are_not_the_profiles_are_refused(rig):
    with pytest.raises(HardwareError, match="192x128 pixels of 8 bits"):
        with_settings(rig, nodes={"PixelFormat": "BayerRG8"}).open()


@backends(*DOUBLES)
def test_a_camera_is_found_by_the_serial_on_its_label(rig):
    assert grab(with_settings(rig, serial="20292337"), 2000).complete
