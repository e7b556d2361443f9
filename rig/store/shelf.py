"""Small records of one kind, a file for each in a folder of their own, and all of them in memory."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from rig.core import files
from rig.core.documents import read_stored, sealed
from rig.core.errors import DamagedError, NotFoundError
from rig.core.inspections import Inspection, Names
from rig.core.places import Record, Structure

log = logging.getLogger(__name__)
R = TypeVar("R", bound=Record)
FOLDERS: dict[type[Record], str] = {Structure: "structures", Inspection: "inspections", Names: "registers"}
SET_ASIDE = ".damaged"


def record_files(data: Path, kind: type[Record]) -> list[Path]:
    return sorted((data / FOLDERS[kind]).glob("[!.]*.json"))


class Shelf(Generic[R]):
    def __init__(self, data: Path, kind: type[R], changed: Callable[[], object]) -> None:
        self._folder, self._kind, self._changed = data / FOLDERS[kind], kind, changed
        self.lock = threading.RLock()
        """Held from reading a record until its change is saved."""
        self._by_id: dict[str, R] = {}
        for path in record_files(data, kind):
            try:
                record = read_stored(path, kind)
                self._by_id[record.id] = record
            except DamagedError as error:
                log.error("%s", error)
                with suppress(OSError):
                    files.move(path, path.with_suffix(SET_ASIDE))
        self.damaged = {path.stem for path in self._folder.glob(f"*{SET_ASIDE}")} - self._by_id.keys()
        """The ids of those that were set aside, and have not been made again."""

    def all(self) -> list[R]:
        return list(self._by_id.values())

    def find(self, record_id: str | None) -> R | None:
        return self._by_id.get(record_id or "")

    def get(self, record_id: str) -> R:
        name = self._kind.__name__.lower()
        if record_id in self.damaged:
            raise DamagedError(f"The {name} '{record_id}' is damaged. Import a copy of its evidence.")
        if not (record := self.find(record_id)):
            raise NotFoundError(f"There is no {name} '{record_id}'. List them to find its id.")
        return record

    def save(self, record: R) -> R:
        files.make_folder(self._folder)
        files.write_text(self._folder / f"{record.id}.json", sealed(record))
        self._by_id[record.id] = record
        self.damaged.discard(record.id)
        self._changed()
        return record

    def remove(self, record_id: str) -> None:
        (self._folder / f"{record_id}.json").unlink(missing_ok=True)
        del self._by_id[record_id]
        self._changed()
