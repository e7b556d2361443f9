"""Real photos: whether their cracks are noticed, and how closely they are traced."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from scipy.ndimage import binary_dilation
from skimage.morphology import skeletonize

from benchmarks.accuracy.command import findings_of, inputs
from benchmarks.accuracy.measures import Figures, f_score, mean, ratio, steps_of, within_reach
from rig.core.arrays import U8, Mask, Points
from rig.core.errors import InputError
from rig.core.findings import Findings, Verdict

SDNET_MM_PER_PX = 0.23
CELL_PX, BLOCK_CELLS = 256, 3
FINE_REACH_PX = 2
"""The usual tolerance on CrackForest, whose masks are drawn pixel by pixel."""
COARSE_REACH_PX = 4
"""For masks that are drawn as polygons."""
PLAINLY_CRACKED_PX = 100
"""A photo with this length of crack must not pass as sound."""


def tiles(data: Path) -> Figures:
    """A cracked tile is noticed if it is called `defects` or `review`."""

    def verdicts(label: str) -> list[Verdict | None]:
        paths = [path for path in inputs(data, f"sdnet/*/{label}/*.jpg") if path.parents[1].name != "train"]
        return [findings.verdict for findings in findings_of(paths, SDNET_MM_PER_PX).values()]

    cracked, sound = verdicts("crack"), verdicts("none")
    noticed = mean(verdict in (Verdict.DEFECTS, Verdict.REVIEW) for verdict in cracked)
    passed = mean(verdict is Verdict.SOUND for verdict in sound)
    return {
        "Tiles": len(cracked) + len(sound),
        "Balanced accuracy": (noticed + passed) / 2,
        "Cracked tiles noticed": noticed,
        "Sound tiles passed": passed,
    }


def walls(data: Path) -> Figures:
    """A cell that borders a cracked one is not scored, since the crack may well reach into it."""
    in_cracked: list[bool] = []
    in_sound: list[bool] = []
    with TemporaryDirectory() as scratch:
        for photo, findings in findings_of(inputs(data, "walls/*.jpg"), SDNET_MM_PER_PX).items():
            rows = photo.with_suffix(".txt").read_text().split()
            cracked = np.array([[cell == "#" for cell in row] for row in rows])
            sound = ~binary_dilation(cracked, np.ones((3, 3)))
            traced = _cells_traced(findings, cracked.shape)
            in_cracked += traced[cracked].tolist()
            in_sound += traced[sound].tolist()
            _save_blocks(photo, sound, Path(scratch))
        blocks = findings_of(sorted(Path(scratch).iterdir()), SDNET_MM_PER_PX).values()
    return {
        "Cracked cells traced": mean(in_cracked),
        "Sound cells traced": mean(in_sound),
        "Sound 768 px blocks": len(blocks),
        "Of those, called sound": mean(block.verdict is Verdict.SOUND for block in blocks),
    }


def trace(data: Path) -> Figures:
    """The mean F of the photos that have a crack. CrackForest is traced by path voting alone."""
    figures: Figures = {}
    for name, folder, command in (("CrackForest", "cfd", "trace"), ("UAV75", "uav75", "analyze")):
        found = findings_of(inputs(data, f"{folder}/*.jpg"), command=command)
        matches = [_match(photo, findings, FINE_REACH_PX) for photo, findings in found.items()]
        scores = [_pooled_f([match]) for match in matches if match.true_px]
        figures |= {f"{name}: cracked photos": len(scores), f"{name}: F within {FINE_REACH_PX} px": mean(scores)}
    return figures


def photos(data: Path) -> Figures:
    """One F for the lengths of all the photos together. They are given no scale."""
    figures: Figures = {}
    for name, pattern in (("Walls", "sites/*"), ("Smooth decks", "decks/smooth*"), ("Tined decks", "decks/tined*")):
        found = findings_of(inputs(data, f"{pattern}.jpg"))
        matches = {photo: _match(photo, found[photo], COARSE_REACH_PX, allow_for_width=True) for photo in found}
        cracked = [found[photo] for photo, match in matches.items() if match.true_px >= PLAINLY_CRACKED_PX]
        figures[f"{name}: photos"] = len(found)
        figures[f"{name}: F within {COARSE_REACH_PX} px"] = _pooled_f(list(matches.values()))
        figures[f"{name}: cracked but called sound"] = mean(each.verdict is Verdict.SOUND for each in cracked)
    return figures


@dataclass(frozen=True)
class Match:
    """Lengths in one photo."""

    traced_px: int
    on_mask_px: int
    true_px: int
    """Of the mask's centre line."""
    found_px: int


def _match(photo: Path, findings: Findings, reach_px: int, allow_for_width: bool = False) -> Match:
    """With `allow_for_width`, a line anywhere across a wide mask has found its centre."""
    mask = _read(photo.with_suffix(".mask.png"), cv2.IMREAD_GRAYSCALE) > 0
    centre, traced = skeletonize(mask), steps_of(findings.cracks)
    half_widths_px = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)[centre]
    found = within_reach(_points_in(centre), traced, half_widths_px.clip(reach_px) if allow_for_width else reach_px)
    on_mask = within_reach(traced, _points_in(mask), reach_px)
    return Match(len(traced), int(on_mask.sum()), len(found), int(found.sum()))


def _pooled_f(matches: list[Match]) -> float:
    precision = ratio(sum(each.on_mask_px for each in matches), sum(each.traced_px for each in matches))
    recall = ratio(sum(each.found_px for each in matches), sum(each.true_px for each in matches))
    return f_score(precision, recall)


def _points_in(mask: Mask) -> Points:
    rows, columns = np.nonzero(mask)
    return np.column_stack([columns, rows])


def _cells_traced(findings: Findings, shape: tuple[int, ...]) -> Mask:
    traced = np.zeros(shape, bool)
    for column, row in (steps_of(findings.cracks) // CELL_PX).astype(int):
        if 0 <= row < shape[0] and 0 <= column < shape[1]:
            traced[row, column] = True
    return traced


def _save_blocks(photo: Path, sound: Mask, folder: Path) -> None:
    """Squares of sound cells that do not overlap, taken in reading order."""
    picture, unused, side_px = _read(photo, cv2.IMREAD_COLOR), sound.copy(), BLOCK_CELLS * CELL_PX
    for row in range(sound.shape[0] - BLOCK_CELLS + 1):
        for column in range(sound.shape[1] - BLOCK_CELLS + 1):
            cells = unused[row : row + BLOCK_CELLS, column : column + BLOCK_CELLS]
            if cells.all():
                cells.fill(False)
                block = picture[row * CELL_PX :, column * CELL_PX :][:side_px, :side_px]
                cv2.imencode(".png", block)[1].tofile(folder / f"{photo.stem}-{row}-{column}.png")


def _read(path: Path, mode: int) -> U8:
    if (picture := cv2.imread(str(path), mode)) is None:
        raise InputError(f"{path} is missing or is no picture. Lay the folder out as --help says.")
    return picture
