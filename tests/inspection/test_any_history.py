"""Random days in the field, against a plain model of what the store should hold."""

import json
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from tests.helpers import add_crack, photo_bytes, small_station

pytestmark = pytest.mark.slow

ELEMENTS = st.sampled_from([None, "Pier", "pier ", "Deck"])
TYPES = st.sampled_from(["reinforced", "prestressed"])
ANY = st.integers(0, 99)
GRADES = {None: None, "reinforced": "CS2 fair", "prestressed": "CS3 poor"}


@dataclass
class Expected:
    element: str | None
    own_type: str | None
    """It counts only while the scan belongs to no element."""
    spot: str | None = None
    notes: list[str] = field(default_factory=list)


class Day(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.running = tempfile.TemporaryDirectory(), ExitStack()
        self.live, self.trash, self.zips, self.types, self.count, self.notes = {}, {}, {}, {}, 0, 0
        self.restart()

    def teardown(self):
        self.running.close()
        self.folder.cleanup()

    def type_of(self, scan):
        return self.types[scan.element] if scan.element else scan.own_type

    def pick(self, scans, which):
        return sorted(scans)[which % len(scans)]

    @rule()
    def restart(self):
        self.running.close()
        _, self.api = self.running.enter_context(small_station(Path(self.folder.name), size=(64, 64)))

    @rule(element=ELEMENTS, given=st.none() | TYPES, by_camera=st.booleans())
    def scan(self, element, given, by_camera):
        request = {"place": {"structure": "Bridge", "element": element}, "grading": {"element": given}}
        if by_camera:
            answer = self.api.post("/scans?wait=true", json=request)
        else:
            form = {"request": json.dumps(request)}
            answer = self.api.post("/scans/import?wait=true", files={"files": ("a.png", photo_bytes())}, data=form)
        self.count += 1
        assert int(answer.json()["id"][:6]) == self.count
        self.live[answer.json()["id"]] = scan = Expected(element and element.strip().lower(), given)
        if scan.element:
            self.types[scan.element] = given or self.types.get(scan.element)

    @precondition(lambda self: self.live)
    @rule(which=ANY, element=ELEMENTS)
    def move(self, which, element):
        scan = self.live[scan_id := self.pick(self.live, which)]
        self.api.patch(f"/scans/{scan_id}", json={"place": {"element": element}}).raise_for_status()
        scan.own_type, scan.element = self.type_of(scan), element and element.strip().lower()
        if scan.element:
            self.types.setdefault(scan.element, scan.own_type)

    @precondition(lambda self: self.live)
    @rule(which=ANY, given=st.none() | TYPES, spot=st.sampled_from([None, "s1"]))
    def correct(self, which, given, spot):
        scan = self.live[scan_id := self.pick(self.live, which)]
        changes = {"grading": {"element": given}, "place": {"spot": spot}}
        self.api.patch(f"/scans/{scan_id}", json=changes).raise_for_status()
        scan.own_type, scan.spot = given, spot
        if scan.element:
            self.types[scan.element] = given

    @precondition(lambda self: self.live)
    @rule(which=ANY)
    def review(self, which):
        self.notes += 1
        add_crack(self.api, scan_id := self.pick(self.live, which), y=self.notes, note=f"note {self.notes}")
        self.live[scan_id].notes.append(f"note {self.notes}")

    @precondition(lambda self: self.live)
    @rule(which=ANY, for_good=st.booleans())
    def export_and_delete(self, which, for_good):
        self.export(which)
        scan = self.live.pop(scan_id := self.pick(self.live, which))
        self.api.delete(f"/scans/{scan_id}", params={"for_good": for_good}).raise_for_status()
        if not for_good:
            self.trash[scan_id] = scan

    @precondition(lambda self: self.trash)
    @rule(which=ANY)
    def restore(self, which):
        self.api.post(f"/scans/{(scan_id := self.pick(self.trash, which))}/restore").raise_for_status()
        self.live[scan_id] = self.trash.pop(scan_id)

    @precondition(lambda self: self.live)
    @rule(which=ANY)
    def export(self, which):
        scan = self.live[scan_id := self.pick(self.live, which)]
        content = self.api.get("/exports/evidence.zip", params={"scan": scan_id}).content
        self.zips[scan_id] = content, Expected(scan.element, self.type_of(scan), scan.spot, list(scan.notes))

    @precondition(lambda self: self.zips)
    @rule(which=ANY)
    def import_again(self, which):
        content, scan = self.zips.pop(scan_id := self.pick(self.zips, which))
        self.api.post("/evidence", files={"file": ("evidence.zip", content)}).raise_for_status()
        if scan_id not in self.live | self.trash:
            self.live[scan_id] = scan
            if scan.element:
                self.types[scan.element] = self.types[scan.element] or scan.own_type

    @invariant()
    def holds_what_it_should(self):
        items = self.api.get("/scans").json()["items"]
        assert [item["id"] for item in items] == sorted(self.live, reverse=True)
        assert self.api.get("/trash").json() == sorted(self.trash)
        assert self.api.get("/health").json()["problems"] == []
        for item in items:
            expected, record = self.live[item["id"]], self.api.get(f"/scans/{item['id']}").json()
            on_disk = json.loads(Path(self.folder.name, "scans", item["id"], "scan.json").read_text())
            for scan in (item, record, on_disk):
                assert (scan["place"]["element"] or "").lower() == (expected.element or "")
                assert (scan["place"]["spot"], scan["grading"]["element"]) == (expected.spot, self.type_of(expected))
                assert scan["grade"] == record["grade"]
            assert [review["note"] for review in record["reviews"]] == expected.notes
            for entry in (entry for entry in record["entries"] if entry["review"]):
                assert (entry["grade"] or {}).get("name") == GRADES[self.type_of(expected)]


TestAnyDay = Day.TestCase
TestAnyDay.settings = settings(settings.get_profile("seeded"), max_examples=6, stateful_step_count=25)
