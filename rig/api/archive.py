"""The routes that work on many scans: maps, exports, evidence from other rigs, and the trash."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Self

from fastapi import APIRouter, File, Query, UploadFile
from fastapi.responses import FileResponse
from pydantic import model_validator
from starlette.background import BackgroundTask

from rig.api.depends import CacheDep, RecordsDep, ScannerDep, ScansDep, VisitsDep
from rig.core.documents import Data
from rig.core.errors import NotFoundError
from rig.core.kinds import Export
from rig.core.places import Name
from rig.export.exports import export
from rig.export.units import UnitName, Units
from rig.inspection.choice import Choice
from rig.inspection.importing import Imported, import_evidence
from rig.inspection.joining import Sheet

router = APIRouter(tags=["archive"])


class OfElement(Data):
    structure: Name
    element: Name


class Wanted(Data):
    scan: str | None = None
    structure: Name | None = None
    element: Name | None = None
    units: UnitName = "mm"

    @model_validator(mode="after")
    def _one_thing(self) -> Self:
        if (self.scan is None) == (self.structure is None) or (self.element and not self.structure):
            raise ValueError("give either a scan, or a structure and perhaps one of its elements")
        return self


@router.get("/map")
def defect_map(records: RecordsDep, visits: VisitsDep, of: Annotated[OfElement, Query()]) -> list[Sheet]:
    """The element's scans, joined where they overlap."""
    choice = Choice.of_place(records, of.structure, of.element)
    sheets = visits.join(choice.scans)
    return [sheet.model_copy(update={"gaps": tuple(choice.gaps().values())}) for sheet in sheets]


@router.get("/exports/{kind}", response_class=FileResponse)
def exported(scanner: ScannerDep, kind: Export, wanted: Annotated[Wanted, Query()]) -> FileResponse:
    """Of one scan, an element or a whole structure. The DXF is always in millimetres."""
    if wanted.structure:
        choice = Choice.of_place(scanner.records, wanted.structure, wanted.element)
    else:
        choice = Choice.of_scan(scanner.records, wanted.scan or "")
    folder = Path(tempfile.mkdtemp(dir=scanner.scratch))
    try:
        with (folder / kind).open("wb") as file:
            export(choice, scanner.cache, kind, Units(wanted.units), scanner.clock.now(), file)
    except BaseException:
        shutil.rmtree(folder)
        raise
    title = " ".join(filter(None, (wanted.scan, wanted.structure, wanted.element, kind)))
    name = "".join(each if each.isprintable() and each not in '\\/:*?"<>|' else "_" for each in title)
    return FileResponse(folder / kind, filename=name, background=BackgroundTask(shutil.rmtree, folder))


@router.post("/evidence", status_code=201)
def take_evidence(scanner: ScannerDep, file: Annotated[list[UploadFile], File(description="One or more.")]) -> Imported:
    """Take in `evidence.zip` files. The answer says what became of each scan."""
    zips = [(each.filename or "The ZIP", each.file) for each in file]
    imported = import_evidence(scanner.records, zips, scanner.scratch, scanner.room_bytes())
    scanner.resume()
    return imported


@router.get("/trash")
def list_trash(scans: ScansDep) -> list[str]:
    """Their ids. `GET /scans?deleted=true` says more of each."""
    return scans.deleted()


@router.delete("/trash/{scan_id}", status_code=204)
def purge(scans: ScansDep, cache: CacheDep, scan_id: str) -> None:
    """For good, if it is still in the trash."""
    scans.purge(scan_id)
    cache.forget(scan_id)


@router.delete("/trash", status_code=204)
def empty_trash(scans: ScansDep, cache: CacheDep) -> None:
    for scan_id in scans.deleted():
        with suppress(NotFoundError):  # It has just been restored.
            purge(scans, cache, scan_id)
