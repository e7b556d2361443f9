"""An inspection, from its start to its issue and its correction."""

import pytest
from playwright.sync_api import expect

from tests.survey import mill_bridge
from tests.web.hands import (
    arrive,
    button,
    capture,
    field,
    fill_in,
    follow,
    open_place,
    press,
    result,
    row,
    save,
    sees,
    tap_at,
    unfold,
    visit,
)
from tests.web.served import CRACK, FRAME

ONE_YEAR_ON = "since the inspection of 2026-01-05"


def picture(name):
    return {"name": name, "mimeType": "image/png", "buffer": mill_bridge.plan()}


def item(page, words):
    return page.locator(".item", has_text=words)


def test_scans_join_an_inspection_which_is_issued_and_revised(tablet, rig, look):
    lone = rig.scan("Bridge", "Pier 1")
    page = tablet()
    follow(page, "No inspection is open here")
    unfold(page, "Start an inspection")
    fill_in(page, Inspector="Bo", Client="<b>County</b>", Date="2099-05-04")
    look(page, "start")
    press(page, "Start")
    rig.sees(CRACK, FRAME.unexplained())
    capture(page, 2)
    follow(page, "Scans join: Bridge · 2099-05-04")
    sees(page, "Bo · <b>County</b>")
    press(page, "Close it")
    expect(button(page, "Reopen it")).to_be_visible()
    assert rig.get("/state")["inspection"] is None
    press(page, "Reopen it")
    expect(button(page, "Close it")).to_be_visible()
    inspection = rig.get("/state")["inspection"]["id"]

    visit(page, f"/scans/{lone}")
    for chosen in (inspection, ""):
        fill_in(page, Inspection=chosen)
        save(page)
        assert rig.get(f"/scans/{lone}")["inspection"] == (chosen or None)

    visit(page, f"/inspections/{inspection}?part=report")
    fill_in(page, **{"The engineer's summary": "Sound enough.", "Your name": "Ada"})
    expect(button(page, "Issue revision 1")).to_be_disabled()
    save(page)
    field(page, "The client's logo").set_input_files(picture("logo.png"))
    press(page, "Upload")
    expect(page.get_by_role("img", name="The client's logo")).to_be_visible()
    press(page, "Issue revision 1")
    sees(page, "Still open: 1 scan to review. Issue revision 1 in the name of Ada?")
    look(page, "issue")
    rig.api.patch(f"/scans/{lone}", json={"inspection": inspection}).raise_for_status()
    press(page, "Issue revision 1")  # The question was about fewer scans, so it has been withdrawn.
    press(page, "Issue it")
    sees(page, "Issued by Ada")

    follow(page, "Still open: 1")
    look(page, "open")
    follow(page, "Scan 2 · Pier 1: review Q1")
    sees(page, "has been issued, so this scan cannot be changed")
    expect(row(page, "Q1")).to_have_attribute("aria-expanded", "true")
    assert page.locator(".side :is(input, select, summary, button:not(.defect, [aria-label=Export] *))").count() == 0
    look(page, "frozen")

    follow(page, "Go to its inspection")
    follow(page, "Report")
    fill_in(page, Why="Q1 was left open")
    press(page, "Start a revision")
    sees(page, "Preparing revision 2")
    with page.expect_download() as download:
        press(page.get_by_role("region", name="Revision 1"), "XLSX")
    assert download.value.suggested_filename == "Bridge 2099-05-04 revision 1 defects.xlsx"
    look(page, "revising")
    follow(page, "See revision 1")
    sees(page, "Issued, revision 1")
    page.locator("a.item").first.click()
    arrive(page)
    sees(page, "← Bridge · 2099-05-04 · revision 1")
    visit(page, "/inspections/deleted")
    sees(page, "There is no such inspection")


