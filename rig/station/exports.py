"""A scan or a whole structure as a file to hand on."""

from typing import IO

from rig.analysis.joining import Sheet
from rig.core.errors import InputError, NotFoundError
from rig.core.kinds import Export
from rig.core.scan import Scan, Selection, Status
from rig.export.drawing import as_dxf
from rig.export.report import Report
from rig.export.tables import Units, as_csv
from rig.station.station import Station
from rig.station.visits import Visits
from rig.store import evidence


def chosen(station: Station, scan_id: str | None, structure: str | None) -> list[Scan]:
    if (scan_id is None) == (structure is None):
        raise InputError("Give either a scan or a structure.")
    if scan_id:
        return [station.store.get(scan_id)]
    if not (found := station.store.select(Selection(structure=structure, status=Status.DONE))):
        raise NotFoundError(
            f"No finished scan belongs to the structure '{structure}'. Check its name in the list of scans."
        )
    return [station.store.get(summary.id) for summary in reversed(found)]


def export(station: Station, scans: list[Scan], kind: Export, units: Units, file: IO[bytes]) -> None:
    visits = Visits(station.store, station.cache)

    def picture(scan: Scan) -> bytes | None:
        return station.cache.file(scan.id, "preview.jpg").read_bytes() if scan.captured else None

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

    if kind is Export.EVIDENCE:
        evidence.pack([station.store.folder(scan.id) for scan in scans], file)
    elif kind is Export.TABLE:
        file.write(as_csv(scans, units))
    elif kind is Export.DRAWING:
        if not (sheets := _sheets(scans, visits)):
            raise InputError("A drawing needs millimetres, and no scan here has a scale. Export the CSV or the PDF.")
        file.write(as_dxf(sheets))
    else:
        file.write(Report(scans, _sheets(scans, visits), picture, changes, units, station.clock.now()).pdf())


def _sheets(scans: list[Scan], visits: Visits) -> list[tuple[str, Sheet]]:
    elements: dict[str, list[Scan]] = {}
    for scan in scans:
        elements.setdefault(scan.place.element or f"Scan {scan.id}", []).append(scan)
    return [
        (name + " (simulated)" * some[0].simulated, sheet)
        for name, some in elements.items()
        for sheet in visits.join(some)
    ]
