"""One ZIP to send with a bug report. It holds only what is named here, and secrets are struck from its text."""

import io
import json
import platform
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import distributions
from pathlib import Path

from rig.core.documents import read_stored
from rig.core.errors import RigError
from rig.system.hooks import BOOK, SECRET_PREFIX, HookBook
from rig.system.log_file import read_log
from rig.system.settings import Settings
from rig.system.tokens import Tokens

HIDDEN = "(hidden)"
CHECKS = "doctor.json"
SYSTEM_FILES = "etc/os-release", "proc/device-tree/model", "proc/cmdline"
# The rig logs no secret. But a library's error may quote one, and so may a node that the profile sets.
SECRET_SHAPES = re.compile(
    rf"""{SECRET_PREFIX}[\w+/=]+
    | (?<=://) [^\s/@]+ (?=@)                        # A name and a password in an address
    | (?<=Bearer\ ) [^\s"']+
    | \b \w* (?:token|secret|password|psk|signature|credential|access_key|accesskeyid) \w* = [^\s&"']+
    """,
    re.VERBOSE | re.IGNORECASE,
)
NAMED_TOKEN = re.compile(r"(?<![\w-])[\w-]{32}(?![\w-])")


@dataclass
class Bundle:
    settings: Settings
    root: Path = Path("/")
    documents: dict[str, object] = field(default_factory=dict)
    """By file name, each to be written as JSON."""
    pictures: dict[str, bytes] = field(default_factory=dict)

    def zipped(self) -> bytes:
        """The versions and the log are added, since they need no daemon and no camera."""
        documents = self.documents | {"versions.json": self._versions()}
        texts = {name: json.dumps(document, indent=1, ensure_ascii=False) for name, document in documents.items()}
        texts["log.txt"] = read_log(self.settings.data)
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in texts.items():
                archive.writestr(name, self._without_secrets(text).encode(errors="replace"))
            for name, picture in self.pictures.items():
                archive.writestr(name, picture)
        return content.getvalue()

    def _versions(self) -> dict[str, object]:
        system = {"python": platform.python_version(), "platform": platform.platform()}
        for name in SYSTEM_FILES:
            with suppress(OSError):
                system[name] = (self.root / name).read_text(errors="replace").strip("\0\n")
        packages = sorted(f"{each.name} {each.version}" for each in distributions())
        return {**system, "packages": packages}

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets():
            for form in (secret, json.dumps(secret, ensure_ascii=False)[1:-1]):
                text = text.replace(form, HIDDEN)
        # Only their hashes are kept, so each word of their shape is tried.
        named = Tokens(self.settings.data / "tokens.json", None, lambda: None)
        text = NAMED_TOKEN.sub(lambda word: HIDDEN if named.power(word[0]) else word[0], text)
        return SECRET_SHAPES.sub(HIDDEN, text)

    def _secrets(self) -> Iterator[str]:
        with suppress(RigError, OSError):
            yield self.settings.known_token()
        with suppress(RigError):
            # An address may hold a key.
            yield from (hook.url for hook in read_stored(self.settings.data / BOOK, HookBook).hooks)
