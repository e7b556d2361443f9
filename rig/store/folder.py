"""One scan's folder, which is the evidence: `scan.json`, `calibration.json` and `frames/`."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import tifffile

from rig.core import files
from rig.core.calibration import Calibration
from rig.core.documents import parse_stored, read_stored, sealed
from rig.core.errors import DamagedError, TooLargeError
from rig.core.lights import Light
from rig.core.scan import ID_PATTERN, FrameRecord, Scan
from rig.imaging.files import IMAGE_SUFFIXES
from rig.imaging.raw import Raw
from rig.store.upgrade import upgraded

RECORD, CALIBRATION = "scan.json", "calibration.json"
TRIES, MOST_TRIES = "tries", 2
"""The first time that the daemon dies in an analysis may be a power cut."""


def folders_in(parent: Path) -> list["ScanFolder"]:
    """A power cut can leave a folder in which nothing was ever written. That is no scan."""
    named = [path for path in sorted(parent.glob("*-*")) if re.fullmatch(ID_PATTERN, path.name)]
    return [ScanFolder(path) for path in named if (path / RECORD).exists() or (path / "frames").exists()]


def parse_record(content: bytes, name: str) -> Scan:
    return upgraded(parse_stored(content, Scan, name))


@dataclass(frozen=True)
class ScanFolder:
    path: Path

    @property
    def id(self) -> str:
        return self.path.name

    def read(self) -> Scan:
        """A record of format 1 is given all that format 2 has but its element, which only a store knows."""
        scan = upgraded(read_stored(self.path / RECORD, Scan, f"The record of scan {self.id}"))
        if scan.sensor and not scan.calibration_sha256:
            with suppress(DamagedError):  # It then stays without one, until a good copy comes.
                read_stored(self.path / CALIBRATION, Calibration)
                return scan.model_copy(update={"calibration_sha256": files.sha256(self.path / CALIBRATION)})
        return scan

    def read_in_store(self) -> Scan:
        """In a store, a folder's name is its scan's id."""
        if (scan := self.read()).id != self.id:
            raise DamagedError(f"The folder {self.id} holds scan {scan.id}. Give it that name.")
        return scan

    def revision(self) -> str:
        """It changes whenever the record does."""
        return files.sha256(self.path / RECORD)

    def write(self, scan: Scan) -> None:
        files.make_folder(self.path)
        files.write_text(self.path / RECORD, sealed(scan))

    def read_calibration(self) -> Calibration:
        path = self._checked(CALIBRATION, self.read().calibration_sha256, "The calibration")
        return read_stored(path, Calibration, f"The calibration of scan {self.id}")

    def write_calibration(self, calibration: Calibration) -> str:
        """Returns its SHA-256."""
        files.write_text(self.path / CALIBRATION, calibration.model_dump_json(indent=2))
        return files.sha256(self.path / CALIBRATION)

    def write_raw(self, raw: Raw) -> FrameRecord:
        path = self._new_frame(f"{raw.light}.tiff")
        with files.durably(path) as file:
            # As pairs of pixels, so that each is predicted from the last one of its own colour.
            pairs = raw.mosaic.reshape(len(raw.mosaic), -1, 2)
            tifffile.imwrite(
                file,
                pairs,
                photometric="minisblack",
                planarconfig="contig",
                rowsperstrip=256,
                compression="jpegxl",
                compressionargs={"lossless": True, "effort": 1},
            )
        return FrameRecord(
            light=raw.light, exposure_us=raw.exposure_us, drive=raw.drive, file=path.name, sha256=files.sha256(path)
        )

    def read_raw(self, frame: FrameRecord) -> Raw:
        pairs = tifffile.imread(self.checked(frame))
        return Raw(frame.light or Light.A, pairs.reshape(len(pairs), -1), frame.exposure_us or 1, frame.drive or 0)

    def read_light(self, light: Light) -> Raw:
        return self.read_raw(next(frame for frame in self.read().frames if frame.light is light))

    def adopt(self, light: Light | None, source: Path, original_name: str) -> FrameRecord:
        """Keep an imported file byte for byte, under a name of our own."""
        suffix = source.suffix.lower()
        path = self._new_frame((light or "picture") + (suffix if suffix in IMAGE_SUFFIXES else ".bin"))
        files.copy(source, path)
        return FrameRecord(light=light, file=path.name, sha256=files.sha256(path), original_name=original_name)

    def checked(self, frame: FrameRecord) -> Path:
        return self._checked(f"frames/{frame.file}", frame.sha256, f"Frame {frame.file}")

    def drop_frames(self) -> None:
        """Of a capture that never finished: part of a scan is no evidence."""
        shutil.rmtree(self.path / "frames", ignore_errors=True)

    @contextmanager
    def being_analysed(self) -> Iterator[None]:
        """It leaves a mark that only a sudden end does not clear, so that one picture cannot bring down each start."""
        marks = self.path / TRIES
        try:
            if marks.exists() and marks.stat().st_size >= MOST_TRIES:
                raise TooLargeError(
                    f"The rig went down {MOST_TRIES} times while it analysed this, probably for lack of memory. "
                    "Cut the picture into parts, or analyse it on a larger computer."
                )
            with suppress(OSError), marks.open("ab") as file:
                file.write(b"|")
            yield
        finally:
            with suppress(OSError):
                marks.unlink()

    def verify(self) -> Scan:
        """Raises if any part of the evidence is missing or damaged."""
        scan = self.read()
        for frame in scan.frames:
            self.checked(frame)
        if scan.captured and scan.sensor:
            self.read_calibration()
        return scan

    def evidence(self) -> list[str]:
        """The paths of its files within it, the record last, since a folder without one is not a scan."""
        scan = self.read()
        names = [f"frames/{frame.file}" for frame in scan.frames]
        if scan.calibration_sha256:
            names.append(CALIBRATION)
        return [*names, RECORD]

    def _checked(self, name: str, sha256: str | None, what: str) -> Path:
        try:
            is_whole = files.sha256(self.path / name) == sha256
        except OSError:
            is_whole = False
        if not is_whole:
            raise DamagedError(f"{what} of scan {self.id} is missing or damaged. Restore it from a copy.")
        return self.path / name

    def _new_frame(self, name: str) -> Path:
        files.make_folder(self.path / "frames")
        return self.path / "frames" / name
