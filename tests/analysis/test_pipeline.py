from dataclasses import replace
from io import BytesIO

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from rig.analysis.inputs import open_input
from rig.analysis.pipeline import analyze
from rig.core import polylines
from rig.core.scale import GivenScale
from rig.detect.models import Models
from rig.export.derived import MAKERS
from rig.export.layers import Subject
from rig.imaging import srgb
from rig.simulator import features
from rig.simulator.invent import invent
from rig.simulator.scene import Mark
from rig.simulator.trial import trial
from rig.training.augment import turn
from tests.helpers import crack, cracked, findings_of, grainy, rng, share_near, stack_of, true_line


@pytest.mark.parametrize("width_mm", [0.08, 0.3, 2.5])
def test_a_crack_is_one_measured_centre_line(width_mm):
    truth = crack(width_mm)
    findings = findings_of(cracked(truth))
    (found,) = findings.cracks
    assert (findings.verdict, findings.simulated, found.relief) == ("defects", True, True)
    assert share_near(true_line(truth), [found.points], 1.5 + width_mm) > 0.95
    assert found.length_px == pytest.approx(len(true_line(truth)), rel=0.04)
    assert abs(found.width_mm - width_mm) <= found.width_uncertainty_mm


def test_pencil_stays_in_the_record_marked_flat():
    findings = findings_of(cracked(marks=(Mark("pencil", crack(1).points_mm, 0.5, (0.3, 0.3, 0.3)),)))
    assert (findings.verdict, [line.relief for line in findings.cracks]) == ("review", [False])


def test_a_spall_is_a_defect_and_its_rim_no_crack():
    findings = findings_of(cracked(shapes=(features.spall(rng(), (0, 0), 16, 5),)))
    assert (findings.verdict, len(findings.spalls), findings.cracks) == ("defects", 1, ())


@pytest.mark.parametrize(
    "look_alike", ["nothing", "streak", "damp", "algae", "seam", "fin", "joint", "bugholes", "tie hole"]
)
def test_sound_concrete_is_sound(look_alike):
    findings = findings_of(invent(rng(4), (67, 47), look_alikes=[look_alike]))
    assert (findings.verdict, findings.cracks) == ("sound", ())


def test_a_black_frame_is_unusable(tmp_path):
    cv2.imwrite(tmp_path / "black.png", rng().integers(0, 3, (300, 300), np.uint8))
    findings = analyze(open_input(tmp_path / "black.png"), Models())
    assert findings.verdict == "unusable"
    assert "black" in findings.reason


def test_no_crack_is_found_under_transparency(tmp_path):
    photo = np.dstack([grainy(300, 400)] * 3 + [np.full((300, 400), 255, np.uint8)])
    cv2.polylines(photo, [np.int32(features.path(rng(), (300, 150), 1.57, 280, 0.2, 1))], False, (0, 0, 0, 255), 3)
    Image.fromarray(photo).save(tmp_path / "seen.png")
    photo[:, 200:, 3] = 0
    Image.fromarray(photo).save(tmp_path / "hidden.png")
    assert len(analyze(open_input(tmp_path / "seen.png"), Models()).cracks) == 1
    hidden = analyze(open_input(tmp_path / "hidden.png"), Models())
    assert (hidden.cracks, hidden.coverage) == ((), 0.5)


