"""Choosing what goes into an evidence ZIP: scans, and the records that give them their meaning."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rig.core.documents import read_stored, sealed
from rig.core.errors import DamagedError, NotFoundError
from rig.core.inspections import Inspection, Names
from rig.core.places import Record, Structure
from rig.core.scan import Selection, Summary
from rig.inspection.records import Records
from rig.store import attachments, evidence
from rig.store.attachments import Attachments
from rig.store.shelf import FOLDERS, Shelf


@dataclass(frozen=True)
class Packer:
    """Each gives the ZIP piece by piece, so that a rig whose disk is full can still hand its scans on."""

    records: Records
    names: Shelf[Names]
    attachments: Attachments

    def of_scan(self, scan_id: str) -> Iterator[bytes]:
        self.records.scans.verify(scan_id)
        structure, element = self.records.places.records_of(self.records.get(scan_id))
        return self._pack([scan_id], [], [_with_only(structure, element.id if element else None)] if structure else [])

    def of_place(self, name: str, element_name: str | None) -> Iterator[bytes]:
        structure = self.records.places.structure(None, name)
        ids = self._finished(Selection(structure=name, element=element_name))
        if not (structure and ids):
            raise NotFoundError(f"No finished scan belongs to '{element_name or name}'. Check its name in the list.")
        records: list[Record] = list(filter(None, [self.names.find(structure.id)]))
        if element := structure.element(None, element_name):
            records.append(_with_only(structure, element.id))
        else:
            inspections = self.records.inspections.shelf.all()
            records += [structure, *(each for each in inspections if each.structure_id == structure.id)]
        return self._pack(ids, self._unplaced(), records)

    def of_inspection(self, inspection: Inspection) -> Iterator[bytes]:
        """While it is frozen, so is every byte."""
        if not inspection.is_frozen:
            ids, shelves = (
                self._finished(Selection(inspection=inspection.id)),
                (self.records.places.structures, self.names),
            )
            others = [record for shelf in shelves if (record := shelf.find(inspection.structure_id))]
            return self._pack(ids, self._unplaced(), [inspection, *others])
        issue = inspection.issues[-1]
        structure = read_stored(self.attachments.path(issue.structure), Structure)
        names = read_stored(self.attachments.path(issue.names), Names)
        return self._pack(list(issue.scans), [], [inspection, structure, names])

    def _finished(self, selection: Selection) -> list[str]:
        scans: list[Summary] = self.records.scans.index.select(selection)
        return sorted(scan.id for scan in scans if scan.verdict)

    def _unplaced(self) -> list[str]:
        scans = self.records.scans
        unread = [scan_id for scan_id in sorted(scans.damaged) if scan_id not in scans.index]
        return [f"Scan {scan_id} is damaged. It may belong here, and is left out." for scan_id in unread]

    def _pack(self, scan_ids: list[str], gaps: list[str], records: list[Record]) -> Iterator[bytes]:
        members: dict[str, Path | bytes] = {}
        for scan_id in scan_ids:
            try:
                self.records.scans.verify(scan_id)
                folder = self.records.scans.folder(scan_id)
                members |= {f"{scan_id}/{name}": folder.path / name for name in folder.evidence()}
            except DamagedError:
                gaps.append(f"Scan {scan_id} is damaged, and is left out.")
            except NotFoundError:
                gaps.append(f"Scan {scan_id} is no longer on this rig.")
        for record in records:
            members[f"{FOLDERS[type(record)]}/{record.id}.json"] = sealed(record).encode()
            for name in record.attachments():
                try:
                    members[f"{attachments.FOLDER}/{name}"] = self.attachments.path(name)
                except DamagedError:
                    gaps.append(f"The attachment {name} is damaged, and is left out.")
        return evidence.packed(members, gaps)


def _with_only(structure: Structure, element_id: str | None) -> Structure:
    return structure.model_copy(
        update={"elements": tuple(each for each in structure.elements if each.id == element_id)}
    )
