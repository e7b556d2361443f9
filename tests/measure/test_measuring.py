from dataclasses import replace

import cv2
import numpy as np
import pytest

from rig.analysis.inputs import open_input
from rig.analysis.pipeline import trace_only
from rig.measure.cracks import measure_cracks
from rig.measure.gauge import gauge
from rig.simulator import features
from rig.simulator.scene import Mark
from tests.helpers import crack, cracked, grainy, rng, stack_of, true_line


def measured(scene):
    return measure_cracks(stack_of(scene), [true_line(each) for each in (*scene.cracks, *scene.marks)])


@pytest.mark.parametrize("width_mm", [0.07, 0.15, 0.3, 0.6, 2.5])
@pytest.mark.parametrize("depth_in_widths", [300, 1], ids=["open", "dusty"])
def test_width_is_within_its_stated_uncertainty(width_mm, depth_in_widths):
    (found,) = measured(cracked(crack(width_mm, heading=0.7, depth_mm=depth_in_widths * width_mm)))
    assert abs(found.width_mm - width_mm) <= found.width_uncertainty_mm < 0.03 + 0.25 * width_mm
    assert found.relief


def test_the_widest_place_is_found_and_a_bughole_is_not_taken_for_it():
    even = crack(0.3, heading=0)
    swollen = replace(even, widths_mm=0.3 + 0.3 * np.exp(-(((even.points_mm[:, 0] - 15) / 8) ** 4)))
    hole = features.hole(rng(), tuple(even.points_mm[230]), 1.5)
    (found,) = measured(cracked(swollen, shapes=(hole,)))
    assert found.width_mm == pytest.approx(0.3, abs=0.03)
    assert found.max_width_mm == pytest.approx(0.6, abs=0.05)
    assert found.max_width_at[0] == pytest.approx(320 + 15 / 0.105, abs=70)


def test_direction_and_leaving_the_frame():
    one, other = (crack(0.3, heading=-0.5, middle=(0, y), length_mm=length) for y, length in ((-5, 120), (5, 30)))
    long, short = measured(cracked(one, other))
    assert long.direction_deg == pytest.approx(np.degrees(0.5), abs=12)
    assert (long.leaves_frame, short.leaves_frame) == (True, False)


def test_pencil_is_flat():
    (found,) = measured(cracked(marks=(Mark("pencil", crack(1).points_mm, 0.5, (0.3, 0.3, 0.3)),)))
    assert found.relief is False


def test_a_fin_is_no_crack():
    stack = stack_of(cracked(shapes=(features.fin(rng(), (0, 0), 0, 120),)))
    assert measure_cracks(stack, [np.array([(0, 223.5), (639, 223.5)])]) == []


@pytest.mark.parametrize("angle_deg", [0, 45, 90])
def test_field_report_28_width_comes_from_the_image_with_its_unit(tmp_path, angle_deg):
    y, x = np.mgrid[:300, :300] - 149.5
    away = abs(y * np.cos(np.radians(angle_deg)) - x * np.sin(np.radians(angle_deg)))
    light = (grainy(300, 300) / 255) ** 2.2 * (1 - 0.97 * (2.5 - away).clip(0, 1))
    cv2.imwrite(tmp_path / "line.png", (255 * light ** (1 / 2.2)).round().astype(np.uint8))
    scaled, bare = open_input(tmp_path / "line.png", 0.05), open_input(tmp_path / "line.png")
    for reading in (gauge(scaled, (155, 142)), *trace_only(scaled).cracks):
        assert reading.width_mm == pytest.approx(0.2, abs=0.03)
    (found,) = trace_only(bare).cracks
    assert found.width_px == pytest.approx(4, abs=0.6)
    assert {value for name, value in found if name.endswith("_mm")} == {None}


def test_the_gauge_reads_the_nearer_crack_and_nothing_on_sound_concrete():
    scene = cracked(crack(0.2, heading=0, middle=(0, -3)), crack(0.5, heading=0, middle=(0, 3)))
    stack = stack_of(scene)
    assert gauge(stack, (320, 190)).width_mm == pytest.approx(0.2, abs=0.04)
    assert gauge(stack, (320, 258)).width_mm == pytest.approx(0.5, abs=0.05)
    assert gauge(stack, (320, 380)).width_px is None
