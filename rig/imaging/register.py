"""Aligning the single-arm frames with A: the rig is held by hand for five seconds."""

from dataclasses import replace

import cv2
import numpy as np

from rig.core.arrays import U8, U16, Floats
from rig.core.stack import Stack

PATCH_PX = 160
STILL_PX = 0.75
"""Shading moves with the lamp and mimics a shift of up to this. Less is left alone."""


def register(stack: Stack) -> Stack:
    """Changes the planes in place. What a moved frame did not see is filled from A."""
    side = min(PATCH_PX, stack.width_px, stack.height_px)
    if stack.is_photo or side < 64:
        return stack
    lefts, tops = (
        np.unique(np.linspace(0, size - side, 7)[1::2].astype(int)) for size in (stack.width_px, stack.height_px)
    )
    corners = np.array([(left, top) for top in tops for left in lefts])
    reference = [_texture(stack.planes[4], corner, side) for corner in corners]
    size = stack.width_px, stack.height_px
    moves: dict[int, Floats] = {}
    for index, plane in enumerate(stack.planes[:4]):
        move = _movement(reference, [_texture(plane, corner, side) for corner in corners], corners + side / 2)
        if move is not None:
            moves[index], moved = move, plane.copy()
            cv2.multiply(stack.planes[4], moved[::16, ::16].mean() / stack.planes[4, ::16, ::16].mean(), plane)
            cv2.warpAffine(moved, move, size, plane, cv2.INTER_LINEAR, cv2.BORDER_TRANSPARENT)

    def colour(index: int) -> U8:
        frame = stack.colour(index)
        return cv2.warpAffine(frame, moves[index], size) if index in moves else frame

    return replace(stack, colour=colour)


def _texture(plane: U16, corner: Floats, side: int) -> Floats:
    left, top = corner
    patch = np.sqrt(plane[top : top + side, left : left + side].astype(np.float32))
    return (patch - cv2.blur(patch, (15, 15))) * cv2.createHanningWindow((side, side), cv2.CV_32F)


def _movement(reference: list[Floats], patches: list[Floats], centres: Floats) -> Floats | None:
    """The shift and turn that bring the patches back onto the reference, if they agree on one."""
    shifts = np.array([cv2.phaseCorrelate(patch, fixed)[0] for patch, fixed in zip(patches, reference, strict=True)])
    if np.median(np.hypot(*shifts.T)) < STILL_PX:
        return None
    if len(centres) < 3:
        return np.asarray(np.c_[np.eye(2), shifts.mean(axis=0)])
    move, agreed = cv2.estimateAffinePartial2D(centres, centres + shifts, ransacReprojThreshold=1)
    return np.asarray(move) if move is not None and agreed.mean() > 0.5 else None
