"""A rig whose faults the program is not told, calibrated over REST by the routines alone."""

import numpy as np
import pytest

from benchmarks.calibrating import HIDDEN
from rig.simulator.bench import Bench
from rig.simulator.rehearsal import simulated_profile
from rig.station.devices import Devices
from tests.helpers import crack, cracked, stationed


def walk(api, routine):
    prompt = api.post(f"/calibration/routines/{routine}").json()
    for _ in range(40):
        if prompt["done"]:
            return
        prompt = api.post(f"/calibration/step/{prompt['number']}").json()
    raise AssertionError(prompt)


@pytest.fixture(scope="module")
def calibrated(tmp_path_factory):
    profile = simulated_profile(912, 608, **HIDDEN | {"focal_px": 571})  # The whole field, at a sixth of the size.
    profile = profile.model_copy(
        update={"calibration": None, "camera": profile.camera.model_copy(update={"pixel_um": 14.4})}
    )
    bench = Bench(profile)
    with stationed(profile, tmp_path_factory.mktemp("rig"), Devices.simulated_by(bench)) as (_, api):
        assert "lens" in api.post("/calibration/routines/scale").json()["detail"]
        for routine in ("lens", "scale", "light"):
            walk(api, routine)
        yield api, bench


def test_the_routines_find_the_hidden_faults(calibrated):
    found = calibrated[0].get("/calibration").json()
    assert found["missing"] == []
    assert found["distance_mm"] / found["lens"]["focal_px"][0] == pytest.approx(362 / 571, rel=0.003)
    assert found["white_balance"] == pytest.approx([2, 1 / 0.9], rel=0.01)
    designed = np.array(calibrated[1].profile.geometry.lamps_mm()) + np.array([0, 0, 12])
    assert [lamp["position_mm"] for lamp in found["lamps"]] == pytest.approx(
        designed + HIDDEN["lamp_offsets_mm"], abs=3
    )


def test_lamps_are_found_to_be_the_strips_that_they_are(calibrated):
    beam = calibrated[0].get("/calibration").json()["beam"]
    assert (beam["length_mm"], beam["directivity"]) == pytest.approx((208, 1), rel=0.06)


def test_it_then_measures_true(calibrated):
    api, bench = calibrated
    bench.place(cracked(crack(2.5, length_mm=300)))
    scan = api.post("/scans?wait=true").json()
    assert (scan["notes"], len(scan["cracks"])) == ([], 1)
    assert scan["cracks"][0]["width_mm"] == pytest.approx(2.5, abs=0.15)
