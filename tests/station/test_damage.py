"""One bad file never stops the daemon, an export or a list, and both /health and `rig verify` see it."""

import csv
import errno
import io
import os
import shutil
import subprocess
from zipfile import ZipFile

import pytest
from fastapi.testclient import TestClient

from rig.api.app import create_app
from rig.core import shipped
from rig.core.errors import InputError
from rig.export import derived
from rig.simulator.rehearsal import simulated_profile
from rig.station.station import Station
from rig.system.own_files import faults_in
from rig.system.registry import Registry
from rig.system.settings import Settings
from tests.helpers import add_crack, flip_a_digit, imported, listed, needs, records, small_station, until

TINY = {"size": (64, 64)}
PIER = {"structure": "Bridge", "element": "Pier"}


def problems(api):
    return " ".join(api.get("/health").json()["problems"])


def test_a_changed_digit_in_a_record_or_a_calibration_is_seen_without_being_asked_for(tmp_path):
    with small_station(tmp_path, **TINY) as (_, api):
        ids = [api.post("/scans?wait=true").json()["id"] for _ in range(3)]
        flip_a_digit(tmp_path / "scans" / ids[0] / "scan.json", "mm_per_px")
        flip_a_digit(tmp_path / "scans" / ids[1] / "calibration.json", "distance_mm")
        until(lambda: ids[0] in problems(api) and ids[1] in problems(api))
        assert "calibration" in api.post(f"/scans/{ids[1]}/analysis?wait=true").json()["error"]
        assert ["error" in line for line in records("verify", "--data", tmp_path)] == [True, True, False]

        flip_a_digit(tmp_path / "scans" / ids[1] / "calibration.json", "distance_mm")
        assert api.delete(f"/scans/{ids[0]}").status_code == 204
        until(lambda: not problems(api))


@needs("pdftotext")
def test_exports_hold_the_rest_and_state_the_gap(tmp_path):
    with small_station(tmp_path, **TINY) as (_, api):
        whole, no_frame, no_record = (imported(api, seed, place=PIER)["id"] for seed in range(3))
    (tmp_path / "scans" / no_frame / "frames/picture.png").write_bytes(b"rot")
    (tmp_path / "scans" / no_record / "scan.json").write_bytes(b"rot")
    for path in (tmp_path / "cache").iterdir():
        path.write_bytes(b"rot")

    with small_station(tmp_path, **TINY) as (_, api):

        def export(kind):
            return api.get(f"/exports/{kind}?structure=Bridge").raise_for_status().content

        pdf = subprocess.run(["pdftotext", "-", "-"], input=export("report.pdf"), capture_output=True).stdout.decode()
        sheets = api.get("/map", params=PIER).json()
        evidence = ZipFile(io.BytesIO(export("evidence.zip")))
        table = export("defects.csv").decode("utf-8-sig")
        for text in (pdf, export("defects.dxf").decode(), str(sheets), evidence.read("MISSING.txt").decode(), table):
            assert [f"{each} is damaged" in text for each in (whole, no_frame, no_record)] == [False, True, True]
        assert [row["scan"] for row in csv.DictReader(io.StringIO(table)) if row["kind"]] == [whole, no_frame]
        assert (len(sheets), f"{whole}/scan.json" in evidence.namelist()) == (2, True)
        assert set(api.get("/state").json()["damaged"]) == {no_frame, no_record}


@pytest.mark.parametrize(
    "name", ["tokens.json", "identity.json", "token", "calibration.simulated.json", "models/active.json", "structures"]
)
def test_the_rig_starts_and_tells_of_any_damaged_file_of_its_own(tmp_path, name):
    settings, profile = Settings(data=tmp_path), simulated_profile(64, 64).model_copy(update={"calibration": None})
    own = {"Authorization": f"Bearer {settings.make_token()}"}
    with TestClient(create_app(Station(profile, settings)), "http://rig/api/v1", headers=own) as api:
        scan = imported(api, place=PIER, grading={"element": "prestressed"})
        crew = {"Authorization": "Bearer " + api.post("/tokens", json={"name": "crew", "role": "view"}).json()["token"]}
    path = next(tmp_path.glob("structures/*")) if name == "structures" else tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"\0\xff" * 20)
    assert len(faults_in(settings)) == 1

    with TestClient(create_app(Station(profile, settings)), "http://rig/api/v1") as api:
        assert name in problems(api)
        assert api.get("/scans", headers={"Authorization": "Bearer "}).status_code == 401
        may = [api.get("/scans", headers=each).status_code == 200 for each in (own, crew)]
        assert may == [name != "token", name != "tokens.json"]
        if name != "token":
            assert api.get(f"/scans/{scan['id']}", headers=own).json() == scan
            again = api.post("/scans?wait=true", json={"place": PIER}, headers=own).json()
            assert (again["status"], again["grading"]["element"]) == ("done", "prestressed")


