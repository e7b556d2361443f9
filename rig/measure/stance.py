"""Distance, tilt, curvature and a bumped arm, from where each lamp's light falls.

Only the ratios between the four frames are used, so the colour of the concrete drops out.
"""

from dataclasses import replace

import numpy as np

from rig.core.arrays import Floats
from rig.core.geometry import Viewpoint
from rig.core.lights import ARMS
from rig.core.stack import Stack
from rig.core.stance import Stance

CELL_MM = 22
"""Wide enough that the slopes of a rough finish average out."""
MISFIT = 0.006
"""How well the model of the lamps can be expected to match a ratio."""
INDEPENDENT_CELLS = 12
"""The model's errors are smooth, so hundreds of cells say no more than this many."""
# What is fitted, and how far each is expected to stray: the distance as a share, two slopes, three
# curvatures per metre, four strengths as shares, and twelve lamp coordinates in millimetres.
DISTANCE, SLOPE, CURVATURE, STRENGTHS, LAMPS = 0, slice(1, 3), slice(3, 6), slice(6, 10), slice(10, 22)
SPREADS = np.array([0.15, 0.3, 0.3, 3, 3, 3, *[0.04] * 4, *[1.0] * 12])
LOOSE_ARM_MM = 40
GRAZING = 0.015
"""The cosine below which a face counts as unlit."""
SMALLEST_FIELD_MM = 4 * CELL_MM
"""Across less than this the light hardly varies, and the feet are all that there is to go by."""


def with_stance(stack: Stack) -> Stack:
    """A flat-fielded stack with its true viewpoint; or, if that cannot be told, without its scale."""
    if min(stack.width_px, stack.height_px) * stack.viewpoint.mm_per_px < SMALLEST_FIELD_MM:
        return stack
    footprint = _Footprint(stack)
    on_feet = footprint.misfit(np.zeros(len(SPREADS)), gains_free=True)
    if on_feet < MISFIT / 2:
        return stack
    fit, doubt = footprint.fit(SPREADS)
    if on_feet < 3 * MISFIT and footprint.misfit(fit) > 0.8 * on_feet:  # It is only rough: no stance fits better.
        return stack
    notes = []
    if footprint.misfit(fit) > MISFIT / 3:
        loose = [footprint.fit(_with_loose_arm(arm)) for arm in range(4)]
        arm = int(np.argmin([footprint.misfit(each) for each, _ in loose]))
        moved_mm = np.linalg.norm(loose[arm][0][LAMPS].reshape(4, 3)[arm])
        if moved_mm > 5 and footprint.misfit(loose[arm][0]) < 0.6 * footprint.misfit(fit):
            fit, doubt = loose[arm]
            notes.append(
                f"Arm {ARMS[arm]} has moved by about {moved_mm:.0f} mm. Fix it, and run `rig calibrate light`."
            )
    if footprint.misfit(fit) > 3 * MISFIT or doubt > 0.25:
        why = "The lamps' light falls as on no plane or column, so no millimetres are given."
        return replace(
            stack, scale_is_known=False, notes=(*stack.notes, f"{why} Stand the rig on its feet, and check its arms.")
        )

    view = footprint.viewpoint(fit)
    # The feet know the distance better than the light does, so they are believed unless the light objects.
    if (
        abs(fit[DISTANCE]) < min(doubt, 0.02)
        and view.stance.tilt_deg < 2
        and abs(fit[CURVATURE]).max() < 0.2
        and not notes
    ):
        return stack
    curve = f", curved with a radius of {radius:.0f} mm" if (radius := view.stance.radius_mm) else ""
    notes.append(
        f"The surface is {view.distance_mm:.0f} mm away, tilted by {view.stance.tilt_deg:.0f}°{curve}. "
        "This is allowed for." + " Only the part that faces the rig can be judged." * bool(radius)
    )
    uncertainty = float(np.hypot(stack.scale_uncertainty, doubt))
    return replace(stack, viewpoint=view, scale_uncertainty=uncertainty, notes=(*stack.notes, *notes))


