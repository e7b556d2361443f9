"""Training tiles with known truth: five-light simulator scenes, and cracks painted on real photos."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from rig.core import polylines
from rig.core.arrays import U8
from rig.core.geometry import Geometry
from rig.detect.encoding import TILE_PX
from rig.imaging import srgb
from rig.imaging.files import read_picture
from rig.simulator.features import log_uniform
from rig.simulator.invent import any_kinds, specimen
from rig.simulator.kinds import SPALLS
from rig.simulator.trial import FIELD_MM, FULL_SIZE_MM_PER_PX, Trial, Viewfinder
from rig.training.examples import PHOTO_TILE_PX, SCENES, Example, find_examples, write_example
from rig.training.labelling import THICK_FROM_MM, Truth, draw_mask
from rig.training.painting.brushes import built_heading
from rig.training.painting.cracks import with_cracks
from rig.training.painting.look_alikes import with_look_alikes, with_tines
from rig.training.scenes import SCENE_PX, pencil_lines, write_scene

SCALES_MM_PER_PX = 0.02, 3
CRACK_WIDTHS_MM = 0.05, 20
CRACK_WIDTHS_PX = 0.5, 60
"""Finer cannot be seen, and wider leaves no surface in the picture."""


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


def simulate_scene(
    folder: Path,
    seed: int,
    index: int,
    photos: SoundPhotos | None,
    exposure: float = 1,
    other_scales: float = 0,
    one_of: Sequence[str] = (),
) -> None:
    """One whole scene and, unless it is among the share that is at other scales than the rig's, up to four tiles."""
    random, name = np.random.default_rng([seed, index]), f"sim{seed}x{index}"
    at_rigs_scale = random.random() >= other_scales
    mm_per_px, width_mm = FULL_SIZE_MM_PER_PX * random.uniform(0.9, 1.1), None
    if random.random() < 0.5:  # Most kinds would otherwise be thick.
        width_mm = log_uniform(random, CRACK_WIDTHS_MM[0], THICK_FROM_MM)
    if not at_rigs_scale:
        mm_per_px = log_uniform(random, *SCALES_MM_PER_PX)
        width_mm = log_uniform(random, *np.clip(np.multiply(CRACK_WIDTHS_PX, mm_per_px), *CRACK_WIDTHS_MM))
    photo = None
    if photos and random.random() < 0.55:
        photo = srgb.to_linear(photos.draw(random, PHOTO_TILE_PX)).astype(np.float32)
        photo *= 0.3 / photo.mean()
    viewfinder, kinds = _any_rig(random, mm_per_px), any_kinds(random, cracks=0.55, spalls=0.25, evenly=True)
    if one_of:
        wanted = str(random.choice(one_of))
        kinds = [kind for kind in kinds if kind != wanted and not (kind in SPALLS and wanted in SPALLS)] + [wanted]
    scene = specimen(viewfinder.site([seed, index, 1], width_mm), *kinds, photo=photo)
    shown = viewfinder.photograph(scene, exposure * log_uniform(random, 0.5, 1.2))
    frames = [shown.stack.colour(light) for light in range(5)]
    write_scene(folder / SCENES / name, shown, frames, kinds)
    if at_rigs_scale:
        _cut_tiles(folder, name, shown, np.stack(frames))


def _any_rig(random: Generator, mm_per_px: float) -> Viewfinder:
    """Anywhere in the frame of a rig of about the usual build, made larger if the picture would not fit."""
    larger = max(1, SCENE_PX * mm_per_px / min(FIELD_MM))

    def sometimes(chance: float, most: float) -> float:
        return random.uniform(0, most) if random.random() < chance else 0

    geometry = Geometry(
        distance_mm=350 * larger,
        lamp_distance_mm=random.uniform(300, 360) * larger,
        lamp_elevation_deg=random.uniform(43, 57),
    )
    x, y = random.choice([0.2, 1]) * random.uniform(-1, 1, 2)
    return Viewfinder(
        (SCENE_PX, SCENE_PX),
        (x, y),
        mm_per_px,
        geometry,
        seed=int(random.integers(2**31)),
        tilt_deg=(random.normal(0, 2), random.normal(0, 2)),
        lamp_length_mm=random.uniform(60, 220) * larger,
        lamp_beam=random.uniform(0.7, 1.5),
        daylight=sometimes(0.5, 0.1),
        blur_px=random.uniform(0.45, 0.9) + sometimes(0.2, 1.5),
        tremor_px=sometimes(0.15, 1.5),
        smear_px=sometimes(0.1, 3),
        flicker=sometimes(0.1, 0.15),
    )


def _cut_tiles(folder: Path, name: str, shown: Trial, frames: U8) -> None:
    truth = Truth(
        shown.view.pixel_mm,
        [(crack.points, float(np.median(crack.widths_mm))) for crack in shown.cracks],
        [spall.outline for spall in shown.spalls],
    )
    lines = [crack.points for crack in shown.cracks] + pencil_lines(shown)
    for number, (row, column) in enumerate(TILE_PX * np.argwhere(np.ones((2, 2)))):
        if label := truth.label(column, row):
            tile = np.s_[:, row : row + TILE_PX, column : column + TILE_PX]
            colours = {"fused": frames[tile].max(axis=0), "A": frames[tile][4]}
            mask = draw_mask(lines, truth.spalls, column, row)
            write_example(folder, label, f"{name}-{number}", shown.stack.planes[tile], mask, **colours)


def paint_photo(folder: Path, seed: int, index: int, photos: SoundPhotos) -> None:
    random = np.random.default_rng([seed, index])
    photo = photos.draw(random, PHOTO_TILE_PX, random.choice([1, 1, random.uniform(0.6, 1), random.uniform(1, 1.5)]))
    count = random.choice([0, 1, 2], p=[0.25, 0.55, 0.2])
    if random.random() < 0.12:
        photo = with_tines(random, photo, built_heading(random))
    if random.random() < (0.55 if count else 0.95):
        photo = with_look_alikes(random, photo)
    painted, cracks = with_cracks(random, photo, count)
    lines = [crack.points for crack in cracks]
    if lines and not any(polylines.within(line, PHOTO_TILE_PX, PHOTO_TILE_PX, 32).sum() > 30 for line in lines):
        return
    mask = draw_mask(lines, [], side=PHOTO_TILE_PX)
    write_example(folder, "crack" if lines else "none", f"painted{seed}x{index}-0", painted, mask)
