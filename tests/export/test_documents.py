"""The worked example's documents, and those of scans that went wrong."""

import re
import time

import cv2
import numpy as np
import pytest
from pytest import approx

from rig.export import cache
from rig.export.overlay import SIGNS, SPALL, WIDTH_BANDS_MM, overlay
from rig.export.units import Units
from tests.export.reading import drawing_of, rows_of, sheets_of, words_of
from tests.helpers import imported, needs, photo_bytes, small_station
from tests.judge.made_up import Frame, at, outcome
from tests.survey import mill_bridge

TINY = {"size": (64, 64)}


@pytest.fixture(scope="module")
def mill(tmp_path_factory):
    with small_station(tmp_path_factory.mktemp("mill"), **TINY) as rig:
        yield rig[1], mill_bridge.first_inspection(rig), mill_bridge.second_inspection(rig)


@pytest.fixture
def export(mill):
    api, _, second = mill
    asked = {"inspection": second["id"]}
    return lambda kind, **query: api.get(f"/exports/{kind}", params=asked | query).raise_for_status().content


@needs("pdftotext")
def test_the_report_tells_a_client_what_was_found(export):
    words = words_of(export("report.pdf"))
    for said in (
        "DRAFT of revision 1",
        "Client Mill County Job number 27-014 Weather Dry, 4 °C",
        "The deck has a new spall",
        "Deck (no. 12) m² 10 0.03 0.175 0.005 0 0 9.79",
        "Deck: Plan",
        "Changes since the inspection of 2026-01-05",
        "Grown D1 Deck Crack, 0.40 mm wider.",
        "Not found D3",
        "Not looked at D4",
        "Width 0.25 mm 0.15 mm Ada",
        "Ada Saw cut",
    ):
        assert said in words
    assert (words.count("unverified"), re.findall(r"None|\de\+|five lights|SIMULATED", words)) == (1, [])


@needs("pdftotext")
def test_a_report_names_who_signed_each_revision_in_local_time(mill, export, monkeypatch):
    api, first, _ = mill
    api.post(f"/inspections/{first['id']}/revisions", json={"by": "Cy", "reason": "Wrong client"}).raise_for_status()
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        api.post(f"/inspections/{first['id']}/issue", json={"by": "Cy"}).raise_for_status()
    time.tzset()
    words = words_of(export("report.pdf", inspection=first["id"]))
    assert re.search(
        r"Revision 2, signed and issued by Cy on .{16} JST\. Reason for this revision: Wrong client", words
    )
    assert (bool(re.search(r"1 Ada .{16} JST First issue", words)), "DRAFT" in words) == (True, False)


@needs("pdftotext")
def test_in_inches_nothing_stays_metric(export):
    labels = [text.dxf.text for text in drawing_of(export("defects.dxf", units="in")).modelspace().query("TEXT")]
    cells = [rows_of(export("defects.csv", units="in")), sheets_of(export("defects.xlsx", units="in"))]
    for text in (words_of(export("report.pdf", units="in")), str(labels), str(cells)):
        assert re.findall(r"\bmm?²?\b", text) == []


def test_the_rigs_sentences_are_given_in_inches():
    said = "The depth, 38.1 mm, is above the limit of 1 in (25.4 mm)."
    assert Units("in").sentence(said) == "The depth, 1.5 in, is above the limit of 1 in."


def test_the_table_is_safe_to_sum(export):
    rows = {row["defect"]: row for row in rows_of(export("defects.csv"))}
    assert sorted(rows) == ["D1", "D2", "D5", "D6"]
    assert sum(float(row["length"] or 0) for row in rows.values()) == approx(600 + 200, abs=4)
    assert sum(float(row["area"] or 0) for row in rows.values()) == 5000 + 2000
    assert (rows["D2"]["max_width"], rows["D2"]["remarks"].startswith("By crack card (Ada).")) == ("0.25", True)


def test_the_workbook_holds_numbers_as_numbers(export):
    sheets = sheets_of(export("defects.xlsx"))
    crack = next(row for row in sheets["Schedule"] if row["Defect"] == "D2")
    deck = next(row for row in sheets["Quantities"] if row["Element"] == "Deck")
    assert (crack["Widest (mm)"], crack["Code"], deck["Number"]) == (0.25, "1110", "12")
    assert (deck["CS3 poor"], deck["Not inspected"]) == approx((0.005, 9.79), abs=5e-4)
    assert {(row["Element"], row["Item"]): row["Quantity"] for row in sheets["Repair bill"]} == approx(
        {("Deck", "Cracks, 0.3 to 1.0 mm"): 0.6, ("Deck", "Spalls"): 0.005, ("Girder 2", "Cracks, 0.1 to 0.3 mm"): 0.2},
        abs=0.004,
    )


