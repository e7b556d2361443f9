"""The routines, and the path through them that takes a new rig to a checked one."""

from collections.abc import Callable
from dataclasses import dataclass

from rig.calibrate.routines.card import LayCard
from rig.calibrate.routines.daily import ChooseStandard
from rig.calibrate.routines.focus import PrepareToFocus
from rig.calibrate.routines.lens import DescribeLensBoard
from rig.calibrate.routines.light import LaySheet
from rig.calibrate.routines.scale import DescribeScaleBoard
from rig.calibrate.routines.standing import PARTS
from rig.calibrate.routines.wiring import StandOnConcrete
from rig.calibrate.steps import Step
from rig.core.calibration import Calibration
from rig.core.errors import InputError, NotFoundError

SETUP = "setup"
PATH = "wiring", "focus", "lens", "scale", "light", "card"


@dataclass(frozen=True)
class Routine:
    title: str
    first_step: Callable[[], Step]
    rests_on: tuple[str, ...] = ()


ROUTINES = {
    "wiring": Routine("Wiring", StandOnConcrete),
    "focus": Routine("Focus", PrepareToFocus),
    "lens": Routine("Lens", DescribeLensBoard),
    "scale": Routine("Scale", DescribeScaleBoard, ("lens",)),
    "light": Routine("Light", LaySheet, ("lens", "scale")),
    "card": Routine("Card check", LayCard, PARTS),
    "daily": Routine("Daily check", ChooseStandard, PARTS),
}
STEPS = {kind.__name__: kind for kind in Step.__subclasses__()}


def stages_of(name: str, calibration: Calibration) -> tuple[str, ...]:
    """The routines to go through. A setup that was left half done goes on with what is missing."""
    if name == SETUP:
        first = next((part for part in PARTS if part in calibration.missing), None)
        if first is None and calibration.card_check_due:
            return ("card",)
        return PATH if first in (None, "lens") else PATH[PATH.index(first) :]
    if name not in ROUTINES:
        raise NotFoundError(f"There is no routine '{name}'. Give one of {', '.join([SETUP, *ROUTINES])}.")
    if missing := [part for part in ROUTINES[name].rests_on if part in calibration.missing]:
        raise InputError(f"This rests on the {missing[0]}, which is not calibrated. Calibrate that first.")
    return (name,)
