"""A script can tell what has changed: by lists, and by events that it can resume."""

import errno
import json
import os
from datetime import UTC, datetime, timedelta

import pytest

from rig.store import journal
from tests.helpers import add_crack, imported, listed, small_station, until

PIER = {"place": {"structure": "Mill", "element": "Pier"}, "grading": {"element": "reinforced"}}


def rig_in(data):
    return small_station(data, size=(64, 64))


def cursor_of(api):
    return api.get("/scans").json()["cursor"]


def since(api, cursor):
    page = api.get("/scans", params={"changed_since": cursor}).raise_for_status().json()
    return [item["id"] for item in page["items"]], page["gone"]


def replayed(station, api, **request):
    """The stream of a rig that is stopping ends once it has told all."""
    station.scanner.stopping = True
    text = api.get("/events", **request).text
    station.scanner.stopping = False
    events = [dict(line.split(": ", 1) for line in block.splitlines()) for block in text.strip().split("\n\n")]
    return [event | {"data": json.loads(event["data"])} for event in events if "data" in event]


def test_scans_are_listed_by_date_and_grade(tmp_path):
    with rig_in(tmp_path) as (station, api):
        fair = imported(api, grading={"element": "reinforced"})["id"]
        poor = imported(api, 1, grading={"element": "prestressed"})["id"]
        ungraded = imported(api, 2)["id"]
        station.records.update(fair, taken_at=datetime(2026, 5, 4, 23, 30).astimezone())

        assert listed(api, **{"from": "2026-05-04", "to": "2026-05-04"}) == [fair]
        assert listed(api, to="2026-05-04T23:00") == []
        assert listed(api, **{"from": "2026-05-06T00:00:00Z"}) == [ungraded, poor]
        assert listed(api, grade="cs2") == listed(api, grade="CS2 fair") == [fair]
        assert [listed(api, min_grade=each) for each in ("CS2", "CS3", "exceeds")] == [[poor, fair], [poor], []]
        for wrong in ({"grade": "CS9"}, {"from": "May"}, {"to": "0001-01-01"}, {"changed_since": "7"}):
            assert api.get("/scans", params=wrong).status_code == 422


def test_inspections_are_listed_by_date_and_status(tmp_path):
    with rig_in(tmp_path) as (_, api):
        old, new = (
            api.post("/inspections", json={"structure": "Mill", "date": date}).json()["id"]
            for date in ("2025-05-04", "2026-05-04")
        )
        queries = {"to": "2025-05-04"}, {"from": "2025-05-05"}, {"status": "open"}, {"status": "issued"}
        found = [[line["id"] for line in api.get("/inspections", params=query).json()] for query in queries]
        assert found == [[old], [new], [new], []]


def test_a_mirror_misses_nothing_while_the_clock_runs_backwards(tmp_path, monkeypatch):
    with rig_in(tmp_path) as (station, api):
        one, other = imported(api, **PIER)["id"], imported(api, 1)["id"]
        evidence = api.get(f"/scans/{other}/files/evidence.zip").content
        times = (datetime.now(UTC) - timedelta(days=days) for days in range(1, 999))
        monkeypatch.setattr(station.scanner.clock, "now", times.__next__)
        for change, expected in [
            (lambda: None, ([], [])),
            (lambda: add_crack(api, one, y=60), ([one], [])),
            (lambda: api.patch(f"/scans/{other}", json={"reference": "A"}), ([other], [])),
            (lambda: api.patch("/here", json=PIER | {"grading": {"element": "prestressed"}}), ([one], [])),
            (lambda: api.delete(f"/scans/{one}"), ([], [one])),
            (lambda: api.post(f"/scans/{one}/restore"), ([one], [])),
            (lambda: api.delete(f"/scans/{other}?for_good=true"), ([], [other])),
            (lambda: api.post("/evidence", files={"file": ("a.zip", evidence)}), ([other], [])),
        ]:
            cursor = cursor_of(api)
            change()
            assert since(api, cursor) == expected


def test_changed_since_takes_a_time_too(tmp_path, monkeypatch):
    monkeypatch.setattr("rig.system.clock.clock_is_trusted", lambda root: True)
    with rig_in(tmp_path) as (_, api):
        one, _ = imported(api)["id"], imported(api, 1)
        time = datetime.now(UTC).isoformat()
        add_crack(api, one, y=60)
        assert since(api, time) == ([one], [])


