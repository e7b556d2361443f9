"""Joining frames and following defects, where that is easy to get wrong."""

import pytest
from pytest import approx

from tests.helpers import small_station
from tests.survey.surfaces import Crack, Spall, photograph

WALL = {"structure": "Bridge", "element": "Wall"}
ACROSS = (20, 150), (380, 150)


@pytest.fixture
def rig(tmp_path):
    with small_station(tmp_path, size=(64, 64)) as station_and_api:
        yield station_and_api


def inspect(rig, things, lefts_mm=(0,), **options):
    api = rig[1]
    path = f"/inspections/{api.post('/inspections', json={'structure': 'Bridge'}).json()['id']}"
    scans = [
        photograph(rig, WALL, things, left_mm, grading={"element": "reinforced"}, **options) for left_mm in lefts_mm
    ]
    return api.get(path).json(), scans


def test_a_branched_crack_in_three_frames_is_one_with_one_total(rig):
    trunk, branch = Crack(((50, 100), (950, 100))), Crack(((330, 100), (490, 220)))
    inspection, _ = inspect(rig, [trunk, branch], (0, 600, 300))
    (crack,) = inspection["defects"]
    assert (crack["length_mm"], len(crack["lines_mm"])) == (approx(900 + 200, rel=0.02), 2)


def test_a_spall_is_graded_as_a_whole(rig):
    inspection, scans = inspect(rig, [Spall((260, 100, 440, 140))], (0, 300))
    (spall,) = inspection["defects"]
    assert [scan["grade"]["name"] for scan in scans] == ["CS2 fair"] * 2
    assert (spall["area_mm2"], spall["grade"]["name"]) == (approx(180 * 40, rel=0.08), "CS3 poor")


def test_frames_on_a_repeating_texture_are_joined_by_their_cracks(rig):
    wandering = Crack(((10, 60), (250, 200), (480, 90), (700, 120), (1000, 260), (1250, 40), (1500, 150)), 0.4)
    inspection, scans = inspect(rig, [wandering], range(0, 1300, 280), period_mm=450)
    ((sheet,), (crack,)) = inspection["elements"][0]["sheets"], inspection["defects"]
    assert [sheet["frames"][scan["id"]][0][0] for scan in scans] == approx([0, 280, 560, 840, 1120], abs=3)
    assert crack["length_mm"] == approx(1693, rel=0.02)
    assert "repeats" in inspection["elements"][0]["cautions"][0]


def test_a_spot_that_is_scanned_again_at_the_wrong_place_keeps_both(rig):
    spot = WALL | {"spot": "7"}
    photograph(rig, spot, [Crack(ACROSS, 2)])
    wrong = photograph(rig, spot, [], 1000)
    assert [len(sheet["cracks"]) for sheet in rig[1].get("/map", params=WALL).json()] == [1, 0]
    assert "not show the same place" in rig[1].get(f"/scans/{wrong['id']}/changes").json()["remark"]


@pytest.mark.parametrize(
    ("before", "after", "state", "growth"),
    [
        (Crack(ACROSS, 0.3), Crack(ACROSS, 0.3), "unchanged", {}),
        (Crack(ACROSS, 0.3), Crack(ACROSS, 0.3, (20, 157, 0.6)), "grown", {"widened_mm": 0.3}),
        (Crack(((20, 150), (35, 150))), Crack(ACROSS), "grown", {"lengthened_mm": 345}),
        (Crack(ACROSS, relief=False), Crack(ACROSS), "new", {}),
        (Spall((100, 100, 200, 160)), Spall((100, 100, 201, 160)), "unchanged", {}),
        (
            Spall((100, 100, 200, 160)),
            Spall((100, 100, 260, 160), 15),
            "grown",
            {"enlarged_mm2": 3600, "deepened_mm": 5},
        ),
    ],
)
def test_each_kind_of_change_is_told_at_once_and_outlasts_a_second_shot(rig, before, after, state, growth):
    first, _ = inspect(rig, [before])
    second, scans = inspect(rig, [after], (0, 0))
    (defect,) = second["defects"]
    grew = {name: size for name, size in (defect["growth"] or {}).items() if size and name != "where"}
    assert (defect["state"], grew) == (state, approx(growth, rel=0.1))

    comparison = rig[1].get(f"/scans/{scans[1]['id']}/changes").json()
    assert [change["state"] for change in comparison["changes"] + comparison["other_changes"]] == [state]
    assert (comparison["visit"]["inspection"], comparison["defects"]) == (first["id"], [defect])


def test_a_name_is_never_given_again(rig):
    (api, other) = rig[1], Crack(((20, 250), (380, 250)))
    inspection, (scan,) = inspect(rig, [Crack(ACROSS)])
    api.delete(f"/scans/{scan['id']}?for_good=true")
    photograph(rig, WALL, [other])
    assert [each["name"] for each in api.get(f"/inspections/{inspection['id']}").json()["defects"]] == ["D2"]


def test_two_cracks_that_grow_together_keep_the_older_name(rig):
    inspect(rig, [Crack(((20, 150), (120, 150))), Crack(((260, 150), (380, 150)))])
    inspection, _ = inspect(rig, [Crack(ACROSS)])
    assert [(each["name"], each["formerly"]) for each in inspection["defects"] + inspection["absent"]] == [
        ("D1", ["D2"])
    ]


def test_an_element_is_not_good_where_something_is_open(rig):
    inspection, _ = inspect(rig, [Crack(((100, 150), (200, 150)), relief=False)])
    (wall,), (quantities,) = inspection["elements"], inspection["quantities"]
    assert (wall["grade"]["is_lower_bound"], wall["actions"]) == (True, ["Review what is open."])
    assert (quantities["by_grade"]["CS1 good"], quantities["ungraded"]) == approx((0.12 - 0.03, 0.03), abs=1e-4)
