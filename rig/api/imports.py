"""The routes that take in photos and stacks from elsewhere."""

from typing import Annotated

from fastapi import APIRouter, File, Form, Query, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, Json

from rig.api.depends import ScannerDep
from rig.api.scans import Key, Wait, answer, finished
from rig.core.documents import Data
from rig.core.places import ScanRequest
from rig.core.scale import GivenScale
from rig.core.scan import Scan, Summary
from rig.core.shot import Encoding
from rig.inspection.uploads import Part, parts_of
from rig.station.intake import Fate, Intake, Taken
from rig.station.retries import Sent
from rig.store.scans import Scans

router = APIRouter(prefix="/scans/import", tags=["scans"])
MOST_NAMES = 10_000


class Names(Data):
    names: list[str] = Field(min_length=1, max_length=MOST_NAMES)


class Result(Data):
    input: str
    files: tuple[int, ...]
    """Their places in the upload, from 0."""
    fate: Fate
    reason: str | None
    """Why there is no scan of it in the list."""
    scan: Summary | None

    @classmethod
    def of(cls, taken: Taken, scans: Scans) -> "Result":
        row = taken.scan_id and (scans.index.find(taken.scan_id) or scans.trash_index.find(taken.scan_id))
        summary = row.summary if row else None
        return cls(input=taken.part.input, files=taken.part.files, fate=taken.fate, reason=taken.reason, scan=summary)


class Results(Data):
    items: list[Result]


@router.post("", status_code=202, responses={201: {"model": Scan | Results}})
async def import_files(
    scanner: ScannerDep,
    response: Response,
    files: Annotated[list[UploadFile], File(description="Photos, five-channel TIFFs, or frames R, D, L, U and A.")],
    mm_per_px: Annotated[float | None, Form()] = None,
    scale: Annotated[str | None, Form(description="X1,Y1,X2,Y2,MM: two points a known length apart.")] = None,
    distance_mm: Annotated[float | None, Form(description="From the lens to the surface.")] = None,
    encoding: Annotated[Encoding, Form()] = "srgb",
    request: Annotated[Json[ScanRequest] | None, Form(description="As JSON, the body of POST /scans.")] = None,
    key: Key = None,
    wait: Wait = "false",
    each: Annotated[bool, Query(description="Treat even one photo or stack as one of several.")] = False,
) -> Scan | Results:
    """Store and analyse pictures that were taken elsewhere.

    One photo or stack gives a new scan. Several give a result for each, and what is here already is not added again.
    """
    uploads = [(file.filename or "", file.file) for file in files]
    sent = Sent(key, request or ScanRequest(), scale=GivenScale.typed(mm_per_px, scale, distance_mm), encoding=encoding)
    parts = parts_of([name for name, _ in uploads])
    pictures = [part for part in parts if not part.left_out]
    is_one = len(parts) == 1 or (len(pictures) == 1 and len(pictures[0].files) > 1)  # Others may lie beside a stack.
    if is_one and not each:
        chosen = [uploads[place] for place in pictures[0].files]
        return await answer(await run_in_threadpool(Intake(scanner).take_one, chosen, sent), wait, response)

    all_taken = await run_in_threadpool(Intake(scanner).take_each, uploads, sent)
    if wait == "true":
        response.status_code = 201
        for job in filter(None, (scanner.job(taken.scan_id) for taken in all_taken if taken.scan_id)):
            await finished(job)
    return Results(items=[Result.of(taken, scanner.records.scans) for taken in all_taken])


@router.post("/parts")
def sort_names(files: Names) -> list[Part]:
    """Which files belong together, by their names, so that each photo or stack can be sent on its own."""
    return parts_of(files.names)
