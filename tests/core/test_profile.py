import numpy as np
import pytest

from rig.core.errors import InputError
from rig.core.geometry import Beam, Geometry
from rig.core.lights import Light
from rig.core.profile import load_calibration, load_profile
from rig.simulator.rehearsal import true_calibration
from tests.helpers import write_profile


@pytest.mark.parametrize("name", ["simulated", "simulated-full"])
def test_the_simulated_rigs_come_calibrated(name):
    profile = load_profile(name)
    shipped, truth = load_calibration(profile), true_calibration(profile)
    rounded = {"lamps", "noise", "blur"}
    assert shipped.model_dump(exclude=rounded) == truth.model_dump(exclude=rounded)
    assert shipped.noise.model_dump() == pytest.approx(truth.noise.model_dump(), rel=0.001)
    for ours, theirs in zip(shipped.lamps, truth.lamps, strict=True):
        assert ours.position_mm == pytest.approx(theirs.position_mm, abs=0.1)
        assert (ours.beam, ours.strength) == (theirs.beam, theirs.strength)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("lamp_distance_mm", "lamp_distanse_mm", "'geometry.lamp_distanse_mm'. Did you mean 'lamp_distance_mm'"),
        ("width_px", "Width_px", "Did you mean 'width_px'"),
        ("bits = 12", "bits = 40", "'sensor.bits' is wrong"),
        ("= 350", "= 350,5", "syntax error.*line"),
        ("= 350", "= nan", "finite"),
        ('driver = "simulator"', "", "'camera.driver' is missing"),
    ],
)
def test_a_mistake_in_a_profile_is_named_on_one_line(tmp_path, old, new, message):
    path = write_profile(tmp_path)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message) as caught:
        load_profile(str(path))
    assert "\n" not in str(caught.value)


def test_a_profile_saved_by_notepad_is_the_same_profile(tmp_path):
    path = write_profile(tmp_path)
    clean = load_profile(str(path))
    path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    assert load_profile(str(path)) == clean


def test_a_calibration_for_another_sensor_size_is_refused(tmp_path):
    path = write_profile(tmp_path)
    path.write_text(path.read_text().replace("small.json", "simulated-full.json"))
    with pytest.raises(InputError, match=r"5472x3648.*640x448"):
        load_calibration(load_profile(str(path)))


def test_one_arms_light_varies_twelve_to_one_across_the_frame():
    right = Geometry().lamps_mm()[0]
    assert right == pytest.approx((212.1, 0, 252.8), abs=0.1)
    under_it, far_corner = Beam().irradiance(Light.R, right, np.array([(212, 0), (-287, 191)]))
    assert under_it / far_corner == pytest.approx(12.7, abs=0.2)
