import json

import cv2
import numpy as np
import pytest

from rig.core.errors import InputError
from rig.simulator.invent import specimen
from rig.simulator.kinds import CRACKS, KINDS, SIGNS, SPALLS
from rig.simulator.render import Renderer
from rig.simulator.scene import Scene
from rig.simulator.trial import Viewfinder, trial
from rig.training.examples import find_examples
from rig.training.synthesis import simulate_scene

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "plain"])
def test_each_kind_shows_in_its_window_and_has_the_truth_of_its_group(kind):
    viewfinder = Viewfinder((96, 96), (0.6, -0.4), mm_per_px=0.6)
    scene, bare = specimen(viewfinder.site(1), kind), specimen(viewfinder.site(1))
    frames, without = (Renderer(each, viewfinder.view).render((0, 0, 96, 96)) for each in (scene, bare))
    assert frames.min() >= 0
    assert 0.01 < abs(frames / without - 1).max() < np.inf
    assert (bool(scene.cracks), bool(scene.spalls)) == (kind in CRACKS, kind in SPALLS)
    signed = ("leached crack", "white-filled crack", "rusty crack", "exposed rebar", *SIGNS)
    assert bool(scene.signs) == (kind in signed)


def test_an_unknown_kind_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"'craze'.*crazing"):
        trial("craze")


@pytest.mark.parametrize("place", [(0, 0), (1, -1), (-1, 1)])
def test_a_window_has_the_viewpoint_and_the_truth_of_its_place_in_the_frame(place):
    shown = trial("straight crack", size_px=(192, 128), place=place, crack_width_mm=0.6)
    middle_mm = shown.stack.viewpoint.surface_mm(np.array([95.5, 63.5]))
    assert middle_mm == pytest.approx(np.multiply(place, (5472 - 192, 3648 - 128)) * 0.105 / 2, abs=0.2)
    (crack,), darkest = shown.cracks, shown.stack.planes[:4].min(axis=0)
    x, y = crack.points.round().astype(int).T
    assert np.median(darkest[y, x]) < 0.3 * np.median(darkest)
    assert np.median(crack.widths_mm) == pytest.approx(0.6, rel=0.2)


def test_a_spalls_truth_is_of_the_part_in_the_picture():
    viewfinder = Viewfinder((128, 128), mm_per_px=0.5)
    scene = specimen(viewfinder.site(0), "cut-off spall")
    (seen,), (whole,) = viewfinder.photograph(scene).spalls, scene.spalls
    assert seen.leaves_frame
    assert 0.3 < seen.area_mm2 / cv2.contourArea(whole.outline_mm.astype(np.float32)) < 0.9


def test_a_spall_takes_the_finish_with_it():
    viewfinder = Viewfinder((96, 96), mm_per_px=0.6)
    scene = specimen(viewfinder.site(0), "tined", "vast spall")
    alone = Scene(scene.finish).plus(*scene.spalls)
    tined, untined = (Renderer(each, viewfinder.view).render((40, 40, 16, 16)) for each in (scene, alone))
    assert tined == pytest.approx(untined)


def test_a_training_scene_keeps_colour_frames_and_masks_that_agree_with_its_truth(tmp_path, monkeypatch):
    monkeypatch.setattr("rig.training.synthesis.any_kinds", lambda *_, **__: ["exposed rebar", "wide crack"])
    simulate_scene(tmp_path, 0, 0, None)
    (folder,) = (tmp_path / "scenes").iterdir()
    truth = json.loads((folder / "truth.json").read_text())
    frame, defects, signs = (cv2.imread(folder / name)[..., ::-1] for name in ("A.jpg", "defects.png", "signs.png"))
    pixel_mm = truth["mm_per_px"]
    assert (defects[..., 1] > 0).sum() * pixel_mm**2 == pytest.approx(truth["spalls"][0]["area_mm2"], rel=0.1)
    opening_mm2 = sum(4 * pixel_mm * sum(crack["widths_mm"]) for crack in truth["cracks"])
    assert defects[..., 2].sum() / 255 * pixel_mm**2 == pytest.approx(opening_mm2, rel=0.1)
    red, _, blue = frame[signs[..., 0] > 0].mean(axis=0)
    assert red > 1.3 * blue
    assert "spalling" in {example.label for example in find_examples(tmp_path)}
