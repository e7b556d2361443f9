"""Which lines are one crack, and which cracks are a pattern."""

from itertools import product

import numpy as np
import pytest

from tests.judge.made_up import FRAME, FRAMES, confirm, outcome, reject

every_frame = pytest.mark.parametrize("frame", FRAMES)


def side_by_side(frame, count, apart_mm=32):
    return [frame.crack((50 + apart_mm * each, 50), (55 + apart_mm * each, 250)) for each in range(count)]


def rows(result):
    return [(entry.kind, entry.members) for entry in result.entries]


@every_frame
def test_a_forked_crack_in_pieces_is_one_row_and_no_pattern(frame):
    trunk, further = frame.crack((10, 100), (200, 100)), frame.crack((215, 102), (300, 110), width_mm=0.2)
    branches = [frame.crack((20 + 30 * each, 101), (50 + 30 * each, 160)) for each in range(6)]
    result = outcome(frame.seen(trunk, further, *branches))
    (entry,) = result.entries
    assert (entry.id, len(entry.members), len(result.cracks), entry.max_width_mm) == ("C1", 8, 8, 0.2)
    assert entry.length_mm == pytest.approx(190 + 85.4 + 6 * 66.2, abs=1)
    assert (entry.spacing_mm, result.grade.label) == (None, "CS1 good")


@every_frame
def test_neighbouring_hairlines_are_separate_and_no_pattern(frame):
    result = outcome(frame.seen(*side_by_side(frame, 3, apart_mm=20)))
    assert ([entry.spacing_mm for entry in result.entries], result.grade.label) == ([None] * 3, "CS1 good")


@every_frame
def test_a_family_is_graded_by_its_spacing_and_a_stray_crack_is_not(frame):
    result = outcome(frame.seen(*side_by_side(frame, 5), frame.crack((300, 300), (500, 320))))
    assert [crack.spacing_mm for crack in result.cracks] == [pytest.approx(32, abs=1)] * 5 + [None]
    assert (result.grade.name, "spacing" in result.grade.reason) == ("CS3 poor", True)


def test_a_rejected_crack_is_nobodys_neighbour():
    result = outcome(FRAME.seen(*side_by_side(FRAME, 5)), reject("C1"))
    assert ({crack.spacing_mm for crack in result.cracks}, result.grade.label) == ({None}, "CS1 good")


@every_frame
def test_a_network_is_one_row_graded_by_the_size_of_its_cells(frame):
    corners = 50 + 60 * np.indices((4, 4)).T + np.random.default_rng(0).uniform(-8, 8, (4, 4, 2))
    sides = [corners[row, column : column + 2] for row, column in product(range(4), range(3))]
    sides += [corners[row : row + 2, column] for row, column in product(range(3), range(4))]
    # As traced, each side stops a little short of the next.
    result = outcome(frame.seen(*(frame.crack(start, end + (start - end) / 40) for start, end in sides)))
    (entry,) = result.entries
    assert (entry.spacing_mm, result.grade.name) == (pytest.approx(60, abs=6), "CS3 poor")


@every_frame
def test_a_long_crack_that_parts_round_stones_is_no_network(frame):
    islands = [frame.crack((x, 100), (x, 109), (x + 9, 109), (x + 9, 100)) for x in (50, 150, 300, 450)]
    (entry,) = outcome(frame.seen(frame.crack((10, 100), (550, 100)), *islands)).entries
    assert entry.spacing_mm is None


def test_specks_share_one_row_unless_they_set_a_grade_or_are_confirmed():
    def speck(row, length_mm=6, **fields):
        return FRAME.crack((300, 40 * row), (300 + length_mm, 40 * row), **fields)

    faint = speck(3, 30, width_mm=0.08, width_uncertainty_mm=0.15)
    seen = FRAME.seen(FRAME.crack(), speck(1), speck(2), faint, speck(4, width_mm=2))
    assert rows(outcome(seen)) == [("crack", ("C1",)), ("crack", ("C5",)), ("speck", ("C4", "C2", "C3"))]
    assert ("crack", ("C2",)) in rows(outcome(seen, confirm("C2")))
    assert outcome(FRAME.seen(speck(1))).verdict == "defects"


def test_a_row_is_rejected_whole_or_by_the_piece():
    seen = FRAME.seen(FRAME.crack(), FRAME.crack((50, 10), (70, 50), width_mm=2))
    assert outcome(seen, reject("C1", also=["C2"])).standing_verdict == "sound"
    assert (outcome(seen).grade.name, outcome(seen, reject("C2")).grade.name) == ("CS3 poor", "CS1 good")
    whole = outcome(seen, confirm("C1", also=["C2"], width_mm=0.5, length_mm=200)).entry("C1")
    assert (whole.max_width_mm, whole.length_mm) == (0.5, 200)
