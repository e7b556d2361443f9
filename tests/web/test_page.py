import re
import socket
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import replace

import pytest
import uvicorn
from playwright.sync_api import expect

from rig.api.app import create_app
from rig.core.places import ScanRequest
from rig.core.scan import Selection
from rig.simulator import features
from rig.simulator.bench import Bench
from rig.simulator.invent import specimen
from rig.simulator.kinds import Site
from rig.simulator.rehearsal import simulated_profile, true_calibration
from rig.simulator.scene import Finish
from rig.station.devices import Devices
from rig.station.station import Station
from rig.system.settings import Settings
from tests.helpers import TOKEN, crack, cracked, needs, rng, until
from tests.judge.made_up import BLURRED, REINFORCED, Frame

STRUCTURE = "<img src=x> Brücke 橋"


def scene(width_mm):
    shapes = features.spall(rng(2), (22, 6), 14, 5), features.hole(rng(), (-34, 20), 2)
    return cracked(crack(width_mm, 1.1, (-16, 0)), shapes=shapes, finish=Finish(seed=2, damp=0.6))


@contextmanager
def rig_before(concrete, data, size=(960, 640)):
    """A real server, in this process, so that the test can change the concrete."""
    bench = Bench(simulated_profile(*size), concrete)
    (data / "designed.json").write_text(true_calibration(bench.profile).model_dump_json())
    profile = bench.profile.model_copy(update={"calibration": data / "designed.json"})
    station = Station(profile, Settings(data=data, token=TOKEN), Devices.simulated_by(bench))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(station), log_level="error", timeout_graceful_shutdown=2))
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}", bench, station
        finally:
            server.should_exit = True
            thread.join()


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def capture(page):
    press(page, "Capture")
    expect(page.get_by_text("Hold still")).to_be_visible()
    expect(page.get_by_role("link", name="Inspect")).to_be_visible()


