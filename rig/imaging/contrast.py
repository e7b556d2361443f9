"""Contrast: a pixel's light over the light around it, which is free of gain and of the lamps' fall-off.

It is stored in a byte as 128 * sqrt(ratio). The root evens out shot noise, and 128 is no contrast.
"""

import cv2
import numpy as np

from rig.core.arrays import U8, U16, Array, Floats
from rig.core.cores import bands, compiled, spread

NEUTRAL = 128
CELL_PX = 16
DIMMEST = 24
"""Of sRGB's 255 steps. Contrast against anything darker is mostly noise."""


def shrink(image: Array, factor: int, every: int = 1) -> Array:
    """Means of factor x factor cells, from `every` so many rows. Rows and columns that fill no cell are left out."""
    rows, columns = (max(1, side // factor) for side in image.shape[:2])
    cells = image[every // 2 : rows * factor : every, : columns * factor]
    return cv2.resize(cells, (columns, rows), interpolation=cv2.INTER_AREA)


def against_mean(tile: U16 | Floats) -> U8:
    """Each channel of a height x width x channels tile against its own mean."""
    light = tile.astype(np.float32)
    rows = light.reshape(len(light), -1)
    means = rows.mean(axis=0).reshape(light.shape[1:]).mean(axis=0)
    gains = np.tile(NEUTRAL**2 / np.maximum(means, 1e-6), light.shape[1])
    return np.asarray(cv2.convertScaleAbs(cv2.sqrt(rows * gains)).reshape(tile.shape))


def against_surroundings(picture: U8) -> U8:
    """Each channel of an sRGB picture against its own mean hereabouts. sRGB is near enough to a root."""
    around = cv2.GaussianBlur(shrink(picture, CELL_PX), (0, 0), 2).clip(min=DIMMEST)
    return cv2.divide(picture, cv2.resize(around, picture.shape[1::-1]), scale=NEUTRAL)


def against_median(picture: U8) -> U8:
    """All channels of an sRGB picture against its median grey, so that its colours stay."""
    return cv2.convertScaleAbs(picture, alpha=NEUTRAL / max(float(np.median(picture[::4, ::4])), DIMMEST))


def extremes(planes: U16) -> U8:
    """Of lights x height x width planes, each pixel's lowest and highest contrast: height x width x 2.

    A crack is dark in the first and not bright in the second; a fin or a step is both.
    """
    gains = np.stack(spread(_gains, planes))
    both = np.empty((*planes.shape[1:], 2), np.uint8)
    spread(lambda rows: _extremes(planes, gains, rows.start, rows.stop, both), bands(len(both)))
    return both


def _gains(plane: U16) -> Floats:
    """One over the background, with a row for each cell and a column for each pixel."""
    background = cv2.GaussianBlur(
        shrink(plane, CELL_PX, every=4 if plane.size > 2**22 else 1).astype(np.float32), (0, 0), 2
    )
    padded = cv2.copyMakeBorder(1 / np.maximum(background, 1), 0, 0, 0, 1, cv2.BORDER_REPLICATE)
    return cv2.resize(padded, (padded.shape[1] * CELL_PX, len(padded)))[:, : plane.shape[1]].copy()


@compiled
def _extremes(planes: U16, gains: Floats, top: int, bottom: int, both: U8) -> None:
    lights, _, width = planes.shape
    low, high = np.empty(width, np.float32), np.empty(width, np.float32)
    for y in range(top, bottom):
        cell = min(max((y + 0.5) / CELL_PX - 0.5, 0), gains.shape[1] - 1)
        above, share = int(cell), np.float32(cell - int(cell))
        low[:], high[:] = 3.96, 0  # The square of 255 / NEUTRAL.
        for light in range(lights):
            row, upper = planes[light, y], gains[light, above]
            lower = gains[light, min(above + 1, gains.shape[1] - 1)]
            for x in range(width):
                ratio = np.float32(row[x]) * (upper[x] + share * (lower[x] - upper[x]))
                low[x], high[x] = min(low[x], ratio), max(high[x], ratio)
        out = both[y].reshape(-1)
        for x in range(width):
            out[2 * x] = np.uint8(np.sqrt(low[x]) * np.float32(NEUTRAL) + np.float32(0.5))
            out[2 * x + 1] = np.uint8(np.sqrt(min(high[x], np.float32(3.96))) * np.float32(NEUTRAL) + np.float32(0.5))
