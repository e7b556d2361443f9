"""The simulated rig moves itself."""

from dataclasses import replace

import numpy as np
from pytest import approx

from rig.simulator.bench import true_view
from rig.simulator.invent import any_scene
from rig.simulator.rehearsal import simulated_profile
from rig.simulator.tour import Tour
from tests.helpers import small_station

SIZE_MM = 141, 94
VIEW = true_view(simulated_profile(1344, 896))


def scan(tour, times):
    seen = []
    for _ in range(times):
        seen.append((tour.scene(), tour.view(VIEW)))
        tour.go_on()
    return seen


def test_left_alone_it_shows_the_seeds_scenes_in_order():
    for number, (scene, view) in enumerate(scan(Tour(17, SIZE_MM), 3)):
        assert (scene.finish, view) == (any_scene(np.random.default_rng([17, number]), SIZE_MM).finish, VIEW)


def test_the_long_crack_stays_in_frames_that_overlap_by_a_third():
    (tour := Tour(17, SIZE_MM)).along_the_crack()
    for step, (scene, view) in enumerate(scan(tour, 12)):
        x, y = view.project(scene.cracks[-1].points_mm).T
        shown = y[(x > 0) & (x < 1344)]
        assert view.shift_mm == approx((94 * step, 0))
        assert (len(shown) > 400, shown.min() > 0, shown.max() < 448) == (True, True, True)


def test_it_goes_back_to_each_place_a_year_older_and_then_on_to_new_concrete():
    tour = Tour(17, SIZE_MM)
    before = scan(tour, 1)
    tour.along_the_crack()
    before += scan(tour, 2)
    tour.back_a_year_later()
    tour.back_a_year_later()
    *after, (beyond, _) = scan(tour, 4)
    for (old, old_view), (new, new_view) in zip(before, after, strict=True):
        assert new.finish == old.finish != beyond.finish
        assert 0 < np.hypot(*np.subtract(new_view.shift_mm, old_view.shift_mm)) < 8
    old, new = before[1][0], after[1][0]
    gains_mm = new.cracks[-1].widths_mm - old.cracks[-1].widths_mm
    assert (gains_mm.min(), gains_mm.max()) == approx((0, 0.2))
    assert np.array_equal(old.cracks[0].widths_mm, new.cracks[0].widths_mm)
    assert (len(new.cracks) - len(old.cracks), len(old.spalls), len(new.spalls)) == (3, 0, 3)


def test_moves_are_offered_and_made_over_rest(tmp_path):
    with small_station(tmp_path, size=(64, 64)) as (station, api):
        assert [move["name"] for move in api.get("/moves").json() if move["available"]] == ["new", "along"]
        assert [api.post(f"/moves/{name}").status_code for name in ("back", "fly", "along")] == [409, 404, 204]
        api.post("/scans?wait=captured").raise_for_status()
        assert api.post("/moves/back").status_code == 204
        assert station.hardware.devices.camera.scene().spalls

        station.hardware.devices = replace(station.hardware.devices, moves=())
        assert api.get("/moves").json() == []
