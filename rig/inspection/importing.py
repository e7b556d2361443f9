"""Taking in evidence from other rigs. Each scan is imported, merged or repaired, or else named with the reason."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from rig.core import files
from rig.core.errors import BusyError, DamagedError, InputError
from rig.core.scan import MOST_COUNT, Scan, Status
from rig.inspection.merging import check_same_scan, holds_all_of, merged
from rig.inspection.records import Records
from rig.inspection.uploads import Upload
from rig.store.evidence import Evidence
from rig.store.folder import RECORD, ScanFolder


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
    skipped: list[Skipped] = []


def import_evidence(records: Records, zips: Sequence[Upload], scratch: Path, room_bytes: int) -> Imported:
    result = Imported()
    with tempfile.TemporaryDirectory(dir=scratch) as unpacked:
        folders = _unpack(zips, Path(unpacked), room_bytes, result)
        # The newest goes first, and so describes an element that is new here.
        for folder in sorted(folders, key=lambda folder: folder.read().started_at.timestamp(), reverse=True):
            try:
                with records.scans.locked(folder.id):
                    _take(records, folder, result)
            except (InputError, BusyError) as error:
                result.skipped.append(Skipped(name=folder.id, reason=str(error)))
    records.catch_up()
    for ids in (result.imported, result.merged, result.repaired, result.unchanged, result.regraded):
        ids.sort()
    return result


def _unpack(zips: Sequence[Upload], scratch: Path, room_bytes: int, result: Imported) -> list[ScanFolder]:
    folders: list[ScanFolder] = []
    refusal = None
    for name, content in zips:
        try:
            evidence = Evidence(content, room_bytes)
            homes = evidence.homes()
        except InputError as error:
            result.skipped.append(Skipped(name=name, reason=str(refusal := error)))
            continue
        room_bytes -= evidence.size_bytes
        for home in homes:
            try:
                folders.append(evidence.unpack(home, Path(tempfile.mkdtemp(dir=scratch))))
            except InputError as error:
                result.skipped.append(Skipped(name=f"{name}: {home}", reason=str(refusal := error)))
    if refusal and not folders:
        raise type(refusal)(" ".join(dict.fromkeys(each.reason for each in result.skipped)))
    return folders


def _take(records: Records, folder: ScanFolder, result: Imported) -> None:
    theirs = folder.read()
    if theirs.number >= MOST_COUNT:
        raise InputError(f"No rig has counted to {theirs.number}. Export the scan again.")
    if theirs.id in records.scans.deleted():
        raise InputError(f"Scan {theirs.id} is in the trash. Restore it or delete it for good, and import again.")
    if not records.scans.has(theirs.id):
        records.places.describe_if_blank(theirs)
        if records.take(folder).grading != theirs.grading:
            result.regraded.append(theirs.id)
        result.imported.append(theirs.id)
        return

    if was_damaged := _is_damaged(records, theirs.id):
        _repair(records, folder, theirs)
        result.repaired.append(theirs.id)
    check_same_scan(ours := records.get(theirs.id), theirs)
    if holds_all_of(ours, theirs):
        if not was_damaged:
            result.unchanged.append(theirs.id)
    elif ours.status is Status.RUNNING:
        raise BusyError(f"Scan {theirs.id} is being analysed. Import it again when that is done.")
    else:
        records.change(theirs.id, lambda scan: records.judged(merged(scan, theirs)))
        result.merged.append(theirs.id)


def _is_damaged(records: Records, scan_id: str) -> bool:
    try:
        records.scans.verify(scan_id)
    except DamagedError:
        return True
    return False


def _repair(records: Records, good: ScanFolder, theirs: Scan) -> None:
    """Our record stays if it is whole. A damaged one may hold later reviews, so it is kept beside the new."""
    home = records.scans.folder(theirs.id).path
    names = good.evidence()
    try:
        check_same_scan(records.scans.read(theirs.id), theirs)
        names.remove(RECORD)
    except DamagedError:
        if (home / RECORD).is_file():
            files.copy(home / RECORD, home / "scan.damaged")
    for name in names:
        files.copy(good.path / name, home / name)
    records.scans.verify(theirs.id)
