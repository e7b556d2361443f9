"""Structures and elements as people see and change them."""

from collections import defaultdict
from collections.abc import Callable

from rig.core.documents import Data
from rig.core.errors import BusyError, NotFoundError
from rig.core.findings import Grading
from rig.core.patches import DrawingChanges, ElementChanges, StructureChanges, patched
from rig.core.places import Drawing, Element, Measures, Structure, name_key, new_id
from rig.core.scan import Summary
from rig.inspection.records import Records


class ElementView(Data):
    id: str
    name: str
    grading: Grading
    measures: Measures
    drawings: tuple[Drawing, ...]
    scans: int
    graded_otherwise: int
    """So many scans from format 1 still have another grading. Setting the element's brings them into line."""


class StructureView(Data):
    id: str
    name: str
    scans: int
    elements: list[ElementView]


def list_structures(records: Records) -> list[StructureView]:
    scans: dict[str | None, list[Summary]] = defaultdict(list)
    for row in records.scans.index.rows():
        scans[row.summary.structure_id].append(row.summary)
    by_name = sorted(records.places.structures.all(), key=lambda structure: name_key(structure.name))
    return [_view(records, structure, scans[structure.id]) for structure in by_name]


def change_structure(records: Records, structure_id: str, changes: StructureChanges) -> StructureView:
    shelf = records.places.structures
    with shelf.lock:
        structure, namesake = shelf.get(structure_id), records.places.structure(None, changes.name)
        if namesake and namesake.id != structure_id:
            is_inspected = any(each.structure_id == namesake.id for each in records.inspections.shelf.all())
            is_described = any(element.is_described for element in namesake.elements)
            if is_inspected or is_described or _viewed(records, namesake.id).scans:
                raise _taken(namesake.name)
            shelf.remove(namesake.id)  # A slip left it behind.
        shelf.save(structure.model_copy(update={"name": changes.name or structure.name}))
    records.catch_up()
    return _viewed(records, structure_id)


def change_element(records: Records, structure_id: str, element_id: str, changes: ElementChanges) -> ElementView:
    def change(element: Element) -> Element:
        namesake = records.places.structures.get(structure_id).element(None, changes.name)
        is_another = namesake is not None and namesake.id != element_id
        if namesake and is_another and (namesake.is_described or _element(records, structure_id, namesake.id).scans):
            raise _taken(namesake.name)
        changed: dict[str, object] = {"name": changes.name or element.name}
        if "grading" in changes.model_fields_set:
            changed |= records.places.regraded(element, changes.grading) | {"revision": new_id()}
        if "measures" in changes.model_fields_set:
            changed["measures"] = patched(element.measures, changes.measures)
        return element.model_copy(update=changed)

    return _change(records, structure_id, element_id, change)


def add_drawing(records: Records, structure_id: str, element_id: str, drawing: Drawing) -> ElementView:
    """The same picture under the same title is added only once."""

    def change(element: Element) -> Element:
        if any((each.picture, each.title) == (drawing.picture, drawing.title) for each in element.drawings):
            return element
        return element.model_copy(update={"drawings": (*element.drawings, drawing)})

    return _change(records, structure_id, element_id, change)


def change_drawing(
    records: Records, structure_id: str, element_id: str, drawing_id: str, changes: DrawingChanges | None
) -> ElementView:
    """With no changes at all, it is removed. Its pins then show nowhere."""

    def change(element: Element) -> Element:
        if not (old := element.drawing(drawing_id)):
            raise NotFoundError(f"{element.name} has no drawing '{drawing_id}'. List the structures to find its id.")
        if changes is None:
            drawings = [each for each in element.drawings if each is not old]
        else:
            drawings = [patched(each, changes) if each is old else each for each in element.drawings]
        return element.model_copy(update={"drawings": tuple(drawings)})

    return _change(records, structure_id, element_id, change)


def _change(records: Records, structure_id: str, element_id: str, change: Callable[[Element], Element]) -> ElementView:
    shelf = records.places.structures
    with shelf.lock:
        structure = shelf.get(structure_id)
        if not (element := structure.element(element_id)):
            raise NotFoundError(f"{structure.name} has no element '{element_id}'. List the structures to find its id.")
        shelf.save(structure.with_element(change(element)))
    records.catch_up()
    return _element(records, structure_id, element_id)


def _taken(name: str) -> BusyError:
    return BusyError(f"'{name}' exists already. Choose another name, or move each scan there.")


def _viewed(records: Records, structure_id: str) -> StructureView:
    return next(view for view in list_structures(records) if view.id == structure_id)


def _element(records: Records, structure_id: str, element_id: str) -> ElementView:
    return next(view for view in _viewed(records, structure_id).elements if view.id == element_id)


def _view(records: Records, structure: Structure, scans: list[Summary]) -> StructureView:
    by_element: dict[str | None, list[Summary]] = defaultdict(list)
    for scan in scans:
        by_element[scan.element_id].append(scan)
    elements = []
    for element in sorted(structure.elements, key=lambda element: name_key(element.name)):
        own = by_element[element.id]
        otherwise = [scan for scan in own if scan.grading != element.grading and not records.inspections.freezes(scan)]
        shown = {name: getattr(element, name) for name in ("id", "name", "grading", "measures", "drawings")}
        elements.append(ElementView(**shown, scans=len(own), graded_otherwise=len(otherwise)))
    return StructureView(id=structure.id, name=structure.name, scans=len(scans), elements=elements)
