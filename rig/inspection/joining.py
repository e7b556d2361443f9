"""Overlapping scans of an element as one map, on which a crack that crosses frames is one crack."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import KDTree

from rig.core import polylines
from rig.core.arrays import Floats, Points
from rig.core.documents import Data
from rig.core.findings import Entry
from rig.core.observations import Point
from rig.core.scan import Scan
from rig.judge.entries import width_order
from rig.judge.pieces import pieces_of

REACH_MM = 1.5
STEP_MM = 0.25
NEIGHBOURS = 12
"""How many scans before and after it a scan is tried against. Neighbours are taken close in time."""


class JoinedCrack(Data):
    points_mm: tuple[Point, ...]
    length_mm: float
    max_width_mm: float | None
    width_uncertainty_mm: float | None
    max_width_uncertainty_mm: float | None
    width_is_lower_bound: bool
    scans: tuple[str, ...]


class JoinedSpall(Data):
    outline_mm: tuple[Point, ...]
    area_mm2: float
    depth_mm: float | None
    depth_is_lower_bound: bool


class Sheet(Data):
    """Scans that overlap one another, in millimetres from the top left of the first."""

    frames: dict[str, tuple[Point, ...]]
    cracks: tuple[JoinedCrack, ...]
    spalls: tuple[JoinedSpall, ...]
    gaps: tuple[str, ...] = ()
    """Why the map may lack scans, or have them apart."""


Matcher = Callable[[Scan, Scan], tuple[Points, Points] | None]


def join(scans: list[Scan], match: Matcher) -> list[Sheet]:
    """A sheet for each group of scans that overlap. All must have a scale."""
    return [_sheet(group) for group in _groups(scans, match)]


def _groups(scans: list[Scan], match: Matcher) -> Iterator[list[tuple[Scan, Floats]]]:
    """Each scan with the 3 x 3 matrix from its pixels to the sheet's millimetres."""
    waiting = dict(enumerate(scans))
    while waiting:
        first = min(waiting)
        placed = [(first, np.diag([*[waiting.pop(first).mm_per_px or 1] * 2, 1]))]
        for index, onto in placed:  # It grows as it is walked.
            for other in [each for each in waiting if abs(each - index) <= NEIGHBOURS]:
                if matches := match(scans[other], scans[index]):
                    placed.append(
                        (other, _rigid(matches[0], _moved(matches[1], onto), waiting.pop(other).mm_per_px or 1))
                    )
        yield [(scans[index], onto) for index, onto in placed]


def _rigid(pixels: Points, millimetres: Points, mm_per_px: float) -> Floats:
    """Only the turn and shift are fitted. Each scan keeps its own scale, so errors of scale do not compound."""
    ours, theirs = ((points - points.mean(axis=0)) @ (1, 1j) for points in (pixels, millimetres))
    turn = mm_per_px * np.exp(1j * np.angle(theirs @ ours.conj()))
    linear = np.array([[turn.real, -turn.imag], [turn.imag, turn.real]])
    return np.vstack([np.c_[linear, millimetres.mean(axis=0) - linear @ pixels.mean(axis=0)], (0, 0, 1)])


def _moved(points: Points | tuple[Point, ...], onto: Floats) -> Points:
    return np.asarray(cv2.perspectiveTransform(np.array([points], float), onto)[0])


@dataclass
class _Run:
    points: Points
    pieces: list[Entry]
    scans: list[str]


def _sheet(group: list[tuple[Scan, Floats]]) -> Sheet:
    runs: list[_Run] = []
    for scan, onto in group:
        for crack in _standing(scan, "crack"):
            run = _Run(polylines.resample(_moved(crack.lines[0], onto), STEP_MM), [crack], [scan.id])
            for other in [each for each in runs if each.scans != [scan.id]]:
                if (points := _spliced(other.points, run.points)) is not None:
                    runs = [each for each in runs if each is not other]
                    run = _Run(points, other.pieces + run.pieces, list(dict.fromkeys(other.scans + run.scans)))
            runs.append(run)
    cracks = [_joined(run) for run in runs]
    frames = {
        scan.id: polylines.as_points(
            _moved(np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (scan.width_px or 0, scan.height_px or 0), onto)
        )
        for scan, onto in group
    }
    return Sheet(
        frames=frames, cracks=tuple(sorted(cracks, key=lambda crack: -crack.length_mm)), spalls=tuple(_spalls(group))
    )


