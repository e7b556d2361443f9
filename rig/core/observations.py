"""All that was seen in one frame, before anyone judges it. Points are (x, y) in the upright, undistorted image.

What was not measured is None, never 0: without a scale, that is every value in millimetres.
Each uncertainty is a 95% half-interval, the scale's own included.
"""

from typing import Literal, get_args

from pydantic import Field

from rig.core.documents import Data
from rig.core.scale import Scale

Point = tuple[float, float]
LookAlikeKind = Literal["joint", "groove", "wire", "ridge", "edge", "stain", "hole"]
UnexplainedKind = Literal["gap", "step", "hollow", "suspect"]
SignKind = Literal["exposed rebar", "rust", "efflorescence"]
SIGNS: tuple[SignKind, ...] = get_args(SignKind)
REBAR: SignKind = "exposed rebar"


class MeasuredCrack(Data):
    points: tuple[Point, ...]
    length_px: float
    length_mm: float | None
    width_px: float | None
    width_mm: float | None
    """The median along the crack."""
    width_uncertainty_mm: float | None
    max_width_mm: float | None
    """The widest stretch, leaving out bugholes and chips."""
    max_width_uncertainty_mm: float | None = None
    max_width_at: Point | None
    width_is_lower_bound: bool = False
    """The crack may be wider than `max_width_mm` by any amount, as when one of its lips is out of sight."""
    widths_px: tuple[float, ...]
    """At each of the points."""
    step_mm: float | None = None
    """How far one lip stands above the other. A single photo cannot tell."""
    step_uncertainty_mm: float | None = None
    direction_deg: float
    """From end to end: 0 is across the image, 90 is up it."""
    relief: bool | None
    """False for a line that looks flat, such as pencil. A single photo cannot tell."""
    leaves_frame: bool


class MeasuredSpall(Data):
    outline: tuple[Point, ...]
    area_px: float
    area_mm2: float | None
    across_mm: float | None
    depth_mm: float | None
    depth_uncertainty_mm: float | None
    depth_is_lower_bound: bool = False
    """The spall may be deeper by any amount, as when no lamp reaches its floor."""
    volume_mm3: float | None
    leaves_frame: bool


class MeasuredSign(Data):
    """Of what goes on inside the concrete: a bare bar, or what water has carried out."""

    kind: SignKind
    outline: tuple[Point, ...]
    area_px: float
    area_mm2: float | None
    leaves_frame: bool


class LookAlike(Data):
    """Something that could be taken for a defect, and was told from one."""

    kind: LookAlikeKind
    points: tuple[Point, ...]
    """A line's centre, or a hole's outline."""
    width_mm: float | None = None
    """Of a joint or a groove, in case a person takes it for a crack."""
    width_uncertainty_mm: float | None = None
    reason: str


class Unexplained(Data):
    """Something that is there, and could be neither measured as a defect nor told from one."""

    kind: UnexplainedKind
    """A `suspect` is a place in which a model sees a defect."""
    outline: tuple[Point, ...]
    reason: str


class BlindSpot(Data):
    """The parts of the frame that could not be judged, for one cause."""

    reason: str
    """The cause, and what to do about it."""
    share: float
    outlines: tuple[tuple[Point, ...], ...]


class Flag(Data):
    """A tile in which the classifier sees a defect."""

    box: tuple[int, int, int, int]
    """Left, top, width, height."""
    label: str
    probability: float
    confirmed: bool = False
    """Whether something that was traced or measured accounts for it."""

    def as_suspect(self) -> Unexplained:
        left, top, width, height = self.box
        right, bottom = left + width - 1, top + height - 1
        outline = (left, top), (right, top), (right, bottom), (left, bottom)
        reason = "The model suspects a defect that could not be measured."
        return Unexplained(kind="suspect", outline=outline, reason=reason)


class Observations(Data):
    width_px: int
    height_px: int
    mm_per_px: float | None
    """In the middle of a slanted picture. Each size is measured at the scale of its own place."""
    scale: Scale | None = None
    fault: str | None = None
    """Why nothing in the frame can be measured, and what to do."""
    coverage: float
    """The share of the frame that could be judged."""
    under_card: float = 0
    """The share that our printed card hides. It is a blind spot, but no reason to take the picture again."""
    detection_limit_px: float | None = None
    detection_limit_mm: float | None = None
    """The finest crack that it would have shown there."""
    blind_spots: tuple[BlindSpot, ...] = ()
    notes: tuple[str, ...] = ()
    """How the rig stood, and why millimetres are withheld if they are."""
    cracks: tuple[MeasuredCrack, ...] = ()
    spalls: tuple[MeasuredSpall, ...] = ()
    signs: tuple[MeasuredSign, ...] = ()
    signs_sought: tuple[SignKind, ...] = ()
    """The kinds that were looked for. A grey picture shows no rust."""
    look_alikes: tuple[LookAlike, ...] = ()
    unexplained: tuple[Unexplained, ...] = ()
    flags: tuple[Flag, ...] = ()
    simulated: bool = False
    models: dict[str, str] = Field(default_factory=dict)
    """The SHA-256 of each model that was used."""
    software: str | None = None
