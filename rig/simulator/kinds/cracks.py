"""Cracks, from a hair to a hand's breadth of gap, and what time does to them."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import Voronoi

from rig.simulator import features
from rig.simulator.kinds.site import RUST, SALT, Kind, Site
from rig.simulator.scene import Colour, Crack, Mark, Scene

FINEST_MM = 0.02
CRAZED_ACROSS_MM = 220


def _crack(site: Site, narrowest_mm: float, widest_mm: float, shortest: float = 0.8, longest: float = 1.8) -> Crack:
    width_mm = site.crack_width_mm or site.sized(narrowest_mm, widest_mm)
    random, middle, heading, length_mm = site.line(shortest, longest)
    crack = features.crack(random, middle, heading, max(length_mm, 15 * width_mm), width_mm)
    # Grime coats the walls of a fine crack. Those of a wide one are much like the surface.
    wall_tone = crack.wall_tone if width_mm < 1 else site.between(0.4, 1)
    ragged_mm = min(width_mm * site.between(0.03, 0.08), 0.6)
    depth_mm, narrowing = max(30, width_mm * site.between(2.5, 7)), site.between(0.3, 0.95)
    return replace(
        crack,
        wall_tone=wall_tone,
        ragged_mm=ragged_mm,
        depth_mm=depth_mm,
        narrowing=narrowing,
        glow=crack.glow / max(1, width_mm),
    )


def _plain(narrowest_mm: float, widest_mm: float) -> Kind:
    return lambda site, scene: scene.plus(_crack(site, narrowest_mm, widest_mm))


def short(site: Site, scene: Scene) -> Scene:
    length = site.between(12, 35) / site.span_mm
    return scene.plus(_crack(site, 0.1, 0.8, length, length))


def tapering(site: Site, scene: Scene) -> Scene:
    """It opens from nothing to about twice its median."""
    crack = _crack(site, 0.15, 2, 0.7, 1.1)
    opening = np.linspace(0, 2, len(crack.points_mm)) ** site.between(0.7, 1.5)
    return scene.plus(replace(crack, widths_mm=(crack.widths_mm * opening).clip(FINEST_MM)))


def swelling(site: Site, scene: Scene) -> Scene:
    """One stretch of it is several times as wide as the rest."""
    crack = _crack(site, 0.1, 0.8)
    from_middle_mm = np.hypot(*(crack.points_mm - crack.points_mm[len(crack.points_mm) // 2]).T)
    bulge = 1 + site.between(1, 4) * np.exp(-((from_middle_mm / site.between(8, 25)) ** 2))
    return scene.plus(replace(crack, widths_mm=crack.widths_mm * bulge))


def stepped(site: Site, scene: Scene) -> Scene:
    crack = _crack(site, 0.1, 3, 1.6)
    # Lips that have slid past each other cannot have been very jagged.
    points = gaussian_filter1d(crack.points_mm, 1.5, axis=0, mode="nearest")
    return scene.plus(replace(crack, points_mm=points, step_mm=site.either_way() * site.sized(0.3, 5)))


def leaning(site: Site, scene: Scene) -> Scene:
    lean = site.either_way() * np.tan(np.radians(site.between(15, 55)))
    return scene.plus(replace(_crack(site, 0.2, 4), lean=lean, wall_tone=site.between(0.4, 1)))


def chipped(site: Site, scene: Scene) -> Scene:
    crack = _crack(site, 0.15, 2)
    chips = [(site.swell(crack.points_mm, 0.6, site.between(0.8, 2)) - 1.4).clip(0, 1.5) for _ in range(2)]
    return scene.plus(replace(crack, worn_mm=np.stack(chips, -1) * site.between(0.6, 2)))


def worn(site: Site, scene: Scene) -> Scene:
    """Traffic has rounded both lips, all along."""
    crack = _crack(site, 0.15, 2)
    lips = [site.swell(crack.points_mm, 0.3, 2) for _ in range(2)]
    return scene.plus(replace(crack, worn_mm=np.stack(lips, -1) * site.sized(0.2, 1.5)))


def silted(site: Site, scene: Scene) -> Scene:
    crack = _crack(site, 0.3, 6)
    depth_mm = float(np.median(crack.widths_mm)) * site.sized(0.25, 2)
    return scene.plus(replace(crack, depth_mm=depth_mm, narrowing=0, floor_tone=site.between(0.55, 1.2), wall_tone=0.7))


def _halo(site: Site, crack: Crack, kind: str, colour: Colour, width_mm: float, softness: float) -> Mark:
    step_mm = np.hypot(*(crack.points_mm[1] - crack.points_mm[0]))
    every = max(1, min(int(0.15 * width_mm / step_mm), len(crack.points_mm) // 8))
    points = gaussian_filter1d(crack.points_mm, 2 * every, axis=0, mode="nearest")[::every]
    swell = site.swell(points, 0.3, width_mm / 2) * np.sin(np.linspace(0.2, np.pi - 0.2, len(points))) ** 0.5
    return Mark(
        kind,
        points,
        width_mm,
        colour,
        softness * width_mm,
        swell,
        covers=True,
        gaps=0.1,
        blotchy=site.between(0.1, 0.4),
    )


def leached(site: Site, scene: Scene) -> Scene:
    """Open, in a white crust."""
    crack = _crack(site, 0.1, 1)
    crust = _halo(site, crack, "efflorescence", site.near(SALT, 0.1), site.between(3, 14), site.between(0.02, 0.15))
    return scene.plus(crust, replace(crack, wall_tone=crack.wall_tone / 2, glow=crack.glow / 2))


def filled_white(site: Site, scene: Scene) -> Scene:
    """Salt has filled it to the brim, so it is a pale line with hardly a shadow."""
    crack = _crack(site, 0.3, 2)
    width_mm = float(np.median(crack.widths_mm))
    crust = _halo(site, crack, "efflorescence", site.near(SALT, 0.1), width_mm * site.between(1.3, 3), 0.05)
    filled = replace(crack, depth_mm=width_mm * site.between(0.02, 0.12), narrowing=0, wall_tone=1, floor_tone=1)
    return scene.plus(crust, filled)


def rusty(site: Site, scene: Scene) -> Scene:
    crack = _crack(site, 0.15, 2)
    return scene.plus(_halo(site, crack, "rust", site.near(RUST), site.between(4, 18), site.between(0.1, 0.25)), crack)


def straight(site: Site, scene: Scene) -> Scene:
    """Over a bar or along a cold joint, it strays only by the grain."""
    crack = _crack(site, 0.1, 1.5, 1.6)
    count, step_mm = len(crack.points_mm), float(np.hypot(*(crack.points_mm[1] - crack.points_mm[0])))
    heading = site.built_heading()
    along = (np.arange(count) - count / 2) * step_mm
    across = site.between(0.01, 0.12) * features.wobble(site.random, count, 3)
    turn = np.array([[np.cos(heading), np.sin(heading)], [-np.sin(heading), np.cos(heading)]])
    return scene.plus(replace(crack, points_mm=np.c_[along, across] @ turn + site.place()))


def branched(site: Site, scene: Scene) -> Scene:
    trunk = _crack(site, 0.1, 2, 0.8, 1.2)
    limbs = [features.branch(site.random, trunk, site.span_mm * site.between(0.15, 0.5)) for _ in site.count(1, 3)]
    return scene.plus(trunk, *limbs)


def parallel(site: Site, scene: Scene) -> Scene:
    random, middle, heading, length_mm = site.line(1, 1.6)
    pitch = min(site.size_mm) * site.between(0.15, 0.35) * np.array([-np.sin(heading), np.cos(heading)])
    width_mm = site.crack_width_mm or site.sized(0.08, 0.5)
    places = [middle + (number - 0.5) * pitch for number in site.count(2, 3)]
    return scene.plus(
        *(features.crack(random, (x, y), heading, length_mm, width_mm * site.sized(0.7, 1.4)) for x, y in places)
    )


def crazed(site: Site, scene: Scene) -> Scene:
    """A net of cells, of which each side is a crack."""
    half_mm = min(0.6 * max(site.size_mm), CRAZED_ACROSS_MM / 2)
    cell_mm = half_mm * site.between(0.25, 0.55)
    grid = np.mgrid[-2 * half_mm : 2 * half_mm : cell_mm, -2 * half_mm : 2 * half_mm : cell_mm].reshape(2, -1).T
    net, width_mm = (
        Voronoi(grid + site.random.normal(0, 0.3 * cell_mm, grid.shape)),
        site.crack_width_mm or site.sized(0.06, 0.5),
    )
    sides = []
    for first, second in net.ridge_vertices:
        start, end = net.vertices[[first, second]]
        length_mm = float(np.hypot(*(end - start)))
        if min(first, second) < 0 or abs(start + end).max() > 2 * half_mm or not 1 < length_mm < 3 * cell_mm:
            continue
        points = features.path(site.random, (0, 0), np.arctan2(*(end - start)[::-1]), length_mm, 0.22)
        points += np.linspace(start - points[0], end - points[-1], len(points)) + site.middle_mm
        sides.append(Crack(points, width_mm * site.sized(0.65, 1.5) * site.swell(points, 0.1, 4)))
    return scene.plus(*sides)


CRACKS: dict[str, Kind] = {
    "hairline crack": _plain(0.05, 0.15),
    "fine crack": _plain(0.15, 1),
    "wide crack": _plain(1, 5),
    "gaping crack": _plain(5, 20),
    "short crack": short,
    "tapering crack": tapering,
    "swelling crack": swelling,
    "stepped crack": stepped,
    "leaning crack": leaning,
    "chipped crack": chipped,
    "worn crack": worn,
    "silted crack": silted,
    "leached crack": leached,
    "white-filled crack": filled_white,
    "rusty crack": rusty,
    "straight crack": straight,
    "branched crack": branched,
    "parallel cracks": parallel,
    "crazing": crazed,
}
