"""The routes that work on many scans: maps, exports, evidence from other rigs, and the trash."""

import shutil
import tempfile
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, UploadFile
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from rig.analysis.joining import Sheet
from rig.api.depends import StationDep
from rig.core.kinds import Export
from rig.export.tables import Units
from rig.station.exports import chosen, export
from rig.station.visits import Visits

router = APIRouter(tags=["archive"])


@router.get("/places")
def places(station: StationDep) -> dict[str, list[str]]:
    """Each structure's elements."""
    return station.store.places()


@router.get("/map")
def defect_map(station: StationDep, structure: str, element: str) -> list[Sheet]:
    """The element's scans, joined where they overlap."""
    scans = [scan for scan in chosen(station, None, structure) if scan.place.element == element]
    return Visits(station.store, station.cache).join(scans)


@router.get("/exports/{kind}", response_class=FileResponse)
def exported(
    station: StationDep,
    kind: Export,
    scan: str | None = None,
    structure: str | None = None,
    units: Literal["mm", "in"] = "mm",
) -> FileResponse:
    """Of one scan, or of a whole structure. The DXF is always in millimetres."""
    scans = chosen(station, scan, structure)
    folder = Path(tempfile.mkdtemp(dir=station.scratch))
    try:
        with (folder / kind).open("wb") as file:
            export(station, scans, kind, Units(units), file)
    except BaseException:
        shutil.rmtree(folder)
        raise
    name = "".join(
        each if each.isprintable() and each not in '\\/:*?"<>|' else "_" for each in f"{scan or structure} {kind}"
    )
    return FileResponse(folder / kind, filename=name, background=BackgroundTask(shutil.rmtree, folder))


@router.post("/evidence", status_code=201)
def import_evidence(station: StationDep, file: UploadFile) -> dict[str, list[str]]:
    """Take in an `evidence.zip`. Scans that are here already are left as they are."""
    return {"imported": station.take_evidence(file.file)}


@router.get("/trash")
def list_trash(station: StationDep) -> list[str]:
    return station.store.deleted()


@router.delete("/trash", status_code=204)
def empty_trash(station: StationDep) -> None:
    for scan_id in station.store.deleted():
        station.purge(scan_id)
