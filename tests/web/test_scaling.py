"""Giving a photo the scale that was forgotten."""

import cv2
import pytest
from playwright.sync_api import expect

from tests.web.hands import button, fill_in, press, result, row, sees, tap_at


@pytest.mark.parametrize("rig", [{"is_analysed": True}], indirect=True)
def test_two_taps_give_a_photo_its_millimetres_and_its_reviews_follow(tablet, rig, wifi, look, one_crack):
    files = {"files": ("wall.png", cv2.imencode(".png", one_crack.colour(4))[1].tobytes())}
    path = "/scans/" + rig.api.post("/scans/import?wait=true", files=files).json()["id"]
    rig.api.post(f"{path}/reviews", json={"decision": "add", "kind": "crack", "points": [[20, 400], [220, 400]]})
    page = tablet(path)
    expect(row(page, "C1 crack")).to_contain_text(" px")
    with page.expect_download() as download:
        press(page, "Pocket cards to print")
    assert download.value.suggested_filename == "pocket-cards-a4.pdf"
    look(page, "no-scale")

    press(page, "Give it a scale")
    fill_in(page, By="distance", **{"Distance, mm": "400"})
    press(page, "Save")
    sees(page, "does not state its focal length")
    fill_in(page, By="span", **{"Length between them, mm": "50"})
    expect(button(page, "Save")).to_be_disabled()
    for x_px in (70, 400, 570):  # The second was a slip.
        tap_at(page, x_px, 100)
    page.reload()
    expect(page.locator(".marks polyline").last).to_be_attached()
    look(page, "two-points")
    press(page, "Save")

    sees(page, "From two points")
    expect(result(page)).to_contain_text("Widest crack0.3")
    scan = rig.get(path)
    assert scan["mm_per_px"] == pytest.approx(0.1, rel=0.01)
    assert scan["entries"][1]["length_mm"] == pytest.approx(20, rel=0.01)
    look(page, "scaled")
    press(page, "Take back what was given")
    sees(page, "It has none")
    assert rig.api.put(f"/scans/{rig.scan()}/scale", json={"mm_per_px": 1}).status_code == 422
