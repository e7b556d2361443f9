"""What is derived from scans: made on demand, and dropped, least recently used first, past a size."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from zlib import crc32

from PIL import Image

from rig.analysis.inputs import open_scan
from rig.core import files
from rig.core.errors import NotFoundError, RigError
from rig.core.scan import Scan
from rig.core.stack import Stack
from rig.detect.models import Models
from rig.export import derived, layers
from rig.export.layers import Pyramid, Subject
from rig.export.units import MILLIMETRES, Units
from rig.imaging.files import encode_picture
from rig.inspection.records import Records
from rig.measure.relief import Relief

log = logging.getLogger(__name__)
LIMIT_BYTES = 2**30


class Cache:
    def __init__(
        self, folder: Path, records: Records, models: Callable[[], Models], limit_bytes: int = LIMIT_BYTES
    ) -> None:
        self._folder, self._records, self._models, self._limit_bytes = folder, records, models, limit_bytes
        self._lock = threading.RLock()  # One stack and one layer in memory at a time: together they are 340 MB.
        self._open: tuple[str, Subject] | None = None
        self._shown: tuple[str, str, Pyramid] | None = None
        self._bytes = limit_bytes  # Not counted yet, so the first new file counts them.

    def file(self, scan_id: str, name: str, units: Units = MILLIMETRES) -> Path:
        scan = self._records.get(scan_id)
        makers = derived.OF_ANY if scan.is_photo else derived.MAKERS
        if name not in makers:
            originals = {each: frame for frame in scan.frames for each in (frame.file, frame.original_name) if each}
            if name not in originals:
                known = ", ".join([*makers, *originals])
                raise NotFoundError(f"The scan has no file '{name}'. Ask for one of {known}.")
            with self._records.scans.reading(scan_id) as folder:
                return folder.checked(originals[name])
        return self._made(scan, name, units)

    def clean(self, scan: Scan) -> Image.Image:
        """The overview, with nothing drawn on it. One that has rotted is made again."""
        path = self._made(scan, "clean.jpg")
        try:
            return _decoded(path)
        except OSError:
            path.unlink(missing_ok=True)
            return _decoded(self._made(scan, "clean.jpg"))

    def stack(self, scan_id: str) -> Stack:
        with self._lock:
            return self._subject(self._records.get(scan_id)).stack

    def relief(self, scan_id: str) -> Relief:
        with self._lock:
            return self._subject(self._records.get(scan_id)).relief

    def tile(self, scan_id: str, layer: str, halvings: int, column: int, row: int) -> bytes:
        with self._lock:
            if self._shown is None or self._shown[:2] != (scan_id, layer):
                scan = self._records.get(scan_id)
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

    def hold(self, scan: Scan, stack: Stack) -> None:
        """Keep a new scan's stack, since its pictures are about to be asked for. An analysis must not wait for it."""
        if self._lock.acquire(blocking=False):
            self._open, self._shown = (scan.id, Subject(stack, scan, self._models())), None
            self._lock.release()

    def holds(self, scan_id: str) -> bool:
        held = self._open
        return held is not None and held[0] == scan_id

    def prepare(self, scan: Scan, is_idle: Callable[[], bool]) -> None:
        """While its stack is held. Later, each of these would have to develop the scan again."""
        for name in ("thumbnail.jpg", "clean.jpg", "preview.jpg"):
            # Lists and reports need the first two of every scan, so those are made even if other scans wait.
            if not self.holds(scan.id) or (name == "preview.jpg" and not is_idle()):
                return
            try:
                self._made(scan, name)
            except (OSError, RigError):
                return
            except Exception:  # The scan is whole without them.
                log.exception("%s of scan %s could not be made", name, scan.id)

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

    def _made(self, scan: Scan, name: str, units: Units = MILLIMETRES) -> Path:
        revision = 0
        if name in derived.SHOW_FINDINGS:
            shown = scan.model_dump_json(include={"cracks", "entries", "flags", "blind_spots", "coverage", "mm_per_px"})
            revision = crc32((shown + units.name).encode())
        path = self._folder / f"{scan.id}.{revision:x}.{name}"
        if not path.exists():
            with self._lock, self._records.scans.reading(scan.id):
                if not path.exists():
                    subject = self._subject(scan)
                    subject.units = units
                    files.make_folder(self._folder)
                    with files.durably(path) as file:
                        derived.MAKERS[name](subject, file)
                    self._count(path)
        with suppress(OSError):  # A disk that cannot be written still serves what it has.
            path.touch()
        return path

    def _subject(self, scan: Scan) -> Subject:
        if self._open is None or self._open[0] != scan.id:
            self._open = self._shown = None
            with self._records.scans.reading(scan.id) as folder:
                self._open = scan.id, Subject(open_scan(folder), scan, self._models())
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


def _decoded(path: Path) -> Image.Image:
    picture = Image.open(BytesIO(path.read_bytes()))
    picture.load()
    return picture
