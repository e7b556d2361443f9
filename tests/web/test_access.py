"""Pairing, roles and tokens."""

from playwright.sync_api import expect

from tests.helpers import TOKEN, until
from tests.web.hands import field, fill_in, follow, press, result, row, sees, visit

TO_PRINT = ["Crack card to print", "Pocket cards to print", "Checkerboard to print"]


def test_a_tablet_whose_link_is_revoked_is_cleared_and_asks_to_pair(tablet, rig):
    path = f"/scans/{rig.scan('Secret bridge')}"
    page = tablet(path, token=rig.token("operate"))
    sees(page, "Secret bridge")
    rig.api.delete("/tokens/operate")
    sees(page, "Pair this tablet")
    assert [word for word in ("Secret", "reach", "`") if word in page.inner_text("body")] == []
    page.goto(f"/#token={TOKEN}")
    expect(result(page)).to_contain_text("Secret bridge")
    assert TOKEN not in page.url


def test_the_owner_makes_a_link_for_a_viewer_who_is_offered_only_what_works(tablet, rig, audit):
    path = f"/scans/{rig.scan('Bridge', 'Pier 1')}"
    rig.api.delete(f"/scans/{rig.scan()}")
    owner = tablet("/rig")
    fill_in(owner, Who="The client", May="view")
    press(owner, "Make a link")
    expect(owner.get_by_role("img", name="The QR code for The client")).to_be_visible()
    audit(owner, "access")

    viewer = tablet(token=field(owner, "Link").input_value().partition("#token=")[2])
    exports = ["PDF report", "XLSX", "CSV", "DXF", "Evidence ZIP"]
    offers = viewer.locator("main").locator("button:not(.defect), summary")
    screens = {
        "/": ("Defects found", []),
        "/scans": ("Scan 1", ["More filters"]),
        "/trash": ("Scan 2", []),
        "/rig": ("This rig", TO_PRINT),
        f"/structures/{rig.scans()[0].structure_id}": ("Pier 1", 2 * exports),
        path: ("C1 crack", ["Cracks", *exports]),
    }
    for route, (words, offered) in screens.items():
        visit(viewer, route)
        expect(viewer.locator("main")).to_contain_text(words)
        expect(offers).to_have_text(offered)
    row(viewer, "C1 crack").click()
    sees(viewer, "Width along C1")
    expect(offers).to_have_count(6)

    press(owner, "Revoke The client")
    press(owner, "Revoke")
    sees(viewer, "Pair this tablet")


def test_an_inspector_is_not_offered_calibration_or_tokens_and_tells_the_rig_the_time(tablet, rig):
    page = tablet(token=rig.token("operate"))
    follow(page, "Rig")
    sees(page, "need a technician's link")
    expect(page.locator("main button")).to_have_text(TO_PRINT)
    until(lambda: rig.get("/health")["clock_trusted"])


def test_a_locked_rig_shows_its_fault_to_a_tablet_that_cannot_pair(tablet, rig, audit):
    token = rig.token("operate")
    rig.stop()
    (rig.data / "tokens.json").write_text("{")
    rig.start()
    page = tablet(token=token, size="phone")
    sees(page, rig.get("/health")["problems"][0])
    audit(page, "unpaired")


def test_the_owner_adds_a_webhook_whose_secret_is_shown_once(tablet, rig, wifi, look):
    page = tablet("/rig")
    fill_in(page, **{"Address to call": f"{wifi.url}/alarms"})
    field(page, "Graded poor").uncheck()
    press(page, "Add a webhook")
    assert field(page, "Secret").input_value().startswith("whsec_")
    assert [hook["on"] for hook in rig.get("/webhooks")] == [["unusable", "grown"]]
    look(page, "webhooks")
    press(page, f"Remove {wifi.url}/alarms")
    press(page, "Remove")
    expect(field(page, "Secret")).to_have_count(0)
    assert rig.get("/webhooks") == []
