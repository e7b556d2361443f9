"""`rig import`, against a daemon on the loopback address."""

import json
import shutil

import pytest
from typer.testing import CliRunner

from rig.cli.client import connected
from rig.cli.main import app
from tests.helpers import photo_bytes, write_profile


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("importing")
    with connected(folder / "data", None, str(write_profile(folder, (64, 64)))) as client:
        yield client, folder / "data"


@pytest.fixture
def rig_import(served):
    options = ["--data", str(served[1]), "--url", served[0]._url]
    return lambda *words: CliRunner().invoke(app, ["import", *map(str, words), *options], catch_exceptions=False)


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_folder_gives_a_line_for_each_photo_and_the_second_time_adds_nothing(served, rig_import, tmp_path):
    (tmp_path / "north").mkdir()
    for name, content in {"a.png": photo_bytes(1), "b.jpg": b"torn", "north/c.png": photo_bytes(2)}.items():
        (tmp_path / name).write_bytes(content)
    options = "--structure", "Bridge", "--part", "Pier 1", "--element", "reinforced", "--mm-per-px", 0.1

    first = rig_import(tmp_path, tmp_path / "gone.jpg", *options, "--json")
    good, torn, deeper, gone = lines(first)
    assert (first.exit_code, good["input"], good["fate"]) == (1, str(tmp_path / "a.png"), "imported")
    assert (deeper["place"]["element"], deeper["mm_per_px"], deeper["status"]) == ("Pier 1", 0.1, "done")
    assert "b.jpg is not a picture" in torn["error"]
    assert "Cannot read" in gone["error"]

    (tmp_path / "b.jpg").unlink()
    served[0].call("DELETE", f"/scans/{deeper['id']}")
    again = rig_import(tmp_path, *options)
    assert again.exit_code == 0
    assert f"a.png: here already as scan {good['id']}" in again.stdout
    assert "1 here already, 1 in the trash" in again.stderr
    assert len(served[0].call("GET", "/scans?structure=Bridge")["items"]) == 1


def test_evidence_comes_in_as_a_zip_or_as_a_synced_folder(served, rig_import, tmp_path):
    client, data = served
    (tmp_path / "d.png").write_bytes(photo_bytes(3))
    scan_id = lines(rig_import(tmp_path / "d.png", "--json"))[0]["id"]
    client.download("/exports/evidence.zip", tmp_path / "evidence.zip", scan=scan_id)
    shutil.copytree(data / "scans" / scan_id, tmp_path / "synced" / scan_id)
    for path in (tmp_path / "evidence.zip", tmp_path / "synced"):
        client.call("DELETE", f"/scans/{scan_id}?for_good=true")
        assert lines(rig_import(path, "--json"))[0]["imported"] == [scan_id]


def test_a_forgotten_scale_is_given_afterwards(served):
    client, data = served
    daemon = "--data", str(data), "--url", client._url
    scan = client.call("POST", "/scans/import", params={"wait": "true"}, files={"files": ("a.png", photo_bytes(77))})
    done = CliRunner().invoke(app, ["scale", scan["id"], "--scale", "10,20,110,20,25", *daemon])
    assert (scan["mm_per_px"], done.exit_code) == (None, 0)
    assert "From two points" in done.stdout
    assert client.call("GET", f"/scans/{scan['id']}")["mm_per_px"] == pytest.approx(0.25)
