"""The models that users have activated: a folder for each, and `active.json` with their order."""

from pathlib import Path

from filelock import FileLock
from pydantic import Field

from rig.core import files
from rig.core.documents import Data, read_stored, sealed
from rig.core.errors import DamagedError, InputError
from rig.core.kinds import Kind
from rig.detect.model import Model
from rig.detect.models import Models

STAND_IN = "so the shipped models stand in"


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

    def usable(self) -> Models:
        """The active ones, or else the shipped ones: a rig in the field must go on scanning."""
        return Models() if self.fault() else self.active()

    def fault(self) -> str | None:
        try:
            models = self.active()
        except DamagedError:
            return f"The file models/active.json is damaged, {STAND_IN}. Activate yours again, or delete it."
        for kind, names in self._history().items():
            try:
                is_whole = not names or models[kind].path.parent.name == names[-1]
            except InputError:
                is_whole = False
            if not is_whole:
                return f"The active {kind} is damaged, {STAND_IN}. Activate it again, or roll it back."
        return None

    def activate(self, paths: list[Path]) -> list[Model]:
        """All of them at once. If one does not load, or the power fails, nothing changes."""
        homes = {}
        for path in paths:
            manifest = Model(path).manifest
            homes[manifest.kind] = home = f"{manifest.kind}-{manifest.sha256[:12]}"
            for source in filter(Path.exists, map(path.with_suffix, (".safetensors", ".json", ".tflite"))):
                files.copy(source, self._folder / home / f"{manifest.kind}{source.suffix}")
        with FileLock(self._folder / "lock"):
            try:
                history = self._history()
            except DamagedError:
                history = {}
            for kind, home in homes.items():
                if history.get(kind, ())[-1:] != (home,):
                    history[kind] = (*history.get(kind, ()), home)
            self._record(history)
        return [self.active()[kind] for kind in homes]

    def roll_back(self, kind: Kind) -> Model:
        files.make_folder(self._folder)
        with FileLock(self._folder / "lock"):
            if not (names := self._history().get(kind)):
                raise InputError(f"The shipped {kind} is active already, so there is nothing to roll back.")
            self._record(self._history() | {kind: names[:-1]})
        return self.active()[kind]

    def _history(self) -> dict[Kind, tuple[str, ...]]:
        return dict(read_stored(self._file, History, str(self._file)).activated) if self._file.exists() else {}

    def _record(self, history: dict[Kind, tuple[str, ...]]) -> None:
        files.write_text(self._file, sealed(History(activated=history)))
