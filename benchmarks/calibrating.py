"""Full-size simulated rigs with hidden faults, calibrated by the routines alone, and then measuring cracks and spalls.

python -m benchmarks.calibrating [RIGS] [FIRST_SEED]

Each seed draws its own rig. Neither its lamps, its lens nor its surfaces are of the kind that the calibration fits.
"""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.revisits import truths
from benchmarks.spalls import FOUND_IOU, read
from benchmarks.speed import seconds
from rig.analysis.pipeline import analyze
from rig.calibrate.board import Board, find_corners
from rig.calibrate.live_rig import LiveRig
from rig.core.arrays import Points
from rig.core.calibration import Calibration
from rig.core.profile import Profile
from rig.core.stack import Stack
from rig.core.targets import Checkerboard
from rig.detect.models import Models
from rig.measure.spalls import find_hollows
from rig.simulator import features
from rig.simulator.bench import Bench, electrons_per_count
from rig.simulator.invent import specimen
from rig.simulator.kinds import KINDS, Site
from rig.simulator.rehearsal import rehearse, simulated_profile
from rig.simulator.scene import Scene
from rig.simulator.targets import lay
from rig.simulator.trial import Trial
from rig.simulator.view import View
from rig.station.certificates import Certificates
from rig.station.devices import Devices
from rig.station.owner import HardwareOwner
from rig.station.wizard import Wizard

SIZE_PX = 5472, 3648
CRACK_SITES, SPALL_SITES = (9, 6), (6, 4)
SPALL_KINDS = "spall", "slender spall", "pop-out", "steep spall"
SILTED_SHARE = 0.3
CORNER = 0.75
"""Of the way from the middle of the frame to a corner."""
WIDTH_TARGET_MM, DEPTH_TARGET = 0.02, 0.08


@dataclass(frozen=True)
class Error:
    """NaN for what was not measured."""

    size: float
    is_within_its_bar: bool
    is_in_corner: bool


def hidden_rig(seed: int, shrunk: int = 1) -> Profile:
    """It has no calibration. `shrunk` gives the same field of view in fewer pixels."""
    random = np.random.default_rng([16, seed])

    def between(low: float, high: float, count: int) -> list[float]:
        return [float(value) for value in random.uniform(low, high, count)]

    profile = simulated_profile(
        SIZE_PX[0] // shrunk,
        SIZE_PX[1] // shrunk,
        seed=seed,
        distance_mm=random.uniform(338, 365),
        focal_px=random.uniform(3250, 3420) / shrunk,
        distortion=(random.uniform(-0.1, -0.05), random.uniform(0.01, 0.04), *between(-0.001, 0.001, 2), 0),
        vignetting=random.uniform(1.5, 3),
        blur_px=random.uniform(0.75, 1.1),
        corner_blur_px=random.uniform(0.5, 0.9),
        side_blur_px=between(-0.3, 0.3, 2),
        halo=random.uniform(0.03, 0.1),
        fringe_px=random.uniform(0.3, 1),
        colour_response=(random.uniform(0.5, 0.7), 1, random.uniform(0.7, 0.9)),
        black_level=int(random.integers(120, 260)),
        full_well_e=random.uniform(13_500, 16_000),
        read_noise_e=random.uniform(3, 4),
        pixel_scatter=0.007,
        arm_strengths=between(0.8, 1.2, 4),
        lamp_offsets_mm=random.normal(0, 9, (4, 3)).tolist(),
        lamp_turns_deg=random.normal(0, (5, 3, 2), (4, 3)).tolist(),
        lamp_length_mm=random.uniform(160, 220),
        lamp_leds=30,
        led_scatter=0.1,
        lamp_beam=random.uniform(0.9, 1.4),
        arm_beams=between(0.9, 1.1, 4),
        lamp_rim_deg=random.uniform(68, 85),
        matt_deg=random.uniform(5, 15),
    )
    camera = profile.camera.model_copy(update={"pixel_um": profile.camera.pixel_um * shrunk})
    sensor = profile.sensor.model_copy(update={"black_level": 0})
    return profile.model_copy(update={"calibration": None, "camera": camera, "sensor": sensor})


def calibrated(bench: Bench) -> Calibration:
    with tempfile.TemporaryDirectory() as data:
        hardware = HardwareOwner(bench.profile, Path(data), datetime.now, Devices.simulated_by(bench))
        wizard = Wizard(hardware, Certificates(hardware, "benchmark"), lambda: None)
        for routine in ("lens", "scale", "light"):
            prompt = wizard.start(routine)
            while not prompt.done:
                prompt = wizard.answer(prompt.number, {})
        return hardware.calibration


def sites(view: View, seed: int, counts: tuple[int, int]) -> list[Site]:
    """They tile the frame, to within a few millimetres of its edge."""
    random = np.random.default_rng([17, seed, *counts])
    width, height = 0.97 * view.pixel_mm * np.array([view.lens.width_px, view.lens.height_px]) / counts
    xs, ys = (np.arange(count) - (count - 1) / 2 for count in counts)
    return [Site(random, (0.8 * width, 0.8 * height), (x * width, y * height)) for x in xs for y in ys]


def cracked(view: View, seed: int) -> Scene:
    places = sites(view, seed, CRACK_SITES)
    scene = specimen(places[0])
    for site in places:
        heading, width_mm, is_silted = site.between(0, np.pi), site.sized(0.1, 1), site.between(0, 1) < SILTED_SHARE
        scene = scene.plus(features.crack(site.random, site.middle_mm, heading, min(site.size_mm), width_mm, is_silted))
    return scene


