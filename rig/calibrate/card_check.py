"""The crack card's lines and markers, as the rig reads them, beside their true sizes."""

from datetime import datetime

import numpy as np
from scipy.spatial.distance import cdist

from rig.analysis.card import SeenCard, find_cards
from rig.analysis.gauge import Gauge
from rig.calibrate.lens import places_unseen
from rig.core import polylines
from rig.core.arrays import Points
from rig.core.calibration import DailyCheck
from rig.core.card import PrintedLine
from rig.core.documents import Data
from rig.core.errors import InputError
from rig.core.observations import Point
from rig.core.stack import Stack
from rig.imaging import srgb

LINE_ALLOWED_MM, LINE_ALLOWED_SHARE = 0.03, 0.05
"""A line may read off by the greater of these: the rig's own error on a fine line, and a card's on a wide one."""
SPAN_ALLOWED_SHARE = 0.01
"""A print's size is checked with a rule, and so known no better."""
FINEST_LINE_PX = 2.5
"""A finer line is read by its darkness, and ink is not as dark as a crack."""


class Size(Data):
    true_mm: float
    read_mm: float
    allowed_mm: float

    @classmethod
    def of_line(cls, true_mm: float, read_mm: float) -> "Size":
        return cls(true_mm=true_mm, read_mm=read_mm, allowed_mm=max(LINE_ALLOWED_MM, LINE_ALLOWED_SHARE * true_mm))

    @classmethod
    def of_span(cls, true_mm: float, read_mm: float, scale_uncertainty: float) -> "Size":
        return cls(true_mm=true_mm, read_mm=read_mm, allowed_mm=true_mm * max(SPAN_ALLOWED_SHARE, scale_uncertainty))

    @property
    def error_mm(self) -> float:
        return self.read_mm - self.true_mm

    @property
    def passed(self) -> bool:
        return abs(self.error_mm) <= self.allowed_mm


class CardReading(Data):
    """Of the card at one place in the picture."""

    place: str
    lines: tuple[Size, ...]
    lines_px: tuple[tuple[Point, Point], ...]
    """The ends of each."""
    span: Size
    """Between the markers that lie farthest apart. It shows a wrong scale that the lines are too narrow to show."""

    @property
    def worst_line(self) -> Size:
        return max(self.lines, key=lambda line: abs(line.error_mm))

    @property
    def passed(self) -> bool:
        return all(size.passed for size in (*self.lines, self.span))


class CardCheck(Data):
    at: datetime
    by: str
    readings: tuple[CardReading, ...]

    @property
    def passed(self) -> bool:
        return all(reading.passed for reading in self.readings)

    def as_daily_check(self) -> DailyCheck:
        """By the size that came nearest to failing, or failed by most."""
        sizes = [size for reading in self.readings for size in (*reading.lines, reading.span)]
        worst = max(sizes, key=lambda size: abs(size.error_mm) / size.allowed_mm)
        return DailyCheck(
            at=self.at, against="card", stated_mm=worst.true_mm, read_mm=worst.read_mm, passed=self.passed
        )


def read_card(stack: Stack, place: str) -> CardReading:
    """Every line that is wholly in the picture, by the same gauge that measures cracks."""
    if not (cards := find_cards(srgb.to_srgb(stack.planes[-1]))):
        raise InputError("No card was seen. Use the rig's own card, and keep three of its black squares in view.")
    seen, size_px = cards[0], (stack.width_px, stack.height_px)
    ends_px = {line: _ends_px(seen, line) for line in seen.card.lines}
    whole = {line: ends for line, ends in ends_px.items() if polylines.within(ends, *size_px, polylines.EDGE_PX).all()}
    if place in places_unseen([polylines.resample(ends) for ends in whole.values()], *size_px):
        raise InputError(f"None of the card's lines lies whole at the {place} of the picture. Move the card there.")
    finest_mm = FINEST_LINE_PX * stack.viewpoint.mm_per_px
    if not (lines := [line for line in whole if line.width_mm >= finest_mm]):
        raise InputError(f"This rig cannot be checked on lines under {finest_mm:.1f} mm. Bring a wider one into view.")
    gauge = Gauge(stack)
    return CardReading(
        place=place,
        lines=tuple(Size.of_line(line.width_mm, _width_mm(gauge, line, whole[line])) for line in lines),
        lines_px=tuple(polylines.as_points(whole[line]) for line in lines),
        span=_span(stack, seen),
    )


def _ends_px(seen: SeenCard, line: PrintedLine) -> Points:
    half_mm = np.array([0, line.length_mm / 2])
    return seen.to_px(np.array([line.middle_mm - half_mm, line.middle_mm + half_mm]))


def _width_mm(gauge: Gauge, line: PrintedLine, ends_px: Points) -> float:
    """A line that cannot be read is never left out, since the check would then pass on the easy ones."""
    if not (crack := gauge.along(ends_px)) or crack.width_mm is None:
        raise InputError(
            f"The {line.width_mm:g} mm line could not be measured. Flatten the card, and hold still. "
            "If that does not help, cancel, and check the focus."
        )
    return crack.width_mm


def _span(stack: Stack, seen: SeenCard) -> Size:
    """Between markers' middles, which blur and the spread of ink do not move."""
    middles_mm, middles_px = (corners.reshape(-1, 4, 2).mean(axis=1) for corners in (seen.corners_mm, seen.corners_px))
    spans_mm = cdist(middles_mm, middles_mm)
    farthest = list(np.unravel_index(spans_mm.argmax(), spans_mm.shape))
    view = stack.viewpoint
    read_mm = polylines.length(view.on_surface_px(middles_px[farthest])) * view.mm_per_px
    return Size.of_span(round(spans_mm.max(), 3), round(read_mm, 3), stack.scale_uncertainty)