def test_an_element_gets_its_measures_in_feet_and_a_drawing_on_which_scans_are_pinned(tablet, rig, look):
    rig.api.post("/inspections", json={"structure": "Bridge"})
    page = tablet("/rig")
    fill_in(page, **{"Units on this tablet": "in"})
    follow(page, "Scan")
    open_place(page)
    fill_in(page, Element="Girder")
    save(page)
    follow(page, "Measures and drawings")
    fill_in(page, **{"Total, ft²": "100", "Counted by": "m", "Surface, ft²": "1000", "Element number": "109"})
    save(page)
    field(page, "A PNG, a JPEG or a PDF").set_input_files(picture("Elevation.png"))
    fill_in(page, **{"Real width, ft": "10"})
    press(page, "Upload")
    expect(page.get_by_role("img", name="Elevation")).to_be_visible()
    look(page, "element")
    (girder,) = rig.get("/structures")[0]["elements"]
    assert girder["measures"] == pytest.approx({"number": "109", "unit": "m", "quantity": 30.48, "area_m2": 92.90304})
    assert girder["drawings"][0]["width_mm"] == pytest.approx(3048)

    follow(page, "Scan")
    follow(page, "Pin on a drawing")
    tap_at(page, 250, 400)
    press(page, "Quarter turn")
    look(page, "pin")
    save(page)
    sees(page, "Pinned on Elevation")
    capture(page, 1)
    pin = rig.scans()[0].pin
    assert (pin.x, pin.y, pin.turn_deg) == pytest.approx((0.25, 0.8, 90), abs=0.01)
    follow(page, "Inspect")
    follow(page, "Pinned on Elevation")
    expect(page.locator(".marks text")).to_have_text(["D1"])
    press(page, "Unpin")
    sees(page, "Pin on a drawing")


@pytest.mark.slow
def test_the_worked_example_reads_as_it_was_worked_out(tablet, rig, look):
    mill_bridge.first_inspection((rig.station, rig.api))
    path = f"/inspections/{mill_bridge.second_inspection((rig.station, rig.api))['id']}"
    page = tablet(path)
    names = [f"{each['name']} {each['kind']}" for part in ("defects", "absent") for each in rig.get(path)[part]]
    expect(page.locator(".item strong > :first-child")).to_have_text(names)
    expect(item(page, "spall")).to_contain_text(f"New {ONE_YEAR_ON}")
    look(page, "register")
    fill_in(page, Element="Girder 2", State="not found")
    expect(page.locator(".item")).to_contain_text(["Not found. Last seen in the inspection of 2026-01-05"])
    fill_in(page, Element="", State="grown")
    item(page, f"Grown {ONE_YEAR_ON}: 0.40 mm wider").click()
    arrive(page)
    expect(page.locator(".growth")).to_have_count(1)
    unfold(page, "The engineer's word")
    fill_in(page, Grade="CS4 severe", Severity="5", Action="Close the lane.", **{"Widest, mm": "2", "Your name": "Ada"})
    press(page, "Save")
    expect(field(page, "Why")).to_be_focused()
    fill_in(page, Why="By feeler gauge")
    press(page, "Save")
    for words in ("Widest: 2.00 mm (the rig: 0.60 mm)", "Grade: CS4 severe (the rig: CS2 fair)", "By feeler gauge"):
        expect(page.locator(".word")).to_contain_text(words)
    look(page, "defect")
    follow(page, "Its scan")
    expect(result(page)).to_contain_text("D1 crack: grown, 0.40 mm wider")
    expect(page.locator(".growth")).to_have_count(1)
    look(page, "grown")

    visit(page, f"{path}?part=quantities")
    deck = page.get_by_role("region", name="Deck")
    expect(deck).to_contain_text("Not inspected9.79 m²")
    unfold(deck, "Seen by eye")
    fill_in(deck, **{"Inspected, %": "50"})
    save(page)
    expect(deck).to_contain_text("Not inspected5 m²")
    look(page, "quantities")
    follow(page, "Drawings")
    expect(page.get_by_role("img", name="Plan")).to_contain_text("D1")
    look(page, "drawings")
    follow(page, "Enlarge Plan")
    expect(page.locator(".stage .marks")).to_contain_text("D1")
    look(page, "drawing")

    visit(page, path)
    item(page, "exposed rebar").click()
    arrive(page)
    unfold(page, "The engineer's word")
    fill_in(page, Why="A tie wire")
    press(page, "It is no defect")
    press(page, "Reject")
    expect(page.locator("a.item")).to_have_count(len(names) - 1)

    follow(page, "Scan")
    unfold(page, "Not looked at yet: 1")
    item(page, "Girder 2").click()
    arrive(page)
    press(page, "Make it the next place")
    sees(page, "Next place: Mill Bridge · Girder 2")
    expect(page.get_by_role("img", name="at the last visit")).to_be_visible()
    look(page, "revisit")
