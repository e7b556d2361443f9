"""Concrete that has broken away, or was never there. Each is sized to its site."""

from dataclasses import replace

import cv2
import numpy as np

from rig.core.arrays import Floats
from rig.simulator.features import broken_out
from rig.simulator.kinds.site import RUST, Kind, Site
from rig.simulator.plot import Plot
from rig.simulator.scene import Scene, Shape

VASTEST_MM2 = 130_000
DEEPEST_MM = 50
CONCRETE = 0.32
"""The usual albedo, against which a shape's tones are given."""


def _radius_mm(site: Site) -> float:
    """It fits the site, and is no pop-out if the site allows."""
    largest_mm = float(np.clip(0.28 * min(site.size_mm), 12, 90))
    return site.sized(max(10, 0.3 * largest_mm), largest_mm)


def bowl(site: Site, scene: Scene) -> Scene:
    radius_mm = _radius_mm(site)
    plot = Plot(site.outline(radius_mm, site.between(1, 2)))
    return scene.plus(broken_out(site.random, plot, radius_mm * site.between(0.15, 0.45)))


def slender(site: Site, scene: Scene) -> Scene:
    """As over a bar."""
    length_mm = max(50, site.between(0.5, 0.9) * max(site.size_mm))
    width_mm = float(np.clip(length_mm / site.between(4, 9), 10, 60))
    plot = Plot(site.outline((length_mm * width_mm) ** 0.5 / 2, length_mm / width_mm))
    return scene.plus(broken_out(site.random, plot, width_mm * site.between(0.2, 0.5)))


def vast(site: Site, scene: Scene) -> Scene:
    """It leaves little of the surface to measure from."""
    area_mm2 = min(VASTEST_MM2, site.between(0.25, 0.6) * site.size_mm[0] * site.size_mm[1])
    radius_mm = (area_mm2 / np.pi) ** 0.5
    plot = Plot(site.outline(radius_mm, site.between(1, 1.7), site.place(0.05)))
    depth_mm = min(DEEPEST_MM, max(4, radius_mm * site.between(0.08, 0.3)))
    return scene.plus(broken_out(site.random, plot, depth_mm, site.sized(1, 10)))


def scaling(site: Site, scene: Scene) -> Scene:
    """Frost has taken the skin off."""
    plot = Plot(site.outline(1.3 * _radius_mm(site), site.between(1, 2.5)))
    return scene.plus(
        broken_out(site.random, plot, site.between(1.5, 4), site.between(0.3, 1.5), site.between(0.7, 0.95))
    )


def cut_off(site: Site, scene: Scene) -> Scene:
    """Its middle is near the site's edge."""
    radius_mm, toward = 1.3 * _radius_mm(site), site.random.uniform(-1, 1, 2)
    x, y = site.middle_mm + toward / abs(toward).max() * (np.array(site.size_mm) / 2 - site.between(0, 0.4) * radius_mm)
    plot = Plot(site.outline(radius_mm, site.between(1, 1.5), (x, y)))
    return scene.plus(broken_out(site.random, plot, radius_mm * site.between(0.15, 0.4)))


def steep(site: Site, scene: Scene) -> Scene:
    radius_mm = _radius_mm(site)
    plot, depth_mm = (
        Plot(site.outline(radius_mm, site.between(1, 2))),
        min(DEEPEST_MM, radius_mm * site.between(0.4, 1)),
    )
    return scene.plus(
        broken_out(site.random, plot, depth_mm, depth_mm * site.between(0.03, 0.12), site.between(0.75, 0.95))
    )


def pop_out(site: Site, scene: Scene) -> Scene:
    """A cone, with the stone that burst at its tip."""
    radius_mm = site.sized(5, float(np.clip(0.3 * min(site.size_mm), 6, 25)))
    plot = Plot(site.outline(radius_mm, site.between(1, 1.3), site.place(0.2)))
    share = cv2.GaussianBlur(plot.inward_mm, (0, 0), 0.2 * plot.px_per_mm) * (plot.inward_mm > 0)
    cone = (share / share.max() / site.between(0.65, 0.95)).clip(max=1)
    depth = cone * (1 + 0.04 * plot.bumps(site.random, radius_mm / 5))
    tone = np.where(
        cone[..., None] > 0.85, site.any_of((0.6, 0.5, 0.35), (0.7, 0.7, 0.65), (0.15, 0.13, 0.1)), CONCRETE
    )
    depth_mm = radius_mm * site.between(0.35, 0.8)
    return scene.plus(plot.shape("spall", depth * depth_mm / depth.max(), tone / CONCRETE, 0.12))


