"""How well a stance explains where each lamp's light falls.

Only the ratios between the four frames are used, so the colour of the concrete drops out. A rough or glossy finish
bends those ratios much as a wrong distance does, so every stance is allowed the finish that suits it best.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from rig.core.arrays import Floats, Mask
from rig.core.geometry import Viewpoint
from rig.core.lights import ARMS
from rig.core.stack import Stack
from rig.core.stance import Stance
from rig.imaging.grid import Grid, pooled

CELL_MM = 30
"""Wide enough that the slopes of a rough finish average out."""
MISFIT = 0.006
"""How well the model of the lamps can be expected to match a ratio."""
INDEPENDENT_CELLS = 12
"""The model's errors are smooth, so hundreds of cells say no more than this many."""
LIT = 0.35
"""Of the usual light. A darker cell lies beyond a column's edge, or where a lamp is setting behind it."""
FEWEST_USED = 0.1
"""Of a cell. A smaller part of it is too little to average over."""
GRAZING = 0.015
"""The cosine below which a face counts as unlit."""
GLOSS_SPREADS = np.array([0.12, 0.2, 0.35])
"""Of the slopes of mirroring facets. Any gloss is near to some blend of these."""
# What is fitted, and how far each is expected to stray: the distance as a share, two slopes, three curvatures per
# metre, twelve lamp coordinates in millimetres, four strengths as shares, the roughness, and the three glosses.
DISTANCE, SLOPE, CURVATURE, LAMPS = 0, slice(1, 3), slice(3, 6), slice(6, 18)
STANCE, PLACES, SHADING = slice(6), slice(18), slice(18, 26)
SPREADS = np.array([0.15, 0.3, 0.3, 3, 3, 3, *[1.0] * 12, *[0.3] * 4, *[0.3] * 4])
NEAREST = -0.6
"""As a share of the distance: a trial fit must not put the lamps under the surface."""
NEARLY_FLAT_PER_M, BOTH_WAYS_PER_M = 0.3, 0.03
ROUNDS, HALVINGS, REWEIGHINGS = 30, 6, 4
NUDGE = 0.001
"""In spreads."""
SETTLED = 0.05
"""A fall in the cost, in which 1 is a standard deviation."""
SIGMAS_PER_MEDIAN = 1.48


@dataclass(frozen=True)
class Fit:
    values: Floats
    misfit: float
    """The typical error of a ratio. A spall, or the end of a beam, spoils some cells and not this figure."""
    rim_misfit: float
    """The same at the rim of the frame, beside the feet."""
    distance_uncertainty: float
    """A 95% half-interval, as a share of the distance."""