def _with_loose_arm(arm: int) -> Floats:
    spreads = SPREADS.copy()
    spreads[LAMPS].reshape(4, 3)[arm] = LOOSE_ARM_MM
    spreads[STRENGTHS][arm] = 0.3
    return spreads


class _Footprint:
    def __init__(self, stack: Stack) -> None:
        self._view = view = stack.viewpoint
        side = round(CELL_MM / view.mm_per_px)
        rows, columns, step = stack.height_px // side, stack.width_px // side, max(1, side // 32)
        cells = stack.planes[:4, : rows * side, : columns * side].reshape(4, rows, side, columns, side)
        light = cells[:, :, ::step, :, ::step].mean(axis=(2, 4)).reshape(4, -1) + 1
        lit = light.min(axis=0) > 0.15 * np.median(light)  # Not beyond a column's edge, nor in its shadow.
        centres = (np.indices((rows, columns))[::-1].reshape(2, -1).T + 0.5) * side - 0.5
        self._rays = view.surface_mm(centres[lit]) / view.distance_mm
        self._seen = np.log(light[:, lit]) + self._light(np.zeros(len(SPREADS)))

    def viewpoint(self, fit: Floats) -> Viewpoint:
        view, farther = self._view, 1 + fit[DISTANCE]
        lamps = np.array(view.lamps_mm) + fit[LAMPS].reshape(4, 3) + (0, 0, view.distance_mm * fit[DISTANCE])
        return Viewpoint(
            centre_px=view.centre_px,
            mm_per_px=view.mm_per_px * farther,
            distance_mm=view.distance_mm * farther,
            lamps_mm=lamps.tolist(),
            beam=view.beam,
            stance=Stance(slope=fit[SLOPE].tolist(), curvature_per_m=fit[CURVATURE].tolist()),
        )

    def misfit(self, fit: Floats, gains_free: bool = False) -> float:
        """The typical error of a ratio. A spall, or the end of a beam, spoils some cells and not the figure."""
        errors = self._errors(fit)
        if gains_free:
            errors = errors - np.median(errors, axis=1, keepdims=True).clip(-MISFIT, MISFIT)
        return 1.48 * float(np.median(abs(errors))) if errors.size else np.inf

    def fit(self, spreads: Floats) -> tuple[Floats, float]:
        """The best values, and a 95% half-interval of the distance as a share of it."""
        from scipy.optimize import least_squares

        if len(self._rays) < INDEPENDENT_CELLS:
            return np.zeros(len(spreads)), np.inf
        weight = np.sqrt(INDEPENDENT_CELLS / len(self._rays))

        def residuals(scaled: Floats) -> Floats:
            fit = scaled * spreads
            errors = self._errors(fit).ravel() / MISFIT
            xx, xy, yy = fit[CURVATURE]
            # Concrete is cast against boards, which bend only one way. That tells a column from a distance.
            both_ways = (xx * yy - xy**2) / (abs(xx + yy) + 0.3) / 0.03
            return np.concatenate([weight * errors / (1 + errors**2) ** 0.25, scaled, [both_ways]])

        found = least_squares(residuals, np.zeros(len(spreads)), method="lm", max_nfev=40 * len(spreads), ftol=1e-4)
        variance = np.linalg.inv(found.jac.T @ found.jac)[DISTANCE, DISTANCE]
        return found.x * spreads, 2 * float(np.sqrt(variance) * spreads[DISTANCE])

    def _errors(self, fit: Floats) -> Floats:
        errors = self._seen - self._light(fit)
        between: Floats = errors - errors.mean(axis=0)
        return between

    def _light(self, fit: Floats) -> Floats:
        """The logarithm of each lamp's light on each cell."""
        view = self.viewpoint(np.r_[max(fit[DISTANCE], -0.6), fit[1:]])
        points, normals = view.stance.meet(self._rays, view.distance_mm)
        vectors = np.stack([view.beam.light_vectors(*lamp, points) for lamp in zip(ARMS, view.lamps_mm, strict=True)])
        facing = np.maximum((vectors * normals).sum(-1), GRAZING * np.linalg.norm(vectors, axis=-1) + 1e-12)
        light: Floats = np.log(facing) + fit[STRENGTHS, None]
        return light