@needs("pdftotext")
@pytest.mark.parametrize(("size", "scheme"), [("tablet", "light"), ("phone", "dark")])
def test_an_inspectors_day(tablet, audit, tmp_path, size, scheme):
    with rig_before(scene(0.25), tmp_path) as (url, bench, _), tablet(url, size, color_scheme=scheme) as page:
        expect(page.get_by_text("SIMULATED")).to_be_visible()
        assert TOKEN not in page.url
        press(page, "Live preview")
        expect(page.get_by_text("Exposure good")).to_be_visible()
        audit(page, "preview")

        capture(page)
        expect(page.get_by_text("Defects found")).to_be_visible()
        page.get_by_text("Place: not set").click()
        for label, name in (("Structure", STRUCTURE), ("Element", "Pier 3"), ("Spot", "North face")):
            page.get_by_label(label).fill(name)
            page.get_by_label(label).press("Tab")
        page.get_by_label("Type").select_option("reinforced")
        page.get_by_label("Exposure").select_option("XC3")
        press(page, "Also use for scan 1")
        expect(page.get_by_text("CS2 fair")).to_be_visible()
        audit(page, "place")

        bench.place(scene(0.4), replace(bench.view, shift_mm=(3, -2), turn_deg=4))
        page.reload()
        capture(page)
        audit(page, "result")
        press(page, "Inspect", "link")
        page.get_by_role("button", name="C1 crack").click()
        expect(page.get_by_text("Wider by")).to_be_visible()
        expect(page.get_by_role("img", name="Width over time")).to_be_visible()
        audit(page, "viewer")

        stage = page.locator(".stage")
        page.get_by_role("button", name="C1 crack").click()
        stage.scroll_into_view_if_needed()
        on_crack = page.evaluate("""() => { const line = document.querySelector(".marks polyline");
            const point = line.points[line.points.length >> 1].matrixTransform(line.getScreenCTM());
            return [point.x, point.y]; }""")
        page.touchscreen.tap(on_crack[0] + 18, on_crack[1])  # A finger is never exact.
        expect(stage.get_by_role("status")).to_contain_text("Here: 0.")
        page.get_by_label("Note").fill("=seen by eye")
        press(page, "Confirm")
        expect(page.get_by_role("button", name="C1 crack")).to_contain_text("confirmed")

        press(page, "Add a defect")
        page.get_by_label("Kind").select_option("rust")
        stage.tap()
        press(page, "Save")
        expect(page.get_by_role("button", name="A1 rust")).to_be_visible()

        for layer in ("fused", "depth", "heat", "contribution", "light-R"):
            with page.expect_response(lambda response, layer=layer: f"/tiles/{layer}/" in response.url) as tile:
                page.get_by_label("Layer").select_option(layer)
            assert tile.value.ok
        page.get_by_label("Layer").select_option("torch")
        before = page.locator("canvas.torch").evaluate("canvas => canvas.toDataURL()")
        stage.hover(position={"x": 330, "y": 250})
        page.wait_for_function("before => document.querySelector('canvas.torch').toDataURL() !== before", arg=before)
        audit(page, "torch")

        with page.expect_download() as download:
            press(page, "PDF report", "link")
        words = subprocess.run(["pdftotext", download.value.path(), "-"], capture_output=True, text=True).stdout
        for said in ("<img src=x> Brücke", "SIMULATED", "mm wider", "=seen by eye", "rust"):
            assert said in words

        press(page, "Delete scan")
        expect(page.locator(".gallery li")).to_have_count(1)
        press(page, "Undo")
        expect(page.locator(".gallery li")).to_have_count(2)
        page.get_by_label("Structure").select_option(STRUCTURE)
        expect(page.get_by_role("heading", name=STRUCTURE)).to_be_visible()
        audit(page, "history")
        page.get_by_label("Search").fill("south")
        expect(page.get_by_text("no such scans")).to_be_visible()
        press(page, "Map of Pier 3", "link")
        expect(page.get_by_role("img", name="Defect map")).to_be_visible()
        audit(page, "map")

        press(page, "Rig", "link")
        press(page, "Daily check")
        press(page, "Continue")
        expect(page.get_by_text("Lay the card")).to_be_visible()
        press(page, "Continue")
        expect(page.get_by_text("The rig reads true")).to_be_visible()
        audit(page, "wizard")
        press(page, "Continue")
        expect(page.get_by_text("Saved.")).to_be_visible()
        press(page, "Check everything")
        expect(page.get_by_text("✓ Arm R")).to_be_visible()
        audit(page, "doctor")


def test_one_scans_verdict_never_shows_as_anothers(tablet, tmp_path):
    with rig_before(scene(0.4), tmp_path, size=(320, 256)) as (url, bench, station), tablet(url) as page:
        bench.place(cracked())
        capture(page)
        expect(page.get_by_text("No crack or spall seen")).to_be_visible()

        held = []
        page.route("**/scans?limit=1", lambda route: held.append(route))
        bench.place(cracked(crack(0.4)))
        press(page, "Capture")
        until(
            lambda: [scan.verdict for scan in station.records.scans.index.select(Selection())] == ["defects", "sound"]
        )
        # The page knows that the new scan has finished, and has had no answer about it.
        expect(page.get_by_role("button", name="Live preview")).to_be_visible()
        expect(page.get_by_role("button", name="Capture")).to_be_enabled()
        expect(page.locator(".cue")).to_have_count(0)
        assert page.locator("[aria-label=Result], .stage img").count() == 0

        for route in held:
            route.continue_()
        page.unroute("**/scans?limit=1")
        expect(page.get_by_text("Defects found")).to_be_visible()


