"""A rig whose faults the program is not told, calibrated over REST by the routines alone."""

import numpy as np
import pytest

from benchmarks.calibrating import DEPTH_TARGET, depth_errors, hidden_rig, photographed
from rig.core.calibration import Calibration
from rig.simulator.bench import Bench, electrons_per_count
from rig.simulator.features import spall
from rig.station.devices import Devices
from tests.helpers import crack, cracked, rng, stationed

pytestmark = pytest.mark.slow


def walk(api, routine):
    prompt = api.post(f"/calibration/routines/{routine}").json()
    for _ in range(40):
        if prompt["done"]:
            return
        prompt = api.post(f"/calibration/step/{prompt['number']}").json()
    raise AssertionError(prompt)


@pytest.fixture(scope="module")
def calibrated(tmp_path_factory):
    profile = hidden_rig(0, shrunk=6)
    bench = Bench(profile)
    with stationed(profile, tmp_path_factory.mktemp("rig"), Devices.simulated_by(bench)) as (_, api):
        assert "lens" in api.post("/calibration/routines/scale").json()["detail"]
        for routine in ("lens", "scale", "light"):
            walk(api, routine)
        yield api, bench


def test_the_routines_find_the_hidden_faults(calibrated):
    api, bench = calibrated
    found, truth = Calibration(**api.get("/calibration").json()), bench.profile.simulation
    assert (found.missing, found.black_level) == ((), truth.black_level)
    assert found.viewpoint().mm_per_px == pytest.approx(bench.view.pixel_mm, rel=0.003)
    assert found.white_balance == pytest.approx(1 / np.array(truth.colour_response[::2]), rel=0.01)
    assert found.noise.electrons_per_count == pytest.approx(electrons_per_count(bench.profile), rel=0.03)
    assert found.blur.core_px[0][0] > 1.2 * found.blur.core_px[2][3]
    designed = np.array(bench.profile.geometry.lamps_mm()) + np.array([0, 0, truth.distance_mm - 350])
    # Depths rest on a lamp's direction. How far away it is shows less, and matters less.
    ours, theirs = np.array(found.viewpoint().lamps_mm), designed + truth.lamp_offsets_mm
    assert ours[:, :2] / ours[:, 2:] == pytest.approx(theirs[:, :2] / theirs[:, 2:], abs=0.015)


def test_it_then_reads_the_depths_of_spalls_in_the_middle_and_the_corners(calibrated):
    api, bench = calibrated
    scene = cracked().plus(*(spall(rng(x % 7), (x, y), 35, 12) for x, y in ((-215, -125), (0, 0), (215, -125))))
    shown = photographed(bench, Calibration(**api.get("/calibration").json()), scene)
    assert shown.stack.notes == ()
    assert [error.size for error in depth_errors(shown)] == pytest.approx([0, 0, 0], abs=DEPTH_TARGET)


def test_it_then_measures_true(calibrated):
    api, bench = calibrated
    bench.place(cracked(crack(2.5, length_mm=300)))
    scan = api.post("/scans?wait=true").json()
    assert (scan["notes"], len(scan["cracks"])) == ([], 1)
    assert scan["cracks"][0]["width_mm"] == pytest.approx(2.5, abs=0.15)
