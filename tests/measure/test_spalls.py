from dataclasses import replace

import cv2
import numpy as np
import pytest

from benchmarks.spalls import photographed as photographed_for_benchmark
from benchmarks.spalls import read
from rig.core.observations import LookAlike, MeasuredSpall, Unexplained
from rig.core.stance import Stance
from rig.measure.cells import Cells
from rig.measure.spalls import find_hollows
from rig.simulator import features
from rig.simulator.invent import specimen
from rig.simulator.kinds import SPALLS
from rig.simulator.plot import Plot
from rig.simulator.scene import Finish, Scene, Strip
from rig.simulator.sections import joined
from rig.simulator.trial import Viewfinder, trial
from tests.helpers import rng

SIZE = 192, 128


def window(*kinds, mm_per_px=0.7, **options):
    return trial(*kinds, size_px=SIZE, mm_per_px=mm_per_px, **options)


def photographed(*parts, mm_per_px=0.7, place=(0, 0), matt_deg=8, **simulation):
    scene = Scene(Finish(seed=1, matt_deg=matt_deg)).plus(*parts)
    return Viewfinder(SIZE, place, mm_per_px, **simulation).photograph(scene)


def spall(length_mm, width_mm, depth_mm, middle=(0, 0), **edge):
    outline = features.blob(rng(), (0, 0), width_mm / 2, 0.08) * (length_mm / width_mm, 1) + middle
    return features.broken_out(rng(), Plot(outline, px_per_mm=4), depth_mm, **edge)


def joint(middle, heading, length_mm=400):
    corners = np.array([(-6, 0), (-3, -6), (3, -6), (6, 0)], float)
    return Strip("joint", features.straight(middle, heading, length_mm), joined(corners), np.ones(5))


def assert_measured(scene, hollows=None):
    (truth,) = scene.spalls
    reading = read(truth, hollows or find_hollows(scene.stack), scene.stack)
    assert reading.iou > 0.85
    assert reading.holds
    assert reading.uncertainty < 0.35


@pytest.mark.parametrize("kind", [kind for kind in SPALLS if kind != "pop-out"])
def test_every_kind_of_spall_is_measured_in_a_corner(kind):
    assert_measured(window(kind, place=(1, -1), mm_per_px=0.5))


@pytest.mark.parametrize(("length_mm", "width_mm", "depth_mm", "mm_per_px"), [(140, 28, 8, 1), (16, 16, 5, 0.3)])
def test_a_slender_spall_is_no_joint_and_a_pop_out_no_bughole(length_mm, width_mm, depth_mm, mm_per_px):
    assert_measured(photographed(spall(length_mm, width_mm, depth_mm), mm_per_px=mm_per_px))


def test_area_volume_and_reach_are_true():
    shape = spall(60, 40, 9)
    scene = photographed(shape)
    (found,), (truth,) = find_hollows(scene.stack), scene.spalls
    assert found.area_mm2 == pytest.approx(truth.area_mm2, rel=0.05)
    assert found.volume_mm3 == pytest.approx(truth.volume_mm3, rel=0.1)
    reach_mm = np.linalg.norm(shape.outline_mm[:, None] - shape.outline_mm, axis=-1).max()
    assert found.across_mm == pytest.approx(reach_mm, abs=2)
    assert not found.leaves_frame
    assert not found.depth_is_lower_bound


def test_a_spall_that_fills_the_view_reads_the_same_in_frames_of_any_gain_that_were_never_flattened():
    scene = photographed(spall(430, 310, 35, edge_mm=8), mm_per_px=3)
    stack = scene.stack
    falloff = stack.viewpoint.irradiance(Cells.over(stack, 1).points_px)
    planes = stack.planes.copy()
    planes[:4] = planes[:4] * falloff * np.array([0.3, 0.22, 0.35, 0.27])[:, None, None]
    (flattened,), (raw,) = find_hollows(stack), find_hollows(replace(stack, planes=planes))
    assert flattened.depth_mm == pytest.approx(35, rel=0.1)
    assert raw.depth_mm == pytest.approx(flattened.depth_mm, rel=0.03)


def test_matte_concrete_does_not_read_shallow():
    smooth, matte = (find_hollows(photographed(spall(80, 80, 16), matt_deg=each).stack)[0] for each in (0, 22))
    assert matte.depth_mm == pytest.approx(smooth.depth_mm, rel=0.08)


def test_a_sheer_wall_is_measured_by_its_shadow():
    assert_measured(photographed(spall(60, 60, 12, edge_mm=0.05, ledge=0.95)))


def test_a_spall_on_a_column_is_measured_against_the_curve():
    scene = photographed(spall(70, 70, 12, (60, 0)), mm_per_px=2, column_radius_mm=400)
    viewpoint = scene.stack.viewpoint.model_copy(update={"stance": Stance(curvature_per_m=(2.5, 0, 0))})
    assert_measured(scene, find_hollows(replace(scene.stack, viewpoint=viewpoint)))


def test_the_depth_is_a_bound_if_the_floor_runs_out_of_the_frame():
    (found,) = find_hollows(photographed(spall(80, 80, 14, (78, 0))).stack)
    assert found.leaves_frame
    assert found.depth_is_lower_bound


def test_the_depth_is_a_bound_if_the_spall_is_clipped_to_white():
    stack = photographed(spall(60, 40, 9)).stack
    planes = (stack.planes * (58000 / np.median(stack.planes))).clip(max=65535).astype(np.uint16)
    (found,) = find_hollows(replace(stack, planes=planes))
    assert found.depth_is_lower_bound


