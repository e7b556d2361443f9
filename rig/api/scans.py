"""The routes of scans."""

import asyncio
import re
from typing import Annotated, Literal

from fastapi import APIRouter, Header, HTTPException, Query, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, field_validator

from rig.api.access import PREFIX
from rig.api.depends import CacheDep, HereDep, JournalDep, OfficeDep, RecordsDep, ScannerDep
from rig.core.documents import Data
from rig.core.errors import InputError, StoppingError
from rig.core.moments import checked_moment, span_s
from rig.core.patches import ScanChanges
from rig.core.places import ScanRequest
from rig.core.review import Review
from rig.core.scale import GivenScale
from rig.core.scan import ID_PATTERN, Scan, Selection, Status, Summary
from rig.export.drawn import gauged
from rig.inspection.records import Records
from rig.station.chronicle import GONE
from rig.station.job import Job
from rig.store.index import ranks_called
from rig.store.journal import CURSOR, Entry, Journal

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
    deleted: bool = False
    """List the trash."""
    changed_since: str | None = None
    """The `cursor` of an earlier list, or an event's id. A date or a time serves too, but rests on the rig's clock."""

    @field_validator("changed_since")
    @classmethod
    def _is_cursor_or_moment(cls, since: str | None) -> str | None:
        return since if since is None or re.match(CURSOR, since) else checked_moment(since)


class Page(Data):
    items: list[Summary]
    next: str | None
    """Give it as `before` for the next page."""
    cursor: str | None
    """On the first page. Give it as `changed_since` next time."""
    gone: list[str]
    """On the first page, with `changed_since`: the scans that have been deleted since."""


async def finished(job: Job) -> Scan:
    await asyncio.wrap_future(job.finished)
    if job.scan.status is Status.RUNNING:
        raise StoppingError(f"The rig is stopping. Scan {job.scan.id} is safe, and is analysed when it starts again.")
    return job.scan


async def answer(job: Job, wait: str, response: Response) -> Scan:
    if wait == "true":
        await finished(job)
    elif wait == "captured":
        await asyncio.wrap_future(job.captured)
    response.status_code = 201 if wait == "true" else 202
    response.headers["Location"] = f"{PREFIX}/scans/{job.scan.id}"
    return job.scan


@router.post("", status_code=202, responses={201: {"model": Scan}})
async def capture(
    scanner: ScannerDep,
    response: Response,
    request: ScanRequest | None = None,
    key: Key = None,
    wait: Wait = "false",
    here: Annotated[bool, Query(description="In place of a body, scan where the rig stands.")] = False,
    by_s: Annotated[float | None, Query(description="Refuse if the state's `clock_s` is past this.")] = None,
) -> Scan:
    """Capture and analyse. 409 during another capture."""
    if here and request:
        raise InputError("`here` takes the place of a body. Give one or the other.")
    job = await run_in_threadpool(scanner.capture, None if here else request or ScanRequest(), key, by_s)
    return await answer(job, wait, response)


@router.get("")
def list_scans(records: RecordsDep, journal: JournalDep, query: Annotated[Listing, Query()]) -> Page:
    """Newest first. 410 if the journal no longer goes back to `changed_since`."""
    for words in filter(None, [query.grade, query.min_grade]):
        _check_grade(records, words)
    cursor = journal.cursor  # It is read first, so that whatever changes meanwhile is listed next time.
    changed = _changed(journal, query.changed_since) if query.changed_since else None
    index, limit = records.scans.trash_index if query.deleted else records.scans.index, query.limit
    items = index.select(query, limit + 1, query.before, changed)
    return Page(
        items=items[:limit],
        next=items[limit - 1].id if len(items) > limit else None,
        cursor=None if query.before else cursor,
        gone=[] if query.before else [each for each, entry in (changed or {}).items() if entry.name in GONE],
    )


def _changed(journal: Journal, since: str) -> dict[str, Entry]:
    """The last entry of each thing that has changed."""
    entries = journal.after(since) if re.match(CURSOR, since) else journal.since(span_s(since)[0])
    if entries is None:
        raise HTTPException(410, "The journal no longer goes back to that cursor. List all of the scans again.")
    return {entry.subject: entry for entry in entries}


def _check_grade(records: Records, words: str) -> None:
    """A misspelt grade must not pass for one that no scan has."""
    applied = [row.grades for row in records.scans.index.rows()]
    tables = dict.fromkeys([*(table.grades for table in records.places.standards().values()), *applied])
    if not any(ranks_called(words, grades) for grades in tables):
        known = ", ".join(name for grades in tables for name in grades)
        raise InputError(f"No standard has the grade '{words}'. Give one of {known}; or its first word.")


@router.get("/{scan_id}")
async def get_scan(scanner: ScannerDep, records: RecordsDep, scan_id: str, wait: bool = False) -> Scan:
    """With `wait`, a running scan answers when it has finished."""
    if wait and (job := scanner.job(scan_id)):
        return await finished(job)
    return await run_in_threadpool(records.get, scan_id)


@router.patch("/{scan_id}")
def amend(here: HereDep, scan_id: str, changes: ScanChanges) -> Scan:
    """Change the place, reference or grading, by a JSON Merge Patch. A grading is set for the scan's element."""
    return here.amend_scan(scan_id, changes)


@router.post("/{scan_id}/cancel")
async def cancel(scanner: ScannerDep, records: RecordsDep, scan_id: str) -> Scan:
    """Answers once the scan has stopped. One that has already finished is left as it is."""
    if job := scanner.job(scan_id):
        await run_in_threadpool(scanner.cancel, job)
    return await get_scan(scanner, records, scan_id, wait=True)


@router.post("/{scan_id}/analysis", status_code=202, responses={201: {"model": Scan}})
async def reanalyze(scanner: ScannerDep, response: Response, scan_id: str, wait: Wait = "false") -> Scan:
    """Analyse again with the active models. The last result moves to `earlier`, and reviews stay."""
    return await answer(await run_in_threadpool(scanner.reanalyze, scan_id), wait, response)


@router.put("/{scan_id}/scale", status_code=202, responses={201: {"model": Scan}})
async def rescale(
    scanner: ScannerDep, response: Response, scan_id: str, scale: GivenScale, wait: Wait = "false"
) -> Scan:
    """Give an imported picture its scale, and analyse it again. `{}` takes back what was given. Reviews stay."""
    return await answer(await run_in_threadpool(scanner.rescale, scan_id, scale), wait, response)


@router.post("/{scan_id}/reviews", status_code=201)
def review(records: RecordsDep, cache: CacheDep, scan_id: str, review: Review) -> Scan:
    """Confirm, reject or add a defect. The last word on each stands. 422 if there is nothing to reject."""
    return records.review(scan_id, review, gauged(cache, records.get(scan_id), review))


@router.delete("/{scan_id}", status_code=204)
def delete(
    records: RecordsDep, office: OfficeDep, scan_id: str, for_good: bool = False, revision: str | None = None
) -> None:
    """Into the trash, from where it can be restored. Only `for_good` frees its space.

    With `revision`, the SHA-256 of a copy of its `scan.json`, it is kept if it has changed since.
    """
    if not (for_good and scan_id in records.scans.deleted()):
        records.delete(scan_id, revision)
    if for_good and scan_id in records.scans.deleted():
        office.purge(scan_id)


@router.post("/{scan_id}/restore")
def restore(records: RecordsDep, scanner: ScannerDep, scan_id: str) -> Scan:
    scan = records.restore(scan_id)
    scanner.resume()
    return scan
