"""Places and gradings: only a deliberate change alters one, and a form is one save."""

from playwright.sync_api import expect

from rig.core.findings import Grading
from tests.helpers import until
from tests.web.hands import capture, field, fill_in, follow, open_place, press, result, save, sees


def gradings(rig):
    elements = [element for structure in rig.get("/structures") for element in structure["elements"]]
    return [(element["name"], *element["grading"].values()) for element in elements]


def test_a_new_standard_or_a_mended_name_keeps_what_still_applies(tablet, rig):
    page = tablet()
    open_place(page)
    fill_in(page, Structure="Bridge", Element="Peir 1", Type="prestressed")
    expect(field(page, "Exposure")).to_have_count(0)
    capture(page, 1)
    expect(result(page)).to_contain_text("CS3 poor")

    fill_in(page, Standard="en1992", Exposure="XC3", Element="Pier 1")
    fill_in(page, Standard="aci")
    fill_in(page, Standard="en1992")
    save(page)
    assert ("Pier 1", "en1992", "prestressed", "XC3") in gradings(rig)
    fill_in(page, Standard="aashto")
    save(page)
    assert ("Pier 1", "aashto", "prestressed", "XC3") in gradings(rig)


def test_a_scan_is_moved_by_one_save_and_its_place_carries_over(tablet, rig):
    rig.scan("Bridge", "Pier 2", standard="en1992", exposure="XS3")
    rig.scan("Viaduct", "Pier 2", standard="aci", exposure="seawater")
    page = tablet(f"/scans/{rig.scan('Bridge', 'Pier 1')}")
    before = gradings(rig)
    open_place(page)
    fill_in(page, Element="pier  2")
    expect(field(page, "Exposure")).to_have_value("XS3")
    fill_in(page, Structure="Viaduct")
    save(page)
    assert gradings(rig) == before
    assert [scan.grading.standard for scan in rig.scans()] == ["en1992", "aci", "aci"]
    follow(page, "Scan")
    capture(page, 4)
    expect(result(page)).to_contain_text("Scan 4 · Viaduct · Pier 2")


def test_a_spot_is_saved_before_the_press_and_belongs_to_one_scan(tablet, rig):
    page = tablet()
    capture(page, 1)
    open_place(page)
    fill_in(page, Structure="Bridge", Element="Pier 1")
    save(page)
    press(page, "Use for scan 1")
    expect(result(page)).to_contain_text("Scan 1 · Bridge")
    fill_in(page, Spot="North")
    capture(page, 2)
    expect(field(page, "Spot")).to_have_value("")
    capture(page, 3)
    assert [(scan.place.element, scan.place.spot) for scan in rig.scans()] == [
        ("Pier 1", None),
        ("Pier 1", "North"),
        ("Pier 1", None),
    ]


def test_a_capture_never_undoes_a_grading_that_another_tablet_corrected(tablet, rig):
    scan_id = rig.scan("Bridge", "Pier 1")
    one, other = tablet(), tablet(f"/scans/{scan_id}")
    open_place(one)
    fill_in(one, Spot="South", Type="prestressed")
    fill_in(one, Type="reinforced")
    open_place(other)
    fill_in(other, Type="prestressed")
    sees(other, "This sets the grading of Pier 1, which has 1 scan.")
    save(other)
    expect(field(one, "Type")).to_have_value("prestressed")
    capture(one, 2)
    assert [(scan.place.spot, scan.grade.name) for scan in rig.scans()] == [(None, "CS3 poor"), ("South", "CS3 poor")]


def test_an_unsaved_grading_stays_with_its_element_when_another_tablet_moves_the_rig(tablet, rig):
    rig.scan("Bridge", "Pier 1")
    page = tablet()
    open_place(page)
    fill_in(page, Type="prestressed")
    rig.scan("Bridge", "Pier 2")
    expect(result(page)).to_contain_text("Pier 2")
    expect(field(page, "Element")).to_have_value("Pier 1")
    save(page)
    assert gradings(rig) == [("Pier 1", "aashto", "prestressed", None), ("Pier 2", "aashto", "reinforced", None)]


def test_what_is_typed_during_a_slow_save_stays(tablet, rig, wifi):
    page = tablet()
    open_place(page)
    fill_in(page, Structure="Bridge", Spot="slip")
    wifi.stall("PATCH")
    press(page, "Save")
    until(lambda: wifi.sent("PATCH"))
    fill_in(page, Element="Pier 1", Spot="")
    wifi.heal()
    save(page)
    assert rig.get("/here")["place"] == {"structure": "Bridge", "element": "Pier 1", "spot": None}


def test_a_structure_and_an_element_are_renamed_and_regraded(tablet, rig):
    rig.scan("Brige", "Peir 1")
    rig.scan("Brige", "Deck")
    page = tablet("/structures")
    page.get_by_role("link", name="Brige").click()
    page.get_by_text("Rename", exact=True).click()
    field(page, "Structure's name").fill("Bridge")
    save(page)
    page.get_by_role("region", name="Peir 1").locator("summary").click()
    pier = page.locator("section:has(details[open] select)")
    field(pier, "Element's name").fill("deck")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("'Deck' exists already")
    field(pier, "Element's name").fill("Pier 1")
    fill_in(pier, Type="prestressed")
    save(page)
    scan = rig.scans()[0]
    assert (scan.place.structure, scan.place.element, scan.grade.name) == ("Bridge", "Pier 1", "CS3 poor")


def test_older_scans_that_are_graded_otherwise_are_pointed_out_and_brought_into_line(tablet, rig):
    rig.station.records.update(rig.scan("Bridge", "Pier 1"), grading=Grading(element="prestressed"))
    page = tablet()
    open_place(page)
    follow(page, "Its scans differ in grading")
    sees(page, "Graded in another way: 1 older scan.")
    press(page, "Grade them all this way")
    expect(page.get_by_text("Graded in another way")).to_have_count(0)
    assert rig.scans()[0].grading.element == "reinforced"
