"""The application: REST under /api/v1, its docs at /docs, and the page at /."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from rig.analysis.observe import SOFTWARE
from rig.api import (
    access,
    archive,
    events,
    imports,
    inspect,
    inspections,
    moves,
    places,
    scans,
    technician,
    watch,
    webhooks,
)
from rig.api.problems import answer_errors
from rig.api.replay import Replay
from rig.station.station import Station
from rig.system.notify import feed_watchdog, notify

ROUTES = scans, imports, inspect, places, inspections, archive, watch, events, webhooks, moves, technician, access
LONGEST_JOB_S = 600
"""Far more than a Pi 4 needs for its first analysis, compiling included."""


class _Page(StaticFiles):
    """A tablet asks whether each file has changed, so that after an upgrade it runs no old part of the page."""

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "no-cache"
        return response


def create_app(station: Station) -> FastAPI:
    """The station is closed when the application stops."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        notify("READY=1")
        feed_watchdog(lambda: station.scanner.stalled_s() < LONGEST_JOB_S)
        yield
        await run_in_threadpool(station.close)

    app = FastAPIOffline(title="Concrete Rig", version=SOFTWARE, redoc_url=None, lifespan=lifespan)
    app.state.station = station
    app.add_middleware(Replay)
    app.add_middleware(access.Gate, tokens=station.tokens)
    answer_errors(app)
    for part in ROUTES:
        # The gate does the checking. This only gives the docs their Authorize button.
        app.include_router(part.router, prefix=access.PREFIX, dependencies=[Depends(HTTPBearer(auto_error=False))])
    app.mount("/", _Page(directory=Path(__file__).parent / "web", html=True))
    return app
