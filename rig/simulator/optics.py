"""What the lens and an unsteady hand do to the light, before the sensor counts it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from rig.core.arrays import Floats
from rig.core.calibration import Lens
from rig.simulator.view import Window

RUNG = 1.35
"""Blur that varies is blended from even blurs, each this much wider than the last."""
HALO_SIDES_PX = 7, 15, 31
"""Squares of these sides make a halo with a peak and a long skirt."""


@dataclass(frozen=True)
class Focus:
    """As `Simulation` describes them."""

    blur_px: float = 0.55
    corner_px: float = 0.0
    side_px: tuple[float, float] = (0, 0)
    halo: float = 0.0
    fringe_px: float = 0.0

    @property
    def reach_px(self) -> int:
        widest_px = RUNG * (self.blur_px + self.corner_px + sum(map(abs, self.side_px)))
        return math.ceil(3.5 * widest_px + (max(HALO_SIDES_PX) / 2 if self.halo else 0) + self.fringe_px)

    def blur(self, frames: list[Floats], window: Window, lens: Lens) -> list[Floats]:
        frames = self._defocused(frames, window, lens)
        if self.halo:
            frames = [self._with_halo(frame) for frame in frames]
        return [self._fringed(frame, window, lens) for frame in frames] if self.fringe_px else frames

    def _with_halo(self, frame: Floats) -> Floats:
        total = (1 - self.halo) * frame
        for side in HALO_SIDES_PX:
            cv2.scaleAdd(cv2.blur(frame, (side, side)), self.halo / len(HALO_SIDES_PX), total, total)
        return total

    def _fringed(self, frame: Floats, window: Window, lens: Lens) -> Floats:
        """Red is drawn larger than green, and blue smaller, which blurs only along the radius."""
        red, green, blue = cv2.split(frame)
        growth = 2 * self.fringe_px / math.hypot(lens.width_px, lens.height_px)
        centre = np.subtract(lens.centre_px, window[:2])

        def grown(channel: Floats, share: float) -> Floats:
            move = np.c_[(1 + share) * np.eye(2), -share * centre]
            return cv2.warpAffine(channel, move, window[2:], flags=cv2.INTER_CUBIC)

        return cv2.merge([grown(red, growth), green, grown(blue, -growth)])

    def _defocused(self, frames: list[Floats], window: Window, lens: Lens) -> list[Floats]:
        if not (self.corner_px or any(self.side_px)):
            return [cv2.GaussianBlur(frame, (0, 0), self.blur_px) for frame in frames]
        left, top, width, height = window
        x = ((left + np.arange(width) + 0.5) / lens.width_px * 2 - 1).clip(-1, 1)
        y = ((top + np.arange(height)[:, None] + 0.5) / lens.height_px * 2 - 1).clip(-1, 1)
        more_px = self.corner_px * (x**2 + y**2) / 2 + (self.side_px[0] * x).clip(0) + (self.side_px[1] * y).clip(0)
        rungs = (np.log1p(more_px / self.blur_px) / math.log(RUNG)).astype(np.float32)
        blurred = [np.zeros_like(frame) for frame in frames]
        for rung in range(math.floor(rungs.min()), math.ceil(rungs.max()) + 1):
            share = cv2.merge([(1 - abs(rungs - rung)).clip(0)] * 3)
            for frame, total in zip(frames, blurred, strict=True):
                cv2.accumulateProduct(share, cv2.GaussianBlur(frame, (0, 0), self.blur_px * RUNG**rung), total)
        return blurred


@dataclass(frozen=True)
class Shake:
    """Where the picture lay during one frame."""

    shift_px: Floats
    smear_px: Floats

    @property
    def reach_px(self) -> int:
        return math.ceil(float((abs(self.shift_px) + abs(self.smear_px) / 2).max())) + 4

    def apply(self, frame: Floats) -> Floats:
        count, size = 1 + math.ceil(np.hypot(*self.smear_px)), frame.shape[1::-1]
        total = np.zeros_like(frame)
        for moment in (np.arange(count) + 0.5) / count - 0.5:
            move = np.c_[np.eye(2), self.shift_px + moment * self.smear_px]
            total += cv2.warpAffine(frame, move, size, flags=cv2.INTER_CUBIC) / count
        return total.clip(0)


def shakes(random: Generator, tremor_px: float, smear_px: float) -> list[Shake]:
    """For R, D, L, U and A, or none for a steady rig. Truth is where A has it."""
    if not (tremor_px or smear_px):
        return []
    shifts, headings = random.normal(0, tremor_px, (5, 2)), random.uniform(0, np.pi, 5)
    shifts[4] = 0
    smears = smear_px * np.c_[np.cos(headings), np.sin(headings)]
    return [Shake(shift, smear) for shift, smear in zip(shifts, smears, strict=True)]
