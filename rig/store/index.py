"""The list of scans, in memory. It is read from the folders at each start, so it can be neither stale nor damaged."""

import hashlib
import heapq
import json
import math
import threading
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter

from rig.core.errors import NotFoundError
from rig.core.moments import span_s
from rig.core.places import Place, name_key
from rig.core.scan import Scan, Selection, Summary, number_of
from rig.store.search import Query, Searchable


@dataclass(frozen=True, eq=False)
class Row:
    """A new one is made at each change, so what is worked out from a scan can be kept for as long as its row."""

    summary: Summary
    words: Searchable
    format: int
    element_revision: str | None
    idempotency_key: str | None
    rig: str | None
    imported: bool
    content: tuple[str, ...]
    """The SHA-256 of each of an import's files."""
    clock_trusted: bool
    review_count: int
    grades: tuple[str, ...]
    """Those of its standard, best first."""
    revision: str
    """It is new after each analysis, review, regrade and PATCH, and the same after a restart."""

    @classmethod
    def of(cls, scan: Scan) -> "Row":
        notes = (each.note for each in scan.entries)
        texts = f"Scan {scan.number}", *dict(scan.place).values(), scan.reference, scan.original_name, *notes
        summary = Summary.of(scan)
        state = summary.model_dump_json(), len(scan.reviews), len(scan.earlier), scan.element_revision, scan.error
        return cls(
            summary=summary,
            words=Searchable.of(scan.id, texts),
            format=scan.format,
            element_revision=scan.element_revision,
            idempotency_key=scan.idempotency_key,
            rig=scan.rig,
            imported=scan.imported,
            content=tuple(frame.sha256 for frame in scan.frames if scan.imported),
            clock_trusted=scan.clock_trusted,
            review_count=len(scan.reviews),
            grades=scan.table.grades if scan.table else (),
            revision=hashlib.sha256(json.dumps(state).encode()).hexdigest()[:16],
        )

    @property
    def id(self) -> str:
        return self.summary.id


class Index:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._rows: dict[str, Row] = {}
        self._order: list[str] | None = None
        self._dropped: dict[str, Row] = {}
        """They keep their place in the order, so that a list can go on from a scan that has been deleted."""

    def __contains__(self, scan_id: str) -> bool:
        return scan_id in self._rows

    def row(self, scan_id: str) -> Row:
        try:
            return self._rows[scan_id]
        except KeyError as error:
            raise NotFoundError(f"There is no scan '{scan_id}'. Check the list.") from error

    def find(self, scan_id: str) -> Row | None:
        return self._rows.get(scan_id)

    def with_content(self, content: tuple[str, ...]) -> Row | None:
        """The first import of these files."""
        with self._lock:
            return min((row for row in self._rows.values() if row.content == content), key=_count, default=None)

    def put(self, scan: Scan) -> None:
        row = Row.of(scan)
        with self._lock:
            old = self._rows.get(scan.id)
            if old is None or old.summary.taken_at != scan.taken_at:
                self._order = None
            self._rows[scan.id] = row
            self._dropped.pop(scan.id, None)

    def drop(self, scan_id: str) -> None:
        with self._lock:
            if scan_id in self._rows:
                self._dropped[scan_id] = self._rows.pop(scan_id)

    def rows(self, before: str | None = None) -> list[Row]:
        """Newest first."""
        with self._lock:
            if self._order is None:
                self._order = _newest_first([*self._rows.values(), *self._dropped.values()])
            ids = self._order
            if before in ids:
                ids = ids[ids.index(before) + 1 :]
            elif before:
                ids = [each for each in ids if number_of(each) < number_of(before)]
            return [self._rows[each] for each in ids if each in self._rows]

    def select(
        self,
        selection: Selection,
        limit: int | None = None,
        before: str | None = None,
        among: Container[str] | None = None,
    ) -> list[Summary]:
        """Paging by the last id seen is stable while new scans arrive."""
        query = Query(selection.search or "")
        names = {part: name_key(name) for part in Place.model_fields if (name := getattr(selection, part))}
        from_s = span_s(selection.taken_from)[0] if selection.taken_from else -math.inf
        to_s = span_s(selection.taken_to)[1] if selection.taken_to else math.inf

        def is_wanted(row: Row) -> bool:
            scan = row.summary
            return (
                (among is None or row.id in among)
                and all(name_key(getattr(scan.place, part)) == name for part, name in names.items())
                and selection.reference in (None, scan.reference)
                and selection.inspection in (None, scan.inspection)
                and selection.status in (None, scan.status)
                and selection.verdict in (None, scan.standing_verdict)
                and from_s <= (scan.taken_at or scan.started_at).timestamp() <= to_s
                and _is_graded_as(row, selection)
                and query.finds(row.words)
            )

        return [row.summary for row in islice(filter(is_wanted, self.rows(before)), limit)]


def ranks_called(words: str, grades: Sequence[str]) -> list[int]:
    """By a grade's whole name or its first word."""
    wanted = name_key(words)
    return [rank for rank, name in enumerate(map(name_key, grades)) if wanted in (name, name.partition(" ")[0])]


def _is_graded_as(row: Row, selection: Selection) -> bool:
    if not (grade := row.summary.grade):
        return not (selection.grade or selection.min_grade)
    if selection.grade and not ranks_called(selection.grade, [grade.name]):
        return False
    return not selection.min_grade or any(grade.rank >= rank for rank in ranks_called(selection.min_grade, row.grades))


def _count(row: Row) -> tuple[int, str]:
    return number_of(row.id), row.id


def _newest_first(rows: list[Row]) -> list[str]:
    """Each rig's scans keep the order of its count, whatever its clock did. Between rigs, only dates can tell."""
    by_rig: dict[str | None, list[Row]] = defaultdict(list)
    dated_imports = []
    for row in sorted(rows, key=_count):
        if row.imported and row.summary.taken_at:
            dated_imports.append((row.summary.taken_at.timestamp(), row.id))
        else:
            by_rig[row.rig].append(row)
    runs = [sorted(dated_imports), *map(_dated, by_rig.values())]
    return [scan_id for _, scan_id in heapq.merge(*map(reversed, runs), key=itemgetter(0), reverse=True)]


def _dated(rows: list[Row]) -> list[tuple[float, str]]:
    """A scan from when the clock was not set is at least as late as the one before it."""
    dated: list[tuple[float, str]] = []
    for row in rows:
        time_s = row.summary.started_at.timestamp()
        if dated and not row.clock_trusted:
            time_s = max(time_s, dated[-1][0])
        dated.append((time_s, row.id))
    return dated
