"""Making surveys of what is stored, and keeping what is slow to work out."""

import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from rig.core.errors import DamagedError, NotFoundError
from rig.core.inspections import Inspection, Names, SeenByEye
from rig.core.places import Element, Structure, name_key
from rig.core.scan import Status
from rig.inspection.records import Records
from rig.store.index import Row
from rig.store.shelf import Shelf
from rig.survey.element import Surveyed, survey_element
from rig.survey.frames import Frame, Sighting
from rig.survey.latest import Latest
from rig.survey.layout import Layout, lay_out
from rig.survey.looks import Link
from rig.survey.matching import Match
from rig.survey.naming import name_of, numbered
from rig.survey.overlaps import Overlaps
from rig.survey.views import Defect, State, Survey, Visit
from rig.survey.visits import VisitScans, visits_of

MOST_FRAMES_KEPT = 1500
"""Three inspections of 500 scans. Each takes about a quarter of a megabyte."""
LINKS_A_FRAME = 6
MOST_ELEMENTS_KEPT = 200

Visits = tuple[tuple[Visit, tuple[Row, ...]], ...]


@dataclass(frozen=True)
class _Scope:
    """All that an element's survey depends on."""

    structure_id: str | None
    element: Element | None
    visits: Visits
    by_eye: SeenByEye | None
    of_all: bool
    is_partial: bool
    damaged: frozenset[str]
    """So that a scan is matched again once it has been mended."""


