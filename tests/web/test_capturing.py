"""One press makes one scan, and the page says only what is true of the rig."""

from playwright.sync_api import expect

from tests.helpers import until
from tests.web.hands import OUT_OF_REACH, PRESS, button, capture, follow, press, result, sees, wait_out, wait_out_for

SOUND, MAY_MOVE = "No crack or spall seen", "You can move the rig"


def shows_no_verdict(page):
    return page.locator("[aria-label=Result], .stage img, .stage .pill, .stage.free").count() == 0


def test_a_press_that_is_sent_again_makes_one_scan(tablet, rig, wifi):
    page = tablet(clock=True)
    wifi.stall(PRESS)
    press(page, "Capture")
    wifi.drop_answers()
    wifi.resume()
    until(lambda: [scan.status for scan in rig.scans()] == ["done"])
    wifi.reset()
    wait_out(page, lambda: len(wifi.sent(PRESS)) > 1)
    wait_out_for(page, "It may be scanning. Keep it still.")
    wifi.heal()
    wifi.reset()
    expect(result(page)).to_contain_text("Scan 1")
    assert len(rig.scans()) == 1


def test_a_press_that_arrives_late_scans_nothing_and_hides_the_older_verdict(tablet, rig, wifi, audit):
    rig.scan()
    page = tablet(clock=True)
    expect(result(page)).to_be_visible()
    wifi.drop_requests(PRESS)
    press(page, "Capture")
    until(lambda: wifi.sent(PRESS))
    rig.clock_s += 20
    wifi.heal()
    wait_out_for(page, "Nothing was scanned")
    page.reload()
    sees(page, "took too long")
    audit(page, "refused")
    assert (shows_no_verdict(page), len(rig.scans())) == (True, 1)
    capture(page, 2)


def test_a_press_outlives_a_reload(tablet, rig, wifi):
    rig.scan()
    page = tablet()
    wifi.stall(PRESS)
    press(page, "Capture")
    until(lambda: wifi.sent(PRESS))
    page.reload()
    sees(page, "Hold still")
    expect(button(page, "Capture")).to_be_disabled()
    assert shows_no_verdict(page)
    wifi.heal()
    expect(result(page)).to_contain_text("Scan 2")
    assert len(rig.scans()) == 2


def test_the_page_follows_the_rig_after_its_connections_die_in_silence(tablet, rig, wifi, audit):
    rig.scan()
    page = tablet(clock=True)
    expect(result(page)).to_be_visible()
    wifi.drop_all()
    with rig.held_at("L"):
        rig.sees()
        rig.api.post("/scans")
        wait_out_for(page, OUT_OF_REACH)
        expect(button(page, "Capture")).to_be_disabled()
        assert shows_no_verdict(page)
        wifi.heal()
        wait_out_for(page, "Hold still")
        expect(page.get_by_text(OUT_OF_REACH)).to_have_count(0)
        wifi.drop_all()
    wait_out_for(page, "It may be scanning")
    audit(page, "unknown")
    wifi.heal()
    wait_out_for(page, SOUND)


def test_a_tablet_that_wakes_shows_no_verdict_until_it_has_heard_from_the_rig(tablet, rig, wifi):
    rig.scan()
    page = tablet()
    expect(result(page)).to_be_visible()
    wifi.stall()
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    assert shows_no_verdict(page)
    rig.scan()
    wifi.heal()
    expect(result(page)).to_contain_text("Scan 2")


def test_one_scans_verdict_never_shows_as_anothers(tablet, rig, wifi):
    page = tablet()
    capture(page, 1)
    rig.sees()
    wifi.stall("GET /api/v1/scans/000002")
    with rig.held_at("detect"):
        press(page, "Capture")
        sees(page, MAY_MOVE)
        assert rig.get(f"/scans/{rig.scans()[-1].id}")["captured"]
    sees(page, "Loading scan 2")
    assert shows_no_verdict(page)
    wifi.heal()
    expect(result(page)).to_contain_text(SOUND)


def test_every_tablet_is_told_to_hold_still_and_can_cancel(tablet, rig):
    rig.scan()
    one, other = tablet(), tablet("/scans")
    with rig.held_at("D"):
        press(one, "Capture")
        sees(other, "Hold still")
        follow(other, "Scan")
        expect(button(other, "Capture")).to_be_disabled()
        assert shows_no_verdict(other)
        press(other, "Cancel")
        expect(result(one)).to_contain_text("Cancelled")
    expect(result(other)).to_contain_text("Cancelled")


def test_a_restart_fails_a_capture_in_words_and_finishes_an_analysis(tablet, rig):
    page = tablet()
    with rig.held_at("L"):
        press(page, "Capture")
        expect(page.locator(".lamp-L.on")).to_be_visible()
        until(lambda: rig.get("/state")["running"][0]["step"] == "L")
        rig.stop()
    sees(page, OUT_OF_REACH)
    rig.start()
    expect(result(page)).to_contain_text("The rig stopped during the capture. Capture it again.")

    with rig.held_at("detect"):
        press(page, "Capture")
        sees(page, MAY_MOVE)
        rig.stop()
    rig.start()
    expect(result(page)).to_contain_text("Scan 2")
    expect(result(page)).to_contain_text("Defects found")


def test_the_simulated_rig_is_set_down_for_the_next_capture(tablet, rig):
    page = tablet()
    back = page.get_by_role("button", name="a year later")
    expect(back).to_be_disabled()
    press(page, "Along a long crack")
    sees(page, "The rig is set down")
    capture(page, 1)
    expect(back).to_be_enabled()
    expect(page.get_by_text("The rig is set down")).to_have_count(0)
