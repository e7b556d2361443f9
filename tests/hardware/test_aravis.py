"""The real library, against a description with locked, read-only and unimplemented nodes."""

import pytest

from rig.core.errors import HardwareError
from rig.hardware.aravis import Aravis, load
from rig.hardware.camera import grab
from rig.station.devices import Devices
from tests.doubles.described import BLACKFLY, described


def nodes_after_a_frame(profile, exposure_us=2000):
    camera = Devices.of(profile).camera
    try:
        grab(camera, exposure_us)
        return camera.nodes()
    finally:
        camera.close()


def test_the_description_refuses_as_a_blackfly_does(monkeypatch):
    described(monkeypatch)
    camera = Aravis("1")
    for node, value in [("Width", 64), ("ExposureTime", 900.0), ("BinningHorizontal", 1), ("LUTEnable", False)]:
        with pytest.raises(Exception, match=r"(?i)read.only"):
            camera.write(node, value)
    assert (camera.has("Width"), camera.has("LUTEnable"), camera.has("ChunkSelector")) == (True, False, False)


def test_a_camera_left_running_on_a_saved_set_is_set_up(monkeypatch, caplog):
    nodes = nodes_after_a_frame(described(monkeypatch, Gain=11.9))
    wanted = {
        "BlackLevel": "0",
        "PixelFormat": "BayerRG16",
        "Width": "192",
        "BinningHorizontal": "1",
        "ReverseX": "false",
        "AcquisitionFrameRateEnable": "false",
        "GammaEnable": "false",
        "Gain": "12",
        "ExposureTime": "2000",
        "TriggerSource": "Software",
        "TriggerMode": "On",
    }
    assert wanted.items() <= nodes.items()
    assert not {"SensorShutterMode", "ChunkExposureTime"} & nodes.keys()
    assert [record.args[0] for record in caplog.records] == ["AdcBitDepth"]


def test_an_exposure_beyond_the_cameras_is_its_nearest(monkeypatch):
    assert nodes_after_a_frame(described(monkeypatch), exposure_us=10)["ExposureTime"] == "67"


def test_the_profile_may_choose_the_user_set_and_do_without_chunks(monkeypatch):
    nodes = nodes_after_a_frame(described(monkeypatch, UserSetSelector="UserSet0", ChunkModeActive=False))
    assert (nodes["BlackLevel"], nodes["ChunkModeActive"]) == ("5", "false")


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        ({"GainAuto": "Continuous"}, r"Gain = 0.0 \(it kept 9"),
        ({"AdcBitDepth": "Bit12"}, "AdcBitDepth = Bit12"),
        ({"SensorShutterMode": "Rolling"}, "no such node"),
        ({"PixelFormat": "BayerXY8"}, "not an entry"),
    ],
)
def test_a_write_that_does_not_hold_is_an_error(monkeypatch, nodes, words):
    with pytest.raises(HardwareError, match=words):
        nodes_after_a_frame(described(monkeypatch, **nodes))


def test_an_older_models_name_for_the_exposure_serves(monkeypatch, tmp_path):
    (older := tmp_path / "older.xml").write_text(
        BLACKFLY.read_text()
        .replace('Float Name="ExposureTime"', 'Float Name="ExposureTimeAbs"')
        .replace("<pFeature>ExposureTime<", "<pFeature>ExposureTimeAbs<")
    )
    assert nodes_after_a_frame(described(monkeypatch, older))["ExposureTimeAbs"] == "2000"


def test_the_librarys_own_range_check_would_refuse_a_valid_format(monkeypatch):
    described(monkeypatch)
    library = load()
    camera = library.Camera.new("Fake_1")
    camera.stop_acquisition()
    camera.set_range_check_policy(library.RangeCheckPolicy.ENABLE)
    with pytest.raises(Exception, match="greater than allowed maximum"):
        camera.set_string("PixelFormat", "BayerRG16")
