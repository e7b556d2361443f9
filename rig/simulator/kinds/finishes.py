"""What the whole of a sound surface may be like."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from rig.simulator.kinds.site import Kind, Site
from rig.simulator.kinds.works import groove_of, offset_of
from rig.simulator.plot import Plot
from rig.simulator.scene import Mark, Scene

PAINTS = ((0.8, 0.8, 0.77), (0.7, 0.65, 0.5), (0.4, 0.42, 0.44), (0.12, 0.13, 0.14), (0.15, 0.3, 0.2), (0.2, 0.3, 0.5))


def _finished(scene: Scene, **changes: Any) -> Scene:
    return replace(scene, finish=replace(scene.finish, **changes))


def _ranging(**ranges: tuple[float, float]) -> Kind:
    return lambda site, scene: _finished(scene, **{name: site.between(*ends) for name, ends in ranges.items()})


def _painted(**ranges: tuple[float, float]) -> Kind:
    return lambda site, scene: _finished(_ranging(**ranges)(site, scene), paint=site.any_of(*PAINTS))


def dark(site: Site, scene: Scene) -> Scene:
    return _finished(scene, colour=site.near((0.09, 0.09, 0.085), 0.2))


def tined(site: Site, scene: Scene) -> Scene:
    """A deck that was raked while it was soft."""
    width_mm, depth_mm = site.between(2, 4), site.between(1, 4)
    lines = site.parallels(max(site.between(12, 26), site.span_mm / 60), site.built_heading())
    grooves = [groove_of(site, "tine", line, width_mm, depth_mm, uneven=0.2) for line in lines]
    return _finished(scene, roughness=site.between(0.08, 0.18)).plus(*grooves)


def board_marked(site: Site, scene: Scene) -> Scene:
    """Each board left its own tone, its grain, and a small step to the next."""
    board_mm, heading = site.between(40, 150), site.built_heading()
    across = np.array([-np.sin(heading), np.cos(heading)])
    for edge in site.parallels(board_mm, heading):
        ends, tone = edge[[0, -1]], site.between(0.85, 1.12)
        scene = scene.plus(Mark("board", ends + across * board_mm / 2, board_mm, (tone,) * 3))
        for _ in range(int(board_mm / max(5, site.span_mm / 40))):
            sway = np.log(site.swell(edge, 1, 30))[:, None] + site.between(0, board_mm)
            width_mm, tone = site.sized(0.4, 3), site.between(0.8, 1.1)
            scene = scene.plus(Mark("wood grain", edge + sway * across, width_mm, (tone,) * 3, width_mm / 4, gaps=0.2))
        seam = Mark("seam", edge, site.between(0.5, 2), (site.between(0.55, 0.95),) * 3, 0.2)
        scene = scene.plus(seam, offset_of(site, edge, site.sized(0.1, 1)))
    return scene


def pebbled(site: Site, scene: Scene) -> Scene:
    """The paste was washed off the stones."""
    plot, stone_mm = Plot(site.whole(), px_per_mm=8), site.sized(5, 16)
    stone, rise = plot.pebbles(site.random, stone_mm, stone_mm * site.between(0.02, 0.08))
    count = stone.max() + 1
    warmth = site.random.normal(0.06, 0.05, (count, 1)) * (1, 0, -1.3)
    colours = np.exp(site.random.normal(-0.05, site.between(0.15, 0.45), (count, 1)) + warmth)
    tone = 1 + (4 * rise - 1.6).clip(0, 1)[..., None] * (colours[stone] - 1)
    depth = 0.01 + stone_mm * site.between(0.08, 0.22) * (1 - rise * site.random.uniform(0.6, 1, count)[stone])
    return scene.plus(plot.shape("pebbles", depth, tone, 0.04))


def bush_hammered(site: Site, scene: Scene) -> Scene:
    plot, pit_mm = Plot(site.whole(), px_per_mm=8), site.between(2, 5)
    pits = abs(plot.bumps(site.random, pit_mm)) + 0.3 * abs(plot.bumps(site.random, pit_mm / 2.7))
    stone = plot.cells(site.random, site.between(4, 9))
    tones = np.exp(site.random.normal(0.1, 0.15, stone.max() + 1)).astype(np.float32)
    depth = 0.01 + pits * pit_mm * site.between(0.1, 0.22)
    return scene.plus(plot.shape("hammered", depth, cv2.blur(tones[stone], (3, 3)), 0.1))


FINISHES: dict[str, Kind] = {
    "plain": lambda site, scene: scene,
    "dark": dark,
    "sandy": _ranging(roughness=(0.18, 0.35), matt_deg=(15, 30), grain=(0.1, 0.18)),
    "wavy": _ranging(waviness=(0.01, 0.04)),
    "broomed": _ranging(brushing=(0.15, 0.45), brushing_mm=(0.15, 0.45)),
    "trowelled": _ranging(swirls=(0.04, 0.15), waviness=(0, 0.015), roughness=(0.015, 0.05), gloss=(0, 0.02)),
    "tined": tined,
    "board-marked": board_marked,
    "pebbled": pebbled,
    "bush-hammered": bush_hammered,
    "matt paint": _painted(gloss=(0, 0.02), gloss_spread=(0.3, 0.4)),
    "gloss paint": _painted(gloss=(0.03, 0.05), gloss_spread=(0.06, 0.2), matt_deg=(0, 3)),
    "peeling paint": _painted(peeling=(0.45, 0.95), gloss=(0, 0.03)),
    "sealed": _ranging(gloss=(0.03, 0.05), gloss_spread=(0.08, 0.2)),
    "mica": _ranging(mica=(0.005, 0.04)),
    "wet": lambda site, scene: _finished(scene, wet=True),
    "damp": _ranging(damp=(0.5, 0.95)),
    "algae": _ranging(algae=(0.4, 0.95)),
}