def test_events_tell_every_change_and_resume_after_a_restart(tmp_path):
    with rig_in(tmp_path) as (station, api):
        start = cursor_of(api)
        inspection = api.post("/inspections", json={"structure": "Mill"}).json()["id"]
        scan = imported(api, **PIER)["id"]
        api.patch(f"/scans/{scan}", json={"reference": "A"})
        api.patch(f"/scans/{scan}", json={"grading": {"element": "prestressed"}})
        api.delete(f"/scans/{scan}")
        api.post(f"/scans/{scan}/restore")
        api.post(f"/inspections/{inspection}/issue", json={"by": "Ada"}).raise_for_status()
        issued, cursor = (record := tmp_path / "scans" / scan / "scan.json").read_bytes(), cursor_of(api)
        api.patch(f"/structures/{api.get('/structures').json()[0]['id']}", json={"name": "Old Mill"})
        assert (since(api, cursor), record.read_bytes()) == (([scan], []), issued)
    with rig_in(tmp_path) as (station, api):
        api.post(f"/inspections/{inspection}/revisions", json={"by": "Ada", "reason": "A slip"})
        events = replayed(station, api, params={"after": start})
        rest = replayed(station, api, params={"after": start}, headers={"Last-Event-ID": events[3]["id"]})

    assert [event.get("event") for event in events] == [
        *("inspection.started", "scan.started", None, "scan.reviewed", "scan.changed", "scan.regraded"),
        *("scan.deleted", "scan.restored", "inspection.issued", "scan.changed", "inspection.revising"),
    ]
    assert rest == events[4:]
    finished, regraded = events[2]["data"], events[5]["data"]
    assert (finished["id"], finished["status"], finished["step"]) == (scan, "done", "finished")
    assert (finished["verdict"], finished["place"]["element"], finished["inspection"]) == ("sound", "Pier", inspection)
    assert (regraded["scan"], regraded["grade"]["name"], "id" in regraded) == (scan, "CS3 poor", False)


def test_a_reader_that_is_too_far_back_is_told(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "MOST_KEPT", 4)
    monkeypatch.setattr(journal, "SLACK", 2)
    with rig_in(tmp_path) as (station, api):
        imported(api)
        old, busy = cursor_of(api), imported(api, 1)["id"]
        for number in range(20):
            api.patch(f"/scans/{busy}", json={"reference": str(number)})
        assert api.get("/scans", params={"changed_since": old}).status_code == 410
        (reset,) = replayed(station, api, params={"after": old})
        assert (reset["event"], reset["id"]) == ("reset", cursor_of(api))
        assert len((tmp_path / "journal.jsonl").read_text().splitlines()) <= 7
    with rig_in(tmp_path) as (_, api):
        assert since(api, reset["id"]) == ([], [])


@pytest.mark.parametrize(
    ("harm", "is_seen"), [(lambda text: text[:-30], False), (lambda text: text[:-30] + "\n", True)]
)
def test_a_change_whose_line_was_lost_is_found_again(tmp_path, harm, is_seen):
    path = tmp_path / "journal.jsonl"
    with rig_in(tmp_path) as (_, api):
        scan, before = imported(api)["id"], cursor_of(api)
        add_crack(api, scan, y=60)
        lost = cursor_of(api)
    path.write_text(harm(path.read_text()))
    with rig_in(tmp_path) as (_, api):
        assert since(api, before) == ([scan], [])
        assert api.get("/scans", params={"changed_since": lost}).status_code == 410
        assert ("journal" in api.get("/health").text) == is_seen


def test_a_journal_that_is_full_or_damaged_stops_nothing_and_is_mended(tmp_path, monkeypatch):
    def fsync(descriptor):
        raise OSError(errno.ENOSPC, "No space left")

    path = tmp_path / "journal.jsonl"
    with rig_in(tmp_path) as (station, api):
        scan, cursor = imported(api)["id"], cursor_of(api)
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fsync)
            station.records.scans.list_as(station.records.get(scan).model_copy(update={"reference": "A"}))
            assert since(api, cursor) == ([scan], [])
            assert "journal of changes cannot be saved" in api.get("/health").text
        until(lambda: "journal" not in api.get("/health").text)
        with station.journal.lock:
            whole = path.read_text()
            path.write_text("rot")
        until(lambda: "journal of changes was damaged" in api.get("/health").text)
        until(lambda: path.read_text() == whole)
