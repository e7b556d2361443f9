import numpy as np
import pytest

from rig.core.errors import InputError, NotFoundError
from rig.core.lights import Light
from rig.core.scan import ScanRequest
from rig.imaging.raw import Raw
from rig.store.scans import Store
from tests.helpers import rng

NOW = "2027-01-02T10:00:00Z"


def ids(store, limit=50, before=None):
    return [summary.id for summary in store.select(limit=limit, before=before)]


@pytest.fixture
def five(tmp_path):
    store = Store(tmp_path)
    made = [store.create(ScanRequest(reference=str(number)), started_at=NOW).id for number in range(5)]
    store.close()
    return made[::-1]


def test_pages_run_newest_first_and_hold_still_as_scans_arrive(tmp_path, five):
    store = Store(tmp_path)
    first = ids(store, 2)
    store.create(ScanRequest(), started_at=NOW)
    assert first + ids(store, before=first[-1]) == five


@pytest.mark.parametrize("content", [None, b"", b"no database" * 500])
def test_a_lost_or_corrupt_index_is_rebuilt(tmp_path, five, content):
    index = tmp_path / "index.sqlite"
    index.unlink() if content is None else index.write_bytes(content)
    assert ids(Store(tmp_path)) == five


def test_a_damaged_scan_spares_the_rest(tmp_path, five):
    (tmp_path / "scans" / five[2] / "scan.json").write_text("{")
    assert ids(Store(tmp_path)) == five[:2] + five[3:]


def test_an_id_is_never_a_path(tmp_path, five):
    with pytest.raises(NotFoundError):
        Store(tmp_path).get(f"../scans/{five[0]}")


def test_raw_frames_come_back_exactly_or_not_at_all(tmp_path, five):
    folder, mosaic = Store(tmp_path).folder(five[0]), rng().integers(0, 4096, (64, 96), np.uint16)
    record = folder.write_raw(Raw(Light.R, mosaic, 2000, 1))
    assert np.array_equal(folder.read_raw(record).mosaic, mosaic)
    path = folder.checked(record)
    path.write_bytes(path.read_bytes()[:-1] + b"!")
    with pytest.raises(InputError, match="damaged"):
        folder.read_raw(record)
