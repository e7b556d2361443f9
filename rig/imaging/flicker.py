"""The bands that pulsed lamps leave, when the sensor's rows open one after another."""

import cv2
import numpy as np

from rig.core.arrays import U16, Floats

STRIPS, STRIP_PX = 9, 16
FEWEST_BANDS = 2
SHORTEST_PERIOD_ROWS = 8
FAINTEST = 0.02
"""Weaker bands tilt the surface by less than its own grain does."""
ALIKE = 0.5
"""The weakest bands against the strongest, over the lamps and across the frame. Grooves and glare are not so even."""
REGULAR = 0.25
"""The share of the frames' differences, from row to row, that one period must explain."""
HARMONICS = 5
TREND_DEGREE = 4
FEWEST_ROWS = 128
PADDING = 16
"""Of the transform, so that the period is found finely enough to stay in step down the whole frame."""


def remove_bands(planes: U16, sensor_rows: Floats | None = None) -> float:
    """Evens out a stack's planes in place, and gives the bands' depth as a share of the light: 0 if there are none.

    `sensor_rows` is the row that each pixel came from, if undistortion has bent them.
    """
    height, width = planes.shape[1:]
    straight = np.broadcast_to(np.arange(height)[:, None], (height, width))
    rows = straight if sensor_rows is None else sensor_rows
    if height < FEWEST_ROWS:
        return 0
    lefts = np.linspace(0, width - STRIP_PX, STRIPS).astype(int)
    strips = np.stack([_across(planes[..., left : left + STRIP_PX]) for left in lefts], axis=-1)
    their_rows = rows[:, lefts + STRIP_PX // 2]
    if (frequency := _frequency(_profiles(strips, their_rows))) is None:
        return 0
    phases = 2 * np.pi * frequency * np.outer(np.arange(height), np.arange(1, HARMONICS + 1))
    waves = np.c_[np.cos(phases), np.sin(phases)]
    to_waves = np.linalg.pinv(np.c_[waves, _trends(height)])[: 2 * HARMONICS]
    thirds = zip(*(np.array_split(each, 3, axis=-1) for each in (strips, their_rows)), strict=True)
    fits = np.stack([to_waves @ _profiles(*third).T for third in thirds])
    depths = np.hypot(fits[:, 0, :4], fits[:, HARMONICS, :4])
    if depths.min() < max(FAINTEST, ALIKE * depths.max()):
        return 0
    came_from = np.clip(rows + 0.5, 0, height - 1).astype(np.int16)
    for plane, bands in zip(planes, (waves @ np.median(fits, axis=0)).T, strict=True):
        cv2.multiply(plane, np.exp(-bands, dtype=np.float32)[came_from], plane, dtype=cv2.CV_16U)
    return float(depths.mean())


def _across(strip: U16) -> Floats:
    return np.asarray(strip.astype(np.float32) @ np.full(STRIP_PX, 1 / STRIP_PX, np.float32))


def _profiles(samples: Floats, rows: Floats) -> Floats:
    """The logarithm of each frame's light on each row of the sensor."""
    height = samples.shape[1]
    logs = np.log(samples.clip(1), dtype=np.float32)
    logs -= logs.mean(axis=1, keepdims=True)
    bins = np.clip(rows + 0.5, 0, height - 1).astype(int).ravel()
    counts = np.bincount(bins, minlength=height)
    seen = np.flatnonzero(counts)
    means = [np.bincount(bins, each.ravel(), height)[seen] / counts[seen] for each in logs]
    return np.stack([np.interp(np.arange(height), seen, mean) for mean in means])


def _frequency(profiles: Floats) -> float | None:
    """In cycles a row. Each frame catches the pulses at its own phase, so the bands show in their differences."""
    height, trends = profiles.shape[1], _trends(profiles.shape[1])
    apart = profiles - profiles.mean(axis=0)
    apart -= (trends @ np.linalg.solve(trends.T @ trends, trends.T @ apart.T)).T
    if apart.std() < FAINTEST / 2:
        return None
    length = PADDING * cv2.getOptimalDFTSize(height)
    powers = (abs(np.fft.rfft(apart.astype(np.float32), length)[:, : length // SHORTEST_PERIOD_ROWS]) ** 2).sum(axis=0)
    peak = int(powers[FEWEST_BANDS * PADDING :].argmax()) + FEWEST_BANDS * PADDING
    is_regular = 2 * powers[peak] / height > REGULAR * (apart**2).sum()
    return peak / length if is_regular and powers[peak] > powers[peak - 1] else None


def _trends(height: int) -> Floats:
    return np.polynomial.legendre.legvander(np.linspace(-1, 1, height), TREND_DEGREE)
