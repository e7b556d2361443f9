"""Every screen in turn, with nothing made up: the scans are analysed, compared and reported."""

import re
import subprocess
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from rig.simulator import features
from rig.simulator.scene import Finish
from tests.helpers import crack, cracked, needs, rng
from tests.web.hands import capture, fill_in, follow, open_place, press, result, row, save, sees, tap_at

STRUCTURE = "<img src=x> Brücke 橋"


def scene(width_mm):
    shapes = features.spall(rng(2), (22, 6), 14, 5), features.hole(rng(), (-34, 20), 2)
    return cracked(crack(width_mm, 1.1, (-16, 0)), shapes=shapes, finish=Finish(seed=2, damp=0.6))


@needs("pdftotext")
@pytest.mark.parametrize("rig", [{"size": (960, 640), "is_analysed": True}], indirect=True)
@pytest.mark.slow
def test_an_inspectors_day(tablet, rig, audit, look):
    page = tablet(size="tablet")
    rig.bench.place(scene(0.25))
    open_place(page)
    fill_in(page, Structure=STRUCTURE, Element="Pier 3", Spot="North face", Type="reinforced")
    look(page, "place")
    press(page, "Live preview")
    sees(page, "Exposure good")
    capture(page, 1)
    expect(result(page)).to_contain_text("CS2 fair")

    rig.bench.place(scene(0.4), replace(rig.bench.view, shift_mm=(3, -2), turn_deg=4))
    rig.api.post("/inspections", json={"structure": STRUCTURE})
    open_place(page)
    capture(page, 2)
    expect(result(page)).to_contain_text(re.compile("Since the scans of .*D. crack: grown, .* mm wider"))
    expect(page.locator(".pill")).to_contain_text("1 grown")
    expect(page.get_by_role("img", name="Scan 2")).to_be_visible()
    look(page, "result")

    follow(page, "Inspect")
    line = rig.get(f"/scans/{rig.scans()[-1].id}")["cracks"][0]["points"]
    x_px, y_px = line[len(line) // 2]
    tap_at(page, x_px + 18, y_px)  # A finger is never exact.
    expect(page.locator(".pill")).to_contain_text("Here: 0.")
    sees(page, "Wider by")
    expect(page.get_by_role("img", name="Width over time")).to_be_visible()
    look(page, "viewer")
    fill_in(page, Note="=seen by eye")
    press(page, "Confirm")
    expect(row(page, "C1 crack")).to_contain_text("confirmed")
    press(page, "Add a defect")
    fill_in(page, Kind="rust")
    tap_at(page, 500, 100)
    save(page)
    expect(row(page, "A1 rust")).to_be_visible()

    for layer in ("fused", "heat", "contribution", "light-R", "depth"):
        with page.expect_response(lambda response, layer=layer: f"/tiles/{layer}/" in response.url) as tile:
            fill_in(page, Layer=layer)
        assert tile.value.ok
    look(page, "depth")
    fill_in(page, Layer="torch")
    expect(page.locator(".torch canvas")).to_be_visible()
    audit(page, "torch")
    with page.expect_download() as download:
        press(page, "PDF report")
    words = subprocess.run(["pdftotext", download.value.path(), "-"], capture_output=True, text=True).stdout
    for said in ("<img src=x> Brücke", "SIMULATED", "mm wider", "=seen by eye", "rust"):
        assert said in words

    follow(page, "History")
    fill_in(page, Structure=STRUCTURE)
    expect(page.locator(".gallery img")).to_have_count(2)
    look(page, "history")
    follow(page, "Maps and exports")
    page.get_by_text("Rename or set the grading").click()
    look(page, "structure")
    follow(page, "Map")
    expect(page.get_by_role("img", name="Defect map")).to_contain_text("D1")
    look(page, "map")
    follow(page, "Rig")
    sees(page, "Make a link")
    look(page, "rig")
    rig.api.delete(f"/scans/{rig.scans()[0].id}")
    follow(page, "Trash")
    press(page, "Empty the trash")
    look(page, "trash")
