"""The quality gate: reasons why a scan cannot be judged, each with what to do about it."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from rig.core.arrays import U16, Floats
from rig.core.lights import ARMS, Light
from rig.core.profile import Sensor
from rig.core.stack import Stack
from rig.detect.tiling import starts
from rig.imaging.contrast import shrink
from rig.imaging.raw import Raw
from rig.imaging.srgb import WHITE

CLIPPED = "Much of the picture is clipped to white. Shade the surface or lower the exposure, and capture again."
PATCH_PX = 96


def raw_fault(raw: Raw, dark: Raw, sensor: Sensor) -> str | None:
    """What developing would hide."""
    lit, ambient = (each.mosaic[::16, 1::16].astype(np.float32) - sensor.black_level for each in (raw, dark))
    ambient *= raw.exposure_us / dark.exposure_us
    if raw.light is Light.A and ambient.mean() > max(0.5 * lit.mean(), 4):
        return "Daylight drowns the lamps. Close the shroud against the surface, and capture again."
    return CLIPPED if (lit >= 0.99 * (sensor.white_level - sensor.black_level)).mean() > 0.05 else None


def vetted(stack: Stack) -> Stack:
    """With its first fault, if it has any: one fault often mimics those that are checked after it."""
    return replace(stack, fault=stack.fault or next(_faults(stack), None))


def _faults(stack: Stack) -> Iterator[str]:
    patches = _patches(stack.planes)
    levels = patches.mean(axis=(1, 2, 3))
    if levels.max() < 0.003 * WHITE:
        yield "The picture is black. Take off the lens cap, check the lamps, and capture again."
    if (patches > 0.985 * WHITE).mean(axis=(1, 2, 3)).max() > (0.4 if stack.is_photo else 0.1):
        yield CLIPPED
    if patches.min() == patches.max() and stack.planes.min() == stack.planes.max():
        yield "The picture is blank. Aim at the concrete, and capture again."
    if not stack.is_photo:
        yield from _of_lamps(patches, levels)
        if _daylight_changed(stack):
            yield "Frame A is not the sum of the other four: the daylight changed. Close the shroud, and capture again."
    yield from _of_sharpness(patches / levels[:, None, None, None])


def _patches(planes: U16) -> Floats:
    """Lights x patches x side x side, from all over the frame: enough to judge by, at any size."""
    side = min(PATCH_PX, *planes.shape[1:]) // 16 * 16
    tops, lefts = (starts(size, side, 0) for size in planes.shape[1:])
    corners = [(top, left) for top in tops[:: -(-len(tops) // 5)] for left in lefts[:: -(-len(lefts) // 6)]]
    return np.stack([planes[:, top : top + side, left : left + side] for top, left in corners], 1).astype(np.float32)


def _of_lamps(patches: Floats, levels: Floats) -> Iterator[str]:
    for light, level in zip((*ARMS, Light.A), levels, strict=True):
        if level < 0.15 * np.median(levels):
            yield f"Frame {light} is dark: its lamp is dead or covered. Check that arm's cable, and capture again."
    lit = (patches.mean(axis=(2, 3)) > 0.3 * levels[:, None]).all(axis=0)  # Not beyond a column's edge.
    sheets = patches[:, lit if lit.any() else ~lit].reshape(5, -1, patches.shape[-1])
    *contrast, all_on = (sheet / np.maximum(cv2.blur(sheet, (15, 15)), 1) for sheet in sheets)
    if (
        min(cv2.norm(contrast[one], contrast[other], cv2.NORM_L1) for one in range(4) for other in range(one))
        < 1e-5 * all_on.size
    ):
        yield "Two frames are the same picture, so they show no relief. Give one frame for each lamp."
    # A glint is far brighter under one lamp than under any other, and casts no shadow.
    darkest, _, second, brightest = np.sort(np.array(contrast)[:, np.maximum.reduce(contrast) > 2.2], axis=0)
    if ((brightest > 2 * second) & (darkest > 0.6)).sum() > 0.003 * all_on.size:
        yield "The surface glints as if wet, which makes cracks read too wide. Let it dry, and capture again."
    likeness = np.nan_to_num([np.corrcoef(each.ravel()[::5], all_on.ravel()[::5])[0, 1] for each in contrast])
    if likeness.max() > 0.4 and likeness.min() < 0.15 * likeness.max():
        yield "The frames show different places: the rig slid. Hold still to the last light, and capture again."


def _daylight_changed(stack: Stack) -> bool:
    """Up to gains, A is the sum of the four. If they were flat-fielded, each counts by its share of the light."""
    step = max(1, max(stack.planes.shape) // 600)
    cells = np.stack([shrink(plane[::step, ::step], 12) for plane in stack.planes]).astype(np.float32) + 1
    lit = stack.viewpoint.irradiance((np.indices(cells.shape[1:])[::-1].transpose(1, 2, 0) + 0.5) * 12 * step)
    seen = cells[4] > 0.1 * cells[4].mean()

    def misfit(arms: Floats) -> float:
        shares = (arms / cells[4])[:, seen].T
        shares /= shares.mean(axis=0)
        # Each arm is held near a quarter, or a spoilt frame would simply be left out of the sum.
        pull = 0.5 * np.sqrt(len(shares))
        gains = np.linalg.lstsq(np.r_[shares, pull * np.eye(4)], np.r_[np.ones(len(shares)), [pull / 4] * 4])[0]
        return float(np.percentile(abs(shares @ gains - 1), 90))

    return min(misfit(cells[:4]), misfit(cells[:4] * lit / lit.sum(axis=0))) > 0.025


def _of_sharpness(patches: Floats) -> Iterator[str]:
    """Concrete has grain at every scale. Blur takes the finest away, and leaves the coarser."""
    sheets = patches.reshape(len(patches), -1, patches.shape[-1])
    fine, coarse = np.array([_grain(np.sqrt(sheet), len(patches[0])) for sheet in sheets]).transpose(1, 0, 2)
    grained = coarse.min(axis=0) > 1e-4
    if not grained.any():
        return
    sharpness = np.percentile(fine[:, grained] / coarse[:, grained], 75, axis=1)
    if sharpness.max() < 0.42:
        yield "The picture is blurred. Check the focus and that all feet touch the surface, and capture again."
    if sharpness.min() < 0.6 * sharpness.max():
        yield "One frame is blurred: the rig moved. Hold still until the last light is off, and capture again."


def _grain(sheet: Floats, count: int) -> tuple[Floats, Floats]:
    """For each patch, the strength of its detail at about 1 px and at about 3 px."""
    a, b, c, d = (
        cv2.GaussianBlur(sheet, (0, 0), sigma).reshape(count, -1, sheet.shape[1])[:, 6:-6] for sigma in (1, 1.6, 3, 4.8)
    )
    return (a - b).std(axis=(1, 2)), (c - d).std(axis=(1, 2))
