"""Many photos at once."""

import csv
import json
import threading
from datetime import date, timedelta
from io import BytesIO
from unittest.mock import patch

import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD
from PIL.ExifTags import Base as Tag

from rig.analysis import inputs
from rig.core.errors import DamagedError
from rig.station import scanner
from rig.store.folder import ScanFolder
from tests.helpers import add_crack, grainy, listed, photo_bytes, small_station, until
from tests.judge.made_up import Frame

SEEN = Frame(160, 128, mm_per_px=0.1).seen()


@pytest.fixture(autouse=True)
def analysis(monkeypatch):
    """It finds nothing, and waits while this is cleared."""
    (may_go_on := threading.Event()).set()
    monkeypatch.setattr(scanner, "observe", lambda *given, **more: may_go_on.wait() and SEEN)
    return may_go_on


@pytest.fixture
def api(tmp_path, analysis):
    with small_station(tmp_path, size=(64, 64)) as (_, api):
        yield api
        analysis.set()


def send(api, files, query="wait=true&each=true", headers=None, **request):
    files = [("files", each) for each in (files.items() if isinstance(files, dict) else files)]
    return api.post(f"/scans/import?{query}", files=files, data={"request": json.dumps(request)}, headers=headers)


def fates(answer):
    return {item["input"]: item["fate"] for item in answer.json()["items"]}


def scan_of(answer):
    return answer.json()["items"][0]["scan"]


def dated(taken, seed=0):
    exif = Image.Exif()
    exif.get_ifd(IFD.Exif)[Tag.DateTimeOriginal] = taken
    position = {"LatitudeRef": "N", "Latitude": (51, 30, 0), "LongitudeRef": "W", "Longitude": (0, 7, 30)}
    exif.get_ifd(IFD.GPSInfo).update({GPS[f"GPS{name}"]: value for name, value in position.items()})
    Image.fromarray(grainy(128, 160, seed)).save(jpeg := BytesIO(), "JPEG", exif=exif)
    return {f"IMG_{seed}.jpg": jpeg.getvalue()}


def test_each_photo_and_stack_of_an_upload_has_a_result_and_a_bad_one_spares_the_rest(api):
    stacks = {f"{spot} {light}.png": photo_bytes(ord(light)) for spot in ("pier", "deck") for light in "RDLUA"}
    del stacks["deck U.png"]
    files = {"a.png": photo_bytes(1), "cut.png": photo_bytes(2)[:900], "notes.txt": b"dry", "copy.png": photo_bytes(1)}
    answer = send(api, files | stacks, "wait=true", place={"structure": "Bridge", "element": "Pier 1"})
    assert answer.status_code == 201
    assert fates(answer) == {
        "a.png": "imported",
        "cut.png": "refused",
        "notes.txt": "left_out",
        "copy.png": "known",
        "pier": "imported",
        "deck": "refused",
    }
    photo, cut, *_, stack, lacking = answer.json()["items"]
    assert (photo["scan"]["status"], stack["files"]) == ("done", [4, 5, 6, 7, 8])
    assert "cut.png is damaged" in cut["reason"]
    assert "no frame U" in lacking["reason"]
    assert listed(api, element="Pier 1") == [stack["scan"]["id"], photo["scan"]["id"]]


def test_photos_that_a_tablet_names_alike_are_all_taken(api):
    answer = send(api, [("image.png", photo_bytes(seed)) for seed in range(2)], "wait=true")
    assert [item["fate"] for item in answer.json()["items"]] == ["imported"] * 2


@pytest.mark.parametrize("name", ["9.41\u202fAM", "a\xa0b", "橋\u3000脚", "می\u200cشود", "👷\u200d♀️"])
def test_a_name_may_hold_any_space_or_joiner(api, name):
    assert scan_of(send(api, {f"{name}.png": photo_bytes()}))["original_name"] == f"{name}.png"


def test_known_content_adds_nothing_after_a_restart_and_what_was_deleted_stays_so(tmp_path):
    files = {f"{seed}.png": photo_bytes(seed) for seed in range(3)}
    with small_station(tmp_path, size=(64, 64)) as (_, api):
        kept, trashed, purged = (item["scan"]["id"] for item in send(api, files).json()["items"])
        api.delete(f"/scans/{trashed}")
        api.delete(f"/scans/{purged}?for_good=true")
    with small_station(tmp_path, size=(64, 64)) as (_, api):
        again = send(api, {f"renamed {name}": content for name, content in files.items()})
        assert list(fates(again).values()) == ["known", "in_trash", "imported"]
        assert listed(api) == [again.json()["items"][2]["scan"]["id"], kept]


def test_a_known_photo_mends_its_damaged_copy(api, tmp_path):
    scan_id = scan_of(send(api, {"a.png": photo_bytes()}))["id"]
    (tmp_path / "scans" / scan_id / "frames/picture.png").write_bytes(b"rot")
    until(lambda: api.get(f"/scans/{scan_id}/files/a.png").is_error)
    assert fates(send(api, {"a.png": photo_bytes()})) == {"a.png": "known"}
    assert (api.get(f"/scans/{scan_id}/files/a.png").content, api.get("/state").json()["damaged"]) == (
        photo_bytes(),
        {},
    )