def test_cracks_at_seams_are_reported_once_whatever_the_shift():
    """The scout's blocks meet at x = 500, and the last tiles only part-fill the frame."""
    across, along, last = (
        crack(0.3, 0, (-20, -20), 55),
        crack(0.3, np.pi / 2, (0, 12), 36, 1),
        crack(0.3, np.pi / 2, (40, 8), 30, 2),
    )
    across = replace(across, points_mm=across.points_mm + np.array([20, 0]))
    stack = stack_of(cracked(across, along, last), (1060, 700))
    lengths = []
    for shift in (0, 17, 30, 45):
        findings = analyze(replace(stack, planes=stack.planes[:, shift // 3 :, shift : shift + 1000].copy()), Models())
        lengths.append([found.length_mm for found in findings.cracks])
    assert np.array(lengths) == pytest.approx(np.tile([55, 36, 30], (4, 1)), rel=0.04)
    assert (np.ptp(lengths, axis=0) / np.mean(lengths, axis=0)).max() < 0.02


@pytest.fixture(scope="module")
def both():
    scene = cracked(crack(0.25, 1.2, (-22, 0), depth_mm=0.4), shapes=(features.spall(rng(1), (13, 0), 14, 5),))
    stack = stack_of(scene, (704, 704))
    return stack, analyze(stack, Models())


@settings(max_examples=8)
@given(st.booleans(), st.booleans(), st.booleans())
def test_results_follow_a_flip_or_quarter_turn_of_the_frames_and_their_lights(both, transpose, flip_x, flip_y):
    stack, before = both
    after = analyze(replace(stack, planes=turn(stack.planes, transpose, flip_x, flip_y)), Models())

    def moved(points):
        points = polylines.resample(np.array(points))[:, :: -1 if transpose else 1]
        return np.where((flip_x, flip_y), 703 - points, points)

    ((old,), (new,)), ((hollow,), (again,)) = (before.cracks, after.cracks), (before.spalls, after.spalls)
    assert share_near(moved(old.points), [new.points], 1) > 0.97
    assert new.width_mm == pytest.approx(old.width_mm, abs=0.005)
    assert share_near(moved(hollow.outline), [again.outline + again.outline[:1]], 5) > 0.95
    assert again.depth_mm == pytest.approx(hollow.depth_mm, abs=0.15)


@pytest.mark.parametrize("name", ["stack.tiff", "stack.imagej.tiff"])
def test_exporting_and_importing_changes_no_result(both, tmp_path, name):
    stack, findings = both
    MAKERS[name](Subject(stack, findings), file := BytesIO())
    (tmp_path / name).write_bytes(file.getvalue())
    assert analyze(open_input(tmp_path / name), Models()) == findings


@pytest.mark.parametrize("seed", range(4))
def test_a_fork_does_not_widen_its_crack(seed):
    trunk = crack(0.35, heading=1.1, length_mm=60, seed=seed)
    found = findings_of(cracked(trunk, features.branch(rng(seed), trunk, 20))).cracks[0]
    assert found.max_width_mm == pytest.approx(0.35, abs=0.05)


@pytest.mark.parametrize(
    "kind", ["gaping crack", "wide crack", "silted crack", "stepped crack", "leaning crack", "leached crack"]
)
@pytest.mark.parametrize("place", [(0, 0), (-1, 1)], ids=["centre", "corner"])
def test_severe_cracks_are_found_anywhere_in_the_frame(kind, place):
    shown = trial(kind, seed=7, place=place)
    findings = analyze(shown.stack, Models())
    truth = max(shown.cracks, key=lambda each: len(each.points))
    reach_px = 4 + (truth.widths_mm.max() + truth.step_mm) / 0.21
    assert (findings.verdict, findings.spalls) == ("defects", ())
    assert share_near(truth.points, [found.points for found in findings.cracks], reach_px) > 0.85


@pytest.mark.parametrize("width_mm", [3, 8, 20])
def test_a_wide_gap_is_one_crack_in_a_stack_and_in_a_photo(width_mm):
    stack = trial("wide crack", seed=2, size_px=(896, 640), crack_width_mm=width_mm).stack
    for shown in (stack, replace(stack, planes=stack.planes[4:])):
        (found,) = analyze(shown, Models()).cracks
        assert found.width_mm == pytest.approx(width_mm, rel=0.2)


@pytest.mark.parametrize("width_px", [50, 100])
def test_a_wide_grey_crack_in_a_photo_is_one_line(tmp_path, width_px):
    line = features.path(rng(1), (500, 400), 0.4, 1300, 0.2, width_px / 4)
    cv2.imwrite(tmp_path / "wide.png", cv2.polylines(grainy(800, 1000), [np.int32(line)], False, 85, width_px))
    (found,) = analyze(open_input(tmp_path / "wide.png"), Models()).cracks
    assert share_near(polylines.resample(np.array(found.points)), [line], width_px / 4) > 0.9
    assert (found.length_px > 900, found.width_px) == (True, pytest.approx(width_px, rel=0.1))


def test_a_crack_that_lime_has_filled_is_not_sound():
    assert analyze(trial("white-filled crack", seed=2).stack, Models()).verdict in ("defects", "review")


@pytest.mark.parametrize(
    ("kind", "taken_for"),
    [
        ("sawn joint", {"joint"}),
        ("wire", {"wire"}),
        ("form offset", {"joint", "edge"}),
        ("groove", {"joint", "groove"}),
    ],
)
def test_a_look_alike_is_kept_with_its_reason_and_is_no_crack(kind, taken_for):
    findings = analyze(trial(kind, seed=1).stack, Models())
    assert (findings.verdict, findings.cracks) == ("sound", ())
    assert taken_for >= {each.kind for each in findings.look_alikes if each.reason} != set()


@pytest.mark.parametrize(("joint", "seed"), [("formed joint", 507), ("sealed joint", 504), ("tined", 500)])
def test_a_crack_beside_a_joint_does_not_take_its_width(joint, seed):
    shown = trial(joint, "fine crack", seed=seed)
    widest_mm = max(found.max_width_mm for found in analyze(shown.stack, Models()).cracks)
    assert widest_mm == pytest.approx(shown.cracks[0].widths_mm.max(), abs=0.15)


def test_a_crack_in_a_photos_shadow_is_no_part_of_the_shadow(tmp_path):
    photo = grainy(400, 900)
    cv2.polylines(photo, [np.int32(features.path(rng(), (450, 200), 1.57, 500, 0.2, 1))], False, (25,), 4)
    photo[:, 350:550] //= 2
    cv2.imwrite(tmp_path / "shaded.png", photo)
    (found,) = analyze(open_input(tmp_path / "shaded.png", GivenScale(mm_per_px=0.1)), Models()).cracks
    assert found.width_mm == pytest.approx(0.5, abs=0.15)


def test_a_short_wide_slot_is_a_crack():
    (found,) = findings_of(cracked(crack(4, length_mm=20))).cracks
    assert found.max_width_mm == pytest.approx(4, rel=0.1)


@pytest.mark.parametrize(("kind", "seed"), [("straight crack", 504), ("exposed rebar", 507)])
def test_damage_that_runs_straight_is_not_sound(kind, seed):
    assert analyze(trial(kind, seed=seed).stack, Models()).verdict == "defects"


def test_a_spall_in_a_whole_field_is_found_with_no_scale(tmp_path):
    stack = trial("spall", seed=3, size_px=(480, 320), mm_per_px=1.05).stack
    lit = stack.viewpoint.irradiance(np.indices((320, 480))[::-1].transpose(1, 2, 0))
    for name, plane, light in zip("RDLUA", stack.planes, [*lit, lit.mean(axis=0)], strict=True):
        cv2.imwrite(tmp_path / f"{name}.png", srgb.to_srgb((plane * light).clip(0, 65535).astype(np.uint16)))
    findings = analyze(open_input(tmp_path), Models())
    assert (findings.verdict, [spall.depth_mm for spall in findings.spalls]) == ("defects", [None])
