"""The routes that work on many scans: maps, exports, evidence from other rigs, and the trash."""

import mimetypes
from contextlib import suppress
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, File, Query, Response, UploadFile
from fastapi.responses import FileResponse, StreamingResponse

from rig.api.depends import OfficeDep, ScannerDep, ScansDep, SurveyorDep
from rig.core.documents import Data
from rig.core.errors import NotFoundError
from rig.core.kinds import Export
from rig.core.places import Name
from rig.export.office import Wanted
from rig.inspection.importing import Import, Imported
from rig.survey.maps import Sheet, sheets_of

router = APIRouter(tags=["archive"])


class OfElement(Data):
    structure: Name
    element: Name


@router.get("/map")
def defect_map(surveyor: SurveyorDep, of: Annotated[OfElement, Query()]) -> list[Sheet]:
    """The element's scans, joined where they overlap, with each defect as it was last seen."""
    return sheets_of(surveyor.of_place(of.structure, of.element))


@router.get("/exports/{kind}", response_class=Response)
def exported(office: OfficeDep, kind: Export, wanted: Annotated[Wanted, Query()]) -> Response:
    """Of a scan, a structure or an inspection, or of one element of those. The DXF is always in millimetres."""
    title = [wanted.scan, wanted.structure, wanted.element, kind]
    if wanted.inspection:
        line = office.line(office.records.inspections.shelf.get(wanted.inspection))
        revision = wanted.revision or line.revision
        state = "revision" if revision <= len(line.issues) else "draft of revision"
        title = [line.structure, str(line.date), f"{state} {revision}", wanted.element, kind]
    name = " ".join(filter(None, title))
    name = "".join(each if each.isprintable() and each not in '\\/:*?"<>|' else "_" for each in name)
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name)}"}
    if kind is Export.EVIDENCE:
        return StreamingResponse(office.evidence(wanted), headers=headers, media_type=kind.media_type)
    return Response(office.export(kind, wanted), headers=headers, media_type=kind.media_type)


@router.get("/attachments/{name}", response_class=FileResponse)
def attachment(office: OfficeDep, name: str) -> FileResponse:
    """A drawing's picture or a logo. Its name is its checksum, so it never changes."""
    is_picture = name.endswith((".png", ".jpg"))
    media_type = mimetypes.guess_type(name)[0] if is_picture else "application/octet-stream"
    headers = {"Cache-Control": "private, max-age=31536000, immutable", "X-Content-Type-Options": "nosniff"}
    return FileResponse(office.attachments.path(name), headers=headers, media_type=media_type)


@router.post("/evidence", status_code=201)
def take_evidence(
    scanner: ScannerDep, office: OfficeDep, file: Annotated[list[UploadFile], File(description="One or more.")]
) -> Imported:
    """Take in `evidence.zip` files. The answer says what became of each scan."""
    zips = [(each.filename or "The ZIP", each.file) for each in file]
    taking = Import(office.records, office.surveyor.names, office.attachments)
    imported = taking.run(zips, scanner.scratch, scanner.room_bytes())
    scanner.resume()
    return imported


@router.get("/trash")
def list_trash(scans: ScansDep) -> list[str]:
    """Their ids. `GET /scans?deleted=true` says more of each."""
    return scans.deleted()


@router.delete("/trash/{scan_id}", status_code=204)
def purge(office: OfficeDep, scan_id: str) -> None:
    """For good, if it is still in the trash."""
    office.purge(scan_id)


@router.delete("/trash", status_code=204)
def empty_trash(scans: ScansDep, office: OfficeDep) -> None:
    for scan_id in scans.deleted():
        with suppress(NotFoundError):  # It has just been restored.
            office.purge(scan_id)
