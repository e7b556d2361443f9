"""Relief that builders left on purpose or in passing, and things that hang before it. None is a defect."""

from dataclasses import replace

import numpy as np

from rig.core.arrays import Floats, Points
from rig.simulator import features
from rig.simulator.kinds.site import RUST, Kind, Site
from rig.simulator.plot import Plot
from rig.simulator.scene import Colour, Mark, Scene, Strip
from rig.simulator.sections import joined

MOST_BUGHOLES = 150


def _scaled(corners_mm: Floats, wider: Floats, deeper: Floats) -> Floats:
    return joined(corners_mm * np.stack([wider, deeper], -1)[:, None])


def groove_of(site: Site, kind: str, line: Points, width_mm: float, depth_mm: float, uneven: float = 0) -> Strip:
    """With a round bottom."""
    angles = np.linspace(np.pi, 0, 5)
    corners = np.c_[width_mm / 2 * np.cos(angles), -depth_mm * np.sin(angles).round(6)]
    faces = _scaled(corners, site.swell(line, uneven / 2, 8), site.swell(line, uneven, 15))
    return Strip(kind, line, faces, np.r_[1, np.full(4, site.between(0.75, 1)), 1], ragged_mm=0.25 * uneven * width_mm)


def offset_of(site: Site, line: Points, step_mm: float) -> Strip:
    half = site.either_way() * step_mm / 2
    corners = np.array([(-0.15 * step_mm, -half), (0.15 * step_mm, half)])
    faces = _scaled(corners, np.ones(len(line)), site.swell(line, 0.12, 30))
    return Strip("form offset", line, faces, np.ones(3), ragged_mm=site.between(0.01, 0.06))


def _slot(width_mm: float, depth_mm: float) -> Floats:
    half = width_mm / 2
    return joined(np.array([(-half, 0), (-half, -depth_mm), (half, -depth_mm), (half, 0)]))


def sawn_joint(site: Site, scene: Scene) -> Scene:
    wall, floor = site.between(0.6, 1.1), site.between(0.4, 1)
    faces = _slot(site.between(3, 8), site.sized(6, 40))
    tones = np.array([1, wall, floor, wall, 1])
    return scene.plus(Strip("joint", site.built_line(), faces, tones, roughness=0.03, ragged_mm=site.between(0, 0.04)))


def formed_joint(site: Site, scene: Scene) -> Scene:
    return scene.plus(features.joint(site.random, site.place(), site.built_heading(), 1.8 * site.span_mm))


def sealed_joint(site: Site, scene: Scene) -> Scene:
    """The sealant sags between its lips."""
    half, sunk = site.between(3, 11), site.between(0.3, 3)
    corners = np.array(
        [
            (-half, 0),
            (-half, -sunk),
            (-half / 2, -sunk - half / 6),
            (half / 2, -sunk - half / 6),
            (half, -sunk),
            (half, 0),
        ]
    )
    colour = site.any_of((0.03, 0.03, 0.03), (0.2, 0.2, 0.21), (0.55, 0.53, 0.48))
    return scene.plus(Strip("joint", site.built_line(), joined(corners), np.ones(7), colour, 0.02, 0.03))


def groove(site: Site, scene: Scene) -> Scene:
    """Tooled, or a drip groove."""
    width_mm = site.between(4, 14)
    return scene.plus(groove_of(site, "groove", site.built_line(), width_mm, width_mm * site.between(0.25, 0.7), 0.03))


def scratches(site: Site, scene: Scene) -> Scene:
    """Shallow, pale with crushed paste, and smoothly curved."""
    for _ in site.count(1, 4):
        line, width_mm = features.path(*site.line(0.2, 0.9), jag=0, step=1), site.sized(0.2, 1.5)
        scratch = groove_of(site, "scratch", line, width_mm, width_mm * site.between(0.05, 0.25), 0.2)
        scene = scene.plus(replace(scratch, tones=np.r_[1, np.full(4, site.between(1, 1.7)), 1]))
    return scene


def form_offset(site: Site, scene: Scene) -> Scene:
    return scene.plus(offset_of(site, site.built_line(), site.sized(0.4, 4)))


def fin(site: Site, scene: Scene) -> Scene:
    return scene.plus(features.fin(site.random, site.place(), site.built_heading(), 1.8 * site.span_mm))


