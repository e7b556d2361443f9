"""A survey as REST gives it, and as the page and every export show it. They decide nothing more."""

import datetime as dt
from enum import StrEnum
from typing import Self

from rig.core.documents import Data
from rig.core.findings import Action, Grade, Grading, Sizes, Verdict
from rig.core.inspections import Issue, Particulars, Revising, SeenByEye
from rig.core.observations import Point
from rig.core.places import Drawing, Measures, Pin, name_key

Line = tuple[Point, ...]


class State(StrEnum):
    FIRST_SEEN = "first seen"
    """No earlier visit looked at its place."""
    NEW = "new"
    GROWN = "grown"
    UNCHANGED = "unchanged"
    SEEN_AGAIN = "seen again"
    """It was there before, but one of the pictures has no scale."""
    NOT_FOUND = "not found"
    NOT_LOOKED_AT = "not looked at"


class Visit(Data):
    """An inspection, or else the scans of one day that belong to none."""

    inspection: str | None
    date: dt.date
    label: str
    """Such as "the inspection of 2026-05-04"."""


class InScan(Data):
    scan: str
    entry: str
    """The id of the entry in that scan."""


class Past(Sizes):
    visit: Visit
    grade: str | None
    shown_best: InScan


class Stretch(Data):
    scan: str
    points: Line
    """In that scan's pixels: along a crack, or round the new part of an area."""


class Grew(Data):
    widened_mm: float | None = None
    lengthened_mm: float | None = None
    enlarged_mm2: float | None = None
    deepened_mm: float | None = None
    corroded_percent: float | None = None
    """How much more of its section a bar has lost."""
    where: tuple[Stretch, ...] = ()


class Override(Data):
    what: str
    """Its name in a review, such as `width_mm` or `grade`."""
    value: float | str
    rigs_value: float | str | None
    by: str | None
    at: dt.datetime | None
    why: str


class OnDrawing(Data):
    """In shares of the drawing's width and height."""

    drawing: str
    at: Point
    lines: tuple[Line, ...] = ()
    """Only if the drawing has a scale."""


class Defect(Sizes):
    name: str
    """Such as D12. It is the structure's, and is never given to another defect."""
    formerly: tuple[str, ...] = ()
    """The names of defects that have turned out to be part of this one, or have grown into it."""
    kind: str
    code: str | None
    """AASHTO's number for the kind."""
    element: str | None
    element_id: str | None
    spots: tuple[str, ...]
    state: State
    since: Visit | None
    """The visit that its state is against."""
    growth: Grew | None = None
    grade: Grade | None
    severity: int | None
    """As CS 450 has it: a person's, or else the rig's suggestion."""
    section_loss_percent: float | None
    action: str
    """A person's, or else the rig's suggestion."""
    added: bool
    """By a person."""
    runs_on: bool
    """Beyond the frames."""
    overrides: tuple[Override, ...]
    notes: tuple[str, ...]
    """People's, each with its author."""
    remarks: tuple[str, ...]
    """The rig's."""
    shown_best: InScan
    sightings: tuple[InScan, ...]
    history: tuple[Past, ...]
    """At each earlier visit that saw it, oldest first."""
    sheet: int | None
    """Its place among its element's `sheets`. None without a scale."""
    lines_mm: tuple[Line, ...]
    """On that sheet, the longest first. A lone point is a place with no shape."""
    closed: bool
    on_drawing: OnDrawing | None


class SheetView(Data):
    """Frames that overlap one another, in millimetres."""

    frames: dict[str, Line]
    """The corners of each, by its scan's id."""


class ScanLine(Data):
    id: str
    spot: str | None
    taken_at: dt.datetime
    verdict: Verdict | None
    is_photo: bool
    simulated: bool
    pin: Pin | None
    """Its own, or where it lies beside a scan that has one."""
    retaken_as: str | None
    """The later scan that shows what this one could not."""
    open: tuple[str, ...]
    """The ids of its entries that still need a person's review."""
    specks: int


class Amount(Data):
    """In the element's unit."""

    by_grade: dict[str, float]
    """For each of the standard's grades, such as "CS2 fair"."""
    ungraded: float


class CodeAmount(Amount):
    code: str | None
    kind: str
    severity: int | None
    extent: str | None
    """CS 450's letter, from the share of the whole element that it is known to affect."""


class Band(Data):
    from_mm: float
    to_mm: float | None
    length_m: float


class Quantities(Amount):
    """`by_grade`, `ungraded` and `not_inspected` add up to the total. Of defects that overlap, the worst counts."""

    element: str | None
    element_id: str | None
    number: str | None
    unit: str
    total: float | None
    scanned_m2: float
    share_inspected: float | None
    not_inspected: float | None
    seen_by_eye: SeenByEye | None
    defects: tuple[CodeAmount, ...]
    """The same defective quantity, by code."""
    cracks: tuple[Band, ...]
    """Each crack's whole length, in the band of its widest place."""
    unmeasured_crack_m: float
    spall_m2: float
    remarks: tuple[str, ...]


class ElementSurvey(Data):
    id: str | None
    name: str | None
    grading: Grading
    standard: str | None
    """Its table's name."""
    measures: Measures
    drawings: tuple[Drawing, ...]
    grade: Grade | None
    actions: tuple[Action, ...]
    scans: tuple[ScanLine, ...]
    sheets: tuple[SheetView, ...]
    cautions: tuple[str, ...]


class Survey(Data):
    structure: str | None
    elements: tuple[ElementSurvey, ...]
    defects: tuple[Defect, ...]
    """Each physical defect once, the most urgent first."""
    absent: tuple[Defect, ...]
    """Those of earlier visits that were not found, or not looked at, as they last were."""
    quantities: tuple[Quantities, ...]
    gaps: dict[str, str]
    """By a scan's id: what its damage, or its want of a result, costs here."""

    def of_element(self, name: str) -> Self:
        key = name_key(name)
        parts = {
            part: tuple(each for each in getattr(self, part) if name_key(each.element) == key)
            for part in ("defects", "absent", "quantities")
        }
        elements = tuple(each for each in self.elements if name_key(each.name) == key)
        return self.model_copy(update=parts | {"elements": elements})


class InspectionLine(Particulars):
    id: str
    structure_id: str
    structure: str | None
    date: dt.date
    status: str
    """`open` while scans join it by themselves; `closed`; `issued`; or `revising`."""
    revision: int
    """The one that was issued, or that is being prepared."""
    scan_count: int
    logo: str | None
    issues: tuple[Issue, ...]
    revising: Revising | None


class Signature(Data):
    by: str
    at: dt.datetime
    reason: str | None


class InspectionView(Survey, InspectionLine):
    issued: Signature | None = None
