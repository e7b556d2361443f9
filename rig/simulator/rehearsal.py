"""A scan of the simulator from capture to stack, with nothing stored: for warming up, tests and benchmarks."""

import numpy as np

from rig.analysis.develop import develop
from rig.analysis.pipeline import analyze
from rig.capture.sequence import capture
from rig.core.calibration import Calibration, Lamp, Noise
from rig.core.geometry import Beam
from rig.core.profile import Profile, load_profile
from rig.core.progress import ignore
from rig.core.stack import Stack
from rig.detect.models import Models
from rig.simulator.bench import Bench, electrons_per_count, true_view
from rig.simulator.invent import invent


def simulated_profile(width_px: int, height_px: int, **simulation: object) -> Profile:
    """The simulated rig, cropped to another size or given other faults."""
    profile = load_profile("simulated")
    sensor = profile.sensor.model_copy(update={"width_px": width_px, "height_px": height_px})
    return profile.model_copy(update={"sensor": sensor, "simulation": profile.simulation.model_copy(update=simulation)})


def true_calibration(profile: Profile) -> Calibration:
    """What a perfect calibration of the simulated rig would find, standing on its feet.

    Its lamps are even, and placed and aimed as designed. The blur and the black level are left for each scan to tell.
    """
    truth = profile.simulation
    red, green, blue = truth.colour_response
    lamps = zip(profile.geometry.lamps_mm(), truth.arm_strengths, strict=True)
    beam = Beam(
        length_mm=truth.lamp_length_mm, directivity=truth.lamp_beam, dip_deg=profile.geometry.lamp_elevation_deg
    )
    return Calibration(
        lens=true_view(profile).lens,
        distance_mm=profile.geometry.distance_mm,
        scale_uncertainty=0.01,
        white_balance=(green / red, green / blue),
        vignetting=truth.vignetting,
        lamps=tuple(Lamp(position_mm=position, beam=beam, strength=strength) for position, strength in lamps),
        noise=Noise(
            gain_db=profile.camera.gain_db,
            electrons_per_count=electrons_per_count(profile),
            read_noise_e=truth.read_noise_e,
        ),
    )


def rehearse(bench: Bench, calibration: Calibration | None = None) -> Stack:
    calibration = calibration or true_calibration(bench.profile)
    profile = bench.profile.as_measured(calibration)
    raws = {raw.light: raw for raw in capture(bench, bench, profile, ignore)}
    return develop(profile.sensor, calibration, raws.__getitem__, simulated=True)


def warm_up(models: Models) -> None:
    """Load the models and compile the loops, so that the first real scan does not wait for them."""
    scene = invent(np.random.default_rng(0), (24, 24), [0.3], spalls=1)
    analyze(rehearse(Bench(simulated_profile(256, 256), scene)), models)
