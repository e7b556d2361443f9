"""Power cuts and failing disks, at every write, sync and rename in turn."""

import errno
import os
import shutil
import stat
from collections import namedtuple
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from rig.station import clock
from rig.store.folder import ScanFolder
from rig.store.scans import Store
from tests.helpers import records, run, small_station

TINY = {"size": (64, 64)}
REVIEW = {"decision": "add", "kind": "rust", "points": [[5, 5]]}


class Disk:
    """Keeps only what was synced: a file's bytes as of its last fsync, and a folder's names as of its own."""

    def __init__(self, root, monkeypatch):
        self.root, self.files, self.folders, self.cuts, self.promised = root, {}, {}, [], {}
        self.handles = []  # Held open, so that no inode number is used twice.
        for path in [root, *root.rglob("*")]:
            self.remember(path)
        sync, rename = os.fsync, os.replace

        def synced(descriptor):
            sync(descriptor)
            inode = os.fstat(descriptor).st_ino
            for path in [root, *root.rglob("*")]:
                if path.exists() and path.stat().st_ino == inode:
                    self.remember(path)
            self.cut()

        def renamed(source, target):
            rename(source, target)
            # The worst that a disk may do: keep a new name before anyone asked it to.
            kept = dict(self.folders)
            self.remember(Path(target).parent)
            self.cut()
            self.folders = kept

        monkeypatch.setattr(os, "fsync", synced)
        monkeypatch.setattr(os, "replace", renamed)

    def remember(self, path):
        self.handles.append(os.open(path, os.O_RDONLY))
        if path.is_dir():
            self.folders[path.stat().st_ino] = {each.name: (each.inode(), each.is_dir()) for each in os.scandir(path)}
        else:
            self.files[path.stat().st_ino] = path.read_bytes()

    def cut(self):
        self.cuts.append((dict(self.files), dict(self.folders), dict(self.promised)))

    def after(self, cut, into, inode=None):
        into.mkdir()
        for name, (child, is_folder) in cut[1].get(inode or self.root.stat().st_ino, {}).items():
            self.after(cut, into / name, child) if is_folder else (into / name).write_bytes(cut[0].get(child, b""))


def test_field_report_25_a_cut_anywhere_keeps_all_that_was_answered(tmp_path, monkeypatch):
    with small_station(tmp_path / "data", **TINY) as (station, api), monkeypatch.context() as patch:
        disk = Disk(tmp_path / "data", patch)
        scan = api.post("/scans?wait=true").json()
        disk.promised["scan"] = scan["id"]
        station.workers.when_idle(bool).result()
        api.post(f"/scans/{scan['id']}/reviews", json=REVIEW)
        disk.promised["review"] = True
        disk.promised["token"] = api.post("/tokens", json={"name": "crew", "role": "view"}).json()["token"]
        disk.cut()
    assert len(disk.cuts) > 30
    for number, cut in enumerate(disk.cuts):
        disk.after(cut, data := tmp_path / str(number))
        with small_station(data, **TINY) as (station, api):
            listed = [api.get(f"/scans/{item['id']}?wait=true").json() for item in api.get("/scans").json()["items"]]
            assert station.store.damaged == {}
            for each in listed:
                assert len(station.store.folder(each["id"]).verify().frames) == {"done": 6, "failed": 0}[each["status"]]
            if "scan" in cut[2]:
                assert [(each["id"], each["status"]) for each in listed] == [(scan["id"], "done")]
            assert "review" not in cut[2] or listed[0]["reviews"]
            assert "token" not in cut[2] or station.tokens.power(cut[2]["token"])
    for handle in disk.handles:
        os.close(handle)


@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_field_report_24_a_failure_at_any_write_leaves_no_partial_file(tmp_path, monkeypatch, call):
    real, left, outcomes = getattr(os, call), [-1], []

    def failing(*arguments):
        left[0] -= 1
        if left[0] == 0:
            raise OSError(errno.ENOSPC, "No space left on device")
        real(*arguments)

    with small_station(tmp_path, **TINY) as (station, api):
        monkeypatch.setattr(os, call, failing)
        while left[0] <= 0:
            left[0] = len(outcomes) + 1
            outcomes.append(api.post("/scans?wait=true").json()["status"])
            station.workers.when_idle(bool).result()
            assert not list(tmp_path.rglob("*.partial"))
            assert not station.apparatus.devices.lights.drives.any()
    assert list(dict.fromkeys(outcomes)) == [507, "failed", "done"]  # The last writes are only of pictures.
    assert run("verify", "--data", tmp_path).returncode == 0


