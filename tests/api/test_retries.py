"""Requests over a bad network: sent twice, late, or never to their end."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from rig.api import access
from rig.api.server import Server
from rig.simulator.rehearsal import simulated_profile
from rig.station.station import Station
from rig.system.settings import Settings
from tests.helpers import TOKEN, imported, listed, photo_bytes, small_station


@pytest.fixture
def api(tmp_path):
    with small_station(tmp_path, size=(64, 64)) as (_, api):
        yield api


def key(text):
    return {"Idempotency-Key": text}


def test_a_key_gives_its_own_scan_and_no_other(api):
    def send(seed):
        return api.post("/scans/import?wait=true", files={"files": ("a.png", photo_bytes(seed))}, headers=key("one"))

    assert send(0).json()["id"] == send(0).json()["id"]
    assert (send(1).status_code, api.post("/scans", headers=key("one")).status_code) == (422, 422)

    scan = api.post("/scans?wait=true", json={"reference": "7"}, headers=key("two")).json()
    api.patch(f"/scans/{scan['id']}", json={"reference": "8"})
    assert api.post("/scans", json={"reference": "7"}, headers=key("two")).json()["id"] == scan["id"]
    assert api.post("/scans", json={"place": {"spot": "9"}}, headers=key("two")).status_code == 422
    api.post("/scans?wait=true", headers=key("three"))
    assert api.post("/scans", json={"reference": "9"}, headers=key("three")).status_code == 422
    assert len(listed(api)) == 3


def test_a_change_that_is_sent_again_is_not_made_again(api):
    path = f"/scans/{imported(api)['id']}"

    def review(decision, sent_with):
        return api.post(f"{path}/reviews", json={"decision": decision, "defect": "A1"}, headers=key(sent_with))

    with ThreadPoolExecutor(3) as pool:
        assert {answer.status_code for answer in pool.map(review, ["confirm"] * 3, "aaa")} == {201}
    review("reject", "b")
    assert (review("confirm", "a").status_code, review("reject", "a").status_code) == (201, 422)
    assert [each["decision"] for each in api.get(path).json()["reviews"]] == ["add", "confirm", "reject"]
    assert [api.delete(path, headers=key("c")).status_code for _ in range(2)] == [204, 204]


def test_a_press_that_arrives_late_scans_nothing(api):
    clock_s = api.get("/state").json()["clock_s"]
    assert api.post("/scans", params={"by_s": clock_s}).status_code == 409
    scan = api.post("/scans", params={"by_s": clock_s + 600}, headers=key("press")).json()
    assert api.post("/scans", params={"by_s": clock_s}, headers=key("press")).json()["id"] == scan["id"]


def test_the_state_tells_of_news_and_of_nothing_else(api):
    before = api.get("/state").json()
    assert api.get("/state", params={"since": before["version"]}).json()["revision"] == before["revision"]
    scan = api.post("/scans?wait=true").json()
    after = api.get("/state", params={"since": before["version"]}).json()
    assert (after["last_scan"], after["running"], after["revision"] != before["revision"]) == (scan["id"], [], True)


def test_only_what_was_asked_about_is_deleted_for_good(api):
    restored, purged, later = (imported(api)["id"] for _ in range(3))
    for scan_id in (restored, purged, later):
        api.delete(f"/scans/{scan_id}")
    api.post(f"/scans/{restored}/restore")
    assert [api.delete(f"/trash/{scan_id}").status_code for scan_id in (restored, purged)] == [404, 204]
    assert (listed(api), listed(api, deleted=True)) == ([restored], [later])


@pytest.mark.parametrize("path", ["/exports/defects.csv?structure=Bridge", "/map?structure=Bridge&element=Pier"])
def test_an_unknown_filter_is_refused(api, path):
    imported(api, place={"structure": "Bridge", "element": "Pier"})
    assert (api.get(path).status_code, api.get(f"{path}&spot=1").status_code) == (200, 422)


def test_streams_that_open_at_once_keep_to_the_limit(daemon):
    address = daemon.api.base_url.host, daemon.api.base_url.port
    request = f"GET /api/v1/events HTTP/1.1\r\nHost: rig\r\nAuthorization: Bearer {TOKEN}\r\n\r\n".encode()
    with ExitStack() as open_ones:
        streams = [open_ones.enter_context(socket.create_connection(address, 60)) for _ in range(100)]
        for stream in streams:
            stream.sendall(request)
        statuses = [stream.recv(12)[-3:] for stream in streams]
    assert (0 < statuses.count(b"200") <= 64, set(statuses)) == (True, {b"200", b"429"})


@pytest.mark.parametrize("path", ["/scans/import", "/scans/1-a/reviews"])
def test_a_body_that_stalls_is_given_up(tmp_path, monkeypatch, path):
    monkeypatch.setattr(access, "LONGEST_SILENCE_S", 0.2)
    profile = simulated_profile(64, 64).model_copy(update={"calibration": None})
    server = Server(Station(profile, Settings(data=tmp_path, token=TOKEN)))
    head = f"POST /api/v1{path} HTTP/1.1\r\nHost: rig\r\nAuthorization: Bearer {TOKEN}\r\nIdempotency-Key: 1\r\n"
    head += "Content-Type: multipart/form-data; boundary=x\r\nContent-Length: 9999\r\n\r\n--x\r\n"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        with socket.create_connection(listener.getsockname(), 60) as upload:
            upload.sendall(head.encode())
            answer = upload.makefile("rb").read()
        server.should_exit = True
        thread.join()
    assert answer.startswith(b"HTTP/1.1 408")


def test_an_upload_that_is_sent_again_is_the_same_request(api):
    path = f"/inspections/{api.post('/inspections', json={'structure': 'Bridge'}).json()['id']}/logo"
    sent = [api.put(path, files={"file": ("a.png", photo_bytes(seed))}, headers=key("logo")) for seed in (0, 0, 1)]
    assert [answer.status_code for answer in sent] == [200, 200, 422]
