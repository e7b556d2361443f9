"""A rig whose faults the program is not told, calibrated over REST by the routines alone."""

import numpy as np
import pytest

from benchmarks.calibrating import HIDDEN
from rig.simulator.bench import Bench
from rig.simulator.rehearsal import simulated_profile
from rig.station.devices import Devices
from tests.helpers import crack, cracked, run, stationed, write_profile


def walk(api, routine, **answers):
    prompt = api.post(f"/calibration/routines/{routine}").json()
    for _ in range(40):
        if prompt["done"]:
            return
        given = {name: answers[name] for name in prompt["questions"] if name in answers}
        prompt = api.post(f"/calibration/step/{prompt['number']}", json=given).json()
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
        for routine in ("focus", "lens", "scale", "light"):
            walk(api, routine, locked=True)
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


def test_cancelling_keeps_the_old_calibration_and_a_repeated_answer_counts_once(calibrated):
    api, _ = calibrated
    before, number = api.get("/calibration").json(), api.post("/calibration/routines/scale").json()["number"]
    assert "columns" in api.post(f"/calibration/step/{number}", json={"columns": 1}).json()["detail"]
    assert [api.post(f"/calibration/step/{number}").status_code for _ in range(2)] == [200, 409]
    api.delete("/calibration/step")
    assert api.get("/calibration").json() == before


def test_a_failed_daily_check_withholds_millimetres_until_one_passes(calibrated, monkeypatch):
    api, bench = calibrated
    with monkeypatch.context() as bent:
        lower = bench.profile.simulation.model_copy(update={"distance_mm": 345})
        bent.setattr(bench, "profile", bench.profile.model_copy(update={"simulation": lower}))
        walk(api, "daily", against="board", stated_mm=25)
    scan = api.post("/scans?wait=true").json()
    assert (scan["daily_check"]["passed"], scan["mm_per_px"]) == (False, None)
    walk(api, "daily", against="board", stated_mm=25)
    assert api.post("/scans?wait=true").json()["mm_per_px"] == pytest.approx(362 / 571, rel=0.003)


def test_the_terminal_drives_the_same_steps(tmp_path):
    done = run("calibrate", "daily", "--profile", write_profile(tmp_path), "--data", tmp_path, input="card\n0.8\n\n\n")
    assert "The rig reads true" in done.stdout
    assert done.stdout.endswith("Saved.\n")
