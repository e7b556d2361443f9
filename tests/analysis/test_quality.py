from dataclasses import replace

import cv2
import numpy as np
import pytest

from rig.analysis.pipeline import analyze
from rig.analysis.quality import vetted
from rig.analysis.rehearsal import rehearse, true_calibration
from rig.detect.models import Models
from rig.simulator.scene import Finish
from tests.helpers import bench_for, crack, cracked, stack_of

SCENE = cracked(crack(0.4))


def changed(stack, change, lights=range(5)):
    planes = stack.planes.astype(np.float32)
    for light in lights:
        planes[light] = change(planes[light])
    return vetted(replace(stack, planes=planes.clip(0, 65535).astype(np.uint16)))


def sunbeam(plane):
    return plane + 5000 * (np.arange(plane.shape[1]) > 400)


@pytest.mark.parametrize(
    ("change", "lights", "advice"),
    [
        (lambda plane: cv2.GaussianBlur(plane, (0, 0), 3.5), range(5), "Check the focus"),
        (lambda plane: cv2.blur(plane, (9, 9)), [1], "Hold still"),
        (lambda plane: plane * 5, [2], "clipped"),
        (lambda plane: np.roll(plane, 150, axis=1), [3], "the rig slid"),
        (sunbeam, [4], "daylight changed"),
        (sunbeam, [0], "daylight changed"),
    ],
)
def test_a_fault_is_named_with_advice_and_nothing_is_measured(one_crack, change, lights, advice):
    findings = analyze(changed(one_crack, change, lights), Models())
    assert (findings.verdict, findings.cracks) == ("unusable", ())
    assert advice in findings.reason


def test_frames_that_differ_only_in_gain_pass(one_crack):
    assert changed(one_crack, lambda plane: plane * 0.6, [0, 4]).fault is None


def test_a_dead_arm_is_named():
    calibration = true_calibration(bench_for(SCENE).profile)
    assert "Frame L is dark" in rehearse(bench_for(SCENE, arm_strengths=(1, 1, 0, 1)), calibration).fault


def test_daylight_is_subtracted_until_it_drowns_the_lamps():
    (found,) = analyze(stack_of(SCENE, daylight=0.5), Models()).cracks
    assert found.width_mm == pytest.approx(0.4, abs=0.03)
    assert "drowns" in stack_of(SCENE, daylight=3).fault


def test_a_wet_surface_is_named():
    assert "wet" in stack_of(cracked(finish=Finish(wet=True))).fault


def test_one_photo_given_five_times_is_no_stack(one_crack):
    assert "same picture" in changed(one_crack, lambda plane: one_crack.planes[4]).fault