def test_a_spall_on_a_joint_is_told_from_it():
    scene = photographed(joint((0, 0), 0), spall(50, 50, 10), mm_per_px=1)
    hollows = find_hollows(scene.stack)
    assert [getattr(each, "kind", "spall") for each in hollows] == ["spall", "joint", "joint"]
    assert_measured(scene, hollows)


def test_a_panel_between_joints_is_no_spall():
    sides = [joint((0, 35), 0), joint((0, -35), 0), joint((50, 0), np.pi / 2), joint((-50, 0), np.pi / 2)]
    hollows = find_hollows(photographed(*sides, mm_per_px=1).stack)
    assert hollows
    assert not any(isinstance(each, MeasuredSpall) for each in hollows)


def test_a_tie_hole_is_kept_as_a_look_alike():
    (found,) = find_hollows(window("tie hole", mm_per_px=0.5).stack)
    assert isinstance(found, LookAlike)
    assert (found.kind, "round" in found.reason) == ("hole", True)


def test_a_tie_hole_in_a_sandy_finish_is_no_spall():
    (found,) = find_hollows(trial("sandy", "tie hole", seed=9683, size_px=(256, 192), mm_per_px=0.21).stack)
    assert isinstance(found, LookAlike)


@pytest.mark.parametrize("seed", [500, 504, 507])
def test_a_small_broken_cone_is_a_pop_out(seed):
    (found,) = find_hollows(trial("pop-out", seed=seed, size_px=(192, 134), mm_per_px=0.35).stack)
    assert isinstance(found, MeasuredSpall)


@pytest.mark.parametrize("seed", range(4))
def test_a_bughole_of_that_size_raises_nothing(seed):
    scene = photographed(features.hole(np.random.default_rng(seed), (0, 0), 6), mm_per_px=0.35)
    assert all(isinstance(each, LookAlike) for each in find_hollows(scene.stack))


def test_a_survey_that_saw_nothing_is_unexplained():
    scene = trial("sandy", "groove", "exposed rebar", seed=4789, place=(0, -1), size_px=(256, 192), mm_per_px=0.21)
    assert any(isinstance(each, Unexplained) for each in find_hollows(scene.stack))


@pytest.mark.parametrize("seed", [7019, 7006], ids=["sealed", "wavy"])
def test_shallow_scaling_is_raised_where_gloss_or_waves_hide_its_shape(seed):
    scene = photographed_for_benchmark("scaling", seed)
    assert read(scene.spalls[0], find_hollows(scene.stack), scene.stack).flagged


@pytest.mark.parametrize("size_mm", [(30, 26, 8), (120, 84, 12)])
def test_a_spall_in_frames_that_are_upside_down_is_unexplained(size_mm):
    stack = photographed(spall(*size_mm)).stack
    (found,) = find_hollows(replace(stack, planes=stack.planes[:, ::-1, ::-1].copy()))
    assert isinstance(found, Unexplained)
    assert "upside down" in found.reason


@pytest.mark.parametrize("kind", ["fin", "grout runs", "patch"])
def test_what_the_works_left_proud_gives_nothing(kind):
    assert find_hollows(window(kind).stack) == []


def test_a_gaping_crack_is_a_gap_and_never_a_joint():
    (found,) = find_hollows(window("gaping crack", crack_width_mm=12).stack)
    assert isinstance(found, Unexplained)
    assert found.kind == "gap"


def test_the_low_side_of_a_tall_step_is_no_spall():
    viewfinder = Viewfinder(SIZE, (-0.5, 0.5), 0.7)
    scene = specimen(viewfinder.site([0, *b"stepped crack"]), "stepped crack")
    for step_mm in (-6, 6):
        stepped = replace(scene, cracks=(replace(scene.cracks[0], step_mm=step_mm),))
        assert not any(isinstance(each, MeasuredSpall) for each in find_hollows(viewfinder.photograph(stepped).stack))


def test_a_hole_that_no_lamp_reaches_is_unexplained():
    stack = window("plain").stack
    rim = (features.blob(rng(), (0, 0), 22, 0.15) + np.array(SIZE) / 2).astype(np.int32)
    for plane in stack.planes:
        cv2.fillPoly(plane, [rim], (300,))
    (found,) = find_hollows(stack)
    assert isinstance(found, Unexplained)
    assert found.kind == "hollow"


@pytest.mark.parametrize(
    "kind", ["broomed", "tined", "pebbled", "board-marked", "bush-hammered", "gloss paint", "stain", "stepped crack"]
)
def test_what_is_not_hollow_gives_nothing(kind):
    assert find_hollows(window(kind, place=(-0.5, 0.5)).stack) == []


def test_frames_of_any_size_scale_and_content_give_finite_results():
    plain, random = window("plain").stack, rng()
    for _ in range(25):
        width, height = random.integers(16, 90, 2).tolist()
        blotches = random.choice([0, 1, 900, 20000, 65535], (5, *random.integers(1, 12, 2))).astype(np.uint16)
        planes = np.stack([cv2.resize(each, (width, height), interpolation=random.integers(2)) for each in blotches])
        viewpoint = plain.viewpoint.model_copy(update={"mm_per_px": float(random.choice([0.001, 0.3, 1, 4, 20]))})
        for hollow in find_hollows(replace(plain, planes=planes, viewpoint=viewpoint)):
            if isinstance(hollow, MeasuredSpall):
                assert np.isfinite([hollow.depth_mm, hollow.depth_uncertainty_mm, hollow.volume_mm3]).all()
