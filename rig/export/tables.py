"""Defects as rows, for a spreadsheet and for the report."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from rig.core.findings import Crack, Spall
from rig.core.scan import Scan

Row = dict[str, str | float | None]


@dataclass(frozen=True)
class Units:
    name: Literal["mm", "in"]

    def __call__(self, value_mm: float | None, power: int = 1) -> float | None:
        return None if value_mm is None else round(value_mm / (25.4 if self.name == "in" else 1) ** power, 5)


def defects(scan: Scan, units: Units) -> Iterator[Row]:
    for number, crack in enumerate(scan.cracks, 1):
        yield {
            "defect": f"C{number}",
            "kind": "flat line" if crack.relief is False else "crack",
            "length": units(crack.length_mm),
            "width": units(crack.width_mm),
            "max_width": units(crack.max_width_mm),
            "uncertainty": units(crack.width_uncertainty_mm),
            "direction_deg": crack.direction_deg,
            "spacing": units(crack.spacing_mm),
            **_judgement(crack),
        }
    for number, spall in enumerate(scan.spalls, 1):
        yield {
            "defect": f"S{number}",
            "kind": "spall",
            "length": units(spall.across_mm),
            "area": units(spall.area_mm2, 2),
            "depth": units(spall.depth_mm),
            "uncertainty": units(spall.depth_uncertainty_mm),
            "volume": units(spall.volume_mm3, 3),
            **_judgement(spall),
        }
    for number, added in enumerate(scan.added, 1):
        yield {
            "defect": f"A{number}",
            "kind": added.kind,
            "width": units(added.width_mm),
            "review": "add",
            "remarks": added.note,
        }


def _judgement(defect: Crack | Spall) -> Row:
    cautions = defect.grade.cautions if defect.grade else ("It leaves the frame.",) * defect.leaves_frame
    return {
        "grade": defect.grade.name if defect.grade else None,
        "review": defect.review,
        "remarks": " ".join(cautions),
    }


def as_csv(scans: list[Scan], units: Units) -> bytes:
    """A row for each defect, and one for each scan that has none. Its first bytes tell Excel that it is UTF-8."""
    about = ["scan", "time", "structure", "element", "spot", "reference", "simulated", "verdict", "standard", "unit"]
    measures = [
        "defect",
        "kind",
        "length",
        "width",
        "max_width",
        "uncertainty",
        "direction_deg",
        "spacing",
        "area",
        "depth",
        "volume",
    ]
    writer = csv.DictWriter(text := io.StringIO(), [*about, *measures, "grade", "review", "remarks"])
    writer.writeheader()
    for scan in scans:
        facts = (
            scan.id,
            scan.started_at.isoformat(timespec="seconds"),
            *dict(scan.place).values(),
            scan.reference,
            scan.simulated,
        )
        shared = dict(
            zip(about, (*facts, scan.reviewed_verdict or scan.verdict, scan.grading.standard, units.name), strict=True)
        )
        for row in list(defects(scan, units)) or [{"remarks": scan.reason}]:
            writer.writerow({name: _inert(value) for name, value in (shared | row).items()})
    return text.getvalue().encode("utf-8-sig")


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
