"""The routes for looking into a scan."""

from typing import Annotated

from fastapi import APIRouter, Path, Response
from fastapi.responses import FileResponse

from rig.analysis.gauge import Gauge, Reading
from rig.api.archive import exported
from rig.api.depends import CacheDep, OfficeDep, RecordsDep, SurveyorDep
from rig.core.kinds import Export
from rig.export.depth import Depth, Shade, depth_at, depth_scale
from rig.export.office import Wanted
from rig.export.units import UnitName, Units
from rig.survey.comparison import Comparison, compare

router = APIRouter(prefix="/scans/{scan_id}", tags=["scans"])
Index = Annotated[int, Path(ge=0, le=100)]


@router.get("/files/{name}", response_class=FileResponse)
def get_file(office: OfficeDep, cache: CacheDep, scan_id: str, name: str, units: UnitName = "mm") -> Response:
    """`stack.tiff`, `fused.png`, `overlay.jpg`, `report.pdf` and more. A 404 lists this scan's pictures."""
    if name in list(Export):
        return exported(office, Export(name), Wanted(scan=scan_id, units=units))
    path = cache.file(scan_id, name, Units(units))
    # An upload is served as bytes whatever its name claims, so that it can never run as a page.
    media_type = "application/octet-stream" if path.parent.name == "frames" else None
    headers = {"Cache-Control": "private, no-cache", "X-Content-Type-Options": "nosniff"}
    return FileResponse(path, headers=headers, media_type=media_type, filename=name, content_disposition_type="inline")


@router.get("/tiles/{layer}/{halvings}/{column}/{row}", response_class=Response)
def get_tile(cache: CacheDep, scan_id: str, layer: str, halvings: Index, column: Index, row: Index) -> Response:
    """A 512 px JPEG of a layer that has been halved in size so many times."""
    tile = cache.tile(scan_id, layer, halvings, column, row)
    return Response(tile, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=300"})


@router.get("/gauge")
def gauge_at(records: RecordsDep, cache: CacheDep, scan_id: str, x: float, y: float) -> Reading:
    """The width of the crack nearest a point."""
    return Gauge(cache.stack(scan_id), records.get(scan_id).cracks).read((x, y))


@router.get("/depth")
def depth(records: RecordsDep, cache: CacheDep, scan_id: str, x: float, y: float) -> Depth:
    """Roughly how deep the surface lies at a point, and the spall that is there."""
    scan = records.get(scan_id)
    return depth_at(scan, None if scan.is_photo else cache.relief(scan_id), (x, y))


@router.get("/depth/scale")
def depth_shades(scan_id: str) -> list[Shade]:
    """The colours of the depth layer, a millimetre apart, for a legend."""
    return depth_scale()


@router.get("/changes")
def changes(surveyor: SurveyorDep, scan_id: str, since: str | None = None) -> Comparison:
    """What is new, grown or gone, since the scan named or else the last visit."""
    return compare(surveyor, scan_id, since)
