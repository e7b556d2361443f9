"""Aligning the single-arm frames with A: the rig is held by hand for five seconds.

Where pits are dark, shading moves with the lamp exactly as a shift would. But A is the sum of the other four, shading
and all, and only the true shifts keep it so.
"""

from dataclasses import replace

import cv2
import numpy as np

from rig.core.arrays import Array, Floats
from rig.core.cores import spread
from rig.core.stack import Stack
from rig.imaging.patches import Patches, sample_patches

PATCH_PX, SMALLEST_PATCH_PX, MOST_PATCHES = 128, 64, 9
WAVENUMBERS = 0.15, 1.3
"""Radians a pixel. Coarser detail fixes a shift poorly, and finer is mostly noise."""
STILL_PX = 0.25
"""A smaller shift widens a line by less than resampling would."""
AGREE_PX = 1.0
"""Between the shift of a patch and the movement of its whole frame."""
LEAST_LIKENESS = 0.2
"""Two unrelated patches reach about half of this correlation at their best shift."""
CLEARLY_BETTER = 0.97
"""Frames are moved only if that leaves less than this share of the difference between A and their sum."""
LARGEST_MIMIC_PX = 2.0
MIMIC_COST = 0.25
"""A pixel of a frame's shift is put down to shading only if that brings the sum nearer to A by this share."""
ROUNDS = 4


def detail_of(stack: Stack) -> Patches:
    """The patches and scales at which frames are compared."""
    return sample_patches(stack.planes, PATCH_PX, MOST_PATCHES).between(*WAVENUMBERS)


def register(stack: Stack, detail: Patches) -> tuple[Stack, Patches]:
    """Changes the planes in place, and gives their detail as it then is. What a moved frame did not see is mirrored."""
    moves, size = _movements(detail), (stack.width_px, stack.height_px)
    if not moves:
        return stack, detail

    def brought_back(frame: Array, index: int) -> Array:
        if index not in moves:
            return frame
        return cv2.warpAffine(frame, moves[index], size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)

    spread(lambda index: np.copyto(stack.planes[index], brought_back(stack.planes[index], index)), moves)
    return replace(stack, colour=lambda index: brought_back(stack.colour(index), index)), detail_of(stack)


def _movements(detail: Patches) -> dict[int, Floats]:
    """For each frame that moved, the 2 x 3 shift and turn that bring it back onto A."""
    matches = _best_matches(detail)
    largest_px = np.median(np.linalg.norm(matches, axis=-1), axis=(1, 2)).max()
    if largest_px < STILL_PX:
        return {}
    mimics = np.zeros((5, 1, 1, 2))
    for _ in range(ROUNDS):
        left, curvature, pull = _off_the_sum(detail.shifted(matches - mimics))
        step = np.linalg.solve(curvature + MIMIC_COST * np.eye(8), pull + MIMIC_COST * mimics[:4].ravel())
        mimics[:4] -= step.reshape(4, 1, 1, 2)
    if largest_px < LARGEST_MIMIC_PX and np.median(left / _off_the_sum(detail)[0]) > CLEARLY_BETTER:
        return {}
    shifts, centres = matches - mimics, detail.centres_px.reshape(-1, 2)
    moves = {arm: _movement(centres, shifts[arm].reshape(-1, 2)) for arm in range(4)}
    return {arm: move for arm, move in moves.items() if move is not None}


def _best_matches(detail: Patches) -> Floats:
    """The shift at which each patch is most like A's, or 0 if it is like it at none."""
    side, spectra = detail.side_px, detail.spectra
    x, y = np.round(detail.waves.T * side / (2 * np.pi)).astype(int)
    powers = (abs(spectra) ** 2).sum(-1)
    shifts = np.zeros((*powers.shape, 2))
    cross = np.zeros((side, side), np.complex64)
    for patch in np.ndindex(powers[:4].shape):
        all_on = (4, *patch[1:])
        cross[y, x] = spectra[all_on] * spectra[patch].conj()
        match = np.fft.fftshift(cv2.idft(cross.view(np.float32).reshape(side, side, 2))[..., 0])
        _, peak, _, (left, top) = cv2.minMaxLoc(match[1:-1, 1:-1])
        if peak > LEAST_LIKENESS * np.sqrt(powers[patch] * powers[all_on]):
            between = _summit(match[top + 1, left : left + 3]), _summit(match[top : top + 3, left + 1])
            shifts[patch] = np.add((left, top), between) + 1 - side // 2
    return shifts


def _summit(three: Floats) -> float:
    """Of the parabola through them, from the middle one."""
    return float((three[2] - three[0]) / max(2 * (2 * three[1] - three[0] - three[2]), 1e-20))


def _off_the_sum(detail: Patches) -> tuple[Floats, Floats, Floats]:
    """For each patch, the power in A that the other four do not add up to, whatever their gains.

    Then the normal equations of the four further shifts that would lessen it most, in shares of it.
    """
    arms = np.moveaxis(detail.spectra[:4], 0, -2)
    slopes = (arms[..., None, :] * (-1j * detail.waves.T)).reshape(*arms.shape[:2], 8, -1)
    terms = np.concatenate([arms, slopes, detail.spectra[4][..., None, :]], axis=-2)
    parts: Array = np.ascontiguousarray(terms, np.complex64).view(np.float32).astype(float)
    products = parts @ parts.swapaxes(-1, -2)
    fitted = np.linalg.pinv(products[..., :4, :4], hermitian=True) @ products[..., :4, 4:]
    rest = products[..., 4:, 4:] - products[..., 4:, :4] @ fitted
    left, gains = np.maximum(rest[..., 8, 8], 1e-12), fitted[..., 8].repeat(2, axis=-1)
    curvature = rest[..., :8, :8] * gains[..., :, None] * gains[..., None, :] / left[..., None, None]
    return left, curvature.mean(axis=(0, 1)), (rest[..., :8, 8] * gains / left[..., None]).mean(axis=(0, 1))


def _movement(centres: Floats, shifts: Floats) -> Floats | None:
    """If the patches agree on one that is worth making."""
    usual = np.median(shifts, axis=0)
    move = np.c_[np.eye(2), usual]
    errors = np.linalg.norm(shifts - usual, axis=1)
    if len(centres) > 3:
        turn, _ = cv2.estimateAffinePartial2D(centres, centres + shifts, ransacReprojThreshold=AGREE_PX / 2)
        if turn is not None:
            turned = np.linalg.norm(centres @ turn[:, :2].T + turn[:, 2] - centres - shifts, axis=1)
            if np.median(turned) < np.median(errors) / 2:
                move, errors = turn, turned
    size_px = np.linalg.norm(centres @ move[:, :2].T + move[:, 2] - centres, axis=1).mean()
    return move if size_px > STILL_PX and np.median(errors) < min(AGREE_PX, size_px) else None
