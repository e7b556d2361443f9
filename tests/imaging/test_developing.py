from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rig.analysis.inputs import open_input
from rig.core.calibration import Lens
from rig.core.errors import InputError
from rig.core.geometry import Beam
from rig.imaging import contrast, fusion
from rig.imaging.lens import undistort
from rig.imaging.register import detail_of, register
from rig.imaging.srgb import to_linear
from rig.simulator.scene import Finish, Scene
from tests.helpers import cracked, rng, stack_of

PLAIN = Finish(colour=(0.3, 0.3, 0.3), mottle=0, grain=0, specks=0, roughness=0)
WHOLE_FIELD = {"size": (684, 456), "focal_px": 3333.3 / 8}


def test_a_plain_surface_develops_evenly_to_the_corners_despite_daylight():
    stack = stack_of(Scene(PLAIN), **WHOLE_FIELD, daylight=0.25)
    cells = np.stack([contrast.shrink(plane, 38) for plane in stack.planes]) / stack.planes.mean()
    assert abs(cells - 1).max() < 0.03


@pytest.mark.parametrize("colour", [(0.3, 0.3, 0.3), (0.4, 0.1, 0.1), (0.1, 0.1, 0.4)])
def test_colours_come_out_white_balanced_and_in_order(colour):
    seen = to_linear(stack_of(Scene(replace(PLAIN, colour=colour)), (128, 128)).colour(4)).mean(axis=(0, 1))
    assert seen / seen.sum() == pytest.approx(np.array(colour) / sum(colour), abs=0.02)


def test_a_scan_that_was_calibrated_with_point_lamps_develops_as_it_did():
    stack = open_input(min((Path(__file__).parents[1] / "stored/format-1/scans").iterdir()))
    assert stack.planes.mean(axis=(1, 2)) == pytest.approx([15799.4, 15850.2, 15798.5, 15749.0, 15800.0], abs=0.5)
    assert stack.viewpoint.beams == (Beam(length_mm=0, directivity=0),) * 4


def test_fusion_takes_the_brightest_light(one_crack):
    assert np.array_equal(fusion.fused(one_crack), np.max([one_crack.colour(index) for index in range(5)], axis=0))
    assert np.array_equal(fusion.contribution(one_crack), one_crack.planes.argmax(axis=0))


def test_undistortion_puts_a_dot_where_a_pinhole_would():
    lens = Lens(width_px=400, height_px=300, focal_px=(300, 300), centre_px=(200, 150), distortion=(-0.2, 0, 0, 0))
    image = np.zeros((300, 400), np.uint16)
    image[150, 342:344] = 60_000  # At half of the focal length, the radius shrinks by 0.2 * 0.5**2.
    assert np.average(np.arange(400), weights=undistort(image, lens)[150]) == pytest.approx(350, abs=0.1)


def test_field_report_10_a_lens_for_another_size_is_refused():
    lens = Lens(width_px=5472, height_px=3648, focal_px=(3333, 3333), centre_px=(2736, 1824))
    with pytest.raises(InputError, match=r"5472x3648.*2736x1824"):
        undistort(np.zeros((1824, 2736), np.uint16), lens)


@given(st.floats(-20, 20), st.floats(-20, 20), st.floats(-0.5, 0.5), st.integers(0, 3))
def test_a_frame_that_moved_is_brought_back(one_crack, dx, dy, turn_deg, arm):
    planes, move = (
        one_crack.planes.copy(),
        cv2.getRotationMatrix2D((320, 224), turn_deg, 1) + np.array([[0, 0, dx], [0, 0, dy]]),
    )
    planes[arm] = cv2.warpAffine(planes[arm], move, (640, 448), borderMode=cv2.BORDER_REFLECT)
    moved = replace(one_crack, planes=planes)
    register(moved, detail_of(moved))
    inner = np.s_[arm, 32:-32, 32:-32]
    assert np.corrcoef(planes[inner].ravel(), one_crack.planes[inner].ravel())[0, 1] > 0.93


def test_tremor_of_a_pixel_is_taken_out_to_a_fraction_of_one():
    still, trembling = (stack_of(cracked(), (448, 448), tremor_px=tremor_px) for tremor_px in (0, 1))

    def places(stack):
        """Of each frame, against the same lamp's frame from a still rig."""
        pairs = zip(stack.planes.astype(np.float32), still.planes.astype(np.float32), strict=True)
        start, until = np.eye(2, 3, dtype=np.float32), (cv2.TERM_CRITERIA_COUNT, 8, 0)
        fits = [cv2.findTransformECC(*pair, start.copy(), cv2.MOTION_TRANSLATION, until, None, 7) for pair in pairs]
        return np.array([move[:, 2] for _, move in fits])

    assert abs(places(trembling)).max() < 0.25


def test_shading_is_not_taken_for_movement(one_crack):
    """Where the dark parts are pits, each lamp's frame looks shifted toward it by about a pixel."""
    colour = one_crack.planes[4].astype(np.float32)
    down, right = np.gradient(colour)
    frames = np.stack([colour - right, colour - down, colour + right, colour + down, colour])
    planes = (frames + rng().normal(0, 50, frames.shape)).clip(0).astype(np.uint16)
    pitted = replace(one_crack, planes=planes.copy())
    assert np.array_equal(register(pitted, detail_of(pitted))[0].planes, planes)


@given(st.integers(16, 70), st.integers(16, 70), st.floats(0.2, 2))
def test_contrast_ignores_each_lights_gain(height, width, gain):
    planes = rng().integers(8000, 16_000, (5, height, width), np.uint16)
    scaled = planes.copy()
    scaled[2] = scaled[2] * gain
    assert abs(contrast.extremes(planes).astype(int) - contrast.extremes(scaled)).max() <= 1
