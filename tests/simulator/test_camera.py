import cv2
import numpy as np
import pytest

from rig.capture.plan import Shot
from rig.capture.sequence import take
from rig.core.lights import Light
from rig.simulator.scene import Finish, Scene
from tests.helpers import bench_for

GRAINY = Scene(Finish(grain=0.2, roughness=0))
PLAIN = Scene(Finish(mottle=0, grain=0, specks=0, roughness=0))


def green(scene, light=Light.A, **simulation):
    bench = bench_for(scene, (256, 192), **simulation)
    return take(bench, bench, Shot(light, 400_000)).mosaic[::2, 1::2].astype(np.float32)


def detail(frame):
    return (frame - cv2.GaussianBlur(frame, (0, 0), 2)).std()


@pytest.mark.parametrize("fault", [{"blur_px": 3}, {"smear_px": 12}])
def test_blur_takes_the_grain_and_leaves_the_noise(fault):
    assert detail(green(GRAINY, **fault)) < 0.6 * detail(green(GRAINY))
    assert detail(green(PLAIN, **fault)) == pytest.approx(detail(green(PLAIN)), rel=0.05)


def test_blur_can_grow_toward_one_side_or_the_corners():
    sharp, aside, cornered = (green(GRAINY, **each) for each in ({}, {"side_blur_px": (4, 0)}, {"corner_blur_px": 4}))
    assert detail(aside[:, :50]) == pytest.approx(detail(sharp[:, :50]), rel=0.02)
    assert detail(aside[:, 100:]) < 0.4 * detail(sharp[:, 100:])
    assert detail(cornered[:20, :20]) < 0.5 * detail(cornered[38:58, 54:74])


def test_tremor_moves_each_arms_frame_and_leaves_frame_a_sharp_and_in_place():
    def moved_px(light):
        return 2 * np.hypot(*cv2.phaseCorrelate(green(GRAINY, light), green(GRAINY, light, tremor_px=4))[0])

    assert min(moved_px(Light.R), moved_px(Light.U)) > 1
    assert green(GRAINY, tremor_px=4) == pytest.approx(green(GRAINY), abs=2)


def test_flicker_bands_the_lamps_light_and_not_the_daylight():
    steady, banded = (green(PLAIN, flicker=each, flicker_rows=60, daylight=0).mean(axis=1) - 64 for each in (0, 0.15))
    assert ((banded / steady).min(), (banded / steady).max()) == pytest.approx((0.85, 1.15), abs=0.01)
    dark = green(PLAIN, Light.DARK, flicker=0.15, flicker_rows=60, daylight=1).mean(axis=1)
    assert np.ptp(dark) < 0.02 * dark.mean()


def test_the_true_black_level_may_differ_from_the_profiles():
    assert green(PLAIN, Light.DARK, daylight=0, black_level=200).mean() == pytest.approx(200, abs=0.2)
