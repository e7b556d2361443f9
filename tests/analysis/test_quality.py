"""The gate: what it mends, what it refuses, and the cause that it names."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from rig.analysis.coverage import coverage_of
from rig.analysis.inputs import open_input
from rig.analysis.quality import vetted
from rig.core.lights import Light
from rig.imaging.contrast import shrink
from rig.simulator.bench import Bench
from rig.simulator.rehearsal import rehearse, true_calibration
from rig.simulator.trial import trial
from tests.helpers import bench_for, crack, cracked, stack_of

SCENE = cracked(crack(0.4))
SMALL = 384, 256
WHOLE_FIELD = {"size": (480, 320), "focal_px": 3333.3 * 480 / 5472}


def changed(stack, change, lights=range(5)):
    planes = stack.planes.astype(np.float32)
    for light in lights:
        planes[light] = change(planes[light])
    return vetted(replace(stack, planes=planes.clip(0, 65535).astype(np.uint16)))


def difference(one, other, cell_px=8):
    """The most by which the light of two stacks differs, over all but a hundredth of any frame."""
    ratios = np.array([shrink(a, cell_px) / shrink(b, cell_px) for a, b in zip(one.planes, other.planes, strict=True)])
    return np.percentile(abs(ratios / np.median(ratios) - 1), 99, axis=(1, 2)).max()


def with_fall_off(stack):
    """As a camera with no flat field would have it."""
    light = stack.viewpoint.irradiance(np.indices(stack.planes.shape[1:])[::-1].transpose(1, 2, 0))
    return replace(stack, planes=(stack.planes * np.r_[light, [light.mean(axis=0)]]).astype(np.uint16))


@pytest.fixture(scope="module")
def whole_field():
    return stack_of(SCENE, **WHOLE_FIELD)


@pytest.mark.parametrize(
    ("change", "lights", "advice"),
    [
        (lambda plane: plane * 9, [2], "clipped"),
        (lambda plane: np.roll(plane, 150, axis=1), [3], "the rig slid"),
        (lambda plane: np.roll(plane, 150, axis=1), [0, 1], "the rig slid"),
        (lambda plane: cv2.blur(plane, (17, 1)), [1], "Frame D is smeared"),
    ],
)
def test_a_frame_that_cannot_be_measured_is_refused_with_its_cause(one_crack, change, lights, advice):
    stack = changed(one_crack, change, lights)
    assert advice in stack.fault
    assert coverage_of(stack).share == 0


def test_one_photo_given_five_times_is_no_stack(one_crack):
    assert "same picture" in changed(one_crack, lambda plane: one_crack.planes[4]).fault


def test_a_dead_arm_is_named():
    calibration = true_calibration(bench_for(SCENE, SMALL).profile)
    assert "Frame L is dark" in rehearse(bench_for(SCENE, SMALL, arm_strengths=(1, 1, 0, 1)), calibration).fault


def test_daylight_is_subtracted_until_it_drowns_the_lamps():
    assert difference(stack_of(SCENE, SMALL, daylight=0.5), stack_of(SCENE, SMALL)) < 0.02
    assert "drowns" in stack_of(SCENE, SMALL, daylight=3).fault


@pytest.mark.parametrize("kind", ["matt paint", "gloss paint", "mica", "sealed", "wet", "wire", "gaping crack"])
def test_paint_glints_and_gaps_are_let_in_whole(kind):
    stack = trial(kind, seed=11, size_px=SMALL).stack
    assert (stack.fault, stack.notes) == (None, ())
    assert coverage_of(stack).share > 0.97


@pytest.mark.parametrize("as_imported", [lambda stack: stack, with_fall_off], ids=["flat-fielded", "as taken"])
def test_frames_that_differ_only_in_gain_pass(whole_field, as_imported):
    stack = changed(as_imported(whole_field), lambda plane: plane * 0.6, [0, 4])
    assert (stack.fault, stack.notes, stack.blind_spots) == (None, (), ())


def test_arms_that_have_faded_since_calibration_are_no_fault():
    calibration = true_calibration(bench_for(SCENE, **WHOLE_FIELD).profile)
    stack = rehearse(bench_for(SCENE, **WHOLE_FIELD, arm_strengths=(0.5, 0.5, 0.5, 1)), calibration)
    assert (stack.fault, stack.notes, coverage_of(stack).share) == (None, (), 1)


def test_the_bands_of_pulsed_lamps_are_evened_out(whole_field):
    stack = stack_of(SCENE, **WHOLE_FIELD, flicker=0.15, flicker_rows=53)
    assert ["flicker" in note for note in stack.notes] == [True]
    assert difference(stack, whole_field) < 0.05
    assert coverage_of(stack).share == 1


def test_level_grooves_are_not_taken_for_flicker(one_crack):
    slopes = 0.2 * np.sin(np.arange(one_crack.height_px) / 6)[:, None]
    shading = 1 + np.array([0, 1, 0, -1, 0])[:, None, None] * slopes
    assert vetted(replace(one_crack, planes=(one_crack.planes * shading).astype(np.uint16))).notes == ()


def test_a_wrong_black_level_is_measured_and_allowed_for(whole_field):
    stack = stack_of(SCENE, **WHOLE_FIELD, black_level=200)
    (note,) = stack.notes
    assert int(note.split("about ")[1][:3]) == pytest.approx(200, abs=5)
    assert difference(stack, whole_field) < 0.02


def sunbeam(plane):
    return plane * np.where(np.arange(plane.shape[1]) > 440, 1.5, 1)


def test_stray_light_in_frame_a_alone_is_mended(one_crack):
    stack = changed(one_crack, sunbeam, [4])
    assert "rebuilt" in stack.notes[0]
    assert difference(stack, one_crack) < 0.02


def test_stray_light_in_a_lamps_frame_spoils_only_where_it_falls(one_crack):
    coverage = coverage_of(changed(one_crack, sunbeam, [0]))
    assert "light changed" in coverage.blind_spots[0].reason
    assert coverage.share == pytest.approx(440 / 640, abs=0.03)


def test_arms_that_are_plugged_in_each_others_place_are_allowed_for(whole_field):
    class Crossed(Bench):
        def turn_on(self, arms, *settings):
            super().turn_on([{Light.U: Light.D, Light.D: Light.U}.get(arm, arm) for arm in arms], *settings)

    stack = rehearse(Crossed(bench_for(SCENE, **WHOLE_FIELD).profile, SCENE))
    assert "frame U was lit from side D" in stack.notes[0]
    assert difference(stack, whole_field) < 0.02


@pytest.mark.parametrize("order", [(0, 3, 2, 1), (1, 2, 3, 0), (2, 3, 0, 1), (1, 0, 2, 3)], ids=str)
def test_misnamed_frames_are_put_in_order_by_where_their_light_falls(one_crack, order):
    taken = with_fall_off(one_crack)
    stack = vetted(replace(taken, planes=taken.planes[[*order, 4]]))
    assert "misnamed" in stack.notes[0]
    assert np.array_equal(stack.planes, taken.planes)


def test_swapped_frames_with_no_fall_off_are_named_by_their_shading(one_crack):
    assert "swapped" in vetted(replace(one_crack, planes=one_crack.planes[[0, 3, 2, 1, 4]])).fault


@given(st.integers(16, 150), st.integers(16, 150), st.sampled_from([1, 5]), st.sampled_from([0, 9000, 65535]))
def test_any_small_frame_with_a_blank_part_is_refused_or_accounted_for(one_crack, height, width, lights, level):
    planes = one_crack.planes[:lights, :height, :width].copy()
    planes[:, : 2 * height // 3] = level
    with np.errstate(divide="raise", invalid="raise"):
        stack = vetted(replace(one_crack, planes=planes))
        coverage = coverage_of(stack)
    blind = sum(spot.share for spot in coverage.blind_spots)
    assert stack.fault or coverage.share + blind == pytest.approx(1, abs=0.001)


def tagged(stack, folder, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    for index, name in enumerate("RDLUA"):
        Image.fromarray(stack.colour(index)).save(folder / f"{name}.png", exif=exif, compress_level=0)
    return open_input(folder)


def test_lamps_turn_with_frames_that_are_tagged_as_turned(one_crack, tmp_path):
    stack = tagged(one_crack, tmp_path, 6)  # Clockwise, which brings lamp U to the right.
    assert "frame U was lit from side R" in stack.notes[0]
    assert difference(stack, replace(stack, planes=np.rot90(one_crack.planes[[3, 0, 1, 2, 4]], -1, (1, 2)))) < 0.02


def test_a_tag_that_may_have_turned_the_relief_inside_out_is_named(one_crack, tmp_path):
    assert "upside down" in tagged(one_crack, tmp_path, 3).notes[0]
