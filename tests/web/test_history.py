"""Finding, deleting, restoring and importing scans."""

from playwright.sync_api import expect

from tests.helpers import flip_a_digit, photo_bytes, until
from tests.web.hands import arrive, button, field, fill_in, follow, press, result, sees, unfold


def titles(page):
    return page.locator(".gallery strong, [aria-label='Deleted scans'] strong")


def test_scans_are_found_as_people_type_and_back_keeps_the_search(tablet, rig, look):
    places = ("Lab3", "Pier 2", "North face"), ("lab3", "Pier 12", None), ("Lab3", "Pier 1", None)
    ids = [rig.scan(*place) for place in places]
    rig.api.post(f"/scans/{ids[1]}/reviews", json={"decision": "confirm", "defect": "C1", "note": "Seeping water"})
    north, twelve, one = "Scan 1 · Lab3 · Pier 2 · North face", "Scan 2 · Lab3 · Pier 12", "Scan 3 · Lab3 · Pier 1"
    page = tablet("/scans")
    expect(field(page, "Structure").locator("option")).to_have_text(["Any", "Lab3"])
    for typed, found in (
        ("Pier 2 north", north),
        ("Pier 1", one),
        ("pier 2 ", north),
        ("Scan 3", one),
        ("seep", twelve),
    ):
        fill_in(page, Search=typed)
        expect(titles(page)).to_have_text([found])

    fill_in(page, Search="pier", Element="Pier 12")
    expect(titles(page)).to_have_text([twelve])
    titles(page).click()
    expect(result(page)).to_be_visible()
    page.go_back()
    arrive(page)
    expect(field(page, "Search")).to_have_value("pier")
    expect(titles(page)).to_have_text([twelve])

    unfold(page, "More filters")
    for matching, other in (
        ({"From": "2000-01-01"}, {"From": "2999-01-01"}),
        ({"Grade": "CS2 fair"}, {"Grade": "CS3 poor"}),
    ):
        fill_in(page, **other)
        sees(page, "No scan matches.")
        fill_in(page, **matching)
        expect(titles(page)).to_have_text([twelve])
    look(page, "filters")


def test_a_long_history_is_shown_a_page_at_a_time(tablet, rig):
    first = rig.station.records.get(rig.scan())
    for _ in range(25):
        rig.station.records.create(first.as_request(), started_at=first.started_at, status="cancelled")
    page = tablet("/scans")
    expect(titles(page)).to_have_count(24)
    press(page, "Show more")
    expect(titles(page)).to_have_count(26)
    rig.scan()
    expect(titles(page)).to_have_count(27)


def test_a_deleted_scan_can_be_restored_after_a_double_tap_or_back(tablet, rig):
    page = tablet(f"/scans/{rig.scan()}")
    button(page, "Delete scan").dblclick()
    sees(page, "Scan 1 is in the trash")
    follow(page, "Go to History")
    sees(page, "There are no scans yet.")
    page.go_back()
    arrive(page)
    press(page, "Restore")
    press(page, "Delete scan")
    follow(page, "Go to History")
    follow(page, "Trash")
    press(page, "Restore")
    sees(page, "The trash is empty.")
    assert len(rig.scans()) == 1


def test_only_what_was_asked_about_is_deleted_for_good(tablet, rig):
    purged, restored, later = (rig.scan() for _ in range(3))
    rig.api.delete(f"/scans/{purged}")
    rig.api.delete(f"/scans/{restored}")
    page = tablet("/trash")
    press(page, "Empty the trash")
    rig.api.delete(f"/scans/{later}")
    expect(titles(page)).to_have_count(3)
    sees(page, "Delete 2 scans for good?")
    rig.api.post(f"/scans/{restored}/restore")
    press(page, "Delete for good")
    press(page, "Empty the trash")
    sees(page, "Delete 1 scan for good?")
    assert (rig.get("/trash"), [scan.id for scan in rig.scans()]) == ([later], [restored])


def choose(page, files):
    chosen = [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    page.get_by_label("Photos, stacks").set_input_files(chosen)


def test_many_photos_go_into_an_inspection_once_each_on_bad_wifi(tablet, rig, wifi, look):
    inspection = rig.api.post("/inspections", json={"structure": "Bridge", "inspector": "Ana"}).json()["id"]
    stack = {f"pier {light}.png": photo_bytes(ord(light)) for light in "RDLUA"}
    photos = {f"<b>{seed}.png": photo_bytes(seed) for seed in range(4)}
    page = tablet("/scans")
    unfold(page, "Import")
    choose(page, photos | stack | {"torn.jpg": b"", "notes.txt": b"dry"})
    fill_in(page, **{"Into inspection": inspection, "Into element": "Pier 1"})

    wifi.drop_answers("/scans/import?")
    press(page, "Import")
    sees(page, "6 to send")
    until(rig.scans)
    look(page, "importing")
    wifi.heal()
    wifi.reset()
    follow(page, "Rig")
    until(lambda: len(rig.scans()) == 5)
    follow(page, "History")

    expect(page.get_by_role("status").filter(has_text="5 new")).to_have_text("5 new · 2 not imported")
    for words in (
        "<b>0.png: Scan 1 · ▲ Defects found",
        "pier: Scan 5",
        "torn.jpg is not a picture",
        "notes.txt: It is",
    ):
        sees(page, words)
    assert {(scan.inspection, scan.place.element) for scan in rig.scans()} == {(inspection, "Pier 1")}
    look(page, "imported")


def test_an_import_that_is_stopped_can_go_on(tablet, rig, wifi):
    page = tablet("/scans")
    unfold(page, "Import")
    choose(page, {f"{seed}.png": photo_bytes(seed) for seed in range(2)})
    wifi.drop_requests("/scans/import?")
    press(page, "Import")
    press(page, "Stop")
    wifi.heal()
    press(page, "Send the rest")
    sees(page, "2 new")
    assert len(rig.scans()) == 2


def test_an_import_names_what_became_of_each_file(tablet, rig, audit):
    lost, kept = rig.scan(), rig.scan()
    zips = {f"{each}.zip": rig.api.get(f"/exports/evidence.zip?scan={each}").content for each in (lost, kept)}
    rig.api.delete(f"/scans/{lost}?for_good=true")
    page = tablet("/scans")
    unfold(page, "Import")
    choose(page, zips | {"torn.zip": b"PK"})
    press(page, "Import")
    for words in ("New: 1 scan.", "Here already: 1 scan.", "Not imported: torn.zip"):
        sees(page, words)
    audit(page, "import")
    choose(page, {"wall.png": photo_bytes()})
    field(page, "Size of a pixel, if known, mm").fill("0.2")
    press(page, "Import")
    expect(result(page)).to_contain_text("Defects found")
    assert rig.get(f"/scans/{rig.scans()[-1].id}")["given_mm_per_px"] == 0.2


def test_a_damaged_scan_is_named_left_out_of_a_map_in_words_and_deleted(tablet, rig, audit):
    rig.scan("Bridge", "Pier 1")
    damaged = rig.scan("Bridge", "Pier 1")
    flip_a_digit(rig.data / "scans" / damaged / "scan.json", '"width_mm"')
    page = tablet("/map?structure=Bridge&element=Pier 1")
    sees(page, "Its defects are left out.")
    sees(page, "A stored scan is damaged")
    follow(page, "History")
    follow(page, "Scan 2 is damaged")
    expect(button(page, "Delete scan")).to_be_visible()
    audit(page, "damaged")
    press(page, "Delete scan")
    sees(page, "Scan 2 is in the trash")
    expect(page.get_by_text("A stored scan is damaged")).to_have_count(0)
