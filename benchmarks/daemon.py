"""A real `rig serve` on loopback, for the benchmarks that need one."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from rig.simulator.rehearsal import simulated_profile, true_calibration

RIG = Path(sys.executable).with_name("rig")
TOKEN = "benchmark"
AS_THE_UNIT = {"MALLOC_ARENA_MAX": "2", "MALLOC_MMAP_THRESHOLD_": "4194304"}


def small_profile(folder: Path, width_px: int, height_px: int) -> Path:
    (folder / "small.json").write_text(true_calibration(simulated_profile(width_px, height_px)).model_dump_json())
    sensor = f"[sensor]\nwidth_px = {width_px}\nheight_px = {height_px}\nblack_level = 64\n"
    (folder / "small.toml").write_text(f'calibration = "small.json"\n[camera]\ndriver = "simulator"\n{sensor}')
    return folder / "small.toml"


def client(data: Path) -> httpx.Client:
    url = (data / "url").read_text().strip()
    return httpx.Client(
        base_url=f"{url}/api/v1", headers={"Authorization": f"Bearer {TOKEN}"}, timeout=300, trust_env=False
    )


@contextmanager
def serving(
    profile: Path | str, data: Path, command: tuple[str | Path, ...] = (RIG,)
) -> Iterator[tuple[subprocess.Popen[bytes], httpx.Client]]:
    words = [*command, "serve", "--profile", profile, "--data", data, "--port", "0"]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=os.environ | AS_THE_UNIT | {"RIG_TOKEN": TOKEN}
    ) as process:
        try:
            assert process.stdout
            process.stdout.readline()
            with client(data) as api:
                yield process, api
        finally:
            process.terminate()


def memory_mb(process: subprocess.Popen[bytes], field: str = "VmRSS") -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) / 1024
