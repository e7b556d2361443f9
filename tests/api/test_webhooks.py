"""Webhooks, against a receiver of our own on the loopback address."""

import base64
import hashlib
import hmac
import json
import logging
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

from rig.station import outbox
from rig.system.identity import identify
from tests.helpers import add_crack, imported, small_station, until
from tests.survey.surfaces import Crack, photograph

POOR = {"grading": {"element": "prestressed"}}


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body, status = self.rfile.read(int(self.headers["content-length"])), self.server.status
        self.server.calls.append((self.path, self.headers, body, status))
        self.server.may_answer.wait()
        if status:  # Otherwise it hangs up.
            self.send_response(status)
            self.send_header("location", "/elsewhere")
            self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def receiver(monkeypatch):
    monkeypatch.setattr(outbox, "FIRST_PAUSE_S", 0.05)
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.calls, server.status, server.may_answer = [], 204, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/hook"
        server.may_answer.set()
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.may_answer.set()
        server.shutdown()


def rig_in(data):
    return small_station(data, size=(64, 64))


def hook(api, receiver, **more):
    return api.post("/webhooks", json={"url": receiver.url, **more}).raise_for_status().json()


def taken(receiver):
    messages = [json.loads(body) for _, _, body, status in receiver.calls if status == 204]
    return [(message["type"], message["data"]["scan"]) for message in messages]


def import_unusable(api):
    black = cv2.imencode(".png", np.zeros((128, 160), np.uint8))[1].tobytes()
    return api.post("/scans/import?wait=true", files={"files": ("dark.png", black)}).json()["id"]


def visit(rig, width_mm):
    rig[1].post("/inspections", json={"structure": "Mill"})
    crack = Crack(((20, 150), (380, 150)), width_mm)
    return photograph(rig, {"structure": "Mill", "element": "Wall"}, [crack], **POOR)["id"]


def test_each_alarm_is_signed_and_sent_once(tmp_path, receiver, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("http_proxy", receiver.url.removesuffix("/hook"))  # Through it, the path would be a whole URL.
    monkeypatch.setenv("no_proxy", "")
    with rig_in(tmp_path) as (_, api):
        known = imported(api, **POOR)["id"]
        secret = hook(api, receiver)["secret"]
        api.patch(f"/scans/{known}", json={"reference": "Poor before there was a webhook"})
        reviewed = imported(api, 1, **POOR)["id"]
        until(lambda: taken(receiver))
        add_crack(api, reviewed, y=60)
        regraded = imported(api, 2, grading={"element": "reinforced"})["id"]
        api.patch(f"/scans/{regraded}", json={"grading": {"standard": "en1992", "exposure": "XC3"}})
        dark = import_unusable(api)
        until(lambda: len(taken(receiver)) >= 3)
        assert secret not in api.get("/webhooks").text + caplog.text

    assert taken(receiver) == [("scan.poor", reviewed), ("scan.poor", regraded), ("scan.unusable", dark)]
    for path, headers, body, _ in receiver.calls:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        digest = hmac.new(base64.b64decode(secret.removeprefix("whsec_")), signed, hashlib.sha256).digest()
        assert (path, headers["webhook-signature"]) == ("/hook", f"v1,{base64.b64encode(digest).decode()}")
    holders = [path for path in tmp_path.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()]
    assert [(path.name, path.stat().st_mode & 0o777) for path in holders] == [("webhooks.json", 0o600)]


def test_only_the_scan_that_has_grown_is_told_of(tmp_path, receiver):
    with rig_in(tmp_path) as rig:
        _, unchanged = visit(rig, 0.2), visit(rig, 0.2)
        hook(rig[1], receiver, on=["grown"])
        add_crack(rig[1], unchanged)
        grown = visit(rig, 0.6)
        assert until(lambda: taken(receiver)) == [("scan.grown", grown)]


@pytest.mark.parametrize(("status", "words"), [(None, "did not answer"), (307, "redirects")])
def test_a_message_waits_over_a_restart_until_it_is_taken(tmp_path, receiver, status, words):
    receiver.status = status
    with rig_in(tmp_path) as (_, api):
        hook(api, receiver)
        dark = import_unusable(api)
        until(lambda: len(receiver.calls) > 1)
        (line,) = api.get("/webhooks").json()
        assert (line["waiting"], words in line["last_error"]) == (1, True)
    with rig_in(tmp_path) as (_, api):
        receiver.status = 204
        until(lambda: api.get("/webhooks").json() == [line | {"waiting": 0, "last_error": None}])
    assert taken(receiver) == [("scan.unusable", dark)]
    assert len({(path, headers["webhook-id"]) for path, headers, _, _ in receiver.calls}) == 1


def test_a_silent_receiver_holds_up_neither_scans_nor_a_stop(tmp_path, receiver):
    receiver.may_answer.clear()
    with rig_in(tmp_path) as (_, api):
        hook(api, receiver)
        import_unusable(api)
        until(lambda: receiver.calls)
        assert imported(api, **POOR)["status"] == "done"
        assert until(lambda: [line for line in api.get("/webhooks").json() if line["waiting"] == 2])


def test_only_the_owner_sets_them_and_a_clone_has_none(tmp_path, receiver):
    with rig_in(tmp_path) as (_, api):
        token = api.post("/tokens", json={"name": "lab", "role": "calibrate"}).json()["token"]
        assert api.get("/webhooks", headers={"Authorization": f"Bearer {token}"}).status_code == 403
        for url in ("hook", "ftp://127.0.0.1/", "http://", receiver.url.replace("//", "//a:b@")):
            assert api.post("/webhooks", json={"url": url}).status_code == 422
        assert api.post("/webhooks", json={"url": receiver.url, "on": []}).status_code == 422
        first, second = hook(api, receiver)["id"], hook(api, receiver)["id"]
        assert [api.delete(f"/webhooks/{first}").status_code for _ in range(2)] == [204, 404]
    (tmp_path / "outboxes" / f"{second}.json").write_text("rot")
    with rig_in(tmp_path) as (_, api):
        assert "outbox was damaged" in api.get("/health").text
        assert [line["id"] for line in api.get("/webhooks").json()] == [second]
    identify(tmp_path, tmp_path / "no-such-root", renew=True)
    assert [*tmp_path.glob("webhooks*"), *tmp_path.glob("outboxes")] == []
