"""The routes that say how the rig is doing, and what it sees."""

import asyncio
from base64 import b64encode
from collections.abc import AsyncIterator
from typing import Literal

import cv2
from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import AwareDatetime, field_validator

from rig.analysis.observe import SOFTWARE
from rig.api.access import offered
from rig.api.depends import StationDep
from rig.calibrate.routines import sharpness
from rig.core.documents import Data, read_document
from rig.imaging.files import encode_picture
from rig.judge.table import Table, table_files
from rig.station.events import Event

router = APIRouter(tags=["rig"])
HEARTBEAT_S = 1.5
MOST_STREAMS = 64


class Health(Data):
    status: Literal["ok", "degraded"]
    problems: list[str]
    software: str = SOFTWARE
    rig: str
    simulated: bool
    capturing: bool
    scans_left: int
    clock_trusted: bool


class Time(Data):
    now: AwareDatetime

    @field_validator("now")
    @classmethod
    def _in_our_age(cls, now: AwareDatetime) -> AwareDatetime:
        if not 2020 < now.year < 2200:
            raise ValueError("that cannot be today")
        return now


class Preview(Data):
    picture: str
    """A JPEG as a data URL."""
    sharpness: float
    """Higher is sharper. It compares views of one surface."""
    brightness: float
    clipped: float


@router.get("/health")
async def health(station: StationDep) -> Health:
    """The one call that needs no token."""
    problems = station.problems()
    return Health(
        status="degraded" if problems else "ok",
        problems=problems,
        rig=station.identity.rig,
        simulated=station.profile.simulated,
        capturing=station.apparatus.busy,
        scans_left=station.scans_left(),
        clock_trusted=station.clock.trusted,
    )


@router.get("/metrics", response_class=Response)
def metrics(station: StationDep) -> Response:
    """For Prometheus."""
    return Response(station.metrics.text(), media_type=CONTENT_TYPE_LATEST)


@router.get("/standards")
def standards(station: StationDep) -> dict[str, Table]:
    return {name: read_document(path, Table) for name, path in table_files(station.settings.standards).items()}


@router.put("/clock", status_code=204)
def tell_time(station: StationDep, time: Time) -> None:
    """Used only while the rig has no time from a network."""
    station.clock.tell(time.now)


@router.post("/preview")
def preview(station: StationDep) -> Preview:
    """One frame under all lamps, which are off again when it answers."""
    grey = station.apparatus.preview()
    zoom = min(1, 900 / grey.shape[1])
    small = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    picture = "data:image/jpeg;base64," + b64encode(encode_picture(small, ".jpg")).decode()
    return Preview(
        picture=picture, sharpness=sharpness(grey)[0], brightness=small.mean() / 255, clipped=(small > 250).mean()
    )


async def _room_for_a_stream(station: StationDep) -> None:
    if len(station.events.listeners) >= MOST_STREAMS:
        raise HTTPException(429, f"{MOST_STREAMS} event streams are open. Close one, or poll the scan.")


@router.get("/events", response_class=EventSourceResponse, dependencies=[Depends(_room_for_a_stream)])
async def events(station: StationDep, request: Request) -> AsyncIterator[ServerSentEvent]:
    """Server-sent events with `id`, `status` and `step`: where each running scan is, then every step of every scan.

    Between them come events named `heartbeat`, by which a client can tell that the stream has died.
    """
    loop, waiting = asyncio.get_running_loop(), asyncio.Queue[Event]()
    with station.events.listening(lambda event: loop.call_soon_threadsafe(waiting.put_nowait, event)):
        for job in station.running():
            yield ServerSentEvent(data=job.event())
        # A listener is dropped when it stops reading, or when its token is revoked.
        while waiting.qsize() < 1000 and station.tokens.power(offered(request)):
            try:
                yield ServerSentEvent(data=await asyncio.wait_for(waiting.get(), HEARTBEAT_S))
            except TimeoutError:
                yield ServerSentEvent(event="heartbeat", data={})
