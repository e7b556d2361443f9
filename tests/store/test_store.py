from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rig.core.errors import DamagedError, NotFoundError
from rig.core.lights import Light
from rig.core.places import Place
from rig.core.scan import Scan, Selection
from rig.imaging.raw import Raw
from rig.store.index import Index
from rig.store.scans import Scans
from rig.store.search import Query, Searchable
from tests.helpers import rng

NOW = datetime(2027, 1, 2, 10, tzinfo=UTC)


def opened(data):
    return Scans(data, "ours", lambda: None)


def add(scans, **facts):
    scans.write(scan := Scan(id=scans.new_id(), rig="ours", started_at=NOW, status="done", **facts))
    return scan.id


def ids(index, limit=None, before=None, **selection):
    return [summary.id for summary in index.select(Selection(**selection), limit, before)]


@pytest.fixture
def five(tmp_path):
    scans = opened(tmp_path)
    return [add(scans, mm_per_px=0.25) for _ in range(5)][::-1]


def test_pages_run_newest_first_and_hold_still_as_scans_come_and_go(tmp_path, five):
    scans = opened(tmp_path)
    first = ids(scans.index, 2)
    scans.delete(first[-1])
    add(scans)
    assert first + ids(scans.index, before=first[-1]) == five


@given(st.data())
def test_no_flipped_bit_of_a_record_goes_unseen(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("store")
    whole, damaged = add(scans := opened(folder)), add(scans, mm_per_px=0.25)
    content = bytearray((record := folder / "scans" / damaged / "scan.json").read_bytes())
    content[data.draw(st.integers(0, len(content) - 1))] ^= 1 << data.draw(st.integers(0, 7))
    record.write_bytes(content)
    scans = opened(folder)
    assert (ids(scans.index), list(scans.damaged)) == ([whole], [damaged])


def test_the_count_never_goes_back(tmp_path, five):
    scans = opened(tmp_path)
    for scan_id in five:
        scans.delete(scan_id)
        scans.purge(scan_id)
    assert add(opened(tmp_path)).startswith("000006-")
    (tmp_path / "count.json").write_text("rot")
    assert add(opened(tmp_path)).startswith("000007-")


def test_scans_from_elsewhere_sort_by_when_they_were_taken_and_ours_by_their_count():
    index = Index()
    for scan_id, rig, days, facts in [
        ("1-a", "ours", 0, {}),
        ("2-a", "ours", -9000, {"clock_trusted": False}),
        ("3-a", "ours", 10, {}),
        ("4-a", "ours", 11, {"imported": True, "taken_at": NOW - timedelta(days=400)}),
        ("900-b", "theirs", -5, {}),
        ("901-b", "theirs", 5, {}),
    ]:
        index.put(Scan(id=scan_id, rig=rig, started_at=NOW + timedelta(days=days), **facts))
    assert ids(index) == ["3-a", "901-b", "2-a", "1-a", "900-b", "4-a"]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("Pier 2 north", True),
        ("north pier2", True),
        ("pier 2 ", True),
        ("Scan 33", True),
        ("33", True),
        ("BRUCKE", True),
        ("brücke 2", True),
        ("bear", True),
        ("000033-9f3c", True),
        ("pier 1", False),
        ("pier 33", False),
        ("scan 3", False),
        ("pier 2 south", False),
        ("%", False),
    ],
)
def test_search_takes_words_as_people_type_them(typed, found):
    scan = Searchable.of("000033-9f3c51e07ab2", ["Scan 33", "Alte Brücke", "Pier 2", "North 1", "Under the bearing"])
    assert Query(typed).finds(scan) is found


def test_a_filter_takes_a_name_in_any_case_and_only_whole(tmp_path):
    scans = opened(tmp_path)
    one, _ = (add(scans, place=Place(element=name)) for name in ("Pier 1", "Pier 12"))
    assert ids(scans.index, element=" pier  1") == ids(scans.index, search="Pier 1") == [one]


def test_an_id_is_never_a_path(tmp_path, five):
    with pytest.raises(NotFoundError):
        opened(tmp_path).read(f"../scans/{five[0]}")


def test_raw_frames_come_back_exactly_or_not_at_all(tmp_path, five):
    folder, mosaic = opened(tmp_path).folder(five[0]), rng().integers(0, 4096, (64, 96), np.uint16)
    record = folder.write_raw(Raw(Light.R, mosaic, 2000, 1))
    assert np.array_equal(folder.read_raw(record).mosaic, mosaic)
    path = folder.checked(record)
    path.write_bytes(path.read_bytes()[:-1] + b"!")
    with pytest.raises(DamagedError):
        folder.read_raw(record)
