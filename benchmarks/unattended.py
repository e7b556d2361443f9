"""A month in minutes, on a small simulated sensor.

python -m benchmarks.unattended soak|kills|store [COUNT]
"""

import errno
import itertools
import os
import random
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from benchmarks.daemon import client, memory_mb, serving, small_profile
from rig.core.documents import sealed
from rig.core.errors import HardwareError
from rig.store.folder import ScanFolder, folders_in


def faulty_daemon() -> None:
    """`rig`, with a camera, lights and a disk that each fail now and then."""
    from rig.cli.main import main
    from rig.simulator.bench import Bench

    def now_and_then(owner: Any, name: str, error: Exception, every: int) -> None:
        real, calls = getattr(owner, name), itertools.count(1)

        def failing(*arguments: Any) -> Any:
            result = real(*arguments)
            if next(calls) % every == 0:
                raise type(error)(*error.args)
            return result

        setattr(owner, name, failing)

    now_and_then(Bench, "trigger", HardwareError("The camera was unplugged."), 331)
    now_and_then(Bench, "turn_on", HardwareError("The LEDs failed."), 709)
    now_and_then(os, "fsync", OSError(errno.EIO, "Input/output error"), 997)
    sys.argv.pop(1)
    main()


def lost(data: Path, done: list[str]) -> int:
    """Every scan that is there must be whole, or this raises."""
    there = {folder.id: folder.verify().status for folder in folders_in(data / "scans")}
    return sum(there.get(scan_id) != "done" for scan_id in done)


def soak(folder: Path, count: int = 1000) -> None:
    profile, data, stop = small_profile(folder, 256, 256), folder / "data", threading.Event()
    profile.write_text(profile.read_text() + f'[simulation]\nlatch_file = "{folder}/lit"\n')

    def poll(_: int) -> list[float]:
        seconds = []
        with client(data) as api:
            while not stop.wait(random.uniform(0.5, 1.5)):
                seconds.append(api.get("/health").raise_for_status().elapsed.total_seconds())
                api.get("/scans?limit=20").raise_for_status()
        return seconds

    with (
        serving(profile, data, (sys.executable, "-m", __spec__.name, "daemon")) as (process, api),
        ThreadPoolExecutor(20) as pool,
    ):
        api.post("/scans?wait=true")
        polls, answers, memory = pool.map(poll, range(20)), [], []
        try:
            for _ in range(count):
                answers.append(api.post("/scans?wait=true").json())
                memory.append(memory_mb(process))
        finally:
            stop.set()
        health_s, lit = np.concatenate(list(polls)), (folder / "lit").read_text()
    done = [answer["id"] for answer in answers if answer["status"] == "done"]
    print(
        f"{count} scans: {len(done)} done, {count - len(done)} refused or failed, {lost(data, done)} lost. "
        f"Lit at the end: {lit or 'nothing'}."
    )
    print(f"Memory at scan {count // 10}: {memory[count // 10]:.0f} MB; at the end: {memory[-1]:.0f} MB.")
    print(f"Health at the 99th percentile of {len(health_s)} calls: {1000 * np.percentile(health_s, 99):.0f} ms.")


def kills(folder: Path, count: int = 200) -> None:
    profile, data, done = small_profile(folder, 128, 128), folder / "data", []
    for _ in range(count):
        with serving(profile, data) as (process, api), suppress(httpx.TransportError):
            done.append(api.post("/scans?wait=true").json()["id"])
            threading.Timer(random.uniform(0, 0.3), process.kill).start()
            while True:
                done.append(api.post("/scans?wait=true").json()["id"])
    print(f"{count} kills: {len(done)} scans were answered done, and {lost(data, done)} of them are lost.")


def store(folder: Path, count: int = 10_000) -> None:
    profile, data = small_profile(folder, 640, 448), folder / "data"
    with serving(profile, data) as (_, api):
        scan = ScanFolder(data / "scans" / api.post("/scans?wait=true").json()["id"]).read()
    for number in range(2, count + 1):
        scan_id = f"{number:06}-abc"
        (path := data / "scans" / scan_id).mkdir()
        (path / "scan.json").write_text(sealed(scan.model_copy(update={"id": scan_id})))
    started = time.perf_counter()
    with serving(profile, data) as (_, api):
        api.get("/health")
        start_s = time.perf_counter() - started
        api.post("/scans?wait=true")
        page_s, search_s, state_s = (
            np.median([api.get(path).elapsed.total_seconds() for _ in range(20)])
            for path in ("/scans", "/scans?search=nothing", "/state")
        )
    print(
        f"{count} scans: start {start_s:.2f} s, a page {1000 * page_s:.0f} ms, a search {1000 * search_s:.0f} ms, "
        f"the state {1000 * state_s:.0f} ms."
    )


if __name__ == "__main__":
    if sys.argv[1] == "daemon":
        faulty_daemon()
    with tempfile.TemporaryDirectory() as name:
        {"soak": soak, "kills": kills, "store": store}[sys.argv[1]](Path(name), *map(int, sys.argv[2:]))
