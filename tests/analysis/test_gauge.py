import numpy as np
import pytest

from rig.analysis.gauge import Gauge
from rig.analysis.observe import observe
from rig.detect.models import Models
from rig.simulator import features
from rig.simulator.trial import trial
from tests.helpers import crack, cracked, rng, stack_of, true_line


def analysed(stack):
    return Gauge(stack, observe(stack, Models()).cracks)


def test_the_nearer_crack_is_followed_and_read_though_no_analysis_found_it():
    gauge = Gauge(stack_of(cracked(crack(0.2, heading=0, middle=(0, -3)), crack(0.5, heading=0, middle=(0, 3)))))
    assert gauge.read((320, 190)).width_mm == pytest.approx(0.2, abs=0.04)
    assert gauge.read((320, 258)).width_mm == pytest.approx(0.5, abs=0.05)
    assert gauge.read((320, 380)).width_px is None


def test_a_point_in_a_gaping_crack_reads_all_of_it():
    truth = crack(12, heading=0)
    assert analysed(stack_of(cracked(truth))).read(true_line(truth)[320]).width_mm == pytest.approx(12, rel=0.08)


def test_a_bughole_or_a_joint_under_the_point_does_not_widen_the_crack():
    truth = crack(0.3, heading=0)
    at_hole, at_joint = (truth.points_mm[abs(truth.points_mm[:, 0] - x).argmin()] for x in (-15, 12))
    scene = cracked(truth, shapes=(features.hole(rng(), tuple(at_hole), 1.5),))
    stack = stack_of(scene.plus(features.joint(rng(), tuple(at_joint), 1.5, 90)))
    gauge = analysed(stack)
    for place_mm in (at_hole, at_joint):
        assert gauge.read((319.5, 223.5) + place_mm / 0.105).width_mm == pytest.approx(0.3, abs=0.06)


@pytest.mark.parametrize("kind", ["plain", "bugholes", "broomed", "pebbled", "algae"])
def test_sound_concrete_gives_no_number(kind):
    gauge = analysed(trial(kind, size_px=(448, 320)).stack)
    assert [gauge.read((x, y)).width_px for x in np.arange(50, 448, 110) for y in (80, 240)] == [None] * 8