def spalled(view: View, seed: int) -> Scene:
    places = sites(view, seed, SPALL_SITES)
    scene = specimen(places[0])
    for site in places:
        scene = KINDS[str(site.random.choice(SPALL_KINDS))](site, scene)
    return scene


def width_errors_mm(shown: Trial) -> Iterator[Error]:
    """Of the longest piece of each crack."""
    findings = analyze(shown.stack, Models())
    pairs = sorted(
        truths(shown.scene, shown.view, findings).items(), key=lambda pair: findings.cracks[pair[0]].length_px
    )
    longest = {true: findings.cracks[found] for found, true in pairs}
    for number, truth in enumerate(shown.scene.cracks):
        is_in_corner, found = _is_in_corner(shown.view.project(truth.points_mm), shown.stack), longest.get(number)
        if found and found.width_mm and found.width_uncertainty_mm:
            error_mm = found.width_mm - float(np.median(truth.widths_mm))
            yield Error(error_mm, abs(error_mm) <= found.width_uncertainty_mm, is_in_corner)
        else:
            yield Error(np.nan, False, is_in_corner)


def depth_errors(shown: Trial) -> Iterator[Error]:
    """As shares of the depth. A lower bound counts as if it were the depth."""
    hollows = find_hollows(shown.stack)
    for truth in shown.spalls:
        reading = read(truth, hollows, shown.stack)
        error = reading.depth_error if reading.iou > FOUND_IOU else np.nan
        yield Error(error, reading.holds, _is_in_corner(truth.outline, shown.stack))


def _is_in_corner(points_px: Points, stack: Stack) -> bool:
    half_px = np.array([stack.width_px, stack.height_px]) / 2
    return bool(np.hypot(*(points_px.mean(axis=0) - half_px)) > CORNER * np.hypot(*half_px))


def found_of(bench: Bench, calibration: Calibration) -> str:
    """How far the calibration is from the truth."""
    truth, geometry, noise = bench.profile.simulation, bench.profile.geometry, calibration.noise
    assert noise and calibration.blur and calibration.black_level is not None
    rise_mm = calibration.distance_mm - geometry.distance_mm
    true_mm = np.add(geometry.lamps_mm(), truth.lamp_offsets_mm) + np.array([0, 0, rise_mm])
    off_mm = np.linalg.norm(calibration.viewpoint().lamps_mm - true_mm, axis=1).max()
    return (
        f"Scale {calibration.viewpoint().mm_per_px / bench.view.pixel_mm - 1:+.3%}; the worst lamp {off_mm:.1f} mm; "
        f"black level {calibration.black_level - (truth.black_level or 0):+d}; "
        f"gain {noise.electrons_per_count / electrons_per_count(bench.profile) - 1:+.1%}; "
        f"read noise {noise.read_noise_e / truth.read_noise_e - 1:+.1%}. "
        f"The blur is {np.min(calibration.blur.core_px):.2f}-{np.max(calibration.blur.core_px):.2f} px."
    )


def rows(name: str, errors: list[Error], target: float) -> Iterator[str]:
    for place, chosen in (("anywhere", errors), ("in the corners", [each for each in errors if each.is_in_corner])):
        measured = [each for each in chosen if np.isfinite(each.size)]
        sizes = np.array([each.size for each in measured])
        figures = [abs(sizes).mean(), sizes.mean(), np.percentile(abs(sizes), 95), abs(sizes).max()]
        shares = [np.mean(abs(sizes) <= target), np.mean([each.is_within_its_bar for each in measured])]
        cells = [*(f"{figure:.3f}" for figure in figures), *(f"{share:.0%}" for share in shares)]
        yield f"| {name}, {place} | {len(measured)} of {len(chosen)} | {' | '.join(cells)} |"


def photographed(bench: Bench, calibration: Calibration, scene: Scene) -> Trial:
    bench.place(scene)
    return Trial(rehearse(bench, calibration), scene, bench.view)


def time_the_board(bench: Bench, calibration: Calibration) -> None:
    rig = LiveRig(bench, bench, bench.profile, calibration, datetime.now)
    print(f"A board's absence is declared in {seconds(partial(find_corners, rig.look(), Board())):.2f} s.")
    lay(bench, Checkerboard((9, 6), 25, (1, 1), (20, 0)))
    rig.meter()
    print(f"A board is found in {seconds(partial(find_corners, rig.look(), Board())):.2f} s.")


def main(rigs: int = 3, first_seed: int = 1000) -> None:
    widths: list[Error] = []
    depths: list[Error] = []
    for seed in range(first_seed, first_seed + rigs):
        bench = Bench(hidden_rig(seed))
        calibration = calibrated(bench)
        widths += width_errors_mm(photographed(bench, calibration, cracked(bench.view, seed)))
        depths += depth_errors(photographed(bench, calibration, spalled(bench.view, seed)))
        print(f"Rig {seed}: {found_of(bench, calibration)}", flush=True)
    print("| Error | Measured | Mean | Bias | 95th percentile | Worst | Within the target | Within its bar |")
    print("|---" * 8 + "|")
    print(
        *rows("Width in mm", widths, WIDTH_TARGET_MM),
        *rows("Share of depth", depths, DEPTH_TARGET),
        sep="\n",
        flush=True,
    )
    time_the_board(bench, calibration)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
