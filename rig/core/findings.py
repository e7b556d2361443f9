"""What an analysis found, and what was made of it. Points are (x, y) in the upright, undistorted image.

What was not measured is None, never 0: without a scale, that is every value in millimetres.
"""

from enum import StrEnum
from typing import Literal

from pydantic import Field

from rig.core import observations
from rig.core.documents import Data
from rig.core.observations import BlindSpot, Flag, MeasuredCrack, MeasuredSign, MeasuredSpall, Point, SignKind
from rig.core.scale import Scale

ElementType = Literal["reinforced", "prestressed"]


class Verdict(StrEnum):
    SOUND = "sound"
    DEFECTS = "defects"
    REVIEW = "review"
    UNUSABLE = "unusable"


class Standing(StrEnum):
    """What a thing is taken for, once people have had their say."""

    DEFECT = "defect"
    OPEN = "open"
    LOOK_ALIKE = "look-alike"
    REJECTED = "rejected"


class Action(StrEnum):
    ASSESS = "Have an engineer assess the defects."
    CARRY_OUT = "Carry out the actions that have been decided."
    REVIEW = "Review what is open."
    RETAKE = "Retake what could not be judged."
    LOOK_CLOSER = "Check for what the picture could not show."
    MONITOR = "Monitor at the next visit."


class Grading(Data):
    """How to grade. Nothing is graded until `element` is known, and `exposure` if the standard goes by it."""

    standard: str = Field("aashto", max_length=100)
    element: ElementType | None = None
    exposure: str | None = Field(None, max_length=100)


class Grade(Data):
    standard: str
    name: str
    rank: int
    """0 for the table's best grade, and up from there."""
    reason: str | None = None
    """The limit or the person that set it."""
    is_lower_bound: bool = False
    """The true grade is this or worse, and `cautions` say why."""
    cautions: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return f"{self.name} or worse" if self.is_lower_bound else self.name


class Judged(Data):
    id: str = ""
    """Unique within the scan. It outlives reviews and a new analysis."""
    standing: Standing | None = None
    review: Literal["confirm", "reject", "add"] | None = None
    grade: Grade | None = None

    @property
    def counts(self) -> bool:
        return self.standing is Standing.DEFECT


class Crack(MeasuredCrack, Judged):
    spacing_mm: float | None = None
    """Of the pattern that it is part of. Null unless it is part of one."""


class Spall(MeasuredSpall, Judged):
    pass


class Sign(MeasuredSign, Judged):
    pass


class LookAlike(observations.LookAlike, Judged):
    pass


class Unexplained(observations.Unexplained, Judged):
    pass


Thing = Crack | Spall | Sign | LookAlike | Unexplained


class Things(Data):
    """With the rig's own measurements, whatever people have said."""

    cracks: tuple[Crack, ...] = ()
    spalls: tuple[Spall, ...] = ()
    signs: tuple[Sign, ...] = ()
    look_alikes: tuple[LookAlike, ...] = ()
    unexplained: tuple[Unexplained, ...] = ()

    def things(self) -> list[Thing]:
        return [*self.cracks, *self.spalls, *self.signs, *self.look_alikes, *self.unexplained]


class Split(Data):
    """A new analysis found a piece of a reviewed line as a line of its own. The reviews until then hold for both."""

    piece: str
    source: str
    reviews_before: int


class Identified(Things):
    """Observations in which each thing has its id."""

    width_px: int | None = None
    height_px: int | None = None
    mm_per_px: float | None = None
    """In the middle of a slanted picture. Each size is measured at the scale of its own place."""
    scale: Scale | None = None
    fault: str | None = None
    """Why nothing in the frame can be measured, and what to do."""
    coverage: float | None = None
    """The share of the frame that could be judged. Null if the analysis did not record it."""
    under_card: float = 0
    """The share that our printed card hides. It is a blind spot, but no reason to take the picture again."""
    detection_limit_px: float | None = None
    detection_limit_mm: float | None = None
    """The finest crack that it would have shown there."""
    blind_spots: tuple[BlindSpot, ...] = ()
    notes: tuple[str, ...] = ()
    """How the rig stood, and why millimetres are withheld if they are."""
    signs_sought: tuple[SignKind, ...] = ()
    """The kinds that were looked for. A grey picture shows no rust."""
    flags: tuple[Flag, ...] = ()
    not_found_again: Things = Things()
    """What people reviewed in an earlier analysis, and this one did not find. Their word on it stands."""
    splits: tuple[Split, ...] = ()
    """Of this analysis and the earlier ones, oldest first."""
    simulated: bool = False
    models: dict[str, str] = Field(default_factory=dict)
    """The SHA-256 of each model that was used."""
    software: str | None = None


class Sizes(Data):
    """Of a defect, in one frame or in all that show it."""

    length_mm: float | None = None
    width_mm: float | None = None
    width_uncertainty_mm: float | None = None
    max_width_mm: float | None = None
    max_width_uncertainty_mm: float | None = None
    width_is_lower_bound: bool = False
    step_mm: float | None = None
    spacing_mm: float | None = None
    area_mm2: float | None = None
    across_mm: float | None = None
    depth_mm: float | None = None
    depth_uncertainty_mm: float | None = None
    depth_is_lower_bound: bool = False
    volume_mm3: float | None = None


class Entry(Sizes, Judged):
    """One row of a list or a report, with the values that stand: a person's where there are any, else the rig's."""

    kind: str
    members: tuple[str, ...]
    """The ids that it stands for: its own, then a crack's branches and pieces."""
    lines: tuple[tuple[Point, ...], ...]
    """One for each member."""
    closed: bool = False
    """Whether the lines are outlines."""
    length_px: float | None = None
    width_px: float | None = None
    step_uncertainty_mm: float | None = None
    direction_deg: float | None = None
    area_px: float | None = None
    leaves_frame: bool = False
    section_loss_percent: float | None = None
    severity: int | None = None
    action: str | None = None
    """These three are a person's."""
    remarks: tuple[str, ...] = ()
    """Why it stands as it does, or has no grade."""
    set_by: dict[str, str] = Field(default_factory=dict)
    """Who gave each measurement or grade that is a person's, by its name in a review."""
    by: str | None = None
    """Who reviewed it last."""
    note: str = ""


class Outcome(Things):
    """All that is decided about a frame. Whatever shows it decides nothing more."""

    verdict: Verdict | None = None
    """The rig's own, whatever people have said."""
    reason: str | None = None
    """What keeps that verdict from being the whole truth, and what to do."""
    reviewed_verdict: Verdict | None = None
    """The verdict once the reviews are counted. Null while there are none."""
    standing_verdict: Verdict | None = None
    """The one to show: the reviewed verdict, or else the rig's own."""
    standing_reason: str | None = None
    entries: tuple[Entry, ...] = ()
    widest: str | None = None
    """The id of the entry that is the widest crack."""
    deepest: str | None = None
    """The id of the entry that is the deepest spall."""
    grade: Grade | None = None
    """The worst of the defects' grades."""
    no_grade_reason: str | None = None
    actions: tuple[Action, ...] = ()

    def entry(self, entry_id: str | None) -> Entry | None:
        return next((entry for entry in self.entries if entry.id == entry_id), None)

    @property
    def real_cracks(self) -> list[Crack]:
        return [crack for crack in self.cracks if crack.counts]

    @property
    def real_spalls(self) -> list[Spall]:
        return [spall for spall in self.spalls if spall.counts]


class Findings(Outcome, Identified):
    pass
