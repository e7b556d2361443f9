from dataclasses import replace

import cv2
import numpy as np
import pytest

from rig.analysis.inputs import open_input
from rig.analysis.pipeline import trace_only
from rig.core.observations import LookAlike
from rig.core.scale import GivenScale
from rig.measure.sections import Sections
from rig.measure.width import width_of
from rig.simulator import features
from rig.simulator.scene import Mark, Scene
from rig.simulator.trial import Viewfinder
from tests.helpers import crack, cracked, explained, grainy, rng, stack_of, true_line

SMALL = 448, 320


def measured(scene, **simulation):
    lines = [true_line(each, SMALL) for each in (*scene.cracks, *scene.marks)]
    return explained(stack_of(scene, SMALL, **simulation), lines)


def in_window(place, width_mm, heading=0.5, **slot):
    window = Viewfinder(SMALL, place)
    site = window.site(seed=0)
    truth = replace(features.crack(site.random, site.middle_mm, heading, 100, width_mm), **slot)
    shown = window.photograph(Scene().plus(truth))
    (found,) = explained(shown.stack, [max((each.points for each in shown.cracks), key=len)])
    return found, np.median(np.concatenate([each.widths_mm for each in shown.cracks]))


@pytest.mark.parametrize("width_mm", [0.07, 0.15, 0.3, 0.6, 2.5, 10])
@pytest.mark.parametrize("depth_in_widths", [300, 1], ids=["open", "dusty"])
def test_width_is_within_its_stated_uncertainty(width_mm, depth_in_widths):
    (found,) = measured(cracked(crack(width_mm, heading=0.3, depth_mm=depth_in_widths * width_mm)))
    assert abs(found.width_mm - width_mm) <= found.width_uncertainty_mm < 0.05 + 0.25 * width_mm
    assert abs(found.max_width_mm - width_mm) <= found.max_width_uncertainty_mm
    assert (found.relief, found.width_is_lower_bound) == (True, False)
    assert found.step_mm < 0.1


@pytest.mark.parametrize("place", [(0, 0), (1, 1), (-1, 0.5)], ids=str)
def test_a_steps_shadow_is_not_taken_for_width(place):
    found, width_mm = in_window(place, 0.3, step_mm=1.5)
    assert abs(found.width_mm - width_mm) <= found.width_uncertainty_mm < 0.35
    assert found.step_mm == pytest.approx(1.5, abs=0.3)


@pytest.mark.parametrize("lean", [-0.8, 0.8])
def test_a_lit_wall_does_not_narrow_a_leaning_crack(lean):
    found, width_mm = in_window((0, 0), 1.2, lean=lean)
    assert found.width_mm == pytest.approx(width_mm, rel=0.1)


@pytest.mark.parametrize("blur_px", [1.5, 2.5])
def test_blur_makes_a_hairline_neither_wide_nor_flat(blur_px):
    (found,) = measured(cracked(crack(0.1)), blur_px=blur_px)
    assert abs(found.width_mm - 0.1) <= found.width_uncertainty_mm < 0.2
    assert found.relief


def test_a_gap_with_one_lip_out_of_sight_is_a_lower_bound():
    truth = crack(12, heading=0, middle=(0, 15))
    (found,) = explained(stack_of(cracked(truth), SMALL), [np.array([(0, 290), (447, 290)])])
    assert found.width_is_lower_bound
    assert 4 < found.max_width_mm < 12 + found.max_width_uncertainty_mm


@pytest.mark.parametrize("widest_mm", [0.6, 2.5, 5])
def test_the_widest_place_is_found_and_a_bughole_is_not_taken_for_it(widest_mm):
    even = crack(0.3, heading=0)
    swollen = replace(even, widths_mm=0.3 + (widest_mm - 0.3) * np.exp(-(((even.points_mm[:, 0] - 15) / 9) ** 6)))
    scene = cracked(swollen, shapes=(features.hole(rng(), tuple(even.points_mm[230]), 1.5),))
    (found,) = explained(stack_of(scene), [true_line(swollen)])
    assert found.width_mm == pytest.approx(0.3, abs=0.04)
    assert found.max_width_mm == pytest.approx(widest_mm, rel=0.08)
    assert found.max_width_at[0] == pytest.approx(320 + 15 / 0.105, abs=80)


@pytest.mark.parametrize("count", [100, 1000, 10_000])
def test_the_widest_width_of_an_even_crack_does_not_grow_with_its_length(count):
    noise_px, each, widest_px = 0.2, np.ones(count), []
    for seed in range(20):
        widths_px = 3 + np.repeat(rng(seed).normal(0, noise_px, count // 16 + 1), 16)[:count]
        sections = Sections(each, each, widths_px, 2 * noise_px * each, each, each, each, each, 32 * each)
        widest_px.append(width_of(widths_px, sections, each > 0).widest.px)
    assert np.mean(widest_px) == pytest.approx(3, abs=noise_px / 2)  # The plain maximum is 1.3 to 3.2 times the noise.


def test_direction_and_leaving_the_frame():
    one, other = (crack(0.3, heading=-0.5, middle=(0, y), length_mm=length) for y, length in ((-5, 120), (5, 25)))
    long, short = measured(cracked(one, other))
    assert long.direction_deg == pytest.approx(np.degrees(0.5), abs=12)
    assert (long.leaves_frame, short.leaves_frame) == (True, False)


@pytest.mark.parametrize("width_mm", [0.35, 0.5, 0.8])
def test_pencil_is_flat(width_mm):
    (found,) = measured(cracked(marks=(Mark("pencil", crack(1).points_mm, width_mm, (0.3, 0.3, 0.3)),)))
    assert (found.relief, found.step_mm) == (False, None)


def test_a_fin_is_a_ridge():
    stack = stack_of(Scene().plus(features.fin(rng(), (0, 0), 0, 120)), SMALL)
    (found,) = explained(stack, [np.array([(0, 159.5), (447, 159.5)])])
    assert (type(found), found.kind) == (LookAlike, "ridge")


def ruled_photo(path, width_px, angle_deg=20):
    y, x = np.mgrid[:300, :300] - 149.5
    away = abs(y * np.cos(np.radians(angle_deg)) - x * np.sin(np.radians(angle_deg)))
    light = (grainy(300, 300) / 255) ** 2.2 * (1 - 0.93 * (width_px / 2 + 0.5 - away).clip(0, 1))
    cv2.imwrite(path, (255 * cv2.GaussianBlur(light, (0, 0), 0.5) ** (1 / 2.2)).round().astype(np.uint8))
    return path


@pytest.mark.parametrize(("width_px", "angle_deg"), [(4, 0), (4, 45), (4, 90), (8, 20), (12, 20)])
def test_a_resolved_crack_in_a_photo_reads_true_and_has_millimetres_only_with_a_scale(tmp_path, width_px, angle_deg):
    photo = ruled_photo(tmp_path / "line.png", width_px, angle_deg)
    (scaled,), (bare,) = (trace_only(open_input(photo, GivenScale(mm_per_px=scale))).cracks for scale in (0.05, None))
    assert scaled.width_mm == pytest.approx(0.05 * width_px, rel=0.15)
    assert bare.width_px == pytest.approx(width_px, rel=0.15)
    assert {value for name, value in bare if name.endswith("_mm")} == {None}
