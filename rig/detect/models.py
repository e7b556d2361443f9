"""The set of models that an analysis uses."""

import threading
from functools import lru_cache
from pathlib import Path

from rig.core import shipped
from rig.core.kinds import Kind
from rig.detect.model import Model

_LOADING = threading.Lock()


class Models:
    """Each kind from the first folder that has it, else the shipped one. Loaded when first used."""

    def __init__(self, *folders: Path) -> None:
        self._folders = (*folders, shipped.MODELS)

    def __getitem__(self, kind: Kind) -> Model:
        path = next(path for folder in self._folders if (path := folder / f"{kind}.tflite").exists())
        with _LOADING:
            return _load(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=2 * len(Kind))
def _load(path: Path, written_ns: int) -> Model:
    return Model(path)
