"""Simulated phone photos: sizes by the card, the stated detection limit, and a day's folder through the command.

python -m benchmarks.site_photos [sizes|limit|day [FOLDER]]

With a FOLDER, the day's photos are cut from the real ones in it, which must have 12 MP or more.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.daemon import RIG, memory_mb
from rig.analysis.inputs import open_input
from rig.analysis.pipeline import analyze
from rig.core import polylines
from rig.core.card import A4, POCKET
from rig.core.findings import Crack, Findings
from rig.core.scale import NOT_GIVEN, GivenScale, Span
from rig.detect.models import Models
from rig.simulator import scene
from rig.simulator.site_photo import SitePhoto, site_photo

FIRST_SEED = 8000
SIZE_PX, FULL_SIZE_PX = (2016, 1512), (4032, 3024)
MM_PER_PX = {POCKET: (0.15, 0.25), A4: (0.36, 0.45)}
WIDTHS_PX, PLAIN_PX = (1.5, 8), 3
NEAR_PX = 4
A_DAY = 200


def analysed(photo: SitePhoto, models: Models, scale: GivenScale = NOT_GIVEN) -> Findings:
    with tempfile.NamedTemporaryFile(suffix=".jpg") as file:
        Path(file.name).write_bytes(photo.jpeg)
        return analyze(open_input(Path(file.name), scale), models)


def pieces_of(crack: scene.Crack, photo: SitePhoto, findings: Findings) -> list[Crack]:
    """Longest first."""
    line = [photo.true_line_px(crack)]
    on_it = [each for each in findings.cracks if polylines.follows(np.array(each.points), line, NEAR_PX)]
    return sorted(on_it, key=lambda each: -each.length_px)


def sizes(models: Models) -> None:
    rows: dict[str, list[tuple[float, ...]]] = defaultdict(list)
    for seed in range(FIRST_SEED, FIRST_SEED + 48):
        random, card = np.random.default_rng([seed, 1]), (POCKET, A4)[seed % 2]
        mm_per_px, widths_px = random.uniform(*MM_PER_PX[card]), random.uniform(*WIDTHS_PX, 3)
        if seed % 4 < 2 or seed % 8 == 2:
            way, scale = f"{card.name} card", NOT_GIVEN
            photo = site_photo(seed, SIZE_PX, mm_per_px, card, random.uniform(15, 30), tuple(mm_per_px * widths_px))
        else:
            photo = site_photo(seed, SIZE_PX, mm_per_px, None, random.uniform(0, 10), tuple(mm_per_px * widths_px))
            way, scale = _by_hand(photo, random)
        findings = analysed(photo, models, scale)
        for crack, width_px in zip(photo.cracks, widths_px, strict=True):
            rows[way].append((width_px, *_errors(crack, pieces_of(crack, photo, findings), findings)))
    for way, row in sorted(rows.items()):
        widths_px, lengths, stated, widths, is_inside = np.array(row).T
        close, is_plain = abs(lengths) <= 0.02, widths_px >= PLAIN_PX
        print(
            f"{way}: {np.isfinite(lengths).sum()} of {len(row)} cracks found. Length within 2%: {close.sum()}, "
            f"and {close[is_plain].sum()} of the {is_plain.sum()} from {PLAIN_PX} px wide; "
            f"median error {np.nanmedian(abs(lengths)):.1%}; stated ±{np.nanmedian(stated):.1%}, "
            f"which held for {(abs(lengths) <= stated).sum()}. Width within its uncertainty: {is_inside.sum():.0f}; "
            f"median error {np.nanmedian(widths[is_plain]):+.0%}, and {np.nanmedian(widths[~is_plain]):+.0%} if finer."
        )


def _by_hand(photo: SitePhoto, random: np.random.Generator) -> tuple[str, GivenScale]:
    """With a person's errors."""
    if random.integers(2):
        return "distance", GivenScale(distance_mm=(photo.view.distance_mm or 0) + random.normal(0, 7))
    width_mm = SIZE_PX[0] * photo.view.pixel_mm
    rule_mm = width_mm * (random.uniform(-0.2, 0.2, 2) + np.array([(-0.15, 0), (0.15, 0)]))
    start, end = polylines.as_points(photo.view.project(rule_mm, distort=True) + random.normal(0, 1.5, (2, 2)))
    return "two points", GivenScale(span=Span(start=start, end=end, length_mm=0.3 * width_mm))


