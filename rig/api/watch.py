"""The routes that say how the rig is doing."""

import asyncio
import time

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import AwareDatetime, field_validator

from rig.api.access import offered
from rig.api.depends import ClockDep, EventsDep, HealthDep, StationDep, TokensDep
from rig.core.documents import Data
from rig.station.health import HealthReport
from rig.station.state import State, state_of

router = APIRouter(tags=["rig"])
HEARTBEAT_S = 1.5
GLANCE_S = 0.03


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
