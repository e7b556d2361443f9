"""`rig analyze --cluster`: the same analysis, on Dask workers that have this package installed."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from distributed import Client, KilledWorker

from rig.core.errors import RigError
from rig.core.findings import Findings
from rig.core.kinds import Kind
from rig.detect.models import Models
from rig.system.archive import Archive

Work = Callable[[Path, Models], Findings]


@contextmanager
def analyses(
    address: str, urls: list[str], work: Work, models: Models
) -> Iterator[list[tuple[str, Callable[[], Findings]]]]:
    """For each scan in the archives, its name and a way to wait for its findings."""
    scans = [(url, scan_id) for url in urls for scan_id in Archive(url).scans()]
    if not scans:
        raise RigError(f"{urls[0]} holds no scans. Give the URL that `rig sync` copied to.")
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise RigError(f"No Dask scheduler answers at {address}. Start one, or check the address.") from error
    with client:
        # As a task, not scattered data, so that the scheduler can send it again when a worker dies.
        paths = [models[kind].path.with_suffix(suffix) for kind in Kind for suffix in (".tflite", ".json")]
        packed = client.submit(dict, [(path.name, path.read_bytes()) for path in paths])
        futures = [client.submit(_analyze, url, scan_id, work, packed, pure=False) for url, scan_id in scans]
        yield [
            (f"{url.rstrip('/')}/{scan_id}", _waiting_for(future.result))
            for (url, scan_id), future in zip(scans, futures, strict=True)
        ]


def _waiting_for(result: Callable[[], Findings]) -> Callable[[], Findings]:
    def wait() -> Findings:
        try:
            return result()
        except KilledWorker as error:
            raise RigError("Every worker that took this scan died. Give the workers 1 GB for each thread.") from error

    return wait


def _analyze(url: str, scan_id: str, work: Work, packed: dict[str, bytes]) -> Findings:
    with tempfile.TemporaryDirectory() as name:
        for file, content in packed.items():
            Path(name, file).write_bytes(content)
        return work(Archive(url).fetch(scan_id, Path(name)).path, Models(Path(name)))
