"""Training tiles with known truth: five-light simulator scenes, and cracks painted on real photos."""

from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from rig.core import polylines
from rig.core.arrays import U8, Floats
from rig.core.calibration import Lens
from rig.core.geometry import Geometry
from rig.detect.encoding import TILE_PX
from rig.imaging import srgb
from rig.imaging.files import read_picture
from rig.simulator.features import log_uniform
from rig.simulator.invent import LOOK_ALIKES, invent
from rig.simulator.optics import Focus
from rig.simulator.painting import paint
from rig.simulator.render import Renderer
from rig.simulator.scene import Mark
from rig.simulator.view import View, Window
from rig.training.augment import SCOUT_TILE_PX
from rig.training.examples import Example, find_examples, write_example
from rig.training.labelling import Truth, draw_mask

LENS = Lens(width_px=5472, height_px=3648, focal_px=(3333.3, 3333.3), centre_px=(2735.5, 1823.5))
MM_PER_PX = 0.105
SIDE_PX = 2 * TILE_PX


class SoundPhotos:
    """The sound tiles of a labelled set, grouped by the photo that they were cut from."""

    def __init__(self, folder: Path) -> None:
        self._scenes: dict[str, list[Example]] = defaultdict(list)
        for example in find_examples(folder):
            if example.label == "none" and not example.held_back:
                self._scenes[example.scene].append(example)
        self._names = [name for name, tiles in self._scenes.items() for _ in tiles]

    def draw(self, random: Generator, side_px: int, zoom: float = 1) -> U8:
        """A square of one tile at some zoom, mirrored where the tile is too small."""
        tiles = self._scenes[self._names[random.integers(len(self._names))]]
        photo = read_picture(tiles[random.integers(len(tiles))].path).srgb()
        photo = cv2.resize(photo, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
        return np.pad(photo, [(0, side_px), (0, side_px), (0, 0)], "symmetric")[:side_px, :side_px].copy()


def simulate_scene(folder: Path, seed: int, index: int, photos: SoundPhotos | None, exposure: float = 1) -> None:
    """Up to four tiles of one scene, from anywhere in the frame of a rig of about the usual build."""
    random = np.random.default_rng([seed, index])
    view = View(
        LENS,
        Geometry(lamp_distance_mm=random.uniform(300, 360), lamp_elevation_deg=random.uniform(43, 57)),
        distance_mm=350 * random.uniform(0.9, 1.1),
        tilt_deg=(random.normal(0, 3), random.normal(0, 3)),
    )
    reach = random.choice([0.2, 1]) * (np.array(LENS.centre_px) - TILE_PX)
    left, top = (LENS.centre_px + random.uniform(-1, 1, 2) * reach - TILE_PX).astype(int).tolist()
    window = left, top, SIDE_PX, SIDE_PX
    x, y = view.sight((left + TILE_PX, top + TILE_PX, 1, 1)).surface_mm[:, 0, 0]

    cracks = random.choice([0, 1, 2], p=[0.4, 0.48, 0.12])
    widths_mm = [log_uniform(random, *((0.05, 0.28) if random.random() < 0.55 else (0.3, 3))) for _ in range(cracks)]
    often = ("pencil", "algae", "bugholes")
    look_alikes = [name for name in LOOK_ALIKES if random.random() < (0.2 if name in often else 0.09)]
    photo = None
    if photos and random.random() < 0.55:
        photo = srgb.to_linear(photos.draw(random, SCOUT_TILE_PX)).astype(np.float32)
        photo *= 0.3 / photo.mean()
    size_mm = SIDE_PX * MM_PER_PX
    scene = invent(random, (size_mm, size_mm), widths_mm, int(random.random() < 0.17), look_alikes, photo, (x, y))
    frames = _photograph(random, Renderer(scene, view, Focus(random.uniform(0.5, 1.0))), window, exposure)

    def project(points_mm: Floats) -> Floats:
        return np.asarray(view.project(points_mm) - (left, top))

    truth = Truth(
        MM_PER_PX,
        [(project(crack.points_mm), float(np.median(crack.widths_mm))) for crack in scene.cracks],
        [project(spall.outline_mm) for spall in scene.spalls],
    )
    # The scout maps pencil too: a flat line is to be traced and marked, never dropped unseen.
    lines = [line for line, _ in truth.cracks] + [
        project(m.points_mm) for m in scene.marks if isinstance(m, Mark) and m.kind == "pencil"
    ]
    for number, (row, column) in enumerate(TILE_PX * np.argwhere(np.ones((2, 2)))):
        label = truth.label(column, row)
        if label is None or (label == "none" and not look_alikes and random.random() < 0.6):
            continue
        tile = frames[:, row : row + TILE_PX, column : column + TILE_PX]
        colours = {"fused": srgb.to_srgb(tile.max(axis=0)), "A": srgb.to_srgb(tile[4])}
        planes, mask = (np.stack([srgb.grey(frame) for frame in tile]), draw_mask(lines, truth.spalls, column, row))
        write_example(folder, label, f"sim{seed}x{index}-{number}", planes, mask, **colours)


def _photograph(random: Generator, renderer: Renderer, window: Window, exposure: float) -> Floats:
    """R, D, L, U and A in 16-bit linear RGB, each brought to mid-grey after its shot noise."""
    frames = renderer.render(window)
    daylight = frames[4] * random.choice([0, random.uniform(0, 0.08)])
    frames[4] = frames[:4].mean(axis=0)
    electrons = log_uniform(random, 3_000, 40_000) * exposure
    for frame in frames:
        frame += daylight
        noise = random.standard_normal(frame.shape[:2], np.float32)
        noise = cv2.GaussianBlur(noise, (0, 0), random.uniform(0.2, 0.7))[..., None]
        frame += cv2.sqrt((frame + 1e-3) / electrons) * noise
        np.minimum(frame, 1.5 / exposure, out=frame)
        frame *= 0.2 * srgb.WHITE / frame.mean()
    return frames.clip(0, srgb.WHITE).astype(np.uint16)


def paint_photo(folder: Path, seed: int, index: int, photos: SoundPhotos) -> None:
    random = np.random.default_rng([seed, index])
    photo = photos.draw(random, SCOUT_TILE_PX, random.choice([1, 1, random.uniform(0.6, 1), random.uniform(1, 1.5)]))
    cracks = random.choice([0, 1, 2], p=[0.25, 0.55, 0.2])
    painted, lines = paint(random, photo, cracks, formwork=random.random() < (0.4 if cracks else 0.9))
    if lines and not any(polylines.within(line, SCOUT_TILE_PX, SCOUT_TILE_PX, 32).sum() > 30 for line in lines):
        return
    mask = draw_mask(lines, [], side=SCOUT_TILE_PX)
    write_example(folder, "crack" if lines else "none", f"painted{seed}x{index}-0", painted, mask)
