import io
import shutil
from zipfile import ZipFile

import pytest
from pytest import approx

from rig.core.kinds import Export
from tests.doubles.disk import Disk
from tests.helpers import records, small_station
from tests.survey import mill_bridge
from tests.survey.mill_bridge import DECK, element
from tests.survey.surfaces import photograph

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    with small_station(data := tmp_path_factory.mktemp("mill"), size=(64, 64)) as rig:
        return data, mill_bridge.first_inspection(rig), mill_bridge.second_inspection(rig)


@pytest.fixture
def first(built):
    return built[1]


@pytest.fixture
def second(built):
    return built[2]


@pytest.fixture
def rig(built, tmp_path):
    with small_station(shutil.copytree(built[0], tmp_path / "data"), size=(64, 64)) as station_and_api:
        yield station_and_api


@pytest.fixture
def api(rig):
    return rig[1]


def by(key, rows):
    return {row[key]: row for row in rows}


def exports(api, inspection, **query):
    asked = [(kind, units) for kind in Export for units in ("mm", "in") if not (query and kind is Export.EVIDENCE)]
    query["inspection"] = inspection["id"]
    return [
        api.get(f"/exports/{kind}", params=query | {"units": units}).raise_for_status().content for kind, units in asked
    ]


def test_each_defect_stands_once_under_its_old_name(first, second):
    rows = [(each["name"], each["element"], each["kind"], each["state"]) for each in second["defects"]]
    assert [row[1:] for row in sorted(rows)] == [
        ("Deck", "crack", "grown"),
        ("Girder 2", "crack", "unchanged"),
        ("Column 1", "exposed rebar", "first seen"),
        ("Deck", "spall", "new"),
    ]
    assert [each["grade"]["name"][:3] for each in second["defects"]] == ["CS3", "CS3", "CS3", "CS2"]
    assert {(each["name"], each["state"]) for each in second["absent"]} == {
        ("D3", "not found"),
        ("D4", "not looked at"),
    }
    before, now = by("name", first["defects"])["D1"], by("name", second["defects"])["D1"]
    assert [each["length_mm"] for each in (before, now)] == approx([600, 600], abs=4)
    assert (len(now["sightings"]), now["runs_on"], now["since"]["inspection"]) == (2, False, first["id"])


def test_growth_is_told_with_its_place(second):
    growth = by("name", second["defects"])["D1"]["growth"]
    (stretch,) = growth["where"]
    assert (growth["widened_mm"], growth["lengthened_mm"]) == (approx(0.4, abs=0.01), None)
    assert [stretch["points"][end][0] / 2 for end in (0, -1)] == approx([100, 280], abs=8)


def test_the_engineers_word_stands_beside_the_rigs(second):
    crack = by("name", second["defects"])["D2"]
    width = by("what", crack["overrides"])["width_mm"]
    assert (width["value"], width["rigs_value"], width["by"], width["why"]) == (0.25, 0.15, "Ada", "By crack card")
    assert (crack["max_width_mm"], crack["action"]) == (0.25, "Inject with epoxy.")
    bar = by("kind", second["defects"])["exposed rebar"]
    assert (bar["area_mm2"], bar["code"], bar["severity"], bar["added"]) == (100 * 20, "1090", 4, True)


def test_quantities_are_those_worked_out_on_paper(second):
    deck, girder, column = (by("element", second["quantities"])[name] for name in ("Deck", "Girder 2", "Column 1"))
    # Two frames cover 0.7 x 0.3 m. The crack's strip is 0.6 m long and fills their height, and the spall lies in it.
    assert list(deck["by_grade"].values()) == approx([0.21 - 0.18, 0.18 - 0.005, 0.005, 0], abs=5e-4)
    assert (deck["not_inspected"], deck["share_inspected"]) == approx((9.79, 0.021), abs=5e-4)
    assert {each["code"]: (each["severity"], each["extent"]) for each in deck["defects"]} == {
        "1080": (3, "B"),
        "1130": (3, "B"),
    }
    assert [band["length_m"] for band in deck["cracks"]] == approx([0, 0, 0.6, 0], abs=0.004)
    assert deck["spall_m2"] == approx(0.005)
    # The crack spoils one foot. The one frame is half a percent of the girder, which is less than that foot.
    assert (list(girder["by_grade"].values()), girder["not_inspected"]) == ([0, 0, 0.3048, 0], approx(12 - 0.3048))
    assert (list(column["by_grade"].values()), column["not_inspected"]) == ([0, 0, 1, 0], 0)


def test_only_an_engineers_word_makes_the_unscanned_good(api, second):
    deck = by("element", second["quantities"])["Deck"]
    words = {"seen_by_eye": {deck["element_id"]: {"share": 0.5, "by": "Ada"}}}
    deck = by("element", api.patch(f"/inspections/{second['id']}", json=words).json()["quantities"])["Deck"]
    assert (deck["by_grade"]["CS1 good"], deck["not_inspected"]) == approx((5 - 0.18, 5), abs=5e-4)


def test_last_years_pin_places_this_years_defects(second):
    # The pin is the middle of the first frame, at 200, 150 mm. The drawing shows 5 x 2.5 m.
    (outline,) = by("kind", second["defects"])["spall"]["on_drawing"]["lines"]
    assert [min(axis) for axis in zip(*outline, strict=True)] == approx([0.3 + 250 / 5000, 0.5 - 130 / 2500], abs=1e-3)