class LightFit:
    def __init__(self, stack: Stack, sound: Mask | None = None) -> None:
        """`sound` marks the cells of the stack's `Grid` to go by, if not all."""
        self._view = view = stack.viewpoint
        grid = Grid(stack.height_px, stack.width_px)
        size = [max(1, round(side * view.mm_per_px / CELL_MM)) for side in (stack.width_px, stack.height_px)]
        used = np.ones(grid.shape, np.float32) if sound is None else sound.astype(np.float32)
        shares = pooled(used[None], size)[0].clip(FEWEST_USED / 2)
        light = pooled(used * grid.means(stack.planes[:4]), size) / shares
        lit = (shares > FEWEST_USED) & (light.min(axis=0) > LIT * np.median(light))
        centres = (
            cv2.resize(used[..., None] * grid.centres_px(), size, interpolation=cv2.INTER_AREA) / shares[..., None]
        )
        rim = np.ones(lit.shape, bool)
        rim[1:-1, 1:-1] = False
        self._rim = rim[lit]
        self._rays = view.surface_mm(centres[lit]) / view.distance_mm
        self._weight = np.sqrt(INDEPENDENT_CELLS / max(1, len(self._rays))) / MISFIT
        self._seen = np.log(light[:, lit]) + self._model(np.zeros(len(SPREADS)))[0]  # With the flat field undone.

    @property
    def cell_count(self) -> int:
        return len(self._rays)

    def viewpoint(self, values: Floats) -> Viewpoint:
        view, farther = self._view, 1 + max(values[DISTANCE], NEAREST)
        lamps = np.array(view.lamps_mm) + values[LAMPS].reshape(4, 3) + (0, 0, view.distance_mm * (farther - 1))
        return Viewpoint(
            centre_px=view.centre_px,
            mm_per_px=view.mm_per_px * farther,
            distance_mm=view.distance_mm * farther,
            lamps_mm=lamps.tolist(),
            beams=view.beams,
            stance=Stance(slope=values[SLOPE].tolist(), curvature_per_m=values[CURVATURE].tolist()),
        )

    def fit(self, spreads: Floats, start: Floats | None = None) -> Fit:
        """By Gauss and Newton. A value with no spread is held at 0."""
        values = np.zeros(len(spreads)) if start is None else start
        cost = self._cost(values, spreads)
        for _ in range(ROUNDS if spreads[PLACES].any() else 1):  # The shading alone is linear.
            step, _, uncertainty = self._step(values, spreads)
            for _ in range(HALVINGS):
                if (new_cost := self._cost(values + step, spreads)) < cost:
                    values = values + step
                    break
                step /= 2
            if cost - new_cost < SETTLED:
                break
            cost = new_cost
        errors = self._errors(values)
        return Fit(values, _typical(errors), _typical(errors[:, self._rim]), uncertainty)

    def promise(self, spreads: Floats, start: Fit) -> float:
        """The misfit that a fit might reach, at a small part of its cost."""
        return _typical(self._step(start.values, spreads)[1])

    def _cost(self, values: Floats, spreads: Floats) -> float:
        """A large error counts by its size, not by its square."""
        errors = 2 * (self._weight * MISFIT) ** 2 * np.hypot(1, self._errors(values) / MISFIT).sum()
        return float(errors + (_in_spreads(values, spreads) ** 2).sum() + _bent_both_ways(values)[0] ** 2)

    def _step(self, values: Floats, spreads: Floats) -> tuple[Floats, Floats, float]:
        """If all were linear: the best change, the errors that it would leave, and the distance's uncertainty."""
        errors, slopes = self._errors(values).ravel(), self._slopes(values, bool(spreads[PLACES].any())) * spreads
        bent, bending = _bent_both_ways(values)
        held, wanted = np.r_[np.eye(len(spreads)), [bending * spreads]], -np.r_[_in_spreads(values, spreads), bent]
        left = errors
        for _ in range(REWEIGHINGS):
            weighted = slopes.T * self._weight**2 / np.hypot(1, left / MISFIT)
            covariance = np.linalg.inv(weighted @ slopes + held.T @ held)
            step = covariance @ (weighted @ errors + held.T @ wanted)
            left = errors - slopes @ step
        return spreads * step, left, 2 * float(np.sqrt(covariance[DISTANCE, DISTANCE]) * spreads[DISTANCE])

    def _slopes(self, values: Floats, of_places: bool) -> Floats:
        """How each value changes each ratio: ratios x values."""
        light, effects = self._model(values)
        slopes = np.zeros((len(values), *light.shape))
        slopes[SHADING] = effects

        def change(which: int | slice) -> Floats:
            moved, nudge = values.copy(), NUDGE * np.max(SPREADS[which])
            moved[which] += nudge
            new_light, new_effects = self._model(moved)
            return np.asarray((new_light - light + np.tensordot(values[SHADING], new_effects - effects, 1)) / nudge)

        if of_places:
            slopes[STANCE] = [change(index) for index in range(STANCE.stop)]
            for axis in range(3):  # A lamp changes only its own frame, so all four can be nudged at once.
                each_lamp = slice(LAMPS.start + axis, LAMPS.stop, 3)
                slopes[each_lamp] = np.eye(4)[..., None] * change(each_lamp)
        return _between_lamps(slopes).reshape(len(values), -1).T

    def _errors(self, values: Floats) -> Floats:
        light, effects = self._model(values)
        return _between_lamps(self._seen - light - np.tensordot(values[SHADING], effects, 1))

    def _model(self, values: Floats) -> tuple[Floats, Floats]:
        """The logarithm of each lamp's light on each cell, and what each of the `SHADING` values adds to it."""
        view = self.viewpoint(values)
        points, normals = view.stance.meet(self._rays, view.distance_mm)
        lamps = zip(ARMS, view.lamps_mm, view.beams, strict=True)
        vectors = np.stack([beam.light_vectors(arm, at, points) for arm, at, beam in lamps])
        lit = (_unit(vectors) * normals).sum(-1).clip(GRAZING)
        strengths = np.broadcast_to(np.eye(4)[..., None], (4, *lit.shape))
        light = np.log(lit * np.linalg.norm(vectors, axis=-1) + 1e-20)
        return light, np.concatenate([strengths, finish_effects(vectors, (0, 0, view.distance_mm) - points, normals)])


def finish_effects(to_lamps: Floats, to_camera: Floats, normals: Floats) -> Floats:
    """What roughness and each gloss add to the logarithm of each lamp's light: 4 effects x 4 lamps x ..."""
    to_lamps, to_camera = _unit(to_lamps), _unit(to_camera)
    lit, seen = ((each * normals).sum(-1).clip(GRAZING) for each in (to_lamps, to_camera))
    rough = ((to_lamps * to_camera).sum(-1) - lit * seen).clip(0) / np.maximum(lit, seen)  # Oren and Nayar's.
    tilt_squared = (_unit(to_lamps + to_camera) * normals).sum(-1).clip(GRAZING) ** -2 - 1
    return np.stack([rough, *(np.exp(-tilt_squared / (2 * spread**2)) for spread in GLOSS_SPREADS)])


def _bent_both_ways(values: Floats) -> tuple[float, Floats]:
    """And its gradient. Formwork bends only one way, which tells a column from a distance."""
    xx, xy, yy = values[CURVATURE]
    bend = np.hypot(xx + yy, NEARLY_FLAT_PER_M)
    both_ways, gradient = (xx * yy - xy**2) / bend, np.zeros(len(values))
    gradient[CURVATURE] = (np.array([yy, -2 * xy, xx]) - both_ways * (xx + yy) / bend * np.array([1, 0, 1])) / bend
    return both_ways / BOTH_WAYS_PER_M, gradient / BOTH_WAYS_PER_M


def _in_spreads(values: Floats, spreads: Floats) -> Floats:
    return np.asarray(values / np.where(spreads > 0, spreads, 1))


def _typical(errors: Floats) -> float:
    return SIGMAS_PER_MEDIAN * float(np.median(abs(errors))) if errors.size else np.inf


def _between_lamps(logs: Floats) -> Floats:
    return np.asarray(logs - logs.mean(axis=-2, keepdims=True))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-20))
