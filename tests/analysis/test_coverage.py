from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rig.analysis.coverage import coverage_of
from rig.analysis.inputs import open_input
from rig.core.scale import GivenScale
from rig.imaging.grid import Grid
from rig.simulator.scene import Finish, Scene
from rig.simulator.trial import Viewfinder, trial
from tests.helpers import crack, cracked, grainy, rng, stack_of

SMALL = 384, 256
MIDDLE = np.array([(192.0, 128.0)])


def coverage_of_photo(pixels, folder):
    cv2.imwrite(str(folder / "photo.png"), pixels)
    return coverage_of(open_input(folder / "photo.png", GivenScale(mm_per_px=0.2)))


def test_blur_is_measured_and_raises_the_detection_limit():
    blurs_px = 0.55, 1.5, 2.3
    found = [coverage_of(trial(size_px=SMALL, blur_px=blur_px).stack) for blur_px in blurs_px]
    assert [coverage.share for coverage in found] == [1, 1, 1]
    with_demosaicing = np.hypot(blurs_px, 0.8)
    assert [coverage.blur_px_at(MIDDLE)[0] for coverage in found] == pytest.approx(with_demosaicing, rel=0.25)
    assert 0.04 < found[0].detection_limit_mm < found[1].detection_limit_mm < found[2].detection_limit_mm < 0.3


@pytest.mark.parametrize("blur_px", [3.5, 9])
def test_heavy_blur_leaves_nothing_to_judge_in_a_stack_or_a_photo(blur_px):
    stack = stack_of(cracked(crack(0.4)), SMALL, blur_px=blur_px)
    for coverage in coverage_of(stack), coverage_of(replace(stack, planes=stack.planes[4:])):
        assert coverage.share < 0.5
        assert "blurred" in coverage.blind_spots[0].reason


def test_a_photo_that_was_smoothed_until_nothing_shows_is_not_taken_for_paint(tmp_path):
    assert coverage_of_photo(cv2.GaussianBlur(grainy(256, 256), (0, 0), 9), tmp_path).share < 0.1
    faint_noise = rng().normal(180, 1.2, (256, 256)).round().astype(np.uint8)
    assert coverage_of_photo(faint_noise, tmp_path).share == 1


def test_the_sharp_part_of_a_partly_blurred_frame_is_judged():
    coverage = coverage_of(trial(size_px=(768, 256), side_blur_px=(9, 0)).stack)
    assert coverage.usable_at(np.array([(100, 128), (700, 128)])).tolist() == [True, False]
    assert 0.2 < coverage.share < 0.8
    assert coverage.blind_spots[0].share == pytest.approx(1 - coverage.share, abs=0.001)


def test_a_surface_with_no_grain_is_judged_and_its_blur_is_unknown():
    coverage = coverage_of(stack_of(Scene(Finish(mottle=0, grain=0, specks=0, roughness=0)), SMALL))
    assert coverage.share == 1
    assert np.isnan(coverage.blur_px_at(MIDDLE)).all()


def test_a_rough_finish_hides_wider_cracks_than_a_smooth_one():
    finishes = Finish(grain=0.15, roughness=0.2), Finish(grain=0.02, specks=0.1, roughness=0.03)
    rough, smooth = (coverage_of(stack_of(Scene(finish), SMALL)) for finish in finishes)
    assert rough.detection_limit_mm > 1.5 * smooth.detection_limit_mm


@pytest.mark.parametrize("matt_deg", [0, 20])
def test_only_the_face_of_a_column_is_covered(matt_deg):
    coverage = coverage_of(stack_of(cracked(), (480, 320), focal_px=292, column_radius_mm=300, matt_deg=matt_deg))
    assert coverage.share == pytest.approx(0.53, abs=0.05)
    assert "turns away" in coverage.blind_spots[0].reason
    assert coverage.usable_at(np.array([(20, 160), (240, 160), (460, 160)])).tolist() == [False, True, False]


