"""One scan's folder, which is the evidence: `scan.json`, `calibration.json` and `frames/`."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import tifffile

from rig.core.calibration import Calibration
from rig.core.documents import read_document
from rig.core.errors import InputError
from rig.core.lights import Light
from rig.core.scan import FrameRecord, Scan
from rig.imaging.files import IMAGE_SUFFIXES
from rig.imaging.raw import Raw
from rig.judge.upgrade import upgraded
from rig.store import files

RECORD = "scan.json"


@dataclass(frozen=True)
class ScanFolder:
    path: Path

    @property
    def begun(self) -> bool:
        """A power cut can leave a folder in which nothing was ever written."""
        return (self.path / RECORD).exists() or (self.path / "frames").exists()

    def read(self) -> Scan:
        return upgraded(read_document(self.path / RECORD, Scan))

    def revision(self) -> str:
        """It changes whenever the record does."""
        return files.sha256(self.path / RECORD)

    def write(self, scan: Scan) -> None:
        files.make_folder(self.path)
        files.write_text(self.path / RECORD, scan.model_dump_json())

    def read_calibration(self) -> Calibration:
        return read_document(self.path / "calibration.json", Calibration)

    def write_calibration(self, calibration: Calibration) -> None:
        files.write_text(self.path / "calibration.json", calibration.model_dump_json(indent=2))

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
        with files.durably(path) as file, source.open("rb") as original:
            shutil.copyfileobj(original, file)
        return FrameRecord(light=light, file=path.name, sha256=files.sha256(path), original_name=original_name)

    def checked(self, frame: FrameRecord) -> Path:
        path = self.path / "frames" / frame.file
        if not path.is_file() or files.sha256(path) != frame.sha256:
            raise InputError(
                f"Frame {frame.file} of scan {self.path.name} is missing or damaged. Restore it from a copy."
            )
        return path

    def drop_frames(self) -> None:
        """Of a capture that never finished: part of a scan is no evidence."""
        shutil.rmtree(self.path / "frames", ignore_errors=True)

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
        calibration = ["calibration.json"] * (self.path / "calibration.json").exists()
        return [*(f"frames/{frame.file}" for frame in scan.frames), *calibration, RECORD]

    def _new_frame(self, name: str) -> Path:
        files.make_folder(self.path / "frames")
        return self.path / "frames" / name
