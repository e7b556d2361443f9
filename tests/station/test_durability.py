"""Power cuts and failing disks, at every write, sync and rename in turn."""

import errno
import os
import shutil
import stat
from collections import namedtuple
from datetime import UTC, datetime, timedelta

import pytest

from rig.system import clock
from tests.doubles.disk import Disk
from tests.helpers import records, run, small_station

TINY = {"size": (64, 64)}
REVIEW = {"decision": "add", "kind": "rust", "points": [[5, 5]]}


def test_a_cut_anywhere_keeps_all_that_was_answered(tmp_path, monkeypatch):
    with small_station(tmp_path / "data", **TINY) as (station, api), monkeypatch.context() as patch:
        disk = Disk(tmp_path / "data", patch)
        scan = api.post("/scans?wait=captured", json={"place": {"structure": "Bridge", "element": "Pier"}}).json()
        disk.promised["scan"] = scan["id"]  # The screen is green, and the inspector walks away.
        disk.cut()
        api.get(f"/scans/{scan['id']}?wait=true")
        station.scanner.when_idle(bool).result()
        api.post(f"/scans/{scan['id']}/reviews", json=REVIEW)
        disk.promised["review"] = True
        disk.promised["token"] = api.post("/tokens", json={"name": "crew", "role": "view"}).json()["token"]
        disk.cut()
    assert len(disk.cuts) > 30
    for number, cut in enumerate(disk.cuts):
        disk.after(cut, data := tmp_path / str(number))
        with small_station(data, **TINY) as (station, api):
            listed = [api.get(f"/scans/{item['id']}?wait=true").json() for item in api.get("/scans").json()["items"]]
            assert station.records.scans.damaged == {}
            for each in listed:
                assert (
                    len(station.records.scans.folder(each["id"]).verify().frames)
                    == {"done": 6, "failed": 0}[each["status"]]
                )
            if "scan" in cut[2]:
                assert [(each["id"], each["status"]) for each in listed] == [(scan["id"], "done")]
            assert "review" not in cut[2] or listed[0]["reviews"]
            assert "token" not in cut[2] or station.tokens.power(cut[2]["token"])
    disk.close()


@pytest.mark.parametrize("call", ["fsync", "replace"])
@pytest.mark.slow
def test_a_failure_at_any_write_leaves_no_partial_file(tmp_path, monkeypatch, call):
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
            outcomes.append((answer := api.post("/scans?wait=true").json())["status"])
            assert answer["status"] == "done" or "disk is full" in (answer.get("error") or answer["detail"])
            station.scanner.when_idle(bool).result()
            station.journal.mend()  # The patrol would, at some moment of its own.
            assert not list(tmp_path.rglob("*.partial"))
            assert not station.hardware.devices.lights.drives.any()
    assert set(outcomes) == {507, "failed", "done"}  # A scan is whole without the journal and its pictures.
    assert run("verify", "--data", tmp_path).returncode == 0


def test_a_full_rig_refuses_early_and_still_starts_lists_and_deletes(tmp_path, monkeypatch):
    with small_station(tmp_path, **TINY) as (_, api):
        scan_id = api.post("/scans?wait=true").json()["id"]
    sync = os.fsync

    def full(descriptor):
        if stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", full)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: namedtuple("Usage", "free")(0))
    with small_station(tmp_path, **TINY) as (station, api):
        monkeypatch.setattr(
            station.hardware.devices.lights, "turn_on", lambda *given: pytest.fail("It lit.") if given[0] else None
        )
        assert api.get("/health").json()["scans_left"] == 0
        assert api.post("/scans").status_code == 507
        assert [item["id"] for item in api.get("/scans").json()["items"]] == [scan_id]
        assert api.delete(f"/scans/{scan_id}?for_good=true").status_code == 204
    assert not list(tmp_path.rglob("*.tiff"))


def test_a_clock_that_jumps_reorders_nothing_and_is_flagged(tmp_path, monkeypatch):
    (tmp_path / "proc/device-tree").mkdir(parents=True)
    (tmp_path / "proc/device-tree/model").write_text("Raspberry Pi 4 Model B\0")
    jump, scans = timedelta(), []
    monkeypatch.setattr(clock, "datetime", type("Jumping", (), {"now": lambda zone: datetime.now(zone) + jump}))
    with small_station(tmp_path / "data", root=tmp_path, **TINY) as (_, api):
        for hours in (0, -1, 9000):
            jump = timedelta(hours=hours)
            scans.append(api.post("/scans?wait=true").json())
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
