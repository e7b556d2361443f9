"""Signs in stacks and photos, and spalls in photos."""

from io import BytesIO

import cv2
import numpy as np
import pytest

from rig.analysis.inputs import open_input
from rig.analysis.pipeline import analyze
from rig.core.calibration import Lens
from rig.core.scale import GivenScale
from rig.detect.models import Models
from rig.export.derived import MAKERS
from rig.export.layers import Subject
from rig.export.overlay import SIGNS
from rig.imaging.contrast import shrink
from rig.simulator.trial import trial
from tests.helpers import grainy

WHOLE_SPALL = {"size_px": (480, 360), "mm_per_px": 0.5}


def overlap(stack, found, true):
    masks = np.zeros((2, stack.height_px, stack.width_px), np.uint8)
    for mask, outlines in zip(masks, (found, true), strict=True):
        for outline in outlines:
            cv2.fillPoly(mask, [np.int32(outline)], 1)
    return masks.all(axis=0).sum() / masks.any(axis=0).sum()


def as_photo(stack, folder, grey=False):
    picture = stack.colour(4)
    cv2.imwrite(folder / "photo.png", cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY if grey else cv2.COLOR_RGB2BGR))
    return open_input(folder / "photo.png", GivenScale(mm_per_px=stack.mm_per_px))


@pytest.fixture(scope="module")
def rusty():
    shown = trial("rusty crack", seed=11)
    return shown, analyze(shown.stack, Models())


@pytest.mark.parametrize(
    ("scene", "kind", "view"),
    [
        ("leached crack", "efflorescence", {}),
        ("rusty crack", "rust", {}),
        ("exposed rebar", "exposed rebar", WHOLE_SPALL),
    ],
)
def test_a_sign_is_outlined_in_a_stack_and_in_a_photo(scene, kind, view, tmp_path):
    shown = trial(scene, seed=11, **view)
    true = [outline for name, outline in shown.signs if name == kind]
    for stack in (shown.stack, as_photo(shown.stack, tmp_path)):
        findings = analyze(stack, Models())
        assert findings.verdict == "defects"
        assert overlap(stack, [sign.outline for sign in findings.signs if sign.kind == kind], true) > 0.4


def test_a_signs_area_is_that_of_its_outline(rusty):
    _, findings = rusty
    sign = findings.signs[0]
    assert sign.area_mm2 == pytest.approx(cv2.contourArea(np.float32(sign.outline)) * 0.105**2, rel=0.1)


def test_a_rust_stain_is_no_bar_where_nothing_has_broken_away(rusty):
    assert {sign.kind for sign in rusty[1].signs} == {"rust"}


def test_a_grey_photo_is_not_searched_for_rust(rusty, tmp_path):
    findings = analyze(as_photo(rusty[0].stack, tmp_path, grey=True), Models())
    assert "rust" not in {*findings.signs_sought, *(sign.kind for sign in findings.signs)}
    assert "rust" in rusty[1].signs_sought


@pytest.mark.parametrize("name", ["stack.tiff", "stack.imagej.tiff"])
def test_rust_is_found_again_in_an_exported_stack(rusty, tmp_path, name):
    shown, findings = rusty
    MAKERS[name](Subject(shown.stack, findings), file := BytesIO())
    (tmp_path / name).write_bytes(file.getvalue())
    assert analyze(open_input(tmp_path / name), Models()).signs == findings.signs != ()


def test_the_preview_shows_a_sign_on_a_picture_in_colour(rusty):
    shown, findings = rusty
    MAKERS["preview.jpg"](Subject(shown.stack, findings), file := BytesIO())
    preview = cv2.imdecode(np.frombuffer(file.getvalue(), np.uint8), cv2.IMREAD_COLOR_RGB).astype(int)
    inside = cv2.fillPoly(np.zeros(preview.shape[:2], np.uint8), [np.int32(findings.signs[0].outline)], 1) > 0
    assert np.median(preview[inside, 0] - preview[inside, 2]) > 15
    assert (abs(preview - SIGNS["rust"]).max(axis=-1) < 80).sum() > 100


def test_a_spall_in_a_photo_has_an_outline_and_an_area_but_no_depth(tmp_path):
    shown = trial("exposed rebar", seed=11, **WHOLE_SPALL)
    (spall,) = analyze(as_photo(shown.stack, tmp_path), Models()).spalls
    assert overlap(shown.stack, [spall.outline], [shown.spalls[0].outline]) > 0.6
    assert (spall.area_mm2, spall.depth_mm) == (pytest.approx(shown.spalls[0].area_mm2, rel=0.35), None)


def test_the_overview_lies_on_the_undistorted_frame(tmp_path):
    photo = grainy(1000, 1500)
    cv2.circle(photo, (1350, 880), 12, 255, -1)
    cv2.imwrite(tmp_path / "bowed.png", photo)
    lens = Lens(width_px=1500, height_px=1000, focal_px=(900, 900), centre_px=(760, 490), distortion=(-0.1, 0, 0, 0))
    stack = open_input(tmp_path / "bowed.png", lens=lens)
    spots = [np.argwhere(each[..., 1] > 220).mean(axis=0) for each in (stack.overview, shrink(stack.colour(0), 2))]
    assert spots[0] == pytest.approx(spots[1], abs=0.2)
