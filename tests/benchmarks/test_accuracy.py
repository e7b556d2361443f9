"""The benchmark behind docs/accuracy.md, on a folder whose answers are known."""

import cv2
import numpy as np
import pytest

from benchmarks.accuracy.photos import photos
from rig.core.errors import InputError
from rig.simulator import features
from tests.helpers import grainy, rng


@pytest.mark.slow
def test_photos_score_by_how_far_the_tracing_and_the_mask_agree(tmp_path):
    line = np.int32(features.path(rng(), (128, 128), 0.3, 400, 0.2, 1))
    cracked = cv2.polylines(grainy(256, 256), [line], False, 50, 2)
    beside = line + np.int32([0, 60])
    for name, photo, true in [
        ("sites/right", cracked, line),
        ("decks/smooth-wrong", cracked, beside),
        ("decks/tined-unseen", grainy(256, 256), line),
    ]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        cv2.imwrite(tmp_path / f"{name}.jpg", photo)
        cv2.imwrite(tmp_path / f"{name}.mask.png", cv2.polylines(np.zeros_like(photo), [true], False, 255, 3))
    figures = photos(tmp_path)
    names = "Walls", "Smooth decks", "Tined decks"
    assert [figures[f"{name}: F within 4 px"] for name in names] == pytest.approx([1, 0, 0], abs=0.03)
    assert [figures[f"{name}: cracked but called sound"] for name in names] == [0, 0, 1]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="has no sites/"):
        photos(tmp_path)
