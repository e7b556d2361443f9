"""How the rig stood: on its feet, unless the lamps' light clearly says otherwise."""

from dataclasses import replace

import numpy as np

from rig.core.arrays import Floats
from rig.core.lights import ARMS
from rig.core.stack import Stack
from rig.imaging.grid import Grid
from rig.measure.cells import Cells
from rig.measure.hollows.survey import survey
from rig.measure.light_fit import CURVATURE, DISTANCE, INDEPENDENT_CELLS, LAMPS, MISFIT, PLACES, SPREADS, Fit, LightFit

SMALLEST_FIELD_MM = 88
"""Across less than this the light hardly varies, and the feet are all that there is to go by."""
LOOSE_ARM_MM = 40
COLUMNS_PER_M = (3, 0, 0), (0, 0, 3)
"""One that stands up the picture and one that lies across it, to start a fit from."""
CLEARLY_BETTER, GOOD = 0.5, 0.02
"""The feet are overruled only by a fit that leaves less than this share of their misfit, and less than this much."""
AS_GOOD = 1.5
"""A simpler account is preferred unless it leaves this many times the misfit of the best."""
HOPELESS = 0.05
"""A misfit that no finish or spall leaves at the rim of the frame."""
MOST_DISTANCE_UNCERTAINTY = 0.25
FEWEST_SOUND_CELLS = 6
"""The lamps' strengths and the finish could be fitted to fewer, whatever the stance."""
# The feet know these better than the light does, so anything less is put down to the light.
LEAST_DISTANCE, LEAST_TILT_DEG, FLAT_RADIUS_MM, LEAST_ARM_MM = 0.03, 3, 4000, 5

NO_STANCE = (
    "The lamps' light falls as on no plane or column, so no millimetres are given. "
    "Stand the rig on its feet with sound concrete in view, and check its arms."
)


def with_stance(stack: Stack) -> Stack:
    """A flat-fielded stack with its true viewpoint; or, if that cannot be told, without its scale."""
    if min(stack.width_px, stack.height_px) * stack.viewpoint.mm_per_px < SMALLEST_FIELD_MM:
        return stack
    light = LightFit(stack)
    if light.cell_count < INDEPENDENT_CELLS:
        return _without_scale(stack)
    on_feet = light.fit(_spreads(off_feet=False))
    if on_feet.misfit < MISFIT / 2:
        return stack
    fit = _best_account(light, on_feet)
    if fit.rim_misfit > HOPELESS or fit.distance_uncertainty > MOST_DISTANCE_UNCERTAINTY:
        return stack if _sound_part_is_on_feet(stack) else _without_scale(stack)

    view, notes = light.viewpoint(fit.values), []
    for arm, moved_mm in zip(ARMS, _arms_moved_mm(fit), strict=True):
        if moved_mm > LEAST_ARM_MM:
            notes.append(f"Arm {arm} has moved by about {moved_mm:.0f} mm. Fix it, and calibrate the light.")
    radius_mm = view.stance.radius_mm
    curve = f", curved with a radius of {radius_mm:.0f} mm" if abs(radius_mm) < FLAT_RADIUS_MM else ""
    if abs(fit.values[DISTANCE]) > LEAST_DISTANCE or view.stance.tilt_deg > LEAST_TILT_DEG or curve:
        notes.append(
            f"The surface is {view.distance_mm:.0f} mm away, tilted by {view.stance.tilt_deg:.0f}°{curve}. "
            "This is allowed for."
        )
    if not notes:
        return stack
    uncertainty = float(np.hypot(stack.scale_uncertainty, fit.distance_uncertainty))
    return replace(stack, viewpoint=view, scale_uncertainty=uncertainty, notes=(*stack.notes, *notes))


def _sound_part_is_on_feet(stack: Stack) -> bool:
    """A spall that fills most of the frame bends the light as no stance does. The concrete around it does not."""
    seen = survey(stack)
    if not seen or not seen.zones:
        return False
    grid = Grid(stack.height_px, stack.width_px)
    sound = seen.relief.cells.resampled(~np.any(seen.zones, axis=0), Cells(0, 0, grid.cell_px, *grid.shape)) > 1 / 2
    light = LightFit(stack, sound)
    return light.cell_count >= FEWEST_SOUND_CELLS and light.fit(_spreads(off_feet=False)).misfit < MISFIT


def _best_account(light: LightFit, on_feet: Fit) -> Fit:
    """The simplest that fits: the feet, a bumped arm, another stance, or both."""
    any_arm = _spreads(off_feet=True, loose=slice(4))
    promise = light.promise(any_arm, on_feet)
    if promise > CLEARLY_BETTER * on_feet.misfit and on_feet.rim_misfit < HOPELESS:
        return on_feet
    stance = light.fit(_spreads(off_feet=True))
    if stance.misfit > GOOD:  # A slim column is too far from a plane to be reached from one.
        columns = [light.fit(_spreads(off_feet=True), _column(curvature)) for curvature in COLUMNS_PER_M]
        stance = min([stance, *columns], key=lambda fit: fit.misfit)
    fits = [light.fit(_spreads(off_feet=False, loose=_likeliest_arm(light, on_feet, off_feet=False))), stance]
    if stance.misfit > max(MISFIT / 2, AS_GOOD * light.promise(any_arm, stance)):
        arm = _likeliest_arm(light, stance, off_feet=True)
        fits.append(light.fit(_spreads(off_feet=True, loose=arm), stance.values))
    least = min(fit.misfit for fit in fits)
    if least > min(GOOD, CLEARLY_BETTER * on_feet.misfit):
        return on_feet
    return next(fit for fit in fits if fit.misfit <= AS_GOOD * least)


def _likeliest_arm(light: LightFit, fit: Fit, off_feet: bool) -> int:
    return min(range(4), key=lambda arm: light.promise(_spreads(off_feet, loose=arm), fit))


def _spreads(off_feet: bool, loose: int | slice | None = None) -> Floats:
    spreads = SPREADS.copy()
    if not off_feet:
        spreads[PLACES] = 0
    if loose is not None:
        spreads[LAMPS].reshape(4, 3)[loose] = LOOSE_ARM_MM
    return spreads


def _column(curvature_per_m: tuple[float, float, float]) -> Floats:
    values = np.zeros(len(SPREADS))
    values[CURVATURE] = curvature_per_m
    return values


def _arms_moved_mm(fit: Fit) -> Floats:
    return np.asarray(np.linalg.norm(fit.values[LAMPS].reshape(4, 3), axis=1))


def _without_scale(stack: Stack) -> Stack:
    return replace(stack, scale_source=None, notes=(*stack.notes, NO_STANCE))
