"""The routes that say how the rig is doing: health, metrics and events."""

import asyncio
from collections.abc import AsyncIterator

from fastapi import APIRouter, Response
from fastapi.sse import EventSourceResponse
from prometheus_client import CONTENT_TYPE_LATEST

from rig.analysis.pipeline import SOFTWARE
from rig.api.depends import StationDep
from rig.core.documents import Data
from rig.station.events import Event

router = APIRouter(tags=["rig"])


class Health(Data):
    status: str = "ok"
    software: str = SOFTWARE
    simulated: bool
    capturing: bool


@router.get("/health")
async def health(station: StationDep) -> Health:
    """The one call that needs no token."""
    return Health(simulated=station.devices.simulated, capturing=station.capturing)


@router.get("/metrics", response_class=Response)
def metrics(station: StationDep) -> Response:
    """For Prometheus."""
    return Response(station.metrics.text(), media_type=CONTENT_TYPE_LATEST)


@router.get("/events", response_class=EventSourceResponse)
async def events(station: StationDep) -> AsyncIterator[Event]:
    """Server-sent events: where each running scan is now, then every step of every scan."""
    loop, waiting = asyncio.get_running_loop(), asyncio.Queue[Event]()
    with station.events.listening(lambda event: loop.call_soon_threadsafe(waiting.put_nowait, event)):
        for job in station.running():
            yield job.event()
        while waiting.qsize() < 1000:  # A listener that has stopped reading is dropped.
            yield await waiting.get()
