"""The end of the report: what is unsettled, the cautions, the method, and where each figure came from."""

from dataclasses import dataclass

from rig.core.findings import Standing
from rig.core.scale import SOURCES
from rig.core.scan import Scan
from rig.export.documents import words
from rig.export.documents.pages import Block, Pages, facts, heading, paragraph, table
from rig.export.material import Material
from rig.export.units import Units, tidy
from rig.judge.verdict import needs_retake

OF_STACKS = (
    "Scans were photographed under five lights. A crack's width comes from its cross-section under four of them, and a"
    " spall's depth from shading. A flat line is dark but shows no relief, as pencil does, and is not graded."
)
OF_PHOTOS = (
    "In a single photo, a crack's width comes from its profile, a model outlines the spalls, and no depth or step can"
    " be measured."
)
OF_ALL = (
    "Exposed rebar, rust and efflorescence are outlined by a model, from colour. A defect that several scans show"
    " counts once. A crack is graded by its widest stretch, and each ± is a 95% half-interval. A grade ends in"
    " “or worse” where something is still open, was not seen, or is only a lower bound. A person's word stands above"
    " the rig's."
)
LIMITS = (
    "Only the places that were scanned are covered, and photographs show neither delamination nor how deep a crack"
    " goes. Suggested actions follow from the grades, and do not replace an engineer's judgement."
)
CLOCK = "The rig's clock had not been set, so the time may be wrong."
NO_SCALE = "The picture has no scale, so nothing in it could be measured."
SHORT_DIGEST = 8


@dataclass(frozen=True)
class Appendix:
    material: Material
    units: Units
    pages: Pages

    def blocks(self) -> list[Block]:
        """Ask once all else has cited its cautions."""
        unsettled, scans = [*self._open(), *self._retakes(), *self._rejected()], self._scans()
        cautions = [[str(number), sentence] for sentence, number in self.pages.cautions.items()]
        listed = [heading("Cautions"), table({"No.": 1, "Caution": 18}, cautions)] if cautions else []
        return [*unsettled, *listed, *self._method(), heading("The scans", 2), scans]

    def _place(self, scan: Scan) -> str:
        element, line = self.material.lines[scan.id]
        return words.joined([element.name, line.spot, scan.reference])

    def _not_retaken(self) -> list[Scan]:
        return [scan for scan in self.material.scans.values() if not self.material.lines[scan.id][1].retaken_as]

    def _open(self) -> list[Block]:
        rows = [
            [
                self.material.short[scan.id],
                self._place(scan),
                f"{entry.id}, {entry.kind}",
                self.pages.cite(entry.remarks),
            ]
            for scan in self._not_retaken()
            for entry in scan.entries
            if entry.id in self.material.lines[scan.id][1].open
        ]
        told = paragraph("The rig could not settle these, and nobody has reviewed them. No grade counts them.")
        columns = {"Scan": 0.8, "Place": 3, "Finding": 3, "Cautions": 1}
        return [heading("Still open"), told, table(columns, rows)] if rows else []

    def _retakes(self) -> list[Block]:
        rows = [
            [self.material.short[scan.id], self._place(scan), _judged(scan), self.pages.cite(_unseen(scan))]
            for scan in self._not_retaken()
            if needs_retake(scan)
        ]
        columns = {"Scan": 0.8, "Place": 3, "Share judged": 3, "Cautions": 1}
        return [heading("To be retaken"), table(columns, rows)] if rows else []

    def _rejected(self) -> list[Block]:
        rows = [
            [self.material.short[scan.id], self._place(scan), f"{entry.id}, {entry.kind}", entry.by or "", entry.note]
            for scan in self.material.scans.values()
            for entry in scan.entries
            if entry.standing is Standing.REJECTED
        ]
        columns = {"Scan": 0.8, "Place": 2, "Finding": 1.5, "By": 1.5, "Why": 3}
        return [heading("Rejected as no defect"), table(columns, rows)] if rows else []

    def _method(self) -> list[Block]:
        scans = self.material.scans.values()
        method = [OF_PHOTOS if scan.is_photo else OF_STACKS for scan in scans]
        specks = sum(line.specks for _, line in self.material.lines.values())
        left_out = f" Too short or faint to list: {words.counted(specks, 'speck')} of crack." if specks else ""
        origin = {
            "Sources": words.joined(map(_source, scans), "; "),
            "Scale": words.joined(map(_scale, scans), "; "),
            "Daily check": words.joined((self._check(scan) for scan in scans if not scan.imported), "; "),
            "Software": words.joined(scan.software and f"Concrete Rig {scan.software}" for scan in scans),
            "Models": words.joined(
                f"{kind} {each[:SHORT_DIGEST]}" for scan in scans for kind, each in scan.models.items()
            ),
        }
        return [
            heading("Method and limits"),
            paragraph(words.joined([*method, OF_ALL], " ")),
            paragraph(LIMITS + left_out),
            paragraph(words.unverified(self.material)),
            facts(origin),
        ]

    def _check(self, scan: Scan) -> str:
        if not (check := scan.daily_check):
            return "Scans were taken with no check before them"
        stated, read = (words.size(self.units, size_mm, 3) for size_mm in (check.stated_mm, check.read_mm))
        return f"{words.local(check.at)}: {stated} read as {read}"

    def _pixel(self, scan: Scan) -> str:
        if not scan.mm_per_px:
            return "No scale"
        size = f"{tidy(scan.mm_per_px / self.units.size_mm, 3)} {self.units.name}"
        return f"{size} ±{scan.scale.uncertainty:.0%}" if scan.scale else size

    def _scans(self) -> Block:
        rows, short = [], self.material.short
        for scan in self.material.scans.values():
            line = self.material.lines[scan.id][1]
            notes = [*scan.notes, None if scan.clock_trusted else CLOCK, None if scan.mm_per_px else NO_SCALE]
            rows.append(
                [
                    scan.id,
                    words.joined([self._place(scan), scan.original_name, words.position(scan)]),
                    words.local(line.taken_at) if scan.taken_at or not scan.imported else "Not known",
                    f"Replaced by scan {short[line.retaken_as]}" if line.retaken_as else words.VERDICTS[line.verdict],
                    self._pixel(scan),
                    _judged(scan),
                    words.size(self.units, scan.detection_limit_mm, 2),
                    "" if line.retaken_as else self.pages.cite(notes),
                ]
            )
        figures = {"Pixel": 1.9, "Judged": 1.3, "Finest crack": 1.6}
        return table(
            {"Scan": 3.7, "Place": 2.6, "Taken": 2.2, "Result": 2.6, **figures, "Cautions": 1.6}, rows, figures
        )


def _judged(scan: Scan) -> str:
    if scan.fault:
        return "0%"
    return "" if scan.coverage is None else f"{scan.coverage:.0%}"


def _unseen(scan: Scan) -> list[str]:
    return [scan.fault] if scan.fault else [spot.reason for spot in scan.blind_spots]


def _source(scan: Scan) -> str:
    if scan.simulated:
        return "The simulator"
    return "Imported pictures" if scan.imported else f"Rig {scan.rig}"


def _scale(scan: Scan) -> str | None:
    if not scan.mm_per_px:
        return None
    if scan.calibration_sha256:
        return f"From calibration {scan.calibration_sha256[:SHORT_DIGEST]}"
    if not scan.scale:
        return "As given on import" if scan.given_mm_per_px else "From the pictures themselves"
    return SOURCES[scan.scale.source]