def test_field_report_24_a_full_rig_refuses_early_and_still_starts_lists_and_deletes(tmp_path, monkeypatch):
    with small_station(tmp_path, **TINY) as (_, api):
        scan_id = api.post("/scans?wait=true").json()["id"]
    (tmp_path / "index.sqlite").unlink()
    sync = os.fsync

    def full(descriptor):
        if stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", full)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: namedtuple("Usage", "free")(0))
    with small_station(tmp_path, **TINY) as (station, api):
        monkeypatch.setattr(
            station.apparatus.devices.lights, "turn_on", lambda *given: pytest.fail("It lit.") if given[0] else None
        )
        assert api.get("/health").json()["scans_left"] == 0
        assert api.post("/scans").status_code == 507
        assert [item["id"] for item in api.get("/scans").json()["items"]] == [scan_id]
        assert api.delete(f"/scans/{scan_id}?for_good=true").status_code == 204
    assert not list(tmp_path.rglob("*.tiff"))


def test_field_report_26_a_clock_that_jumps_reorders_nothing_and_is_flagged(tmp_path, monkeypatch):
    (tmp_path / "proc/device-tree").mkdir(parents=True)
    (tmp_path / "proc/device-tree/model").write_text("Raspberry Pi 4 Model B\0")
    jumps = iter([timedelta(), timedelta(hours=-1), timedelta(days=365)])
    monkeypatch.setattr(clock, "datetime", type("Jumping", (), {"now": lambda zone: datetime.now(zone) + next(jumps)}))
    with small_station(tmp_path / "data", root=tmp_path, **TINY) as (_, api):
        scans = [api.post("/scans?wait=true").json() for _ in range(3)]
        api.put("/clock", json={"now": "2030-05-06T07:08:00+02:00"})
        scans.append(api.post("/scans?wait=true").json())
        assert [item["id"] for item in api.get("/scans").json()["items"]] == [scan["id"] for scan in reversed(scans)]
    assert [scan["clock_trusted"] for scan in scans] == [False, False, False, True]
    assert datetime.fromisoformat(scans[-1]["started_at"]).astimezone(UTC).strftime("%Y %H") == "2030 05"


def test_verify_names_a_damaged_scan_and_spares_the_rest(tmp_path):
    with small_station(tmp_path, **TINY) as (_, api):
        ids = [api.post("/scans?wait=true").json()["id"] for _ in range(2)]
    (tmp_path / "scans" / ids[0] / "frames/L.tiff").write_bytes(b"rot")
    damaged, whole = records("verify", "--data", tmp_path)
    assert "L.tiff" in damaged["error"]
    assert whole == {"input": ids[1], "status": "done"}


def test_a_store_of_format_1_opens_whole(tmp_path):
    """Every later release must pass this. Never write the stored copy again: add a new one beside it."""
    shutil.copytree(Path(__file__).parents[1] / "stored/format-1", tmp_path / "data")
    captured, imported = (ScanFolder(path).verify() for path in sorted((tmp_path / "data/scans").iterdir()))
    assert (captured.place.structure, captured.grade.name, captured.reviews[0].note) == ("Brücke", "CS2 fair", "seen")
    assert (len(captured.earlier), imported.frames[0].original_name) == (1, "橋.png")
    assert len(Store(tmp_path / "data").select()) == 2
    with small_station(tmp_path / "data", size=(192, 128)) as (station, api):
        assert station.apparatus.calibration.daily_check.passed
        assert api.get("/tokens").json() == [{"name": "crew", "role": "view"}]
        again = api.post(f"/scans/{captured.id}/analysis?wait=true").json()
    assert again["cracks"][0]["width_mm"] == pytest.approx(0.5, abs=0.05)
    assert again["cracks"][0]["review"] == "confirm"
