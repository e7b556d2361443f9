"""Reading a scan, and a person's word on it."""

import re

import pytest
from playwright.sync_api import expect

from tests.helpers import until
from tests.judge.made_up import BLURRED
from tests.web.hands import field, fill_in, follow, press, result, row, save, sees, tap_at, wait_out, wait_out_for
from tests.web.served import CRACK, FRAME, SPALL

HAS_PICTURE = "canvas => canvas.getContext('2d').getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data[3] > 0"


def test_a_row_shows_the_width_that_is_graded_and_the_grade(tablet, rig):
    rig.sees(FRAME.crack((10, 10), (20, 55), width_mm=0.2, max_width_mm=0.35, max_width_uncertainty_mm=0.02), SPALL)
    page = tablet(f"/scans/{rig.scan('Bridge', 'Pier 1', standard='en1992', exposure='XC3')}")
    expect(row(page, "C1 crack")).to_have_text(re.compile(r"exceeds wmax.*Widest 0\.35 ± 0\.02 mm"))
    expect(row(page, "S1 spall")).to_contain_text("Depth 8.0 ± 0.5 mm")


def test_an_added_defect_outlives_no_network_and_a_reload(tablet, rig, wifi):
    scan_id = rig.scan()
    page = tablet(f"/scans/{scan_id}", clock=True)
    press(page, "Add a defect")
    tap_at(page, 100, 30)
    tap_at(page, 160, 90)
    fill_in(page, Note="Behind the bearing", **{"Widest, mm": "0.6"})
    wifi.refuse()
    press(page, "Save")
    wait_out_for(page, "The rig did not answer")
    wifi.heal()
    page.reload()
    expect(field(page, "Note")).to_have_value("Behind the bearing")
    save(page)
    expect(row(page, "A1 crack")).to_contain_text("Widest 0.60 mm")
    (review,) = rig.get(f"/scans/{scan_id}")["reviews"]
    assert review["points"] == [pytest.approx([100, 30], abs=1), pytest.approx([160, 90], abs=1)]


def test_a_review_whose_answer_is_lost_counts_once_even_when_it_is_tried_again(tablet, rig, wifi):
    path = f"/scans/{rig.scan()}"
    page = tablet(path, clock=True)
    row(page, "C1 crack").click()
    wifi.drop_answers()
    press(page, "Confirm")
    until(lambda: rig.get(path)["reviews"])
    wait_out_for(page, "The rig did not answer")
    wifi.heal()
    wifi.reset()
    press(page, "Confirm")
    expect(row(page, "C1 crack")).to_contain_text("confirmed")
    expect(row(page, "Confirm").last).to_be_enabled()
    assert len(rig.get(path)["reviews"]) == 1


def test_a_note_on_a_spall_or_an_added_defect_stays_until_the_rig_has_it(tablet, rig):
    rig.sees(SPALL)
    path = f"/scans/{rig.scan()}"
    rig.api.post(f"{path}/reviews", json={"decision": "add", "kind": "rust", "points": [[9, 9]], "note": "Old"})
    page = tablet(path)
    for name in ("S1 spall", "A1 rust"):
        row(page, name).click()
        fill_in(page, Note=f"About {name}")
    rig.scan()
    page.reload()
    expect(row(page, "S1 spall")).to_contain_text("Not saved")
    for name, word in (("S1 spall", "Confirm"), ("A1 rust", "Save")):
        row(page, name).click()
        press(page, word)
        expect(row(page, name)).not_to_contain_text("Not saved")
    entries = [(entry["review"], entry["note"]) for entry in rig.get(path)["entries"]]
    assert entries == [("confirm", "About S1 spall"), ("add", "About A1 rust")]
    rig.api.post(f"{path}/reviews", json={"decision": "confirm", "defect": "S1", "depth_mm": 12})
    row(page, "S1 spall").click()
    sees(page, "The rig's depth8.0 ± 0.5 mm")