def test_verify_sees_the_rigs_own_files_too(tmp_path):
    (tmp_path / "scans").mkdir()
    (tmp_path / "tokens.json").write_text("{")
    assert [line["input"] for line in records("verify", "--data", tmp_path) if "error" in line] == ["tokens.json"]


@pytest.mark.parametrize(("number", "words"), [(errno.ENOSPC, "disk is full"), (errno.EROFS, "cannot be written")])
def test_a_disk_that_fails_in_mid_scan_fails_the_scan_until_it_is_mended(tmp_path, monkeypatch, number, words):
    def fail(*arguments):
        raise OSError(number, os.strerror(number))

    with small_station(tmp_path, **TINY) as (station, api):
        with monkeypatch.context() as patch:
            station.scanner.events.listeners.add(lambda event: event.step == "L" and patch.setattr(os, "fsync", fail))
            scan = api.post("/scans?wait=captured").json()
            assert (scan["status"], words in scan["error"], "Errno" in scan["error"]) == ("failed", True, False)
            assert listed(api, status="failed") == [api.get(f"/scans/{scan['id']}").json()["id"]]
            assert "Scans cannot be saved" in problems(api)
            assert words in api.post("/scans").json()["detail"]
        until(lambda: not problems(api))
        assert station.records.scans.folder(scan["id"]).read().status == "failed"


def test_a_thumbnail_that_fails_spoils_no_scan(tmp_path, monkeypatch):
    monkeypatch.setitem(derived.MAKERS, "thumbnail.jpg", lambda *given: 1 / 0)
    with small_station(tmp_path, **TINY) as (station, api):
        scan_id = api.post("/scans?wait=true").json()["id"]
        station.scanner.when_idle(bool).result()
        scan = add_crack(api, scan_id)
    assert (scan["status"], scan["error"]) == ("done", None)


def test_models_are_activated_all_together_or_not_at_all(tmp_path):
    kinds, registry = ("scout", "linenet"), Registry(tmp_path / "models")
    for path in (path for kind in kinds for path in shipped.MODELS.glob(f"{kind}.*")):
        shutil.copy(path, tmp_path)
    paths = [tmp_path / f"{kind}.tflite" for kind in kinds]
    with pytest.raises(InputError):
        registry.activate([*paths, tmp_path / "mcnet.tflite"])
    assert [registry.active()[kind].path.parent for kind in kinds] == [shipped.MODELS] * 2

    scout, linenet = registry.activate(paths)
    assert (scout.path.is_relative_to(tmp_path), registry.fault()) == (True, None)
    linenet.path.write_bytes(b"rot")
    assert "linenet is damaged" in registry.fault()
    assert registry.usable()["linenet"].path.parent == shipped.MODELS


def test_a_folder_that_someone_took_away_is_told_of_and_can_be_deleted(tmp_path):
    with small_station(tmp_path, **TINY) as (_, api):
        kept, gone = (imported(api, seed, place=PIER)["id"] for seed in range(2))
        shutil.rmtree(tmp_path / "scans" / gone)
        assert f"{gone} is damaged" in api.get("/exports/defects.csv?structure=Bridge").text
        assert (gone in problems(api), api.delete(f"/scans/{gone}").status_code) == (True, 204)
        assert (listed(api), problems(api)) == ([kept], "")


def test_a_full_rig_still_hands_on_its_evidence(tmp_path, monkeypatch):
    def fail(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    with small_station(tmp_path, **TINY) as (_, api):
        imported(api, place=PIER)
        monkeypatch.setattr(os, "fsync", fail)
        monkeypatch.setattr(os, "mkdir", fail)
        assert [
            api.get(f"/exports/{kind}?structure=Bridge").status_code for kind in ("evidence.zip", "defects.csv")
        ] == [200] * 2
