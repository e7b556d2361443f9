"""The models that users have activated: a folder for each, and `active.json` with their order."""

import shutil
from pathlib import Path

from filelock import FileLock
from pydantic import Field

from rig.core.documents import Data, read_document
from rig.core.errors import InputError
from rig.core.kinds import Kind
from rig.detect.model import Model
from rig.detect.models import Models
from rig.store import files


class History(Data):
    activated: dict[Kind, tuple[str, ...]] = Field(default_factory=dict)
    """For each kind, folder names from first to last. The last is active."""


class Registry:
    """A daemon reads it before each analysis, so a change needs no restart."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._file = folder, folder / "active.json"

    def active(self, *candidates: Path) -> Models:
        """`candidates` are folders whose models go before the active ones."""
        return Models(*candidates, *(self._folder / names[-1] for names in self._history().values() if names))

    def activate(self, path: Path) -> Model:
        """A model that does not load is refused, and nothing changes."""
        manifest = Model(path).manifest
        home = self._folder / f"{manifest.kind}-{manifest.sha256[:12]}"
        files.make_folder(home)
        for source in filter(Path.exists, map(path.with_suffix, (".safetensors", ".json", ".tflite"))):
            with files.durably(home / f"{manifest.kind}{source.suffix}") as copy, source.open("rb") as original:
                shutil.copyfileobj(original, copy)
        with FileLock(self._folder / "lock"):
            names = self._history().get(manifest.kind, ())
            self._record(manifest.kind, names if names[-1:] == (home.name,) else (*names, home.name))
        return self.active()[manifest.kind]

    def roll_back(self, kind: Kind) -> Model:
        files.make_folder(self._folder)
        with FileLock(self._folder / "lock"):
            if not (names := self._history().get(kind)):
                raise InputError(f"The shipped {kind} is active already, so there is nothing to roll back.")
            self._record(kind, names[:-1])
        return self.active()[kind]

    def _history(self) -> dict[Kind, tuple[str, ...]]:
        return read_document(self._file, History).activated if self._file.exists() else {}

    def _record(self, kind: Kind, names: tuple[str, ...]) -> None:
        files.write_text(self._file, History(activated=self._history() | {kind: names}).model_dump_json(indent=2))
