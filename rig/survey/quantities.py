"""How much of an element is in each condition state. What was not inspected is never counted as good."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import shapely

from rig.core.findings import Standing
from rig.core.inspections import SeenByEye
from rig.core.places import Measures
from rig.judge import verdict
from rig.survey import codes
from rig.survey.defects import Rows
from rig.survey.frames import Frame, Shape
from rig.survey.sizes import Whole
from rig.survey.views import Band, CodeAmount, Defect, Quantities

FOOT_MM = 304.8
"""A crack takes up a strip of this width, and each such length of a member takes the worst state within it."""
POINT_RADIUS_MM = 25
"""Of a defect that a person marked with one tap."""
COARSE_MM = 5
"""A strip need not follow its crack more closely than this."""
BANDS_MM = 0, 0.1, 0.3, 1, math.inf
WHOLLY = 0.95
"""A column counts as good only if this share of it was inspected."""
UNGRADED = -1

Key = tuple[int, str | None]
"""A grade's rank, and a defect's code."""


@dataclass(frozen=True)
class _Sheet:
    framed: Shape
    seen: Shape
    vouched: Shape
    """The part in which anything worse than the best grade would have shown, and nothing is open."""
    defects: dict[Key, list[Shape]]


@dataclass(frozen=True)
class _Count:
    """In the element's unit. What was inspected, and is neither defective nor unsure, is good."""

    inspected: float
    defective: dict[Key, float]
    unsure: float


