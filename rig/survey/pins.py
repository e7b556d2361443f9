"""From a sheet to a drawing. One pinned scan places all that overlap it, at any visit."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from rig.core.arrays import Points
from rig.core.observations import Point
from rig.core.places import Drawing, Pin
from rig.survey.frames import Frame
from rig.survey.layout import Layout
from rig.survey.matching import Pose
from rig.survey.views import Line, OnDrawing


@dataclass(frozen=True)
class Pins:
    layout: Layout
    drawings: dict[str, Drawing]
    pinned: list[Frame]

    @classmethod
    def of(cls, layout: Layout, drawings: tuple[Drawing, ...]) -> "Pins":
        by_id = {drawing.id: drawing for drawing in drawings}
        return cls(
            layout, by_id, [each for each in layout.visit_of if each.scan.pin and each.scan.pin.drawing in by_id]
        )

    def of_frame(self, frame: Frame) -> Pin | None:
        if not (anchor := self._anchor(frame)) or anchor is frame:
            return anchor.scan.pin if anchor else None
        pose = self.layout.poses[frame]
        if not (placed := self.of_lines(frame, [self.layout.place(frame, frame.middle_px)])) or not anchor.scan.pin:
            return None
        turn_deg = anchor.scan.pin.turn_deg + math.degrees(cmath.phase(pose.turn / self.layout.poses[anchor].turn))
        return Pin(drawing=placed.drawing, x=placed.at[0], y=placed.at[1], turn_deg=round(turn_deg % 360, 1))

    def of_lines(self, frame: Frame, lines_mm: list[Points]) -> OnDrawing | None:
        """The lines are on that frame's sheet."""
        if not (anchor := self._anchor(frame)) or not (pin := anchor.scan.pin):
            return None
        drawing = self.drawings[pin.drawing]
        if not (drawing.width_mm and lines_mm and anchor in self.layout.poses):
            return OnDrawing(drawing=drawing.id, at=(pin.x, pin.y))
        size_mm = drawing.width_mm * np.array([1, drawing.height_px / drawing.width_px])
        turn = cmath.rect(1, math.radians(pin.turn_deg))
        onto = Pose(turn, complex(*(pin.x, pin.y) * size_mm) - turn * complex(*anchor.flat(anchor.middle_px)[0]))
        lines = [self.layout.poses[anchor].inverse().then(onto).of(line) / size_mm for line in lines_mm]
        at: Point = _rounded(lines[0][[len(lines[0]) // 2]].clip(0, 1))[0]
        return OnDrawing(drawing=drawing.id, at=at, lines=tuple(map(_rounded, lines)))

    def _anchor(self, frame: Frame) -> Frame | None:
        """The nearest pinned frame on its sheet."""
        if frame in self.pinned:
            return frame
        sheet_of, place = self.layout.sheet_of, self.layout.place
        beside = [each for each in self.pinned if frame in sheet_of and sheet_of.get(each) is sheet_of[frame]]
        return min(
            beside,
            key=lambda each: math.dist(*place(each, each.middle_px), *place(frame, frame.middle_px)),
            default=None,
        )


def _rounded(points: Points) -> Line:
    return tuple(map(tuple, points.round(5).tolist()))
