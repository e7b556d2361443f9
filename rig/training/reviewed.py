"""Reviewed scans as a training set: labelled tiles, and scenes in the form that the simulator's have."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rig.analysis.coverage import coverage_of
from rig.analysis.inputs import open_scan
from rig.core import polylines
from rig.core.arrays import U8, Array
from rig.core.findings import Verdict
from rig.core.observations import SIGNS
from rig.core.scan import Scan
from rig.core.stack import Stack
from rig.detect.encoding import TILE_PX, fit_to
from rig.detect.tiling import corners
from rig.store.folder import ScanFolder, folders_in
from rig.training.answers import EVERYWHERE, AnswerKey, Area, Known, answer_key
from rig.training.examples import SCENES, write_example
from rig.training.labelling import Truth, draw_mask
from rig.training.scenes import SCENE_PX, draw_openings, write_scene_files

HELD_BACK_EVERY = 5
MOST_PLAIN = {TILE_PX: 40, SCENE_PX: 10}
"""Of one scan's tiles, and of its scenes, in which neither the rig nor the reviewer saw anything."""


def scan_folders(data: Path) -> list[ScanFolder]:
    return folders_in(data / "scans")


def is_reviewed(scan: Scan, held_back: bool) -> bool:
    """And fit to learn from. Every fifth scan is held back from training, to compare models on."""
    is_usable = scan.captured and scan.standing_verdict is not Verdict.UNUSABLE
    return bool(scan.reviews) and is_usable and (scan.number % HELD_BACK_EVERY == 0) == held_back


def open_reviewed(folder: ScanFolder) -> tuple[Stack, AnswerKey]:
    """The blind spots are looked for again, since an older record has none."""
    stack = open_scan(folder)
    key = answer_key(folder.read(), coverage_of(stack).blind_spots)
    if stack.fault:
        key.blind.append(EVERYWHERE)
    return stack, key


def cut_reviewed_scan(out: Path, scan: Scan, stack: Stack, key: AnswerKey) -> None:
    frames = np.stack([stack.colour(light) for light in range(len(stack.planes))])
    for side_px, write in ((TILE_PX, _write_tile), (SCENE_PX, _write_scene)):
        plain = 0
        for number, window in _windows(stack, side_px, scan.number):
            is_plain = not window.holds(key.cracks + key.spalls + key.signs + key.look_alikes)
            if not is_plain or plain < MOST_PLAIN[side_px]:
                plain += write(out, f"{scan.id}-{number}", window, stack, frames, key) and is_plain


@dataclass(frozen=True)
class Window:
    """A square of the frame, cut short if the frame is smaller."""

    left: int
    top: int
    width: int
    height: int

    def cut(self, planes: Array) -> Array:
        return planes[:, self.top : self.top + self.height, self.left : self.left + self.width]

    def touches(self, areas: Iterable[Area]) -> bool:
        return any(area.touches(self.left, self.top, self.width, self.height) for area in areas)

    def holds(self, known: list[Known]) -> list[Known]:
        return [each for each in known if self.touches([each.area])]

    def mask(self, areas: Iterable[Area]) -> U8:
        mask = np.zeros((self.height, self.width), np.uint8)
        for area in areas:
            area.paint(mask, (self.left, self.top))
        return mask

    def lines_and_spalls(self, cracks: list[Known], spalls: list[Known]) -> U8:
        lines, outlines = ([each.area.points for each in some] for some in (cracks, spalls))
        square = draw_mask(lines, outlines, self.left, self.top, max(self.width, self.height))
        return square[:, : self.height, : self.width]


