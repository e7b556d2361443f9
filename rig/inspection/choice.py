"""The scans that an export or a map is made of, and the gaps that damage leaves in it."""

from contextlib import suppress
from dataclasses import dataclass

from rig.core.errors import DamagedError, NotFoundError
from rig.core.scan import Scan, Selection, Status
from rig.inspection.records import Records
from rig.store.folder import ScanFolder


@dataclass(frozen=True)
class Choice:
    records: Records
    scans: list[Scan]
    """Those whose records can be read, oldest first."""
    meant: list[str]
    """The ids of all that belong in it, or may."""

    @classmethod
    def of_scan(cls, records: Records, scan_id: str) -> "Choice":
        return cls(records, [records.get(scan_id)], [scan_id])

    @classmethod
    def of_place(cls, records: Records, structure: str, element: str | None = None) -> "Choice":
        index, damaged = records.scans.index, records.scans.damaged
        listed = [each.id for each in index.select(Selection(structure=structure, element=element, status=Status.DONE))]
        scans = []
        for scan_id in reversed(listed):
            with suppress(DamagedError, NotFoundError):  # The second, if it has just been deleted.
                scans.append(records.get(scan_id))
        unplaced = [scan_id for scan_id in list(damaged) if scan_id not in index]
        choice = cls(records, scans, sorted(listed + unplaced))
        if not scans:
            place = ", ".join(filter(None, (structure, element)))
            advice = " ".join(choice.gaps().values()) or "Check the name in the list of scans."
            raise NotFoundError(f"No finished scan belongs to '{place}'. {advice}")
        return choice

    def gaps(self) -> dict[str, str]:
        """For each scan that is known to be damaged, what that means here."""
        damaged, read, gaps = self.records.scans.damaged, {scan.id for scan in self.scans}, {}
        for scan_id in self.meant:
            if scan_id not in damaged:
                continue
            if scan_id in read:
                cost = "Its measurements stand, but its pictures may be missing, and it may not be joined to others."
            elif scan_id in self.records.scans.index:
                cost = "Its defects are left out."
            else:
                cost = "It may belong here, and its defects are left out."
            gaps[scan_id] = f"Scan {scan_id} is damaged. {cost}"
        return gaps

    def whole_folders(self) -> list[ScanFolder]:
        folders, failure = [], None
        for scan in self.scans:
            try:
                self.records.scans.verify(scan.id)
                folders.append(self.records.scans.folder(scan.id))
            except DamagedError as error:
                failure = error
        if failure and not folders:
            raise failure
        return folders
