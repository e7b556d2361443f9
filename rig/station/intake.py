"""Taking in photos and stacks from elsewhere. Nothing is stored unless it can be opened."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from rig.core import files
from rig.core.errors import DamagedError, InputError
from rig.inspection.uploads import Part, Received, Upload, in_stack_order, parts_of, receive, saved, sha256s
from rig.station.job import Job
from rig.station.retries import Sent
from rig.station.scanner import Scanner
from rig.store.index import Row


class Fate(StrEnum):
    IMPORTED = "imported"
    KNOWN = "known"
    """A scan has the same content. It keeps its place and its scale."""
    IN_TRASH = "in_trash"
    """That scan was deleted, and stays so."""
    LEFT_OUT = "left_out"
    REFUSED = "refused"


@dataclass(frozen=True)
class Taken:
    part: Part
    fate: Fate
    scan_id: str | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Intake:
    scanner: Scanner

    def take_one(self, uploads: Sequence[Upload], sent: Sent) -> Job:
        """A new scan, even of content that is known, unless the key is."""
        frames = in_stack_order(uploads)
        sent = replace(sent, file_sha256s=sha256s(frames))
        with self.scanner.opening, self._scratch() as scratch:
            return self.scanner.repeated(sent) or self.scanner.admit(self._opened(frames, scratch, sent), sent)

    def take_each(self, uploads: Sequence[Upload], sent: Sent) -> list[Taken]:
        """A bad file spares the rest. What would befall every file, such as a full disk, is raised."""
        sent = replace(sent, file_sha256s=sha256s(uploads))
        self.scanner.repeated(sent)  # It refuses a key that came with other files.
        return [self._take(part, uploads, sent) for part in parts_of([name for name, _ in uploads])]

    def _take(self, part: Part, uploads: Sequence[Upload], sent: Sent) -> Taken:
        if part.left_out:
            return Taken(part, Fate.LEFT_OUT, reason=part.left_out)
        scans = self.scanner.records.scans
        with self.scanner.opening, self._scratch() as scratch:
            try:
                frames = in_stack_order([uploads[place] for place in part.files])
                content = sha256s(frames)
                if row := scans.index.with_content(content):
                    return self._again(part, row, frames, scratch, sent)
                if row := scans.trash_index.with_content(content):
                    return Taken(part, Fate.IN_TRASH, row.id, "It is in the trash. Restore it, or empty the trash.")
                received = self._opened(frames, scratch, sent)
            except InputError as error:
                return Taken(part, Fate.REFUSED, reason=str(error))
            return Taken(part, Fate.IMPORTED, self.scanner.admit(received, sent).scan.id)

    def _again(self, part: Part, row: Row, frames: Sequence[Upload], scratch: str, sent: Sent) -> Taken:
        """Known files mend a scan whose copies are damaged, and give one that has no result another try."""
        scans = self.scanner.records.scans
        if sent.key and (row.idempotency_key, row.summary.original_name) == (sent.key, frames[-1][0]):
            return Taken(part, Fate.IMPORTED, row.id)  # By this very request, whose answer was lost.
        if row.id in scans.damaged:
            for frame, path in zip(scans.read(row.id).frames, saved(frames, Path(scratch)), strict=True):
                files.copy(path, scans.folder(row.id).path / "frames" / frame.file)
            with suppress(DamagedError):
                scans.verify(row.id)
        if not row.summary.verdict:
            self.scanner.try_again(row.id)
        return Taken(part, Fate.KNOWN, row.id)

    def _opened(self, frames: Sequence[Upload], scratch: str, sent: Sent) -> Received:
        self.scanner.make_room_for_import()
        return receive(frames, Path(scratch), sent.scale, sent.encoding)

    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(dir=self.scanner.scratch)
