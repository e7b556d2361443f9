"""The records of structures, each with its elements in one file under `structures/`."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from rig.core import files
from rig.core.documents import read_stored, sealed
from rig.core.errors import DamagedError, NotFoundError
from rig.core.places import Structure, name_key

log = logging.getLogger(__name__)
FOLDER = "structures"
SET_ASIDE = ".damaged"


def structure_files(data: Path) -> list[Path]:
    return sorted((data / FOLDER).glob("[!.]*.json"))


class Structures:
    def __init__(self, data: Path, changed: Callable[[], object]) -> None:
        self._folder, self._changed = data / FOLDER, changed
        self.lock = threading.RLock()
        """Held from reading a structure until its change is saved."""
        self._by_id: dict[str, Structure] = {}
        for path in structure_files(data):
            try:
                structure = read_stored(path, Structure)
                self._by_id[structure.id] = structure
            except DamagedError as error:
                # Its scans repeat its names and gradings, so it is made again from them.
                log.error("%s", error)
                with suppress(OSError):
                    files.move(path, path.with_suffix(SET_ASIDE))

    def all(self) -> list[Structure]:
        return sorted(self._by_id.values(), key=lambda structure: name_key(structure.name))

    def find(self, structure_id: str | None, name: str | None = None) -> Structure | None:
        """By its id, or else by its name."""
        if structure_id in self._by_id:
            return self._by_id[structure_id]
        if not (key := name_key(name)):
            return None
        return next((each for each in list(self._by_id.values()) if name_key(each.name) == key), None)

    def get(self, structure_id: str) -> Structure:
        if not (structure := self.find(structure_id)):
            raise NotFoundError(f"There is no structure '{structure_id}'. List the structures to find its id.")
        return structure

    def save(self, structure: Structure) -> Structure:
        files.make_folder(self._folder)
        files.write_text(self._folder / f"{structure.id}.json", sealed(structure))
        self._by_id[structure.id] = structure
        self._changed()
        return structure

    def remove(self, structure_id: str) -> None:
        (self._folder / f"{structure_id}.json").unlink(missing_ok=True)
        del self._by_id[structure_id]
        self._changed()
