"""What Prometheus is told."""

import shutil
from collections.abc import Callable
from pathlib import Path

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from rig.core.scan import Scan


class Metrics:
    def __init__(self, data: Path, running: Callable[[], int], scans_left: Callable[[], int]) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._scans = Counter("rig_scans", "Scans finished since the start", ["status", "verdict"], registry=registry)
        self._seconds = Histogram(
            "rig_scan_seconds", "From request to result", buckets=(1, 2, 4, 8, 16, 32, 64), registry=registry
        )
        Gauge("rig_scans_running", "Scans being captured or analysed", registry=registry).set_function(running)
        Gauge("rig_scans_left", "Scans that the disk has room for", registry=registry).set_function(scans_left)
        free = Gauge("rig_disk_free_bytes", "Free space in the data folder", registry=registry)
        free.set_function(lambda: shutil.disk_usage(data).free)

    def count(self, scan: Scan, seconds: float) -> None:
        self._scans.labels(scan.status, scan.verdict or "none").inc()
        self._seconds.observe(seconds)

    def text(self) -> bytes:
        return generate_latest(self._registry)
