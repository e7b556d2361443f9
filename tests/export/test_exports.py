import csv
import io
import os
import zipfile
from dataclasses import replace

import ezdxf
import numpy as np
import pytest

from rig.core import polylines
from rig.simulator.scene import Finish
from tests.export.reading import words_of
from tests.helpers import TOKEN, crack, cracked, needs, run, small_station
from tests.judge.made_up import REINFORCED, Frame, at, confirm, reject

LONG = crack(0.4, heading=0, length_mm=150, seed=3)
NAME = '=HYPERLINK("x") ../橋'


@pytest.fixture(scope="module")
def pier(tmp_path_factory):
    """Four overlapping scans along one crack, and one of somewhere else."""
    with small_station(tmp_path_factory.mktemp("pier"), cracked(LONG), (576, 384)) as (station, api):
        bench = station.hardware.devices.camera
        for turn_deg, middle in zip((0, 8, -5, 175), LONG.points_mm[[110, 287, 463, 640]], strict=True):
            bench.place(cracked(LONG), replace(bench.view, shift_mm=tuple(middle), turn_deg=turn_deg))
            api.post("/scans?wait=true", json={"place": {"structure": NAME, "element": "Pier"}})
        bench.place(cracked(finish=Finish(seed=9)))
        api.post("/scans?wait=true", json={"place": {"structure": NAME, "element": "Pier"}})
        yield api


def export(api, kind, **query):
    return api.get(f"/exports/{kind}", params={"structure": NAME, **query})


def test_a_crack_across_frames_is_one_crack(pier):
    joined, elsewhere = pier.get("/map", params={"structure": NAME, "element": "Pier"}).json()
    (whole,) = joined["cracks"]
    assert whole["length_mm"] == pytest.approx(polylines.length(LONG.points_mm), rel=0.03)
    assert (len(whole["scans"]), elsewhere["cracks"]) == (4, [])


def test_the_table_keeps_text_as_text_in_either_unit(pier):
    tables = [export(pier, "defects.csv", units=units) for units in ("mm", "in")]
    millimetres, inches = (list(csv.DictReader(io.StringIO(table.content.decode("utf-8-sig")))) for table in tables)
    assert [(row["structure"], row["kind"]) for row in millimetres] == [(f"'{NAME}", "crack"), (f"'{NAME}", "")]
    assert float(inches[0]["width"]) * 25.4 == pytest.approx(float(millimetres[0]["width"]), abs=0.001)
    assert "/" not in tables[0].headers["content-disposition"].replace("%2F", "/")


def test_the_drawing_is_in_millimetres(pier):
    drawing = ezdxf.read(io.StringIO(export(pier, "defects.dxf").text))
    (line,) = drawing.modelspace().query('LWPOLYLINE[layer=="CRACKS_UNGRADED"]')
    assert drawing.units == ezdxf.units.MM
    assert polylines.length(np.array(line.get_points("xy"))) == pytest.approx(150, rel=0.03)


@needs("pdftotext")
def test_a_structures_report_has_its_map_and_every_scan(pier):
    words = words_of(export(pier, "report.pdf").content)
    assert [words.count(each) for each in ("Pier: map of sheet 1", "Defects found", "No crack or spall seen")] == [
        1,
        4,
        1,
    ]
    assert ("SIMULATED" in words, "DRAFT" in words, NAME in words.replace("\u200b", "")) == (True, False, True)


