"""What is in sight, and in what words."""

import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.web.hands import button, follow, open_place, press, result, row, sees, tap_at, visit
from tests.web.served import CRACK, SPALL

FOR_SCRIPTS = re.compile(r"`|\w_\w|\bbody\.|e50")


def overlap(one, other):
    sides = ("x", "width"), ("y", "height")
    return all(one[at] < other[at] + other[size] and other[at] < one[at] + one[size] for at, size in sides)


@pytest.mark.parametrize("size", ["small", "phone"])
def test_the_cue_and_the_picture_stay_in_sight(tablet, rig, audit, size):
    rig.sees(CRACK, SPALL)
    rig.scan("Bridge", "Pier 1")
    page = tablet(size=size)
    open_place(page)
    page.get_by_role("link", name="Inspect", exact=True).scroll_into_view_if_needed()
    with rig.held_at("L"):
        press(page, "Capture")
        expect(page.locator(".lamps .on")).to_have_text(["L"])
        expect(page.locator(".cue")).to_be_in_viewport(ratio=1)
        lamps = [lamp.bounding_box() for lamp in page.locator(".lamps span").all()]
        assert not any(overlap(*pair) for pair in combinations(lamps, 2))
        audit(page, "still")
    follow(page, "Inspect")
    press(page, "Add a defect")
    tap_at(page, 60, 60)
    tap_at(page, 70, 100)
    button(page, "Save").scroll_into_view_if_needed()
    expect(page.locator(".stage")).to_be_in_viewport(ratio=1)
    audit(page, "add")


def test_a_refused_export_says_why_in_a_message_that_covers_nothing_and_goes(tablet, rig, audit):
    path = f"/scans/{rig.scan()}"
    page = tablet(path, clock=True)
    expect(result(page)).to_be_visible()
    next((rig.data / path[1:] / "frames").iterdir()).write_bytes(b"rot")
    press(page, "Evidence ZIP")
    expect(page.get_by_role("alert")).to_contain_text("damaged")
    assert not overlap(page.locator("footer").bounding_box(), page.locator("main").bounding_box())
    audit(page, "message")
    page.clock.fast_forward(20_000)
    assert page.get_by_role("alert").count() == 0


def test_a_bad_address_says_what_to_do(tablet):
    page = tablet()
    for route, words in {
        "/scans/%": "There is no such page",
        "/scans/7-ab": "There is no scan '7-ab'",
        "/structures/none": "There is no such structure",
        "/map": "The rig cannot take what was entered",
    }.items():
        visit(page, route)
        sees(page, words)
        assert not FOR_SCRIPTS.search(page.inner_text("body"))


def test_a_cancelled_scan_shows_its_picture_and_can_be_analysed(tablet, rig, audit):
    page = tablet()
    with rig.held_at("detect"):
        press(page, "Capture")
        sees(page, "You can move the rig")
        press(page, "Cancel")
        follow(page, "Inspect")
    expect(page.get_by_role("img", name="The scan, which has not been analysed")).to_be_visible()
    audit(page, "cancelled")
    press(page, "Analyse it")
    expect(row(page, "C1 crack")).to_be_visible()


def test_the_rest_docs_need_no_other_host(tablet):
    page = tablet("/rig")
    follow(page, "REST docs")
    sees(page, "/api/v1/scans/import")