def _standing(scan: Scan, kind: str) -> list[Entry]:
    """Whether the rig or a person found them, if they have the shape of their kind."""
    pieces = [piece for piece in pieces_of(scan, scan.reviews) if piece.counts and piece.kind == kind]
    return [piece for piece in pieces if len(piece.lines[0]) > 1 and piece.closed == (kind == "spall")]


def _joined(run: _Run) -> JoinedCrack:
    widest = max(run.pieces, key=width_order)
    return JoinedCrack(
        points_mm=polylines.as_points(cv2.approxPolyDP(run.points.astype(np.float32), 0.1, closed=False)[:, 0]),
        length_mm=round(polylines.length(run.points), 1),
        max_width_mm=widest.max_width_mm,
        width_uncertainty_mm=widest.width_uncertainty_mm,
        max_width_uncertainty_mm=widest.max_width_uncertainty_mm,
        width_is_lower_bound=any(piece.width_is_lower_bound for piece in run.pieces),
        scans=tuple(run.scans),
    )


def _spliced(one: Points, other: Points) -> Points | None:
    """One line, if the two share a stretch and neither forks away from the other."""
    away, nearest = KDTree(one).query(other)
    shared = np.flatnonzero(away <= REACH_MM)
    if len(shared) * STEP_MM < min(8, 0.8 * len(other) * STEP_MM):
        return None
    if nearest[shared[0]] > nearest[shared[-1]]:
        return _spliced(one, other[::-1])
    (first, last), slack = shared[[0, -1]], 3 * REACH_MM / STEP_MM
    before, after = (nearest[first], first), (len(one) - 1 - nearest[last], len(other) - 1 - last)
    if min(before) > slack or min(after) > slack:
        return None
    head, tail = (
        other[:first] if before[1] > before[0] else other[:0],
        other[last + 1 :] if after[1] > after[0] else other[:0],
    )
    start, end = nearest[first] if len(head) else 0, nearest[last] + 1 if len(tail) else len(one)
    return np.concatenate([head, one[start:end], tail])


def _spalls(group: list[tuple[Scan, Floats]]) -> Iterator[JoinedSpall]:
    """The union of the outlines, so that a spall seen twice, or half in each of two frames, counts once."""
    seen = [(_moved(spall.lines[0], onto), spall) for scan, onto in group for spall in _standing(scan, "spall")]
    if not seen:
        return
    every = np.concatenate([outline for outline, _ in seen])
    corner, cell_mm = every.min(axis=0), max(STEP_MM, np.sqrt(np.ptp(every, axis=0).prod() / 2e7))
    canvas = np.zeros((np.ptp(every, axis=0)[::-1] / cell_mm).astype(int) + 2, np.uint8)
    for outline, _ in seen:
        cv2.fillPoly(canvas, [np.round((outline - corner) / cell_mm).astype(np.int32)], (1,))
    for contour in cv2.findContours(canvas, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        outline = (contour[:, 0] * cell_mm + corner).astype(np.float32)
        parts = [
            spall
            for each, spall in seen
            if cv2.pointPolygonTest(outline, each[0].tolist(), measureDist=True) > -2 * cell_mm
        ]
        yield JoinedSpall(
            outline_mm=polylines.as_points(outline),
            area_mm2=round(cv2.contourArea(outline)),
            depth_mm=max((part.depth_mm for part in parts if part.depth_mm is not None), default=None),
            depth_is_lower_bound=any(part.depth_is_lower_bound for part in parts),
        )
