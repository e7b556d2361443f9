import re

import pytest

from rig.core import polylines
from rig.simulator.trial import trial
from tests.helpers import bench_for, crack, cracked, explained, stack_of

WHOLE_FIELD = {"size": (912, 608), "focal_px": 3333.3 / 6}
COARSE = {"size": (460, 306), "focal_px": 280}
STILL = (0, 0, 0)


@pytest.mark.parametrize(
    "stance", [{"distance_mm": 385}, {"distance_mm": 315}, {"tilt_deg": (0, 10)}, {"column_radius_mm": 300}], ids=str
)
def test_a_surface_that_is_not_where_the_feet_put_it_is_allowed_for(stance):
    truth = crack(4, heading=1.4, middle=(110, 0), length_mm=200)
    stack = stack_of(cracked(truth), **WHOLE_FIELD, **stance)
    (found,) = explained(stack, [bench_for(None, **WHOLE_FIELD, **stance).view.project(truth.points_mm)])
    assert "allowed for" in stack.notes[0]
    assert stack.fault is None
    assert found.width_mm == pytest.approx(4, abs=min(0.3, found.width_uncertainty_mm))
    assert found.length_mm == pytest.approx(polylines.length(truth.points_mm), rel=0.025)


@pytest.mark.parametrize("matt_deg", [0, 12, 20])
def test_on_its_feet_nothing_is_said_however_rough_the_surface(matt_deg):
    stack = stack_of(cracked(), **COARSE, matt_deg=matt_deg)
    assert (stack.notes, stack.scale_uncertainty, stack.mm_per_px) == ((), 0.01, pytest.approx(1.25))


@pytest.mark.parametrize("kind", ["gloss paint", "wavy", "vast spall"])
def test_a_finish_or_a_spall_is_not_taken_for_a_stance(kind):
    stack = trial(kind, seed=7, size_px=(460, 306), mm_per_px=1.25).stack
    assert (stack.notes, stack.mm_per_px) == ((), pytest.approx(1.25))


@pytest.mark.parametrize(("tilt_deg", "mm_per_px"), [(0, pytest.approx(0.6)), (12, None)])
def test_the_concrete_around_a_spall_that_fills_the_frame_says_whether_the_rig_is_on_its_feet(tilt_deg, mm_per_px):
    window = {"place": (0, 1), "size_px": (256, 192), "mm_per_px": 0.6}
    scene = trial("damp", "pencil", "vast spall", seed=1494, tilt_deg=(0, tilt_deg), **window)
    assert scene.stack.mm_per_px == mm_per_px


def test_a_rough_surface_that_is_too_far_is_still_found_to_be():
    stack = stack_of(cracked(), **COARSE, matt_deg=20, distance_mm=385)
    assert stack.viewpoint.distance_mm == pytest.approx(385, rel=0.015)


def test_a_sagging_arm_is_named_and_does_not_spoil_the_scale():
    stack = stack_of(cracked(), **COARSE, lamp_offsets_mm=(STILL, STILL, (0, 0, -20), STILL))
    assert re.match("Arm L has moved by about (19|20|21) mm", stack.notes[0])
    assert stack.mm_per_px == pytest.approx(1.25, rel=0.005)


@pytest.mark.parametrize("offset_mm", [(50, 0, 0), (0, 50, 0)], ids=str)
def test_an_arm_that_was_knocked_aside_is_not_taken_for_a_tilt(offset_mm):
    stack = stack_of(cracked(), (336, 224), focal_px=833, lamp_offsets_mm=(offset_mm, STILL, STILL, STILL))
    assert [note.partition(" by")[0] for note in stack.notes] == ["Arm R has moved"]
    assert stack.mm_per_px == pytest.approx(0.42, rel=0.005)


def test_light_that_fits_no_surface_withholds_millimetres():
    stack = stack_of(cracked(), **COARSE, lamp_offsets_mm=((0, 40, 0), (0, 0, 50), (0, 40, 0), (30, 0, 0)))
    assert stack.mm_per_px is None
    assert "no millimetres" in stack.notes[0]
