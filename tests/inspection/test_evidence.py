"""Evidence ZIPs as people hand them on."""

import io
import json
from datetime import UTC, datetime
from zipfile import ZipFile

import pytest

from tests.helpers import add_crack, flip_a_digit, imported, listed, small_station

PIER = {"structure": "Bridge", "element": "Pier"}


@pytest.fixture
def ours(tmp_path):
    with small_station(tmp_path / "ours", size=(64, 64)) as (_, api):
        yield api


@pytest.fixture
def theirs(tmp_path):
    with small_station(tmp_path / "theirs", size=(64, 64)) as (_, api):
        yield api


def zipped(api, scan):
    return api.get("/exports/evidence.zip", params={"scan": scan["id"]}).raise_for_status().content


def repacked(*zips, name=lambda name: name, content=lambda name, content: content):
    with ZipFile(packed := io.BytesIO(), "w") as new:
        for old in (ZipFile(io.BytesIO(each)) for each in zips):
            for each in old.namelist():
                new.writestr(name(each), content(each, old.read(each)))
        new.writestr("__MACOSX/frames/._picture.png", b"\0")
    return packed.getvalue()


def take(api, *zips):
    answer = api.post("/evidence", files=[("file", (f"{number}.zip", each)) for number, each in enumerate(zips)])
    return {what: ids for what, ids in answer.raise_for_status().json().items() if ids}


@pytest.mark.parametrize(
    "name",
    [
        lambda name: "Pier north/" + name.partition("/")[2],
        lambda name: f"Job 7/day 2/scans/{name}",
        lambda name: f"Job 7/{name}".replace("/", "\\"),
        lambda name: name.partition("/")[2],
    ],
    ids=["renamed", "deeper", "backslashes", "bare"],
)
def test_a_scan_is_found_wherever_it_lies(ours, theirs, name):
    scan = imported(theirs, place=PIER, grading={"element": "prestressed"})
    assert take(ours, repacked(zipped(theirs, scan), name=name)) == {"imported": [scan["id"]]}
    assert ours.get(f"/scans/{scan['id']}").json() == scan
    assert take(ours, zipped(theirs, scan)) == {"unchanged": [scan["id"]]}


def test_what_cannot_be_taken_is_named_and_spares_the_rest(ours, theirs):
    good, rotten, deleted = (imported(theirs, seed) for seed in range(3))
    take(ours, zipped(theirs, deleted))
    ours.delete(f"/scans/{deleted['id']}")
    broken = repacked(zipped(theirs, rotten), content=lambda name, content: content + b"!" * ("frames" in name))
    answer = take(ours, zipped(theirs, good), broken, b"no ZIP", zipped(theirs, deleted))
    assert answer["imported"] == listed(ours) == [good["id"]]
    assert [each["name"] for each in answer["skipped"]] == [f"1.zip: {rotten['id']}", "2.zip", deleted["id"]]
    assert ours.post("/evidence", files={"file": ("a.zip", broken)}).status_code == 422


def test_reviews_from_both_rigs_are_merged_once(ours, theirs):
    scan = imported(theirs)
    take(ours, zipped(theirs, scan))
    add_crack(theirs, scan["id"], y=30, note="theirs first")
    assert take(ours, zipped(theirs, scan)) == {"merged": [scan["id"]]}

    add_crack(ours, scan["id"], y=35, note="ours")
    add_crack(theirs, scan["id"], y=40, note="theirs second")
    theirs.post(f"/scans/{scan['id']}/reviews", json={"decision": "reject", "defect": "A3", "note": "a hair"})
    assert take(ours, zipped(theirs, scan)) == {"merged": [scan["id"]]}
    entries = ours.get(f"/scans/{scan['id']}").json()["entries"]
    standing = {entry["note"]: entry["standing"] for entry in entries}
    assert standing == {"": "defect", "theirs first": "defect", "ours": "defect", "a hair": "rejected"}
    assert take(ours, zipped(theirs, scan)) == {"unchanged": [scan["id"]]}
    assert take(theirs, zipped(ours, scan)) == {"merged": [scan["id"]]}


@pytest.mark.parametrize("file", ["scan.json", "calibration.json", "frames/R.tiff"])
def test_a_good_copy_repairs_a_damaged_scan(ours, tmp_path, file):
    scan = ours.post("/scans?wait=true").json()
    copy = zipped(ours, scan)
    flip_a_digit(tmp_path / "ours/scans" / scan["id"] / file, "")
    assert take(ours, copy) == {"repaired": [scan["id"]]}
    assert (zipped(ours, scan).count(b"checksum"), ours.get("/health").json()["status"]) == (1, "ok")
    assert ours.get(f"/scans/{scan['id']}").json() == scan


def test_an_import_follows_our_element_and_says_so(ours, theirs):
    imported(ours, place=PIER, grading={"element": "prestressed"})
    scan = imported(theirs, place={"structure": "bridge", "element": "pier"}, grading={"element": "reinforced"})
    assert take(ours, zipped(theirs, scan)) == {"imported": [scan["id"]], "regraded": [scan["id"]]}
    assert [item["grade"]["name"] for item in ours.get("/scans").json()["items"]] == ["CS3 poor"] * 2
    assert ours.get("/places").json() == {"Bridge": ["Pier"]}


def test_an_absurd_id_does_not_use_up_the_count(ours, theirs):
    def as_format_1(name, content):
        if not name.endswith("scan.json"):
            return content
        record = json.loads(content) | {"id": "999999999999999-ab", "format": 1}
        del record["checksum"]
        return json.dumps(record)

    answer = take(ours, repacked(zipped(theirs, imported(theirs)), content=as_format_1))
    assert "No rig has counted" in answer["skipped"][0]["reason"]
    assert ours.post("/scans?wait=true").json()["id"].startswith("000001-")


def test_a_merge_keeps_our_last_word_though_our_clock_went_back(ours, theirs, monkeypatch):
    scan = imported(theirs)
    take(ours, zipped(theirs, scan))
    for year, decision in ((2031, "reject"), (2021, "confirm")):
        monkeypatch.setattr(ours.app.state.station.records, "now", lambda year=year: datetime(year, 1, 1, tzinfo=UTC))
        ours.post(f"/scans/{scan['id']}/reviews", json={"decision": decision, "defect": "A1"})
    add_crack(theirs, scan["id"], y=90)
    take(ours, zipped(theirs, scan))
    assert [entry["standing"] for entry in ours.get(f"/scans/{scan['id']}").json()["entries"]] == ["defect"] * 2


def test_a_scan_that_was_corrected_there_is_named(ours, theirs):
    scan = imported(theirs, place=PIER, grading={"element": "reinforced"})
    take(ours, zipped(theirs, scan))
    theirs.patch(f"/scans/{scan['id']}", json={"grading": {"element": "prestressed"}})
    assert take(ours, zipped(theirs, scan)) == {"differing": [scan["id"]]}
