"""Files derived from scans: made on demand, and dropped, least recently used first, past a size."""

import threading
from pathlib import Path
from zlib import crc32

from rig.analysis.inputs import open_scan
from rig.core.errors import NotFoundError
from rig.core.scan import Scan
from rig.core.stack import Stack
from rig.export.derived import MAKERS, OF_ANY, Subject
from rig.store import files
from rig.store.scans import Store

LIMIT_BYTES = 2**30


class Cache:
    def __init__(self, folder: Path, store: Store, limit_bytes: int = LIMIT_BYTES) -> None:
        self._folder, self._store, self._limit_bytes = folder, store, limit_bytes
        self._lock = threading.RLock()  # One stack in memory at a time: each is 200 MB.
        self._open: tuple[str, Subject] | None = None
        files.make_folder(folder)

    def file(self, scan_id: str, name: str) -> Path:
        scan = self._store.get(scan_id)
        makers = OF_ANY if scan.is_photo else MAKERS
        originals = {frame.original_name or frame.file: frame for frame in scan.frames}
        if name not in makers:
            if name in originals:
                return self._store.folder(scan_id).checked(originals[name])
            raise NotFoundError(f"The scan has no file '{name}'. Ask for one of {', '.join([*makers, *originals])}.")
        path = self._folder / f"{scan_id}-{crc32(scan.model_dump_json().encode()):08x}-{name}"
        if not path.exists():
            with self._lock:
                if not path.exists():
                    subject = self._subject(scan)
                    with files.durably(path) as file:
                        makers[name](subject, file)
                    self._trim()
        path.touch()
        return path

    def stack(self, scan_id: str) -> Stack:
        with self._lock:
            return self._subject(self._store.get(scan_id)).stack

    def _subject(self, scan: Scan) -> Subject:
        if self._open is None or self._open[0] != scan.id:
            self._open = None
            self._open = scan.id, Subject(open_scan(self._store.folder(scan.id)), scan)
        self._open[1].findings = scan
        return self._open[1]

    def _trim(self) -> None:
        newest, *others = sorted(self._folder.iterdir(), key=lambda path: -path.stat().st_mtime_ns)
        total = newest.stat().st_size
        for path in others:
            total += path.stat().st_size
            if total > self._limit_bytes:
                path.unlink()
