"""How far apart cracks run."""

import numpy as np

from rig.core import polylines
from rig.core.findings import Crack


def with_spacing(mm_per_px: float | None, cracks: list[Crack]) -> list[Crack]:
    """Spacing is the median distance, along a crack's normal, to the next crack within 30 degrees of it."""
    real = [index for index, crack in enumerate(cracks) if crack.relief is not False]
    if len(real) < 2 or mm_per_px is None:
        return cracks
    runs = [polylines.resample(np.array(cracks[index].points), 8) for index in real]
    points, owner = np.concatenate(runs), np.repeat(real, [len(run) for run in runs])
    directions = np.array([crack.direction_deg for crack in cracks])
    for index, run in zip(real, runs, strict=True):
        turn = abs((directions[owner] - directions[index] + 90) % 180 - 90)
        others, angle = points[(owner != index) & (turn < 30)], np.radians(directions[index])
        away = others - run[:: max(1, len(run) // 8), None]
        along, beside = (abs(away @ (np.cos(angle), -np.sin(angle))), abs(away @ (np.sin(angle), np.cos(angle))))
        spacing_px = np.median(np.where(along < 6, beside, np.inf).min(axis=1, initial=np.inf))
        if np.isfinite(spacing_px):
            cracks[index] = cracks[index].model_copy(update={"spacing_mm": round(float(spacing_px) * mm_per_px, 4)})
    return cracks
