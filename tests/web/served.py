"""A real daemon in this process, which a test can hold at a step, restart, and tell what it sees."""

import socket
import threading
import time
from contextlib import contextmanager
from types import SimpleNamespace

import httpx

from rig.api import watch
from rig.api.server import Server
from rig.core.scan import Selection
from rig.simulator.rehearsal import true_calibration
from rig.station import scanner
from rig.station.devices import Devices
from rig.station.job import Job
from rig.station.station import Station
from rig.system import clock
from rig.system.settings import Settings
from tests.helpers import TOKEN, bench_for, cracked, until
from tests.judge.made_up import Frame

TINY = 192, 128
FRAME = Frame(*TINY, mm_per_px=0.5)
CRACK = FRAME.crack((10, 10), (20, 55), width_mm=0.4)
"""CS2 in reinforced concrete, and CS3 in prestressed."""
SPALL = FRAME.spall(outline=FRAME.box(45, 15, 40, 28))


class ServedRig:
    def __init__(self, data, monkeypatch, size=TINY, is_analysed=False):
        """Unless it `is_analysed` in earnest, each scan finds what was last given to `sees`."""
        self.data, self.bench = data, bench_for(cracked(), size)
        self._held_at, self._report = None, Job.report
        self.sees(CRACK)
        monkeypatch.setattr(Job, "report", lambda job, step: self._pass(job, step))
        self.clock_s = 0  # It stands still unless a test moves it, so no press is late however busy the machine.
        monkeypatch.setattr(clock, "time", SimpleNamespace(monotonic=lambda: self.clock_s))
        monkeypatch.setattr(watch, "HEARTBEAT_S", 0.5)  # A stop waits for the last poll.
        if not is_analysed:
            monkeypatch.setattr(scanner, "observe", self._observe)
        (data / "designed.json").write_text(true_calibration(self.bench.profile).model_dump_json())
        self.start()

    def start(self):
        profile = self.bench.profile.model_copy(update={"calibration": self.data / "designed.json"})
        settings, devices = Settings(data=self.data, token=TOKEN), Devices.simulated_by(self.bench)
        self.station = Station(profile, settings, devices, self.data / "no-such-root")
        self._server, listener = Server(self.station), socket.create_server(("127.0.0.1", 0))
        self._thread = threading.Thread(target=self._server.run, args=[[listener]])
        self._thread.start()
        self.port = listener.getsockname()[1]
        headers = {"Authorization": f"Bearer {TOKEN}"}
        url = f"http://127.0.0.1:{self.port}/api/v1"
        self.api = httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False, verify=False)
        until(lambda: self._server.started)

    def stop(self):
        self.port = None
        self.api.close()
        self._server.should_exit = True
        self._thread.join()

    def sees(self, *things, **fields):
        self._seen = FRAME.seen(*things, simulated=True, **fields)

    @contextmanager
    def held_at(self, step):
        self._held_at = step
        try:
            yield
        finally:
            self._held_at = None

    def scan(self, structure=None, element=None, spot=None, **grading):
        body = {"place": {"structure": structure, "element": element, "spot": spot}}
        body |= {"grading": {"element": "reinforced"} | grading} if element else {}
        return self.api.post("/scans?wait=true", json=body).raise_for_status().json()["id"]

    def get(self, path):
        return self.api.get(path).raise_for_status().json()

    def scans(self):
        """Oldest first."""
        return self.station.records.scans.index.select(Selection())[::-1]

    def token(self, role):
        return self.api.post("/tokens", json={"name": role, "role": role}).raise_for_status().json()["token"]

    def _observe(self, stack, models, report):
        report("detect")
        report("measure")
        return self._seen

    def _pass(self, job, step):
        self._report(job, step)
        while step == self._held_at and not job._stop_for:
            time.sleep(0.01)
