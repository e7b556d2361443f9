import json

import cv2
import numpy as np
import pytest

from rig.calibrate.board import Board, WrongBoardError, find_corners
from rig.calibrate.lens import fit_lens
from rig.calibrate.routines.focus import depth_of_field_mm
from rig.core.errors import InputError
from rig.imaging.lens import read_lens
from tests.helpers import grainy, rng, run

BOARD = Board()


def corners_seen(turn, shift_mm, size):
    matrix = np.array([[0.8 * size[0], 0, size[0] / 2], [0, 0.8 * size[0], size[1] / 2], [0, 0, 1]])
    return cv2.projectPoints(
        BOARD.corners_mm() - np.float32([100, 62.5, 0]), np.float64(turn), np.float64(shift_mm), matrix, None
    )[0][:, 0]


def photo(corners, size):
    squares = np.kron(np.indices((7, 10)).sum(axis=0) % 2, np.ones((100, 100))) * 200 + 20
    paper = np.pad(squares, 100, constant_values=220).astype(np.uint8)
    warp = cv2.findHomography(BOARD.corners_mm()[:, :2] * 4 + 199.5, corners)[0]
    return cv2.GaussianBlur(cv2.warpPerspective(paper, warp, size, borderValue=130), (0, 0), 1)


def views(tilt, size=(800, 600), count=15):
    random = rng()
    poses = [(random.normal(0, tilt, 3), (*random.uniform(-60, 60, 2), 450)) for _ in range(count)]
    return [corners_seen(*pose, size) + random.normal(0, 0.05, (54, 2)).astype(np.float32) for pose in poses]


def test_field_report_7_a_board_is_found_at_full_size_and_not_on_concrete():
    truth = corners_seen((0.3, -0.2, 0.1), (40, 20, 500), (5472, 3648))
    found = find_corners(photo(truth, (5472, 3648)), BOARD)
    assert min(abs(order - truth).max() for order in (found, found[::-1])) < 0.3
    assert find_corners(np.tile(grainy(912, 1368), (4, 4)), BOARD) is None


@pytest.mark.parametrize("wrong", [Board(columns=10, rows=7), Board(columns=8, rows=5)])
def test_field_report_8_a_wrong_size_is_refused_with_the_right_one(wrong):
    with pytest.raises(WrongBoardError, match="9x6 inner corners"):
        find_corners(photo(views(0.2)[0], (800, 600)), wrong)


def test_field_report_9_untilted_views_are_refused_despite_a_low_rms():
    with pytest.raises(InputError, match="tilted"):
        fit_lens(views(0.01), BOARD, 800, 600)
    assert fit_lens(views(0.3), BOARD, 800, 600).lens.focal_px[0] == pytest.approx(640, rel=0.01)


def test_a_bent_view_is_dropped():
    bent = views(0.3)
    bent[4][:20] += 3
    assert set(range(15)) - set(fit_lens(bent, BOARD, 800, 600).used) == {4}


def test_the_command_writes_a_file_that_lens_reads(tmp_path):
    for number, corners in enumerate(views(0.3, count=9)):
        cv2.imwrite(tmp_path / f"{number}.png", photo(corners, (800, 600)))
    cv2.imwrite(tmp_path / "floor.png", grainy(600, 800))
    done = run(
        "calibrate",
        "lens",
        *tmp_path.glob("*.png"),
        "--board",
        "9x6",
        "--square-mm",
        25,
        "--out",
        tmp_path / "l.yml",
        "--json",
    )
    figures = json.loads(done.stdout)
    assert figures["fx"] == pytest.approx(640, rel=0.01) == read_lens(tmp_path / "l.yml").focal_px[0]
    assert "floor.png" in figures["left_out"]


def test_equation_1_gives_the_papers_depth_of_field():
    assert depth_of_field_mm(250, 8, 8, 16) == pytest.approx(167, abs=0.5)
