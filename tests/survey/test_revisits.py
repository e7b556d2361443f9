from dataclasses import replace

import numpy as np
import pytest

from rig.simulator.scene import Finish
from tests.helpers import crack, cracked, small_station, true_line

SPOT = {"place": {"structure": "Bridge", "element": "Pier", "spot": "A"}}
OLD = crack(0.25, length_mm=40)


@pytest.fixture
def revisit(tmp_path):
    with small_station(tmp_path, cracked(OLD), (640, 448)) as (station, api):
        api.post("/scans?wait=true", json=SPOT)

        def again(scene):
            bench = station.hardware.devices.camera
            bench.place(scene, replace(bench.view, shift_mm=(3, -2), turn_deg=10))
            return api.get(f"/scans/{api.post('/scans?wait=true', json=SPOT).json()['id']}/changes").json()

        yield again


def test_only_growth_beyond_the_uncertainty_is_growth(revisit):
    (same,) = revisit(cracked(OLD))["changes"]
    assert (same["state"], same["widened_mm"]) == ("unchanged", None)
    later = revisit(
        cracked(replace(OLD, widths_mm=OLD.widths_mm + 0.05), crack(0.2, middle=(0, -14), length_mm=25, seed=2))
    )
    wider, new = later["changes"]
    assert (wider["widened_mm"], new["state"]) == (pytest.approx(0.05, abs=0.015), "new")
    assert [sighting["width_mm"] for sighting in later["history"]["0"]] == pytest.approx([0.25, 0.25, 0.3], abs=0.03)


def test_a_crack_that_ran_on_is_longer(revisit):
    reach = OLD.points_mm[-1] + crack(1, middle=(0, 0), length_mm=12).points_mm - crack(1, length_mm=12).points_mm[0]
    (change,) = revisit(cracked(OLD, replace(OLD, points_mm=reach, widths_mm=OLD.widths_mm[: len(reach)])))["changes"]
    assert change["lengthened_mm"] == pytest.approx(12, abs=2)


@pytest.mark.parametrize(
    ("finish", "words"), [(Finish(seed=5), "not show the same place"), (Finish(colour=(1e-4,) * 3), "black")]
)
def test_it_says_when_two_scans_cannot_be_compared(revisit, finish, words):
    comparison = revisit(cracked(OLD, finish=finish))
    assert (comparison["comparable"], comparison["changes"]) == (False, [])
    assert words in comparison["remark"]


def test_a_crack_that_a_person_draws_is_measured(tmp_path):
    with small_station(tmp_path, cracked(OLD), (640, 448)) as (_, api):
        path = f"/scans/{api.post('/scans?wait=true').json()['id']}/reviews"
        by_finger = (true_line(OLD)[::60] + np.array([4, -6])).tolist()
        for points in (by_finger, [[30, 30], [300, 40]]):
            scan = api.post(path, json={"decision": "add", "kind": "crack", "points": points}).json()
    assert [entry["width_mm"] for entry in scan["entries"][1:]] == [pytest.approx(0.25, abs=0.04), None]
