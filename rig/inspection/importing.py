"""Taking in evidence from other rigs. Each scan is imported, merged or repaired, or else named with the reason."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel

from rig.core import files
from rig.core.errors import BusyError, DamagedError, InputError
from rig.core.inspections import Inspection, Names
from rig.core.places import Structure, name_key
from rig.core.scan import MOST_COUNT, Scan, Status
from rig.inspection.adopting import adopt_inspection, adopt_names, adopt_structure, structure_in
from rig.inspection.merging import check_same_scan, holds_all_of, merged
from rig.inspection.records import Records
from rig.inspection.uploads import Upload
from rig.store.attachments import Attachments
from rig.store.evidence import Evidence
from rig.store.folder import RECORD, ScanFolder
from rig.store.shelf import Shelf


class Skipped(BaseModel):
    name: str
    reason: str


class Imported(BaseModel):
    imported: list[str] = []
    """The ids of scans that are new here."""
    merged: list[str] = []
    """Those that brought reviews or analyses which ours lacked."""
    repaired: list[str] = []
    """Those whose files replaced damaged ones."""
    unchanged: list[str] = []
    regraded: list[str] = []
    """Of the new ones, those whose element has another grading here."""
    differing: list[str] = []
    """Of the known ones, those that have another place, reference or grading there. Ours stays."""
    inspections: list[str] = []
    skipped: list[Skipped] = []


@dataclass
class Import:
    records: Records
    names: Shelf[Names]
    attachments: Attachments
    result: Imported = field(default_factory=Imported)
    _issued_there: set[str | None] = field(default_factory=set)
    _refusal: InputError | None = None

    def run(self, zips: Sequence[Upload], scratch: Path, room_bytes: int) -> Imported:
        """It raises only if nothing at all could be read."""
        is_any_read = False
        for name, content in zips:
            with self._skipping(name), tempfile.TemporaryDirectory(dir=scratch) as unpacked:
                evidence = Evidence(content, room_bytes)
                room_bytes -= evidence.size_bytes
                is_any_read |= self._take_all(name, evidence, Path(unpacked))
        if self._refusal and not is_any_read:
            raise type(self._refusal)(" ".join(dict.fromkeys(each.reason for each in self.result.skipped)))
        self.records.catch_up()
        return Imported(**{name: sorted(each) if name != "skipped" else each for name, each in self.result})

    def _take_all(self, name: str, evidence: Evidence, scratch: Path) -> bool:
        folders: dict[ScanFolder, Scan] = {}
        for home in evidence.homes():
            with self._skipping(f"{name}: {home}"):
                folder = evidence.unpack(home, Path(tempfile.mkdtemp(dir=scratch)))
                folders[folder] = folder.read()
        self._take_records(name, evidence, {scan.id: scan for scan in folders.values()})
        # The newest goes first, and so describes an element that is new here.
        for folder, scan in sorted(folders.items(), key=lambda item: -item[1].started_at.timestamp()):
            with self._skipping(scan.id), self.records.scans.locked(scan.id):
                self._take(folder, scan)
        return bool(folders or self.result.inspections)

    def _take_records(self, name: str, evidence: Evidence, scans: dict[str, Scan]) -> None:
        for path in evidence.attachments():
            with self._skipping(f"{name}: {path}"):
                if self.attachments.keep(evidence.read(path), path.suffix) != path.name:
                    raise DamagedError("It does not match its checksum. Export it again.")
        structures = {}
        for path in evidence.records(Structure):
            with self._skipping(f"{name}: {path}"):
                theirs = evidence.record(path, Structure)
                structures[theirs.id] = adopt_structure(self.records, theirs)
        for path in evidence.records(Names):
            with self._skipping(f"{name}: {path}"):
                if (names := evidence.record(path, Names)).id in structures:
                    adopt_names(self.names, names, structures[names.id])
        for path in evidence.records(Inspection):
            with self._skipping(f"{name}: {path}"):
                if adopt_inspection(self.records, inspection := evidence.record(path, Inspection), scans):
                    self._issued_there.add(inspection.id)
                self.result.inspections.append(inspection.id)

    def _take(self, folder: ScanFolder, theirs: Scan) -> None:
        records, result = self.records, self.result
        if theirs.number >= MOST_COUNT:
            raise InputError(f"No rig has counted to {theirs.number}. Export the scan again.")
        if theirs.id in records.scans.deleted():
            raise InputError(f"Scan {theirs.id} is in the trash. Restore it or delete it for good, and import again.")
        if not records.scans.has(theirs.id):
            if structure := structure_in(theirs.model_copy(update={"table": records.places.table(theirs)})):
                adopt_structure(records, structure)
            if records.take(folder).grading != theirs.grading:
                result.regraded.append(theirs.id)
            result.imported.append(theirs.id)
            return

        if was_damaged := self._is_damaged(theirs.id):
            self._repair(folder, theirs)
            result.repaired.append(theirs.id)
        check_same_scan(ours := records.get(theirs.id), theirs)
        if ours.status is Status.RUNNING:
            raise BusyError(f"Scan {theirs.id} is being analysed. Import it again when that is done.")
        if theirs.inspection in self._issued_there and holds_all_of(theirs, ours):
            records.scans.write(theirs)
            result.merged.append(theirs.id)
            return
        if not holds_all_of(ours, theirs):
            records.change(theirs.id, lambda scan: records.judged(merged(scan, theirs)))
            result.merged.append(theirs.id)
        elif not was_damaged and _particulars(ours) == _particulars(theirs):
            result.unchanged.append(theirs.id)
        if _particulars(ours) != _particulars(theirs):
            result.differing.append(theirs.id)

    def _is_damaged(self, scan_id: str) -> bool:
        try:
            self.records.scans.verify(scan_id)
        except DamagedError:
            return True
        return False

    def _repair(self, good: ScanFolder, theirs: Scan) -> None:
        """Our record stays if it is whole. A damaged one may hold later reviews, so it is kept beside the new."""
        scans = self.records.scans
        home, names = scans.folder(theirs.id).path, good.evidence()
        try:
            check_same_scan(scans.read(theirs.id), theirs)
            names.remove(RECORD)
        except DamagedError:
            if (home / RECORD).is_file():
                files.copy(home / RECORD, home / "scan.damaged")
            if theirs.id in scans.index:  # Its structure may have been renamed since the copy was made.
                listed = scans.index.row(theirs.id).summary
                placed = {name: getattr(listed, name) for name in ("place", "structure_id", "element_id", "inspection")}
                if any(getattr(theirs, name) != value for name, value in placed.items()):
                    good.write(theirs.model_copy(update=placed | {"format": 2}))
        for name in names:
            files.copy(good.path / name, home / name)
        scans.verify(theirs.id)

    @contextmanager
    def _skipping(self, name: str) -> Iterator[None]:
        try:
            yield
        except (InputError, BusyError) as error:
            self.result.skipped.append(Skipped(name=name, reason=str(error)))
            if isinstance(error, InputError):
                self._refusal = error


def _particulars(scan: Scan) -> tuple[object, ...]:
    return *map(name_key, dict(scan.place).values()), scan.reference, scan.grading
