"""Scenes with known truth, and the real command and server."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import httpx
import numpy as np
import pytest
from fastapi.testclient import TestClient
from scipy.spatial import KDTree

from rig.analysis.coverage import coverage_of
from rig.analysis.explain import explain
from rig.analysis.pipeline import analyze
from rig.api.app import create_app
from rig.core import polylines, shipped
from rig.detect.models import Models
from rig.measure.centring import centred
from rig.measure.lines import Course, measure_lines
from rig.measure.scales import Scales
from rig.simulator import features
from rig.simulator.bench import Bench
from rig.simulator.rehearsal import rehearse, simulated_profile, true_calibration
from rig.simulator.scene import Crack, Finish, Scene
from rig.station.devices import Devices
from rig.station.station import Station
from rig.system.settings import Settings

RIG = str(Path(sys.executable).with_name("rig"))
TOKEN = "a-token-for-tests"
SIZE = 640, 448


def rng(seed=0):
    return np.random.default_rng(seed)


def crack(width_mm, heading=0.4, middle=(0, 0), length_mm=120, seed=0, **slot):
    points = features.path(rng(seed), middle, heading, length_mm, jag=0.15)
    return Crack(points, np.full(len(points), width_mm), **slot)


def cracked(*cracks, **parts):
    return Scene(parts.pop("finish", Finish(seed=1)), cracks, **parts)


def bench_for(scene, size=SIZE, **simulation):
    return Bench(simulated_profile(*size, **simulation), scene)


def stack_of(scene, size=SIZE, **simulation):
    return rehearse(bench_for(scene, size, **simulation))


def findings_of(scene, size=SIZE, **simulation):
    return analyze(stack_of(scene, size, **simulation), Models())


def explained(stack, lines):
    """What these centre lines are taken for, with no model to find them."""
    scales, blur = Scales(stack), coverage_of(stack).blur_px_at
    courses = [Course(*centred(scales, line, blur), believed=True) for line in lines]
    return [each for line in measure_lines(scales, courses, blur) for each in explain(scales, line)]


def true_line(crack, size=SIZE):
    points = polylines.resample(bench_for(None, size).view.project(crack.points_mm))
    return points[polylines.within(points, *size)]


def share_near(points, lines, px):
    others = np.concatenate([polylines.resample(np.array(line)) for line in lines])
    return (KDTree(others).query(points)[0] <= px).mean()


def grainy(height, width, seed=0, level=150):
    """A plain photo of sound concrete, as grey sRGB."""
    grain = cv2.GaussianBlur(rng(seed).normal(0, 9, (height, width)), (0, 0), 0.9)
    return (level + grain).round().astype(np.uint8)


def save_frames(stack, folder, names="RDLUA", suffix=".png"):
    folder.mkdir(parents=True, exist_ok=True)
    for index, name in enumerate(names):
        cv2.imencode(suffix, stack.colour(index)[..., ::-1])[1].tofile(folder / f"{name}{suffix}")
    return folder


def write_profile(folder, size=SIZE, **simulation):
    """The shipped simulated rig, made small."""
    text = (shipped.PROFILES / "simulated.toml").read_text()
    text = text.replace("1344", str(size[0])).replace("896", str(size[1])).replace("simulated.json", "small.json")
    (folder / "small.json").write_text(true_calibration(simulated_profile(*size)).model_dump_json())
    (folder / "small.toml").write_text(
        text + "".join(f"{key} = {json.dumps(value)}\n" for key, value in simulation.items())
    )
    return folder / "small.toml"


def run(*words, **options):
    return subprocess.run([RIG, *map(str, words)], capture_output=True, text=True, **options)


def records(*words):
    return [json.loads(line) for line in run(*words, "--json").stdout.splitlines()]


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result


@dataclass
class Daemon:
    process: subprocess.Popen
    url: str
    api: httpx.Client
    data: Path
    greeting: str


@contextmanager
def serving(profile, data, token=TOKEN):
    command = [RIG, "serve", "--profile", profile, "--data", data, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | {"RIG_TOKEN": token}) as process:
        try:
            greeting = process.stdout.readline()
            url = (data / "url").read_text().strip()
            headers = {"Authorization": f"Bearer {token or (data / 'token').read_text().strip()}"}
            with httpx.Client(base_url=f"{url}/api/v1", headers=headers, timeout=120, trust_env=False) as api:
                yield Daemon(process, url, api, data, greeting)
        finally:
            process.terminate()


@contextmanager
def stationed(profile, data, devices=None, root=None):
    """A station in this process, behind its real routes."""
    station = Station(profile, Settings(data=data, token=TOKEN), devices, root or data / "no-such-root")
    with TestClient(create_app(station), "http://rig/api/v1", headers={"Authorization": f"Bearer {TOKEN}"}) as api:
        yield station, api


def small_station(data, scene=None, size=(256, 256), **options):
    bench = bench_for(scene, size)
    data.mkdir(exist_ok=True)
    (data / "designed.json").write_text(true_calibration(bench.profile).model_dump_json())
    return stationed(
        bench.profile.model_copy(update={"calibration": data / "designed.json"}),
        data,
        Devices.simulated_by(bench),
        **options,
    )


def photo_bytes(seed=0):
    """A small photo of sound concrete, which is analysed in no time."""
    return cv2.imencode(".png", grainy(128, 160, seed))[1].tobytes()


def imported(api, seed=0, headers=None, **request):
    """A scan at a known scale, to which a 0.4 mm crack is added: CS2 if reinforced, and CS3 if prestressed."""
    form = {"mm_per_px": "0.1", "request": json.dumps(request)}
    files = {"files": ("wall.png", photo_bytes(seed))}
    scan = api.post("/scans/import?wait=true", files=files, data=form, headers=headers).raise_for_status().json()
    return add_crack(api, scan["id"])


def add_crack(api, scan_id, y=20, **review):
    review = {"decision": "add", "kind": "crack", "points": [[5, y], [50, y]], "width_mm": 0.4, **review}
    return api.post(f"/scans/{scan_id}/reviews", json=review).raise_for_status().json()


def listed(api, **query):
    return [item["id"] for item in api.get("/scans", params=query).raise_for_status().json()["items"]]


def flip_a_digit(path, after):
    """Damage that leaves the file valid."""
    content = bytearray(path.read_bytes())
    at = re.compile(rb"[2-7]").search(content, content.index(after.encode()) + len(after)).start()
    content[at] ^= 1
    path.write_bytes(content)


def needs(*programs):
    """Skips without them, except in CI, which must have everything."""
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing) and not os.environ.get("CI"), reason=f"Not installed: {', '.join(missing)}")
