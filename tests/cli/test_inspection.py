"""An inspection from the command line, against a daemon on the loopback address."""

import json

import pytest
from typer.testing import CliRunner

from rig.cli.client import connected
from rig.cli.main import app
from rig.core.errors import RigError
from tests.helpers import photo_bytes, write_profile


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    with connected(folder / "data", None, str(write_profile(folder, (64, 64)))) as client:
        yield client, folder / "data"


@pytest.fixture
def rig(served):
    def run(*words):
        options = ["--data", str(served[1]), "--url", served[0]._url]
        result = CliRunner().invoke(app, [*map(str, words), *options], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return [json.loads(line) for line in result.stdout.splitlines()] if "--json" in words else result.output

    return run


def cracked_photo(client):
    files = {"files": ("wall.png", photo_bytes())}
    scan = client.call("POST", "/scans/import?wait=true", files=files, data={"mm_per_px": 0.5})["id"]
    crack = {"decision": "add", "kind": "crack", "points": [[5, 20], [150, 20]], "width_mm": 0.4, "by": "Bo"}
    return client.call("POST", f"/scans/{scan}/reviews", json=crack)["id"]


def test_from_start_to_revision(served, rig, tmp_path):
    (picture := tmp_path / "elevation.png").write_bytes(photo_bytes())
    (started,) = rig("inspection", "start", "Mill [red]", "--inspector", "Ada", "--weather", "Dry", "--json")
    visit, pier, scan = started["id"], ("mill [RED]", "Pier 1"), cracked_photo(served[0])
    rig("element", "set", *pier, "--new", "--element", "reinforced", "--number", "205", "--quantity", 2)
    rig("element", "drawing", *pier, picture)
    rig("element", "drawing", *pier, "--width-mm", 2000)
    (element,) = rig("element", "list", pier[0], "--json")
    assert (element["measures"]["number"], element["drawings"][0]["width_mm"]) == ("205", 2000)

    where = "--structure", pier[0], "--part", pier[1], "--inspection", visit
    assert "Pier 1, pinned at 0.25,0.5, in inspection" in rig("place", scan, *where, "--pin", "0.25,0.5")
    cursor = rig("scans").split("Cursor: ")[1].strip()
    assert rig("scans", "--changed-since", cursor, "--json") == []
    rig("inspection", "show", visit)
    rig("inspection", "review", visit, "d1", "--by", "Ada", "--width-mm", 2, "--note", "By card")
    assert [each["id"] for each in rig("scans", "--changed-since", cursor, "--min-grade", "CS3", "--json")] == [scan]
    assert scan in rig("scans", "--from", "2020-01-01", "--inspection", visit)

    (view,) = rig("inspection", "set", visit, "--summary", "Seal it.", "--logo", picture, "--weather", "", "--json")
    assert (view["inspector"], view["weather"], bool(view["logo"])) == ("Ada", None, True)
    assert "issued (revision 1)" in rig("inspection", "issue", visit, "--by", "Ada")
    shown = rig("inspection", "show", visit)
    for words in ("Mill [red]", "Seal it.", "D1 crack", "CS3 poor", "1 first seen", "2 m2 in all", "By card"):
        assert words in shown
    with pytest.raises(RigError, match="has been issued"):
        rig("place", scan, "--spot", "A")
    assert "revising (revision 2)" in rig("inspection", "revise", visit, "--by", "Ada", "--reason", "A slip")
    assert visit in rig("inspection", "list", "--status", "revising", "--from", "2020-01-01")
    assert rig("scan", "--inspection", visit, "--json")[0]["inspection"] == visit
    assert rig("element", "drawing", *pier, "--remove", "--json")[0]["drawings"] == []
    assert "2 m2" in rig("element", "list")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("element", "set", "Nowhere", "Pier"), "There is no structure 'Nowhere'"),
        (("inspection", "show", "a?b"), "There is no inspection 'a\\?b'"),
        (("inspection", "show", ".."), "is no id"),
        (("inspection", "review", "a", "D1", "--by", "Ada", "--width-mm", "nan"), "no finite number"),
        (("scans", "--grade", "awful"), "No standard has the grade"),
        (("place", "1-a", "--turn-deg", "5"), "belong to a pin"),
    ],
)
def test_a_slip_is_explained(rig, words, message):
    with pytest.raises(RigError, match=message):
        rig(*words)


def test_a_webhook_shows_its_secret_once(served, rig):
    (added,) = rig("webhook", "add", f"{served[0]._url}/no-receiver", "--on", "grown", "--json")
    listed = rig("webhook", "list")
    assert (added["on"], added["id"] in listed, added["secret"] in listed) == (["grown"], True, False)
    rig("webhook", "remove", added["id"])
    assert rig("webhook", "list", "--json") == []
