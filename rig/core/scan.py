"""The record of a scan, as `scan.json` holds it and REST gives it."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import Field

from rig.core.calibration import DailyCheck
from rig.core.documents import Data
from rig.core.findings import Findings, Grade, Verdict
from rig.core.lights import Light
from rig.core.moments import Moment
from rig.core.places import Place, Placed, ScanRequest, Text
from rig.core.profile import Sensor
from rig.core.review import Review
from rig.core.scale import GivenScale, Span
from rig.core.shot import Encoding

ID_PATTERN = r"^[0-9]{1,15}-[0-9a-f]{1,32}$"
MOST_COUNT = 10**12
"""No rig counts so high, so a scan that claims to must not use up the numbers."""


def number_of(scan_id: str) -> int:
    """One rig's scans are ordered by this count, since a Pi's clock can run backwards."""
    return int(scan_id.partition("-")[0])


class Status(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class FrameRecord(Data):
    light: Light | None
    """None for a photo, or for a TIFF that holds all five lights."""
    exposure_us: float | None = None
    drive: float | None = None
    """Of each lit arm, from 0 to 1."""
    file: str = Field(pattern=r"^\w+\.\w+$")
    sha256: str
    original_name: str | None = None


class Scan(Findings, Placed):
    format: Literal[1, 2] = 2
    id: str = Field(pattern=ID_PATTERN)
    rig: str | None = None
    """Which rig took it."""
    started_at: datetime
    taken_at: datetime | None = None
    """When the picture was taken, if that is known. For an import, `started_at` is when it came to the rig.

    It has no zone if the camera told none.
    """
    latitude_deg: float | None = None
    longitude_deg: float | None = None
    altitude_m: float | None = None
    camera: str | None = None
    """These four are from an imported photo's EXIF."""
    clock_trusted: bool = True
    """False if the rig had been given the time by neither a network nor a tablet."""
    idempotency_key: Text | None = None
    request_sha256: str | None = None
    """Of all that was sent with that key."""
    status: Status = Status.RUNNING
    error: str | None = None
    imported: bool = False
    is_photo: bool = False
    given_mm_per_px: float | None = None
    given_span: Span | None = None
    given_distance_mm: float | None = None
    """These three are the ways in which a person gives an import its scale."""
    encoding: Encoding = "srgb"
    captured: bool = False
    """Whether all of the frames are safe on disk."""
    sensor: Sensor | None = None
    calibration_sha256: str | None = None
    daily_check: DailyCheck | None = None
    """The last one before the scan."""
    frames: tuple[FrameRecord, ...] = ()
    reviews: tuple[Review, ...] = ()
    earlier: tuple[Findings, ...] = ()
    """What each earlier analysis found, oldest first."""

    @property
    def number(self) -> int:
        return number_of(self.id)

    @property
    def original_name(self) -> str | None:
        """Of an import's file, or of its last frame."""
        return self.frames[-1].original_name if self.frames else None

    @property
    def given_scale(self) -> GivenScale:
        return GivenScale(mm_per_px=self.given_mm_per_px, span=self.given_span, distance_mm=self.given_distance_mm)

    def findings(self) -> Findings:
        return Findings(**{name: getattr(self, name) for name in Findings.model_fields})


class Summary(ScanRequest):
    """A scan as a list shows it."""

    id: str
    structure_id: str | None
    element_id: str | None
    started_at: datetime
    taken_at: datetime | None
    latitude_deg: float | None
    longitude_deg: float | None
    original_name: str | None
    status: Status
    simulated: bool
    verdict: Verdict | None
    reviewed_verdict: Verdict | None
    standing_verdict: Verdict | None
    grade: Grade | None
    crack_count: int
    spall_count: int
    max_width_mm: float | None
    width_is_lower_bound: bool

    @classmethod
    def of(cls, scan: Scan) -> "Summary":
        shared = {name: getattr(scan, name) for name in cls.model_fields.keys() & Scan.model_fields.keys()}
        kinds = [entry.kind for entry in scan.entries if entry.counts for _ in entry.members]
        widest = scan.entry(scan.widest)
        return cls(
            **shared,
            original_name=scan.original_name,
            crack_count=kinds.count("crack") + kinds.count("speck"),
            spall_count=kinds.count("spall"),
            max_width_mm=widest.max_width_mm if widest else None,
            width_is_lower_bound=widest.width_is_lower_bound if widest else False,
        )


class Selection(Place):
    """Which scans to list. Each field that is given must match; names do in any case and spacing."""

    reference: Text | None = None
    inspection: Text | None = None
    status: Status | None = None
    verdict: Verdict | None = None
    """The standing one."""
    taken_from: Moment | None = Field(None, alias="from")
    taken_to: Moment | None = Field(None, alias="to")
    """Both ends count. A picture that does not say when it was taken goes by when it came to the rig."""
    grade: Text | None = None
    """Its whole name or its first word."""
    min_grade: Text | None = None
    """That grade, or a worse one of the same standard."""
    search: Text | None = None
    """Words from the number, place, reference, file name or notes, in any order. A number matches only as a whole."""
