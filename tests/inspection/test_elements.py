"""An element is stored once, and only a deliberate change alters it."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from rig.judge.standards import SHIPPED
from tests.helpers import add_crack, imported, small_station

PIER = {"structure": "Lab3", "element": "Pier 1"}
REINFORCED, PRESTRESSED = {"element": "reinforced"}, {"element": "prestressed"}


@pytest.fixture
def rig(tmp_path):
    with small_station(tmp_path, size=(64, 64)) as station_and_api:
        yield station_and_api


@pytest.fixture
def api(rig):
    return rig[1]


def patch(api, scan, **changes):
    return api.patch(f"/scans/{scan['id']}", json=changes).raise_for_status().json()


def again(api, scan):
    return api.get(f"/scans/{scan['id']}").json()


def capture(api, query="", **body):
    return api.post(f"/scans?wait=true{query}", json=body or None).raise_for_status().json()


def grades(api):
    return [item["grade"]["name"] for item in api.get("/scans").json()["items"] if item["max_width_mm"] == 0.4]


def test_a_capture_does_not_undo_a_corrected_grading(api):
    first = imported(api, place=PIER, grading=REINFORCED)
    assert grades(api) == ["CS2 fair"]  # AASHTO asks for no exposure.
    patch(api, first, grading=PRESTRESSED)
    capture(api, place=PIER)
    capture(api, "&here=true")
    assert capture(api, place=PIER, grading={"element": None, "exposure": None})["grading"]["element"] == "prestressed"
    assert grades(api) == ["CS3 poor"]


def test_a_correction_holds_for_a_capture_that_is_still_queued(rig):
    (station, api), go_on = rig, threading.Event()
    first = imported(api, place=PIER)
    station.scanner.when_idle(go_on.wait)
    queued = api.post("/scans?wait=captured", json={"place": PIER, "grading": REINFORCED}).json()
    patch(api, first, grading=PRESTRESSED)
    go_on.set()
    assert api.get(f"/scans/{queued['id']}?wait=true").json()["grading"]["element"] == "prestressed"
    assert grades(api) == ["CS3 poor"]


def test_two_corrections_at_once_never_split_an_element(api):
    scans = [imported(api, place=PIER) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        for _ in range(15):
            list(pool.map(lambda scan, grading: patch(api, scan, grading=grading), scans, (REINFORCED, PRESTRESSED)))
            assert len(set(grades(api))) == 1
            assert again(api, scans[0])["grading"] == again(api, scans[1])["grading"]


def test_a_restored_scan_follows_its_element(api):
    kept, deleted = (imported(api, place=PIER, grading=REINFORCED) for _ in range(2))
    api.delete(f"/scans/{deleted['id']}")
    patch(api, kept, grading=PRESTRESSED)
    api.post(f"/scans/{deleted['id']}/restore")
    assert capture(api, place=PIER)["grading"]["element"] == "prestressed"
    assert grades(api) == ["CS3 poor"] * 2


def test_a_patch_changes_only_the_keys_that_it_gives(api):
    scan = imported(api, place=PIER, reference="order 7", grading={**REINFORCED, "exposure": "XC1"})
    assert patch(api, scan, place={"spot": "s9"})["place"] == {**PIER, "spot": "s9"}
    assert patch(api, scan, grading={"exposure": "XS1"})["grading"]["element"] == "reinforced"
    cleared = patch(api, scan, place={"spot": None}, reference=None, grading={"exposure": None})
    assert (cleared["place"], cleared["reference"]) == ({**PIER, "spot": None}, None)
    assert cleared["grading"] == {"standard": "aashto", "element": "reinforced", "exposure": None}
    assert patch(api, scan, place=None, grading=None)["grade"] is None
    assert api.get("/structures").json()[0]["elements"][0]["grading"]["element"] == "reinforced"


def test_a_new_standard_keeps_what_still_applies(api):
    scan = imported(api, place=PIER, grading={**REINFORCED, "exposure": "XC1"})
    assert patch(api, scan, grading={"standard": "en1992"})["grade"]["name"] == "within wmax"
    assert patch(api, scan, grading={"standard": "aci"})["grading"] == {
        "standard": "aci",
        **REINFORCED,
        "exposure": None,
    }


def test_a_refused_change_stores_nothing(api):
    scan = imported(api)
    assert api.patch(f"/scans/{scan['id']}", json={"place": PIER, "grading": {"standard": "din"}}).status_code == 422
    assert (api.get("/structures").json(), again(api, scan)) == ([], scan)


def test_mending_a_name_keeps_the_grades(api):
    one, other = (imported(api, place={**PIER, "element": "Pire 1"}, grading=PRESTRESSED) for _ in range(2))
    (structure,) = api.get("/structures").json()
    path = f"/structures/{structure['id']}"
    assert patch(api, one, place={"element": "Pier 2"})["grade"]["name"] == "CS3 poor"
    assert api.patch(f"{path}/elements/{other['element_id']}", json={"name": "pier 2"}).status_code == 409
    api.patch(f"{path}/elements/{other['element_id']}", json={"name": "Pier 1"})
    api.patch(path, json={"name": "Mill Bridge"})
    assert api.get("/places").json() == {"Mill Bridge": ["Pier 1", "Pier 2"]}
    assert api.get("/scans?search=mill pier 1").json()["items"][0]["id"] == other["id"]
    assert grades(api) == ["CS3 poor"] * 2


def test_names_that_differ_in_case_or_spacing_are_one(api):
    imported(api, place=PIER, grading=PRESTRESSED)
    assert imported(api, place={"structure": "lab3 ", "element": "PIER  1"})["place"] == {**PIER, "spot": None}
    assert (api.get("/places").json(), grades(api)) == ({"Lab3": ["Pier 1"]}, ["CS3 poor"] * 2)


def test_the_place_carries_over_but_not_the_spot(tmp_path):
    with small_station(tmp_path, size=(64, 64)) as (_, api):
        patch(api, capture(api, "&here=true"), place=PIER, grading=PRESTRESSED)
        api.patch("/here", json={"place": {"spot": "north"}})
        older, newer = capture(api, "&here=true"), capture(api, "&here=true")
        assert [scan["place"] for scan in (older, newer)] == [{**PIER, "spot": "north"}, {**PIER, "spot": None}]
        patch(api, older, place={"element": "Deck"})
        assert capture(api)["place"]["structure"] is None
    with small_station(tmp_path, size=(64, 64)) as (_, api):
        here = api.get("/state").json()["here"]
    assert (here["place"]["element"], here["grading"]["element"]) == ("Pier 1", "prestressed")


def test_standards_go_on_working_beside_stray_files_and_after_removal(api, tmp_path):
    (folder := tmp_path / "standards").mkdir()
    shutil.copy(SHIPPED / "aashto.toml", folder / "mine.toml")
    (folder / "._mine.toml").write_bytes(b"\0\5\26\7\xff")
    assert api.get("/health").json()["status"] == "ok"
    (folder / "broken.toml").write_text("name = ")
    assert set(api.get("/standards").json()) == {"aashto", "aci", "en1992", "mine"}
    assert "broken.toml" in api.get("/health").json()["problems"][0]

    scan = imported(api, place=PIER, grading={"standard": "mine", **REINFORCED})
    shutil.rmtree(folder)
    assert add_crack(api, scan["id"], y=40, width_mm=2)["grade"]["name"] == "CS3 poor"
    assert imported(api, place=PIER)["grade"]["name"] == "CS2 fair"


def test_a_described_element_does_not_give_up_its_name(api):
    real = imported(api, place=PIER, grading=PRESTRESSED)
    api.delete(f"/scans/{real['id']}?for_good=true")
    slip = imported(api, place={**PIER, "structure": "Lba3"})
    assert api.patch(f"/structures/{slip['structure_id']}", json={"name": "Lab3"}).status_code == 409


def test_grading_a_scan_with_no_place_does_not_move_the_rig(api):
    scan = capture(api)
    api.patch("/here", json={"place": PIER})
    patch(api, scan, grading=REINFORCED)
    assert api.get("/here").json()["place"]["element"] == "Pier 1"


def test_an_element_of_the_next_structure_starts_with_no_type(api):
    capture(api, place=PIER, grading=PRESTRESSED)
    assert api.patch("/here", json={"place": {"structure": "Mill"}}).json()["grading"]["element"] is None
