"""The routes of structures, elements and standards, and of where the rig stands."""

from pathlib import PureWindowsPath
from typing import Annotated

from fastapi import APIRouter, File, Form, UploadFile

from rig.api.depends import HereDep, OfficeDep, RecordsDep
from rig.core.patches import DrawingChanges, ElementChanges, ScanChanges, StructureChanges
from rig.core.places import Amount, Drawing, Name, ScanRequest, new_id
from rig.core.table import Table
from rig.imaging.illustrations import illustration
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
    """A JSON Merge Patch. A grading holds for all of its scans that have not been issued."""
    return structures.change_element(records, structure_id, element_id, changes)


@router.post("/structures/{structure_id}/elements/{element_id}/drawings", status_code=201)
def add_drawing(
    records: RecordsDep,
    office: OfficeDep,
    structure_id: str,
    element_id: str,
    file: Annotated[UploadFile, File(description="A drawing or a context photo: PNG, JPEG or PDF.")],
    title: Annotated[Name | None, Form()] = None,
    width_mm: Annotated[Amount | None, Form(description="How much of the structure its whole width shows.")] = None,
    page: Annotated[int, Form(ge=1, description="Of a PDF.")] = 1,
) -> ElementView:
    """Scans are then placed on it by their `pin`."""
    records.places.structures.get(structure_id)
    picture = illustration(file.file.read(), page)
    drawing = Drawing(
        id=new_id(),
        title=title or PureWindowsPath(file.filename or "").stem.strip()[:200] or "Drawing",
        picture=office.attachments.keep(picture.content, picture.suffix),
        width_px=picture.width_px,
        height_px=picture.height_px,
        width_mm=width_mm,
    )
    return structures.add_drawing(records, structure_id, element_id, drawing)


@router.patch("/structures/{structure_id}/elements/{element_id}/drawings/{drawing_id}")
def change_drawing(
    records: RecordsDep, structure_id: str, element_id: str, drawing_id: str, changes: DrawingChanges
) -> ElementView:
    return structures.change_drawing(records, structure_id, element_id, drawing_id, changes)


@router.delete("/structures/{structure_id}/elements/{element_id}/drawings/{drawing_id}")
def remove_drawing(records: RecordsDep, structure_id: str, element_id: str, drawing_id: str) -> ElementView:
    """Issued reports keep it."""
    return structures.change_drawing(records, structure_id, element_id, drawing_id, None)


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
