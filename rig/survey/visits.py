"""Sorting scans into visits: an inspection is one, and so are the scans of one day that belong to none."""

import datetime as dt
from dataclasses import dataclass, field

from rig.core.inspections import Inspection
from rig.store.index import Row
from rig.store.shelf import Shelf
from rig.survey.views import Visit

LONGEST_BREAK = dt.timedelta(hours=12)
"""Between two scans of one visit."""


@dataclass
class VisitScans:
    visit: Visit
    began_s: float
    rows: list[Row] = field(default_factory=list)

    @classmethod
    def of(cls, inspection: Inspection) -> "VisitScans":
        visit = Visit(inspection=inspection.id, date=inspection.date, label=f"the inspection of {inspection.date}")
        return cls(visit, inspection.started_at.timestamp())

    @property
    def order(self) -> tuple[dt.date, float]:
        return self.visit.date, self.began_s


def visits_of(rows: list[Row], inspections: Shelf[Inspection]) -> list[VisitScans]:
    """Both come oldest first."""
    by_inspection: dict[str, VisitScans] = {}
    days: list[VisitScans] = []
    for row in rows:
        if inspection := inspections.find(row.summary.inspection):
            if inspection.id not in by_inspection:
                by_inspection[inspection.id] = VisitScans.of(inspection)
            by_inspection[inspection.id].rows.append(row)
            continue
        if not days or _taken_at(row) - _taken_at(days[-1].rows[-1]) > LONGEST_BREAK:
            date = _taken_at(row).date()
            visit = Visit(inspection=None, date=date, label=f"the scans of {date}")
            days.append(VisitScans(visit, _taken_at(row).timestamp()))
        days[-1].rows.append(row)
    return sorted([*by_inspection.values(), *days], key=lambda each: each.order)


def to_compare_with(visits: list[Visit]) -> list[int]:
    """The numbers of those before the last, in the order in which they count.

    An inspection is against the last inspection, and a trial shot on its own day must not hide a year's growth.
    """
    now, earlier = visits[-1], list(reversed(range(len(visits) - 1)))
    if not now.inspection:
        return earlier
    return sorted(earlier, key=lambda number: (not visits[number].inspection, _is_trial(visits[number], now)))


def _is_trial(visit: Visit, inspection: Visit) -> bool:
    return not visit.inspection and visit.date == inspection.date


def _taken_at(row: Row) -> dt.datetime:
    """A time with no zone is taken for the rig's."""
    return (row.summary.taken_at or row.summary.started_at).astimezone()
