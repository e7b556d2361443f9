"""Joining frames and following defects, where that is easy to get wrong."""

import pytest
from pytest import approx

from tests.export.reading import rows_of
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


def review(rig, scan, **word):
    rig[1].post(f"/scans/{scan['id']}/reviews", json={"by": "Ada", **word}).raise_for_status()


def again(rig, inspection):
    return rig[1].get(f"/inspections/{inspection['id']}").raise_for_status().json()


def long_crack(right_end_mm):
    return Crack(((50, 150), (650, 150)), 0.2, (480, 700, right_end_mm))


def test_a_word_on_one_frame_does_not_hide_a_worse_part_in_another(rig):
    inspection, (left, _) = inspect(rig, [long_crack(2)], (0, 300))
    review(rig, left, defect="C1", width_mm=0.2, grade="CS1")
    (crack,) = again(rig, inspection)["defects"]
    assert (crack["max_width_mm"], crack["grade"]["name"]) == (2, "CS3 poor")


def test_a_word_on_one_frame_holds_for_its_retake(rig):
    inspection, (first, _) = inspect(rig, [Crack(ACROSS, 2)], (0, 0))
    review(rig, first, defect="C1", width_mm=0.2)
    assert again(rig, inspection)["defects"][0]["grade"]["name"] == "CS1 good"


def test_a_visit_that_sees_only_part_neither_lowers_the_grade_nor_hides_later_growth(rig):
    inspect(rig, [long_crack(0.5)], (0, 300))
    (partly,) = inspect(rig, [long_crack(0.5)])[0]["defects"]
    assert (partly["grade"]["name"], "not in these sizes" in partly["remarks"][0]) == ("CS2 fair", True)
    later, _ = inspect(rig, [long_crack(2)], (0, 300))
    assert later["defects"][0]["growth"]["widened_mm"] == approx(1.5)


def test_confirming_a_width_is_no_growth(rig):
    inspect(rig, [long_crack(0.6)], (0, 300))
    path = f"/inspections/{inspect(rig, [long_crack(0.6)], (0, 300))[0]['id']}/defects/D1/reviews"
    assert rig[1].post(path, json={"width_mm": 0.6}).json()["defects"][0]["state"] == "unchanged"


def test_last_years_word_stands_until_it_is_answered(rig):
    _, (scan,) = inspect(rig, [Crack(ACROSS)])
    review(rig, scan, defect="C1", grade="CS4")
    review(rig, scan, decision="add", kind="hollow sound", points=[[100, 100]])
    inspection, (scan,) = inspect(rig, [Crack(ACROSS)])
    assert (inspection["defects"][0]["grade"]["name"], inspection["absent"][0]["state"]) == (
        "CS4 severe",
        "not looked at",
    )
    review(rig, scan, defect="C1")
    assert again(rig, inspection)["defects"][0]["grade"]["name"] == "CS1 good"


@pytest.mark.parametrize(("things", "left_mm"), [([], 1000), ([Crack(ACROSS, 2, relief=False)], 0)])
def test_an_element_is_not_good_while_a_known_defect_is_unaccounted_for(rig, things, left_mm):
    inspect(rig, [Crack(ACROSS, 2)])
    inspection, _ = inspect(rig, things, (left_mm,))
    assert (inspection["elements"][0]["grade"]["is_lower_bound"], inspection["absent"][0]["state"]) == (
        True,
        "not looked at",
    )


def test_a_trial_shot_before_the_inspection_hides_no_growth(rig):
    first, _ = inspect(rig, [Crack(ACROSS, 0.3)])
    later = [Crack(ACROSS, 0.6), Spall((100, 20, 160, 70))]
    photograph(rig, WALL, later, inspection=None)
    defects = inspect(rig, later)[0]["defects"]
    assert {(each["state"], each["since"]["inspection"]) for each in defects} == {
        ("grown", first["id"]),
        ("new", first["id"]),
    }


@pytest.mark.parametrize("points", [[[9, 9]], [[9, 9]] * 3, [[9, 9], [50, 50], [90, 90]]])
def test_a_size_that_a_person_gives_counts_whatever_was_drawn(rig, points):
    inspection, (scan,) = inspect(rig, [])
    review(rig, scan, decision="add", kind="spall", points=points, area_mm2=2e6, depth_mm=40)
    assert again(rig, inspection)["quantities"][0]["by_grade"]["CS3 poor"] == approx(2, rel=0.01)


def test_a_scan_that_is_moved_away_takes_no_name_with_it(rig):
    inspection, (_, right) = inspect(rig, [long_crack(0.2)], (0, 300))
    rig[1].patch(f"/scans/{right['id']}", json={"place": {"element": "Cap"}})
    assert {each["element"]: each["name"] for each in again(rig, inspection)["defects"]} == {"Wall": "D1", "Cap": "D2"}


def test_closing_an_inspection_does_not_reopen_the_one_before(rig):
    inspect(rig, [])
    rig[1].patch(f"/inspections/{inspect(rig, [])[0]['id']}", json={"open": False})
    assert photograph(rig, WALL, [])["inspection"] is None


def test_two_card_readings_are_compared_with_each_other(rig):
    for width_mm in (0.3, 0.6):
        inspection, (scan,) = inspect(rig, [Crack(ACROSS)])
        review(rig, scan, defect="C1", width_mm=width_mm, action="Seal it.")
    inspection = again(rig, inspection)
    assert inspection["defects"][0]["growth"]["widened_mm"] == approx(0.3)
    assert inspection["elements"][0]["actions"] == ["Carry out the actions that have been decided."]


def test_a_bar_that_has_lost_more_has_grown(rig):
    for lost in (5, 30):
        inspection, (scan,) = inspect(rig, [])
        review(rig, scan, decision="add", kind="exposed rebar", points=[[100, 100]], section_loss_percent=lost)
    (row,) = rows_of(rig[1].get("/exports/defects.csv", params={"inspection": inspection["id"]}).content)
    assert (row["state"], row["corroded_percent"]) == ("grown", "25")
