"""The PDF report. Its words reach Typst as data, so nothing that a user typed is ever markup."""

import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from pathlib import Path

from rig.analysis.joining import Sheet
from rig.core.findings import Verdict
from rig.core.scan import Scan
from rig.export.tables import Row, Units, defects

VERDICTS = {
    Verdict.SOUND: "No crack or spall seen",
    Verdict.DEFECTS: "Defects found",
    Verdict.REVIEW: "Needs a person's review",
    Verdict.UNUSABLE: "Could not be judged",
    None: "Not analysed",
}
HEADINGS = {
    "defect": "",
    "kind": "Kind",
    "length": "Length",
    "width": "Width",
    "max_width": "Widest",
    "depth": "Depth",
    "uncertainty": "±",
    "area": "Area",
    "volume": "Volume",
    "spacing": "Spacing",
    "direction_deg": "Direction",
    "grade": "Grade",
    "review": "Review",
}
REVIEWS = {"confirm": "confirmed", "reject": "rejected", "add": "added"}


@dataclass(frozen=True)
class Report:
    scans: list[Scan]
    sheets: list[tuple[str, Sheet]]
    picture: Callable[[Scan], bytes | None]
    changes: Callable[[Scan], list[str]]
    units: Units
    made_at: datetime

    def pdf(self) -> bytes:
        import typst

        scans = sorted(self.scans, key=lambda scan: (scan.place.element or "", scan.number))
        content = {
            "title": scans[0].place.structure or "Unnamed structure",
            "made": f"{self.made_at:%Y-%m-%d}",
            "simulated": any(scan.simulated for scan in scans),
            "unit": self.units.name,
            "elements": [
                self._element(name, list(some)) for name, some in groupby(scans, lambda scan: scan.place.element)
            ],
            "maps": [self._map(title, sheet) for title, sheet in self.sheets if len(sheet.frames) > 1],
            "scans": [self._scan(scan) for scan in scans],
        }
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for scan, page in zip(scans, content["scans"], strict=True):  # type: ignore[call-overload]
                if picture := self.picture(scan):
                    page["picture"] = f"{scan.id}.jpg"
                    (folder / page["picture"]).write_bytes(picture)
            (folder / "content.json").write_text(json.dumps(content))
            (folder / "report.typ").write_bytes(Path(__file__).with_suffix(".typ").read_bytes())
            return typst.compile(folder / "report.typ")

    def _element(self, name: str | None, scans: list[Scan]) -> list[str]:
        grades = [scan.grade for scan in scans if scan.grade]
        worst = max(grades, key=lambda grade: grade.rank, default=None)
        widths = [crack.max_width_mm for scan in scans for crack in scan.real_cracks if crack.max_width_mm]
        verdicts = [scan.reviewed_verdict or scan.verdict for scan in scans]
        ungraded = any(
            scan.added
            or not all(each.grade for each in scan.real_cracks)
            or not all(each.grade for each in scan.real_spalls)
            for scan in scans
        )
        mild = not ungraded and worst is not None and worst.rank == 0
        actions = {
            "Have an engineer assess the defects.": Verdict.DEFECTS in verdicts and not mild,
            "Monitor at the next visit.": Verdict.DEFECTS in verdicts and mild,
            "Review the doubtful scans.": Verdict.REVIEW in verdicts,
            "Retake the scans that could not be judged.": Verdict.UNUSABLE in verdicts or None in verdicts,
        }
        grading = scans[-1].grading
        return [
            name or "Unnamed",
            ", ".join(filter(None, (grading.element, grading.exposure))) or "Not given",
            str(len(scans)),
            self._figure("max_width", self.units(max(widths, default=None))) or "None",
            f"{worst.name} ({worst.standard})" + ", but some defects are not graded" * ungraded
            if worst
            else "Not graded",
            " ".join(action for action, needed in actions.items() if needed) or "None.",
        ]

    def _map(self, title: str, sheet: Sheet) -> dict[str, object]:
        rows = [
            [
                f"J{number}",
                *(
                    self._figure(name, self.units(value))
                    for name, value in (
                        ("length", crack.length_mm),
                        ("max_width", crack.max_width_mm),
                        ("uncertainty", crack.width_uncertainty_mm),
                    )
                ),
                str(len(crack.scans)),
            ]
            for number, crack in enumerate(sheet.cracks, 1)
        ]
        return {"title": title, "rows": rows, **sheet.model_dump()}

    def _scan(self, scan: Scan) -> dict[str, object]:
        rows = list(defects(scan, self.units))
        columns = [name for name in HEADINGS if any(row.get(name) is not None for row in rows)]
        check = scan.daily_check
        facts = {
            "Taken": f"{scan.started_at:%Y-%m-%d %H:%M} UTC"
            + ("" if scan.clock_trusted else " (the rig's clock was not set)"),
            "Source": "SIMULATED, not real concrete"
            if scan.simulated
            else "Imported pictures"
            if scan.imported
            else f"Rig {scan.rig}",
            "Reference": scan.reference,
            "Scale": f"{scan.mm_per_px:.4f} mm a pixel, {'as given' if scan.imported else 'from the calibration'}"
            if scan.mm_per_px
            else "Unknown",
            "Daily check": check and f"{check.at:%Y-%m-%d}: {check.stated_mm:g} mm read as {check.read_mm:.3f} mm",
            "Software": f"Concrete Rig {scan.software}; "
            + ", ".join(f"{kind} {digest[:8]}" for kind, digest in scan.models.items()),
            "Scan": scan.id,
        }
        cautions = [f"{row['defect']}: {row['remarks']}" for row in rows if row["remarks"]]
        notes = [
            f"{review.kind.capitalize()} {REVIEWS[review.decision]}: {review.note}"
            for review in scan.reviews
            if review.note and review.decision != "add"
        ]
        return {
            "title": " · ".join(filter(None, (scan.place.element, scan.place.spot))) or f"Scan {scan.number}",
            "verdict": VERDICTS[scan.reviewed_verdict or scan.verdict],
            "grade": f"{scan.grade.name} ({scan.grade.standard})" if scan.grade else "Not graded",
            "facts": [pair for pair in facts.items() if pair[1]],
            "headings": [HEADINGS[name] for name in columns],
            "rows": [[self._cell(name, row) for name in columns] for row in rows],
            "remarks": list(
                filter(None, [scan.reason, scan.error, *scan.notes, *self.changes(scan), *cautions, *notes])
            ),
        }

    def _cell(self, name: str, row: Row) -> str:
        value = row.get(name)
        return REVIEWS.get(value, value) if isinstance(value, str) else self._figure(name, value)

    def _figure(self, name: str, value: float | None) -> str:
        if value is None:
            return ""
        places = {"width": 2, "max_width": 2, "uncertainty": 2, "depth": 1}.get(name, 0)
        return (
            f"{value:.0f}°"
            if name == "direction_deg"
            else f"{value:.{places + (self.units.name == 'in') * (1 if places else 2)}f}"
        )
