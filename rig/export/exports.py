"""A scan or a whole structure as a file to hand on."""

from contextlib import suppress
from datetime import datetime
from typing import IO

from rig.core.errors import DamagedError, InputError
from rig.core.kinds import Export
from rig.core.scan import Scan
from rig.export.cache import Cache
from rig.export.drawing import as_dxf
from rig.export.report import PdfReport
from rig.export.tables import as_csv
from rig.export.units import Units
from rig.inspection.choice import Choice
from rig.inspection.joining import Sheet
from rig.inspection.visits import Visits
from rig.store import evidence


def export(choice: Choice, cache: Cache, kind: Export, units: Units, now: datetime, file: IO[bytes]) -> None:
    """What is damaged is left out, and the file says so."""
    if kind is Export.EVIDENCE:
        folders = choice.whole_folders()
        evidence.pack(folders, [f"Scan {scan_id} is damaged, and is left out." for scan_id in choice.gaps()], file)
    elif kind is Export.TABLE:
        file.write(as_csv(choice.scans, choice.gaps(), units))
    elif kind is Export.DRAWING:
        if not (sheets := _sheets(choice.scans, Visits(choice.records, cache.landmarks))):
            raise InputError("A drawing needs millimetres, and no scan here has a scale. Export the CSV or the PDF.")
        file.write(as_dxf(sheets, list(choice.gaps().values())))
    else:
        file.write(_report(choice, cache, units, now))


def _report(choice: Choice, cache: Cache, units: Units, now: datetime) -> bytes:
    visits = Visits(choice.records, cache.landmarks)

    def picture(scan: Scan) -> bytes | None:
        with suppress(DamagedError):
            return cache.preview(scan.id, units) if scan.captured else None
        return None

    def changes(scan: Scan) -> list[str]:
        comparison = visits.compare(scan.id)
        said = [f"Compared with scan {comparison.since}. {comparison.remark or ''}"] * bool(comparison.since)
        rows = {entry.id for entry in scan.entries if entry.kind == "crack"}
        for change in comparison.changes:
            crack_id = scan.cracks[change.crack].id
            # A branch or a speck has no row, and is named only if it has changed.
            if crack_id not in rows and change.state not in ("grown", "new"):
                continue
            sizes = {"wider": units(change.widened_mm), "longer": units(change.lengthened_mm)}
            grown = " and ".join(f"{size:.2g} {units.name} {word}" for word, size in sizes.items() if size)
            words = {
                "grown": grown,
                "new": "new",
                "unseen": "outside the earlier scan",
                "unchanged": "unchanged, within the uncertainty",
            }
            said.append(f"{crack_id} is {words[change.state]}.")
        return said

    def gaps() -> list[str]:
        return list(choice.gaps().values())

    return PdfReport(choice.scans, gaps, _sheets(choice.scans, visits), picture, changes, units, now).pdf()


def _sheets(scans: list[Scan], visits: Visits) -> list[tuple[str, Sheet]]:
    elements: dict[str, list[Scan]] = {}
    for scan in scans:
        elements.setdefault(scan.place.element or f"Scan {scan.id}", []).append(scan)
    return [
        (name + " (simulated)" * some[0].simulated, sheet)
        for name, some in elements.items()
        for sheet in visits.join(some)
    ]
