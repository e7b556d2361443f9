"""From frames of a plain sheet: where each lamp stands, how it is aimed, its beam, its strength and its colour."""

import cv2
import numpy as np

from rig.core.arrays import Floats
from rig.core.calibration import Calibration, Lamp
from rig.core.errors import InputError
from rig.core.geometry import Beam, Geometry
from rig.core.lights import ARMS, Light
from rig.measure.light_fit import SIGMAS_PER_MEDIAN, finish_effects

GRID = 24, 16
# What is fitted. For each lamp: three coordinates, its dip, swing and roll, and its own directivity. For all four:
# the directivity, the length and the taper. Then the lens's vignetting, and the sheet's roughness and three glosses.
OFFSETS, TURNS, OWN_DIRECTIVITY = slice(12), slice(12, 24), slice(24, 28)
DIRECTIVITY, LENGTH, TAPER, VIGNETTING, FINISH = 28, 29, slice(30, 33), 33, slice(34, 38)
SPREADS = np.array([*[30] * 12, *[8, 5, 3] * 4, *[0.15] * 4, 0.5, 60, *[0.5] * 3, 10, 0.15, *[0.05] * 3])
"""How far each may stray from the design, which decides wherever the sheet shows too little."""
USUAL_VIGNETTING = 2
CELL_ERROR = 0.01
"""How plain a sheet is, from cell to cell."""
RATIO_ERROR = 0.002
"""Of one lamp's light on a cell against the others', from which the sheet's own tone drops out."""
SMOOTH_PER_SCATTER = 3
"""Small cells show the sheet's own relief, which runs on across many of them, and must not move the lamps."""
MOST_UNEVENNESS = 0.3
MOST_MARK = 0.06
"""Of a cell against those around it, under all four lamps. Light and vignetting are smooth, so more is on the sheet."""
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
    points_mm = _cells_mm(calibration)
    designed = np.array(geometry.lamps_mm()) + np.array([0, 0, calibration.distance_mm - geometry.distance_mm])
    to_camera = (0, 0, calibration.distance_mm) - points_mm
    off_axis = calibration.distance_mm / np.linalg.norm(to_camera, axis=-1)

    def lamps_of(fit: Floats) -> list[tuple[Light, list[float], Beam]]:
        places_mm = (designed + fit[OFFSETS].reshape(4, 3)).tolist()
        return list(zip(ARMS, places_mm, _beams(geometry.beam(), fit), strict=True))

    def ratios(fit: Floats) -> Floats:
        """What is seen against what the fit explains, which for true lamps is the same in every cell."""
        vectors = np.stack([beam.light_vectors(arm, at, points_mm) for arm, at, beam in lamps_of(fit)])
        finish = np.exp(np.tensordot(fit[FINISH], finish_effects(vectors, to_camera, np.array([0, 0, 1])), 1))
        return np.asarray(seen / (vectors[..., 2].clip(1e-12) * finish * off_axis ** _vignetting(fit)))

    design = np.zeros(len(SPREADS))
    ratio_error = max(RATIO_ERROR, SMOOTH_PER_SCATTER * _scatter(_errors(ratios(design))[0]))

    def residuals(fit: Floats) -> Floats:
        between_lamps, tone = _errors(ratios(fit))
        return np.append(between_lamps / ratio_error + tone / max(CELL_ERROR, ratio_error), fit / SPREADS)

    fit = least_squares(residuals, design, x_scale=SPREADS, ftol=1e-4).x.round(4)
    left = ratios(fit)
    strengths = left.mean(axis=(1, 2)) * [beam.at_centre(arm, at) for arm, at, beam in lamps_of(fit)]
    strengths /= strengths.mean()
    left /= left.mean(axis=(1, 2), keepdims=True)
    if abs(left - 1).max() > MOST_UNEVENNESS or abs(fit[OFFSETS]).max() > MOST_OFFSET_MM:
        raise InputError(
            "The light is not as four lamps give it on a plain sheet. Cover the whole view, and run the doctor."
        )
    tone = left.mean(axis=0).astype(np.float32)
    if abs(tone / cv2.medianBlur(tone, 5) - 1).max() > MOST_MARK:
        raise InputError("The sheet shows a mark, a fold or an edge. Use a clean, flat one that fills the whole view.")
    lamps = tuple(
        Lamp(position_mm=at, beam=beam, strength=round(strength, 4), unevenness=cells.round(4).tolist())
        for (_, at, beam), strength, cells in zip(lamps_of(fit), strengths.tolist(), left, strict=True)
    )
    red, green, blue = sheets.mean(axis=(0, 1, 2)).tolist()
    found = {"lamps": lamps, "vignetting": _vignetting(fit), "white_balance": (green / red, green / blue)}
    return calibration.model_copy(update=found)


def _errors(ratios: Floats) -> tuple[Floats, Floats]:
    """As logarithms: each lamp's against the others, and what all four share."""
    logs = np.log(ratios)
    errors = logs - logs.mean(axis=(1, 2), keepdims=True)
    return errors - errors.mean(axis=0), errors.mean(axis=0)


def _scatter(errors: Floats) -> float:
    """From cell to cell. Fourth differences hold nothing of a lamp's smooth light, and 70 times the variance."""
    return float(SIGMAS_PER_MEDIAN * np.median(abs(np.diff(errors, 4))) / np.sqrt(70))


def _cells_mm(calibration: Calibration) -> Floats:
    """Where the middle of each of the sensor's cells lies on the sheet: rows x columns x 3."""
    lens = calibration.lens
    places = (np.indices(GRID[::-1])[::-1].transpose(1, 2, 0) + 0.5) / GRID * (lens.width_px, lens.height_px) - 0.5
    rays = cv2.undistortPoints(places.reshape(-1, 1, 2), lens.matrix(), lens.coefficients()).reshape(places.shape)
    return np.dstack([rays * calibration.distance_mm, np.zeros(GRID[::-1])])


def _beams(design: Beam, fit: Floats) -> list[Beam]:
    return [
        Beam(
            length_mm=abs(design.length_mm + fit[LENGTH]),
            directivity=abs(design.directivity + fit[DIRECTIVITY] + own),
            taper=fit[TAPER].tolist(),
            dip_deg=design.dip_deg + dip,
            swing_deg=swing,
            roll_deg=roll,
        )
        for own, (dip, swing, roll) in zip(fit[OWN_DIRECTIVITY], fit[TURNS].reshape(4, 3), strict=True)
    ]


def _vignetting(fit: Floats) -> float:
    return abs(USUAL_VIGNETTING + float(fit[VIGNETTING]))
