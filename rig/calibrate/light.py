"""From frames of a plain sheet: where each lamp stands, how strong it is, and the colour of its light."""

import cv2
import numpy as np

from rig.core.arrays import Floats
from rig.core.calibration import Calibration, Lamp
from rig.core.errors import InputError
from rig.core.geometry import Geometry
from rig.core.lights import ARMS
from rig.imaging.raw import flat_field

GRID = 24, 16


def fit_light(calibration: Calibration, geometry: Geometry, sheets: Floats) -> Calibration:
    """`sheets` is 4 x rows x columns x 3: linear RGB under each arm, less the lamps-off frame."""
    from scipy.optimize import least_squares

    levels = sheets.mean(axis=(1, 2, 3))
    if levels.min() < 0.3 * levels.max() or sheets.min() <= 0:
        raise InputError(f"Arm {ARMS[int(levels.argmin())]} gives too little light. Run `rig doctor`.")
    seen = np.stack([cv2.resize(sheet[..., 1], GRID, interpolation=cv2.INTER_AREA) for sheet in sheets])
    lens = calibration.lens
    places = (np.indices(GRID[::-1])[::-1].transpose(1, 2, 0) + 0.5) / GRID * (lens.width_px, lens.height_px) - 0.5
    designed = np.array(geometry.lamps_mm()) + np.array([0, 0, calibration.distance_mm - geometry.distance_mm])

    def with_lamps(fit: Floats) -> Calibration:
        lamps = tuple(Lamp(position_mm=position) for position in (designed + fit[:12].reshape(4, 3)).tolist())
        return calibration.model_copy(update={"lamps": lamps, "vignetting": float(abs(fit[12]))})

    def ratios(fit: Floats) -> Floats:
        trial = with_lamps(fit)
        return np.asarray(seen / np.stack([flat_field(trial, arm, places) for arm in ARMS]))

    def residuals(fit: Floats) -> Floats:
        logs = np.log(ratios(fit))
        return np.concatenate([(logs - logs.mean(axis=(1, 2), keepdims=True)).ravel() / 0.02, fit[:12] / 40])

    fit = least_squares(residuals, np.r_[np.zeros(12), 2], x_scale=np.r_[np.full(12, 10), 1]).x
    left = ratios(fit)
    strengths = left.mean(axis=(1, 2))
    left /= strengths[:, None, None]
    if abs(left - 1).max() > 0.3 or abs(fit[:12]).max() > 120:
        raise InputError(
            "The light is not as four lamps give it on a plain sheet. Cover the whole view, and run `rig doctor`."
        )
    red, green, blue = sheets.mean(axis=(0, 1, 2)).tolist()
    placed = with_lamps(fit)
    lamps = tuple(
        Lamp(
            position_mm=np.round(lamp.position_mm, 1).tolist(),
            strength=round(strength, 4),
            unevenness=cells.round(4).tolist(),
        )
        for lamp, strength, cells in zip(placed.lamps, (strengths / strengths.mean()).tolist(), left, strict=True)
    )
    return placed.model_copy(update={"lamps": lamps, "white_balance": (green / red, green / blue)})