@pytest.mark.parametrize("size", ["phone"])
def test_a_person_settles_what_the_rig_could_not(tablet, audit, tmp_path, size):
    frame = Frame(960, 640)
    gaping = frame.crack((40, 8), (50, 50), width_mm=0.2, width_is_lower_bound=True, step_mm=1.2)
    things = gaping, frame.crack((45, 30), (70, 40)), frame.joint((30, 62), (95, 62), width_mm=6)
    hollow = frame.unexplained().model_copy(update={"outline": frame.box(70, 8, 20, 20)})
    with rig_before(cracked(), tmp_path) as (url, _, station), tablet(url, size) as page:
        job = station.scanner.capture(ScanRequest(grading=REINFORCED))
        job.finished.result()
        station.records.conclude(job.scan.id, frame.seen(*things, hollow, coverage=0.75, detection_limit_mm=0.08))
        press(page, "Inspect", "link")
        result, rows = page.get_by_label("Result"), page.locator("button.defect")
        for words in ("at least 0.20 mm", "CS1 good or worse", "75% of the frame, down to cracks of 0.08 mm", BLURRED):
            expect(result).to_contain_text(words)
        expect(rows).to_have_text([re.compile("C1 crack"), re.compile("Q1 hollow.*open")])

        page.get_by_role("button", name="Q1 hollow").click()
        press(page, "Reject")
        expect(rows.last).to_contain_text("rejected")
        press(page, "Look-alikes")
        expect(page.get_by_role("button", name="L1 joint")).to_contain_text("6.00 mm")
        page.get_by_role("button", name="L1 joint").click()
        page.get_by_text("Measure or grade it yourself").click()
        page.get_by_label("Grade").select_option("CS1 good")
        press(page, "Confirm")
        expect(page.get_by_role("button", name="L1 crack")).to_contain_text("6.00 mm · CS1 good · confirmed")
        page.get_by_label("Widest, mm").fill("1.5")
        page.get_by_label("Your name").fill("Ada")
        audit(page, "review")
        press(page, "Confirm")
        expect(page.get_by_role("button", name="L1 crack")).to_contain_text("1.50 mm · CS3 poor · confirmed")
        expect(result).to_contain_text("Measured by Ada")

        reading = {"found_at": [400, 200], "width_mm": 2, "width_is_lower_bound": True, "caution": BLURRED}
        page.route("**/gauge?*", lambda route: route.fulfill(json=reading))
        page.locator(".stage").tap()
        expect(page.get_by_text("Here: at least 2.00 mm")).to_be_visible()
        expect(page.get_by_text(f"Do not rely on this width. {BLURRED}")).to_be_visible()
        audit(page, "gauge")


def test_a_photo_is_imported(tablet, daemon, frames):
    with tablet(daemon.url) as page:
        press(page, "History", "link")
        page.locator("summary").click()
        page.get_by_label("A photo").set_input_files(frames / "A.png")
        press(page, "Import")
        expect(page.get_by_role("button", name="C1 crack")).to_contain_text("px")


def test_field_report_22_a_stream_that_died_in_silence_is_reopened(tablet, daemon):
    with tablet(daemon.url) as page:
        # As after sleep: the first stream stays open, and nothing more ever comes of it.
        page.add_init_script("""const Real = EventSource; let first = true;
            window.EventSource = function (url) { const deaf = first; first = false;
                return deaf ? { addEventListener() {}, close() {} } : new Real(url); };""")
        page.reload()
        expect(page.get_by_role("button", name="Capture")).to_be_visible()
        daemon.api.post("/scans?wait=true", json={"place": {"spot": "while asleep"}})
        expect(page.get_by_text("while asleep,")).to_be_visible()


def test_field_report_23_the_docs_need_no_other_host(tablet, daemon):
    with tablet(daemon.url, path="/docs") as page:
        expect(page.get_by_text("/api/v1/scans/import")).to_be_visible()


@pytest.mark.parametrize("size", ["tablet"])
def test_rust_that_the_rig_found_is_shown_graded_and_renamed(tablet, audit, tmp_path, size):
    concrete = specimen(Site(rng(11), (100, 67)), "rusty crack")
    with rig_before(concrete, tmp_path) as (url, _, station), tablet(url, size) as page:
        (job := station.scanner.capture(ScanRequest(grading=REINFORCED))).finished.result()
        page.goto(f"{url}/#/scans/{job.scan.id}")
        row = page.get_by_role("button", name="G1 rust")
        expect(row).to_contain_text("CS3 poor")
        row.click()
        expect(page.get_by_text("mm²")).to_be_visible()
        audit(page, "rust")
        page.get_by_label("If it is a defect").select_option("efflorescence")
        press(page, "Confirm")
        expect(page.get_by_role("button", name="G1 efflorescence")).to_contain_text("CS2 fair")