@pytest.mark.parametrize("units", ["mm", "in"])
def test_the_drawing_has_each_defect_in_millimetres_on_its_layer(export, units):
    space = drawing_of(export("defects.dxf", units=units)).modelspace()

    def sizes_mm(layer):
        return [np.ptp(each.get_points("xy"), axis=0) for each in space.query(f'LWPOLYLINE[layer=="{layer}"]')]

    np.testing.assert_allclose(sizes_mm("DRAWINGS"), [(5000, 2500)], atol=1)
    np.testing.assert_allclose(sizes_mm("SPALLS_CS3_POOR"), [(100, 50)] * 2, atol=1)
    np.testing.assert_allclose(sizes_mm("EXPOSED_REBAR_CS3_POOR"), [(100, 20)], atol=1)
    names = [text.dxf.text for text in space.query('TEXT[layer=="NAMES"]')]
    assert names.count({"mm": "D1 crack 0.60 ± 0.02 mm wide", "in": "D1 crack 0.024 ± 0.001 in wide"}[units]) == 2


@needs("pdftotext")
def test_what_people_type_stays_text(tmp_path):
    typed = "{=1+1}", '#panic("x") $a_ *b*'
    with small_station(tmp_path, **TINY) as (_, api):
        imported(api, place={"structure": "Pier", "element": typed[0], "spot": typed[1]})
        (row,) = sheets_of(api.get("/exports/defects.xlsx?structure=Pier").content)["Schedule"]
        assert (row["Element"], row["Spot"]) == typed
        assert ", ".join(typed) in words_of(api.get("/exports/report.pdf?structure=Pier").content)


@needs("pdftotext")
def test_a_retake_is_asked_for_only_until_it_is_made(tmp_path):
    place, frame = {"structure": "Pier", "element": "Cap", "spot": "North"}, Frame(64, 64, 1)
    with small_station(tmp_path, **TINY) as (station, api):
        asked = []
        for coverage in (0.3, 1):
            scan_id = api.post("/scans?wait=true", json={"place": place}).json()["id"]
            station.records.conclude(scan_id, frame.seen(coverage=coverage))
            words = words_of(api.get("/exports/report.pdf?structure=Pier").content)
            asked.append(("To be retaken" in words, "Retake" in words, "blurred" in words))
        assert asked == [(True,) * 3, (False,) * 3]


@needs("pdftotext")
def test_a_photo_with_no_scale_is_reported_without_sizes(tmp_path):
    with small_station(tmp_path, **TINY) as (_, api):
        home = f"/scans/{api.post('/scans/import?wait=true', files={'files': photo_bytes()}).json()['id']}"
        api.post(f"{home}/reviews", json=at([(5, 20), (90, 60)], "add")).raise_for_status()
        words = words_of(api.get(f"{home}/files/report.pdf").content)
        assert ("Not measured" in words, words.count("has no scale"), "None" in words) == (True, 1, False)


@needs("pdftotext")
def test_a_damaged_logo_and_a_scan_with_no_result_are_stated(tmp_path):
    with small_station(tmp_path, **TINY) as (station, api):
        inspection = api.post("/inspections", json={"structure": "Pier"}).json()["id"]
        scan_id = imported(api, place={"structure": "Pier"})["id"]
        logo = api.put(f"/inspections/{inspection}/logo", files={"file": photo_bytes()}).json()["logo"]
        station.office.attachments.path(logo).write_bytes(b"rot")
        assert "The logo is damaged" in words_of(api.get(f"/exports/report.pdf?inspection={inspection}").content)
        station.records.update(scan_id, verdict=None)
        assert "has not been analysed" in words_of(api.get(f"/scans/{scan_id}/files/report.pdf").content)
        assert "has not been analysed" in str(sheets_of(api.get(f"/scans/{scan_id}/files/defects.xlsx").content))


def test_a_report_develops_no_scan_again(tmp_path, monkeypatch):
    with small_station(tmp_path, **TINY) as (station, api):
        for seed in range(2):
            imported(api, seed, place={"structure": "Pier", "element": f"Cap {seed}"})
        station.scanner.when_idle(bool).result()
        station.office.cache.release()
        monkeypatch.delattr(cache, "open_scan")
        assert api.get("/exports/report.pdf?structure=Pier").content.count(b"/DCTDecode") == 2


def test_the_overlay_draws_what_people_added():
    box = [(300, 100), (400, 100), (400, 200), (300, 200)]
    added = (
        at([(50, 50), (50, 300)], "add", width_mm=0.2),
        at(box, "add", "spall"),
        at([(200, 250)], "add", "exposed rebar"),
    )
    drawn = overlay(np.zeros((400, 1000, 3), np.uint8), outcome(Frame(1000, 400, 0.5).seen(), *added), labels=False)
    colours = [tuple(cv2.dilate(drawn, None)[y, x]) for x, y in ((50, 150), (350, 100), (203, 250))]
    assert colours == [WIDTH_BANDS_MM[0.3], SPALL, SIGNS["exposed rebar"]]
