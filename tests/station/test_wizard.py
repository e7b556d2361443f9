"""A calibration among tablets, restarts and faults."""

from datetime import datetime

import pytest
from typer.testing import CliRunner

from rig.cli.main import app
from rig.core.errors import HardwareError
from rig.core.targets import CardLine, Checkerboard
from rig.simulator.bench import Bench
from rig.simulator.rehearsal import simulated_profile, true_calibration
from rig.simulator.targets import lay
from rig.station.devices import Devices
from tests.export.reading import words_of
from tests.helpers import needs, small_station, stationed, write_profile

SIZE = 320, 256


def start(api, routine):
    return api.post(f"/calibration/routines/{routine}").raise_for_status().json()


def go_on(api, steps=1, **answers):
    for _ in range(steps):
        prompt = api.get("/calibration/step").json()
        given = {name: answers[name] for name in prompt["questions"] if name in answers}
        prompt = api.post(f"/calibration/step/{prompt['number']}", json=given).raise_for_status().json()
    return prompt


def stand_at(station, distance_mm):
    bench = station.hardware.devices.camera
    truth = bench.profile.simulation.model_copy(update={"distance_mm": distance_mm})
    bench.profile = bench.profile.model_copy(update={"simulation": truth})


def test_a_restart_keeps_the_step_and_the_views(tmp_path):
    with small_station(tmp_path, size=SIZE) as (_, api):
        start(api, "lens")
        before = go_on(api, 3)
        assert before["still_needed"].startswith("10 more views. The board has yet to reach the ")
    with small_station(tmp_path, size=SIZE) as (_, api):
        assert api.get("/state").json()["calibration"]["step"] == before == start(api, "lens")
        assert go_on(api)["figures"] == {"Views taken": "3"}


@pytest.mark.parametrize("spoilt", ["calibrating.simulated.json", "identity.json"])
def test_a_step_that_is_damaged_or_another_rigs_is_dropped(tmp_path, spoilt):
    with small_station(tmp_path) as (_, api):
        start(api, "light")
    (tmp_path / spoilt).write_text("{")
    with small_station(tmp_path) as (_, api):
        assert api.get("/calibration/step").status_code == 404


def test_a_routine_holds_up_scans_and_other_routines_until_anyone_who_may_scan_cancels_it(tmp_path):
    with small_station(tmp_path) as (_, api):
        before = api.get("/calibration").json()
        start(api, "daily")
        go_on(api, 2)
        for refused in map(api.post, ["/scans", "/calibration/routines/focus", "/moves/new"]):
            assert (refused.status_code, "under way" in refused.json()["detail"]) == (409, True)
        assert api.post("/doctor").json()[0]["state"] == "fault"
        for role, status in (("view", 403), ("operate", 204)):
            token = api.post("/tokens", json={"name": role, "role": role}).json()["token"]
            assert api.delete("/routine", headers={"Authorization": f"Bearer {token}"}).status_code == status
        assert api.get("/calibration").json() == before
        assert api.post("/scans?wait=captured").is_success


def test_a_step_stands_through_a_bad_answer_a_lost_camera_and_a_missing_board(tmp_path, monkeypatch):
    def unplugged():
        raise HardwareError("The camera is gone.")

    with small_station(tmp_path, size=SIZE) as (station, api):
        bench, path = station.hardware.devices.camera, f"/calibration/step/{start(api, 'scale')['number']}"
        assert "columns" in api.post(path, json={"columns": 1}).json()["detail"]
        assert [api.post(path).status_code for _ in range(2)] == [200, 409]
        step = api.get("/calibration/step").json()
        with monkeypatch.context() as patch:
            patch.setattr(bench, "trigger", unplugged)
            assert api.post(f"/calibration/step/{step['number']}").status_code == 503
        assert api.get("/calibration/step").json() == step
        bench.place(None)
        again = go_on(api)
        assert (again["problem"][:17], again["instruction"]) == ("No board was seen", step["instruction"])


def test_scale_refuses_a_mistyped_square_and_a_board_that_stays_in_the_middle(tmp_path):
    with small_station(tmp_path, size=SIZE) as (station, api):
        bench, board = station.hardware.devices.camera, Checkerboard((9, 6), 2, (0, 0))
        for typed_mm, steps, problem in ((2.5, 1, "look like 2.0 mm"), (2, 2, "does not reach the top left")):
            start(api, "scale")
            go_on(api, square_mm=typed_mm)
            for _ in range(steps):
                lay(bench, board)
                step = go_on(api)
            assert problem in step["problem"]
            api.delete("/routine")


def test_light_refuses_a_marked_sheet_and_mends_a_black_level_of_another_bit_depth(tmp_path):
    with small_station(tmp_path, size=SIZE) as (station, api):
        bench, hardware = station.hardware.devices.camera, station.hardware
        hardware.save(hardware.calibration.model_copy(update={"black_level": 16 * bench.profile.sensor.white_level}))
        start(api, "light")
        clean = bench.scene()
        lay(bench, CardLine(0.3))
        assert "shows a mark" in go_on(api)["problem"]
        bench.place(clean)
        assert go_on(api)["figures"]["Black level"] == f"{bench.profile.sensor.black_level} counts"


