"""What release 0.1.0 stored opens whole. Never write tests/stored again: add a new copy beside the old."""

import json
import shutil
from pathlib import Path

import pytest

from rig.core.profile import load_profile
from rig.store.folder import ScanFolder, folders_in
from rig.system.archive import Archive, finished
from tests.doubles.disk import Disk
from tests.helpers import add_crack, listed, records, run, small_station, stationed

STORED = Path(__file__).parents[1] / "stored"
CUSTOMISED = STORED / "format-1-customised"
"""With a user's own profile, standard and model, a trash, and an element whose scans differ in name and grading."""


def as_stored(data, part="scans"):
    return {path.parent.name: json.loads(path.read_text()) for path in data.glob(f"{part}/*/scan.json")}


def holds(new, old):
    """Whether every value of the old record is still there."""
    if isinstance(old, dict):
        return all(holds(new[key], value) for key, value in old.items() if key not in ("format", "place", "cautions"))
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def check_whole(api, stored):
    assert listed(api) == sorted(stored, reverse=True)
    for scan_id, old in stored.items():
        new = api.get(f"/scans/{scan_id}").json()
        assert holds(new, old)
        assert [(name or "").strip().lower() for name in old["place"].values()] == [
            (name or "").lower() for name in new["place"].values()
        ]


@pytest.fixture
def data(tmp_path):
    return shutil.copytree(CUSTOMISED, tmp_path / "data")


def opened(data):
    return stationed(load_profile(str(data / "own.toml")), data)


def test_captures_calibration_and_tokens_open(tmp_path):
    data = shutil.copytree(STORED / "format-1", tmp_path / "data")
    assert run("verify", "--data", data).returncode == 0
    with small_station(data, size=(192, 128)) as (station, api):
        check_whole(api, stored := as_stored(STORED / "format-1"))
        assert station.hardware.calibration.daily_check.passed
        assert api.get("/tokens").json() == [{"name": "crew", "role": "view"}]
        again = api.post(f"/scans/{min(stored)}/analysis?wait=true").json()
    assert again["cracks"][0]["width_mm"] == pytest.approx(0.5, abs=0.05)
    assert again["cracks"][0]["review"] == "confirm"
    assert [folder.verify().format for folder in folders_in(data / "scans")] == [2, 2]


def test_a_users_profile_model_and_standard_go_on_working(data):
    with opened(data) as (station, api):
        check_whole(api, as_stored(CUSTOMISED))
        assert api.get("/health").json()["problems"] == []
        assert station.models.usable()["scout"].path.is_relative_to(data)
        scan = api.post("/scans?wait=true", json={"place": {"structure": "LAB3", "element": "Slab"}}).json()
        assert (scan["id"][:6], scan["mm_per_px"] > 0) == ("000006", True)
        assert add_crack(api, scan["id"])["grade"]["name"] == "seal"


def test_scans_that_disagreed_keep_their_grades_until_their_element_is_set(data):
    with opened(data) as (_, api):
        (structure,) = api.get("/structures").json()
        beam = structure["elements"][0]
        assert (beam["scans"], beam["graded_otherwise"], beam["grading"]["element"]) == (2, 1, "reinforced")
        api.patch(f"/structures/{structure['id']}/elements/{beam['id']}", json={"grading": {"element": "prestressed"}})
        api.post(f"/scans/{api.get('/trash').json()[0]}/restore")
        assert [item["grade"]["name"] for item in api.get("/scans?element=beam").json()["items"]] == ["CS3 poor"] * 3


def test_a_migration_that_is_cut_at_any_write_loses_nothing(data, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        disk = Disk(data, patch)
        with opened(data) as (_, api):
            gradings = [each["grading"] for each in api.get("/structures").json()[0]["elements"]]
    assert len(disk.cuts) > 20
    for number, cut in enumerate(disk.cuts):
        disk.after(cut, left := tmp_path / str(number))
        with opened(left) as (_, api):
            check_whole(api, as_stored(CUSTOMISED))
            (structure,) = api.get("/structures").json()
            assert [each["grading"] for each in structure["elements"]] == gradings
            assert listed(api, deleted=True) == list(as_stored(CUSTOMISED, "trash"))
    disk.close()


def test_an_old_evidence_zip_opens(tmp_path):
    archive = shutil.make_archive(tmp_path / "evidence", "zip", STORED / "format-1/scans")
    with small_station(tmp_path / "data") as (_, api):
        api.post("/evidence", files={"file": ("evidence.zip", Path(archive).read_bytes())})
        check_whole(api, as_stored(STORED / "format-1"))


def test_old_synced_copies_are_read_and_brought_up_to_date(data, tmp_path):
    archive = shutil.copytree(CUSTOMISED / "scans", tmp_path / "archive")
    assert records("analyze", min(archive.iterdir()))[0]["verdict"] == "defects"
    with opened(data):
        assert [Archive(str(archive)).send(folder) for folder in finished(data)] == [1] * 4
    for scan_id, old in as_stored(CUSTOMISED).items():
        assert holds(ScanFolder(archive / scan_id).verify().model_dump(mode="json"), old)


def test_an_old_copy_or_an_old_trash_never_undoes_a_correction(data, tmp_path):
    archive = Path(shutil.make_archive(tmp_path / "evidence", "zip", CUSTOMISED / "scans")).read_bytes()
    with opened(data) as (_, api):
        split, newest = sorted(listed(api, element="Beam"))
        api.patch(f"/scans/{split}", json={"grading": {"exposure": "XC2"}})
        assert api.get(f"/scans/{split}").json()["grading"]["element"] == "reinforced"  # That of the element.
        structure_id = api.patch(f"/scans/{split}", json={"grading": {"element": "prestressed"}}).json()["structure_id"]
        api.patch(f"/structures/{structure_id}", json={"name": "Mill"})
        (data / "scans" / newest / "scan.json").write_text("rot")
        assert api.post("/evidence", files={"file": ("old.zip", archive)}).json()["repaired"] == [newest]
        restored = api.post(f"/scans/{api.get('/trash').json()[0]}/restore").json()
        assert (restored["place"]["structure"], restored["grade"]["name"]) == ("Mill", "CS3 poor")
        assert api.get(f"/scans/{newest}").json()["grade"]["name"] == "CS3 poor"
