"""What documents are made from. Those that are made from one `Material` share what is slow to read."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from io import BytesIO

from rig.core.errors import DamagedError, NotFoundError
from rig.core.findings import Entry
from rig.core.scan import Scan, number_of
from rig.export.cache import Cache
from rig.inspection.records import Records
from rig.store.attachments import Attachments
from rig.survey.views import Defect, ElementSurvey, InspectionView, ScanLine, Survey

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""
CROP_PX = 700
"""About 200 to the inch as it is printed, and 500 of them make a report that can still be sent."""


@dataclass(frozen=True)
class Material:
    survey: Survey
    records: Records
    cache: Cache
    attachments: Attachments
    made_at: datetime
    _crops: dict[tuple[str, Box], bytes | None] = field(default_factory=dict, init=False)

    @property
    def inspection(self) -> InspectionView | None:
        return self.survey if isinstance(self.survey, InspectionView) else None

    @cached_property
    def lines(self) -> dict[str, tuple[ElementSurvey, ScanLine]]:
        return {line.id: (element, line) for element in self.survey.elements for line in element.scans}

    @cached_property
    def scans(self) -> dict[str, Scan]:
        """Without any whose record has been lost since the survey was made."""
        scans = {}
        for scan_id in self.lines:
            with suppress(DamagedError, NotFoundError):
                scans[scan_id] = self.records.get(scan_id)
        return scans

    @cached_property
    def short(self) -> dict[str, str]:
        """What a reader calls each scan: its number, unless another rig's scan here has the same."""
        counts = Counter(map(number_of, self.lines))
        return {each: each if counts[number_of(each)] > 1 else str(number_of(each)) for each in self.lines}

    @property
    def is_simulated(self) -> bool:
        return any(line.simulated for _, line in self.lines.values())

    def entries(self, defect: Defect, scan_id: str | None = None) -> list[Entry]:
        """Those that show it: in one scan, or in all."""
        seen = [each for each in defect.sightings if each.scan in self.scans and scan_id in (None, each.scan)]
        return [entry for each in seen if (entry := self.scans[each.scan].entry(each.entry))]

    def crop(self, scan: Scan, box_px: Box) -> bytes | None:
        """Part of the frame as a JPEG. None if the scan is damaged."""
        if (scan.id, box_px) not in self._crops:
            self._crops[scan.id, box_px] = None
            with suppress(DamagedError, NotFoundError):
                whole = self.cache.clean(scan)
                zoom = whole.width / (scan.width_px or whole.width)
                left, top, right, bottom = (side * zoom for side in box_px)
                part = whole.crop((left, top, max(right, left + 2), max(bottom, top + 2)))
                part.reduce(max(1, round(max(part.size) / CROP_PX))).save(jpeg := BytesIO(), "JPEG", quality=80)
                self._crops[scan.id, box_px] = jpeg.getvalue()
        return self._crops[scan.id, box_px]

    def gaps(self) -> dict[str, str]:
        """Ask last: reading records and pictures may bring more damage to light."""
        damaged = [each for each in self.lines if each not in self.scans or each in self.records.scans.damaged]
        cost = "Its measurements stand, but its pictures may be missing."
        return {each: f"Scan {each} is damaged. {cost}" for each in damaged} | self.survey.gaps