@needs("pdftotext")
def test_every_export_shows_what_stands(tmp_path):
    frame = Frame(256, 256, 1)
    seen = frame.seen(
        frame.crack(width_mm=0.12, step_mm=1.2),
        frame.crack((50, 10), (70, 60)),
        frame.crack((10, 150), (110, 150), width_mm=0.2, width_is_lower_bound=True),
        frame.joint((10, 200), (250, 200)),
        frame.unexplained(left=200),
        detection_limit_mm=0.08,
    )
    with small_station(tmp_path) as (station, api):
        scan_id = api.post("/scans?wait=true", json={"grading": dict(REINFORCED)}).json()["id"]
        station.records.conclude(scan_id, seen)
        crack_id, bound_id = (entry.id for entry in station.records.get(scan_id).entries[:2])

        def file(name):
            return api.get(f"/scans/{scan_id}/files/{name}").content

        def review(body):
            return api.post(f"/scans/{scan_id}/reviews", json=body).status_code

        words = words_of(file("report.pdf"))
        for said in ("CS1 good or worse", "at least 0.20 mm", "step 1.2 mm", "Still open", "100% 0.08 mm"):
            assert said in words
        assert file("overlay.jpg") != file("look-alikes.jpg")

        assert [review(reject("C99")), review(at([(250, 250)], "reject")), review({"decision": "reject"})] == [422] * 3
        assert review(reject(bound_id, note="withdrawn")) == review(confirm(bound_id, width_mm=1.5, by="Ada")) == 201
        rows = {row["defect"]: row for row in csv.DictReader(io.StringIO(file("defects.csv").decode("utf-8-sig")))}
        assert list(rows) == [bound_id, crack_id]
        assert [rows[bound_id][name] for name in ("max_width", "grade", "by")] == ["1.5", "CS3 poor", "Ada"]
        assert rows[crack_id]["step"] == "1.2"
        assert b"1.50 mm" in file("defects.dxf")
        words = words_of(file("report.pdf"))
        assert ("Confirmed by Ada" in words, "withdrawn" in words) == (True, False)


@needs("pdftotext")
def test_a_report_describes_only_the_method_that_its_scans_had(pier, frames):
    with (frames / "A.png").open("rb") as photo:
        scan_id = pier.post("/scans/import?wait=true", files={"files": photo}).json()["id"]
    of_photo = words_of(pier.get(f"/scans/{scan_id}/files/report.pdf").content)
    of_stacks = words_of(export(pier, "report.pdf").content)
    assert ["five lights" in words for words in (of_photo, of_stacks)] == [False, True]
    assert ["single photo" in words for words in (of_photo, of_stacks)] == [True, False]


def test_another_rig_imports_the_evidence_whole_or_not_at_all(pier, tmp_path):
    packed = export(pier, "evidence.zip").content
    with zipfile.ZipFile(io.BytesIO(packed)) as good, zipfile.ZipFile(spoilt := io.BytesIO(), "w") as bad:
        for name in good.namelist():
            bad.writestr(name, b"rot" if name.endswith("U.tiff") else good.read(name))
        bad.writestr("../../escape.txt", "")
    with small_station(tmp_path / "other") as (_, api):
        assert "U.tiff" in api.post("/evidence", files={"file": spoilt.getvalue()}).json()["detail"]
        assert (api.get("/scans").json()["items"], list(tmp_path.rglob("escape.txt"))) == ([], [])
        assert [len(api.post("/evidence", files={"file": packed}).json()["imported"]) for _ in range(2)] == [5, 0]
        assert export(api, "defects.csv").content == export(pier, "defects.csv").content


def test_the_command_exports(daemon, tmp_path):
    scan_id = daemon.api.post("/scans?wait=true").json()["id"]
    run("export", tmp_path / "Out.CSV", "--scan", scan_id, "--data", daemon.data, env=os.environ | {"RIG_TOKEN": TOKEN})
    assert scan_id in (tmp_path / "Out.CSV").read_text("utf-8-sig")


def test_pictures_are_drawn_in_the_unit_that_is_asked_for(pier):
    path = f"/scans/{pier.get('/scans').json()['items'][-1]['id']}/files/preview.jpg"
    millimetres, inches, again = (pier.get(path, params={"units": units}).content for units in ("mm", "in", "mm"))
    assert millimetres == again != inches


@needs("pdftotext")
def test_what_is_added_by_hand_is_never_called_good(tmp_path):
    grading = {"element": "reinforced", "exposure": "XC1"}
    with small_station(tmp_path, cracked(crack(0.1))) as (_, api):
        home = f"/scans/{api.post('/scans?wait=true', json={'grading': grading}).json()['id']}"
        far, near = ({"decision": "add", "kind": "exposed rebar", "points": [[9, 9], [x, 9]]} for x in (1e9, 30))
        assert api.post(f"{home}/reviews", json=far).status_code == 422
        assert api.post(f"{home}/reviews", json=near).json()["grade"]["name"] == "CS2 fair"
        assert "Have an engineer" in words_of(api.get(f"{home}/files/report.pdf").content)
