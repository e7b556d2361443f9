"""The record of a scan, as `scan.json` holds it and REST gives it."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from rig.core.calibration import DailyCheck
from rig.core.documents import Data
from rig.core.findings import Findings, Grade, Grading, Verdict
from rig.core.lights import Light
from rig.core.observations import Point
from rig.core.profile import Sensor

ID_PATTERN = r"^[0-9]{1,15}-[0-9a-f]{1,32}$"
Text = Annotated[str, StringConstraints(max_length=200)]


class Status(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class Place(Data):
    structure: Text | None = None
    element: Text | None = None
    spot: Text | None = None


class ScanRequest(Data):
    place: Place = Place()
    reference: Text | None = None
    """The caller's own name for the scan."""
    grading: Grading = Grading()


class FrameRecord(Data):
    light: Light | None
    """None for a photo, or for a TIFF that holds all five lights."""
    exposure_us: float | None = None
    drive: float | None = None
    """Of each lit arm, from 0 to 1."""
    file: str = Field(pattern=r"^\w+\.\w+$")
    sha256: str
    original_name: str | None = None


class Review(Data):
    """A person's word on a defect. It carries its own points, so it outlives a new analysis."""

    decision: Literal["confirm", "reject", "add"]
    kind: Literal["crack", "spall", "exposed rebar", "rust", "efflorescence", "hollow sound"]
    points: tuple[Point, ...] = Field(min_length=1, max_length=20_000)
    """A crack's centre line, a spall's outline, or the one point where something is."""
    width_mm: float | None = Field(None, gt=0)
    note: str = Field("", max_length=2000)
    at: datetime | None = None


class Scan(Findings, ScanRequest):
    format: Literal[1] = 1
    id: str = Field(pattern=ID_PATTERN)
    rig: str | None = None
    """Which rig took it."""
    started_at: datetime
    clock_trusted: bool = True
    """False if the rig had been given the time by neither a network nor a tablet."""
    idempotency_key: Text | None = None
    status: Status = Status.RUNNING
    error: str | None = None
    imported: bool = False
    is_photo: bool = False
    given_mm_per_px: float | None = None
    """The scale that came with an import."""
    captured: bool = False
    """Whether all of the frames are safe on disk."""
    sensor: Sensor | None = None
    daily_check: DailyCheck | None = None
    """The last one before the scan."""
    frames: tuple[FrameRecord, ...] = ()
    reviews: tuple[Review, ...] = ()
    reviewed_verdict: Verdict | None = None
    """The verdict once the reviews are counted. `verdict` stays the rig's own."""
    earlier: tuple[Findings, ...] = ()
    """What each earlier analysis found, oldest first."""

    @property
    def number(self) -> int:
        """Scans are ordered by this count, since a Pi's clock can run backwards."""
        return int(self.id.partition("-")[0])

    @property
    def standing_reviews(self) -> list[Review]:
        """The last word on each defect."""
        return list({review.points: review for review in self.reviews}.values())

    @property
    def added(self) -> list[Review]:
        """The defects that people added and have not taken back."""
        return [review for review in self.standing_reviews if review.decision == "add"]

    def findings(self) -> Findings:
        return Findings(**{name: getattr(self, name) for name in Findings.model_fields})


class Summary(ScanRequest):
    """A scan as a list shows it."""

    id: str
    started_at: datetime
    status: Status
    simulated: bool
    verdict: Verdict | None
    reviewed_verdict: Verdict | None
    grade: Grade | None
    crack_count: int
    spall_count: int
    max_width_mm: float | None

    @classmethod
    def of(cls, scan: Scan) -> "Summary":
        shared = {name: getattr(scan, name) for name in cls.model_fields.keys() & Scan.model_fields.keys()}
        widest = max((crack.max_width_mm for crack in scan.real_cracks if crack.max_width_mm is not None), default=None)
        return cls(**shared, crack_count=len(scan.real_cracks), spall_count=len(scan.real_spalls), max_width_mm=widest)


class Selection(Place):
    """Which scans to list. Each field that is given must match."""

    reference: Text | None = None
    status: Status | None = None
    verdict: Verdict | None = None
    """The reviewed one, where there is one."""
    search: Text | None = None
    """Found anywhere in the id, place or reference, in any case."""
