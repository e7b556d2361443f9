"""Raising alarms and delivering them, each on a thread of its own, so that no scan waits for either."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from rig.core import files
from rig.core.documents import read_stored, sealed
from rig.core.errors import BusyError, DamagedError, NotFoundError, RigError
from rig.core.scan import Status
from rig.station.alarms import has_grown, plain_alarms
from rig.station.chronicle import facts_of
from rig.station.outbox import Looked, Outbox
from rig.store.index import Row
from rig.survey.surveyor import Surveyor
from rig.system.clock import Clock
from rig.system.hooks import BOOK, OUTBOXES, Alarm, Hook, HookBook, NewHook, deliver

log = logging.getLogger(__name__)
MOST_HOOKS = 16
PAUSE_S = 0.25


class HookLine(NewHook):
    id: str
    waiting: int
    """So many messages have not reached it yet."""
    last_error: str | None
    """Null once a message has reached it."""


class Webhooks:
    def __init__(self, data: Path, rig: str, surveyor: Surveyor, clock: Clock, is_idle: Callable[[], bool]) -> None:
        self._data, self._rig, self._surveyor, self._clock, self._is_idle = data, rig, surveyor, clock, is_idle
        self._scans, self._lock = surveyor.records.scans, threading.RLock()
        self._outboxes: dict[str, Outbox] = {}
        self.has_lost_messages = False
        with suppress(DamagedError):  # Or there is none yet.
            for hook in read_stored(data / BOOK, HookBook).hooks:
                self._outboxes[hook.id] = outbox = self._outbox(hook)
                if not outbox.load():
                    self.has_lost_messages = True
                    self._begin(outbox)
                # So that it does not grow for ever on a rig that frees its scans.
                stored = {*self._scans.deleted(), *filter(self._scans.has, outbox.looked)}
                outbox.looked = {each: looked for each, looked in outbox.looked.items() if each in stored}

        self._closing, self._is_behind = threading.Event(), True
        self._looker = threading.Thread(target=self._repeat, args=[self._look], name="alarms", daemon=True)
        self._looker.start()
        threading.Thread(target=self._repeat, args=[self._send], name="webhooks", daemon=True).start()

    @property
    def is_unsaved(self) -> bool:
        return any(outbox.is_unsaved for outbox in list(self._outboxes.values()))

    def lines(self) -> list[HookLine]:
        with self._lock:
            return [
                HookLine(
                    id=box.hook.id,
                    url=box.hook.url,
                    on=box.hook.on,
                    waiting=len(box.waiting),
                    last_error=box.last_error,
                )
                for box in self._outboxes.values()
            ]

    def add(self, new: NewHook) -> Hook:
        with self._lock:
            if len(self._outboxes) >= MOST_HOOKS:
                raise BusyError(f"The rig has {MOST_HOOKS} webhooks. Remove one first.")
            self._begin(outbox := self._outbox(Hook.made_from(new)))
            self._keep(self._outboxes | {outbox.hook.id: outbox})
        return outbox.hook

    def remove(self, hook_id: str) -> None:
        with self._lock:
            if not (outbox := self._outboxes.get(hook_id)):
                raise NotFoundError(f"There is no webhook '{hook_id}'. List them to find its id.")
            self._keep({each: box for each, box in self._outboxes.items() if box is not outbox})
            outbox.path.unlink(missing_ok=True)

    def wake(self) -> None:
        """A scan has changed."""
        self._is_behind = True

    def close(self) -> None:
        """A receiver that keeps silent is not waited for. Its message stays in the outbox."""
        with self._lock:
            self._closing.set()
        self._looker.join()

    def _outbox(self, hook: Hook) -> Outbox:
        return Outbox(hook, self._data / OUTBOXES / f"{hook.id}.json")

    def _begin(self, outbox: Outbox) -> None:
        """What is stored already is no news."""
        for row in [*self._scans.index.rows(), *self._scans.trash_index.rows()]:
            outbox.looked[row.id] = Looked(revision=row.revision, raised=frozenset(plain_alarms(row)))
        outbox.save()

    def _keep(self, outboxes: dict[str, Outbox]) -> None:
        book = HookBook(hooks=tuple(outbox.hook for outbox in outboxes.values()))
        files.write_text(self._data / BOOK, sealed(book), mode=0o600)
        self._outboxes = outboxes

    def _repeat(self, work: Callable[[], None]) -> None:
        while not self._closing.wait(PAUSE_S):
            try:
                if self._outboxes:
                    work()
            except Exception:  # The next alarm must still go out.
                log.exception("A webhook's work failed")

    def _look(self) -> None:
        """Growth is looked for only while no scan runs, and in one scan at a time, so the other alarms go first."""
        if not (self._is_behind or self.is_unsaved):
            return
        self._is_behind = False
        rows = [row for row in reversed(self._scans.index.rows()) if row.summary.status is not Status.RUNNING]
        self._note(self._scans.trash_index.rows(), is_grown=False)  # A script may delete an unusable scan at once.
        if not (unsure := self._note(rows)):
            return
        self._is_behind = True
        if self._is_idle():
            self._note(unsure[:1], is_grown=self._has_grown(unsure[0]))

    def _has_grown(self, row: Row) -> bool:
        try:
            return has_grown(self._surveyor, row)
        except RigError:  # It is damaged, or has just been deleted.
            return False
        except Exception:
            log.exception("Scan %s could not be compared", row.id)
            return False

    def _note(self, rows: list[Row], is_grown: bool | None = None) -> list[Row]:
        """It gives the rows in which growth has still to be looked for."""
        unsure: dict[Row, None] = {}
        growth: set[Alarm] = {"grown"} if is_grown else set()
        with self._lock:
            for outbox in self._outboxes.values():
                must_save = outbox.is_unsaved
                for row in rows:
                    if (looked := outbox.looked.get(row.id, Looked())).revision == row.revision:
                        continue
                    is_sure = is_grown is not None or "grown" not in outbox.hook.on or "grown" in looked.raised
                    if not is_sure:
                        unsure[row] = None
                    facts, revision = {"rig": self._rig, **facts_of(row)}, row.revision if is_sure else looked.revision
                    must_save |= outbox.note(facts, plain_alarms(row) | growth, self._clock.now(), revision)
                if must_save:
                    outbox.save()
        return list(unsure)

    def _send(self) -> None:
        for outbox in list(self._outboxes.values()):
            while self._is_open(outbox) and outbox.waiting and outbox.due_s <= time.monotonic():
                message = outbox.waiting[0]
                failure = deliver(outbox.hook, message, int(self._clock.now().timestamp()))
                with self._lock:
                    if self._is_open(outbox):
                        outbox.settle(message, failure)

    def _is_open(self, outbox: Outbox) -> bool:
        return outbox.hook.id in self._outboxes and not self._closing.is_set()
