"""What a path-traced scene holds, as its `truth.json` says. Points are (x, y) in its frames."""

from pathlib import Path

from pydantic import ConfigDict

from rig.core.documents import Data, read_document
from rig.core.observations import Point


class Described(Data):
    """A renderer may note more than is scored."""

    model_config = ConfigDict(extra="ignore")


class Defect(Described):
    rebar: bool = False
    rust: bool = False
    efflorescence: bool = False

    @property
    def signs(self) -> set[str]:
        shown = {"exposed rebar": self.rebar, "rust": self.rust, "efflorescence": self.efflorescence}
        return {kind for kind, is_shown in shown.items() if is_shown}


class TrueCrack(Defect):
    points: tuple[Point, ...]
    width_mm: float
    max_width_mm: float | None = None
    """Left out if it is as wide all along."""
    length_mm: float | None = None
    step_mm: float | None = None
    exact: bool = True
    """False if it has no one true width, so that only finding it is scored."""

    @property
    def widest_mm(self) -> float:
        return self.max_width_mm or self.width_mm


class TrueSpall(Defect):
    outline: tuple[Point, ...]
    area_mm2: float
    depth_mm: float


class TrueLookAlike(Described):
    kind: str
    points: tuple[Point, ...] = ()
    """Of a line."""


class Truth(Described):
    mm_per_px: float
    cracks: tuple[TrueCrack, ...]
    spalls: tuple[TrueSpall, ...]
    look_alikes: tuple[TrueLookAlike, ...] = ()

    @property
    def has_defects(self) -> bool:
        return bool(self.cracks or self.spalls)

    def half_px(self, width_mm: float) -> float:
        return width_mm / self.mm_per_px / 2


def truth_of(scene: Path) -> Truth:
    return read_document(scene / "truth.json", Truth)
