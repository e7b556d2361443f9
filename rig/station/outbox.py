"""What one webhook has been told, and what still waits to reach it."""

import hashlib
import json
import logging
import time
from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from rig.core import files
from rig.core.documents import Data, read_stored, sealed
from rig.core.errors import DamagedError
from rig.system.hooks import Alarm, Failure, Hook, Message

log = logging.getLogger(__name__)
FIRST_PAUSE_S = 2.0
LONGEST_PAUSE_S = 300.0
"""A rig may pass through a network only briefly."""


class Looked(Data):
    revision: str | None = None
    """Of the scan, when all of its alarms were last looked for."""
    raised: frozenset[Alarm] = frozenset()


class _Stored(Data):
    format: Literal[2] = 2
    looked: dict[str, Looked]
    waiting: list[Message]


class Outbox:
    """The two are saved in one step, so a power cut can neither lose an alarm nor raise it again."""

    def __init__(self, hook: Hook, path: Path) -> None:
        self.hook, self.path = hook, path
        self.looked: dict[str, Looked] = {}
        self.waiting: list[Message] = []
        self.last_error: str | None = None
        self.is_unsaved = False
        self.due_s, self._pause_s = 0.0, FIRST_PAUSE_S

    def load(self) -> bool:
        try:
            stored = read_stored(self.path, _Stored)
        except DamagedError:
            return False
        self.looked, self.waiting = stored.looked, stored.waiting
        return True

    def note(self, facts: dict[str, Any], alarms: Collection[Alarm], at: datetime, revision: str | None) -> bool:
        """Of one scan. It says whether there is anything to save."""
        old = self.looked.get(facts["scan"], Looked())
        raised = [alarm for alarm in dict.fromkeys(self.hook.on) if alarm in alarms and alarm not in old.raised]
        for alarm in raised:
            name = hashlib.sha256(f"{self.hook.id} {facts['scan']} {alarm}".encode()).hexdigest()[:32]
            body = json.dumps({"type": f"scan.{alarm}", "timestamp": at.isoformat(), "data": facts})
            self.waiting.append(Message(id=f"msg_{name}", body=body))
        self.looked[facts["scan"]] = new = Looked(revision=revision, raised=old.raised | set(raised))
        return new != old

    def settle(self, message: Message, failure: Failure | None) -> None:
        if not failure:
            self.waiting.remove(message)
            self.last_error, self._pause_s = None, FIRST_PAUSE_S
            self.save()
            return
        if failure.was_answered:  # One message that the receiver cannot take must not hold up the others.
            self.waiting.remove(message)
            self.waiting.append(message)
        self.last_error, self.due_s = failure.reason, time.monotonic() + self._pause_s
        self._pause_s = min(2 * self._pause_s, LONGEST_PAUSE_S)

    def save(self) -> None:
        try:
            files.make_folder(self.path.parent)
            files.write_text(self.path, sealed(_Stored(looked=self.looked, waiting=self.waiting)), mode=0o600)
        except OSError as error:
            if not self.is_unsaved:
                log.error("The outbox of webhook %s could not be saved: %s", self.hook.id, error)
            self.is_unsaved = True
        else:
            self.is_unsaved = False