def test_a_person_settles_what_the_rig_could_not(tablet, rig, audit):
    gaping = FRAME.crack((40, 8), (50, 50), width_mm=0.2, width_is_lower_bound=True, step_mm=1.2)
    hollow = FRAME.unexplained().model_copy(update={"outline": FRAME.box(70, 8, 20, 20)})
    things = gaping, FRAME.joint((30, 62), (95, 62), width_mm=6), hollow, FRAME.sign(left=0)
    rig.sees(*things, coverage=0.75, detection_limit_mm=0.08)
    page = tablet(f"/scans/{rig.scan('Bridge', 'Pier 1')}", "phone")
    for words in ("at least 0.20 mm", "or worse", "75% of the frame, down to cracks of 0.08 mm", BLURRED):
        expect(result(page)).to_contain_text(words)

    row(page, "Q1 hollow").click()
    press(page, "Reject")
    expect(row(page, "Q1 hollow")).to_contain_text("rejected")
    row(page, "G1 rust").click()
    field(page, "If it is a defect").select_option("efflorescence")
    press(page, "Confirm")
    expect(row(page, "G1 efflorescence")).to_contain_text("CS2 fair")

    press(page, "Look-alikes")
    row(page, "L1 joint").click()
    page.get_by_text("Measure or grade it yourself").click()
    fill_in(page, Grade="CS1 good")
    press(page, "Confirm")
    expect(row(page, "L1 crack")).to_have_text(re.compile("CS1 good.*6.00 mm · confirmed"))
    fill_in(page, **{"Widest, mm": "0"})
    press(page, "Save")
    expect(field(page, "Widest, mm")).to_be_focused()
    fill_in(page, **{"Widest, mm": "1.5", "Your name": "Ada"})
    audit(page, "review")
    save(page)
    expect(row(page, "L1 crack")).to_have_text(re.compile("CS3 poor.*1.50 mm"))
    sees(page, "Measured by Ada")

    reading = {"found_at": [10, 10], "width_mm": 2, "width_is_lower_bound": True, "caution": BLURRED}
    page.route("**/gauge?*", lambda route: route.fulfill(json=reading))
    tap_at(page, 10, 10)
    sees(page, f"Here: at least 2.00 mm wide. Do not rely on this width. {BLURRED}")


def test_relief_is_read_as_depth_and_a_spall_is_selected_from_within(tablet, rig):
    rig.sees(CRACK, SPALL)
    page = tablet(f"/scans/{rig.scan()}")
    caption, depth = page.locator(".pill"), re.compile(r"Here: about \d+\.\d mm (deep|high)")
    tap_at(page, 130, 58)
    expect(row(page, "S1 spall")).to_have_attribute("aria-expanded", "true")
    expect(caption).to_have_text(depth)

    fill_in(page, Layer="depth")
    expect(page.get_by_role("figure", name="Depth scale")).to_contain_text("10 mm deep")
    tap_at(page, 70, 110)
    expect(caption).to_have_text(depth)

    fill_in(page, Layer="torch")
    lit = page.locator(".torch canvas")
    until(lambda: lit.evaluate(HAS_PICTURE))
    before, width = lit.evaluate("canvas => canvas.toDataURL()"), lit.bounding_box()["width"]
    row(page, "Torch").drag_to(page.locator(".stage"), target_position={"x": 300, "y": 60})
    until(lambda: lit.evaluate("canvas => canvas.toDataURL()") != before)
    tap_at(page, 70, 80)
    expect(caption).to_have_text(depth)
    page.mouse.move(200, 300)
    page.mouse.wheel(0, -300)
    until(lambda: lit.bounding_box()["width"] > width)


def test_a_layer_that_was_lost_on_the_way_is_fetched_again(tablet, rig, wifi):
    wifi.drop_answers("/tiles/")
    page = tablet(f"/scans/{rig.scan()}", clock=True)
    until(lambda: wifi.sent("/tiles/"))
    picture = page.locator(".stage canvas")
    assert not picture.evaluate(HAS_PICTURE)
    wifi.heal()
    wait_out(page, lambda: picture.evaluate(HAS_PICTURE))


def test_inches_hold_for_figures_pictures_fields_and_exports(tablet, rig, wifi):
    scan_id = rig.scan("Bridge", "Pier 1")
    page = tablet("/rig")
    field(page, "Units on this tablet").select_option("in")
    follow(page, "Scan")
    expect(result(page)).to_contain_text("0.016 ± 0.000 in")
    expect(page.get_by_role("img", name="Scan 1")).to_be_visible()
    follow(page, "Inspect")
    row(page, "C1 crack").click()
    page.get_by_text("Measure or grade it yourself").click()
    field(page, "Widest, in").press_sequentially("0.05")
    press(page, "Confirm")
    expect(row(page, "C1 crack")).to_contain_text("0.050 in")
    with page.expect_download() as download:
        press(page, "CSV")
    assert download.value.suggested_filename == f"{scan_id} defects.csv"
    assert wifi.sent("preview.jpg?units=in")
    assert ",in," in download.value.path().read_text()
    assert rig.scans()[0].max_width_mm == pytest.approx(1.27)
