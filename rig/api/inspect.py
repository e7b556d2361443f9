"""The routes for looking into a scan."""

from typing import Annotated

from fastapi import APIRouter, Path, Response
from fastapi.responses import FileResponse

from rig.analysis.gauge import Gauge, Reading
from rig.api.archive import exported
from rig.api.depends import StationDep
from rig.core.kinds import Export
from rig.station.visits import Comparison, Visits

router = APIRouter(prefix="/scans/{scan_id}", tags=["scans"])
Index = Annotated[int, Path(ge=0, le=100)]


@router.get("/files/{name}", response_class=FileResponse)
def get_file(station: StationDep, scan_id: str, name: str) -> FileResponse:
    """`stack.tiff`, `fused.png`, `overlay.jpg`, `report.pdf` and more. A 404 lists this scan's pictures."""
    if name in list(Export):
        return exported(station, Export(name), scan=scan_id)
    path = station.cache.file(scan_id, name)
    # An upload is served as bytes whatever its name claims, so that it can never run as a page.
    media_type = "application/octet-stream" if path.parent.name == "frames" else None
    headers = {"Cache-Control": "private, no-cache", "X-Content-Type-Options": "nosniff"}
    return FileResponse(path, headers=headers, media_type=media_type, filename=name, content_disposition_type="inline")


@router.get("/tiles/{layer}/{halvings}/{column}/{row}", response_class=Response)
def get_tile(station: StationDep, scan_id: str, layer: str, halvings: Index, column: Index, row: Index) -> Response:
    """A 512 px JPEG of a layer that has been halved in size so many times."""
    tile = station.cache.tile(scan_id, layer, halvings, column, row)
    return Response(tile, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=300"})


@router.get("/gauge")
def gauge_at(station: StationDep, scan_id: str, x: float, y: float) -> Reading:
    """The width of the crack nearest a point."""
    return Gauge(station.cache.stack(scan_id), station.store.get(scan_id).cracks).read((x, y))


@router.get("/changes")
def changes(station: StationDep, scan_id: str, since: str | None = None) -> Comparison:
    """New cracks and growth, since the scan named or else the last one of the same spot."""
    return Visits(station.store, station.cache).compare(scan_id, since)
