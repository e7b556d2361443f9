"""Tying scans to structures and elements. An element holds its grading, and only a deliberate change alters it."""

from pathlib import Path
from secrets import token_hex
from typing import TypeVar

from rig.core.errors import InputError, NotFoundError
from rig.core.findings import Grading
from rig.core.patches import ElementChanges, GradingChanges, ScanChanges, patched
from rig.core.places import Element, Placed, Structure, name_key
from rig.core.scan import Summary
from rig.core.table import Table
from rig.judge.standards import load_table, usable_tables
from rig.store.structures import Structures

P = TypeVar("P", bound=Placed)


class Places:
    def __init__(self, structures: Structures, standards: Path) -> None:
        self.structures, self._standards = structures, standards

    def following(self, placed: P) -> P:
        """With the names and the grading that the records have now. It writes nothing."""
        structure, element = self._find(placed)
        if not structure:
            return placed
        names = {"structure": structure.name, "element": element.name if element else placed.place.element}
        changes: dict[str, object] = {"structure_id": structure.id, "place": placed.place.model_copy(update=names)}
        if element:
            changes["element_id"] = element.id
        if element and element.revision != placed.element_revision:
            changes |= {"grading": element.grading, "table": element.table, "element_revision": element.revision}
        return placed.model_copy(update=changes)

    def linked(self, placed: P) -> P:
        """The same, but a structure or an element that is new here gets its record, with this grading."""
        with self.structures.lock:
            structure, element = self._find(placed)
            place = placed.place
            if place.structure and (not structure or (place.element and not element)):
                structure = structure or Structure(id=placed.structure_id or _new_id(), name=place.structure)
                if place.element:
                    element = Element(
                        id=placed.element_id or _new_id(),
                        name=place.element,
                        grading=placed.grading,
                        table=self.table(placed),
                        revision=placed.element_revision or _new_id(),
                    )
                    structure = structure.with_element(element)
                self.structures.save(structure)
            return self.following(placed)

    def amended(self, placed: P, changes: ScanChanges) -> P:
        """Moved to a known element, it takes that one's grading. A grading that is given is set for the element."""
        given = changes.model_fields_set
        with self.structures.lock:
            placed = self.following(placed)
            if "reference" in given:
                placed = placed.model_copy(update={"reference": changes.reference})
            if "place" in given:
                placed = self.following(_moved(placed, changes))
            if "grading" not in given:
                return self.linked(placed)

            structure, element = self._find(placed)
            regraded = self._regraded(placed, changes.grading)
            if not (structure and element):
                return self.linked(placed.model_copy(update=regraded))
            if regraded["grading"] != element.grading or placed.grading != element.grading:
                self._save(structure, element.model_copy(update=regraded | {"revision": _new_id()}))
            return self.following(placed)

    def change_element(self, structure_id: str, element_id: str, changes: ElementChanges) -> Element:
        with self.structures.lock:
            structure = self.structures.get(structure_id)
            if not (element := structure.element(element_id)):
                raise NotFoundError(f"{structure.name} has no element '{element_id}'. List the structures for its id.")
            if "grading" in changes.model_fields_set:
                element = element.model_copy(update=self._regraded(element, changes.grading) | {"revision": _new_id()})
            return self._save(structure, element.model_copy(update={"name": changes.name or element.name}))

    def is_current(self, scan: Summary, element_revision: str | None) -> bool:
        """Whether a listed scan has the names and the grading of its records."""
        if not scan.place.structure:
            return True
        structure = self.structures.find(scan.structure_id)
        if not structure or structure.name != scan.place.structure:
            return False
        element = structure.element(scan.element_id)
        return (scan.place.element, element_revision) == ((element.name, element.revision) if element else (None, None))

    def describe_if_blank(self, placed: Placed) -> None:
        """An element that nobody here has described takes the grading that another rig gave it."""
        with self.structures.lock:
            structure, element = self._find(placed)
            if structure and element and element.grading == Grading() and placed.grading != Grading():
                described = {"grading": placed.grading, "table": self.table(placed), "revision": _new_id()}
                self._save(structure, element.model_copy(update=described))

    def standards(self) -> dict[str, Table]:
        return usable_tables(self._standards)

    def table(self, graded: Placed | Element) -> Table:
        """The standard as it is installed, or else as it was when it was last applied."""
        try:
            table = load_table(graded.grading.standard, self._standards)
            table.check(graded.grading)
        except InputError:
            missing = f"The missing standard '{graded.grading.standard}'"
            return graded.table or Table(name=missing, unit="mm", grades=("sound", "defective"), limits=())
        return table

    def _regraded(self, graded: Placed | Element, changes: GradingChanges | None) -> dict[str, object]:
        """Of what was not given, all that still applies under a new standard is kept."""
        grading = patched(graded.grading, changes)
        is_same_standard = grading.standard.casefold() == graded.grading.standard.casefold()
        table = self.table(graded) if is_same_standard else load_table(grading.standard, self._standards)
        given = changes.model_fields_set if changes else set()
        if "exposure" not in given and not table.takes_exposure(grading.exposure or ""):
            grading = grading.model_copy(update={"exposure": None})
        table.check(grading)
        return {"grading": grading, "table": table}

    def _find(self, placed: Placed) -> tuple[Structure | None, Element | None]:
        place = placed.place
        structure = self.structures.find(placed.structure_id, place.structure) if place.structure else None
        return structure, structure.element(placed.element_id, place.element) if structure and place.element else None

    def _save(self, structure: Structure, element: Element) -> Element:
        self.structures.save(structure.with_element(element))
        return element


def _moved(placed: P, changes: ScanChanges) -> P:
    old, new = placed.place, patched(placed.place, changes.place)
    moved: dict[str, object] = {"place": new}
    if name_key(new.structure) != name_key(old.structure):
        moved["structure_id"] = None
    if "structure_id" in moved or name_key(new.element) != name_key(old.element):
        moved |= {"element_id": None, "element_revision": None}
    return placed.model_copy(update=moved)


def _new_id() -> str:
    return token_hex(6)
