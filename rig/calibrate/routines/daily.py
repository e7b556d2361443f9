"""The daily check: one known size, read as a scan would read it."""

from typing import Literal

from pydantic import Field

from rig.analysis.gauge import Gauge
from rig.calibrate.board import Board
from rig.calibrate.card_check import Size
from rig.calibrate.live_rig import LiveRig
from rig.calibrate.routines.checkerboard import corners_seen, distance_to_mm, lay_flat
from rig.calibrate.routines.standing import with_daily_check
from rig.calibrate.steps import Confirm, Meanwhile, Request, Save, Step
from rig.core.calibration import DailyCheck
from rig.core.documents import Data
from rig.core.errors import InputError
from rig.core.targets import CardLine

FINEST_LINE_MM = 0.3
"""About three pixels. A finer line is read by its darkness, which says little about the scale."""


class Standard(Data):
    against: Literal["card", "board"] = Field("card", title="A line on a crack card, or the checkerboard")
    stated_mm: float = Field(1.0, ge=FINEST_LINE_MM, title="The line's width, or the side of a square, in mm")


class ChooseStandard(Step):
    def request(self, rig: LiveRig) -> Request:
        return Request("Check the rig against something of known size.", Standard)

    def after(self, rig: LiveRig, answer: Standard) -> Step:
        return ReadLine(standard=answer) if answer.against == "card" else ReadSquare(standard=answer)


class ReadLine(Step):
    standard: Standard

    def request(self, rig: LiveRig) -> Request:
        return Request(
            "Lay the card flat, with that line through the middle of the picture, and stand the rig over it.",
            target=CardLine(self.standard.stated_mm),
        )

    def after(self, rig: LiveRig, answer: Confirm) -> Step | Meanwhile:
        stack = rig.scan()
        read_mm = Gauge(stack).read(stack.viewpoint.centre_px).width_mm
        if read_mm is None:
            raise InputError("No line could be measured in the middle of the picture. Move the card.")
        return _record(rig, self.standard, Size.of_line(self.standard.stated_mm, read_mm))


class ReadSquare(Step):
    standard: Standard

    def request(self, rig: LiveRig) -> Request:
        return lay_flat(Board(square_mm=self.standard.stated_mm), "middle")

    def after(self, rig: LiveRig, answer: Confirm) -> Step | Meanwhile:
        stated_mm, calibration = self.standard.stated_mm, rig.calibration
        board = Board(square_mm=stated_mm)
        read_mm = stated_mm * calibration.distance_mm / distance_to_mm(rig, board, corners_seen(rig.look(), board))
        return _record(rig, self.standard, Size.of_span(stated_mm, read_mm, calibration.scale_uncertainty))


def _record(rig: LiveRig, standard: Standard, size: Size) -> Save | Meanwhile:
    check = DailyCheck(at=rig.now(), **dict(standard), read_mm=size.read_mm, passed=size.passed)
    calibration = with_daily_check(rig.calibration, check)
    if not size.passed:
        words = f"The rig reads wrong, so scans now give no millimetres. {calibration.doubt()}"
    elif doubt := calibration.doubt():
        words = f"This size reads true, but scans still give no millimetres. {doubt}"
    else:
        words = "The rig reads true. Record it?"
    save = Save(
        question=words,
        figures={
            "True size": f"{size.true_mm:g} mm",
            "The rig reads": f"{size.read_mm:.3f} mm",
            "Allowed error": f"{size.allowed_mm:.3f} mm",
        },
        calibration=calibration,
        failed=calibration.doubt() is not None,
    )
    return save if size.passed else Meanwhile(calibration, save)
