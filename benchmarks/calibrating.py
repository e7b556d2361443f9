"""A full-size simulated rig with hidden faults, calibrated by the routines alone, and then measuring cracks.

python -m benchmarks.calibrating
"""

import tempfile
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.revisits import truths, twenty_cracks
from benchmarks.speed import seconds
from rig.analysis.pipeline import analyze
from rig.calibrate.board import Board, find_corners
from rig.core.targets import Checkerboard
from rig.detect.models import Models
from rig.simulator.bench import Bench
from rig.simulator.rehearsal import rehearse, simulated_profile
from rig.station.certificates import Certificates
from rig.station.devices import Devices
from rig.station.owner import HardwareOwner
from rig.station.wizard import Wizard

HIDDEN = {
    "focal_px": 3420,
    "distortion": (-0.09, 0.03, 0.001, 0, 0),
    "distance_mm": 362,
    "vignetting": 2.5,
    "arm_strengths": (1.2, 0.85, 1.0, 0.95),
    "lamp_offsets_mm": ((15, 0, -10), (0, 0, 0), (-5, 12, 8), (0, -10, 0)),
    "lamp_length_mm": 208,
    "lamp_beam": 1.0,
    "colour_response": (0.5, 1, 0.9),
}


def main(data: Path) -> None:
    bench = Bench(simulated_profile(5472, 3648, **HIDDEN).model_copy(update={"calibration": None}))
    hardware = HardwareOwner(bench.profile, data, datetime.now, Devices.simulated_by(bench))
    wizard = Wizard(hardware, Certificates(hardware, "benchmark"), lambda: None)
    for routine in ("lens", "scale", "light"):
        prompt = wizard.start(routine)
        while not prompt.done:
            prompt = wizard.answer(prompt.number, {})
    print(f"The scale is off by {hardware.calibration.viewpoint().mm_per_px / (362 / 3420) - 1:+.3%}.")

    bench.place(scene := twenty_cracks(0))
    findings, concrete = analyze(rehearse(bench, hardware.calibration), Models()), hardware.live_rig().look()
    pairs = truths(scene, bench.view, findings).items()
    errors = [(findings.cracks[found].width_mm or 0) - np.median(scene.cracks[true].widths_mm) for found, true in pairs]
    print(f"Mean width error of {len(errors)} cracks of 0.1-0.5 mm: {np.mean(np.abs(errors)):.3f} mm. {findings.notes}")

    hardware.calibrate_on(Checkerboard((9, 6), 25, (1, 1), (20, 0)))
    for name, grey in (("A board is found", hardware.live_rig().look()), ("Its absence is declared", concrete)):
        print(f"{name} in {seconds(partial(find_corners, grey, Board())):.2f} s.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
