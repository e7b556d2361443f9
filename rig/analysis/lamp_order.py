"""Which lamp truly lit each frame: arms get plugged in the wrong order, and files get misnamed or turned."""

from collections.abc import Callable
from itertools import permutations

import numpy as np

from rig.core.arrays import Array, Floats
from rig.core.geometry import Viewpoint
from rig.core.lights import ARM_SIDES, ARMS
from rig.imaging.grid import Grid, pooled
from rig.imaging.patches import Patches

Order = tuple[int, ...]
"""For each of the lamps R, D, L and U, the frame that it lit."""

AS_NAMED: Order = (0, 1, 2, 3)
TURNED_ABOUT: Order = (2, 3, 0, 1)
ORDERS: list[Order] = list(permutations(range(4)))
REGIONS = 12
"""Along each side of the frame: large enough for the slopes of a rough finish to average out."""
DECISIVE = 0.35
"""Another order is believed only if it leaves less than this share of the misfit."""
FAINTEST_FALL_OFF = 0.6
"""Against what the geometry predicts. A bowl that fills the frame mimics a fainter one, turned about."""
POSSIBLE_SHAPE = 0.15
"""The most of the slopes' power that is twist, which no surface has, when the lamps are in order."""
IMPOSSIBLE_SHAPE = 0.25


def order_by_fall_off(light: Floats, grid: Grid, viewpoint: Viewpoint) -> Order | None:
    """Each frame is brightest near its lamp. None if that does not show, as after a flat field."""
    size = min(REGIONS, grid.shape[1]), min(REGIONS, grid.shape[0])
    seen, expected = (_contrasts(pooled(each, size)) for each in (light[:4], grid.fall_off(viewpoint)))
    unexplained = np.median(abs(seen), axis=1).sum()
    strength = unexplained / np.median(abs(expected), axis=1).sum()  # Free, since the scale may be a guess.
    misfits = np.median(abs(seen - strength * expected[:, None]), axis=2)
    of_order = {order: misfits[range(4), order].sum() for order in ORDERS}
    best = min(of_order, key=of_order.__getitem__)
    if strength < FAINTEST_FALL_OFF or of_order[best] > DECISIVE * unexplained:
        return None
    return best if of_order[best] < DECISIVE * of_order[AS_NAMED] else AS_NAMED


def _contrasts(light: Floats) -> Floats:
    """Free of the surface's colour and of each frame's gain."""
    logs = np.log(light).reshape(4, -1)
    logs -= logs.mean(axis=0)
    return np.asarray(logs - np.median(logs, axis=1, keepdims=True))


def orders_by_shading(detail: Patches, viewpoint: Viewpoint) -> list[Order]:
    """Those under which the shading is that of some surface. Turning all lamps about only turns it inside out."""
    slopes = np.moveaxis(viewpoint.lamp_slopes(detail.centres_px), 0, -2)
    to_slopes = np.linalg.pinv(np.concatenate([np.ones_like(slopes[..., :1]), slopes], -1))[..., 1:, :]
    x, y = (detail.waves / detail.wavenumbers[:, None]).T
    shared = np.array([[detail.shared_power(one, other) for other in range(4)] for one in range(4)])
    # For each pair of frames and of slope components: the power across the waves' direction, which is twist.
    across = (shared @ np.stack([y * y, -x * y, -x * y, x * x], axis=1)).reshape(*shared.shape[:-1], 2, 2)
    twists = np.einsum("rcai,rcbj,klrcab->ijkl", to_slopes, to_slopes, across, optimize=True)
    powers = np.einsum("rcai,rcaj,klrc->ijkl", to_slopes, to_slopes, shared.sum(-1), optimize=True)
    lamp, other = np.indices((4, 4))

    def twist(order: Order) -> float:
        terms = lamp, other, np.take(order, lamp), np.take(order, other)
        return float(twists[terms].sum() / max(powers[terms].sum(), 1e-20))

    if (as_named := twist(AS_NAMED)) < IMPOSSIBLE_SHAPE:
        return [AS_NAMED]
    return [order for order in ORDERS if twist(order) < min(POSSIBLE_SHAPE, DECISIVE * as_named)] or [AS_NAMED]


def order_after(turn: Callable[[Array], Array]) -> Order:
    """If frames that were in order are turned or mirrored so."""
    compass = np.zeros((3, 3), int)
    for frame, (x, y) in enumerate(ARM_SIDES.values()):
        compass[1 + y, 1 + x] = frame
    return tuple(int(turn(compass)[1 + y, 1 + x]) for x, y in ARM_SIDES.values())


def in_words(order: Order) -> str:
    return ", ".join(
        f"frame {ARMS[frame]} was lit from side {ARMS[lamp]}" for lamp, frame in enumerate(order) if frame != lamp
    )
