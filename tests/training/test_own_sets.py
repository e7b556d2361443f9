"""Tiles from the folders and masks that people labelled themselves."""

from dataclasses import replace

import cv2
import numpy as np

from rig.cli import dataset
from rig.detect.encoding import TILE_PX
from rig.training.examples import find_examples
from tests.helpers import grainy, run, save_frames


def test_a_tile_that_was_moved_to_another_label_loses_its_old_one(tmp_path):
    mine, out = tmp_path / "mine", tmp_path / "set"
    for seed, label in enumerate(("none", "thin")):
        (mine / label).mkdir(parents=True)
        cv2.imwrite(mine / label / "1.png", grainy(TILE_PX, TILE_PX, seed))
    dataset.tiles(mine, out)
    (mine / "none").rename(mine / "spalling")
    dataset.tiles(mine, out)
    assert [example.label for example in find_examples(out)] == ["spalling", "thin"]


def test_a_corrected_mask_replaces_its_photos_tiles(tmp_path):
    cv2.imwrite(tmp_path / "wall.jpg", grainy(200, 200))
    mask = np.zeros((200, 200, 3), np.uint8)
    for spalled_rows in (0, 100):
        mask[:spalled_rows] = 128
        cv2.imwrite(tmp_path / "wall.mask.png", mask)
        dataset.masks(tmp_path, tmp_path / "set")
    assert {example.label for example in find_examples(tmp_path / "set")} == {"spalling"}


def test_labelled_folders_of_frames_become_five_channel_tiles(one_crack, tmp_path):
    save_frames(
        replace(one_crack, colour=lambda light: one_crack.colour(light)[100:356, 200:456]),
        tmp_path / "mine/Thick/slab-1",
    )
    run("dataset", "tiles", tmp_path / "mine", "--out", tmp_path / "set")
    (example,) = find_examples(tmp_path / "set")
    assert (example.label, example.scene, example.planes().shape) == ("thick", "slab", (5, 224, 224))
