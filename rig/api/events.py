"""The stream of events: each step of each scan as it happens, and the journal's entries, which can be resumed."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Header, HTTPException, Query, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent

from rig.api.access import offered
from rig.api.depends import EventsDep, JournalDep, ScannerDep, TokensDep
from rig.api.watch import HEARTBEAT_S
from rig.station.chronicle import FINISHED
from rig.station.events import Event
from rig.store.journal import Entry

router = APIRouter(tags=["rig"])
MOST_STREAMS = 64
MOST_UNREAD_EVENTS = 5000
"""Regrading an element gives one for each of its scans at once."""
TOO_FAR_BACK = "The journal no longer goes back to that event. List the scans and inspections again."
Waiting = asyncio.Queue[Event | Entry]


async def _stream(events: EventsDep, journal: JournalDep) -> AsyncIterator[Waiting]:
    """It is counted and listens in one step, so streams that open at once cannot all pass the limit."""
    if len(events.listeners) >= MOST_STREAMS:
        raise HTTPException(429, f"{MOST_STREAMS} event streams are open. Close one, or poll the scan.")
    loop, waiting = asyncio.get_running_loop(), Waiting()

    def listener(event: Event | Entry) -> None:
        loop.call_soon_threadsafe(waiting.put_nowait, event)

    with events.listening(listener), journal.listening(listener):
        yield waiting


@router.get("/events", response_class=EventSourceResponse)
async def events(
    scanner: ScannerDep,
    journal: JournalDep,
    tokens: TokensDep,
    request: Request,
    waiting: Annotated[Waiting, Depends(_stream)],
    last_event_id: Annotated[str | None, Header()] = None,
    after: Annotated[str | None, Query(description="An event's id, or a list's `cursor`.")] = None,
) -> AsyncIterator[ServerSentEvent]:
    """Server-sent events. Unnamed ones have `id`, `status` and `step`: where each running scan is, then every step.

    Named ones tell of changes, but for `heartbeat`, by which a client can tell that the stream has died, and `reset`.
    """
    cursor = last_event_id or after or await asyncio.to_thread(lambda: journal.cursor)
    if (missed := await asyncio.to_thread(journal.after, cursor)) is None:
        cursor = await asyncio.to_thread(lambda: journal.cursor)
        yield ServerSentEvent(event="reset", id=cursor, data={"detail": TOO_FAR_BACK})
    else:
        yield ServerSentEvent(id=cursor)  # So that a client which has been told nothing yet can resume too.
    for entry in missed or ():
        yield _told(entry)
    held = set[str]()  # The scans for which it has been told to hold still. It must hear how they end.
    for job in scanner.running():
        yield ServerSentEvent(data=(step := job.event()))
        if step.hold_still:
            held.add(step.id)

    replayed, finished = {entry.cursor for entry in missed or ()}, set[str]()
    # A listener is dropped when it stops reading, or when its token is revoked.
    while waiting.qsize() < MOST_UNREAD_EVENTS and tokens.power(offered(request)):
        if scanner.stopping and not (scanner.hardware.busy or held) and waiting.empty():
            return
        try:
            event = await asyncio.wait_for(waiting.get(), HEARTBEAT_S)
        except TimeoutError:
            yield ServerSentEvent(event="heartbeat", data={})
            continue
        if isinstance(event, Event):
            held = held | {event.id} if event.hold_still else held - {event.id}
        if isinstance(event, Entry):
            if event.name == FINISHED:
                finished.add(event.subject)
            if event.cursor not in replayed:
                yield _told(event)
        elif event.step == "finished" and event.id in finished:
            finished.remove(event.id)  # Its entry has said so already.
        else:
            yield ServerSentEvent(data=event)


def _told(entry: Entry) -> ServerSentEvent:
    """A scan's end is also its last step, so that one has no name."""
    data = {**entry.data, "at": entry.at.isoformat()}
    if entry.name != FINISHED:
        return ServerSentEvent(event=entry.name, id=entry.cursor, data=data)
    step = Event(id=entry.subject, status=data["status"], step="finished", hold_still=False)
    return ServerSentEvent(id=entry.cursor, data=step.model_dump() | data)
