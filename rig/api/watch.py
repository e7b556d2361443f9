"""The routes that say how the rig is doing."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse, ServerSentEvent
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import AwareDatetime, field_validator

from rig.api.access import offered
from rig.api.depends import ClockDep, EventsDep, HealthDep, ScannerDep, StationDep, TokensDep
from rig.core.documents import Data
from rig.station.events import Event
from rig.station.health import HealthReport
from rig.station.state import State, state_of

router = APIRouter(tags=["rig"])
HEARTBEAT_S = 1.5
GLANCE_S = 0.03
MOST_STREAMS = 64
MOST_UNREAD_EVENTS = 1000


class Time(Data):
    now: AwareDatetime

    @field_validator("now")
    @classmethod
    def _in_our_age(cls, now: AwareDatetime) -> AwareDatetime:
        if not 2020 < now.year < 2200:
            raise ValueError("that cannot be today")
        return now


@router.get("/health")
def health(health: HealthDep) -> HealthReport:
    """The one call that needs no token."""
    return health.report()


@router.get("/state")
async def state(
    station: StationDep, events: EventsDep, tokens: TokensDep, request: Request, since: str | None = None
) -> State:
    """All that a screen needs to follow the rig. With the last `version` as `since`, it waits up to 1.5 s for news."""
    until_s = time.monotonic() + HEARTBEAT_S
    while events.version == since and time.monotonic() < until_s:
        await asyncio.sleep(GLANCE_S)
    return await run_in_threadpool(state_of, station, tokens.power(offered(request)))


@router.get("/metrics", response_class=Response)
def metrics(station: StationDep) -> Response:
    """For Prometheus."""
    return Response(station.metrics.text(), media_type=CONTENT_TYPE_LATEST)


@router.put("/clock", status_code=204)
def tell_time(clock: ClockDep, time: Time) -> None:
    """Used only while the rig has no time from a network."""
    clock.tell(time.now)


async def _stream(events: EventsDep) -> AsyncIterator[asyncio.Queue[Event]]:
    """It is counted and listens in one step, so streams that open at once cannot all pass the limit."""
    if len(events.listeners) >= MOST_STREAMS:
        raise HTTPException(429, f"{MOST_STREAMS} event streams are open. Close one, or poll the scan.")
    loop, waiting = asyncio.get_running_loop(), asyncio.Queue[Event]()
    with events.listening(lambda event: loop.call_soon_threadsafe(waiting.put_nowait, event)):
        yield waiting


@router.get("/events", response_class=EventSourceResponse)
async def events(
    scanner: ScannerDep, tokens: TokensDep, request: Request, waiting: Annotated[asyncio.Queue[Event], Depends(_stream)]
) -> AsyncIterator[ServerSentEvent]:
    """Server-sent events with `id`, `status` and `step`: where each running scan is, then every step of every scan.

    Between them come events named `heartbeat`, by which a client can tell that the stream has died.
    """
    for job in scanner.running():
        yield ServerSentEvent(data=job.event())
    # A listener is dropped when it stops reading, or when its token is revoked.
    while waiting.qsize() < MOST_UNREAD_EVENTS and tokens.power(offered(request)):
        if scanner.stopping and not scanner.hardware.busy and waiting.empty():
            return
        try:
            yield ServerSentEvent(data=await asyncio.wait_for(waiting.get(), HEARTBEAT_S))
        except TimeoutError:
            yield ServerSentEvent(event="heartbeat", data={})