def honeycomb(site: Site, scene: Scene) -> Scene:
    """Stones with no mortar between them."""
    plot, stone_mm = Plot(site.outline(1.2 * _radius_mm(site), site.between(1, 3))), site.between(7, 16)
    stone, rise = plot.pebbles(site.random, stone_mm, 0.01 * stone_mm)
    sunk_mm = site.random.uniform(0.5, 0.3 * stone_mm, stone.max() + 1)
    depth = (rise * sunk_mm[stone] + (1 - rise) * stone_mm * site.between(0.6, 1.1)) * (plot.inward_mm / 3).clip(max=1)
    return scene.plus(plot.shape("spall", depth, (0.55 + 0.45 * rise) * site.between(0.8, 1.1), 0.1))


def rebar(site: Site, scene: Scene) -> Scene:
    radius_mm, bar_mm = max(22, 1.2 * _radius_mm(site)), float(site.random.choice([8, 10, 12, 16, 20, 25]))
    bar_mm = min(bar_mm, 0.55 * radius_mm)
    cover_mm = min(site.between(0.2, 0.4) * radius_mm, DEEPEST_MM - bar_mm)
    plot = Plot(site.outline(radius_mm, site.between(1, 3)), px_per_mm=6)
    spall = broken_out(site.random, plot, cover_mm + bar_mm * site.between(0.6, 1), ledge=site.between(0.4, 0.7))
    deepest = plot.places_mm().reshape(-1, 2)[spall.height_mm.argmin()]
    along = np.linalg.svd(plot.outline_mm - plot.outline_mm.mean(axis=0), full_matrices=False)[2][0]
    heading = float(np.arctan2(along[1], along[0]))
    bars = [(deepest, heading, cover_mm, bar_mm)]
    if radius_mm > 40:  # A link lies across the main bar, nearer to the surface.
        bars.append((deepest + along * site.between(-0.6, 0.6) * radius_mm, heading + np.pi / 2, cover_mm - 6, 8))
    for place, heading, top_mm, across_mm in bars:
        spall = _with_bar(site, plot, spall, (plot.places_mm() - place), heading, top_mm, across_mm)
    return scene.plus(spall)


def _with_bar(
    site: Site, plot: Plot, spall: Shape, from_bar_mm: Floats, heading: float, top_mm: float, bar_mm: float
) -> Shape:
    along, across = (
        from_bar_mm @ way for way in ((np.cos(heading), np.sin(heading)), (-np.sin(heading), np.cos(heading)))
    )
    ribs = np.cos(2 * np.pi * (along + 0.5 * abs(across)) / (0.7 * bar_mm)).clip(0) ** 2 * site.between(0.02, 0.07)
    radius_mm = bar_mm * (0.5 + ribs + site.between(0, 0.015) * plot.bumps(site.random, 1.5))
    top = np.sqrt((radius_mm**2 - across**2).clip(0)) - top_mm - bar_mm / 2
    bare = (abs(across) < radius_mm) & (top > spall.height_mm)
    rusty = site.random.random() < 0.85
    blotches = np.exp(0.25 * plot.bumps(site.random, 3))[..., None]
    steel = np.array(site.near((0.16, 0.07, 0.035) if rusty else (0.1, 0.1, 0.11), 0.25)) * blotches / CONCRETE
    near_bar = cv2.GaussianBlur(bare.astype(np.float32), (0, 0), bar_mm * site.between(0.2, 0.6) * plot.px_per_mm)
    stained = (2.2 * near_bar * blotches[..., 0]).clip(0, 0.9) * (plot.inward_mm > 0) * rusty
    tone = spall.tone + stained[..., None] * (np.array(RUST) / CONCRETE - spall.tone)
    return replace(
        spall,
        height_mm=np.where(bare, top, spall.height_mm).astype(np.float32),
        tone=np.where(bare[..., None], steel, tone).astype(np.float32),
        signs=spall.signs + plot.signs("exposed rebar", bare) + plot.signs("rust", stained > 0.45),
    )


SPALLS: dict[str, Kind] = {
    "spall": bowl,
    "slender spall": slender,
    "vast spall": vast,
    "scaling": scaling,
    "cut-off spall": cut_off,
    "steep spall": steep,
    "pop-out": pop_out,
    "honeycombing": honeycomb,
    "exposed rebar": rebar,
}
