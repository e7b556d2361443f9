"""Where surveys become documents: it shows inspections, exports them, and issues them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from pydantic import Field, model_validator

from rig.core.documents import Data, parse_stored, sealed
from rig.core.errors import BusyError, InputError, NoScaleError, NotFoundError
from rig.core.inspections import Inspection, Issue, Names, Revising
from rig.core.kinds import Export
from rig.core.places import Name
from rig.core.scan import Selection, Status, Summary
from rig.export.cache import Cache
from rig.export.exports import rendered
from rig.export.material import Material
from rig.export.units import UNITS, UnitName, Units
from rig.inspection.packing import Packer
from rig.inspection.records import Records
from rig.store.attachments import Attachments
from rig.survey.surveyor import Surveyor
from rig.survey.views import InspectionLine, InspectionView, Signature, Survey


class Wanted(Data):
    scan: str | None = None
    structure: Name | None = None
    inspection: str | None = None
    element: Name | None = None
    """Of the structure, or of the inspection."""
    revision: int | None = Field(None, ge=1)
    """Of the inspection, if not its last."""
    units: UnitName = "mm"

    @model_validator(mode="after")
    def _one_thing(self) -> Self:
        if [self.scan, self.structure, self.inspection].count(None) != 2:
            raise ValueError("give one of scan, structure and inspection")
        if (self.element and self.scan) or (self.revision and not self.inspection):
            raise ValueError("an element is a structure's or an inspection's, and a revision is an inspection's")
        return self


@dataclass(frozen=True)
class Office:
    records: Records
    surveyor: Surveyor
    cache: Cache
    attachments: Attachments

    def line(self, inspection: Inspection) -> InspectionLine:
        inspections, structure = self.records.inspections, self.records.places.structures.find(inspection.structure_id)
        if inspection.issues:
            status = "revising" if inspection.revising else "issued"
        else:
            status = "open" if inspections.open_one(inspection.structure_id) is inspection else "closed"
        shared = {name: value for name, value in inspection if name in InspectionLine.model_fields}
        return InspectionLine(
            **shared | {"structure": structure.name if structure else inspection.structure},
            status=status,
            revision=len(inspection.issues) + (not inspection.is_frozen),
            scan_count=len(self._scans_of(inspection)),
        )

    def view(self, inspection_id: str, revision: int | None = None) -> InspectionView:
        inspection = self.records.inspections.shelf.get(inspection_id)
        if not (issue := _issue_of(inspection, revision)):
            return InspectionView(**dict(self.line(inspection)) | dict(self.surveyor.of_inspection(inspection)))
        view = parse_stored(self.attachments.path(issue.view).read_bytes(), InspectionView, "The issued inspection")
        return view.model_copy(update={"issues": inspection.issues[: issue.revision]})

    def export(self, kind: Export, wanted: Wanted) -> bytes:
        """Any kind but the evidence. What was issued is given as it was stored."""
        survey: Survey
        if wanted.inspection:
            issue = _issue_of(self.records.inspections.shelf.get(wanted.inspection), wanted.revision)
            if issue and wanted.element:
                raise InputError(
                    "An issued inspection is exported only whole, as it was issued. Leave the element out."
                )
            if issue and f"{kind} {wanted.units}" not in issue.exports:
                raise NotFoundError(f"The inspection was issued with no {kind}. A drawing needs a scan with a scale.")
            if issue:
                return self.attachments.path(issue.exports[f"{kind} {wanted.units}"]).read_bytes()
            survey = self.view(wanted.inspection)
            survey = survey.of_element(wanted.element) if wanted.element else survey
        elif wanted.structure:
            survey = self.surveyor.of_place(wanted.structure, wanted.element)
        else:
            survey = self.surveyor.of_scan(wanted.scan or "")
        if not survey.elements and not survey.gaps:
            raise NotFoundError("There is no finished scan to export there. Take one, or check the names.")
        return rendered(kind, self._material(survey), Units(wanted.units))

    def evidence(self, wanted: Wanted) -> Iterator[bytes]:
        packer = Packer(self.records, self.surveyor.names, self.attachments)
        if wanted.scan:
            return packer.of_scan(wanted.scan)
        if wanted.structure:
            return packer.of_place(wanted.structure, wanted.element)
        inspection = self.records.inspections.shelf.get(wanted.inspection or "")
        is_earlier = wanted.revision and wanted.revision < self.line(inspection).revision
        if is_earlier or wanted.element:
            raise InputError("An inspection's evidence is whole, with all of its revisions. Give only the inspection.")
        return packer.of_inspection(inspection)

    def issue(self, inspection_id: str, by: str) -> InspectionView:
        """Everything is stored before the record that names it, so it is issued wholly or not at all."""
        self.records.catch_up()
        with self.records.inspections.being_issued(inspection_id) as inspection:
            scans = self._scans_of(inspection)
            if any(scan.status is Status.RUNNING for scan in scans):
                raise BusyError("One of its scans is still running. Issue it when that is done.")
            if not any(scan.verdict for scan in scans):
                raise InputError("The inspection has no finished scan. Put scans in it first.")
            reason = inspection.revising.reason if inspection.revising else None
            signature = Signature(by=by, at=self.records.now(), reason=reason)
            view = self.view(inspection_id).model_copy(
                update={"status": "issued", "revising": None, "issued": signature}
            )
            structure = self.records.places.structures.get(inspection.structure_id)
            names = self.surveyor.names.find(structure.id) or Names(id=structure.id)
            issue = Issue(
                **dict(signature),
                revision=view.revision,
                scans=tuple(sorted(scan.id for scan in scans)),
                view=self._keep(view),
                structure=self._keep(structure),
                names=self._keep(names),
                exports=self._exports_of(view),
            )
            issued = {"issues": (*inspection.issues, issue), "revising": None}
            self.records.inspections.shelf.save(inspection.model_copy(update=issued))
        return self.view(inspection_id)

    def revise(self, inspection_id: str, revising: Revising) -> InspectionView:
        """Its scans thaw, and follow their elements again. What was issued stays."""
        shelf = self.records.inspections.shelf
        with shelf.lock:
            if not (inspection := shelf.get(inspection_id)).is_frozen:
                raise BusyError("The inspection is open to changes already. Make them, and issue it.")
            shelf.save(inspection.model_copy(update={"revising": revising}))
        for scan in self._scans_of(inspection):
            with suppress(InputError, NotFoundError):
                self.records.update(scan.id)
        return self.view(inspection_id)

    def purge(self, scan_id: str) -> None:
        """From the trash for good, with all that was made from it."""
        self.records.scans.purge(scan_id)
        self.cache.forget(scan_id)
        self.surveyor.overlaps.forget(scan_id)

    def _scans_of(self, inspection: Inspection) -> list[Summary]:
        return self.records.scans.index.select(Selection(inspection=inspection.id))

    def _keep(self, record: Data) -> str:
        return self.attachments.keep(sealed(record).encode(), ".json")

    def _exports_of(self, view: InspectionView) -> dict[str, str]:
        exports, material = {}, self._material(view)
        for kind in (kind for kind in Export if kind is not Export.EVIDENCE):
            for unit in UNITS:
                with suppress(NoScaleError):  # There is then no drawing.
                    exports[f"{kind} {unit}"] = self.attachments.keep(
                        rendered(kind, material, Units(unit)), kind.suffix
                    )
        return exports

    def _material(self, survey: Survey) -> Material:
        return Material(survey, self.records, self.cache, self.attachments, self.records.now())


def _issue_of(inspection: Inspection, revision: int | None) -> Issue | None:
    """None for the revision that is being prepared."""
    last = len(inspection.issues) + (not inspection.is_frozen)
    if revision and revision > last:
        raise NotFoundError(f"The inspection has no revision {revision}. Its last is {last}.")
    number = revision or last
    return inspection.issues[number - 1] if number <= len(inspection.issues) else None
