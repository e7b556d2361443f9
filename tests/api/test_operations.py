import os
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from tests.helpers import RIG, TOKEN, needs, run, serving, small_station, write_profile

EXAMPLES = Path(__file__).parents[2] / "docs/examples"


def test_a_retried_trigger_never_scans_twice(tmp_path):
    def trigger(api):
        return api.post("/scans?wait=true", headers={"Idempotency-Key": "order 7"}).json()["id"]

    with small_station(tmp_path) as (_, api), ThreadPoolExecutor(4) as pool:
        (scan_id,) = set(pool.map(trigger, [api] * 4))
    with small_station(tmp_path) as (_, api):
        assert trigger(api) == scan_id
        assert len(api.get("/scans").json()["items"]) == 1


def test_filters_paging_and_an_elements_grading(tmp_path):
    with small_station(tmp_path, size=(64, 64)) as (_, api):

        def scan(element, **more):
            return api.post(
                "/scans?wait=true", json={"place": {"structure": "Größe 100%", "element": element}, **more}
            ).json()

        def listed(**query):
            return [item["id"] for item in api.get("/scans", params=query).json()["items"]]

        first, other = scan("Pier", grading={"element": "prestressed", "exposure": "XS1"}), scan("Deck")
        second = scan("Pier")
        assert (second["grading"], other["grading"]["element"]) == (first["grading"], None)
        api.patch(f"/scans/{second['id']}", json={"grading": {"element": "reinforced", "exposure": "XC1"}})
        assert api.get(f"/scans/{first['id']}").json()["grading"]["exposure"] == "XC1"

        scan("Deck", grading={"element": "reinforced", "exposure": "XC4"})
        assert api.get(f"/scans/{other['id']}").json()["grading"]["exposure"] == "XC4"

        assert listed(element="Pier") == [second["id"], first["id"]]
        assert (len(listed(search="GRÖSSE 100%")), listed(search="' OR 1=1 --"), listed(search="_")) == (4, [], [])
        assert listed(element="Pier", before=api.get("/scans?element=Pier&limit=1").json()["next"]) == [first["id"]]


def test_named_tokens_do_only_their_role_and_can_be_revoked(daemon):
    environment = os.environ | {"RIG_TOKEN": TOKEN, "RIG_DATA": str(daemon.data)}
    tokens = {
        role: daemon.api.post("/tokens", json={"name": role, "role": role}).json()["token"]
        for role in ("view", "operate")
    }
    tokens["calibrate"] = run("token", "add", "calibrate", "calibrate", env=environment).stdout.strip()

    def refused(role):
        calls = [("GET", "/scans"), ("DELETE", "/scans/9-f"), ("GET", "/calibration"), ("GET", "/tokens")]
        answers = [daemon.api.request(*call, headers={"Authorization": f"Bearer {tokens[role]}"}) for call in calls]
        return [answer.status_code for answer in answers if answer.status_code in (401, 403)]

    assert [refused(role) for role in tokens] == [[403] * 3, [403] * 2, [403]]
    assert tokens["view"] not in (daemon.data / "tokens.json").read_text()
    run("token", "revoke", "operate", env=environment)
    assert refused("operate") == [401] * 4


def test_a_cloned_card_becomes_another_rig(tmp_path):
    serial, data = tmp_path / "proc/device-tree/serial-number", tmp_path / "data"
    serial.parent.mkdir(parents=True)
    seen = []
    for board in ("aaaa", "aaaa", "bbbb"):
        serial.write_text(f"{board}\0")
        with small_station(data, root=tmp_path) as (_, api):
            seen.append(
                (api.get("/health").json()["rig"], len(api.get("/tokens").json()), (data / "calibration.json").exists())
            )
            api.post("/tokens", json={"name": "crew", "role": "view"})
        (data / "calibration.json").touch()
    assert seen[1] == (seen[0][0], 1, True)
    assert seen[2][0] != seen[0][0]
    assert seen[2][1:] == (0, False)


def test_limits_are_refused_before_the_body_is_read(daemon):
    assert daemon.api.post("/scans", content=b" " * 2**22).status_code == 413
    assert daemon.api.post("/scans/import", content=iter([b"no length"])).status_code == 411
    with ExitStack() as streams:
        answers = [streams.enter_context(daemon.api.stream("GET", "/events")).status_code for _ in range(66)]
    assert (answers[0], answers[-1]) == (200, 429)


@pytest.mark.parametrize(
    "example", [["bash", EXAMPLES / "scan.sh"], [sys.executable, EXAMPLES / "scan.py"]], ids=["curl", "python"]
)
def test_the_examples_run(daemon, tmp_path, example):
    environment = os.environ | {"RIG_URL": daemon.url, "RIG_TOKEN": TOKEN, "no_proxy": "*"}
    if (
        example[0] == "bash"
        and subprocess.run("curl --json '' --version && jq --version", shell=True, capture_output=True).returncode
    ):
        assert not os.environ.get("CI")
        pytest.skip("This example needs curl and jq.")
    printed = subprocess.run(example, env=environment, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert printed.startswith("done: ") or "Pier 4" in printed


@needs("openssl")
def test_tls_and_logs_without_secrets(tmp_path):
    pem = tmp_path / "rig.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=rig -addext subjectAltName=IP:127.0.0.1 -keyout -"
    pem.write_bytes(subprocess.run(make.split(), capture_output=True, check=True).stdout)
    command = [
        RIG,
        "serve",
        "--profile",
        write_profile(tmp_path, (64, 64)),
        "--data",
        tmp_path,
        "--port",
        "0",
        "--tls-cert",
        pem,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            process.stdout.readline()
            url = (tmp_path / "url").read_text().strip()
            assert httpx.get(
                f"{url}/api/v1/health", verify=ssl.create_default_context(cafile=pem), trust_env=False, timeout=60
            ).is_success
            assert run("scan", "--data", tmp_path, env=os.environ | {"RIG_CERTIFICATE": str(pem)}).returncode == 0
        finally:
            process.terminate()
        log = process.stderr.read()
    assert url.startswith("https://")
    assert '"status": "done"' in log
    assert (tmp_path / "token").read_text().strip() not in log


@pytest.mark.slow
def test_schemathesis_finds_no_500(tmp_path):
    with serving(write_profile(tmp_path, (64, 64)), tmp_path / "data") as daemon:
        daemon.api.post("/scans?wait=true")
        command = [
            Path(RIG).with_name("schemathesis"),
            "run",
            f"{daemon.url}/openapi.json",
            "--header",
            f"Authorization: Bearer {TOKEN}",
        ]
        command += [
            "--checks",
            "not_a_server_error",
            "--max-examples",
            "8",
            "--seed",
            "1",
            "--phases",
            "fuzzing",
            "--exclude-path",
            "/api/v1/events",
            "--exclude-path",
            "/api/v1/webhooks",  # The rig would call whatever addresses were made up.
        ]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"no_proxy": "*"})
    assert done.returncode == 0, done.stdout[-4000:]
