"""The routes of structures, elements and standards, and of where the rig stands."""

from fastapi import APIRouter

from rig.api.depends import HereDep, RecordsDep
from rig.core.patches import ElementChanges, ScanChanges, StructureChanges
from rig.core.places import ScanRequest
from rig.core.table import Table
from rig.inspection import structures
from rig.inspection.structures import ElementView, StructureView

router = APIRouter(tags=["places"])


@router.get("/structures")
def list_structures(records: RecordsDep) -> list[StructureView]:
    """Each with its elements and their gradings. A scan or a PATCH that names a new one makes it."""
    return structures.list_structures(records)


@router.patch("/structures/{structure_id}")
def change_structure(records: RecordsDep, structure_id: str, changes: StructureChanges) -> StructureView:
    """Rename it, in all of its scans."""
    return structures.change_structure(records, structure_id, changes)


@router.patch("/structures/{structure_id}/elements/{element_id}")
def change_element(records: RecordsDep, structure_id: str, element_id: str, changes: ElementChanges) -> ElementView:
    """Rename it or set its grading, for all of its scans. It is a JSON Merge Patch."""
    return structures.change_element(records, structure_id, element_id, changes)


@router.get("/places")
def places(records: RecordsDep) -> dict[str, list[str]]:
    """The names of each structure's elements, of those that have scans."""
    scanned = [each for each in structures.list_structures(records) if each.scans]
    return {each.name: [element.name for element in each.elements if element.scans] for each in scanned}


@router.get("/here")
def get_here(here: HereDep) -> ScanRequest:
    """Where the rig stands. The button, and a capture with `here`, scan this place."""
    return here.get().as_request()


@router.patch("/here")
def amend_here(here: HereDep, changes: ScanChanges) -> ScanRequest:
    """As for a scan, a grading that is given is set for the element."""
    return here.amend(changes).as_request()


@router.get("/standards")
def standards(records: RecordsDep) -> dict[str, Table]:
    return records.places.standards()
