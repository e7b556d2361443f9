"""`rig bench`."""

import json as json_module
import resource
import sys
import time
from collections.abc import Callable
from typing import Annotated, TypeVar

import typer

from rig.cli import options, show

T = TypeVar("T")
app = typer.Typer()


@app.command()
def bench(
    profile: Annotated[str, typer.Option(metavar="NAME|FILE", help="Only its frame size is used.")] = "simulated-full",
    json: options.Json = False,
) -> None:
    """Time this computer on a simulated scan with two cracks and a spall. It touches no hardware."""
    import numpy as np

    from rig.analysis.develop import develop
    from rig.analysis.pipeline import analyze
    from rig.capture.sequence import capture
    from rig.core.profile import load_profile
    from rig.core.progress import ignore
    from rig.detect.models import Models
    from rig.simulator.bench import Bench
    from rig.simulator.invent import invent
    from rig.simulator.rehearsal import simulated_profile, true_calibration, warm_up

    sensor = load_profile(profile).sensor
    rig, figures = simulated_profile(sensor.width_px, sensor.height_px), {}
    scene = invent(
        np.random.default_rng(1), (0.105 * sensor.width_px, 0.105 * sensor.height_px), [0.15, 0.5], 1, ["bugholes"]
    )
    with show.progress(4) as update:

        def timed(name: str, work: Callable[[], T]) -> T:
            update(description=name)
            started, result = time.perf_counter(), work()
            figures[f"{name}_s"] = round(time.perf_counter() - started, 2)
            update(advance=1)
            return result

        timed("warm_up", lambda: warm_up(Models()))
        each = Bench(rig, scene)
        raws = timed("simulate", lambda: {raw.light: raw for raw in capture(each, each, rig, ignore)})
        each.close()
        stack = timed("develop", lambda: develop(rig.sensor, true_calibration(rig), raws.__getitem__, simulated=True))
        raws.clear()
        timed("analyze", lambda: analyze(stack, Models()))
    figures["peak_memory_mb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (
        20 if sys.platform == "darwin" else 10
    )
    print(json_module.dumps(figures) if json else "\n".join(f"{name}: {value}" for name, value in figures.items()))