def test_setup_stops_at_a_dead_arm(tmp_path):
    with stationed(
        simulated_profile(128, 128, arm_strengths=(1, 0, 1, 1)).model_copy(update={"calibration": None}), tmp_path
    ) as (_, api):
        start(api, "setup")
        step = go_on(api)
    assert (step["stage"], step["problem"][:11]) == (0, "Arm D: Dead")


def test_focus_asks_before_it_discards_the_lens_and_the_scale(tmp_path):
    with small_station(tmp_path) as (_, api):
        for turned, missing in ((False, []), (True, ["lens", "scale"])):
            start(api, "focus")
            assert "Did you turn the ring?" in go_on(api, 2, locked=True)["instruction"]
            assert go_on(api, turned=turned)["done"]
            assert api.get("/calibration").json()["missing"] == missing
            assert bool(api.get("/health").json()["problems"]) == turned


def test_a_cancelled_focus_leaves_the_card_check_to_do_even_if_the_next_one_only_looks(tmp_path):
    with small_station(tmp_path) as (_, api):
        start(api, "focus")
        go_on(api)
        api.delete("/routine")
        start(api, "focus")
        assert go_on(api, 3, locked=True, turned=False)["done"]
        assert "Do the card check" in api.get("/health").json()["problems"][0]
        assert start(api, "setup")["stages"] == ["Card check"]


def test_a_failed_check_stands_through_cancelling_and_a_new_scale_until_it_is_repeated(tmp_path):
    with small_station(tmp_path, size=SIZE) as (station, api):
        stand_at(station, 365)
        start(api, "daily")
        assert go_on(api, 2, against="board", stated_mm=2)["failed"]
        api.delete("/routine")
        start(api, "scale")
        assert go_on(api, 7)["failed"]
        states = {check["name"]: check["state"] for check in api.post("/doctor").json()}
        assert (states["Verdict"], states["Daily check"]) == ("fault", "fault")
        assert api.post("/scans?wait=true").json()["mm_per_px"] is None
        start(api, "daily")
        assert not go_on(api, 3, against="board", stated_mm=2)["failed"]
        assert api.get("/health").json()["problems"] == []


def test_a_check_on_an_offline_pi_is_dated_by_the_tablet(tmp_path):
    (model := tmp_path / "root/proc/device-tree/model").parent.mkdir(parents=True)
    model.write_text("Raspberry Pi 4")
    with small_station(tmp_path, size=SIZE, root=tmp_path / "root") as (_, api):
        api.put("/clock", json={"now": "2041-05-04T09:00:00Z"})
        start(api, "daily")
        go_on(api, 3)
        saved = api.get("/calibration").json()
    assert [datetime.fromisoformat(at).year for at in (saved["saved_at"], saved["daily_check"]["at"])] == [2041, 2041]


@needs("pdftotext")
def test_a_wrong_scale_fails_the_card_check_and_its_certificate_says_so(tmp_path):
    profile = simulated_profile(640, 448, focal_px=1800)
    too_far = true_calibration(profile).model_copy(update={"distance_mm": 358})
    (tmp_path / "too-far.json").write_text(too_far.model_dump_json())
    profile = profile.model_copy(update={"calibration": tmp_path / "too-far.json"})
    with stationed(profile, tmp_path, Devices.simulated_by(bench := Bench(profile))) as (_, api):
        assert api.get("/calibration/certificate.pdf").status_code == 404
        start(api, "card")
        in_the_middle = bench.scene()
        go_on(api)
        assert "Do the card check" in api.get("/state").json()["calibration"]["doubt"]
        in_the_corner = bench.scene()
        bench.place(in_the_middle)
        assert "top left" in go_on(api)["problem"]
        bench.place(in_the_corner)
        assert "scale by 2." in go_on(api, 4)["figures"]["Bottom left"]
        assert go_on(api, by='*Ann* #panic("x") $')["failed"]
        assert "failed" in api.get("/health").json()["problems"][0]
        words = words_of(api.get("/calibration/certificate.pdf").content)
    assert all(each in words for each in ("Failed", "SIMULATED", '*Ann* #panic("x") $'))


def test_the_terminal_goes_on_where_it_was_interrupted(tmp_path):
    words = ["calibrate", "daily", "--profile", str(write_profile(tmp_path, SIZE)), "--data", str(tmp_path)]
    assert "The rig waits at this step" in CliRunner().invoke(app, words, input="crad\nCard\n0.8\n").output
    done = CliRunner().invoke(app, words, input="\n\n")
    assert "True size: 0.8 mm" in done.stdout
    assert (done.exit_code, done.stdout.endswith("Saved.\n")) == (0, True)


def test_a_failed_check_fails_in_the_terminal(tmp_path):
    where = ["--profile", str(write_profile(tmp_path, SIZE, distance_mm=365)), "--data", str(tmp_path)]
    done = CliRunner().invoke(app, ["calibrate", "daily", *where], input="board\n2\n\n\n")
    assert (done.exit_code, "Saved. The last daily check failed" in done.stdout) == (1, True)