def test_a_key_gives_the_same_results_again_and_only_for_the_same_files(api):
    key, files = {"Idempotency-Key": "one"}, {"a.png": photo_bytes(0), "b.png": photo_bytes(1)}
    assert send(api, files, headers=key).json() == send(api, files, headers=key).json()
    assert send(api, {"c.png": photo_bytes(2)}, headers=key).status_code == 422


def test_imports_never_fill_the_queue_and_a_capture_goes_ahead_of_them(api, analysis, monkeypatch):
    monkeypatch.setattr(scanner, "MOST_RUNNING", 2)
    analysis.clear()
    answer = send(api, {f"{seed}.png": photo_bytes(seed) for seed in range(4)}, "")
    first, *waiting = (item["scan"]["id"] for item in answer.json()["items"])
    captured = api.post("/scans?wait=captured").raise_for_status().json()["id"]
    order = []
    with api.app.state.station.scanner.events.listening(lambda told: told.step == "finished" and order.append(told.id)):
        analysis.set()
        until(lambda: len(order) == 5)
    assert order == [first, captured, *waiting]


def test_an_import_that_waits_can_be_cancelled_and_is_taken_up_when_it_is_sent_again(api, analysis):
    analysis.clear()
    send(api, {"a.png": photo_bytes(0)}, "each=true")
    waiting = scan_of(send(api, {"b.png": photo_bytes(1)}, "each=true"))["id"]
    assert api.post(f"/scans/{waiting}/cancel").json()["status"] == "cancelled"
    analysis.set()
    assert scan_of(send(api, {"b.png": photo_bytes(1)})).items() >= {"id": waiting, "status": "done"}.items()


def test_a_photo_that_is_next_in_line_is_decoded_once(api, analysis):
    with patch.object(inputs, "read_pictures", wraps=inputs.read_pictures) as reading:
        analysis.clear()
        for seed in (0, 1, 1):
            last = scan_of(send(api, {"a.png": photo_bytes(seed)}, "each=true", place={"spot": "1"}))
        analysis.set()
        api.get(f"/scans/{last['id']}?wait=true")
        api.app.state.station.scanner.when_idle(lambda: None).result()
        assert api.get(f"/scans/{last['id']}/files/thumbnail.jpg").is_success
    assert reading.call_count == 2


def test_a_photo_has_its_own_date_and_position_in_lists_and_tables(api):
    recent = scan_of(send(api, {"today.png": photo_bytes()}))
    old = scan_of(send(api, dated("2025:06:03 12:00:05"), place={"structure": "Bridge"}))
    assert (old["taken_at"], old["latitude_deg"], old["longitude_deg"]) == ("2025-06-03T12:00:05", 51.5, -0.125)
    assert (recent["taken_at"], listed(api)) == (None, [recent["id"], old["id"]])
    assert listed(api, to="2025-06-03") == listed(api, search="img_0") == [old["id"]]
    add_crack(api, old["id"])
    (row,) = csv.DictReader(api.get("/exports/defects.csv?structure=Bridge").text.splitlines())
    assert (row["time"], row["file"], row["longitude_deg"]) == ("2025-06-03T12:00:05", "IMG_0.jpg", "-0.125")


def test_an_old_photo_joins_an_inspection_only_if_it_is_told_to(api):
    inspection = api.post("/inspections", json={"structure": "Bridge", "inspector": "Ana"}).json()["id"]
    place, today, last_year = {"structure": "Bridge"}, date.today(), date.today() - timedelta(365)
    photos = [dated(f"{day:%Y:%m:%d} 12:00:00", seed) for seed, day in enumerate([today, *[last_year] * 3])]
    assert scan_of(send(api, photos[0], place=place))["inspection"] == inspection
    assert scan_of(send(api, photos[1], place=place))["inspection"] is None
    assert scan_of(send(api, photos[2], inspection=inspection))["inspection"] == inspection
    placed_later = api.patch(f"/scans/{scan_of(send(api, photos[3]))['id']}", json={"place": place})
    assert placed_later.json()["inspection"] is None


def stored_and_changed(data, **changes):
    with small_station(data, size=(64, 64)) as (_, api):
        folder = ScanFolder(data / "scans" / scan_of(send(api, {"a.png": photo_bytes()}))["id"])
    folder.write(folder.read().model_copy(update={"status": scanner.Status.RUNNING, "verdict": None, **changes}))
    return folder


def after_a_start(data, folder):
    with small_station(data, size=(64, 64)) as (_, api):
        return api.get(f"/scans/{folder.id}?wait=true").json()


@pytest.mark.parametrize(("deaths", "status"), [(1, "done"), (2, "failed")])
def test_a_picture_that_brings_the_rig_down_twice_is_not_tried_again(tmp_path, deaths, status):
    folder = stored_and_changed(tmp_path)
    never_ended = [folder.being_analysed() for _ in range(deaths)]
    for analysis in never_ended:
        analysis.__enter__()
    scan = after_a_start(tmp_path, folder)
    assert (scan["status"], "lack of memory" in (scan["error"] or "")) == (status, status == "failed")


def test_an_interrupted_import_and_a_damaged_record_are_called_that(tmp_path):
    folder = stored_and_changed(tmp_path, captured=False)
    assert "Import the picture again" in after_a_start(tmp_path, folder)["error"]
    (folder.path / "scan.json").write_bytes(b"\xff\xfe")
    with pytest.raises(DamagedError, match="damaged"):
        inputs.open_input(folder.path)
