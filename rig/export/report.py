"""The PDF report. Its words reach Typst as data, so nothing that a user typed is ever markup."""

import json
import tempfile
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rig.core.errors import DamagedError
from rig.core.findings import Entry, Grade, Standing, Verdict
from rig.core.scan import Scan
from rig.export.material import Material
from rig.export.units import Units
from rig.judge.entries import width_order
from rig.survey.maps import MappedCrack, Sheet, sheets_of
from rig.survey.views import ElementSurvey

VERDICTS = {
    Verdict.SOUND: "No crack or spall seen",
    Verdict.DEFECTS: "Defects found",
    Verdict.REVIEW: "Needs a person's review",
    Verdict.UNUSABLE: "Could not be judged",
    None: "Not analysed",
}
REVIEWS = {"confirm": "confirmed", "reject": "rejected", "add": "added"}


def as_pdf(material: Material, units: Units) -> bytes:
    return PdfReport(material, units).pdf()


@dataclass(frozen=True)
class PdfReport:
    material: Material
    units: Units

    def picture(self, scan: Scan) -> bytes | None:
        with suppress(DamagedError):
            return self.material.cache.preview(scan.id, self.units)
        return None

    def pdf(self) -> bytes:
        import typst

        scans = self.material.scans()
        survey = self.material.survey
        content = {
            "title": self.material.survey.structure or "Unnamed structure",
            "made": f"{self.material.made_at:%Y-%m-%d}",
            "simulated": any(scan.simulated for scan in scans),
            "has_stacks": not all(scan.is_photo for scan in scans),
            "has_photos": any(scan.is_photo for scan in scans),
            "unit": self.units.name,
            "elements": [self._element(each, scans) for each in survey.elements],
            "maps": [
                self._map(each.name or "", sheet)
                for each in survey.elements
                for sheet in sheets_of(survey.of_element(each.name or ""))
                if len(sheet.frames) > 1
            ],
            "scans": [self._scan(scan) for scan in scans],
        }
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for scan, page in zip(scans, content["scans"], strict=True):  # type: ignore[call-overload]
                if picture := self.picture(scan):
                    page["picture"] = f"{scan.id}.jpg"
                    (folder / page["picture"]).write_bytes(picture)
            (folder / "content.json").write_text(json.dumps(content | {"gaps": list(self.material.gaps().values())}))
            (folder / "report.typ").write_bytes(Path(__file__).with_suffix(".typ").read_bytes())
            return typst.compile(folder / "report.typ")

    def _element(self, element: ElementSurvey, every: list[Scan]) -> list[str]:
        name, grade, actions = element.name, element.grade, element.actions
        scans = [scan for scan in every if scan.element_id == element.id]
        widest = max(filter(None, (scan.entry(scan.widest) for scan in scans)), key=width_order, default=None)
        grading = element.grading
        return [
            name or "Unnamed",
            ", ".join(filter(None, (grading.element, grading.exposure))) or "Not given",
            str(len(scans)),
            (self._widest(widest) or "Not measured") if widest else "None",
            _graded(grade),
            " ".join(actions) or "None.",
        ]

    def _map(self, title: str, sheet: Sheet) -> dict[str, object]:
        rows = [
            [f"J{number}", self.units.figure(crack.length_mm), self._widest(crack), str(len(crack.scans))]
            for number, crack in enumerate(sheet.cracks, 1)
        ]
        return {"title": title, "rows": rows, **sheet.model_dump()}

    def _scan(self, scan: Scan) -> dict[str, object]:
        listed = [entry for entry in scan.entries if entry.standing is not Standing.LOOK_ALIKE]
        rows = [self._row(entry) for entry in listed]
        columns = [name for name in (rows[0] if rows else ()) if any(row[name] for row in rows)]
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
            "Judged": self._coverage(scan),
            "Daily check": check and f"{check.at:%Y-%m-%d}: {check.stated_mm:g} mm read as {check.read_mm:.3f} mm",
            "Software": f"Concrete Rig {scan.software}; "
            + ", ".join(f"{kind} {digest[:8]}" for kind, digest in scan.models.items()),
            "Scan": scan.id,
        }
        remarks = [scan.standing_reason, scan.error, *scan.notes, *_remarks(listed)]
        grade = [scan.grade.reason, *scan.grade.cautions] if scan.grade else [scan.no_grade_reason]
        return {
            "title": " · ".join(filter(None, (scan.place.element, scan.place.spot))) or f"Scan {scan.number}",
            "verdict": VERDICTS[scan.standing_verdict],
            "grade": _graded(scan.grade),
            "grade_reason": " ".join(filter(None, grade)),
            "facts": [pair for pair in facts.items() if pair[1]],
            "headings": columns,
            "rows": [[row[name] for name in columns] for row in rows],
            "remarks": list(filter(None, [*remarks, *_look_alikes(scan)])),
        }

    def _row(self, entry: Entry) -> dict[str, str]:
        units, count = self.units, len(entry.members)
        pieces = f"{count} specks" if entry.kind == "speck" else f"{entry.kind}, {count} pieces"
        return {
            "": entry.id,
            "Kind": pieces if count > 1 else entry.kind,
            "Length": units.figure(entry.length_mm),
            "Width": units.within(entry.width_mm, None, 2, entry.width_is_lower_bound),
            "Widest": self._widest(entry),
            "Step": units.within(entry.step_mm or None, entry.step_uncertainty_mm, 1),
            "Direction": "" if entry.direction_deg is None else f"{entry.direction_deg:.0f}°",
            "Spacing": units.figure(entry.spacing_mm),
            "Across": units.figure(entry.across_mm),
            "Depth": units.within(entry.depth_mm, entry.depth_uncertainty_mm, 1, entry.depth_is_lower_bound),
            "Area": units.figure(entry.area_mm2, power=2),
            "Volume": units.figure(entry.volume_mm3, power=3),
            "Grade": entry.grade.label if entry.grade else "",
            "Review": "open" if entry.standing is Standing.OPEN else REVIEWS.get(entry.review or "", ""),
        }

    def _widest(self, crack: Entry | MappedCrack) -> str:
        return self.units.within(crack.max_width_mm, crack.max_width_uncertainty_mm, 2, crack.width_is_lower_bound)

    def _coverage(self, scan: Scan) -> str | None:
        if scan.coverage is None:
            return None
        finest = self.units.figure(scan.detection_limit_mm, 2)
        words = f"{scan.coverage:.0%} of the frame" + (
            f", down to cracks of {finest} {self.units.name}." if finest else "."
        )
        return " ".join([words, *(f"{spot.share:.0%} was not: {spot.reason}" for spot in scan.blind_spots)])


def _graded(grade: Grade | None) -> str:
    return f"{grade.label} ({grade.standard})" if grade else "Not graded"


def _remarks(entries: list[Entry]) -> list[str]:
    """Each sentence once, after the ids that it is about."""
    about: dict[str, list[str]] = {}
    for entry in entries:
        grade = [entry.grade.reason, *entry.grade.cautions] if entry.grade and entry.kind != "speck" else []
        word = None
        if entry.review and (entry.by or entry.note):
            word = REVIEWS[entry.review].capitalize() + (f" by {entry.by}" if entry.by else "") + f". {entry.note}"
        for sentence in filter(None, [*entry.remarks, *grade, word]):
            about.setdefault(sentence, []).append(entry.id)
    return [f"{', '.join(ids)}: {sentence}" for sentence, ids in about.items()]


def _look_alikes(scan: Scan) -> list[str]:
    counts = Counter(entry.kind for entry in scan.entries if entry.standing is Standing.LOOK_ALIKE)
    kinds = ", ".join(f"{count} {kind}{'s' if count > 1 else ''}" for kind, count in counts.items())
    return [f"Seen, and taken for no defect: {kinds}."] if counts else []
