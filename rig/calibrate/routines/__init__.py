"""The routines, in the order in which a new rig needs them."""

from collections.abc import Callable
from dataclasses import dataclass

from rig.calibrate.routines.daily import ChooseStandard
from rig.calibrate.routines.focus import PrepareToFocus
from rig.calibrate.routines.lens import DescribeLensBoard
from rig.calibrate.routines.light import LaySheet
from rig.calibrate.routines.scale import DescribeScaleBoard
from rig.calibrate.steps import Step


@dataclass(frozen=True)
class Routine:
    title: str
    first_step: Callable[[], Step]
    rests_on: tuple[str, ...] = ()


ROUTINES = {
    "focus": Routine("Focus", PrepareToFocus),
    "lens": Routine("Lens", DescribeLensBoard),
    "scale": Routine("Scale", DescribeScaleBoard, ("lens",)),
    "light": Routine("Light", LaySheet, ("lens", "scale")),
    "daily": Routine("Daily check", ChooseStandard, ("lens", "scale", "light")),
}
