"""The routes of scans."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, File, Form, Query, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from pydantic import Json

from rig.api.access import PREFIX
from rig.api.depends import StationDep
from rig.core.documents import Data
from rig.core.scan import ID_PATTERN, Review, Scan, ScanRequest, Summary
from rig.measure.gauge import Reading, gauge
from rig.station.job import Job

router = APIRouter(prefix="/scans", tags=["scans"])
Wait = Annotated[
    Literal["false", "captured", "true"],
    Query(description="Answer at once, as soon as the rig may move, or with the finished scan."),
]


class Page(Data):
    items: list[Summary]
    next: str | None
    """Give it as `before` for the next page."""


async def _answer(job: Job, wait: str, response: Response) -> Scan:
    if wait != "false":
        await asyncio.wrap_future(job.finished if wait == "true" else job.captured)
    response.status_code = 201 if wait == "true" else 202
    response.headers["Location"] = f"{PREFIX}/scans/{job.scan.id}"
    return job.scan


@router.post("", status_code=202, responses={201: {"model": Scan}})
async def capture(
    station: StationDep, response: Response, request: ScanRequest | None = None, wait: Wait = "false"
) -> Scan:
    """Capture and analyse. 409 during another capture."""
    return await _answer(await run_in_threadpool(station.capture, request or ScanRequest()), wait, response)


@router.post("/import", status_code=202, responses={201: {"model": Scan}})
async def import_files(
    station: StationDep,
    response: Response,
    files: Annotated[
        list[UploadFile], File(description="One photo, one five-channel TIFF, or frames R, D, L, U and A.")
    ],
    mm_per_px: Annotated[float | None, Form()] = None,
    request: Annotated[Json[ScanRequest] | None, Form(description="As JSON, the body of POST /scans.")] = None,
    wait: Wait = "false",
) -> Scan:
    """Store and analyse pictures that were taken elsewhere."""
    uploads = [(file.filename or "", file.file) for file in files]
    return await _answer(
        await run_in_threadpool(station.take_in, uploads, request or ScanRequest(), mm_per_px), wait, response
    )


@router.get("")
def list_scans(
    station: StationDep,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    before: Annotated[str | None, Query(pattern=ID_PATTERN)] = None,
) -> Page:
    """Newest first."""
    items = station.store.page(limit + 1, before)
    return Page(items=items[:limit], next=items[limit - 1].id if len(items) > limit else None)


@router.get("/{scan_id}")
async def get_scan(station: StationDep, scan_id: str, wait: bool = False) -> Scan:
    """With `wait`, a running scan answers when it has finished."""
    if wait and (job := station.job(scan_id)):
        await asyncio.wrap_future(job.finished)
        return job.scan
    return await run_in_threadpool(station.store.get, scan_id)


@router.patch("/{scan_id}")
def amend(station: StationDep, scan_id: str, changes: ScanRequest) -> Scan:
    """Set the place, reference or grading afterwards. The grades follow."""
    return station.amend(scan_id, changes)


@router.post("/{scan_id}/cancel")
async def cancel(station: StationDep, scan_id: str) -> Scan:
    """Answers once the scan has stopped. One that has already finished is left as it is."""
    if job := station.job(scan_id):
        job.cancel.set()
    return await get_scan(station, scan_id, wait=True)


@router.post("/{scan_id}/analysis", status_code=202, responses={201: {"model": Scan}})
async def reanalyze(station: StationDep, response: Response, scan_id: str, wait: Wait = "false") -> Scan:
    """Analyse again with the active models. The last result moves to `earlier`, and reviews stay."""
    return await _answer(await run_in_threadpool(station.reanalyze, scan_id), wait, response)


@router.post("/{scan_id}/reviews", status_code=201)
def review(station: StationDep, scan_id: str, review: Review) -> Scan:
    """Confirm, reject or add a defect. For the first two, give its points as the scan has them."""
    return station.review(scan_id, review)


@router.get("/{scan_id}/gauge")
def gauge_at(station: StationDep, scan_id: str, x: float, y: float) -> Reading:
    """The width of the crack nearest a point."""
    return gauge(station.cache.stack(scan_id), (x, y))


@router.get("/{scan_id}/files/{name}", response_class=FileResponse)
def get_file(station: StationDep, scan_id: str, name: str) -> FileResponse:
    """`stack.tiff`, `fused.png`, `overlay.jpg` and more. A 404 lists all that this scan has."""
    path = station.cache.file(scan_id, name)
    # An upload is served as bytes whatever its name claims, so that it can never run as a page.
    media_type = None if path.parent.name != "frames" else "application/octet-stream"
    headers = {"Cache-Control": "private, no-cache", "X-Content-Type-Options": "nosniff"}
    return FileResponse(path, headers=headers, media_type=media_type, filename=name, content_disposition_type="inline")
