"""The routes of scans."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, File, Form, Header, Query, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, Json

from rig.api.access import PREFIX
from rig.api.depends import StationDep
from rig.core.documents import Data
from rig.core.review import Review
from rig.core.scan import ID_PATTERN, Scan, ScanRequest, Selection, Summary
from rig.station.job import Job

router = APIRouter(prefix="/scans", tags=["scans"])
Wait = Annotated[
    Literal["false", "captured", "true"],
    Query(description="Answer at once, as soon as the rig may move, or with the finished scan."),
]
Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key", max_length=200, description="Sent again, it gives the same scan and takes no new one."
    ),
]


class Listing(Selection):
    limit: int = Field(50, ge=1, le=500)
    before: str | None = Field(None, pattern=ID_PATTERN)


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
    station: StationDep, response: Response, request: ScanRequest | None = None, key: Key = None, wait: Wait = "false"
) -> Scan:
    """Capture and analyse. 409 during another capture."""
    return await _answer(await run_in_threadpool(station.capture, request or ScanRequest(), key), wait, response)


@router.post("/import", status_code=202, responses={201: {"model": Scan}})
async def import_files(
    station: StationDep,
    response: Response,
    files: Annotated[
        list[UploadFile], File(description="One photo, one five-channel TIFF, or frames R, D, L, U and A.")
    ],
    mm_per_px: Annotated[float | None, Form()] = None,
    request: Annotated[Json[ScanRequest] | None, Form(description="As JSON, the body of POST /scans.")] = None,
    key: Key = None,
    wait: Wait = "false",
) -> Scan:
    """Store and analyse pictures that were taken elsewhere."""
    uploads = [(file.filename or "", file.file) for file in files]
    return await _answer(
        await run_in_threadpool(station.take_in, uploads, request or ScanRequest(), mm_per_px, key), wait, response
    )


@router.get("")
def list_scans(station: StationDep, query: Annotated[Listing, Query()]) -> Page:
    """Newest first."""
    limit = query.limit
    items = station.store.select(Selection(**query.model_dump(exclude={"limit", "before"})), limit + 1, query.before)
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
    """Set the place, reference or grading afterwards. A grading holds for all scans of the element."""
    return station.records.amend(scan_id, changes)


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
    """Confirm, reject or add a defect. The last word on each stands. 422 if there is nothing to reject."""
    return station.records.review(scan_id, review)


@router.delete("/{scan_id}", status_code=204)
def delete(station: StationDep, scan_id: str, for_good: bool = False, revision: str | None = None) -> None:
    """Into the trash, from where it can be restored. Only `for_good` frees its space.

    With `revision`, the SHA-256 of a copy of its `scan.json`, it is kept if it has changed since.
    """
    station.delete(scan_id, for_good, revision)


@router.post("/{scan_id}/restore")
def restore(station: StationDep, scan_id: str) -> Scan:
    return station.store.restore(scan_id)
