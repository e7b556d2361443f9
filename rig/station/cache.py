"""What is derived from scans: made on demand, and dropped, least recently used first, past a size."""

import threading
from pathlib import Path
from zlib import crc32

import numpy as np

from rig.analysis.inputs import open_scan
from rig.analysis.revisit import Landmarks
from rig.core.errors import NotFoundError
from rig.core.scan import Scan
from rig.core.stack import Stack
from rig.export import derived, layers
from rig.export.layers import Pyramid, Subject
from rig.imaging.files import encode_picture
from rig.station.registry import Registry
from rig.store import files
from rig.store.scans import Store

LIMIT_BYTES = 2**30


class Cache:
    def __init__(self, folder: Path, store: Store, models: Registry, limit_bytes: int = LIMIT_BYTES) -> None:
        self._folder, self._store, self._models, self._limit_bytes = folder, store, models, limit_bytes
        self._lock = threading.RLock()  # One stack and one layer in memory at a time: together they are 340 MB.
        self._open: tuple[str, Subject] | None = None
        self._shown: tuple[str, str, Pyramid] | None = None
        files.make_folder(folder)
        self._bytes = limit_bytes  # Not counted yet, so the first new file counts them.

    def file(self, scan_id: str, name: str) -> Path:
        scan = self._store.get(scan_id)
        makers = derived.OF_ANY if scan.is_photo else derived.MAKERS
        if name not in makers:
            originals = {each: frame for frame in scan.frames for each in (frame.file, frame.original_name) if each}
            if name in originals:
                return self._store.folder(scan_id).checked(originals[name])
            raise NotFoundError(f"The scan has no file '{name}'. Ask for one of {', '.join([*makers, *originals])}.")
        shown = {"cracks", "entries", "flags", "blind_spots", "coverage"}
        revision = crc32(scan.model_dump_json(include=shown).encode()) if name in derived.SHOW_FINDINGS else 0
        path = self._folder / f"{scan_id}.{revision:x}.{name}"
        if not path.exists():
            with self._lock:
                if not path.exists():
                    subject = self._subject(scan)
                    with files.durably(path) as file:
                        makers[name](subject, file)
                    self._count(path)
        path.touch()
        return path

    def stack(self, scan_id: str) -> Stack:
        with self._lock:
            return self._subject(self._store.get(scan_id)).stack

    def landmarks(self, scan_id: str) -> Landmarks:
        with np.load(self.file(scan_id, "landmarks.npz")) as stored:
            return Landmarks(**stored)

    def tile(self, scan_id: str, layer: str, halvings: int, column: int, row: int) -> bytes:
        with self._lock:
            if self._shown is None or self._shown[:2] != (scan_id, layer):
                scan = self._store.get(scan_id)
                if layer not in (known := layers.OF_ANY if scan.is_photo else layers.LAYERS):
                    raise NotFoundError(f"The scan has no layer '{layer}'. Ask for one of {', '.join(known)}.")
                self._shown, subject = None, self._subject(scan)
                self._shown = (
                    scan_id,
                    layer,
                    Pyramid(known[layer](subject), subject.stack.width_px, subject.stack.height_px),
                )
            pyramid = self._shown[2]
        return encode_picture(pyramid.tile(halvings, column, row), ".jpg")

    def hold(self, scan: Scan, stack: Stack) -> Stack:
        """Keep a new scan's stack, since its pictures are about to be asked for."""
        with self._lock:
            self._open, self._shown = (scan.id, Subject(stack, scan, self._models.active())), None
        return stack

    def release(self) -> None:
        """Make room in memory, unless someone is using it: a capture must not wait."""
        if self._lock.acquire(blocking=False):
            self._open = self._shown = None
            self._lock.release()

    def forget(self, scan_id: str) -> None:
        with self._lock:
            self._open = self._shown = None
            for path in self._folder.glob(f"{scan_id}.*"):
                path.unlink()

    def _subject(self, scan: Scan) -> Subject:
        if self._open is None or self._open[0] != scan.id:
            self._open = self._shown = None
            self._open = scan.id, Subject(open_scan(self._store.folder(scan.id)), scan, self._models.active())
        self._open[1].findings = scan
        return self._open[1]

    def _count(self, newest: Path) -> None:
        self._bytes += newest.stat().st_size
        if self._bytes <= self._limit_bytes:
            return
        self._bytes = 0
        for path in sorted(self._folder.iterdir(), key=lambda path: (path != newest, -path.stat().st_mtime_ns)):
            size = path.stat().st_size
            if path != newest and self._bytes + size > 0.8 * self._limit_bytes:
                path.unlink()
            else:
                self._bytes += size