def test_a_word_on_a_defect_reaches_each_of_its_frames(api, second):
    path = f"/inspections/{second['id']}/defects/D1/reviews"
    worst = api.post(path, json={"grade": "CS4", "by": "Ada", "note": "Over a support"}).json()["defects"][0]
    assert (worst["name"], worst["grade"]["name"], worst["overrides"][0]["rigs_value"]) == (
        "D1",
        "CS4 severe",
        "CS2 fair",
    )
    after = api.post(path, json={"decision": "reject"}).json()
    assert ("D1" in by("name", after["defects"]), by("name", after["absent"])["D1"]["state"]) == (False, "not found")


def test_what_is_issued_never_changes(api, rig, first):
    before, scan_id = exports(api, first), first["elements"][0]["scans"][0]["id"]
    grade = api.get(f"/scans/{scan_id}").json()["grade"]
    api.patch(element(api, "Deck"), json={"name": "Slab", "grading": {"element": "prestressed"}}).raise_for_status()
    rust = {"decision": "add", "kind": "rust", "points": [[5, 5]]}
    refused = [
        api.post(f"/scans/{scan_id}/reviews", json=rust),
        api.patch(f"/scans/{scan_id}", json={"inspection": None}),
        api.post(f"/scans/{scan_id}/analysis"),
        api.delete(f"/scans/{scan_id}?for_good=true"),
        api.post("/scans", json={"inspection": first["id"]}),
        api.patch(f"/inspections/{first['id']}", json={"summary": "All is well."}),
        api.post(f"/inspections/{first['id']}/issue", json={"by": "Eve"}),
    ]
    assert {answer.status_code for answer in refused} == {409}
    assert (api.get(f"/inspections/{first['id']}").json(), api.get(f"/scans/{scan_id}").json()["grade"]) == (
        first,
        grade,
    )
    assert exports(api, first) == before


def test_a_correction_is_a_new_revision_and_the_old_one_stays(api, first):
    path, before = f"/inspections/{first['id']}", exports(api, first, revision=1)
    assert (
        api.post(f"{path}/revisions", json={"by": "Ada", "reason": "D3 was a pencil line"}).json()["status"]
        == "revising"
    )
    api.post(f"{path}/defects/D3/reviews", json={"decision": "reject"}).raise_for_status()
    corrected = api.post(f"{path}/issue", json={"by": "Ada"}).json()
    assert (corrected["revision"], set(by("name", corrected["defects"]))) == (2, {"D1", "D2", "D4"})
    assert (api.get(path, params={"revision": 1}).json(), exports(api, first, revision=1)) == (first, before)


def test_an_issue_that_is_cut_at_any_write_is_whole_or_not_at_all(rig, second, tmp_path, monkeypatch):
    rig[1].get("/exports/report.pdf", params={"inspection": second["id"], "units": "in"})  # It fills the cache.
    with monkeypatch.context() as patch:
        disk = Disk(tmp_path / "data", patch)
        rig[1].post(f"/inspections/{second['id']}/issue", json={"by": "Ada"}).raise_for_status()
    statuses = []
    for number, cut in enumerate(disk.cuts[-6:]):
        disk.after(cut, data := tmp_path / str(number))
        with small_station(data, size=(64, 64)) as (_, api):
            statuses.append(api.get(f"/inspections/{second['id']}").json()["status"])
            assert statuses[-1] == "open" or exports(api, second) == exports(rig[1], second)
    disk.close()
    assert list(dict.fromkeys(statuses)) == ["open", "issued"]


def test_scans_join_the_open_inspection_of_their_own_structure(api, rig, second):
    def inspection_of(**body):
        return api.post("/scans?wait=true", json=body).json()["inspection"]

    assert [inspection_of(place=DECK), inspection_of(inspection=second["id"])] == [second["id"]] * 2
    assert api.get("/state").json()["inspection"]["id"] == second["id"]
    assert [
        inspection_of(),
        inspection_of(place=DECK, inspection=None),
        inspection_of(place={"structure": "Pier"}),
    ] == [None] * 3
    assert api.post("/scans", json={"place": {"structure": "Pier"}, "inspection": second["id"]}).status_code == 422
    api.patch(f"/inspections/{second['id']}", json={"open": False})
    assert photograph(rig, DECK, [])["inspection"] is None


@pytest.mark.parametrize("way", ["evidence", "sync"])
def test_inspections_travel(api, first, second, tmp_path, way):
    if way == "evidence":
        content = api.get("/exports/evidence.zip?structure=Mill Bridge").content
    else:
        assert not any("error" in line for line in records("sync", tmp_path / "archive", "--data", tmp_path / "data"))
        content = (tmp_path / shutil.make_archive(tmp_path / "all", "zip", tmp_path / "archive")).read_bytes()
    with small_station(tmp_path / "office", size=(64, 64)) as (_, office):
        office.post("/scans?wait=true", json={"place": DECK, "grading": {"element": "reinforced"}})
        assert office.post("/evidence", files={"file": ("all.zip", content)}).json()["skipped"] == []
        assert office.get(f"/inspections/{first['id']}").json()["defects"] == first["defects"]
        assert exports(office, first, revision=1) == exports(api, first, revision=1)
        there = office.get(f"/inspections/{second['id']}").json()
        assert [(each["name"], each["state"], each["on_drawing"]) for each in there["defects"]] == [
            (each["name"], each["state"], each["on_drawing"]) for each in second["defects"]
        ]
        assert office.post(f"/scans/{first['defects'][0]['shown_best']['scan']}/analysis").status_code == 409


def test_one_scans_evidence_holds_no_other_element(api, second):
    scan_id = by("kind", second["defects"])["exposed rebar"]["shown_best"]["scan"]
    evidence = ZipFile(io.BytesIO(api.get("/exports/evidence.zip", params={"scan": scan_id}).content))
    assert (evidence.testzip(), b"Girder" in b"".join(map(evidence.read, evidence.namelist()))) == (None, False)
