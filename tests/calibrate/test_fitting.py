"""The sensor and the lens's blur as they are measured, and what the analysis makes of them."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.calibrating import WIDTH_TARGET_MM, photographed, width_errors_mm
from rig.analysis.coverage import coverage_of
from rig.analysis.inputs import open_input
from rig.calibrate.blur import blur_map, edge_blurs
from rig.calibrate.board import Board, find_corners
from rig.calibrate.live_rig import LiveRig
from rig.calibrate.sensor import measure_sensor
from rig.capture.sequence import take
from rig.core.acuity import LensBlur
from rig.core.errors import InputError
from rig.core.profile import load_calibration, load_profile
from rig.core.targets import Checkerboard
from rig.imaging.contrast import shrink
from rig.imaging.tiff import StackNotes, write_stack
from rig.simulator.bench import Bench, electrons_per_count
from rig.simulator.rehearsal import rehearse, true_calibration
from rig.simulator.scene import Finish, Scene
from rig.simulator.targets import lay
from tests.helpers import bench_for, crack, cracked, explained, true_line

PLAIN = Scene(Finish(mottle=0, grain=0, specks=0, roughness=0))
WHOLE_FIELD = {"size": (384, 256), "focal_px": 234}


def with_gain(bench, gain_db):
    camera = bench.profile.camera.model_copy(update={"gain_db": gain_db})
    return Bench(bench.profile.model_copy(update={"camera": camera}), bench.scene())


def knowing(bench, **measured):
    return true_calibration(bench.profile).model_copy(update=measured)


def blur_of(bench, *places):
    calibration, board, edges = knowing(bench), Board(square_mm=4), []
    for place in places:
        lay(bench, Checkerboard((board.columns, board.rows), board.square_mm, place))
        grey = LiveRig(bench, bench, bench.profile, calibration, None).look()
        edges += edge_blurs(grey, find_corners(grey, board), board, calibration.lens)
    return blur_map(edges, calibration.lens)


@pytest.mark.parametrize(("gain_db", "black_level", "flicker"), [(0, 200, 0), (12, 200, 0.15), (0, 0, 0)])
def test_the_sensor_is_measured_on_any_surface(gain_db, black_level, flicker):
    faults = {"black_level": black_level, "flicker": flicker, "pixel_scatter": 0.02, "read_noise_e": 5}
    bench = with_gain(bench_for(cracked(), **WHOLE_FIELD, **faults), gain_db)
    level, noise = measure_sensor(bench.profile, 100_000, lambda shot: take(bench, bench, shot))
    assert level == black_level
    assert noise.electrons_per_count == pytest.approx(electrons_per_count(bench.profile), rel=0.05)
    assert noise.read_noise_e == pytest.approx(5, rel=0.1)


def test_a_check_reads_by_the_stored_scale_where_a_scan_would_correct_it():
    bench = bench_for(PLAIN, (192, 128), focal_px=117, distance_mm=400)
    rig = LiveRig(bench, bench, bench.profile, knowing(bench), None)
    assert rehearse(bench).viewpoint.distance_mm > 380
    assert rig.scan().viewpoint == rig.calibration.viewpoint()


def test_frames_that_never_differ_are_refused():
    bench = bench_for(PLAIN, (64, 64))
    frames = {}
    with pytest.raises(InputError, match="noise"):
        measure_sensor(bench.profile, 100_000, lambda shot: frames.setdefault(shot, take(bench, bench, shot)))


def test_the_noise_follows_the_profiles_gain():
    profile = load_profile("simulated")
    louder = profile.model_copy(update={"camera": profile.camera.model_copy(update={"gain_db": 12})})
    assert load_calibration(louder).noise.electrons_per_count == pytest.approx(electrons_per_count(louder), rel=0.02)


def test_a_measured_black_level_stands_above_the_profiles():
    bench = bench_for(PLAIN, (128, 128), black_level=300)
    stack = rehearse(bench, knowing(bench, black_level=300))
    assert stack.notes == ()
    assert stack.planes[4].mean() == pytest.approx(stack.planes[:4].mean(), rel=0.01)


@pytest.mark.parametrize("gain_db", [0, 18])
def test_the_foretold_noise_is_that_of_the_frames_in_the_middle_and_at_the_side(gain_db):
    bench = with_gain(bench_for(PLAIN, **WHOLE_FIELD, daylight=0.1), gain_db)
    one, other = rehearse(bench), rehearse(bench)
    cells = np.stack([shrink(plane, 8) for plane in np.log(one.planes[:4] / other.planes[:4], dtype=np.float32)])
    cells -= cells.mean(axis=(1, 2), keepdims=True)  # Each was metered anew.
    places_px = np.indices(cells.shape[1:])[::-1].transpose(1, 2, 0) * 8 + 3.5
    foretold = one.acuity.noise_at(places_px, one.planes[:4].mean(axis=(1, 2), keepdims=True))
    for part in np.s_[8:24, 16:32], np.s_[:, :6]:
        assert (cells**2).mean(axis=0)[part].mean() * 64 / 2 == pytest.approx(foretold[part].mean(), rel=0.25)


def test_noise_raises_the_detection_limit_and_the_widths_uncertainty():
    line = crack(0.15, length_mm=30)
    stack = rehearse(with_gain(bench_for(cracked(line), (256, 256)), 27))
    louder = [each.model_copy(update={"floor_e2": 1000 * each.floor_e2}) for each in stack.acuity.noise]
    noisier = replace(stack, acuity=stack.acuity.model_copy(update={"noise": louder}))
    (quiet,), (loud,) = (explained(each, [true_line(line, (256, 256))]) for each in (stack, noisier))
    assert loud.width_uncertainty_mm > 1.5 * quiet.width_uncertainty_mm
    assert coverage_of(noisier).detection_limit_mm > 1.5 * coverage_of(stack).detection_limit_mm


def test_the_blur_is_mapped_out_to_the_corners():
    blur = blur_of(bench_for(None, (720, 480), blur_px=0.8, corner_blur_px=1, side_blur_px=(0.5, 0)), (-1, 1), (1, -1))
    core_px, developing_px = np.array(blur.core_px), 0.62
    assert core_px[[2, -1, 0], [3, 0, -1]] == pytest.approx(np.hypot([0.8, 1.8, 2.3], developing_px), rel=0.12)
    assert blur.halo < 0.02


def test_a_soft_lens_reads_true_widths_once_it_is_calibrated():
    bench = bench_for(None, (640, 448), blur_px=1.7, halo=0.09, pixel_scatter=0.007)
    calibration = knowing(bench, blur=blur_of(bench, (0, 0)))
    widths_mm = {-22: 0.2, -8: 0.3, 8: 0.45, 22: 0.7}
    scene = cracked(*(crack(width_mm, 1.5, (x, 0), 40, seed=x % 7) for x, width_mm in widths_mm.items()))
    shown = photographed(bench, calibration, scene)
    measured, unmeasured = (
        np.mean([abs(error.size) for error in width_errors_mm(each)])
        for each in (shown, replace(shown, stack=replace(shown.stack, acuity=None)))
    )
    assert measured < min(WIDTH_TARGET_MM, unmeasured)


def test_the_lenss_blur_is_known_on_a_surface_too_plain_to_show_it(tmp_path):
    bench = bench_for(PLAIN, (384, 256))
    stack = rehearse(bench, knowing(bench, blur=LensBlur(core_px=((1, 1, 4.8),))))
    write_stack(tmp_path / "s.tiff", stack.planes, StackNotes(encoding="linear", acuity=stack.acuity))
    assert open_input(tmp_path / "s.tiff").acuity == stack.acuity
    coverage = coverage_of(stack)
    assert coverage.share == pytest.approx(0.75, abs=0.03)
    assert "blurred" in coverage.blind_spots[0].reason


def test_a_lens_that_has_lost_its_focus_since_is_not_taken_for_sharp():
    bench = bench_for(cracked(), (384, 256), blur_px=4)
    assert coverage_of(rehearse(bench, knowing(bench, blur=LensBlur(core_px=((1,),))))).share < 0.5
