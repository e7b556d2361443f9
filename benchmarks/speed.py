"""Every feature through each way in, on a small and on a full-size simulated scan. Run it on an idle machine.

python -m benchmarks.speed [features|scaling|gain]
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import httpx
import numpy as np

from benchmarks.daemon import RIG, TOKEN, memory_mb, serving
from rig.analysis.pipeline import analyze
from rig.capture.sequence import meter
from rig.core import polylines
from rig.detect.models import Models
from rig.simulator import features
from rig.simulator.bench import Bench
from rig.simulator.invent import invent
from rig.simulator.rehearsal import rehearse, simulated_profile, warm_up


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def scan(api: httpx.Client) -> tuple[str, dict[str, float]]:
    """The time of each step, from the events. Metering is left out, since the simulator renders in it."""
    at = {}
    time.sleep(3)  # The inspector moves the rig.
    with api.stream("GET", "/events") as stream:
        scan_id = api.post("/scans", json={"place": {"structure": "S", "element": "E", "spot": "1"}}).json()["id"]
        for line in stream.iter_lines():
            if line.startswith("data:") and (step := json.loads(line[5:]).get("step")):
                at[step] = time.perf_counter()
                if step == "finished":
                    break
    ideal_s = sum(frame["exposure_us"] / 1e6 + 0.11 for frame in api.get(f"/scans/{scan_id}").json()["frames"])
    hold_s = at["captured"] - at["dark"]
    return scan_id, {
        "Hold, s": hold_s,
        "Hold over exposures and readouts": hold_s / ideal_s,
        "Last frame to result, s": at["finished"] - at["captured"],
    }


def through_the_page(url: str) -> dict[str, float]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        inspect = page.get_by_role("link", name="Inspect")
        figures = {"Page: open, s": seconds(lambda: (page.goto(f"{url}/#token={TOKEN}"), inspect.wait_for()))}
        started = time.perf_counter()
        with page.expect_response(lambda response: "/tiles/" in response.url):
            inspect.click()
        return figures | {"Page: viewer's first tile, s": time.perf_counter() - started}


def of_profile(profile: str, data: Path) -> dict[str, float]:
    def command(*words: object) -> float:
        return seconds(partial(subprocess.run, [RIG, *map(str, words)], check=True, capture_output=True))

    with serving(profile, data) as (process, api):
        runs = [scan(api) for _ in range(4)][1:]
        figures = {name: float(np.median([run[1][name] for run in runs])) for name in runs[0][1]}
        figures["Daemon's peak while scanning, MB"] = memory_mb(process, "VmHWM")
        home = f"/scans/{runs[-1][0]}"
        calls = {
            "first picture": "files/preview.jpg",
            "first tile of a layer": "tiles/light-A/0/0/0",
            "any other tile": "tiles/light-A/0/1/1",
            "gauge": "gauge?x=500&y=400",
            "fused.png": "files/fused.png",
            "torch": "files/torch.png",
            "stack.tiff": "files/stack.tiff",
            "changes since the last visits": "changes",
            "one-scan PDF": "files/report.pdf",
            "evidence ZIP": "files/evidence.zip",
        }
        for name, path in calls.items():
            figures[f"REST: {name}, s"] = api.get(f"{home}/{path}").raise_for_status().elapsed.total_seconds()
        figures |= through_the_page(str(api.base_url).removesuffix("/api/v1/"))
        figures["Daemon's peak with all of that, MB"] = memory_mb(process, "VmHWM")
        (data / "stack.tiff").write_bytes(api.get(f"{home}/files/stack.tiff").content)
    figures["Disk for a scan, MB"] = sum(path.stat().st_size for path in Path(f"{data}{home}").rglob("*")) / 1e6
    figures["rig --help, s"] = command("--help")
    figures["rig analyze, stored scan, s"] = command("analyze", f"{data}{home}")
    figures["rig gauge, stack.tiff, s"] = command("gauge", data / "stack.tiff", "--at", "500,400")
    figures["rig trace, stack.tiff, s"] = command("trace", data / "stack.tiff")
    return figures


def every_feature() -> None:
    with tempfile.TemporaryDirectory() as name:
        small, full = (of_profile(profile, Path(name, profile)) for profile in ("simulated", "simulated-full"))
    print("| | 1.2 MP | 20 MP |\n|---|---|---|")
    for figure in small:
        print(f"| {figure} | {small[figure]:.3g} | {full[figure]:.4g} |")


def scaling() -> None:
    warm_up(Models())
    for width_px, cracks in ((1730, 2), (5472, 2), (5472, 20), (5472, 60)):
        size_px = width_px, width_px // 3 * 2
        scene = invent(
            np.random.default_rng(5), (0.105 * size_px[0], 0.105 * size_px[1]), [0.2] * cracks, 0, ["bugholes"]
        )
        stack = rehearse(Bench(simulated_profile(*size_px), scene))
        metres = sum(crack.length_mm or 0 for crack in analyze(stack, Models()).cracks) / 1000
        print(
            f"{np.prod(size_px) / 1e6:.0f} MP with {metres:.1f} m of cracks: "
            f"{seconds(partial(analyze, stack, Models())):.2f} s",
            flush=True,
        )


def gain() -> None:
    """How short a capture can get before 0.1 mm cracks suffer, in the middle of the frame."""
    for gain_db in (0, 6, 12, 18, 24):
        found, errors = [], []
        for seed in range(6):
            random, profile = np.random.default_rng([82, seed]), simulated_profile(896, 672)
            profile = profile.model_copy(update={"camera": profile.camera.model_copy(update={"gain_db": gain_db})})
            crack = features.crack(random, (0, 0), random.uniform(0, 7), 60, 0.1)
            bench = Bench(profile, replace(invent(random, (94, 70)), cracks=(crack,)))
            e50_us, cracks = meter(bench, bench, profile), analyze(rehearse(bench), Models()).real_cracks
            lines = [np.array(each.points) for each in cracks]
            found.append((polylines.distances_to(bench.view.project(crack.points_mm), lines) < 3).mean())
            errors += [abs((each.width_mm or 0) - 0.1) for each in cracks[:1]]
        hold_s = 12 * e50_us / 1e6 + 7 * 0.11
        print(
            f"{gain_db} dB: hold {hold_s:.1f} s, "
            f"length found {np.mean(found):.2f}, width error {np.mean(errors):.3f} mm",
            flush=True,
        )


if __name__ == "__main__":
    parts = {"features": every_feature, "scaling": scaling, "gain": gain}
    for part in sys.argv[1:] or parts:
        parts[part]()