def _windows(stack: Stack, side_px: int, seed: int) -> Iterator[tuple[int, Window]]:
    """Numbered by place, and shuffled."""
    places = corners(stack.width_px, stack.height_px, side_px, TILE_PX // 4)
    for number in np.random.default_rng(seed).permutation(len(places)).tolist():
        left, top = places[number]
        yield number, Window(left, top, min(side_px, stack.width_px), min(side_px, stack.height_px))


def _write_tile(out: Path, name: str, window: Window, stack: Stack, frames: U8, key: AnswerKey) -> bool:
    """Only if its label and all of its mask are sure."""
    if window.touches(key.blind + key.maybe_broken):
        return False
    cracks, spalls = window.holds(key.cracks), window.holds(key.spalls)
    lines = [(crack.area.points, crack.class_width_mm) for crack in cracks]
    truth = Truth(stack.viewpoint.mm_per_px, lines, [spall.area.points for spall in spalls])
    label = truth.label(window.left, window.top)
    is_sound = not (cracks or spalls or window.holds(key.signs) or window.touches(key.maybe_signs))
    if label is None or (label == "none" and not is_sound):
        return False

    def as_tile(picture: U8) -> U8:
        return np.moveaxis(fit_to(np.moveaxis(picture, -1, 0), TILE_PX), 0, -1)

    colours, mask = window.cut(frames), fit_to(window.lines_and_spalls(cracks, spalls), TILE_PX)
    if stack.is_photo:
        write_example(out, label, name, as_tile(colours[0]), mask)
    else:
        planes = fit_to(window.cut(stack.planes), TILE_PX)
        write_example(out, label, name, planes, mask, fused=as_tile(colours.max(axis=0)), A=as_tile(colours[-1]))
    return True


def _write_scene(out: Path, name: str, window: Window, stack: Stack, frames: U8, key: AnswerKey) -> bool:
    """Unless nothing in it is known."""
    cracks, spalls, signs = (window.holds(some) for some in (key.cracks, key.spalls, key.signs))
    origin, seen = (window.left, window.top), ~window.mask(key.blind)
    measured = [(each.area.points - origin, each.widths_px) for each in cracks if each.widths_px is not None]
    defects = np.stack([*window.lines_and_spalls(cracks, spalls), draw_openings(measured, seen.shape)]) & seen
    sign_masks = np.stack([window.mask(each.area for each in signs if each.kind == kind) for kind in SIGNS]) & seen

    doubts = key.blind + key.maybe_broken
    unmeasured = [each.area for each in cracks if each.widths_px is None]
    unsure = np.stack([window.mask(doubts + more) for more in ([], key.maybe_signs, unmeasured)])
    if not seen.any() or (unsure.all() and not (cracks or spalls or signs or window.holds(key.look_alikes))):
        return False
    truth = _truth(window, stack, key)
    write_scene_files(
        out / SCENES / name, list(window.cut(frames)), truth, defects=defects, signs=sign_masks, unsure=unsure
    )
    return True


def _truth(window: Window, stack: Stack, key: AnswerKey) -> dict[str, object]:
    """With the simulator's keys. Each thing is listed whole, so its points may leave the window."""
    origin = np.array((window.left, window.top))
    cracks, spalls, signs, look_alikes = map(window.holds, (key.cracks, key.spalls, key.signs, key.look_alikes))

    def points(known: Known) -> object:
        return polylines.as_points(known.area.points - origin)

    def widths_mm(crack: Known) -> object:
        return None if crack.widths_px is None or not stack.mm_per_px else list(map(stack.mm, crack.widths_px))

    sizes = {"area_mm2", "depth_mm", "volume_mm3", "leaves_frame"}
    viewpoint = stack.viewpoint.model_dump(mode="json") | {"centre_px": (stack.viewpoint.centre_px - origin).tolist()}
    return {
        "mm_per_px": stack.mm_per_px,
        "kinds": sorted({each.kind for each in cracks + spalls + signs + look_alikes}),
        "unlabelled": key.unsought,
        "viewpoint": viewpoint,
        "cracks": [
            {"points": points(each), "widths_mm": widths_mm(each), "step_mm": each.entry.step_mm} for each in cracks
        ],
        "spalls": [{"outline": points(each), **each.entry.model_dump(include=sizes)} for each in spalls],
        "strips": [{"kind": each.kind, "points": points(each), "closed": each.area.closed} for each in look_alikes],
    }
