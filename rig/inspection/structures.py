"""Structures and elements as people see and change them."""

from collections import defaultdict

from rig.core.documents import Data
from rig.core.errors import BusyError
from rig.core.findings import Grading
from rig.core.patches import ElementChanges, StructureChanges
from rig.core.places import Structure, name_key
from rig.core.scan import Summary
from rig.inspection.records import Records


class ElementView(Data):
    id: str
    name: str
    grading: Grading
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
    return [_view(structure, scans[structure.id]) for structure in records.places.structures.all()]


def change_structure(records: Records, structure_id: str, changes: StructureChanges) -> StructureView:
    structures = records.places.structures
    with structures.lock:
        structure = structures.get(structure_id)
        namesake = structures.find(None, changes.name)
        if namesake and namesake.id != structure_id:
            _check_unused(_viewed(records, namesake.id))
            structures.remove(namesake.id)
        structures.save(structure.model_copy(update={"name": changes.name or structure.name}))
    records.catch_up()
    return _viewed(records, structure_id)


def change_element(records: Records, structure_id: str, element_id: str, changes: ElementChanges) -> ElementView:
    structures = records.places.structures
    with structures.lock:
        structure = structures.get(structure_id)
        namesake = structure.element(None, changes.name)
        if namesake and namesake.id != element_id:
            _check_unused(_element_viewed(records, structure_id, namesake.id))
        records.places.change_element(structure_id, element_id, changes)
    records.catch_up()
    return _element_viewed(records, structure_id, element_id)


def _check_unused(namesake: StructureView | ElementView) -> None:
    """A record with no scans, such as a slip leaves behind, gives up its name."""
    if namesake.scans:
        raise BusyError(f"'{namesake.name}' exists already. Choose another name, or move each scan there.")


def _viewed(records: Records, structure_id: str) -> StructureView:
    return next(view for view in list_structures(records) if view.id == structure_id)


def _element_viewed(records: Records, structure_id: str, element_id: str) -> ElementView:
    return next(view for view in _viewed(records, structure_id).elements if view.id == element_id)


def _view(structure: Structure, scans: list[Summary]) -> StructureView:
    gradings: dict[str | None, list[Grading]] = defaultdict(list)
    for scan in scans:
        gradings[scan.element_id].append(scan.grading)
    elements = [
        ElementView(
            id=element.id,
            name=element.name,
            grading=element.grading,
            scans=len(gradings[element.id]),
            graded_otherwise=sum(grading != element.grading for grading in gradings[element.id]),
        )
        for element in sorted(structure.elements, key=lambda element: name_key(element.name))
    ]
    return StructureView(id=structure.id, name=structure.name, scans=len(scans), elements=elements)
