"""Serving a station, and stopping so that every caller is told."""

import socket
from pathlib import Path

import uvicorn
from fastapi.concurrency import run_in_threadpool

from rig.api.app import create_app
from rig.station.station import Station

LONGEST_STOP_S = 15
"""For an export that is under way. The unit allows longer, so the lights are always switched off."""


class Server(uvicorn.Server):
    def __init__(self, station: Station, tls_cert: Path | None = None, tls_key: Path | None = None) -> None:
        self._scanner = station.scanner
        config = uvicorn.Config(
            create_app(station),
            log_config=None,
            log_level="warning",  # No access log: polling would fill the card with it.
            timeout_graceful_shutdown=LONGEST_STOP_S,
            ssl_certfile=tls_cert,
            ssl_keyfile=tls_key,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Scans and streams end first. Those who wait on them would otherwise be cut off with no answer."""
        await run_in_threadpool(self._scanner.stop)
        await super().shutdown(sockets)