def test_the_shadows_of_a_deep_spall_are_no_blind_spot():
    assert coverage_of(trial("steep spall", seed=2, size_px=SMALL, place=(1, 1), mm_per_px=0.3).stack).share > 0.97


def test_what_clipped_on_the_sensor_is_blind_though_the_flat_field_dims_it():
    white_beyond = Finish(colour=(0.1, 0.1, 0.1), printed=lambda u, v: np.where(u > 100, 8, 1).astype(np.float32))
    stack = Viewfinder((480, 320), mm_per_px=1.2).photograph(Scene(white_beyond), exposure=4).stack
    assert "clipped" in stack.blind_spots[0].reason
    assert coverage_of(stack).usable_at(np.array([(100, 160), (340, 100)])).tolist() == [True, False]


@pytest.mark.parametrize(("level", "cause"), [(255, "clipped"), (2, "Too little light")])
def test_the_burnt_out_or_black_part_of_a_photo_is_blind(tmp_path, level, cause):
    photo = grainy(256, 384)
    photo[:, 256:] = level
    coverage = coverage_of_photo(photo, tmp_path)
    assert coverage.share == pytest.approx(2 / 3, abs=0.02)
    assert cause in coverage.blind_spots[0].reason


def test_a_black_crack_across_a_photo_is_no_blind_spot(tmp_path):
    photo = grainy(256, 384)
    photo[:, 160:220] = rng().integers(0, 4, (256, 60))
    assert coverage_of_photo(photo, tmp_path).share == 1


def test_a_sandy_wall_is_not_taken_for_noise(tmp_path):
    mottling = cv2.resize(rng().normal(0, 4, (5, 5)), (400, 400), interpolation=cv2.INTER_CUBIC)
    sandy = (rng(1).normal(150, 12, (400, 400)) + mottling).round().astype(np.uint8)
    assert coverage_of_photo(sandy, tmp_path).share == 1


def test_noise_alone_shows_no_surface_in_a_stack_or_a_photo():
    stack = stack_of(cracked(), SMALL)
    noise = rng().normal(20000, 2500, stack.planes.shape).astype(np.uint16)
    for planes in noise, noise[4:]:
        coverage = coverage_of(replace(stack, planes=planes))
        assert coverage.share == 0
        assert "only noise" in coverage.blind_spots[0].reason


def test_a_black_border_is_blind_however_narrow():
    stack = stack_of(cracked(), SMALL)
    bordered = stack.planes.copy()
    bordered[:, :16] = bordered[:, -16:] = 0
    for planes in bordered, bordered[4:]:
        coverage = coverage_of(replace(stack, planes=planes))
        assert coverage.share == 7 / 8
        assert "black border" in coverage.blind_spots[0].reason


def test_what_is_transparent_was_not_seen(tmp_path):
    photo = cv2.cvtColor(grainy(256, 384), cv2.COLOR_GRAY2BGRA)
    photo[:128, :192, 3] = 0
    coverage = coverage_of_photo(photo, tmp_path)
    assert coverage.share == 0.75
    assert "transparent" in coverage.blind_spots[0].reason
    assert sorted(coverage.blind_spots[0].outlines[0]) == [(-0.5, -0.5), (-0.5, 127.5), (191.5, -0.5), (191.5, 127.5)]


def test_a_sliver_shows_nothing(tmp_path):
    coverage = coverage_of_photo(grainy(400, 16), tmp_path)
    assert (coverage.share, coverage.detection_limit_mm) == (0, None)
    assert "Too little surface" in coverage.blind_spots[0].reason


@given(arrays(bool, (5, 7)), st.integers(0, 7), st.integers(0, 7))
def test_a_blind_spots_outlines_give_back_its_cells(blocks, spare_rows, spare_columns):
    cells = np.kron(blocks, np.ones((3, 3), bool))
    cells[3:12, 3:12], cells[6:9, 6:9] = True, False  # A ring, as when only the middle is sharp.
    grid = Grid(15 * 8 + spare_rows, 21 * 8 + spare_columns)
    (spot,) = grid.blind_spots("", cells)
    assert np.array_equal(grid.cells_in(spot), cells)
