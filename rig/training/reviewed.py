"""What reviewers said of scans, as training tiles and as a test of a candidate model."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from rig.analysis.inputs import open_scan
from rig.core.arrays import Points
from rig.core.findings import Findings, Standing, Verdict
from rig.core.polylines import follows
from rig.core.scan import Scan
from rig.detect.encoding import TILE_PX, fit_to
from rig.detect.tiling import corners
from rig.imaging.fusion import fused
from rig.judge.pieces import pieces_of
from rig.store.folder import RECORD, ScanFolder
from rig.training.examples import write_example
from rig.training.labelling import Truth, draw_mask

MOST_PLAIN_TILES = 40
"""Of one scan's tiles in which neither the rig nor the reviewer saw anything."""


def reviewed_scans(data: Path, held_back: bool) -> Iterator[ScanFolder]:
    """Every fifth scan is held back from training, to compare models on."""
    for record in sorted(data.glob(f"scans/*/{RECORD}")):
        scan = (folder := ScanFolder(record.parent)).read()
        if scan.reviews and scan.captured and (scan.number % 5 == 0) == held_back:
            yield folder


@dataclass(frozen=True)
class Testimony:
    cracks: list[tuple[Points, float | None]]
    spalls: list[Points]
    rejected: list[Points]
    unreviewed: list[Points]
    """What nobody judged, and what was confirmed but not traced or outlined. It is neither right nor wrong."""

    @classmethod
    def of(cls, scan: Scan) -> "Testimony":
        said = cls([], [], [], [])
        suspects = {
            each.id for each in (*scan.unexplained, *scan.not_found_again.unexplained) if each.kind == "suspect"
        }
        for piece in pieces_of(scan, scan.reviews):
            points = np.array(piece.lines[0])
            has_shape = piece.review and len(points) > 1 and piece.id not in suspects
            if piece.standing is Standing.REJECTED:
                said.rejected.append(points)
            elif has_shape and piece.kind == "crack" and not piece.closed:
                said.cracks.append((points, piece.width_mm))
            elif has_shape and piece.kind == "spall" and piece.closed:
                said.spalls.append(points)
            elif piece.standing is not Standing.LOOK_ALIKE and (piece.review or piece.id not in suspects):
                said.unreviewed.append(points)
        return said

    def errors(self, findings: Findings) -> int:
        """Defects missed, defects invented, and a `review` of a surface that has none."""
        lines = [np.array(crack.points) for crack in findings.real_cracks]
        outlines = [np.array(spall.outline) for spall in findings.spalls]
        true_lines = [line for line, _ in self.cracks]
        missed = sum(not follows(line, lines) for line in true_lines)
        missed += sum(not _overlaps(outline, outlines) for outline in self.spalls)
        invented = sum(not follows(line, true_lines + self.unreviewed) for line in lines)
        invented += sum(not _overlaps(outline, self.spalls + self.unreviewed) for outline in outlines)
        clean = not (self.cracks or self.spalls or self.unreviewed)
        return missed + invented + (clean and findings.verdict is Verdict.REVIEW)


def _overlaps(outline: Points, others: list[Points]) -> bool:
    x, y = outline.mean(axis=0)
    return any(cv2.pointPolygonTest(other.astype(np.float32), (x, y), measureDist=False) >= 0 for other in others)


def cut_reviewed_scan(out: Path, folder: ScanFolder) -> None:
    scan, stack = folder.read(), open_scan(folder)
    said, colour = Testimony.of(scan), fused(stack)
    truth = Truth(stack.viewpoint.mm_per_px, said.cracks, said.spalls)
    places = corners(stack.width_px, stack.height_px, TILE_PX, TILE_PX // 4)
    flagged = {flag.box[:2] for flag in scan.flags}
    plain = 0
    for number in np.random.default_rng(scan.number).permutation(len(places)):
        left, top = places[number]
        label = truth.label(left, top)
        if label is None or draw_mask(said.unreviewed, [], left, top).any():
            continue
        mistaken = draw_mask(said.rejected, [], left, top).any() or any(
            abs(x - left) + abs(y - top) < 100 for x, y in flagged
        )
        plain += label == "none" and not mistaken
        if label == "none" and not mistaken and plain > MOST_PLAIN_TILES:
            continue
        tile, rgb = (
            fit_to(each[:, top : top + TILE_PX, left : left + TILE_PX], TILE_PX)
            for each in (stack.planes, np.moveaxis(colour, -1, 0))
        )
        picture, mask = np.moveaxis(rgb, 0, -1), draw_mask([line for line, _ in said.cracks], said.spalls, left, top)
        if stack.is_photo:
            write_example(out, label, f"{scan.id}-{number}", picture, mask)
        else:
            write_example(out, label, f"{scan.id}-{number}", tile, mask, fused=picture)
