"""Files that never change, such as drawings, logos and issued reports. Each is named by its own checksum."""

import hashlib
import re
from pathlib import Path

from rig.core import files
from rig.core.errors import DamagedError, NotFoundError
from rig.core.places import ATTACHMENT

FOLDER = "attachments"


def is_whole(path: Path) -> bool:
    try:
        return files.sha256(path) == path.stem
    except OSError:
        return False


class Attachments:
    def __init__(self, data: Path) -> None:
        self._folder = data / FOLDER

    def keep(self, content: bytes, suffix: str) -> str:
        """Returns its name."""
        path = self._folder / f"{hashlib.sha256(content).hexdigest()}{suffix}"
        if not is_whole(path):
            files.make_folder(self._folder)
            with files.durably(path) as file:
                file.write(content)
        return path.name

    def path(self, name: str) -> Path:
        if not re.fullmatch(ATTACHMENT, name):
            raise NotFoundError(f"There is no attachment '{name}'. Take its name from an element or an inspection.")
        if not is_whole(self._folder / name):
            raise DamagedError(f"The attachment {name} is missing or damaged. Import a copy of the evidence.")
        return self._folder / name

    def all(self) -> list[Path]:
        return sorted(self._folder.glob("[!.]*"))
