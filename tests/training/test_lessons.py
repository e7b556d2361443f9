"""What the dense networks are shown. None of it needs torch."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rig.cli import dataset
from rig.core.errors import InputError
from rig.core.kinds import Kind
from rig.detect.encoding import CHANNELS, OUTPUTS
from rig.simulator import features
from rig.training.dense.lessons import SOMEWHERE, UNKNOWN, lesson
from rig.training.dense.samples import LIME, LINE, REBAR, RUST, SPALL, read_sample
from rig.training.dense.views import VIEW_PX, view_of
from rig.training.examples import (
    UNSURE,
    Example,
    find_examples,
    find_scenes,
    find_scenes_and_other_tiles,
    write_example,
)
from rig.training.masked import read_mask
from tests.helpers import grainy, rng

LINE_PX = np.int32(features.path(rng(), (200, 150), 0.5, 600, 0.2, 1))


def masked(folder, paint, **options):
    """A set from one photo of a black crack, whose mask `paint` draws."""
    photo, mask = grainy(300, 400), np.zeros((300, 400, 3), np.uint8)
    cv2.polylines(photo, [LINE_PX], False, 10, 3)
    paint(mask)
    cv2.imwrite(folder / "wall.jpg", photo)
    cv2.imwrite(folder / "wall.mask.png", mask[..., ::-1])
    dataset.masks(folder, folder / "set", **options)
    return find_scenes(folder / "set")[0]


def white_crack(mask):
    cv2.polylines(mask, [LINE_PX], False, (255, 255, 255), 7, cv2.LINE_AA)


@pytest.fixture(scope="module")
def wall(tmp_path_factory):
    return masked(tmp_path_factory.mktemp("wall"), white_crack, white="crack", all_marked=True)


def test_a_white_mask_is_refused_until_it_is_known_what_it_marks(tmp_path):
    with pytest.raises(InputError, match="--white crack or --white spall"):
        masked(tmp_path, white_crack)


def test_a_white_crack_teaches_no_spall(wall):
    assert read_sample(Kind.AREANET, wall, rng()).marked.any(axis=(1, 2)).tolist() == [True] + [False] * 4


def test_a_crack_mask_says_nothing_of_spalls_and_signs_unless_all_is_marked(tmp_path):
    sample = read_sample(Kind.AREANET, masked(tmp_path, white_crack, white="crack"), rng())
    assert sample.unsure.all(axis=(1, 2)).tolist() == [False] + [True] * 4
    assert not (tmp_path / "set/none").exists()


def test_a_refused_mask_leaves_the_set_as_it_was(tmp_path):
    scene = masked(tmp_path, white_crack, white="crack")
    with pytest.raises(InputError, match="class numbers"):
        masked(tmp_path, lambda mask: cv2.circle(mask, (99, 99), 50, (1, 1, 1), -1))
    assert find_scenes(tmp_path / "set") == [scene]


def test_a_mask_reads_the_same_with_a_transparent_background_or_soft_edges(tmp_path):
    paint = cv2.circle(np.zeros((200, 200, 3), np.uint8), (99, 99), 40, (255, 255, 0), -1)
    for saved in (np.dstack([paint, paint[..., 0]]), cv2.GaussianBlur(paint, (0, 0), 3)):
        cv2.imwrite(tmp_path / "mask.png", saved)
        masks = read_mask(tmp_path / "mask.png")
        assert (masks.spall.any(), masks.rust.sum()) == (False, pytest.approx(np.pi * 40**2, rel=0.15))


@pytest.mark.parametrize("name", ["truth.json", "signs.png", "A.jpg"])
def test_a_damaged_scene_is_named(tmp_path, name):
    scene = masked(tmp_path, white_crack, white="crack")
    (scene.path / name).write_bytes(cv2.imencode(".png", grainy(9, 9))[1].tobytes())
    with pytest.raises(InputError, match=name):
        read_sample(Kind.LINENET, scene, rng())


def test_a_dense_network_learns_from_the_tiles_that_no_scene_holds(tmp_path):
    scene = masked(tmp_path, white_crack, white="crack")
    write_example(tmp_path / "set", "none", "pier-1", np.zeros((8, 8, 3), np.uint8))
    assert [each.scene for each in find_scenes_and_other_tiles(tmp_path / "set")] == [scene.scene, "pier"]


def test_a_bar_lies_in_its_spall_and_a_lone_stain_in_none(tmp_path):
    def paint(mask):
        mask[20:120, 20:120], mask[60:70, 20:120], mask[200:250, 200:250] = 128, (0, 255, 0), (0, 255, 255)

    sample = read_sample(Kind.AREANET, masked(tmp_path, paint), rng())
    assert [np.flatnonzero(sample.marked[:, y, x]).tolist() for x, y in ((70, 65), (225, 225))] == [
        [SPALL, REBAR],
        [RUST],
    ]
    assert np.flatnonzero(sample.unsure[:, 10, 300]).tolist() == [LIME]


@given(st.integers(0, 10**6))
def test_a_lines_target_stays_on_it_at_any_size_and_angle(wall, seed):
    view = view_of(Kind.LINENET, read_sample(Kind.LINENET, wall, rng(seed)), rng(seed))
    on_line, dark = view.maps[LINE] > 0.99, view.picture[..., 0] < 60
    assert not on_line.any() or np.median(view.picture[on_line]) < 60
    assert not dark.any() or np.median(view.maps[LINE][dark]) > 0.8


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from([kind for kind in Kind if kind.is_dense]))
def test_a_lesson_fits_its_network_and_repeats_with_its_seed(wall, seed, kind):
    (shown, targets), again = (lesson(kind, wall, lambda: wall, rng(seed)) for _ in range(2))
    assert shown.shape == (VIEW_PX, VIEW_PX, len(CHANNELS[kind]))
    assert targets.shape == (len(OUTPUTS[kind]), VIEW_PX // 2, VIEW_PX // 2)
    assert ((targets == UNKNOWN) | ((targets >= 0) & (targets <= 1))).all()
    assert np.array_equal(shown, again[0])


@given(st.integers(0, 10**6))
def test_no_part_of_a_cracked_tile_without_a_mask_is_taught_as_sound(wall, seed):
    tile = Example(wall.path / "A.jpg", "crack")
    assert (lesson(Kind.LINENET, tile, lambda: wall, rng(seed))[1] == SOMEWHERE).all()


def test_the_scout_draws_lines_only_in_tiles_that_people_called_cracked(tmp_path):
    photo = cv2.polylines(np.dstack([grainy(256, 256)] * 3), [LINE_PX - (70, 20)], False, (60, 60, 60), 2)
    for label in ("crack", "none"):
        write_example(tmp_path / "own", label, "wall-1", photo)
    dataset.label(tmp_path / "own", tmp_path / "drawn")
    cracked, sound = find_examples(tmp_path / "drawn")
    lines = cracked.mask()[0] > UNSURE
    assert (sound.mask(), sound.path.read_bytes()) == (None, (tmp_path / "own/none/wall-1.jpg").read_bytes())
    assert lines.sum() > 200
    assert np.median(photo[lines]) == 60
