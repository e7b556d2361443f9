"""The routes of inspections."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, UploadFile
from pydantic import Field

from rig.api.depends import HereDep, OfficeDep, RecordsDep
from rig.core.documents import Data
from rig.core.errors import BusyError, NotFoundError
from rig.core.inspections import Revising
from rig.core.moments import Moment, day_of
from rig.core.patches import ScanChanges
from rig.core.places import Name, Place, Placed, name_key
from rig.core.review import Finding, Review
from rig.imaging.illustrations import illustration
from rig.inspection.inspections import InspectionChanges, NewInspection
from rig.survey.views import InspectionLine, InspectionView

router = APIRouter(prefix="/inspections", tags=["inspections"])
LOGO_PX = 1000


class Signer(Data):
    by: Name


class Listing(Data):
    structure: str | None = None
    dated_from: Moment | None = Field(None, alias="from")
    dated_to: Moment | None = Field(None, alias="to")
    status: Literal["open", "closed", "issued", "revising"] | None = None

    def holds(self, line: InspectionLine) -> bool:
        return (
            (not self.structure or name_key(line.structure) == name_key(self.structure))
            and (not self.dated_from or day_of(self.dated_from) <= line.date)
            and (not self.dated_to or line.date <= day_of(self.dated_to))
            and self.status in (None, line.status)
        )


class DefectReview(Finding):
    decision: Literal["confirm", "reject"] = "confirm"
    by: Name | None = None


@router.post("", status_code=201)
def start(records: RecordsDep, here: HereDep, office: OfficeDep, new: NewInspection) -> InspectionView:
    """From now on, scans of the structure join it. The rig moves to that structure."""
    placed = records.places.save_if_new(Placed(place=Place(structure=new.structure)))
    inspection = records.inspections.start(records.places.structures.get(placed.structure_id or ""), new)
    if here.get().structure_id != placed.structure_id:
        here.amend(ScanChanges(place=Place(structure=new.structure, element=None, spot=None), grading=None))
    return office.view(inspection.id)


@router.get("")
def list_inspections(
    records: RecordsDep, office: OfficeDep, query: Annotated[Listing, Query()]
) -> list[InspectionLine]:
    """Newest first."""
    every = sorted(records.inspections.shelf.all(), key=lambda each: (each.date, each.started_at), reverse=True)
    return [line for line in map(office.line, every) if query.holds(line)]


@router.get("/{inspection_id}")
def get_inspection(
    office: OfficeDep, inspection_id: str, revision: Annotated[int | None, Query(ge=1)] = None
) -> InspectionView:
    """With its register of defects, their changes, and each element's quantities."""
    return office.view(inspection_id, revision)


@router.patch("/{inspection_id}")
def amend(records: RecordsDep, office: OfficeDep, inspection_id: str, changes: InspectionChanges) -> InspectionView:
    """A JSON Merge Patch."""
    return office.view(records.inspections.amend(inspection_id, changes).id)


@router.delete("/{inspection_id}", status_code=204)
def delete(records: RecordsDep, office: OfficeDep, inspection_id: str) -> None:
    """Only one that was begun by mistake: it has no scans, and was never issued."""
    with records.inspections.shelf.lock:
        inspection = records.inspections.that_takes_scans(inspection_id)
        if inspection.issues or office.line(inspection).scan_count:
            raise BusyError("The inspection has scans, or has been issued. Close it, or move its scans first.")
        records.inspections.shelf.remove(inspection_id)


@router.put("/{inspection_id}/logo")
def set_logo(records: RecordsDep, office: OfficeDep, inspection_id: str, file: UploadFile) -> InspectionLine:
    """The client's, for the report."""
    records.inspections.that_takes_scans(inspection_id)
    logo = illustration(file.file.read(), longest_px=LOGO_PX)
    return office.line(
        records.inspections.update(inspection_id, logo=office.attachments.keep(logo.content, logo.suffix))
    )


@router.delete("/{inspection_id}/logo", status_code=204)
def remove_logo(records: RecordsDep, inspection_id: str) -> None:
    records.inspections.update(inspection_id, logo=None)


@router.post("/{inspection_id}/defects/{name}/reviews", status_code=201)
def review(records: RecordsDep, office: OfficeDep, inspection_id: str, name: str, word: DefectReview) -> InspectionView:
    """The engineer's word on a whole defect. It is stored as a review of each scan that shows it."""
    records.inspections.that_takes_scans(inspection_id)
    defect = next((each for each in office.view(inspection_id).defects if each.name == name), None)
    if not defect:
        raise NotFoundError(f"The inspection shows no defect '{name}'. Give a name from its register.")
    for sighting in defect.sightings:
        if entry := records.get(sighting.scan).entry(sighting.entry):
            said = word.model_dump(exclude_unset=True) | {"decision": word.decision}
            records.review(sighting.scan, Review(**said, defect=entry.members[0], also=entry.members[1:]))
    return office.view(inspection_id)


@router.post("/{inspection_id}/issue")
def issue(office: OfficeDep, inspection_id: str, signer: Signer) -> InspectionView:
    """Freeze it: a change to its scans then gets 409, and its exports keep their bytes."""
    return office.issue(inspection_id, signer.by)


@router.post("/{inspection_id}/revisions", status_code=201)
def revise(office: OfficeDep, inspection_id: str, revising: Revising) -> InspectionView:
    """Open an issued inspection to a correction. What was issued stays, under its `revision`."""
    return office.revise(inspection_id, revising)
