import json
from io import BytesIO
from urllib.parse import quote

import httpx
import pytest
import tifffile
from PIL import Image

from tests.helpers import TOKEN


@pytest.fixture(scope="module")
def scan(daemon):
    response = daemon.api.post(
        "/scans?wait=true", json={"reference": "<b>=1+1</b>", "place": {"structure": "Brücke 橋"}}
    )
    assert response.status_code == 201
    return response.json()


def upload(daemon, paths, names=None, **form):
    files = [
        ("files", (name, path.read_bytes()))
        for path, name in zip(paths, names or [path.name for path in paths], strict=True)
    ]
    return daemon.api.post("/scans/import?wait=true", files=files, data=form)


def test_a_scan_follows_the_contract(daemon, scan):
    exposures = {frame["light"]: frame["exposure_us"] for frame in scan["frames"]}
    assert [exposures[arm] for arm in "RDLU"] == [2 * exposures["A"]] * 4
    assert (scan["status"], scan["simulated"], scan["reference"]) == ("done", True, "<b>=1+1</b>")
    assert scan["mm_per_px"] == pytest.approx(0.105, abs=1e-4)
    assert daemon.api.get(f"/scans/{scan['id']}").json() == scan
    assert scan["id"] in [item["id"] for item in daemon.api.get("/scans").json()["items"]]
    assert tifffile.imread(BytesIO(daemon.api.get(f"/scans/{scan['id']}/files/stack.tiff").content)).shape == (
        448,
        640,
        5,
    )


@pytest.mark.parametrize("name", ["fused.png", "overlay.jpg", "contribution.png", "depth.jpg", "light-U.jpg"])
def test_pictures_are_served(daemon, scan, name):
    response = daemon.api.get(f"/scans/{scan['id']}/files/{name}")
    assert response.headers["content-type"].startswith("image/")
    assert Image.open(BytesIO(response.content)).size == (640, 448)


def test_only_health_is_open(daemon, scan):
    with httpx.Client(base_url=daemon.api.base_url, trust_env=False) as stranger:
        assert stranger.get("/health").json()["status"] == "ok"
        for path, methods in stranger.get(f"{daemon.url}/openapi.json").json()["paths"].items():
            for method in set(methods) if "health" not in path else ():
                for headers in ({}, {"Authorization": "Bearer wrong"}):
                    url = daemon.url + path.replace("{scan_id}", scan["id"])
                    assert stranger.request(method, url, headers=headers).status_code == 401


def test_the_cookie_serves_our_own_page_only(daemon):
    with httpx.Client(base_url=daemon.api.base_url, trust_env=False) as page:
        cookie = page.post("/session", headers={"Authorization": f"Bearer {TOKEN}"}).headers["set-cookie"].lower()
        assert "httponly" in cookie
        assert "samesite=strict" in cookie
        assert page.get("/scans", headers={"Origin": daemon.url}).status_code == 200
        assert page.post("/scans", headers={"Origin": "http://127.0.0.1:1"}).status_code == 401


def test_events_tell_each_step(daemon):
    steps = []
    with daemon.api.stream("GET", "/events") as stream:
        started = daemon.api.post("/scans")
        for line in stream.iter_lines():
            if line.startswith("data:") and (event := json.loads(line[5:])).get("id") == started.json()["id"]:
                steps.append(event["step"])
                if event["status"] != "running":
                    break
    assert started.status_code == 202
    assert steps[-11:] == [*"RDLUA", "captured", "develop", "detect", "trace", "measure", "finished"]


def test_five_frames_are_imported_and_graded_afterwards(daemon, frames):
    scan = upload(daemon, sorted(frames.iterdir()), mm_per_px="0.105", request='{"reference": "lab"}').json()
    assert (scan["verdict"], scan["reference"], scan["grade"]) == ("defects", "lab", None)
    assert scan["cracks"][0]["width_mm"] == pytest.approx(0.4, abs=0.04)
    amended = daemon.api.patch(
        f"/scans/{scan['id']}", json={"grading": {"element": "reinforced", "exposure": "XC3"}}
    ).json()
    assert (amended["grade"]["name"], amended["reference"]) == ("CS2 fair", "lab")
    x, y = scan["cracks"][0]["points"][20]
    assert daemon.api.get(f"/scans/{scan['id']}/gauge", params={"x": x, "y": y}).json()["width_mm"] == pytest.approx(
        0.4, abs=0.05
    )


def test_a_name_in_any_script_stays_intact(daemon, frames):
    name = "Brücke 橋.png"
    scan = upload(daemon, [frames / "A.png"], [name]).json()
    assert (scan["status"], scan["frames"][0]["original_name"]) == ("done", name)
    download = daemon.api.get(f"/scans/{scan['id']}/files/{quote(name)}")
    assert download.content == (frames / "A.png").read_bytes()
    assert quote(name) in download.headers["content-disposition"]


def test_a_bad_upload_is_explained_and_not_stored(daemon, frames):
    before = daemon.api.get("/scans").json()
    response = upload(daemon, [frames / f"{light}.png" for light in "RDLA"])
    assert (response.status_code, response.headers["content-type"]) == (422, "application/problem+json")
    assert "no frame U" in response.json()["detail"]
    assert daemon.api.get("/scans").json() == before


def test_analysing_again_keeps_the_earlier_result_and_the_reviews(daemon, frames):
    scan = upload(daemon, sorted(frames.iterdir())).json()
    review = {"decision": "reject", "kind": "crack", "points": scan["cracks"][0]["points"], "note": "saw cut"}
    assert daemon.api.post(f"/scans/{scan['id']}/reviews", json=review).status_code == 201
    again = daemon.api.post(f"/scans/{scan['id']}/analysis?wait=true").json()
    assert [earlier["cracks"][0]["points"] for earlier in again["earlier"]] == [review["points"]]
    assert (again["verdict"], again["cracks"][0]["review"], again["reviewed_verdict"]) == ("defects", "reject", "sound")
    assert [review["note"] for review in again["reviews"]] == ["saw cut"]


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "words"),
    [
        ("GET", "/scans/9-f", None, 404, "no scan"),
        ("GET", "/scans?limit=0", None, 422, "limit"),
        ("POST", "/scans", {"refrence": "x"}, 422, "refrence"),
        ("POST", "/scans", {"grading": {"standard": "din"}}, 422, "aashto"),
    ],
)
def test_errors_name_their_cause(daemon, method, path, body, status, words):
    problem = daemon.api.request(method, path, json=body).json()
    assert problem["status"] == status
    assert words in problem["detail"]


def test_metrics_count_scans(daemon, scan):
    assert f'rig_scans_total{{status="done",verdict="{scan["verdict"]}"}}' in daemon.api.get("/metrics").text