@dataclass(frozen=True)
class Takeoff:
    rows: Rows
    defects: list[tuple[Defect, Whole]]
    unvisited: list[tuple[Defect, Whole]]
    """Known defects that were not looked at. Their ground is not good on anyone's word."""
    frames: list[Frame]
    """This visit's."""
    by_eye: SeenByEye | None

    def quantities(self) -> Quantities:
        measures, total, scanned_m2, share = self._measures, self._measures.quantity, self._scanned_m2, self._share
        count = {"m2": self._by_area, "m": self._by_length, "each": self._by_number}[measures.unit]()
        amounts = _within(count.defective, total)
        rest = max(0, count.inspected - sum(amounts.values()))
        unsure = min(count.unsure, rest) if self.rows.grader.best() else rest
        good = rest - unsure
        by_rank: dict[int, float] = defaultdict(float, {0: good, UNGRADED: unsure})
        for (rank, _), amount in amounts.items():
            by_rank[rank] += amount
        return Quantities(
            **self._by_grade(by_rank),
            element=self.rows.name,
            element_id=self.rows.element.id if self.rows.element else None,
            number=measures.number,
            unit=measures.unit,
            total=total,
            scanned_m2=_tidy(scanned_m2),
            share_inspected=None if share is None else round(share, 5),
            not_inspected=_tidy(max(0, total - sum(by_rank.values()))) if total else None,
            seen_by_eye=self.by_eye,
            defects=tuple(self._by_code(amounts)),
            cracks=tuple(self._bands()),
            unmeasured_crack_m=_tidy(
                sum(each.length_mm or 0 for each in self._of("crack") if not each.max_width_mm) / 1e3
            ),
            spall_m2=_tidy(sum(each.area_mm2 or 0 for each in self._of("spall")) / 1e6),
            remarks=tuple(self._remarks(scanned_m2)),
        )

    def _by_area(self) -> _Count:
        total, share = self._measures.quantity, self._share
        return _Count(share * total if share and total else self._scanned_m2, self._areas_m2[0], self._unsure_m2)

    def _by_length(self) -> _Count:
        total_m, surface_m2 = self._measures.quantity or 0, self._measures.surface_m2 or math.inf
        unsure_m = self._unsure_m2 / surface_m2 * total_m + len(self.unvisited) * FOOT_MM / 1e3
        return _Count((self._share or 0) * total_m, self._lengths_m(), unsure_m)

    def _by_number(self) -> _Count:
        total = self._measures.quantity or 1
        inspected = total if (self._share or 0) >= WHOLLY else 0
        worst = max((_key(defect) for defect, _ in self.defects), key=_badness, default=None)
        if worst and worst[0]:  # Of several, nobody has said which ones the defects are on.
            return _Count(inspected, {worst: 1}, unsure=total)
        if self.unvisited or self._unsure_m2 > (1 - WHOLLY) * self._scanned_m2:
            return _Count(inspected, {}, unsure=total)
        return _Count(inspected, {worst: 1} if worst and inspected else {}, unsure=0)

    @cached_property
    def _scanned_m2(self) -> float:
        return float(sum(sheet.seen.area for sheet in self._sheets) / 1e6)

    @cached_property
    def _share(self) -> float | None:
        surface_m2 = self._measures.surface_m2
        scanned = min(1, self._scanned_m2 / surface_m2) if surface_m2 else None
        return max(scanned or 0, self.by_eye.share) if self.by_eye else scanned

    @cached_property
    def _unsure_m2(self) -> float:
        areas_m2, good_m2 = self._areas_m2
        unsure_m2 = max(0, self._scanned_m2 - good_m2 - sum(areas_m2.values()))
        if self.by_eye:
            unsure_m2 += sum(_ground(shape).area for _, shape in _shapes(self.unvisited)) / 1e6
        return unsure_m2

    @property
    def _measures(self) -> Measures:
        return self.rows.element.measures if self.rows.element else Measures()

    def _of(self, kind: str) -> list[Defect]:
        return [defect for defect, _ in self.defects if defect.kind == kind]

    @cached_property
    def _sheets(self) -> list[_Sheet]:
        layout, grader = self.rows.register.layout, self.rows.grader
        framed, seen, vouched, still_open = (defaultdict[int | None, list[Shape]](list) for _ in range(4))
        for frame in (frame for frame in self.frames if frame in layout.poses):
            sheet, move = self.rows.sheets[frame], partial(layout.place, frame)
            framed[sheet].append(shapely.Polygon(move(frame.corners_px)))
            seen[sheet].append(shapely.make_valid(shapely.transform(frame.seen, move)))
            if (best := grader.best()) and not verdict.could_hide(frame.scan, best, grader):
                vouched[sheet].append(seen[sheet][-1])
            still_open[sheet] += [
                _ground(shapely.transform(each.shape, move)) for each in frame.standing(Standing.OPEN)
            ]
        shapes: dict[int | None, dict[Key, list[Shape]]] = defaultdict(lambda: defaultdict(list))
        for defect, shape in _shapes(self.defects):
            shapes[defect.sheet][_key(defect)].append(shape)
        for defect, shape in _shapes(self.unvisited):
            still_open[defect.sheet].append(_ground(shape))

        sheets = []
        for number, parts in seen.items():
            all_seen = shapely.union_all(parts)
            sure = all_seen if len(vouched[number]) == len(parts) else shapely.union_all(vouched[number])
            sure = sure.difference(shapely.union_all(still_open[number]))
            sheets.append(_Sheet(shapely.union_all(framed[number]), all_seen, sure, shapes[number]))
        return sheets

    @cached_property
    def _areas_m2(self) -> tuple[dict[Key, float], float]:
        """That of each kind of defect, where the worst counts, and that which is good."""
        areas_m2: dict[Key, float] = defaultdict(float)
        good_m2 = 0.0
        for sheet in self._sheets:
            taken = shapely.Polygon()
            for key in sorted(sheet.defects, key=_badness, reverse=True):
                strips = [_ground(shape) for shape in sheet.defects[key] if not shape.area]
                areas = [shape for shape in sheet.defects[key] if shape.area]
                ground = shapely.union_all([shapely.union_all(strips).intersection(sheet.framed), *areas])
                if not key[0]:  # A defect of the best grade does not vouch for the ground around it.
                    ground = ground.intersection(sheet.vouched)
                areas_m2[key] += ground.difference(taken).area / 1e6
                taken = taken.union(ground)
            good_m2 += sheet.vouched.difference(taken).area / 1e6
        return areas_m2, good_m2

    def _lengths_m(self) -> dict[Key, float]:
        """A sheet's width is taken to run along the member."""
        feet: Counter[Key] = Counter()
        for sheet in self._sheets:
            start_mm = min((shape.bounds[0] for shapes in sheet.defects.values() for shape in shapes), default=0)
            worst: dict[int, Key] = {}
            for key in sorted(sheet.defects, key=_badness):
                for left_mm, _, right_mm, _ in (shape.bounds for shape in sheet.defects[key]):
                    first, last = (int((each - start_mm) // FOOT_MM) for each in (left_mm, right_mm))
                    worst |= dict.fromkeys(range(first, last + 1), key)
            feet.update(worst.values())
        # A harmless crack does not show that the rest of its foot, round the member, is good.
        return {key: count * FOOT_MM / 1e3 for key, count in feet.items() if key[0]}

    def _by_grade(self, by_rank: dict[int, float]) -> dict[str, Any]:
        by_grade = {name: _tidy(by_rank.get(rank, 0)) for rank, name in enumerate(self.rows.grader.table.grades)}
        return {"by_grade": by_grade, "ungraded": _tidy(by_rank.get(UNGRADED, 0))}

    def _by_code(self, amounts: dict[Key, float]) -> list[CodeAmount]:
        rows, surface_m2 = [], self._measures.surface_m2
        for code in sorted({defect.code for defect, _ in self.defects}, key=str):
            own = [defect for defect, _ in self.defects if defect.code == code]
            by_rank = {rank: amount for (rank, each), amount in amounts.items() if each == code}
            affected_m2 = sum(area for (_, each), area in self._areas_m2[0].items() if each == code)
            rows.append(
                CodeAmount(
                    **self._by_grade(by_rank),
                    code=code,
                    kind=codes.KINDS[code],
                    severity=max((defect.severity for defect in own if defect.severity), default=None),
                    extent=codes.extent_of(affected_m2 / surface_m2) if surface_m2 else None,
                )
            )
        return rows

    def _bands(self) -> list[Band]:
        bands = []
        for low_mm, high_mm in pairwise(BANDS_MM):
            within = [each for each in self._of("crack") if each.max_width_mm and low_mm <= each.max_width_mm < high_mm]
            length_m = _tidy(sum(each.length_mm or 0 for each in within) / 1e3)
            bands.append(Band(from_mm=low_mm, to_mm=high_mm if high_mm < math.inf else None, length_m=length_m))
        return bands

    def _remarks(self, scanned_m2: float) -> list[str]:
        measures, remarks = self._measures, []
        if not measures.quantity:
            remarks.append("The element's total quantity has not been given.")
        elif not measures.surface_m2 and not self.by_eye:
            remarks.append("Its surface area has not been given, so none of it can be counted as good.")
        elif measures.surface_m2 and scanned_m2 > measures.surface_m2 / WHOLLY:
            remarks.append("More was scanned than its whole surface. Check its size, and that the scans have joined.")
        if measures.unit == "each" and self.defects:
            remarks.append(
                "It counts as a whole, in the state of its worst defect, however little of it was inspected."
            )
        if measures.unit == "each" and (measures.quantity or 1) > 1:
            remarks.append("Its defects are counted on one of them. Make each an element of its own.")
        if left_out := [defect.name for defect, _ in self.defects if defect.sheet is None]:
            remarks.append(f"For want of a scale, the condition states leave out {', '.join(left_out)}.")
        if any(defect.runs_on or (defect.grade and defect.grade.is_lower_bound) for defect, _ in self.defects):
            remarks.append("Some defects run on beyond the scans or may be worse, so their quantities are the least.")
        return remarks


def _key(defect: Defect) -> Key:
    return defect.grade.rank if defect.grade else UNGRADED, defect.code


def _badness(key: Key) -> tuple[float, str]:
    """What could not be graded may be anything, so it goes before the best grade."""
    return 0.5 if key[0] == UNGRADED else key[0], str(key[1])


def _shapes(defects: list[tuple[Defect, Whole]]) -> list[tuple[Defect, Shape]]:
    """Where a person has given a size that the shape does not hold, a disc of that size stands in for it."""
    shapes = []
    for defect, whole in defects:
        if (shape := whole.shape_mm) is None:
            continue
        if "area_mm2" in whole.words and defect.area_mm2:
            shape = shape.centroid.buffer(math.sqrt(defect.area_mm2 / math.pi))
        elif "length_mm" in whole.words and (defect.length_mm or 0) > shape.length:
            shape = shape.centroid.buffer(math.sqrt((defect.length_mm or 0) * FOOT_MM / math.pi))
        if not shape.is_empty:
            shapes.append((defect, shape))
    return shapes


def _ground(shape_mm: Shape) -> Shape:
    """The ground that a defect takes up."""
    dimensions = shapely.get_dimensions(shape_mm)
    if dimensions == 1:
        return shape_mm.simplify(COARSE_MM).buffer(FOOT_MM / 2, quad_segs=4, cap_style="flat")
    return shape_mm if dimensions == 2 else shape_mm.buffer(POINT_RADIUS_MM)


def _within(amounts: dict[Key, float], total: float | None) -> dict[Key, float]:
    """No more than the whole element, the worst first."""
    left, kept = total or math.inf, {}
    for key in sorted(amounts, key=_badness, reverse=True):
        kept[key] = min(amounts[key], left)
        left -= kept[key]
    return kept


def _tidy(amount: float) -> float:
    return round(float(amount), 6)
