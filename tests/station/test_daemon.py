"""The daemon as a process: starting, stopping and being killed."""

import signal
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.helpers import records, run, serving, until, write_profile


@pytest.fixture
def slow(tmp_path):
    """A rig whose frames take their real time, and whose LEDs outlive it."""
    return write_profile(tmp_path, (256, 256), real_time=True, latch_file=str(tmp_path / "lit"))


@pytest.mark.slow
def test_scans_and_the_token_outlive_a_restart(tmp_path):
    profile, data = write_profile(tmp_path, (256, 256)), tmp_path / "data"
    with serving(profile, data, token="") as daemon:
        (scan,) = records("scan", "--data", data, "--structure", "Pont Neuf")
        token = (data / "token").read_text().strip()
        assert token not in daemon.greeting
        assert stat.S_IMODE((data / "token").stat().st_mode) == 0o600
        assert run("pair", "--data", data).stdout.endswith(f"{daemon.url}/#token={token}\n")
        assert "Another rig is serving" in run("serve", "--profile", profile, "--data", data, "--port", 0).stderr
    assert "No rig answers" in run("scan", "--data", data).stderr
    with serving(profile, data, token="") as daemon:
        assert (data / "token").read_text().strip() == token
        assert daemon.api.get(f"/scans/{scan['id']}").json() == scan
        assert daemon.api.get(f"/scans/{scan['id']}/files/fused.png").status_code == 200
    (again,) = records("analyze", data / "scans" / scan["id"])
    assert (again["cracks"], again["simulated"]) == (scan["cracks"], True)


def test_a_capture_blocks_nothing_but_another_capture(slow, tmp_path):
    with serving(slow, tmp_path / "data") as daemon:
        scan_id = daemon.api.post("/scans").json()["id"]
        until((tmp_path / "lit").read_text)
        assert daemon.api.get("/health").json()["capturing"]
        assert daemon.api.post("/scans").status_code == 409
        assert daemon.api.post(f"/scans/{scan_id}/cancel").json()["status"] == "cancelled"
        assert (tmp_path / "lit").read_text() == ""
        assert daemon.api.post("/scans").status_code == 202


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_the_lights_do_not_outlast_a_stop(slow, tmp_path, how):
    lit = tmp_path / "lit"
    with serving(slow, tmp_path / "data") as daemon:
        scan_id = daemon.api.post("/scans").json()["id"]
        until(lambda: lit.read_text() == "R")
        daemon.process.send_signal(how)
        daemon.process.wait()
    assert bool(lit.read_text()) == (how == signal.SIGKILL)
    with serving(slow, tmp_path / "data") as daemon:
        assert lit.read_text() == ""
        assert daemon.api.get(f"/scans/{scan_id}").json()["status"] in ("failed", "cancelled")


def test_a_stop_is_clean_and_tells_the_inspector_to_capture_again(slow, tmp_path, capfd):
    with serving(slow, tmp_path / "data") as daemon, ThreadPoolExecutor(1) as pool:
        with daemon.api.stream("GET", "/events") as stream:
            pressed = pool.submit(daemon.api.post, "/scans?wait=captured")
            until((tmp_path / "lit").read_text)
            daemon.process.terminate()
            assert '"status":"failed"' in stream.read().decode().replace(" ", "")
        scan = pressed.result().json()
        daemon.process.wait()
    assert (scan["status"], scan["error"]) == ("failed", "The rig stopped during the capture. Capture it again.")
    assert "Traceback" not in capfd.readouterr().err
