"""Tying scans to structures and elements. An element holds its grading, and only a deliberate change alters it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from rig.core.errors import InputError
from rig.core.findings import Grading
from rig.core.patches import GradingChanges, ScanChanges, patched
from rig.core.places import Element, Placed, Structure, name_key, new_id
from rig.core.scan import Summary
from rig.core.table import Table
from rig.inspection.inspections import Inspections
from rig.judge.standards import load_table, usable_tables
from rig.store.shelf import Shelf

P = TypeVar("P", bound=Placed)


@dataclass(frozen=True)
class Places:
    """Only the methods whose names begin with `save` write anything."""

    structures: Shelf[Structure]
    inspections: Inspections
    standards_folder: Path

    def structure(self, structure_id: str | None, name: str | None = None) -> Structure | None:
        """By its id, or else by its name."""
        by_name = (each for each in self.structures.all() if name and name_key(each.name) == name_key(name))
        return self.structures.find(structure_id) or next(by_name, None)

    def records_of(self, placed: Placed) -> tuple[Structure | None, Element | None]:
        place = placed.place
        structure = self.structure(placed.structure_id, place.structure) if place.structure else None
        return structure, structure.element(placed.element_id, place.element) if structure and place.element else None

    def as_recorded(self, placed: P) -> P:
        """With the names and the grading that the records have now. What has been issued keeps its grading."""
        structure, element = self.records_of(placed)
        if not structure:
            return placed
        names = {"structure": structure.name, "element": element.name if element else placed.place.element}
        changes: dict[str, object] = {"structure_id": structure.id, "place": placed.place.model_copy(update=names)}
        if element:
            changes |= {"element_id": element.id, "element_revision": element.revision}
        if element and element.revision != placed.element_revision and not self.inspections.freezes(placed):
            changes["grading"] = element.grading
            if element.grading != placed.grading or not placed.table:
                changes["table"] = element.table
        return placed.model_copy(update=changes)

    def is_as_recorded(self, scan: Summary, element_revision: str | None) -> bool:
        if not scan.place.structure:
            return True
        structure = self.structures.find(scan.structure_id)
        if not structure or structure.name != scan.place.structure:
            return False
        if not scan.place.element:
            return True
        element = structure.element(scan.element_id)
        return element is not None and (element.name, element.revision) == (scan.place.element, element_revision)

    def save_if_new(self, placed: P) -> P:
        """A structure or an element that is new here gets its record, with this grading."""
        with self.structures.lock:
            structure, element = self.records_of(placed)
            place = placed.place
            if place.structure and (not structure or (place.element and not element)):
                structure = structure or Structure(id=placed.structure_id or new_id(), name=place.structure)
                if place.element:
                    element = Element(
                        id=placed.element_id or new_id(),
                        name=place.element,
                        grading=placed.grading,
                        table=self.table(placed),
                        revision=placed.element_revision or new_id(),
                    )
                    structure = structure.with_element(element)
                self.structures.save(structure)
            return self.as_recorded(placed)

    def save_changes(self, old: P, changes: ScanChanges) -> P:
        """A grading that is given is set for the element. All is checked before anything is written."""
        with self.structures.lock:
            placed = self._moved(self.as_recorded(old), changes)
            structure, element = self.records_of(placed)
            if placed.pin and not (element and element.drawing(placed.pin.drawing)):
                raise InputError("The pin is on no drawing of the scan's element. Upload one, and give its id.")
            if "grading" in changes.model_fields_set:
                regraded = self.regraded(element or placed, changes.grading)
                if not (structure and element):
                    placed = placed.model_copy(update=regraded)
                elif element.model_copy(update=regraded) != element or placed.grading != element.grading:
                    revised = element.model_copy(update=regraded | {"revision": new_id()})
                    self.structures.save(structure.with_element(revised))
            return self.save_if_new(placed)

    def regraded(self, graded: Placed | Element, changes: GradingChanges | None) -> dict[str, object]:
        """Its grading and table after the changes. Under a new standard, all that still applies is kept."""
        grading = patched(graded.grading, changes)
        is_same_standard = grading.standard.casefold() == graded.grading.standard.casefold()
        table = self.table(graded) if is_same_standard else load_table(grading.standard, self.standards_folder)
        if table:
            given = changes.model_fields_set if changes else set()
            if "exposure" not in given and not table.takes_exposure(grading.exposure or ""):
                grading = grading.model_copy(update={"exposure": None})
            table.check(grading)
        return {"grading": grading, "table": table}

    def standards(self) -> dict[str, Table]:
        return usable_tables(self.standards_folder)

    def table(self, graded: Placed | Element) -> Table | None:
        """The standard as it is installed, or else as it was when it was last applied."""
        try:
            table = load_table(graded.grading.standard, self.standards_folder)
            table.check(graded.grading)
        except InputError:
            return graded.table
        return table

    def _moved(self, old: P, changes: ScanChanges) -> P:
        """Moved to a known element, it takes that one's grading. A new element takes the one that it brings."""
        given = changes.model_fields_set
        place = patched(old.place, changes.place) if "place" in given else old.place
        inspection = self.inspections.that_takes_scans(changes.inspection) if changes.inspection else None
        if inspection and not (changes.place and changes.place.structure):
            structure = self.structure(inspection.structure_id, inspection.structure)
            place = place.model_copy(update={"structure": structure.name if structure else inspection.structure})

        moved: dict[str, object] = {"place": place}
        if name_key(place.structure) != name_key(old.place.structure):
            moved |= {"structure_id": None, "inspection": None}
        if "structure_id" in moved or name_key(place.element) != name_key(old.place.element):
            moved |= {"element_id": None, "element_revision": None, "pin": None}
        moved |= {name: getattr(changes, name) for name in ("reference", "inspection", "pin") if name in given}
        placed = self.as_recorded(old.model_copy(update=moved))

        if inspection and inspection.structure_id != placed.structure_id:
            raise InputError(f"That inspection is of {inspection.structure}. Give one of the scan's own structure.")
        if "structure_id" in moved and "inspection" not in given:
            return self.inspections.in_the_open_one(placed)
        return placed


def missing_table(grading: Grading) -> Table:
    """It grades nothing, and so lets people review a scan whose standard is nowhere to be found."""
    return Table(name=f"The missing standard '{grading.standard}'", unit="mm", grades=("sound", "not"), limits=())
