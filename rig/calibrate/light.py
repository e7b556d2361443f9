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
# What is fitted: twelve lamp coordinates, the strips' length and directivity, and the lens's vignetting.
OFFSETS, LENGTH, DIRECTIVITY, VIGNETTING = slice(12), 12, 13, 14
SPREADS = np.array([*[40] * 12, 60, 0.5, 10])
"""How far each may stray from the design, which decides wherever the sheet shows too little."""
USUAL_VIGNETTING = 2
CELL_ERROR = 0.005
"""How plain a sheet is, from cell to cell."""
MOST_UNEVENNESS = 0.3
MOST_OFFSET_MM = 120
WEAKEST_ARM = 0.3
"""Against the strongest."""


def fit_light(calibration: Calibration, geometry: Geometry, sheets: Floats) -> Calibration:
    """`sheets` is 4 x rows x columns x 3: linear RGB under each arm, less the lamps-off frame."""
    from scipy.optimize import least_squares

    levels = sheets.mean(axis=(1, 2, 3))
    if levels.min() < WEAKEST_ARM * levels.max() or sheets.min() <= 0:
        raise InputError(f"Arm {ARMS[int(levels.argmin())]} gives too little light. Run the doctor.")
    seen = np.stack([cv2.resize(sheet[..., 1], GRID, interpolation=cv2.INTER_AREA) for sheet in sheets])
    lens = calibration.lens
    places = (np.indices(GRID[::-1])[::-1].transpose(1, 2, 0) + 0.5) / GRID * (lens.width_px, lens.height_px) - 0.5
    designed = np.array(geometry.lamps_mm()) + np.array([0, 0, calibration.distance_mm - geometry.distance_mm])
    beam = geometry.beam()
    expected = np.r_[np.zeros(12), beam.length_mm, beam.directivity, USUAL_VIGNETTING]

    def with_lamps(fit: Floats) -> Calibration:
        lamps = tuple(Lamp(position_mm=position) for position in (designed + fit[OFFSETS].reshape(4, 3)).tolist())
        length_mm, directivity, vignetting = abs(fit[[LENGTH, DIRECTIVITY, VIGNETTING]]).tolist()
        found = beam.model_copy(update={"length_mm": length_mm, "directivity": directivity})
        return calibration.model_copy(update={"lamps": lamps, "beam": found, "vignetting": vignetting})

    def ratios(fit: Floats) -> Floats:
        trial = with_lamps(fit)
        return np.asarray(seen / np.stack([flat_field(trial, arm, places) for arm in ARMS]))

    def residuals(fit: Floats) -> Floats:
        logs = np.log(ratios(fit))
        errors = logs - logs.mean(axis=(1, 2), keepdims=True)
        return np.concatenate([errors.ravel() / CELL_ERROR, (fit - expected) / SPREADS])

    fit = least_squares(residuals, expected, x_scale=SPREADS, ftol=1e-4).x
    left = ratios(fit)
    strengths = left.mean(axis=(1, 2))
    left /= strengths[:, None, None]
    if abs(left - 1).max() > MOST_UNEVENNESS or abs(fit[OFFSETS]).max() > MOST_OFFSET_MM:
        raise InputError(
            "The light is not as four lamps give it on a plain sheet. Cover the whole view, and run the doctor."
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