class Surveyor:
    def __init__(self, records: Records, overlaps: Overlaps, names: Shelf[Names]) -> None:
        self.records, self.overlaps, self.names = records, overlaps, names
        self._lock = threading.RLock()
        self._frames, self._links = Latest[Frame](MOST_FRAMES_KEPT), Latest[Link](LINKS_A_FRAME * MOST_FRAMES_KEPT)
        self._elements = Latest[Surveyed](MOST_ELEMENTS_KEPT)

    def frame(self, row: Row) -> Frame:
        """A scan has a new row after each change, so its frame cannot go stale."""
        with self._lock:
            return self._frames.get(row.id, row, lambda: Frame(self.records.get(row.id)))

    def link(self, later: Frame, earlier: Frame, match: Match) -> Link:
        return self._links.get((later.id, earlier.id, match), (later, earlier), lambda: Link.of(later, earlier, match))

    def of_inspection(self, inspection: Inspection) -> Survey:
        """Every element of the structure is in it, so that one which was not inspected shows as that."""
        structure = self.records.places.structures.find(inspection.structure_id)
        rows, parts = self._rows(inspection.structure_id), []
        for element, own in self._by_element(structure, rows):
            visits = visits_of(own, self.records.inspections.shelf)
            this = next((each for each in visits if each.visit.inspection == inspection.id), VisitScans.of(inspection))
            if this.rows or (element and (own or element.measures.quantity)):
                by_eye = inspection.seen_by_eye.get(element.id) if element else None
                earlier = [each for each in visits if each.order < this.order]
                parts.append(self._part(structure, element, [*earlier, this], by_eye))
        meant = [row for row in rows if row.summary.inspection == inspection.id]
        return self._survey(structure.name if structure else inspection.structure, parts, meant, with_quantities=True)

    def of_place(self, name: str, element_name: str | None = None) -> Survey:
        """Each place as it was last seen."""
        structure = self.records.places.structure(None, name)
        rows = self._rows(structure.id) if structure else []
        if not structure or not any(row.summary.verdict for row in rows):
            raise NotFoundError(f"No finished scan belongs to the structure '{name}'. Check its name in the list.")
        if element_name:
            rows = [row for row in rows if name_key(row.summary.place.element) == name_key(element_name)]
        parts = [
            self._part(structure, element, visits, of_all=True)
            for element, own in self._by_element(structure, rows)
            if (visits := visits_of(own, self.records.inspections.shelf))
        ]
        return self._survey(structure.name, parts, rows)

    def of_scan(self, scan_id: str) -> Survey:
        """It alone, against the visits before its own."""
        scan, parts = self.records.get(scan_id), []
        row = self.records.scans.index.row(scan_id)
        if scan.verdict:
            structure, element = self.records.places.records_of(scan)
            *earlier, own = self.visits_until(row)
            if structure:  # The whole visit gives the names.
                self._part(structure, element, [*earlier, own])
            alone = VisitScans(own.visit, own.began_s, [row])
            parts.append(self._part(structure, element, [*earlier, alone], is_partial=True))
        return self._survey(scan.place.structure, parts, [row], of_one=True)

    def around(self, scan_id: str) -> Surveyed | None:
        """The scan's element, as of its visit. None if it belongs to no structure."""
        scan = self.records.get(scan_id)
        structure, element = self.records.places.records_of(scan)
        if not (structure and scan.verdict):
            return None
        return self._part(structure, element, self.visits_until(self.records.scans.index.row(scan_id)))

    def visits_until(self, row: Row) -> list[VisitScans]:
        """Those of the scan's element, its own last. With no structure, only a spot's name ties scans together."""
        place, every = row.summary.place, self._rows(row.summary.structure_id)
        if place.structure:
            rows = [each for each in every if each.summary.element_id == row.summary.element_id]
        else:
            rows = [each for each in every if place.spot and each.summary.place == place] or [row]
        visits = visits_of([each for each in rows if each.summary.verdict], self.records.inspections.shelf)
        own = next((number for number, each in enumerate(visits) if row.id in (one.id for one in each.rows)), None)
        return visits_of([row], self.records.inspections.shelf) if own is None else visits[: own + 1]

    def _rows(self, structure_id: str | None) -> list[Row]:
        return [row for row in reversed(self.records.scans.index.rows()) if row.summary.structure_id == structure_id]

    def _by_element(self, structure: Structure | None, rows: list[Row]) -> list[tuple[Element | None, list[Row]]]:
        own: dict[str | None, list[Row]] = defaultdict(list)
        for row in rows:
            if row.summary.verdict:
                own[row.summary.element_id].append(row)
        elements = sorted(structure.elements if structure else (), key=lambda element: _natural(element.name))
        return [*((element, own[element.id]) for element in elements), (None, own[None])]

    def _part(
        self,
        structure: Structure | None,
        element: Element | None,
        visits: list[VisitScans],
        by_eye: SeenByEye | None = None,
        of_all: bool = False,
        is_partial: bool = False,
    ) -> Surveyed | None:
        with self._lock:
            readable = tuple((each.visit, self.readable(each.rows)) for each in visits)
            if not element and not readable[-1][1]:
                return None
            damaged = frozenset(self.records.scans.damaged)
            structure_id, element_id = structure.id if structure else None, element.id if element else None
            scope = _Scope(structure_id, element, readable, by_eye, of_all, is_partial, damaged)
            key = structure_id, element_id, visits[-1].visit, of_all, is_partial
            return self._elements.get(key, scope, lambda: self._survey_element(scope))

    def readable(self, rows: list[Row]) -> tuple[Row, ...]:
        kept = []
        for row in rows:
            with suppress(DamagedError, NotFoundError):  # The second, if it has just been deleted.
                self.frame(row)
                kept.append(row)
        return tuple(kept)

    def _survey_element(self, scope: _Scope) -> Surveyed:
        name, visits = partial(self._name, scope), [visit for visit, _ in scope.visits]
        return survey_element(self._lay_out(scope.visits), visits, scope.element, name, scope.by_eye, scope.of_all)

    def _lay_out(self, visits: Visits) -> Layout:
        visit_of = {self.frame(row): number for number, (_, rows) in enumerate(visits) for row in rows}
        usable = {frame.id: frame for frame in visit_of if frame.is_usable}
        offers = [
            self.link(usable[later], usable[earlier], match)
            for (later, earlier), ways in self.overlaps.among(list(usable)).items()
            for match in ways
        ]
        return lay_out(visit_of, offers)

    def _name(self, scope: _Scope, groups: list[list[Sighting]]) -> list[list[str]]:
        """Part of a visit may show one defect in pieces, so it only looks the names up."""
        if not (structure_id := scope.structure_id):
            return [[group[-1].entry.id] for group in groups]
        with self.names.lock:
            old = self.names.find(structure_id) or Names(id=structure_id)
            if scope.is_partial:
                return [[name_of(numbered([group], old, set())[0][0][0])] for group in groups]
            numbers, new = numbered(groups, old, self._owned_elsewhere(old, scope.element))
            if new != old:
                with suppress(OSError):  # A full disk must not hide the register.
                    self.names.save(new)
        return [list(map(name_of, each)) for each in numbers]

    def _owned_elsewhere(self, names: Names, element: Element | None) -> set[int]:
        """A scan that is moved to another element must not take a name that others still show."""
        elements = {row.id: row.summary.element_id for row in self._rows(names.id)}
        owners: dict[int, str | None] = {}
        for key, number in names.numbers.items():  # In the order in which they were named.
            if (scan_id := key.partition("/")[0]) in elements:
                owners.setdefault(number, elements[scan_id])
        return {number for number, owner in owners.items() if owner != (element.id if element else None)}

    def _survey(
        self,
        structure: str | None,
        parts: list[Surveyed | None],
        meant: list[Row],
        with_quantities: bool = False,
        of_one: bool = False,
    ) -> Survey:
        known = [part for part in parts if part]
        absent = [defect for part in known for defect in part.absent if not of_one or defect.state is State.NOT_FOUND]
        return Survey(
            structure=structure,
            elements=tuple(part.element for part in known),
            defects=tuple(sorted((defect for part in known for defect in part.defects), key=_urgency, reverse=True)),
            absent=tuple(sorted(absent, key=_urgency, reverse=True)),
            quantities=tuple(part.quantities for part in known) if with_quantities else (),
            gaps=self.gaps(meant, {scan.id for part in known for scan in part.element.scans}, of_one),
        )

    def gaps(self, meant: list[Row], shown: set[str], of_one: bool = False) -> dict[str, str]:
        scans, gaps = self.records.scans, {}
        for row in meant:
            if row.id in scans.damaged and row.id in shown:
                cost = "Its measurements stand, but its pictures may be missing, and it may not be joined to others."
                gaps[row.id] = f"Scan {row.id} is damaged. {cost}"
            elif row.id in scans.damaged:
                gaps[row.id] = f"Scan {row.id} is damaged. Its defects are left out."
            elif not row.summary.verdict and (of_one or row.summary.status is Status.RUNNING):
                gaps[row.id] = f"Scan {row.id} has not been analysed, so its defects are left out."
        for scan_id in [] if of_one else [each for each in list(scans.damaged) if each not in scans.index]:
            gaps[scan_id] = f"Scan {scan_id} is damaged. It may belong here, and its defects are left out."
        return gaps


def _natural(name: str) -> list[str]:
    """Pier 2 goes before Pier 10."""
    return [word.zfill(9) if word.isdigit() else word for word in name_key(name).split()]


def _urgency(defect: Defect) -> tuple[float, ...]:
    """What could not be graded may be anything, so it goes before the best grade."""
    rank = defect.grade.rank if defect.grade else 0.5
    has_changed = defect.state in (State.GROWN, State.NEW)
    return rank, has_changed, defect.severity or 0, defect.max_width_mm or 0, defect.area_mm2 or 0
