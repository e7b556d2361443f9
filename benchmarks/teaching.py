"""The loop, end to end: a surface that the shipped models get wrong, 20 reviewed scans, and unseen scans of it.

The surface has drips of black sealant, which wander as cracks do. The simulator's truth does the reviewing.
Run it in the environment that has the `train` extra:

    python -m benchmarks.teaching
"""

import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.daemon import RIG, small_profile
from rig.core import polylines
from rig.core.places import ScanRequest
from rig.core.polylines import as_points
from rig.core.profile import load_profile
from rig.core.review import Review
from rig.simulator import features
from rig.simulator.bench import Bench
from rig.simulator.features import log_uniform
from rig.simulator.invent import invent
from rig.simulator.scene import Mark, Scene
from rig.station.devices import Devices
from rig.station.station import Station
from rig.system.settings import Settings

SIZE_PX, SIZE_MM = (896, 672), (94, 70)


def dripped(seed: int) -> Scene:
    random = np.random.default_rng([81, seed])
    scene = invent(random, SIZE_MM, [log_uniform(random, 0.1, 0.6)] * (seed % 2), look_alikes=["bugholes"])
    drips = []
    for x in random.uniform(-40, 40, 2):
        points = features.path(random, (x, 0), np.pi / 2, random.uniform(40, 90), 0.06)
        drips += [
            Mark("halo", points, 2.2, (0.75, 0.72, 0.65), 0.25),
            Mark("sealant", points, random.uniform(0.7, 1), (0.08,) * 3),
        ]
    return replace(scene, marks=tuple(drips))


def scan_and_review(station: Station, bench: Bench, scene: Scene) -> None:
    bench.place(scene)
    (job := station.scanner.capture(ScanRequest())).finished.result()
    lines = [
        line[polylines.within(line, *SIZE_PX)]
        for crack in scene.cracks
        if len(line := bench.view.project(crack.points_mm))
    ]
    found = [np.array(crack.points) for crack in job.scan.cracks]
    for crack, points in zip(job.scan.cracks, found, strict=True):
        decision = "confirm" if polylines.follows(points, [line for line in lines if len(line) > 1]) else "reject"
        station.records.review(job.scan.id, Review(decision=decision, kind="crack", points=crack.points))
    for line in lines:
        if len(line) > 40 and not polylines.follows(line, found):
            station.records.review(job.scan.id, Review(decision="add", kind="crack", points=as_points(line)))


def main(folder: Path) -> None:
    def rig(*words: object) -> None:
        subprocess.run([RIG, *map(str, words)], check=True, stderr=subprocess.DEVNULL)

    profile, data = load_profile(str(small_profile(folder, *SIZE_PX))), folder / "data"
    bench = Bench(profile)
    station = Station(profile, Settings(data=data), Devices.simulated_by(bench))
    # Every fifth scan is held back. The first 25 give the 20 to train on; then only fifths are reviewed.
    for number in range(1, 101):
        if number <= 25 or number % 5 == 0:
            scan_and_review(station, bench, dripped(number))
        else:
            station.records.scans.new_id()
    station.close()
    rig("dataset", "scans", "--data", data, "--out", folder / "reviewed")
    rig("dataset", "simulate", "--scenes", 150, "--out", folder / "simulated")
    rig(
        "train",
        "scout",
        folder / "reviewed",
        folder / "simulated",
        "--out",
        folder / "new",
        "--learning-rate",
        1e-3,
        "--batch",
        16,
    )
    rig("model", "compare", folder / "new", "--data", data)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