def hanging(kind: str, line: Points, thick_mm: float, clear_mm: Floats, colour: Colour) -> Strip:
    """Round, and `clear_mm` off the surface at each point."""
    angles = np.linspace(2 * np.pi, 0, 7)
    ring = thick_mm / 2 * np.c_[np.cos(angles), 1 + np.sin(angles)] + clear_mm[:, None, None] * (0, 1)
    ground = joined(np.zeros((len(line), 1, 2)))
    faces = np.concatenate([ground[:, :1], joined(ring)[:, 1:-1], ground[:, 1:]], axis=1)
    return Strip(kind, line, faces, np.ones(8), colour, roughness=0, hangs=True)


def wire(site: Site, scene: Scene) -> Scene:
    line = features.path(*site.line(), jag=0, step=2)
    colour = site.any_of((0.03, 0.03, 0.03), (0.12, 0.12, 0.13), RUST, (0.6, 0.6, 0.6))
    return scene.plus(hanging("wire", line, site.sized(0.4, 4), site.sized(0.3, 7) * site.swell(line, 0.3, 40), colour))


def cobweb(site: Site, scene: Scene) -> Scene:
    """Dusty threads, from one anchor."""
    anchor, heading = site.place(0.4), site.between(0, 2 * np.pi)
    for _ in site.count(2, 5):
        line = features.straight(
            (0, 0), heading + site.between(-1.2, 1.2), min(150, site.span_mm * site.between(0.4, 1))
        )
        clear_mm = np.linspace(0, site.between(1, 5), len(line))
        scene = scene.plus(
            hanging(
                "cobweb", line - line[0] + anchor, site.sized(0.04, 0.25), clear_mm, site.near((0.55, 0.54, 0.5), 0.3)
            )
        )
    return scene


def bugholes(site: Site, scene: Scene) -> Scene:
    count = min(MOST_BUGHOLES, 2 + site.random.poisson(site.size_mm[0] * site.size_mm[1] / site.sized(400, 2500)))
    radii_mm = (0.6 + site.random.exponential(1, count)).clip(max=6)
    return scene.plus(*(features.hole(site.random, site.place(0.5), radius_mm) for radius_mm in radii_mm))


def tie_hole(site: Site, scene: Scene) -> Scene:
    return scene.plus(features.hole(site.random, site.place(), site.between(9, 15), "tie hole"))


def plugged_tie(site: Site, scene: Scene) -> Scene:
    plot = Plot(features.blob(site.random, site.place(), site.between(10, 16), 0.005))
    depth = (plot.inward_mm / 0.6).clip(max=1) * site.between(0.3, 2)
    return scene.plus(plot.shape("tie hole", depth, np.full_like(depth, site.between(0.7, 1.3)), 0.08))


def patch(site: Site, scene: Scene) -> Scene:
    """A sound repair: other mortar, with a feathered edge that stands a little proud."""
    radius_mm = min(site.size_mm) * site.between(0.2, 0.45)
    outline = site.outline(radius_mm, site.between(1, 2))
    colour = site.near(scene.finish.colour, 0.3)
    half_mm = site.between(0.5, 1.5)
    ridge = joined(np.array([(-half_mm, 0), (0, site.between(0.05, 0.35)), (half_mm, 0)]))
    edge = Strip("patch", np.r_[outline, outline[:1]], ridge, np.ones(4), ragged_mm=0.15)
    return scene.plus(Plot(outline, 2).stain("patch", colour, 0.3), edge)


def grout_runs(site: Site, scene: Scene) -> Scene:
    """Paste that ran down from the next pour, and set."""
    for _ in site.count(1, 3):
        line = features.path(site.random, site.place(), np.pi / 2, site.span_mm * site.between(0.4, 1.2), 0.02, 1.5)
        half_mm, angles = site.between(1, 3.5), np.linspace(np.pi, 0, 6)
        corners = half_mm * np.c_[np.cos(angles), site.between(0.2, 0.5) * np.sin(angles).round(6)]
        swell, tone = site.swell(line, 0.2, 10), site.between(0.9, 1.4)
        run = Strip("run", line, _scaled(corners, swell, swell), np.ones(7), roughness=0.05)
        scene = scene.plus(Mark("run", line, 2 * half_mm, (tone,) * 3, 0.1, swell), run)
    return scene


WORKS: dict[str, Kind] = {
    "patch": patch,
    "bugholes": bugholes,
    "tie hole": tie_hole,
    "plugged tie": plugged_tie,
    "sawn joint": sawn_joint,
    "formed joint": formed_joint,
    "sealed joint": sealed_joint,
    "groove": groove,
    "scratches": scratches,
    "form offset": form_offset,
    "fin": fin,
    "grout runs": grout_runs,
    "wire": wire,
    "cobweb": cobweb,
}
