"""Who may do what. The rig's own token may do everything; named ones have a role, and can be revoked."""

import hashlib
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum
from hmac import compare_digest
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from pydantic import Field

from rig.core import files
from rig.core.documents import Data, read_stored, sealed
from rig.core.errors import DamagedError, InputError, NotFoundError


class Power(IntEnum):
    """Each includes those before it."""

    NONE = 0
    VIEW = 1
    OPERATE = 2
    CALIBRATE = 3
    OWN = 4


class Holder(Data):
    name: str = Field(pattern=r"^[\w][\w .-]{0,59}$")
    role: Literal["view", "operate", "calibrate"]


class TokenBook(Data):
    by_sha256: dict[str, Holder] = Field(default_factory=dict)


class Tokens:
    def __init__(self, path: Path, own: str | None, changed: Callable[[], object]) -> None:
        """Tokens that cannot be read let nobody in."""
        self._path, self._own, self._lock = path, _digest(own) if own else "", threading.Lock()
        self._changed = changed
        self._holders: dict[str, Holder] = {}
        with suppress(DamagedError):
            self._holders = read_stored(path, TokenBook).by_sha256

    def power(self, token: str) -> Power:
        if compare_digest(digest := _digest(token), self._own):
            return Power.OWN
        return Power[holder.role.upper()] if (holder := self._holders.get(digest)) else Power.NONE

    def holders(self) -> list[Holder]:
        return list(self._holders.values())

    def grant(self, holder: Holder) -> str:
        """The token itself is returned once, and kept nowhere."""
        with self._lock:
            if holder.name in (each.name for each in self.holders()):
                raise InputError(f"There is a token named '{holder.name}' already. Revoke it, or choose another name.")
            token = secrets.token_urlsafe(24)
            self._save(self._holders | {_digest(token): holder})
        return token

    def revoke(self, name: str) -> None:
        with self._lock:
            kept = {digest: holder for digest, holder in self._holders.items() if holder.name != name}
            if len(kept) == len(self._holders):
                raise NotFoundError(f"There is no token named '{name}'. Check the list of tokens.")
            self._save(kept)

    def _save(self, holders: dict[str, Holder]) -> None:
        files.write_text(self._path, sealed(TokenBook(by_sha256=holders)), mode=0o600)
        self._holders = holders
        self._changed()


def pairing_link(url: str, token: str) -> str:
    """The token is after the #, so it is in no request and no log."""
    return f"{url.rstrip('/')}/#token={quote(token, safe='')}"


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
