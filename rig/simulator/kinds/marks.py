"""What is flat: lines that were drawn, and stains."""

import numpy as np

from rig.simulator import features
from rig.simulator.kinds.site import RUST, SALT, Kind, Site
from rig.simulator.plot import Plot
from rig.simulator.scene import Colour, Mark, Scene

Range = tuple[float, float]
WHITE, YELLOW, RED, BLUE, BLACK = (
    (0.8, 0.8, 0.78),
    (0.75, 0.6, 0.06),
    (0.55, 0.05, 0.04),
    (0.05, 0.15, 0.5),
    (0.03,) * 3,
)


def _drawn(kind: str, widths_mm: Range, gaps: Range, softness: float, *colours: Colour) -> Kind:
    def draw(site: Site, scene: Scene) -> Scene:
        width_mm, colour = site.sized(*widths_mm), site.any_of(*colours)
        for _ in site.count(1, 2):
            line = features.path(*site.line(0.4, 1.2), site.between(0, 0.1), max(0.5, width_mm / 2))
            swell = site.swell(line, 0.15, 8)
            scene = scene.plus(
                Mark(kind, line, width_mm, colour, softness * width_mm, swell, True, site.between(*gaps))
            )
        return scene

    return draw


def _runs(kind: str, widths_mm: Range, *colours: Colour) -> Kind:
    """They run down the image, and thin as they go."""

    def draw(site: Site, scene: Scene) -> Scene:
        heading, colour = np.pi / 2 + site.between(-0.15, 0.15), site.any_of(*colours)
        for _ in site.count(1, 4):
            width_mm, length_mm = site.sized(*widths_mm), site.span_mm * site.between(0.4, 1.2)
            line = features.path(site.random, site.place(0.4), heading, length_mm, 0.02, max(1, width_mm / 2))
            swell = site.swell(line, 0.2, 10) * np.linspace(1.3, 0.4, len(line))
            scene = scene.plus(
                Mark(
                    kind,
                    line,
                    width_mm,
                    colour,
                    width_mm * site.between(0.03, 0.25),
                    swell,
                    True,
                    0.1,
                    site.between(0.15, 0.45),
                )
            )
        return scene

    return draw


def _blotch(kind: str, *colours: Colour) -> Kind:
    def draw(site: Site, scene: Scene) -> Scene:
        radius_mm = min(site.size_mm) * site.between(0.1, 0.35)
        softness_mm = radius_mm * site.sized(0.01, 0.15)
        outline = features.blob(site.random, site.place(), radius_mm, site.between(0.15, 0.35))
        plot = Plot(outline, 3 * softness_mm, 4)
        strength = (
            site.between(0.55, 0.9) + 0.15 * plot.bumps(site.random, radius_mm / 3) + 0.1 * plot.bumps(site.random, 1.5)
        )
        return scene.plus(plot.stain(kind, site.any_of(*colours), softness_mm, strength))

    return draw


def lichen(site: Site, scene: Scene) -> Scene:
    """Rosettes, some of which have died back in the middle."""
    colour = site.any_of((0.55, 0.58, 0.48), (0.6, 0.45, 0.08), (0.05, 0.05, 0.04))
    for _ in site.count(3, 12):
        radius_mm = site.sized(2, 16)
        plot = Plot(features.blob(site.random, site.place(0.5), radius_mm, 0.12), 1)
        dead = (plot.inward_mm > radius_mm * site.between(0.3, 1.2)) * 0.6
        scene = scene.plus(
            plot.stain("lichen", site.near(colour), 0.15, 0.9 - dead + 0.3 * plot.bumps(site.random, 0.7))
        )
    return scene


MARKS: dict[str, Kind] = {
    "stain": _blotch("stain", (0.06, 0.055, 0.05), (0.15, 0.14, 0.12), (0.2, 0.18, 0.13)),
    "drips": _runs("drip", (0.8, 9), (0.07, 0.07, 0.065), (0.16, 0.155, 0.14)),
    "lichen": lichen,
    "seam": lambda site, scene: scene.plus(features.seam(*site.line())),
    "pencil": lambda site, scene: scene.plus(features.pencil(*site.line(0.6, 1.5))),
    "marker": _drawn("marker", (0.6, 3), (0, 0.1), 0.03, BLACK, RED, BLUE),
    "chalk": _drawn("chalk", (2, 8), (0.25, 0.55), 0.1, WHITE, YELLOW, (0.3, 0.45, 0.7)),
    "crayon": _drawn("crayon", (1.5, 6), (0.15, 0.45), 0.03, YELLOW, RED, BLUE, BLACK),
    "spray paint": _drawn("spray paint", (8, 25), (0, 0.1), 0.25, (0.8, 0.2, 0.03), (0.1, 0.6, 0.1), WHITE, BLACK),
}

SIGNS: dict[str, Kind] = {
    "rust stain": _blotch("rust", RUST),
    "rust runs": _runs("rust", (3, 14), RUST),
    "efflorescence": _blotch("efflorescence", SALT),
    "salt runs": _runs("efflorescence", (3, 14), SALT),
}
"""No crack or spall, but what an inspector records."""