def _errors(crack: scene.Crack, pieces: list[Crack], findings: Findings) -> tuple[float, float, float, bool]:
    """Of the length; the scale's stated uncertainty; of the width; and whether that is within its own."""
    if not (pieces and findings.scale):
        return np.nan, np.nan, np.nan, False
    length_mm, true_mm = sum(each.length_mm or 0 for each in pieces), float(np.median(crack.widths_mm))
    off_mm = (pieces[0].width_mm or 0) - true_mm
    is_inside = abs(off_mm) <= (pieces[0].width_uncertainty_mm or 0)
    return length_mm / polylines.length(crack.points_mm) - 1, findings.scale.uncertainty, off_mm / true_mm, is_inside


def limit(models: Models) -> None:
    """Each wall is photographed sound, and again with cracks of once, half and twice its stated limit."""
    found, sound, limits_px = np.zeros(3, int), 0, []
    for seed in (seeds := range(FIRST_SEED, FIRST_SEED + 16)):
        random, mm_per_px = np.random.default_rng([seed, 2]), 0.2
        finish = scene.Finish(seed=seed, grain=random.uniform(0.03, 0.15), roughness=random.uniform(0.03, 0.15))
        plain = analysed(site_photo(seed, SIZE_PX, mm_per_px, POCKET, 10, (), finish), models)
        widths_mm = tuple(share * (plain.detection_limit_mm or 0) for share in (1, 0.5, 2))
        photo = site_photo(seed, SIZE_PX, mm_per_px, POCKET, 10, widths_mm, finish)
        findings = analysed(photo, models)
        for at, crack in enumerate(photo.cracks):
            traced_mm = sum(each.length_mm or 0 for each in pieces_of(crack, photo, findings))
            found[at] += traced_mm > polylines.length(crack.points_mm) / 2
        sound += plain.verdict == "sound"
        limits_px.append(plain.detection_limit_px or 0)
    print(f"Of {len(seeds)} walls, {sound} were called sound, with limits of {min(limits_px)}-{max(limits_px)} px.")
    print("Found at the limit: {}; at half of it: {}; at twice: {}.".format(*found))


def day(real: Path | None) -> None:
    """Half of the simulated photos hold cracks and the card. Run it on an idle machine."""
    if real:
        crops = [np.asarray(cv2.imread(str(path)))[:3024, :4032] for path in sorted(real.glob("*.jpg"))]
        jpegs = [cv2.imencode(".jpg", crop)[1].tobytes() for crop in crops]
    else:
        jpegs = [site_photo(FIRST_SEED + each, FULL_SIZE_PX, 0.15, POCKET, 20, (0.3, 0.6, 1)).jpeg for each in range(4)]
        jpegs += [site_photo(FIRST_SEED + each, FULL_SIZE_PX, 0.15).jpeg for each in range(4, 8)]
    with tempfile.TemporaryDirectory() as folder:
        for number, jpeg in enumerate(islice(cycle(jpegs), A_DAY)):
            Path(folder, f"IMG_{number:04}.jpg").write_bytes(jpeg)
        started_s, lines, peak_mb = time.perf_counter(), list[bytes](), 0.0
        with subprocess.Popen([RIG, "analyze", folder, "--json"], stdout=subprocess.PIPE) as process:
            for line in process.stdout or ():
                if len(lines) < A_DAY - 1:  # After its last line, it may be gone.
                    peak_mb = memory_mb(process, "VmHWM")
                lines.append(line)
    seconds, sound = time.perf_counter() - started_s, sum(json.loads(line)["verdict"] == "sound" for line in lines)
    print(f"{len(lines)} photos, of which {sound} were called sound: {seconds:.0f} s, and {peak_mb:.0f} MB at most.")


def main() -> None:
    part = sys.argv[1] if len(sys.argv) > 1 else "sizes"
    if part == "day":
        day(Path(sys.argv[2]) if len(sys.argv) > 2 else None)
    else:
        {"sizes": sizes, "limit": limit}[part](Models())


if __name__ == "__main__":
    main()
